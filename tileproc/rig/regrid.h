/* Aberration kernels for a camera that is resampled. */
#ifndef TP_RIG_REGRID_H
#define TP_RIG_REGRID_H

#include "tileproc/internal.h"

/* Moves kernels from a camera's sensor to its working frame. They are turned by the nearest
 * quarter turn, and their offsets exactly. The caller frees both new arrays, even on failure. */
tp_status tp_regrid_kernels(const tp_context *ctx, int camera, const tp_kernels *given,
                            tp_kernels *moved, tp_error *error);

#endif
