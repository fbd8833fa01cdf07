/* A camera's frame as the reference view's lens would have made it, in the same layout. A vector's
 * lanes are the samples of a row. */
#ifndef TP_PREPARATION_RESAMPLE_H
#define TP_PREPARATION_RESAMPLE_H

#include "kernels/math/preparation/condition.h"
#include "kernels/math/warp.h"

enum { TP_TAPS = 6 };

/* The pixels around a position along one axis. */
typedef struct tp_taps {
    tp_vf first;
    tp_vf sharp[TP_TAPS];  /* Keys' six-point cubic, which keeps phases to the fourth order */
    tp_vf smooth[TP_TAPS]; /* a quadratic B-spline on the even taps, and one on the odd */
} tp_taps;

TP_INLINE tp_taps tp_find_taps(tp_vf position_px, int size_px)
{
    const tp_vf index = tp_clamp(position_px, -8.0f, (float)size_px + 8.0f) - 0.5f;
    const tp_vf whole = tp_round(index - 0.5f);
    tp_taps taps;
    taps.first = whole - 2.0f;
    TP_UNROLL
    for (int side = 0; side < 2; side++) {
        const tp_vf t = side ? 1.0f - (index - whole) : index - whole, rest = 1.0f - t;
        const int near = 2 + side, middle = 1 + 3 * side, far = 5 * side;
        taps.sharp[near] = (4.0f / 3 * t - 7.0f / 3) * t * t + 1.0f;
        taps.sharp[middle] = ((-7.0f / 12 * t + 1.25f) * t - 2.0f / 3) * t;
        taps.sharp[far] = rest * rest * t * (1.0f / 12);
        taps.smooth[near] = 0.75f - 0.25f * t * t;
        taps.smooth[middle] = 0.125f * (1.0f + rest) * (1.0f + rest);
        taps.smooth[far] = 0.125f * rest * rest;
    }
    return taps;
}

/* As tp_mirror(). */
TP_INLINE tp_vi tp_mirrored_tap(const tp_taps *taps, int tap, int size_px)
{
    const tp_vf index = tp_abs(taps->first + (float)tap);
    return tp_to_int(tp_min(index, (float)(2 * size_px - 2) - index));
}

typedef struct tp_tap_sums {
    tp_vf sharp;
    tp_vf lattices[2][2]; /* smooth, by the parity of the tap's row and column */
} tp_tap_sums;

TP_INLINE tp_tap_sums tp_sum_taps(const tp_frame_work *frame, const tp_taps *x, const tp_taps *y,
                                  int channels, tp_vi channel, bool is_inside)
{
    const tp_vf zero = tp_splat(0.0f);
    tp_tap_sums sums = {zero, {{zero, zero}, {zero, zero}}};
    const int stride = frame->width * channels;
    const tp_vi first = tp_to_int(y->first) * stride + tp_to_int(x->first) * channels + channel;
    TP_UNROLL
    for (int j = 0; j < TP_TAPS; j++) {
        const tp_vi row = tp_mirrored_tap(y, j, frame->height) * stride + channel;
        tp_vf sharp = zero, smooth[2] = {zero, zero};
        TP_UNROLL
        for (int i = 0; i < TP_TAPS; i++) {
            const tp_vf value =
                is_inside
                    ? tp_gather(frame->conditioned + (ptrdiff_t)i * channels, first + j * stride)
                    : tp_gather(frame->conditioned,
                                row + tp_mirrored_tap(x, i, frame->width) * channels);
            sharp += x->sharp[i] * value;
            smooth[i % 2] += x->smooth[i] * value;
        }
        sums.sharp += y->sharp[j] * sharp;
        sums.lattices[j % 2][0] += y->smooth[j] * smooth[0];
        sums.lattices[j % 2][1] += y->smooth[j] * smooth[1];
    }
    return sums;
}

/* Interpolating each colour alone would scramble the aliases that the demosaic cancels later. So
 * the detail comes from all the pixels, and only their smooth colours are swapped for the one that
 * is wanted. */
TP_INLINE tp_vf tp_recolour(const tp_preparation *p, const tp_taps *x, const tp_taps *y,
                            const tp_tap_sums *sums, tp_vi wanted)
{
    const tp_vi red_row = (tp_to_int(y->first) ^ p->red_y) & 1;
    const tp_vi starts_green = ((tp_to_int(x->first) ^ p->red_x ^ red_row) & 1) == 1;
    const tp_vf(*m)[2] = sums->lattices;
    const tp_vf green = 0.5f * tp_select(starts_green, m[0][0] + m[1][1], m[0][1] + m[1][0]);
    const tp_vf even_row = tp_select(starts_green, m[0][1], m[0][0]) - green;
    const tp_vf odd_row = tp_select(starts_green, m[1][0], m[1][1]) - green;

    const tp_vf even_x = x->sharp[0] + x->sharp[2] + x->sharp[4];
    const tp_vf even_y = y->sharp[0] + y->sharp[2] + y->sharp[4];
    const tp_vf across = tp_select(starts_green, 1.0f - even_x, even_x);
    const tp_vf as_green =
        sums->sharp - even_y * across * even_row - (1.0f - even_y) * (1.0f - across) * odd_row;
    return as_green +
           tp_or_zero(wanted != (int)TP_GREEN, tp_select(wanted == 2 * red_row, even_row, odd_row));
}

TP_INLINE tp_vf tp_resample_at(const tp_preparation *p, tp_layout layout, tp_cell cell, int row,
                               tp_vf x_px, tp_vf y_px)
{
    const tp_frame_work *frame = &p->frames[cell.z];
    const int channels = layout == TP_LAYOUT_RGB ? 3 : 1;
    const tp_vi channel = tp_to_int(tp_columns(cell)) % channels;
    const tp_taps x = tp_find_taps(x_px, frame->width), y = tp_find_taps(y_px, frame->height);
    const tp_vf margin = tp_min(tp_min(x.first, (float)(frame->width - TP_TAPS) - x.first),
                                tp_min(y.first, (float)(frame->height - TP_TAPS) - y.first));
    const tp_tap_sums sums = tp_any(margin < 0.0f)
                                 ? tp_sum_taps(frame, &x, &y, channels, channel, false)
                                 : tp_sum_taps(frame, &x, &y, channels, channel, true);
    return layout == TP_LAYOUT_BAYER
               ? tp_recolour(p, &x, &y, &sums, tp_colours_of_samples(p, layout, cell, row))
               : sums.sharp;
}

TP_INLINE void tp_resample_as(const tp_preparation *p, tp_layout layout, tp_cell cell)
{
    const tp_frame_work *frame = &p->frames[cell.z];
    const tp_warp *warp = &frame->warp;
    const int channels = layout == TP_LAYOUT_RGB ? 3 : 1, samples = p->width * channels;
    const int top = cell.y * TP_WARPED_ROWS;
    const tp_vf column = tp_to_float(tp_to_int(tp_columns(cell)) / channels);
    const tp_warp_cell at = tp_find_warp_cell(warp, column + 0.5f, tp_splat((float)top + 0.5f));
    const tp_warp_column x = tp_read_warp_column(warp, TP_WARP_X, at);
    const tp_warp_column y = tp_read_warp_column(warp, TP_WARP_Y, at);
    const int rows = tp_clamp_index(p->height - top, TP_WARPED_ROWS + 1);
    TP_ROLLED
    for (int i = 0; i < rows; i++) {
        tp_write_some(frame->resampled + ((top + i) * samples + cell.x),
                      tp_resample_at(p, layout, cell, top + i, tp_along_column(warp, x, at, i),
                                     tp_along_column(warp, y, at, i)),
                      samples - cell.x);
    }
}

TP_INLINE void tp_resample(const tp_preparation *p, tp_cell cell)
{
    if (!p->frames[cell.z].resampled) {
        return;
    }
    if (p->layout == TP_LAYOUT_BAYER) {
        tp_resample_as(p, TP_LAYOUT_BAYER, cell);
    } else if (p->layout == TP_LAYOUT_RGB) {
        tp_resample_as(p, TP_LAYOUT_RGB, cell);
    } else {
        tp_resample_as(p, TP_LAYOUT_MONO, cell);
    }
}

#endif
