/* From disparity to metres. */
#ifndef APP_RUN_METRIC_H
#define APP_RUN_METRIC_H

#include "app/run/value_map.h"
#include "tileproc/io.h"

/** NaN where the disparity is unknown, or puts the point at or beyond infinity. */
float metric_depth_m(const tp_view *view, float disparity_px);

/** Lists a point in the rig's frame for each pixel that has a depth, and returns their number.
 *  @param rgba  The pixels' colours, [height][width][4]. */
size_t metric_list_points(const tp_view *view, const value_map *disparity, const uint8_t *rgba,
                          tp_point *points);

#endif
