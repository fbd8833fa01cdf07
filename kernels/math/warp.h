/* Reading a warp between its nodes. */
#ifndef TP_MATH_WARP_H
#define TP_MATH_WARP_H

#include "kernels/math/vectors.h"

typedef struct tp_warp_cell {
    tp_vi first;
    tp_vf x, y; /* 0 to 1 */
} tp_warp_cell;

TP_INLINE tp_warp_cell tp_find_warp_cell(const tp_warp *warp, tp_vf x_px, tp_vf y_px)
{
    const tp_vf x = tp_clamp(x_px * warp->per_px, 0.0f, (float)warp->columns - 1.125f);
    const tp_vf y = tp_clamp(y_px * warp->per_px, 0.0f, (float)warp->rows - 1.125f);
    const tp_vi column = tp_to_int(x), row = tp_to_int(y);
    const tp_warp_cell cell = {row * warp->columns + column, x - tp_to_float(column),
                               y - tp_to_float(row)};
    return cell;
}

TP_INLINE const float *tp_warp_plane(const tp_warp *warp, int plane)
{
    return warp->nodes + (size_t)plane * warp->rows * warp->columns;
}

TP_INLINE tp_vf tp_mix(tp_vf a, tp_vf b, tp_vf share_of_b)
{
    return a + share_of_b * (b - a);
}

/* At a cell's upper and lower edge. */
typedef struct tp_warp_column {
    tp_vf upper, lower;
} tp_warp_column;

TP_INLINE tp_warp_column tp_read_warp_column(const tp_warp *warp, int plane, tp_warp_cell cell)
{
    const float *upper = tp_warp_plane(warp, plane), *lower = upper + warp->columns;
    const tp_warp_column column = {
        tp_mix(tp_gather(upper, cell.first), tp_gather(upper + 1, cell.first), cell.x),
        tp_mix(tp_gather(lower, cell.first), tp_gather(lower + 1, cell.first), cell.x)};
    return column;
}

/* `down_px` below the cell's point, and within the cell. */
TP_INLINE tp_vf tp_along_column(const tp_warp *warp, tp_warp_column column, tp_warp_cell cell,
                                int down_px)
{
    return tp_mix(column.upper, column.lower, cell.y + (float)down_px * warp->per_px);
}

TP_INLINE tp_vf tp_read_warp(const tp_warp *warp, int plane, tp_warp_cell cell)
{
    return tp_along_column(warp, tp_read_warp_column(warp, plane, cell), cell, 0);
}

/* Of the nearest node to a point inside the frame. */
TP_INLINE tp_vf tp_read_node(const tp_warp *warp, int plane, tp_vf x_px, tp_vf y_px)
{
    const float half_px = 0.5f / warp->per_px;
    return tp_gather(tp_warp_plane(warp, plane),
                     tp_find_warp_cell(warp, x_px + half_px, y_px + half_px).first);
}

#endif
