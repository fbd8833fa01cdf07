/* The multi-tap correlator's work, as the back ends take it.
 *
 * An epoch is cut into pieces, which are summed in float32. Its parts take turns at the pieces and
 * add them up in double precision, and then the parts are added in order. All of that follows from
 * the epoch alone, so neither the batch nor the threads change a result. */
#ifndef TP_KERNELS_TAPS_H
#define TP_KERNELS_TAPS_H

#include <stdint.h>

enum {
    TP_PIECE_SAMPLES = 2048, /* at most; a piece also passes no more chips than this */
    /* A code goes on for this long after its period, so that nothing wraps within a piece. */
    TP_CODE_OVERRUN = TP_PIECE_SAMPLES + 32,
    TP_PART_LIMIT = 1024,
    TP_TAP_GROUP = 32, /* taps that share one wipe-off */
    TP_FEW_EPOCHS = 16,
};

typedef enum tp_tap_format { TP_TAP_F32, TP_TAP_I16, TP_TAP_I8, TP_TAP_U8 } tp_tap_format;

typedef struct tp_tap_code {
    const float *chips; /* [re, im][length + TP_CODE_OVERRUN]; a real code has only the first */
    int length, planes;
} tp_tap_code;

typedef struct tp_tap_epoch {
    tp_tap_code code;
    int64_t first_sample;
    int sample_count, piece_samples;
    uint64_t carrier_phase, carrier_step; /* in 2^-64 turns */
    double code_phase, code_step;
} tp_tap_epoch;

typedef struct tp_tap_work {
    const void *samples;
    tp_tap_format format;
    int epoch_count, tap_count;
    int part_count;             /* of the epoch that has most */
    const double *shifts;       /* [tap] */
    double *parts;              /* [epoch][part_count][tap][re, im] */
    float *sums;                /* [epoch][tap][re, im] */
    const tp_tap_epoch *epochs; /* NULL if they are in `few`, which saves a small call a copy */
    tp_tap_epoch few[TP_FEW_EPOCHS];
} tp_tap_work;

#endif
