#include "app/run/metric.h"

#include <float.h>
#include <math.h>

/* A point at infinity has the disparity -offset, and the principal point is one. */
metric_view metric_view_at(const tp_metric *rig, double u, double v)
{
    metric_view view = {*rig, {u * rig->baseline_m, v * rig->baseline_m}};
    view.camera.principal_point_px[0] += u * rig->disparity_offset_px;
    view.camera.principal_point_px[1] += v * rig->disparity_offset_px;
    return view;
}

float metric_depth_m(const metric_view *view, float disparity_px)
{
    const tp_metric *camera = &view->camera;
    const double depth_m =
        camera->focal_length_px * camera->baseline_m / (disparity_px + camera->disparity_offset_px);
    return depth_m > 0 && depth_m <= FLT_MAX ? (float)depth_m : NAN;
}

size_t metric_list_points(const metric_view *view, const value_map *disparity, const uint8_t *rgba,
                          tp_point *points)
{
    const double *centre = view->camera.principal_point_px;
    size_t count = 0;
    for (int y = 0; y < disparity->rows; y++) {
        for (int x = 0; x < disparity->columns; x++) {
            const size_t pixel = (size_t)y * disparity->columns + x;
            const float depth_m = metric_depth_m(view, disparity->values[pixel]);
            if (isnan(depth_m)) {
                continue;
            }
            const double m_per_px = depth_m / view->camera.focal_length_px;
            const uint8_t *colour = rgba + 4 * pixel;
            points[count++] =
                (tp_point){(float)(view->position_m[0] + (x + 0.5 - centre[0]) * m_per_px),
                           (float)(view->position_m[1] + (y + 0.5 - centre[1]) * m_per_px),
                           depth_m,
                           colour[0],
                           colour[1],
                           colour[2]};
        }
    }
    return count;
}
