/* The pinhole view in which a rig with real lenses is searched. */
#ifndef TP_DEPTH_SEARCH_VIEW_H
#define TP_DEPTH_SEARCH_VIEW_H

#include "tileproc/depth.h"
#include "tileproc/internal.h"

/* Fills ctx->search with the rig's part of every search, if that has not been done. */
tp_status tp_plan_search_view(tp_context *ctx, tp_error *error);

/* Each covers the whole of the other, in every part of the frame. */
tp_range tp_range_for_search(const tp_context *ctx, tp_range in_view);
tp_range tp_range_for_view(const tp_context *ctx, tp_range searched);

#endif
