/* What a correlator holds. */
#ifndef TP_TAPS_CORRELATOR_H
#define TP_TAPS_CORRELATOR_H

#include "tileproc/internal.h"
#include "tileproc/taps.h"

enum { TP_BATCH_EPOCHS = 8192 };

struct tp_correlator {
    tp_context *ctx;
    int tap_count, code_count;
    double *shifts; /* in the back end's memory, where the codes' chips follow them */
    /* Pageable, so that a copy has taken them by the time it is queued. */
    tp_tap_epoch batch[TP_BATCH_EPOCHS];
    tp_tap_code codes[];
};

#endif
