/* A Fourier transform of any length, as a chain of sweeps. */
#ifndef TP_SPECTROMETER_TRANSFORM_H
#define TP_SPECTROMETER_TRANSFORM_H

#include "tileproc/spectrometer/holdings.h"

typedef struct tp_transform {
    int length;
    int padded;     /* longer if sweeps cannot do the length, which then takes Bluestein's method */
    int step_count; /* sweeps for one transform of the padded length */
    tp_column_plan plans[2];
    const tp_factor *twiddles; /* between two steps */
    const tp_factor *chirp, *filter;
} tp_transform;

tp_status tp_plan_transform(tp_holdings *held, int length, tp_transform *transform,
                            tp_error *error);

/* The space that one channel's segment needs between the sweeps. */
size_t tp_transform_floats(const tp_transform *transform, int polarisations);

/* Queues the sweeps from `job`'s input to its output, and fills in all that concerns columns. */
tp_status tp_run_transform(tp_context *ctx, const tp_transform *transform, const tp_sweep *job,
                           float *scratch, tp_error *error);

#endif
