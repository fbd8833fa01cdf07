/* Where the cameras of one scene see the tiles of another. All of it runs on the host. */
#ifndef TP_SEQUENCE_PROJECTION_H
#define TP_SEQUENCE_PROJECTION_H

#include "kernels/math/lens.h"
#include "tileproc/internal.h"
#include "tileproc/trajectory.h"

/* The point `ray` / `nearness`, in baselines, in a reference view's frame. */
typedef struct tp_view_point {
    tp_xyz ray;
    double nearness;
} tp_view_point;

/* From a scene's reference view to another's, each at its waypoint's time. */
typedef struct tp_passage {
    tp_pose other_from_own; /* in baselines */
    tp_movement own, other;
} tp_passage;

/* The context's geometry, which a rectified rig has here too. Release it with free(), before the
 * context. Fails for a rig without lenses or with one camera. */
tp_status tp_sequence_geometry(const tp_context *ctx, tp_geometry **geometry, tp_error *error);

/* Fails if a pose or a motion is not one. With one waypoint twice, it gives a scene's own tiles. */
tp_status tp_find_passage(const tp_view *view, const tp_waypoint *own, const tp_waypoint *other,
                          tp_passage *passage, tp_error *error);

/* A tile's point in the other scene's reference view. `tile` counts row by row. */
tp_view_point tp_carry_tile(const tp_geometry *geometry, const tp_passage *passage, int tile,
                            double disparity_px);

/* Where a camera of a moving rig sees a point, in the frame that its tiles are read from, as
 * tp_job's `centres_px` has it. NaN where it is masked or has no ray; it may lie outside. */
tp_xy tp_see_point(const tp_geometry *geometry, const tp_movement *movement, int camera,
                   tp_view_point point);

/* The disparity that a point has in its own reference view. */
static inline double tp_point_disparity(const tp_geometry *geometry, tp_view_point point)
{
    return geometry->focal_px * point.nearness / point.ray.z - geometry->disparity_offset_px;
}

#endif
