/* A picture of the tiles' disparity, with its scale. */
#ifndef APP_RUN_PREVIEW_H
#define APP_RUN_PREVIEW_H

#include "app/run/canvas.h"
#include "app/run/tile_map.h"

/** Chooses the disparities at the two ends of the colour map. */
tp_status preview_measure(const tile_map *disparity, tp_range *scale, tp_error *error);

/** Draws the map at the frame's size, above a legend. The caller frees `picture->pixels`. */
tp_status preview_draw(const tp_rig *rig, const tile_map *disparity, tp_range scale,
                       canvas *picture, tp_error *error);

#endif
