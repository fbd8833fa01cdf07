/* Reading the search's planes. Positions here are pixel indices, and may be fractional.
 *
 * The search ranks and rounds, which would magnify the last bit of any difference between back
 * ends. So it uses only exactly rounded operations, and is compiled without fused multiply-adds. */
#ifndef TP_SEARCH_PLANES_H
#define TP_SEARCH_PLANES_H

#include "kernels/math/warp.h"
#include "kernels/search.h"

#define TP_HUGE 1e9f

TP_INLINE tp_vf tp_inverse(tp_vf x)
{
    return 1.0f / x;
}

/* Close to 2^-x, for x >= 0, and 0 before that gets too small for a float. */
TP_INLINE tp_vf tp_decay(tp_vf x)
{
    const tp_vf root = tp_max(1.0f - x * (0.693f / 16.0f), tp_splat(0.0f));
    const tp_vf square = root * root, fourth = square * square, eighth = fourth * fourth;
    return tp_select(eighth > 1e-6f, eighth * eighth, tp_splat(0.0f));
}

TP_INLINE size_t tp_plane_floats(const tp_search *s)
{
    return (size_t)s->size.height * s->size.stride;
}

/* Where a cell's vector lies in plane number `plane` of a stack. */
TP_INLINE size_t tp_at(const tp_search *s, tp_cell cell, int plane)
{
    return plane * tp_plane_floats(s) + (cell.y * s->size.stride + cell.x);
}

/* The cell's neighbours (dx, dy) away, with the plane's edge repeated. */
TP_INLINE tp_vf tp_neighbours(const tp_search *s, const float *plane, tp_cell cell, int dx, int dy)
{
    const int row = tp_clamp_index(cell.y + dy, s->size.height) * s->size.stride;
    return tp_read_clamped(plane, row, cell.x + dx, s->size.width);
}

/* The index of the nearest pixel that exists. */
TP_INLINE tp_vi tp_nearest(tp_level_size size, tp_vf x, tp_vf y)
{
    return tp_to_int(tp_clamp(y + 0.5f, 0.0f, (float)(size.height - 1))) * size.stride +
           tp_to_int(tp_clamp(x + 0.5f, 0.0f, (float)(size.width - 1)));
}

/* For `at` from tp_nearest() of pixels that lie in a row. */
TP_INLINE tp_vf tp_read_pixels(const float *plane, tp_level_size size, tp_vi at)
{
    return tp_gather_near(plane, at, size.height * size.stride);
}

/* 1 inside the plane, else 0. */
TP_INLINE tp_vf tp_inside(tp_level_size size, tp_vf x, tp_vf y)
{
    const tp_vf margin =
        tp_min(tp_min(x, (float)(size.width - 1) - x), tp_min(y, (float)(size.height - 1) - y));
    return tp_or_zero(margin > -0.5f, tp_splat(1.0f));
}

TP_INLINE tp_level_size tp_frame_size(const tp_search *s)
{
    const tp_level_size size = {1, s->frame_width, s->frame_height, s->frame_width};
    return size;
}

TP_INLINE float *tp_frame(const tp_search *s, int camera, int colour)
{
    return s->images + (size_t)(camera * s->colours + colour) * s->frame_width * s->frame_height;
}

TP_INLINE float *tp_corrected(const tp_search *s, int camera, int colour)
{
    return s->corrected + (size_t)(camera * s->colours + colour) * s->view_width * s->view_height;
}

/* Whether a camera sees the scene at a pixel of its reduced image, or is masked or has ended. */
TP_INLINE tp_vi tp_is_seen(const tp_search *s, int camera, tp_vf x, tp_vf y)
{
    const float scale = (float)s->size.scale;
    return (s->is_warped ? tp_read_node(&s->camera[camera].warp, TP_WARP_EXTRA, (x + 0.5f) * scale,
                                        (y + 0.5f) * scale)
                         : tp_splat(1.0f)) > 0.0f;
}

/* A camera's (u, v) from the anchor, or from the reference view for a negative `from`. One that
 * is out of the rig's plane, or has a rolling shutter, has another at each pixel. */
TP_INLINE void tp_find_baseline(const tp_search *s, int from, int to, tp_vf x, tp_vf y,
                                tp_vf baseline[2])
{
    const tp_search_camera *camera = &s->camera[to];
    baseline[0] = tp_splat(camera->u - (from < 0 ? 0.0f : s->camera[from].u));
    baseline[1] = tp_splat(camera->v - (from < 0 ? 0.0f : s->camera[from].v));
    if (s->has_slopes) {
        const float scale = (float)s->size.scale;
        const tp_vf away_px[2] = {(x + 0.5f) * scale - s->principal_px[0],
                                  (y + 0.5f) * scale - s->principal_px[1]};
        TP_UNROLL
        for (int i = 0; i < 4; i++) {
            const float own = from < 0 ? 0.0f : s->camera[from].baseline_slopes[i / 2][i % 2];
            baseline[i / 2] += (camera->baseline_slopes[i / 2][i % 2] - own) * away_px[i % 2];
        }
    }
}

TP_HOST_INLINE int tp_reduced_planes(int colours)
{
    return colours == 1 ? 1 : 4;
}

/* A camera's reduced luma. Its colours follow, or for mono the luma is the colour. */
TP_INLINE float *tp_reduced(const tp_search *s, int camera)
{
    return s->reduced + camera * tp_reduced_planes(s->colours) * tp_plane_floats(s);
}

TP_INLINE const float *tp_reduced_colour(const tp_search *s, int camera, int colour)
{
    return tp_reduced(s, camera) + (s->colours / 3 + colour) * tp_plane_floats(s);
}

TP_INLINE void tp_write_map(const tp_search *s, tp_cell cell, tp_vf disparity_px, tp_vf confidence)
{
    tp_write(s->to.disparity_px + tp_at(s, cell, 0), disparity_px);
    tp_write(s->to.confidence + tp_at(s, cell, 0), confidence);
}

#endif
