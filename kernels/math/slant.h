/* Moves each tile's estimate from where its texture lies to its centre, along its surface. */
#ifndef TP_MATH_SLANT_H
#define TP_MATH_SLANT_H

#include "kernels/math/placement.h"

/* From one tile to the next, in pixels of the longest baseline. */
#define TP_STEEPEST_RISE 2.0f
#define TP_SHARPEST_BEND 0.5f

/* The rise for each tile along one axis, from those before and after the tile; either may be NaN.
 * Where they differ, one of them crosses an edge, and that is the steeper. */
TP_INLINE float tp_surface_rise(float before_px, float after_px, float unit_px)
{
    const bool is_smooth = fabsf(after_px - before_px) <= TP_SHARPEST_BEND * unit_px;
    const bool prefers_after = isnan(before_px) || fabsf(after_px) < fabsf(before_px);
    const float rise_px = is_smooth       ? 0.5f * (before_px + after_px)
                          : prefers_after ? after_px
                                          : before_px;
    return fabsf(rise_px) <= TP_STEEPEST_RISE * unit_px ? rise_px : 0.0f;
}

/* `index` of `count` along an axis on which neighbours are `stride` apart. A rise that noise
 * could give counts little. */
TP_INLINE float tp_slant_along(const tp_estimate *at, int index, int count, int stride,
                               float unit_px, float sigma_px)
{
    const float before_px = index > 0 ? at->disparity_px - at[-stride].disparity_px : NAN;
    const float after_px = index + 1 < count ? at[stride].disparity_px - at->disparity_px : NAN;
    const float rise_px = tp_surface_rise(before_px, after_px, unit_px);
    const float noise_px = 2.0f * sigma_px;
    return rise_px / 8.0f *
           (rise_px * rise_px / (rise_px * rise_px + noise_px * noise_px + 1e-12f));
}

/* The neighbour along one axis whose disparity is nearest: -1 or 1, or 0 if neither is near. */
TP_INLINE int tp_nearest_side(const tp_estimate *at, int index, int count, int stride,
                              float unit_px)
{
    const float before_px = index > 0 ? fabsf(at[-stride].disparity_px - at->disparity_px) : NAN;
    const float after_px =
        index + 1 < count ? fabsf(at[stride].disparity_px - at->disparity_px) : NAN;
    const int side = isnan(before_px) || after_px < before_px ? 1 : -1;
    return (side > 0 ? after_px : before_px) <= TP_STEEPEST_RISE * unit_px ? side : 0;
}

/* A lens magnifies a near surface differently in each camera, which looks like a slant. This is
 * the disparity that it adds for each pixel along one axis, from a neighbouring tile's sights. */
TP_INLINE float tp_stretch_along(const tp_pass *pass, int tile, int index, int count, int stride)
{
    const tp_estimate *at = &pass->refinement.estimates[tile];
    const int side = tp_nearest_side(at, index, count, stride, pass->refinement.unit_px);
    float cameras = 0.0f, u = 0.0f, v = 0.0f, x = 0.0f, y = 0.0f, along = 0.0f, squares = 0.0f;
    for (int camera = 0; side != 0 && camera < pass->cameras; camera++) {
        const tp_sight own = tp_sight_of(pass, camera, tile);
        const tp_sight next = tp_sight_of(pass, camera, tile + side * stride);
        const float dx = next.x - own.x - (next.u - own.u) * at->disparity_px;
        const float dy = next.y - own.y - (next.v - own.v) * at->disparity_px;
        if (!isnan(dx)) {
            cameras += 1.0f;
            u += own.u, v += own.v, x += dx, y += dy;
            along += own.u * dx + own.v * dy;
            squares += own.u * own.u + own.v * own.v;
        }
    }
    const float spread = cameras * squares - u * u - v * v;
    return spread > 1e-4f * cameras * squares
               ? (u * x + v * y - cameras * along) / (spread * (float)(8 * side))
               : 0.0f;
}

TP_INLINE void tp_centre_estimate(const tp_pass *pass, int tile)
{
    const tp_refinement *refinement = &pass->refinement;
    const tp_estimate *at = &refinement->estimates[tile];
    const int columns = pass->tiles_x;
    float disparity_px = at->disparity_px;
    if (!isnan(disparity_px)) {
        const float unit_px = refinement->unit_px, sigma_px = refinement->sigma_px[tile];
        disparity_px -=
            at->x_px * tp_slant_along(at, tile % columns, columns, 1, unit_px, sigma_px) +
            at->y_px *
                tp_slant_along(at, tile / columns, pass->tiles_y, columns, unit_px, sigma_px);
        if (pass->sights) {
            disparity_px -=
                at->x_px * tp_stretch_along(pass, tile, tile % columns, columns, 1) +
                at->y_px * tp_stretch_along(pass, tile, tile / columns, pass->tiles_y, columns);
        }
    }
    refinement->disparity_px[tile] = disparity_px;
}

#endif
