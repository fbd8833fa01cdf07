/* From corrected images to what the search compares: a census and a gradient at every half pixel.
 */
#ifndef TP_SEARCH_FEATURES_H
#define TP_SEARCH_FEATURES_H

#include "kernels/math/levels.h"
#include "kernels/math/placement.h"
#include "kernels/math/search/planes.h"

enum { TP_UNSEEN_BIT = 1 << 30 }; /* of a census */
enum { TP_MOST_HALVINGS = 15 };

#define TP_CENSUS_MARGIN 0.4f   /* times the noise, which would order equal pixels at random */
#define TP_SHADING_LIMIT 0.08f  /* in typical steps between pixels */
#define TP_GRADIENT_STEPS 32.0f /* of a packed gradient, in a typical step between pixels */

/* The sum over each of the cell's pixels. Neighbouring columns are added in pairs, and those again,
 * so every read is of a whole vector and the order is the same at any width. */
TP_INLINE tp_vf tp_sum_blocks(const tp_search *s, tp_cell cell, const float *frame,
                              int rows_at_once)
{
    const int scale = s->size.scale;
    tp_vf waiting[TP_MOST_HALVINGS + 1], sum = tp_splat(0.0f);
    TP_ROLLED
    for (int part = 0; part < scale; part++) {
        sum = tp_splat(0.0f);
        for (int top = cell.y * scale; top < (cell.y + 1) * scale; top += rows_at_once) {
            TP_UNROLL
            for (int i = 0; i < rows_at_once; i++) {
                const int y = tp_min_int(top + i, s->frame_height - 1);
                sum += tp_read_clamped(frame, y * s->frame_width, cell.x * scale + part * TP_WIDTH,
                                       s->frame_width);
            }
        }
        int level = 0;
        for (; part >> level & 1; level++) {
            sum = tp_add_pairs(waiting[level], sum);
        }
        waiting[level] = sum;
    }
    return sum;
}

/* Layers: cameras. */
TP_INLINE void tp_reduce(const tp_search *s, tp_cell cell)
{
    const int scale = s->size.scale;
    float *to = tp_reduced(s, cell.z);
    tp_vf luma = tp_splat(0.0f);
    TP_ROLLED
    for (int k = 0; k < s->colours; k++) {
        /* A great reduction has few calls, so each must keep many loads in flight. */
        const float *frame = tp_frame(s, cell.z, k);
        const tp_vf sum =
            scale >= 16 ? tp_sum_blocks(s, cell, frame, 16) : tp_sum_blocks(s, cell, frame, 1);
        const tp_vf mean = sum * (1.0f / (float)(scale * scale));
        tp_write(to + tp_at(s, cell, s->colours / 3 + k), mean);
        luma += mean * (k == TP_GREEN ? 0.5f : 0.25f);
    }
    if (s->colours == 3) {
        tp_write(to + tp_at(s, cell, 0), luma);
    }
}

TP_INLINE bool tp_uses_phase(const tp_search *s, int layer)
{
    return s->camera[layer / TP_PHASES].phases >> layer % TP_PHASES & 1;
}

/* Catmull-Rom, between b and c. */
TP_INLINE tp_vf tp_cubic(const tp_vf v[4], tp_vf t)
{
    const tp_vf a = v[0] - v[1], c = v[2] - v[1], d = v[3] - v[1];
    return v[1] + 0.5f * t * (c - a + t * (2.0f * a + 4.0f * c - d + t * (d - a - 3.0f * c)));
}

/* Among a plane's pixels, along x and y. */
typedef struct tp_position {
    tp_vf whole[2], fraction[2];
} tp_position;

TP_INLINE tp_vf tp_read_near(const float *plane, tp_level_size size, tp_position at, int dx, int dy)
{
    return tp_read_pixels(plane, size,
                          tp_nearest(size, at.whole[0] + (float)dx, at.whole[1] + (float)dy));
}

TP_INLINE tp_vf tp_read_linear(const float *plane, tp_level_size size, tp_position at)
{
    tp_vf rows[2];
    TP_UNROLL
    for (int j = 0; j < 2; j++) {
        rows[j] = tp_mix(tp_read_near(plane, size, at, 0, j), tp_read_near(plane, size, at, 1, j),
                         at.fraction[0]);
    }
    return tp_mix(rows[0], rows[1], at.fraction[1]);
}

TP_INLINE tp_vf tp_read_cubic(const float *plane, tp_level_size size, tp_position at)
{
    tp_vf rows[4];
    TP_UNROLL
    for (int j = 0; j < 4; j++) {
        tp_vf row[4];
        TP_UNROLL
        for (int i = 0; i < 4; i++) {
            row[i] = tp_read_near(plane, size, at, i - 1, j - 1);
        }
        rows[j] = tp_cubic(row, at.fraction[0]);
    }
    return tp_cubic(rows, at.fraction[1]);
}

/* Resamples the luma at one phase, and removes the misalignment unless rectifying has. Layers:
 * camera and phase. */
TP_INLINE void tp_shift(const tp_search *s, tp_cell cell)
{
    if (!tp_uses_phase(s, cell.z)) {
        return;
    }
    const tp_search_camera *camera = &s->camera[cell.z / TP_PHASES];
    const float scale = (float)s->size.scale;
    const tp_vf grid[2] = {tp_columns(cell), tp_splat((float)cell.y)};
    tp_position at;
    TP_UNROLL
    for (int axis = 0; axis < 2; axis++) {
        const tp_vf off_px =
            tp_misalignment(camera->alignment[axis], (grid[0] + 0.5f) * scale,
                            (grid[1] + 0.5f) * scale, s->frame_width, s->frame_height);
        const tp_vf move =
            off_px * (s->is_warped ? 0.0f : 1.0f / scale) + 0.5f * (float)(cell.z >> axis & 1);
        const tp_vf whole_move = tp_round(move - 0.5f);
        at.whole[axis] = grid[axis] + whole_move;
        at.fraction[axis] = move - whole_move;
    }
    tp_write(s->shifted + tp_at(s, cell, cell.z),
             tp_read_cubic(tp_reduced(s, cell.z / TP_PHASES), s->size, at));
}

/* `difference` in typical steps, times `per_step`, as a number from 0 to 2 `limit`. */
TP_INLINE tp_vi tp_quantise(const tp_search *s, tp_vf difference, float per_step, float limit)
{
    return tp_to_int(tp_clamp(difference * (per_step / s->contrast), -limit, limit) +
                     (limit + 0.5f));
}

/* Along (dx, dy). The low byte is the gradient. The byte two up is the shading of blank surfaces:
 * a wider, finer gradient that saturates at any real edge, so that it does not blur those. */
TP_INLINE tp_vi tp_describe_slope(const tp_search *s, const float *luma, tp_cell cell, int dx,
                                  int dy)
{
    const tp_vf near =
        tp_neighbours(s, luma, cell, dx, dy) - tp_neighbours(s, luma, cell, -dx, -dy);
    tp_vf wide = tp_splat(0.0f);
    TP_UNROLL
    for (int i = 0; i < 6; i++) {
        const int along = 2 + i % 2, aside = i / 2 - 1;
        wide += tp_neighbours(s, luma, cell, aside * dy + along * dx, aside * dx + along * dy) -
                tp_neighbours(s, luma, cell, aside * dy - along * dx, aside * dx - along * dy);
    }
    return tp_quantise(s, near, 0.5f * TP_GRADIENT_STEPS, 127.0f) |
           tp_quantise(s, wide, 63.0f / 6.0f / TP_SHADING_LIMIT, 63.0f) << 16;
}

/* The census marks each neighbour that is brighter than the pixel. Layers: camera and phase. */
TP_INLINE void tp_describe(const tp_search *s, tp_cell cell)
{
    if (!tp_uses_phase(s, cell.z)) {
        return;
    }
    const float *luma = s->shifted + cell.z * tp_plane_floats(s);
    const tp_vf threshold =
        tp_neighbours(s, luma, cell, 0, 0) + TP_CENSUS_MARGIN * s->noise / (float)s->size.scale;
    /* The shifts move this bit up to TP_UNSEEN_BIT. */
    tp_vi census =
        (tp_is_seen(s, cell.z / TP_PHASES, tp_columns(cell), tp_splat((float)cell.y)) == 0) & 1;
    TP_UNROLL
    for (int dy = -2; dy <= 2; dy++) {
        const int reach = dy == 2 || dy == -2 ? 2 : 3;
        TP_UNROLL
        for (int dx = -3; dx <= 3; dx++) {
            if ((dx != 0 || dy != 0) && dx >= -reach && dx <= reach) {
                census = census << 1 | ((tp_neighbours(s, luma, cell, dx, dy) > threshold) & 1);
            }
        }
    }
    tp_write(s->census + tp_at(s, cell, cell.z), tp_from_bits(census));
    tp_write(s->gradients + tp_at(s, cell, cell.z),
             tp_from_bits(tp_describe_slope(s, luma, cell, 1, 0) |
                          tp_describe_slope(s, luma, cell, 0, 1) << 8));
}

#endif
