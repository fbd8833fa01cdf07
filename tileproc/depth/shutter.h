/* What rolling shutters on a moving rig do to the search. */
#ifndef TP_DEPTH_SHUTTER_H
#define TP_DEPTH_SHUTTER_H

#include "tileproc/internal.h"

/* Adds the context's motion to the search's alignment and baselines. Tiles follow it exactly, so
 * the search only has to come near. */
void tp_allow_for_motion(const tp_context *ctx, tp_search *search);

#endif
