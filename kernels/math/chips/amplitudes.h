/* Cuts a chip and its window out of the images, as amplitudes near a mean of zero. */
#ifndef TP_CHIPS_AMPLITUDES_H
#define TP_CHIPS_AMPLITUDES_H

#include "kernels/chips.h"
#include "kernels/math/crew.h"
#include "kernels/math/placement.h"

/* Detail under this share of the level is rounding. */
#define TP_FLAT_SHARE 1e-6f

enum { TP_LEVEL_ROW_STEP = 4 };

/* A part of an image. */
typedef struct tp_cut {
    const void *pixels;
    size_t first, stride;
    int width, height, channels;
    tp_sample sample;
} tp_cut;

typedef struct tp_complex_pixel {
    float re, im;
} tp_complex_pixel;

typedef struct tp_moments {
    float sum, squares;
} tp_moments;

TP_INLINE bool tp_is_measured(const tp_chip_state *state)
{
    return state->result.verdict == TP_CHIP_GOOD || state->result.verdict > TP_CHIP_FLAT;
}

TP_INLINE tp_chip_result tp_unmeasured(tp_verdict verdict)
{
    const tp_chip_result result = {NAN, NAN, NAN, NAN, NAN, NAN, NAN, verdict};
    return result;
}

TP_INLINE float *tp_scratch_of(const tp_chip_work *work, int chip)
{
    return work->scratch + chip * work->scratch_stride;
}

TP_INLINE void tp_clear(float *values, size_t count)
{
    TP_CREW_EACH (i, (int)count) {
        values[i] = 0.0f;
    }
}

/* The first pixel of a chip (side 0), or of its whole window. */
TP_INLINE void tp_find_origin(const tp_chip_work *work, int chip, int side, int64_t *x, int64_t *y)
{
    const tp_chip_place place = work->places[chip];
    *x = place.x + side * ((int64_t)place.gross_x - work->search.width);
    *y = place.y + side * ((int64_t)place.gross_y - work->search.height);
}

TP_INLINE tp_chip_state tp_enter_stage(const tp_chip_work *work, int chip)
{
    if (!work->is_first_stage) {
        return work->states[chip];
    }
    tp_chip_state state = {tp_unmeasured(TP_CHIP_GOOD), 0, 0, {0}, {0}, {0}};
    TP_UNROLL
    for (int side = 0; side < 2; side++) {
        int64_t x, y;
        tp_find_origin(work, chip, side, &x, &y);
        if (x < 0 || x + work->cuts[side].width > work->images[side].width || y < 0 ||
            y + work->cuts[side].height > work->images[side].height) {
            state.result.verdict = TP_CHIP_OUTSIDE;
        }
    }
    return state;
}

TP_INLINE void tp_leave_state(const tp_chip_work *work, int chip, const tp_chip_state *state)
{
    tp_crew_sync();
    if (tp_crew_leads()) {
        work->states[chip] = *state;
    }
}

TP_INLINE tp_cut tp_find_cut(const tp_chip_work *work, const tp_chip_state *state, int chip,
                             int side)
{
    const tp_raster *image = &work->images[side];
    int64_t x, y;
    tp_find_origin(work, chip, side, &x, &y);
    x += side ? state->corner_x : 0;
    y += side ? state->corner_y : 0;
    const tp_cut cut = {image->pixels,
                        y * image->stride + x * image->channels,
                        image->stride,
                        work->cuts[side].width,
                        work->cuts[side].height,
                        image->channels,
                        image->sample};
    return cut;
}

TP_INLINE float tp_magnitude(float re, float im)
{
    return sqrtf(re * re + im * im);
}

TP_INLINE tp_complex_pixel tp_complex_at(tp_cut cut, int x, int y)
{
    const float *from = (const float *)cut.pixels + cut.first + y * cut.stride + 2 * (ptrdiff_t)x;
    const tp_complex_pixel z = {tp_input(from), tp_input(from + 1)};
    return z;
}

/* A real image keeps its sign. `channels` is the cut's, as a constant. */
TP_INLINE float tp_amplitude_at(tp_cut cut, int channels, int x, int y)
{
    if (channels == 2) {
        const tp_complex_pixel z = tp_complex_at(cut, x, y);
        return tp_magnitude(z.re, z.im);
    }
    const ptrdiff_t first = (ptrdiff_t)(cut.first + y * cut.stride) + (ptrdiff_t)channels * x;
    float sum = 0.0f;
    TP_UNROLL
    for (int channel = 0; channel < channels; channel++) {
        sum += tp_read_sample(cut.pixels, cut.sample, first + channel);
    }
    return sum * (1.0f / (float)channels);
}

/* Near enough to the mean that sums about it do not cancel. */
TP_INLINE float tp_find_level(tp_cut cut, int channels)
{
    const int rows = (cut.height + TP_LEVEL_ROW_STEP - 1) / TP_LEVEL_ROW_STEP;
    float sum = 0.0f;
    TP_CREW_SUM_GRID (x, row, cut.width, rows, sum) {
        sum += tp_amplitude_at(cut, channels, x, row * TP_LEVEL_ROW_STEP);
    }
    return tp_crew_total(sum) / (float)(rows * cut.width);
}

TP_INLINE tp_moments tp_copy_channels(tp_cut cut, int channels, float *level, float *to, int stride)
{
    const float taken = *level = tp_find_level(cut, channels);
    float sum = 0.0f, squares = 0.0f;
    TP_CREW_SUM_GRID (x, y, cut.width, cut.height, sum, squares) {
        const float value = tp_amplitude_at(cut, channels, x, y) - taken;
        to[y * stride + x] = value;
        sum += value;
        squares += value * value;
    }
    const tp_moments moments = {sum, squares};
    return moments;
}

/* Less their level. Gives this member's part of the moments. */
TP_INLINE tp_moments tp_copy_amplitudes(tp_cut cut, float *level, float *to, int stride)
{
    return cut.channels == 1   ? tp_copy_channels(cut, 1, level, to, stride)
           : cut.channels == 2 ? tp_copy_channels(cut, 2, level, to, stride)
                               : tp_copy_channels(cut, 3, level, to, stride);
}

TP_INLINE tp_extent tp_amplitudes_size(const tp_chip_work *work, int side)
{
    return side ? work->sums.window : work->sums.chip;
}

TP_INLINE float *tp_amplitudes_of(const tp_chip_work *work, int chip, int side)
{
    return work->amplitudes[side] + chip * tp_area(tp_amplitudes_size(work, side));
}

TP_INLINE float tp_flat_energy(float level, float count)
{
    return count * (TP_FLAT_SHARE * level) * (TP_FLAT_SHARE * level);
}

TP_INLINE void tp_note_moments(const tp_chip_work *work, int side, tp_moments part,
                               tp_chip_state *state)
{
    const float count = (float)tp_area(tp_amplitudes_size(work, side));
    const float sum = tp_crew_total(part.sum);
    state->mean[side] = sum / count;
    state->energy[side] = tp_crew_total(part.squares) - sum * state->mean[side];
}

/* Clears a chip that cannot be measured, since the sums are made for all. */
TP_INLINE void tp_finish_amplitudes(const tp_chip_work *work, int chip, tp_chip_state *state)
{
    if (tp_is_measured(state)) {
        if (!(fabsf(state->energy[0] + state->energy[1]) < INFINITY)) {
            state->result.verdict = TP_CHIP_NO_DATA;
        } else if (state->energy[0] <=
                       tp_flat_energy(state->level[0], (float)tp_area(work->sums.chip)) ||
                   state->energy[1] <=
                       tp_flat_energy(state->level[1], (float)tp_area(work->sums.window))) {
            state->result.verdict = TP_CHIP_FLAT;
        }
    }
    for (int side = 0; side < 2 && !tp_is_measured(state); side++) {
        tp_clear(tp_amplitudes_of(work, chip, side), tp_area(tp_amplitudes_size(work, side)));
    }
    tp_leave_state(work, chip, state);
}

TP_INLINE void tp_cut_amplitudes(const tp_chip_work *work, int chip)
{
    tp_chip_state state = tp_enter_stage(work, chip);
    if (tp_is_measured(&state)) {
        TP_UNROLL_AROUND_SUMS
        for (int side = 0; side < 2; side++) {
            const tp_cut cut = tp_find_cut(work, &state, chip, side);
            const tp_moments part = tp_copy_amplitudes(
                cut, &state.level[side], tp_amplitudes_of(work, chip, side), cut.width);
            tp_note_moments(work, side, part, &state);
        }
    }
    tp_finish_amplitudes(work, chip, &state);
}

#endif
