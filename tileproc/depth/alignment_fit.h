/* Fits each camera's field of misalignment to the shifts that probe tiles found. */
#ifndef TP_DEPTH_ALIGNMENT_FIT_H
#define TP_DEPTH_ALIGNMENT_FIT_H

#include "kernels/pass.h"
#include "tileproc/alignment.h"

/* In host memory. */
typedef struct tp_probes {
    int count;
    const float *expected_px, *found_px; /* [camera][probe][x, y] */
    const tp_track *tracks;              /* [probe] */
} tp_probes;

/* Adds the fit to `alignment`, and gives the size of a typical camera's terms in `change_px`. */
tp_status tp_fit_alignment(const tp_pass *pass, const tp_probes *probes, tp_alignment *alignment,
                           float *change_px, tp_error *error);

#endif
