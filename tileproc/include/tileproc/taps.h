/* A multi-tap correlator for spread-spectrum signals, as GNSS receivers track with. Any context
 * serves: see tp_context_create_plain(). For the N samples x of an epoch, a code c of L chips and
 * each tap's shift s, it gives
 *
 *     sum over n < N of  x[n] exp(-j (phi + w n)) c[floor(a n + s - rho) mod L]
 *
 * with a n + s - rho rounded step by step as in double precision. docs/taps.md has more. */
#ifndef TILEPROC_TAPS_H
#define TILEPROC_TAPS_H

#include <stddef.h>
#include <stdint.h>

#include "tileproc/context.h"

enum {
    TP_MAX_TAPS = 1 << 16,
    TP_MAX_CODES = 1 << 16,
    TP_MAX_CODE_CHIPS = 1 << 26,
    TP_MAX_EPOCH_SAMPLES = INT32_MAX,
    TP_MAX_CODE_STEP = 1024, /**< In chips a sample, either way. */
};

/** The most that a phase, a carrier step or a shift may be, either way. */
#define TP_MAX_TAP_PHASE 1e12

/** Of a sample's real part, which its imaginary part follows. Integers are not scaled. */
typedef enum tp_iq_type {
    TP_IQ_F32,
    TP_IQ_I16,
    TP_IQ_I8,
    TP_IQ_U8, /**< 127.5 is zero, as an RTL-SDR records. */
} tp_iq_type;

/** One period. */
typedef struct tp_code {
    const float *chips; /**< [length][re, im], finite, in host memory. Not conjugated. */
    int length;
} tp_code;

typedef struct tp_correlator_settings {
    const tp_code *codes;
    int code_count;
    const double *shifts_chips; /**< [tap], in host memory. A positive one advances the code. */
    int tap_count;
} tp_correlator_settings;

/** One channel over one run of samples. Its phases are those at its first sample. */
typedef struct tp_epoch {
    int64_t first_sample;     /**< Among the job's samples. Epochs may overlap, in any order. */
    int sample_count;         /**< N; 0 gives sums of zero. */
    int code;                 /**< Among the correlator's codes. */
    double carrier_phase_rad; /**< phi */
    double carrier_step_rad;  /**< w, a sample */
    double code_phase_chips;  /**< rho: a code that starts d samples into the epoch has a d. */
    double code_step_chips;   /**< a, a sample */
} tp_epoch;

/** A channel at constant rates, from sample 0 of a recording on. */
typedef struct tp_steady_channel {
    int code, code_length;
    double sample_rate_hz;
    double chip_rate_hz;
    double frequency_hz;      /**< Intermediate frequency plus Doppler. */
    double delay_samples;     /**< Where a period of the code starts. */
    double carrier_phase_rad; /**< At sample 0. */
} tp_steady_channel;

typedef struct tp_taps_job {
    const void *samples; /**< [sample_count][re, im], in host or device memory. */
    size_t sample_count;
    tp_iq_type type;
    const tp_epoch *epochs; /**< In host memory, and free again on return. */
    size_t epoch_count;
    float *sums; /**< [epoch][tap][re, im], the caller's, in host or device memory. */
} tp_taps_job;

typedef struct tp_correlator tp_correlator;

/** Copies the codes and shifts to the back end. Destroy it before its context.
 *  @return TP_OK, TP_ERR_ARGUMENT, TP_ERR_MEMORY or TP_ERR_DEVICE. */
TP_API tp_status tp_correlator_create(tp_context *ctx, const tp_correlator_settings *settings,
                                      tp_correlator **correlator, tp_error *error);

/** Accepts NULL. */
TP_API void tp_correlator_destroy(tp_correlator *correlator);

/** No bit of a sum depends on the other epochs or taps, or on the number of threads. If samples and
 *  sums are in device memory, the work is only queued: see tp_wait().
 *  @return TP_OK, TP_ERR_ARGUMENT (nothing is written), TP_ERR_MEMORY or TP_ERR_DEVICE. */
TP_API tp_status tp_correlate_taps(tp_correlator *correlator, const tp_taps_job *job,
                                   tp_error *error);

/** The epoch that starts `samples` later at the same rates, with its phases brought within one
 *  period. However far that is, up to 2^53 samples, they only gain that period's rounding. */
TP_API tp_epoch tp_advance_epoch(const tp_epoch *epoch, int64_t samples, int code_length);

/** A channel's epoch anywhere in the recording. Its phases come from the rates in hertz, so not
 *  even the rounding of w and a builds up. */
TP_API tp_epoch tp_steady_epoch(const tp_steady_channel *channel, int64_t first_sample,
                                int sample_count);

/** Of one complex sample; 0 for an unknown type. */
TP_API size_t tp_iq_bytes(tp_iq_type type);

#endif
