/* The search needs straight epipolar lines, so a rig with real lenses is searched in a pinhole view
 * of its own. These steps bring the images into that view. */
#ifndef TP_SEARCH_RECTIFY_H
#define TP_SEARCH_RECTIFY_H

#include "kernels/math/search/features.h"

/* For images that need no correcting. Taking out the first pixel, which is exact, makes the search
 * blind to their level. The grid is the reference view; layers: cameras. */
TP_INLINE void tp_import(const tp_search *s, tp_cell cell)
{
    const tp_search_camera *camera = &s->camera[cell.z];
    const int first = cell.y * camera->stride + cell.x * s->colours, count = s->view_width - cell.x;
    for (int k = 0; k < s->colours; k++) {
        const tp_vf white = tp_splat(camera->levels.white[k]);
        const tp_vf level = tp_splat(tp_read_sample(camera->pixels, camera->sample, k));
        const tp_vf samples =
            tp_read_samples(camera->pixels, camera->sample, first + k, s->colours, count);
        tp_write_some(tp_corrected(s, cell.z, k) + (size_t)cell.y * s->view_width + cell.x,
                      tp_counts(tp_saturate(samples, white), tp_saturate(level, white),
                                tp_splat(camera->levels.gain[k])),
                      count);
    }
}

/* The misalignment is removed on the way. The grid is the frame; layers: cameras. */
TP_INLINE void tp_rectify(const tp_search *s, tp_cell cell)
{
    const tp_search_camera *camera = &s->camera[cell.z];
    const tp_warp_cell at =
        tp_find_warp_cell(&camera->warp, tp_columns(cell) + 0.5f, tp_splat((float)cell.y + 0.5f));
    const tp_vf expected[2] = {tp_read_warp(&camera->warp, TP_WARP_X, at),
                               tp_read_warp(&camera->warp, TP_WARP_Y, at)};
    tp_position found;
    TP_UNROLL
    for (int axis = 0; axis < 2; axis++) {
        const tp_vf off_px = tp_misalignment(camera->alignment[axis], expected[0], expected[1],
                                             s->view_width, s->view_height);
        const tp_vf index = expected[axis] + off_px - 0.5f;
        found.whole[axis] = tp_round(index - 0.5f);
        found.fraction[axis] = index - found.whole[axis];
    }
    const tp_level_size size = {1, s->view_width, s->view_height, s->view_width};
    for (int k = 0; k < s->colours; k++) {
        const float *plane = tp_corrected(s, cell.z, k);
        tp_write_some(tp_frame(s, cell.z, k) + (size_t)cell.y * s->frame_width + cell.x,
                      s->is_always_reduced ? tp_read_linear(plane, size, found)
                                           : tp_read_cubic(plane, size, found),
                      s->frame_width - cell.x);
    }
}

#endif
