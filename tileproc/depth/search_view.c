#include "tileproc/depth/search_view.h"

#include "kernels/math/preparation/locate.h"
#include "tileproc/rig/geometry.h"
#include "tileproc/rig/warp.h"

enum { PROBES_ALONG = 33, FIT_ROUNDS = 3 };

#define WIDEST_TANGENT 2.75   /* 70 degrees from the axis */
#define STEEPEST_SLOPE 1.2    /* of the rig's plane in the reference view: 50 degrees */
#define LARGEST_ROLL 0.26     /* 15 degrees */
#define SMALL_FRAME_PX 2.25e6 /* a larger one is never searched at its full size */
#define GRACE_PX 2.0
#define NO_GAIN (-1e6)

typedef struct pinhole {
    const tp_context *ctx;
    tp_optics reference;
    double axes[3][3]; /* rows, in the reference view's frame */
    double focal_px[2], principal_px[2];
    double nearness; /* at which the disparity is 0 */
    int camera;      /* whose table is being made */
} pinhole;

static tp_xyz position_of(const tp_context *ctx, int camera)
{
    const double *at = ctx->geometry->cameras[camera].real.position;
    return (tp_xyz){at[0], at[1], at[2]};
}

static tp_xyz in_axes(const pinhole *view, tp_xyz v)
{
    return tp_turn(view->axes, v);
}

/* The slopes of z along x and y. Cameras in a row leave one of them free, and damping keeps that
 * near 0. Returns the share of the cameras' spread that the plane leaves. */
static double fit_plane(const tp_context *ctx, tp_xy *slope)
{
    double xx = 0, xy = 0, yy = 0, xz = 0, yz = 0, zz = 0;
    for (int b = 0; b < ctx->pass.cameras; b++) {
        for (int a = 0; a < b; a++) {
            const tp_xyz p = position_of(ctx, a), q = position_of(ctx, b);
            const double x = p.x - q.x, y = p.y - q.y, z = p.z - q.z;
            xx += x * x, xy += x * y, yy += y * y, xz += x * z, yz += y * z, zz += z * z;
        }
    }
    const double spread = xx + yy + zz + 1e-30, damping = 1e-3 * spread;
    const double determinant = (xx + damping) * (yy + damping) - xy * xy;
    *slope = (tp_xy){0, 0};
    for (int round = 0; round < FIT_ROUNDS; round++) {
        const double x = xz + damping * slope->x, y = yz + damping * slope->y;
        *slope = (tp_xy){((yy + damping) * x - xy * y) / determinant,
                         ((xx + damping) * y - xy * x) / determinant};
    }
    return (zz - slope->x * xz - slope->y * yz) / spread;
}

/* The turn that lays the longest nearly level or upright baseline along an axis, where it needs no
 * half pixels. */
static double find_roll(const pinhole *view)
{
    const tp_xyz first = in_axes(view, position_of(view->ctx, 0));
    double roll = 0, longest = 0;
    for (int i = 1; i < view->ctx->pass.cameras; i++) {
        const tp_xyz other = in_axes(view, position_of(view->ctx, i));
        const double length = hypot(other.x - first.x, other.y - first.y);
        const double angle = remainder(atan2(other.y - first.y, other.x - first.x), TP_PI / 2);
        if (fabs(angle) < LARGEST_ROLL && length > longest) {
            longest = length;
            roll = angle;
        }
    }
    return roll;
}

static void set_axes(pinhole *view, tp_xy slope)
{
    const double across = hypot(1, slope.x), whole = hypot(across, slope.y);
    const double x[3] = {1 / across, 0, slope.x / across};
    const double z[3] = {-slope.x / whole, -slope.y / whole, 1 / whole};
    const double y[3] = {z[1] * x[2], z[2] * x[0] - z[0] * x[2], -z[1] * x[0]};
    memcpy(view->axes[0], x, sizeof x);
    memcpy(view->axes[1], y, sizeof y);
    memcpy(view->axes[2], z, sizeof z);
    const double roll = find_roll(view);
    for (int i = 0; i < 3; i++) {
        view->axes[0][i] = cos(roll) * x[i] + sin(roll) * y[i];
        view->axes[1][i] = cos(roll) * y[i] - sin(roll) * x[i];
    }
}

/* Gives a reference pixel's tangents in the search's axes, and the ratio of its depths along the
 * two axes; that is 0 where it has none. */
static tp_xyz look_from_view(const pinhole *view, tp_xy pixel)
{
    const tp_xyz ray = tp_find_ray(&view->reference, pixel), turned = in_axes(view, ray);
    return ray.z > 0.05 && turned.z > 0.05
               ? (tp_xyz){turned.x / turned.z, turned.y / turned.z, turned.z / ray.z}
               : (tp_xyz){0, 0, 0};
}

/* The frame holds all that the reference view sees, at its resolution if that is not too much. */
static void set_frame(pinhole *view, tp_search *search, tp_range *gains)
{
    const tp_view *given = &view->ctx->view;
    double least[2] = {WIDEST_TANGENT, WIDEST_TANGENT}, most[2] = {-least[0], -least[1]};
    *gains = (tp_range){INFINITY, 0};
    for (int i = 0; i < PROBES_ALONG * PROBES_ALONG; i++) {
        const int column = i % PROBES_ALONG, row = i / PROBES_ALONG;
        const tp_xyz seen =
            look_from_view(view, (tp_xy){given->width * column / (PROBES_ALONG - 1.0),
                                         given->height * row / (PROBES_ALONG - 1.0)});
        const double tangents[2] = {seen.x, seen.y};
        for (int axis = 0; axis < 2 && seen.z > 0; axis++) {
            least[axis] = fmax(fmin(least[axis], tangents[axis]), -WIDEST_TANGENT);
            most[axis] = fmin(fmax(most[axis], tangents[axis]), WIDEST_TANGENT);
        }
        if (seen.z > 0 && fmax(fabs(seen.x), fabs(seen.y)) < WIDEST_TANGENT) {
            *gains = (tp_range){fminf(gains->min_px, (float)seen.z),
                                fmaxf(gains->max_px, (float)seen.z)};
        }
    }
    const double *focal_px = given->lens.focal_px;
    const double width = fmax((most[0] - least[0]) * focal_px[0], 1);
    const double height = fmax((most[1] - least[1]) * focal_px[1], 1);
    const double room_px = fmax(2.0 * given->width * given->height, SMALL_FRAME_PX);
    const double scale =
        fmin(fmin(sqrt(room_px / (width * height)), TP_MAX_SIDE / fmax(width, height)), 1);
    for (int axis = 0; axis < 2; axis++) {
        view->focal_px[axis] = scale * focal_px[axis];
        view->principal_px[axis] = -least[axis] * view->focal_px[axis];
        search->principal_px[axis] = (float)view->principal_px[axis];
    }
    search->frame_width = (int)fmax(ceil(scale * width - 1e-3), TP_MIN_SIDE);
    search->frame_height = (int)fmax(ceil(scale * height - 1e-3), TP_MIN_SIDE);
    search->is_always_reduced = (double)search->frame_width * search->frame_height > SMALL_FRAME_PX;
    search->typical_gain = (float)(1 / scale);
    *gains = gains->max_px > 0 ? *gains : (tp_range){1, 1};
    *gains = (tp_range){gains->min_px * search->typical_gain, gains->max_px * search->typical_gain};
}

static tp_xyz view_node(const void *context, tp_xy pixel)
{
    const pinhole *view = context;
    const tp_search *search = &view->ctx->search;
    const tp_xyz seen = look_from_view(view, pixel);
    const tp_xy at = {seen.x * view->focal_px[0] + view->principal_px[0],
                      seen.y * view->focal_px[1] + view->principal_px[1]};
    const bool is_cut = fmax(fabs(seen.x), fabs(seen.y)) > WIDEST_TANGENT;
    return (tp_xyz){at.x, at.y, seen.z > 0 && !is_cut ? seen.z * search->typical_gain : NO_GAIN};
}

static tp_xy camera_pixel(const pinhole *view, tp_xy pixel)
{
    const double x = (pixel.x - view->principal_px[0]) / view->focal_px[0];
    const double y = (pixel.y - view->principal_px[1]) / view->focal_px[1];
    const tp_xyz ray = tp_turn_back(view->axes, (tp_xyz){x, y, 1});
    return tp_look(&view->ctx->geometry->cameras[view->camera].working, ray, view->nearness);
}

static double towards(double position_px, double middle_px)
{
    return position_px + fmin(fmax(middle_px - position_px, -GRACE_PX), GRACE_PX);
}

/* A node speaks for the pixels around it, so at the frame's edge it is judged a little inwards. */
static tp_xyz camera_node(const void *context, tp_xy pixel)
{
    const pinhole *view = context;
    const tp_context *ctx = view->ctx;
    const tp_xy at = camera_pixel(view, pixel);
    const tp_xy inner = camera_pixel(view, (tp_xy){towards(pixel.x, view->principal_px[0]),
                                                   towards(pixel.y, view->principal_px[1])});
    const bool is_inside =
        inner.x > 0 && inner.x < ctx->view.width && inner.y > 0 && inner.y < ctx->view.height;
    return (tp_xyz){at.x, at.y,
                    is_inside && tp_blindness(ctx->geometry, view->camera, at) != TP_CELL_BLIND};
}

static tp_status warp_search(tp_context *ctx, tp_error *error)
{
    tp_xy slope;
    if (fit_plane(ctx, &slope) > 0.25 || hypot(slope.x, slope.y) > STEEPEST_SLOPE) {
        return tp_fail(error, TP_ERR_ARGUMENT,
                       "the cameras lie along the reference view's axis, expected baselines "
                       "within 50 degrees of across it");
    }
    tp_search *search = &ctx->search;
    pinhole view = {.ctx = ctx,
                    .reference = tp_optics_of(&ctx->view.lens),
                    .nearness = tp_convergence(ctx, 0, ctx->pass.cameras)};
    set_axes(&view, slope);
    set_frame(&view, search, &ctx->search_gains);
    search->is_warped = true;
    search->offset_px = (float)(view.nearness * view.focal_px[0]);
    search->view_offset_px = (float)ctx->view.disparity_offset_px;
    const tp_warp_source from_view = {search->view_width, search->view_height,
                                      ctx->view.lens.focal_px[0], view_node, &view};
    TP_TRY(tp_upload_warp(ctx, TP_SLOT_VIEW_WARP, from_view, &search->from_view, error));
    for (int i = 0; i < ctx->pass.cameras; i++) {
        const tp_xyz at = in_axes(&view, position_of(ctx, i));
        tp_search_camera *camera = &search->camera[i];
        camera->u = tp_rounded_position(at.x);
        camera->v = tp_rounded_position(at.y * view.focal_px[1] / view.focal_px[0]);
        camera->baseline_slopes[0][0] = camera->baseline_slopes[1][1] =
            (float)(-at.z / view.focal_px[0]);
        view.camera = i;
        const tp_warp_source to_camera = {search->frame_width, search->frame_height,
                                          view.focal_px[0], camera_node, &view};
        TP_TRY(tp_upload_warp(ctx, TP_SLOT_SEARCH_WARPS + i, to_camera, &camera->warp, error));
    }
    return TP_OK;
}

tp_status tp_plan_search_view(tp_context *ctx, tp_error *error)
{
    const tp_pass *pass = &ctx->pass;
    if (ctx->search.cameras) {
        return TP_OK;
    }
    ctx->search =
        (tp_search){.view_width = pass->width,
                    .view_height = pass->height,
                    .frame_width = pass->width,
                    .frame_height = pass->height,
                    .tiles_x = pass->tiles_x,
                    .tiles_y = pass->tiles_y,
                    .colours = pass->colours,
                    .principal_px = {0.5f * (float)pass->width, 0.5f * (float)pass->height},
                    .typical_gain = 1};
    ctx->search_gains = (tp_range){1, 1};
    for (int i = 0; i < pass->cameras; i++) {
        ctx->search.camera[i].u = pass->sources[i].u;
        ctx->search.camera[i].v = pass->sources[i].v;
    }
    if (ctx->is_warped) {
        TP_TRY(warp_search(ctx, error));
    }
    ctx->search.cameras = pass->cameras;
    return TP_OK;
}

static tp_range rescale(tp_range range, float before_px, tp_range gains, float after_px)
{
    const float least = range.min_px + before_px, most = range.max_px + before_px;
    return (tp_range){fminf(least * gains.min_px, least * gains.max_px) - after_px,
                      fmaxf(most * gains.min_px, most * gains.max_px) - after_px};
}

tp_range tp_range_for_search(const tp_context *ctx, tp_range in_view)
{
    const tp_range gains = {1 / ctx->search_gains.min_px, 1 / ctx->search_gains.max_px};
    return rescale(in_view, ctx->search.view_offset_px, gains, ctx->search.offset_px);
}

tp_range tp_range_for_view(const tp_context *ctx, tp_range searched)
{
    return rescale(searched, ctx->search.offset_px, ctx->search_gains, ctx->search.view_offset_px);
}
