/* The two ends of oversampling. Between them, matrix products fill in the other phases. */
#ifndef TP_CHIPS_OVERSAMPLE_H
#define TP_CHIPS_OVERSAMPLE_H

#include "kernels/math/chips/amplitudes.h"

/* Noise alone shows a ramp this many deviations strong in one chip of 8,000. */
#define TP_RAMP_DEVIATIONS 3.0f

/* Sums of each pixel times the conjugate of the one before it across, down, and of itself. */
typedef struct tp_turning {
    float re[2], im[2], power;
} tp_turning;

TP_INLINE int tp_plane_floats(const tp_chip_work *work, int side)
{
    return work->oversampling * work->phases[side].padded.width;
}

TP_INLINE float *tp_phases_of(const tp_chip_work *work, int chip, int side)
{
    const size_t rows = (size_t)work->oversampling * work->phases[side].padded.height;
    return work->phases[side].values + chip * rows * work->planes * tp_plane_floats(work, side);
}

TP_INLINE void tp_add_turning(tp_cut cut, tp_turning *part)
{
    float x_re = 0.0f, x_im = 0.0f, y_re = 0.0f, y_im = 0.0f, power = 0.0f;
    TP_CREW_SUM_GRID (x, y, cut.width, cut.height, x_re, x_im, y_re, y_im, power) {
        const tp_complex_pixel z = tp_complex_at(cut, x, y);
        const tp_complex_pixel left = tp_complex_at(cut, x > 0 ? x - 1 : 0, y);
        const tp_complex_pixel above = tp_complex_at(cut, x, y > 0 ? y - 1 : 0);
        /* A pixel on the edge meets itself, which adds only to the real part. */
        x_re += x > 0 ? z.re * left.re + z.im * left.im : 0.0f;
        x_im += z.im * left.re - z.re * left.im;
        y_re += y > 0 ? z.re * above.re + z.im * above.im : 0.0f;
        y_im += z.im * above.re - z.re * above.im;
        power += z.re * z.re + z.im * z.im;
    }
    part->re[0] += x_re, part->im[0] += x_im;
    part->re[1] += y_re, part->im[1] += y_im;
    part->power += power;
}

/* Replaces the ramp along each axis where the turning is over `chance` times the power. */
TP_INLINE void tp_take_ramp(const tp_turning *part, float chance, float ramp[2])
{
    const float least = chance * tp_crew_total(part->power);
    TP_UNROLL
    for (int axis = 0; axis < 2; axis++) {
        const float re = tp_crew_total(part->re[axis]), im = tp_crew_total(part->im[axis]);
        ramp[axis] = hypotf(re, im) < least ? ramp[axis] : atan2f(im, re);
    }
}

/* The ramp is a product of one phasor for each column and one for each row. */
TP_INLINE void tp_copy_deramped(tp_cut cut, float ramp_x, float ramp_y, float *phasors, float *to,
                                int plane_floats)
{
    float *cosines = phasors, *sines = phasors + cut.width + cut.height;
    tp_crew_sync();
    TP_CREW_EACH (i, cut.width + cut.height) {
        const float angle = i < cut.width ? -ramp_x * (float)i : -ramp_y * (float)(i - cut.width);
        cosines[i] = cosf(angle);
        sines[i] = sinf(angle);
    }
    tp_crew_sync();
    TP_CREW_GRID (x, y, cut.width, cut.height) {
        const tp_complex_pixel z = tp_complex_at(cut, x, y);
        const float row_cos = cosines[cut.width + y], row_sin = sines[cut.width + y];
        const float c = cosines[x] * row_cos - sines[x] * row_sin;
        const float s = cosines[x] * row_sin + sines[x] * row_cos;
        to[2 * y * plane_floats + x] = z.re * c - z.im * s;
        to[(2 * y + 1) * plane_floats + x] = z.re * s + z.im * c;
    }
}

TP_INLINE void tp_cut_complex(const tp_chip_work *work, int chip, const tp_cut cuts[2])
{
    float ramp[2] = {work->ramp_x, work->ramp_y};
    const tp_turning none = {{0.0f, 0.0f}, {0.0f, 0.0f}, 0.0f};
    if (work->ramp_source == TP_RAMP_SHARED) {
        tp_turning part = none;
        tp_add_turning(cuts[0], &part);
        tp_add_turning(cuts[1], &part);
        tp_take_ramp(&part, TP_RAMP_DEVIATIONS / sqrtf((float)tp_area(work->cuts[1])), ramp);
    }
    TP_UNROLL_AROUND_SUMS
    for (int side = 0; side < 2; side++) {
        if (work->ramp_source == TP_RAMP_EACH) {
            tp_turning part = none;
            tp_add_turning(cuts[side], &part);
            tp_take_ramp(&part, 0.0f, ramp);
        }
        tp_copy_deramped(cuts[side], ramp[0], ramp[1], tp_scratch_of(work, chip),
                         tp_phases_of(work, chip, side), tp_plane_floats(work, side));
    }
}

/* Zeroes phase 0 beyond the first `kept` pixels. */
TP_INLINE void tp_clear_padding(const tp_chip_work *work, int chip, int side, tp_extent kept)
{
    const tp_extent padded = work->phases[side].padded;
    float *values = tp_phases_of(work, chip, side);
    if (kept.width >= padded.width && kept.height >= padded.height) {
        return;
    }
    const int plane = tp_plane_floats(work, side), kept_rows = kept.height * work->planes;
    TP_CREW_GRID (x, row, padded.width, padded.height * work->planes) {
        if (x >= kept.width || row >= kept_rows) {
            values[row * plane + x] = 0.0f;
        }
    }
}

/* Fills phase 0. A lone plane loses its level here, and a pair of them after oversampling. */
TP_INLINE void tp_cut_phases(const tp_chip_work *work, int chip)
{
    tp_chip_state state = tp_enter_stage(work, chip);
    const tp_extent nothing = {0, 0};
    for (int side = 0; side < 2; side++) {
        tp_clear_padding(work, chip, side, tp_is_measured(&state) ? work->cuts[side] : nothing);
    }
    if (tp_is_measured(&state)) {
        const tp_cut cuts[2] = {tp_find_cut(work, &state, chip, 0),
                                tp_find_cut(work, &state, chip, 1)};
        TP_UNROLL_AROUND_SUMS
        for (int side = 0; side < 2; side++) {
            if (work->planes == 1) {
                tp_copy_amplitudes(cuts[side], &state.level[side], tp_phases_of(work, chip, side),
                                   tp_plane_floats(work, side));
            } else {
                state.level[side] = tp_find_level(cuts[side], 2);
            }
        }
        if (work->planes == 2) {
            tp_cut_complex(work, chip, cuts);
        }
    }
    tp_leave_state(work, chip, &state);
}

/* `factor` and `planes` are the work's, as constants where that matters. */
TP_INLINE tp_moments tp_join_side(const tp_chip_work *work, int chip, int side, float level,
                                  int factor, int planes)
{
    const tp_extent padded = work->phases[side].padded, size = tp_amplitudes_size(work, side);
    const int plane = tp_plane_floats(work, side), width = work->cuts[side].width;
    const float *phases = tp_phases_of(work, chip, side);
    float *amplitudes = tp_amplitudes_of(work, chip, side);
    float sum = 0.0f, squares = 0.0f;
    TP_CREW_SUM_GRID (x, y, width, size.height, sum, squares) {
        const int first = (y % factor * padded.height + y / factor) * plane * planes + x;
        TP_UNROLL
        for (int phase = 0; phase < factor; phase++) {
            const float *from = phases + (first + phase * padded.width);
            const float value = planes == 2
                                    ? tp_magnitude(tp_input(from), tp_input(from + plane)) - level
                                    : tp_input(from);
            amplitudes[y * size.width + x * factor + phase] = value;
            sum += value;
            squares += value * value;
        }
    }
    const tp_moments moments = {sum, squares};
    return moments;
}

/* Interleaves the phases, as amplitudes. */
TP_INLINE void tp_join_phases(const tp_chip_work *work, int chip)
{
    tp_chip_state state = work->states[chip];
    if (tp_is_measured(&state)) {
        TP_UNROLL_AROUND_SUMS
        for (int side = 0; side < 2; side++) {
            const float level = state.level[side];
            const tp_moments part =
                work->oversampling != 2
                    ? tp_join_side(work, chip, side, level, work->oversampling, work->planes)
                : work->planes == 2 ? tp_join_side(work, chip, side, level, 2, 2)
                                    : tp_join_side(work, chip, side, level, 2, 1);
            tp_note_moments(work, side, part, &state);
        }
    }
    tp_finish_amplitudes(work, chip, &state);
}

#endif
