#include "tileproc/sequence/projection.h"

#include <stdlib.h>

#include "kernels/math/preparation/locate.h"
#include "tileproc/rig/geometry.h"
#include "tileproc/stages/locate.h"

/* The pinhole that sees the view's pixel (x, y) at (x - u d, y - v d). */
static tp_eye rectified_eye(const tp_view *view, int camera)
{
    const double u = view->positions[camera][0], v = view->positions[camera][1];
    const double below = v * view->lens.focal_px[0] / view->lens.focal_px[1];
    tp_eye eye = {tp_optics_of(&view->lens),
                  {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
                  {u - below * view->lens.skew_px / view->lens.focal_px[0], below, 0}};
    eye.optics.principal_px[0] += u * view->disparity_offset_px;
    eye.optics.principal_px[1] += v * view->disparity_offset_px;
    return eye;
}

tp_status tp_sequence_geometry(const tp_context *ctx, tp_geometry **geometry, tp_error *error)
{
    *geometry = NULL;
    TP_TRY(tp_check_has_rig(ctx, error));
    if (!ctx->has_lenses) {
        return tp_fail(error, TP_ERR_ARGUMENT,
                       "the rig has no lenses, and a sequence needs a focal length and a baseline");
    }
    if (ctx->pass.cameras < 2) {
        return tp_fail(error, TP_ERR_ARGUMENT, "a sequence needs two cameras, the rig has one");
    }
    const size_t ray_bytes = ctx->geometry ? 0 : 3 * sizeof(float) * ctx->pass.tile_count;
    tp_geometry *made = *geometry = malloc(sizeof *made + ray_bytes);
    if (!made) {
        return tp_fail(error, TP_ERR_MEMORY, "out of memory for the lenses' tables");
    }
    if (ctx->geometry) {
        *made = *ctx->geometry;
        return TP_OK;
    }
    float *rays = (float *)(made + 1);
    *made = (tp_geometry){.focal_px = ctx->view.lens.focal_px[0],
                          .disparity_offset_px = ctx->view.disparity_offset_px,
                          .tiles_x = ctx->pass.tiles_x,
                          .rays = rays};
    const tp_optics reference = tp_optics_of(&ctx->view.lens);
    tp_find_tile_rays(ctx, &reference, rays);
    for (int i = 0; i < ctx->pass.cameras; i++) {
        made->cameras[i].real = made->cameras[i].working = rectified_eye(&ctx->view, i);
    }
    return TP_OK;
}

tp_status tp_find_passage(const tp_view *view, const tp_waypoint *own, const tp_waypoint *other,
                          tp_passage *passage, tp_error *error)
{
    tp_pose world_from_own = own->world_from_rig, world_from_other = other->world_from_rig;
    TP_TRY(tp_pose_normalise(&world_from_own, error));
    TP_TRY(tp_pose_normalise(&world_from_other, error));
    world_from_own = tp_pose_compose(&world_from_own, &view->pose);
    world_from_other = tp_pose_compose(&world_from_other, &view->pose);
    const tp_pose other_from_world = tp_pose_inverse(&world_from_other);
    passage->other_from_own = tp_pose_compose(&other_from_world, &world_from_own);
    for (int i = 0; i < 3; i++) {
        passage->other_from_own.position_m[i] /= view->baseline_m;
    }
    TP_TRY(tp_find_movement(view, &own->motion, &passage->own, error));
    return tp_find_movement(view, &other->motion, &passage->other, error);
}

tp_view_point tp_carry_tile(const tp_geometry *geometry, const tp_passage *passage, int tile,
                            double disparity_px)
{
    const float *stored = geometry->rays + 3 * (size_t)tile;
    const tp_xyz seen = {stored[0], stored[1], stored[2]};
    const double nearness =
        (disparity_px + geometry->disparity_offset_px) * fmax(seen.z, 0) / geometry->focal_px;
    const int row_px = TP_TILE_STEP * (tile / geometry->tiles_x) + TP_TILE_STEP / 2;
    const tp_xyz own =
        tp_point_later(&passage->own, seen, nearness, -tp_exposure_time(geometry->shutter, row_px));
    const tp_xyz turned = tp_turn(passage->other_from_own.rotation, own);
    const double *step = passage->other_from_own.position_m;
    return (tp_view_point){{turned.x + nearness * step[0], turned.y + nearness * step[1],
                            turned.z + nearness * step[2]},
                           nearness};
}

tp_xy tp_see_point(const tp_geometry *geometry, const tp_movement *movement, int camera,
                   tp_view_point point)
{
    const tp_geometry_camera *own = &geometry->cameras[camera];
    const int rounds = own->shutter.line_time_s != 0 && movement->is_moving ? TP_SHUTTER_ROUNDS : 0;
    tp_xyz ray = tp_point_later(movement, point.ray, point.nearness, own->shutter.delay_s);
    for (int round = 0; round < rounds; round++) {
        const double row_px = tp_look(&own->real, ray, point.nearness).y;
        ray = tp_point_later(movement, point.ray, point.nearness,
                             tp_exposure_time(own->shutter, row_px));
    }
    const tp_xy at = tp_look(&own->working, ray, point.nearness);
    return tp_blindness(geometry, camera, at) == TP_CELL_SEEN ? at : (tp_xy){NAN, NAN};
}
