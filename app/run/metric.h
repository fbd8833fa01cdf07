/* From disparity to metres. */
#ifndef APP_RUN_METRIC_H
#define APP_RUN_METRIC_H

#include "app/run/value_map.h"
#include "tileproc/io.h"

/** The reference view of a metric rig. */
typedef struct metric_view {
    tp_metric camera;     /**< With the reference view's own principal point. */
    double position_m[2]; /**< In the rig's frame. */
} metric_view;

/** The view from (u, v), in baselines from the rig's origin. */
metric_view metric_view_at(const tp_metric *rig, double u, double v);

/** NaN where the disparity is unknown, or puts the point at or beyond infinity. */
float metric_depth_m(const metric_view *view, float disparity_px);

/** Lists a point in the rig's frame for each pixel that has a depth, and returns their number.
 *  @param rgba  The pixels' colours, [height][width][4]. */
size_t metric_list_points(const metric_view *view, const value_map *disparity, const uint8_t *rgba,
                          tp_point *points);

#endif
