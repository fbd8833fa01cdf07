/* From the sensors' readings to the frames that tiles are read from. */
#ifndef TP_STAGES_CONDITION_H
#define TP_STAGES_CONDITION_H

#include "tileproc/internal.h"

/* Each camera's levels. `balance` is one for each camera, or NULL. */
void tp_find_levels(const tp_context *ctx, const tp_balance *balance, tp_levels *levels);

/* Gives a pass, whose sources hold the raw frames, its levels. Where those are not enough, queues
 * the other steps and points the source at their result. */
tp_status tp_condition_views(tp_context *ctx, tp_pass *pass, tp_error *error);

#endif
