/* A sensor's flat field and defects, as the back end takes them. */
#ifndef TP_RIG_FLAWS_H
#define TP_RIG_FLAWS_H

#include "tileproc/internal.h"

/* Sets the gains and the defects of a frame of ctx->preparation. */
tp_status tp_upload_flaws(tp_context *ctx, int camera, const tp_conditioning *given,
                          tp_error *error);

#endif
