/* Flat fields and defects. A vector's lanes are the samples of a row. */
#ifndef TP_PREPARATION_CONDITION_H
#define TP_PREPARATION_CONDITION_H

#include "kernels/math/levels.h"
#include "kernels/math/vectors.h"
#include "kernels/preparation.h"

/* A macro, since x may be a number or a vector. */
#define TP_BAYER_COLOUR(p, x, y) ((((x) ^ (p)->red_x) & 1) + (((y) ^ (p)->red_y) & 1))

TP_INLINE tp_vi tp_colours_of_samples(const tp_preparation *p, tp_layout layout, tp_cell cell,
                                      int y)
{
    const tp_vi sample = tp_to_int(tp_columns(cell));
    return layout == TP_LAYOUT_BAYER ? TP_BAYER_COLOUR(p, sample, y)
           : layout == TP_LAYOUT_RGB ? sample % 3
                                     : sample & 0;
}

TP_INLINE tp_vf tp_by_colour(const float values[3], tp_vi colour)
{
    return tp_select(
        colour == (int)TP_RED, tp_splat(values[TP_RED]),
        tp_select(colour == (int)TP_GREEN, tp_splat(values[TP_GREEN]), tp_splat(values[TP_BLUE])));
}

/* All the rows are read first, so that their latencies overlap. */
TP_INLINE void tp_condition_rows(const tp_preparation *p, tp_sample sample, tp_cell cell)
{
    const tp_frame_work *frame = &p->frames[cell.z];
    const int samples = frame->width * p->channels, count = samples - cell.x;
    const int top = cell.y * TP_CONDITIONED_ROWS;
    tp_vf readings[TP_CONDITIONED_ROWS], gains[TP_CONDITIONED_ROWS];
    TP_UNROLL
    for (int i = 0; i < TP_CONDITIONED_ROWS; i++) {
        const int y = tp_clamp_index(top + i, frame->height);
        readings[i] = tp_read_samples(frame->pixels, sample, y * frame->stride + cell.x, 1, count);
        gains[i] = frame->gains ? tp_read_samples(frame->gains, TP_SAMPLE_F32, y * samples + cell.x,
                                                  1, count)
                                : tp_splat(1.0f);
    }
    TP_UNROLL
    for (int parity = 0; parity < 2; parity++) {
        const tp_vi colour = tp_colours_of_samples(p, p->layout, cell, parity);
        const tp_vf own_black = tp_by_colour(frame->black, colour);
        const tp_vf black = tp_by_colour(frame->levels.black, colour);
        const tp_vf white = tp_by_colour(frame->levels.white, colour);
        const tp_vf gain = tp_by_colour(frame->levels.gain, colour);
        TP_UNROLL
        for (int i = parity; i < TP_CONDITIONED_ROWS; i += 2) {
            const tp_vf light = (readings[i] - own_black) * gains[i];
            const tp_vf evened = own_black + light * (1.0f + frame->curvature * light);
            const tp_vf reading = tp_select(readings[i] >= frame->white, white, evened);
            if (top + i < frame->height) {
                tp_write_some(frame->conditioned + ((top + i) * samples + cell.x),
                              tp_counts(tp_saturate(reading, white), black, gain), count);
            }
        }
    }
}

TP_INLINE void tp_condition(const tp_preparation *p, tp_cell cell)
{
    const tp_frame_work *frame = &p->frames[cell.z];
    if (!frame->conditioned || cell.x >= frame->width * p->channels) {
        return;
    }
    if (p->sample == TP_SAMPLE_F32) {
        tp_condition_rows(p, TP_SAMPLE_F32, cell);
    } else if (p->sample == TP_SAMPLE_U16) {
        tp_condition_rows(p, TP_SAMPLE_U16, cell);
    } else {
        tp_condition_rows(p, TP_SAMPLE_U8, cell);
    }
}

/* Columns are defects. A neighbour without weight may itself be one, and hold anything. */
TP_INLINE void tp_mend(const tp_preparation *p, tp_cell cell)
{
    const tp_frame_work *frame = &p->frames[cell.z];
    if (cell.x < frame->defect_count) {
        const tp_defect *defect = &frame->defects[cell.x];
        float sum = 0.0f;
        for (int i = 0; i < 4; i++) {
            if (defect->weights[i] > 0.0f) {
                sum += defect->weights[i] * frame->conditioned[defect->neighbours[i]];
            }
        }
        frame->conditioned[defect->at] = sum;
    }
}

#endif
