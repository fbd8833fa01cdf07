/* Moves each tile's estimate from where its texture lies to its centre, along its surface. */
#ifndef TP_MATH_SLANT_H
#define TP_MATH_SLANT_H

#include "kernels/math/lanes.h"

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
    }
    refinement->disparity_px[tile] = disparity_px;
}

#endif
