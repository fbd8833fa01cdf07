/* One whole search, on images reduced until it fits a budget. */
#ifndef TP_DEPTH_LEVEL_H
#define TP_DEPTH_LEVEL_H

#include "kernels/search.h"
#include "tileproc/arena.h"
#include "tileproc/depth.h"
#include "tileproc/internal.h"

/* Starts a search from ctx->search, with the pass's views. */
tp_status tp_begin_search(const tp_context *ctx, const tp_pass *pass, tp_search *search,
                          tp_error *error);

/* The disparities that can leave two cameras with `overlap`, a share of the frame, in common. */
tp_range tp_reachable_range(const tp_search *search, float overlap);

/* Chooses the least reduction at which pixels times labels is at most `budget`. */
void tp_plan_level(tp_search *search, tp_range range, double budget);

/* Queues the planned search. Its map, in the reference view, is then search->from, in `slot`. */
tp_status tp_search_level(tp_context *ctx, tp_search *search, tp_slot slot, tp_error *error);

tp_status tp_run_step(tp_context *ctx, const tp_search *search, tp_step step, tp_grid grid,
                      tp_error *error);

#endif
