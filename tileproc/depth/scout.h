/* A coarse search of every plausible disparity, which tells where in that range the scene lies. */
#ifndef TP_DEPTH_SCOUT_H
#define TP_DEPTH_SCOUT_H

#include "tileproc/depth/level.h"

typedef struct tp_survey {
    tp_range range;      /* to search: the given one, or the scene's with a margin */
    float outside_share; /* of the frame, what clearly matches outside a given range */
    bool misses_scene;   /* next to nothing matches inside it */
} tp_survey;

/* Leaves its map in scout->from, and waits for the back end. `given` may be NULL. */
tp_status tp_scout(tp_context *ctx, tp_search *scout, const tp_range *given, tp_survey *survey,
                   tp_error *error);

#endif
