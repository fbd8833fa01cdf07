/* Where a camera's working frame shows no scene: under its mask, or beyond its sensor. */
#ifndef TP_RIG_BLIND_H
#define TP_RIG_BLIND_H

#include "tileproc/internal.h"

/* Gives a camera of ctx->geometry its blind map if it needs one, for the context to free. */
tp_status tp_find_blind_cells(tp_context *ctx, int camera, const tp_image *mask, tp_error *error);

#endif
