/* Fits each camera's field of misalignment to the shifts that probe tiles found. */
#ifndef TP_DEPTH_ALIGNMENT_FIT_H
#define TP_DEPTH_ALIGNMENT_FIT_H

#include "kernels/pass.h"
#include "tileproc/alignment.h"

/* In host memory. */
typedef struct tp_probes {
    int count;
    const float *expected_px, *found_px; /* [camera][probe][x, y] */
    const tp_sight *sights;              /* [probe][camera] */
    const tp_track *tracks;              /* [probe] */
} tp_probes;

typedef struct tp_fit_summary {
    float change_px;           /* the size of a typical camera's new terms */
    float before_px, after_px; /* the probes' median residual, or NaN if there are too few */
} tp_fit_summary;

/* Adds the fit to `alignment`. */
tp_status tp_fit_alignment(const tp_pass *pass, const tp_probes *probes, tp_alignment *alignment,
                           tp_fit_summary *summary, tp_error *error);

#endif
