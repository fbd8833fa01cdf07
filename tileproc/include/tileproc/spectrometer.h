/* A streaming spectrometer for many channels of complex samples. Any context serves: see
 * tp_context_create_plain(). docs/spectra.md has the definitions. */
#ifndef TILEPROC_SPECTROMETER_H
#define TILEPROC_SPECTROMETER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "tileproc/context.h"

enum {
    TP_MAX_PRODUCTS = 4,
    TP_MAX_COARSE_CHANNELS = 1 << 20,
    TP_MAX_FFT_LENGTH = 1 << 23,
    TP_MAX_BLOCK_SAMPLES = 1 << 27,
};

/** The planes of a spectrum. X and Y are the polarisations' transforms, and G = X conj(Y). With one
 *  polarisation there is no Y, and the four-plane modes give total power. */
typedef enum tp_spectrum_mode {
    TP_MODE_TOTAL,    /**< |X|^2 + |Y|^2 */
    TP_MODE_FULL_POL, /**< |X|^2, |Y|^2, Re G, Im G */
    /** |X|^2 + |Y|^2, |X|^2 - |Y|^2, 2 Re G, 2 Im G. V is positive where X leads Y. */
    TP_MODE_STOKES,
    TP_MODE_VOLTAGE,   /**< Re X, Im X, Re Y, Im Y */
    TP_MODE_VOLTAGE_X, /**< Re X, Im X */
} tp_spectrum_mode;

typedef struct tp_product {
    int fft_length;  /**< Any, but quickest without a prime factor above 7. */
    int integration; /**< Transforms that are summed, not averaged, for one spectrum; 1 or more. */
    tp_spectrum_mode mode;
    bool sums_antennas; /**< Deliver the incoherent sum as well. */
} tp_product;

/** Consecutive spectra of one product. */
typedef struct tp_delivery {
    int product;
    int64_t first; /**< The first one's number, from 0 at the start or the last reset. */
    size_t count;
    /** Powers: [count][plane][channel][bin], with bin k at (k + length / 2) % length.
     *  Voltages: [channel][bin][count][plane], with bin k at k. */
    const float *spectra;
    const float *antenna_sum; /**< The same for one antenna's channels; NULL unless asked for. */
} tp_delivery;

/** Runs on the thread that called the spectrometer, which it must not call in turn. Anything but
 *  TP_OK ends that call with the same status. */
typedef tp_status tp_delivery_callback(void *user, const tp_delivery *delivery, tp_error *error);

/** Zeros are the defaults of everything after `product_count`. */
typedef struct tp_spectrometer_settings {
    int channels;      /**< Of all antennas together, the first antenna's first. */
    int polarisations; /**< 1 or 2 */
    /** Of a signed real or imaginary part: 4 (the real one is the high nibble), 8 or 16; 0 means 8.
     *  Parts are divided by 127, or by 32767 if they have 16 bits. */
    int bits;
    tp_product products[TP_MAX_PRODUCTS];
    int product_count;

    int antennas;         /**< A divisor of `channels`; 0 means 1. */
    int weight_count;     /**< 0 for weights of 1, 1 for one weight for all, or `antennas`. */
    const float *weights; /**< In host memory, and copied. They scale the antennas' spectra. */

    bool is_inverse;    /**< Transform with exp(+j...), and not exp(-j...). */
    bool is_conjugated; /**< The samples were conjugated, so negate Im G. */
    /** As rawspec: read the most negative sample as -1, and leave the 2 out of Stokes U and V. */
    bool matches_rawspec;

    /** These two bound memory, and change no bit of the results. */
    size_t buffer_samples; /**< Of each channel, gathered from short blocks and done at a time. */
    int batch_channels;    /**< Channels done at a time. */

    /** Deliver device memory as soon as its work is queued: see tp_wait(). Otherwise it is host
     *  memory, delivered when it is complete, and at the latest by the next push or flush. */
    bool delivers_on_device;
    /** Called before anything is written to a delivery's memory, which holds the product's last
     *  delivery until it returns. Either may be NULL. */
    tp_delivery_callback *before, *after;
    void *user;
} tp_spectrometer_settings;

typedef struct tp_spectrometer tp_spectrometer;

/** @return TP_OK or TP_ERR_ARGUMENT. */
TP_API tp_status tp_spectrometer_settings_check(const tp_spectrometer_settings *settings,
                                                tp_error *error);

/** 1, 2 or 4. */
TP_API int tp_spectrum_planes(tp_spectrum_mode mode, int polarisations);

/** Allocates all that it will need. Destroy it before its context.
 *  @return TP_OK, TP_ERR_ARGUMENT, TP_ERR_MEMORY or TP_ERR_DEVICE. */
TP_API tp_status tp_spectrometer_create(tp_context *ctx, const tp_spectrometer_settings *settings,
                                        tp_spectrometer **spectrometer, tp_error *error);

/** Accepts NULL. Delivers nothing more. */
TP_API void tp_spectrometer_destroy(tp_spectrometer *spectrometer);

/** Bytes of back-end memory that it holds. */
TP_API size_t tp_spectrometer_bytes(const tp_spectrometer *spectrometer);

/** Adds the stream's next block, [channel][samples][polarisation][re, im], of any length. NULL is a
 *  missing block, which counts as zeros. Host memory is free again on return; device memory is read
 *  by work that is only queued. After any failure but TP_ERR_ARGUMENT, reset before going on.
 *  @return TP_OK, TP_ERR_ARGUMENT, TP_ERR_DEVICE, or a callback's status. */
TP_API tp_status tp_spectrometer_push(tp_spectrometer *spectrometer, const void *block,
                                      size_t samples, tp_error *error);

/** Delivers every spectrum whose samples have all been pushed. The stream may go on afterwards. */
TP_API tp_status tp_spectrometer_flush(tp_spectrometer *spectrometer, tp_error *error);

/** Starts a new stream. Discards partial integrations, and whatever has not been flushed. */
TP_API void tp_spectrometer_reset(tp_spectrometer *spectrometer);

#endif
