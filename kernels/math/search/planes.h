/* Reading the search's planes. Positions here are pixel indices, and may be fractional.
 *
 * The search ranks and rounds, which would magnify the last bit of any difference between back
 * ends. So it uses only exactly rounded operations, and is compiled without fused multiply-adds. */
#ifndef TP_SEARCH_PLANES_H
#define TP_SEARCH_PLANES_H

#include "kernels/search.h"

#ifdef __CUDACC__
#include "kernels/cuda/vectors.cuh"
#else
#include "kernels/cpu/vectors.h"
#endif

/* A call's place in a step's grid, and room for its own use that all its lanes share. */
typedef struct tp_cell {
    int x, y, z;
    float *scratch;
} tp_cell;

enum { TP_SCRATCH_FLOATS = 2 * TP_LABEL_LIMIT + 3 * TP_ROW_MULTIPLE };

#define TP_HUGE 1e9f

TP_INLINE int tp_clamp_index(int index, int count)
{
    return index < 0 ? 0 : index >= count ? count - 1 : index;
}

TP_INLINE tp_vf tp_clamp(tp_vf x, float least, float most)
{
    return tp_min(tp_max(x, tp_splat(least)), tp_splat(most));
}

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

TP_INLINE tp_vf tp_or_zero(tp_vi condition, tp_vf x)
{
    return tp_select(condition, x, tp_splat(0.0f));
}

TP_INLINE tp_vf tp_columns(tp_cell cell)
{
    return tp_lane_numbers() + (float)cell.x;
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
    return tp_read_clamped(plane + row, cell.x + dx, s->size.width);
}

/* The index of the nearest pixel that exists. */
TP_INLINE tp_vi tp_nearest(tp_level_size size, tp_vf x, tp_vf y)
{
    return tp_to_int(tp_clamp(y + 0.5f, 0.0f, (float)(size.height - 1))) * size.stride +
           tp_to_int(tp_clamp(x + 0.5f, 0.0f, (float)(size.width - 1)));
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

TP_HOST_INLINE int tp_reduced_planes(int colours)
{
    return colours == 1 ? 1 : 4;
}

/* A camera's reduced luma. Its colours follow, or for mono the luma is the colour. */
TP_INLINE float *tp_reduced(const tp_search *s, int camera)
{
    return s->reduced + camera * tp_reduced_planes(s->colours) * tp_plane_floats(s);
}

TP_INLINE const float *tp_anchor_colour(const tp_search *s, int colour)
{
    return tp_reduced(s, s->anchor) + (s->colours / 3 + colour) * tp_plane_floats(s);
}

/* How far the anchor's colour (dx, dy) away differs, in typical steps between pixels. */
TP_INLINE tp_vf tp_colour_distance(const tp_search *s, tp_cell cell, int dx, int dy)
{
    tp_vf largest = tp_splat(0.0f);
    for (int k = 0; k < s->colours; k++) {
        const float *plane = tp_anchor_colour(s, k);
        largest = tp_max(largest, tp_abs(tp_neighbours(s, plane, cell, dx, dy) -
                                         tp_read(plane + tp_at(s, cell, 0))));
    }
    return largest * (1.0f / s->contrast);
}

TP_INLINE void tp_write_map(const tp_search *s, tp_cell cell, tp_vf disparity_px, tp_vf confidence)
{
    tp_write(s->to.disparity_px + tp_at(s, cell, 0), disparity_px);
    tp_write(s->to.confidence + tp_at(s, cell, 0), confidence);
}

#endif
