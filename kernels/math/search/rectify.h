/* The search needs straight epipolar lines, so a rig with real lenses is searched in a pinhole view
 * of its own. These steps bring the images into that view. */
#ifndef TP_SEARCH_RECTIFY_H
#define TP_SEARCH_RECTIFY_H

#include "kernels/math/search/features.h"

/* For images that need no correcting. Taking out the first pixel, which is exact, makes the search
 * blind to their level. The grid is the reference view, TP_WARPED_ROWS at a time; layers: cameras.
 */
TP_INLINE void tp_import(const tp_search *s, tp_cell cell)
{
    const tp_search_camera *camera = &s->camera[cell.z];
    const int count = s->view_width - cell.x;
    TP_ROLLED
    for (int k = 0; k < s->colours; k++) {
        const tp_vf white = tp_splat(camera->levels.white[k]);
        const tp_vf level = tp_splat(tp_read_sample(camera->pixels, camera->sample, k));
        int rows[TP_WARPED_ROWS];
        tp_vf samples[TP_WARPED_ROWS];
        TP_UNROLL
        for (int i = 0; i < TP_WARPED_ROWS; i++) {
            rows[i] = tp_min_int(cell.y * TP_WARPED_ROWS + i, s->view_height - 1);
            samples[i] = tp_read_samples(camera->pixels, camera->sample,
                                         rows[i] * camera->stride + cell.x * s->colours + k,
                                         s->colours, count);
        }
        TP_UNROLL
        for (int i = 0; i < TP_WARPED_ROWS; i++) {
            tp_write_some(tp_corrected(s, cell.z, k) + (rows[i] * s->view_width + cell.x),
                          tp_counts(tp_saturate(samples[i], white), tp_saturate(level, white),
                                    tp_splat(camera->levels.gain[k])),
                          count);
        }
    }
}

TP_INLINE void tp_rectify_at(const tp_search *s, tp_cell cell, int row, const tp_vf found_px[2])
{
    tp_position at;
    TP_UNROLL
    for (int axis = 0; axis < 2; axis++) {
        at.whole[axis] = tp_round(found_px[axis] - 1.0f);
        at.fraction[axis] = found_px[axis] - 0.5f - at.whole[axis];
    }
    const tp_level_size size = {1, s->view_width, s->view_height, s->view_width};
    TP_UNROLL
    for (int k = 0; k < 3; k++) {
        if (k < s->colours) {
            const float *plane = tp_corrected(s, cell.z, k);
            tp_write_some(tp_frame(s, cell.z, k) + (size_t)row * s->frame_width + cell.x,
                          s->is_always_reduced ? tp_read_linear(plane, size, at)
                                               : tp_read_cubic(plane, size, at),
                          s->frame_width - cell.x);
        }
    }
}

/* The misalignment is removed on the way. The grid is the frame, TP_WARPED_ROWS at a time; layers:
 * cameras. */
TP_INLINE void tp_rectify(const tp_search *s, tp_cell cell)
{
    const tp_search_camera *camera = &s->camera[cell.z];
    const tp_warp *warp = &camera->warp;
    const int top = cell.y * TP_WARPED_ROWS;
    const tp_warp_cell at =
        tp_find_warp_cell(warp, tp_columns(cell) + 0.5f, tp_splat((float)top + 0.5f));
    const tp_warp_column x = tp_read_warp_column(warp, TP_WARP_X, at);
    const tp_warp_column y = tp_read_warp_column(warp, TP_WARP_Y, at);
    tp_vf off_px[2];
    TP_UNROLL
    for (int axis = 0; axis < 2; axis++) {
        off_px[axis] = tp_misalignment(camera->alignment[axis], x.upper, y.upper, s->view_width,
                                       s->view_height);
    }
    const int rows = tp_clamp_index(s->frame_height - top, TP_WARPED_ROWS + 1);
    TP_ROLLED
    for (int i = 0; i < rows; i++) {
        const tp_vf found_px[2] = {tp_along_column(warp, x, at, i) + off_px[0],
                                   tp_along_column(warp, y, at, i) + off_px[1]};
        tp_rectify_at(s, cell, top + i, found_px);
    }
}

#endif
