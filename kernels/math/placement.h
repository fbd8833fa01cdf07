/* Where a tile lies in a camera, and how its pixels are read. */
#ifndef TP_MATH_PLACEMENT_H
#define TP_MATH_PLACEMENT_H

#include "kernels/math/lanes.h"

typedef struct tp_placement {
    int left, top;          /* the window's first pixel */
    float shift_x, shift_y; /* how far that lies beyond the exact edge: -0.5 to 0.5 */
    int kernel;             /* node * colours + colour; negative if the window misses the frame */
} tp_placement;

/* The nearest node along one axis. */
TP_INLINE int tp_nearest_node(float position_px, float pitch_px, int nodes)
{
    const float node = floorf(position_px / pitch_px) + 1.0f;
    return node >= (float)nodes ? nodes - 1 : node > 0.0f ? (int)node : 0;
}

/* One axis of a camera's misalignment, at a position in its frame. */
TP_INLINE tp_vf tp_misalignment(const float terms[6], tp_vf x_px, tp_vf y_px, int width, int height)
{
    const tp_vf x = x_px * tp_reciprocal(tp_splat(0.5f * (float)width)) - 1.0f;
    const tp_vf y = y_px * tp_reciprocal(tp_splat(0.5f * (float)height)) - 1.0f;
    return terms[0] + x * (terms[1] + x * terms[3] + y * terms[4]) + y * (terms[2] + y * terms[5]);
}

TP_INLINE tp_sight tp_sight_of(const tp_pass *pass, int camera, int tile)
{
    const tp_sight rectified = {0.0f, 0.0f, pass->sources[camera].u, pass->sources[camera].v};
    return pass->sights ? pass->sights[(size_t)camera * pass->tile_count + tile] : rectified;
}

/* The tile's move is kept apart from its grid position, so large frames lose no precision. */
TP_INLINE tp_placement tp_place(const tp_pass *pass, int camera, int colour, int tile)
{
    const tp_source *source = &pass->sources[camera];
    const int tile_x = pass->tiles ? pass->tiles[2 * (size_t)tile] : tile % pass->tiles_x;
    const int tile_y = pass->tiles ? pass->tiles[2 * (size_t)tile + 1] : tile / pass->tiles_x;
    const float grid_x = (float)(8 * tile_x + 4), grid_y = (float)(8 * tile_y + 4);

    float move_x, move_y;
    if (pass->centres_px) {
        const float *centre = pass->centres_px + 2 * ((size_t)camera * pass->tile_count + tile);
        move_x = centre[0] - grid_x;
        move_y = centre[1] - grid_y;
    } else {
        const float disparity_px =
            pass->disparity_px + (pass->tile_disparity_px ? pass->tile_disparity_px[tile] : 0.0f);
        const tp_sight sight = tp_sight_of(pass, camera, tile);
        move_x = sight.x - sight.u * disparity_px;
        move_y = sight.y - sight.v * disparity_px;
    }
    if (pass->is_misaligned) {
        const tp_vf x_px = tp_splat(grid_x + move_x), y_px = tp_splat(grid_y + move_y);
        const int width = pass->width, height = pass->height;
        move_x += tp_first_lane(tp_misalignment(source->alignment[0], x_px, y_px, width, height));
        move_y += tp_first_lane(tp_misalignment(source->alignment[1], x_px, y_px, width, height));
    }

    int kernel = 0;
    if (source->kernel_bins || source->kernel_offsets) {
        const float pitch_px = source->node_pitch_px;
        const int column = tp_nearest_node(grid_x + move_x, pitch_px, source->node_columns);
        const int row = tp_nearest_node(grid_y + move_y, pitch_px, source->node_rows);
        kernel = (row * source->node_columns + column) * pass->colours + colour;
        if (source->kernel_offsets) {
            const float *offset = source->kernel_offsets + (size_t)kernel * TP_OFFSET_SIZE;
            const float from_x = grid_x - ((float)column - 0.5f) * pitch_px + move_x;
            const float from_y = grid_y - ((float)row - 0.5f) * pitch_px + move_y;
            move_x -= offset[0] + offset[2] * from_x + offset[3] * from_y;
            move_y -= offset[1] + offset[4] * from_x + offset[5] * from_y;
        }
    }

    const float whole_x = floorf(move_x + 0.5f), whole_y = floorf(move_y + 0.5f);
    const float left = grid_x - 8.0f + whole_x, top = grid_y - 8.0f + whole_y;
    if (left > -16.0f && left < (float)pass->width && top > -16.0f && top < (float)pass->height) {
        const tp_placement inside = {(int)left, (int)top, whole_x - move_x, whole_y - move_y,
                                     kernel};
        return inside;
    }
    const tp_placement outside = {-16, -16, 0.0f, 0.0f, -1};
    return outside;
}

TP_INLINE bool tp_misses_frame(tp_placement at)
{
    return at.left <= -16;
}

TP_INLINE bool tp_is_inside(const tp_pass *pass, tp_placement at)
{
    return (unsigned)at.left <= (unsigned)(pass->width - 16) &&
           (unsigned)at.top <= (unsigned)(pass->height - 16);
}

/* A window may hang over the edge by the faint 5 px at its rim, or as the grid's own tile does. */
TP_INLINE bool tp_sees_enough_along(int first_px, int grid_index, int size_px)
{
    return first_px >= -5 && (first_px <= size_px - 11 || first_px <= 8 * grid_index - 3);
}

/* For a tile of the whole grid. Mirrored pixels move the wrong way with disparity. */
TP_INLINE bool tp_sees_enough(const tp_pass *pass, tp_placement at, int tile)
{
    return tp_sees_enough_along(at.left, tile % pass->tiles_x, pass->width) &&
           tp_sees_enough_along(at.top, tile / pass->tiles_x, pass->height);
}

/* Reflects about the edge pixel, which keeps a mosaic's phase. */
TP_INLINE int tp_mirror(int index, int size)
{
    return index < 0 ? -index : index >= size ? 2 * size - 2 - index : index;
}

TP_INLINE float tp_read_sample(const void *pixels, tp_sample sample, ptrdiff_t index)
{
    return sample == TP_SAMPLE_U8    ? (float)((const uint8_t *)pixels)[index]
           : sample == TP_SAMPLE_U16 ? (float)((const uint16_t *)pixels)[index]
                                     : ((const float *)pixels)[index];
}

/* Of a pixel up to 15 away from the frame. Only an RGB image has a sample for each colour. */
TP_INLINE int tp_mirrored_index(const tp_pass *pass, int camera, int x, int y, int colour)
{
    const int column = tp_mirror(x, pass->width);
    return tp_mirror(y, pass->height) * pass->sources[camera].stride +
           (pass->layout == TP_LAYOUT_RGB ? 3 * column + colour : column);
}

TP_INLINE float tp_read_mirrored(const tp_pass *pass, int camera, int x, int y, int colour)
{
    const tp_source *source = &pass->sources[camera];
    return tp_read_sample(source->pixels, source->sample,
                          tp_mirrored_index(pass, camera, x, y, colour));
}

/* In a mosaic's window, red and blue each fill one lattice of 8x8 pixels and green two. */
typedef struct tp_lattice {
    int x, y; /* its first pixel in the window: 0 or 1 */
} tp_lattice;

/* Green's `index` is the lattice's first row. */
TP_INLINE tp_lattice tp_find_lattice(const tp_pass *pass, tp_placement at, int colour, int index)
{
    const int red_x = (pass->red_x ^ at.left) & 1, red_y = (pass->red_y ^ at.top) & 1;
    const int blue = colour == TP_BLUE;
    const tp_lattice green = {red_x ^ red_y ^ index ^ 1, index};
    const tp_lattice other = {red_x ^ blue, red_y ^ blue};
    return colour == TP_GREEN ? green : other;
}

/* Makes up for the pixels that a mosaic's colour lacks. */
TP_INLINE float tp_mosaic_gain(int colour)
{
    return colour == TP_GREEN ? 2.0f : 4.0f;
}

#endif
