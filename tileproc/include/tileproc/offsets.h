/* Offsets between two images, by the normalised cross-correlation of chips (Ampcor). Any context
 * serves: see tp_context_create_plain(). docs/offsets.md has the method. */
#ifndef TILEPROC_OFFSETS_H
#define TILEPROC_OFFSETS_H

#include <stdbool.h>
#include <stddef.h>

#include "tileproc/context.h"
#include "tileproc/image.h"

enum {
    TP_MIN_CHIP_SIDE = 4,
    TP_MAX_CHIP_SIDE = 1024,
    TP_MAX_SEARCH_PX = 512,
    TP_MAX_OVERSAMPLING = 4,
    TP_MAX_ZOOM_SIDE = 64,
    TP_MAX_ZOOM_FACTOR = 128,
    TP_MAX_CHIPS = 50000000,     /**< Of a grid or a file. */
    TP_MAX_CHIP_PLACE = 1 << 22, /**< Of a grid, in pixels. */
    TP_MAX_WINDOW_SIDE = 8192,   /**< Of tp_correlate_chips(). */
};

/** Both give the same sums, but for rounding. */
typedef enum tp_sum_method {
    TP_SUM_FASTEST,
    TP_SUM_DIRECT,
    TP_SUM_FFT, /**< On CUDA this loads cuFFT. */
} tp_sum_method;

/** Oversampling needs a complex chip's spectrum in the middle of the band. */
typedef enum tp_deramp {
    /** Measure one phase ramp on a chip and its window together. Along an axis where noise would
     *  show as much of one, as on dark ground, take `ramp_rad_px`. */
    TP_DERAMP_SHARED,
    TP_DERAMP_EACH,      /**< Each its own, as PyCuAmpcor's mode 1. They differ on dark ground. */
    TP_DERAMP_GIVEN,     /**< Remove `ramp_rad_px`. With zeros, that is mode 2. */
    TP_DERAMP_AMPLITUDE, /**< Take amplitudes first, as mode 0. */
} tp_deramp;

/** How the lags around a peak are interpolated. */
typedef enum tp_zoom {
    TP_ZOOM_POLYNOMIAL, /**< Of up to 16 lags. It suits broad peaks as well as sharp ones. */
    TP_ZOOM_FOURIER,    /**< PyCuAmpcor's default, which rings on a broad peak. */
    TP_ZOOM_SINC,       /**< Its 8-tap sinc. */
} tp_zoom;

/** Start from tp_default_offset_settings(). Pairs are x, then y. */
typedef struct tp_offset_settings {
    int chip_px[2];   /**< 64 x 64 */
    int search_px[2]; /**< 20 each way. A chip's window is larger by this on every side. */
    tp_sum_method method;

    int oversampling; /**< 2: of the pixels, which amplitudes need so as not to alias. */
    /** Oversample the whole window, and not just the lags around the best whole pixel. Slower. */
    bool is_one_stage;
    tp_deramp deramp;
    float ramp_rad_px[2]; /**< The phase that the images gain from one pixel to the next. */

    /** 16: oversampled lags around the peak, from which it is interpolated. A multiple of twice
     *  `oversampling`; less is taken where the search is too short for it. */
    int zoom_side;
    int zoom_factor; /**< 32: offsets are multiples of 1 / (oversampling zoom_factor) px. */
    tp_zoom zoom;

    int snr_radius;         /**< 10: of the box of lags that the peak is compared with. */
    float min_snr;          /**< 0 */
    float min_peak;         /**< 0 */
    float max_variance_px2; /**< 0.1 */
} tp_offset_settings;

/** Its window is centred on the chip moved by the gross offset. */
typedef struct tp_chip {
    int x, y; /**< Its first pixel in the reference. */
    int gross_x, gross_y;
} tp_chip;

/** Pairs are x, then y. All zeros is every chip that fits, side by side. */
typedef struct tp_chip_grid {
    bool has_start;
    int start[2]; /**< The first chip's first pixel. */
    int step[2];  /**< 0 for a chip's size. */
    int count[2]; /**< 0 for as many as fit. */
    int gross[2];
} tp_chip_grid;

/** The first that applies. Up to TP_OFFSET_FLAT nothing is measured, and every value is NaN. */
typedef enum tp_offset_status {
    TP_OFFSET_GOOD,
    TP_OFFSET_OUTSIDE,   /**< The chip or its window is not wholly inside its image. */
    TP_OFFSET_NO_DATA,   /**< One holds a pixel that is not finite. */
    TP_OFFSET_FLAT,      /**< One has no detail. */
    TP_OFFSET_WEAK,      /**< Noise would match as well, or it is under `min_snr` or `min_peak`. */
    TP_OFFSET_AT_LIMIT,  /**< The best lag is the search's last. The variances are NaN. */
    TP_OFFSET_RIDGE,     /**< The peak does not fall away on every side. The variances are NaN. */
    TP_OFFSET_UNCERTAIN, /**< A variance is over `max_variance_px2`. */
} tp_offset_status;

typedef struct tp_offset {
    /** What is at p in the reference is at p + (dx, dy) in the secondary, gross offset included. */
    float dx_px, dy_px;
    float peak; /**< The correlation there, -1 to 1. */
    float snr;  /**< The square of the best lag, over the mean square of those around it. */
    float variance_x_px2, variance_y_px2, covariance_px2;
    tp_offset_status status;
} tp_offset;

/** Pixels and arrays may each be in host or device memory. */
typedef struct tp_offsets_job {
    /** Both real (mono, or RGB, whose channels are averaged) or both complex (two float channels).
     *  They may differ in size. */
    tp_image reference, secondary;
    const tp_offset_settings *settings; /**< NULL for the defaults. */
    const tp_chip *chips;
    size_t chip_count;
    tp_offset *offsets; /**< [chip], the caller's. */
} tp_offsets_job;

/** Packed arrays of finite float32, each in host or device memory. Pairs are x, then y. */
typedef struct tp_sums_job {
    size_t count;
    int chip_px[2], window_px[2];
    tp_sum_method method;
    const float *chips, *windows; /**< [count][y][x] */
    float *sums; /**< [count][window y - chip y + 1][window x - chip x + 1], the caller's. */
} tp_sums_job;

TP_API tp_offset_settings tp_default_offset_settings(void);

/** @return TP_OK or TP_ERR_ARGUMENT. */
TP_API tp_status tp_offset_settings_check(const tp_offset_settings *settings, tp_error *error);

/** "good", "outside", "no_data", "flat", "weak", "at_limit", "ridge" or "uncertain". */
TP_API const char *tp_offset_status_name(tp_offset_status status);

/** Settles a grid's start, step and count for images of these sizes.
 *  @return TP_OK, or TP_ERR_ARGUMENT, as when no chip fits. */
TP_API tp_status tp_fit_chip_grid(const tp_offset_settings *settings, const int reference_px[2],
                                  const int secondary_px[2], tp_chip_grid *grid, tp_error *error);

/** @param chips  Receives those of a fitted grid, row by row. */
TP_API void tp_list_chips(const tp_chip_grid *grid, tp_chip *chips);

/** Measures each chip's offset. A chip that fails has a status, and does not fail the call.
 *  If all buffers are in device memory, the work is only queued: see tp_wait().
 *  @return TP_OK, TP_ERR_ARGUMENT, TP_ERR_MEMORY or TP_ERR_DEVICE. */
TP_API tp_status tp_find_offsets(tp_context *ctx, const tp_offsets_job *job, tp_error *error);

/** The plain sums of chip(x, y) window(x + u, y + v), at every lag (u, v) of full overlap.
 *  Waits and returns as tp_find_offsets(). */
TP_API tp_status tp_correlate_chips(tp_context *ctx, const tp_sums_job *job, tp_error *error);

#endif
