/* Tables of where one frame's points lie in another. */
#ifndef TP_RIG_WARP_H
#define TP_RIG_WARP_H

#include "kernels/math/lens.h"
#include "tileproc/internal.h"

/* Gives a node's x, y and extra value. The first two may be NaN, where there is no such point. */
typedef tp_xyz tp_warp_function(const void *context, tp_xy pixel);

typedef struct tp_warp_source {
    int width, height;
    double focal_px; /* a shorter lens bends more between nodes */
    tp_warp_function *function;
    const void *context;
} tp_warp_source;

/* Tabulates a function in a slot of the back end's memory. */
tp_status tp_upload_warp(tp_context *ctx, tp_slot slot, tp_warp_source source, tp_warp *warp,
                         tp_error *error);

#endif
