/* Turns a chip's sums into its correlation surface, and judges the peak of that. */
#ifndef TP_CHIPS_SURFACE_H
#define TP_CHIPS_SURFACE_H

#include <stdalign.h>

#include "kernels/math/chips/amplitudes.h"
#include "kernels/math/integers.h"

/* Where a window has less than this share of its energy, the sums hold little but rounding. */
#define TP_LEAST_ENERGY_SHARE 1e-10f

TP_INLINE float *tp_surface_of(const tp_chip_work *work, int chip)
{
    return work->sums.sums + chip * tp_area(work->sums.lags);
}

/* A sum, and the energy about the mean. Floats hold these without cancelling. */
typedef struct tp_spread {
    alignas(8) float sum;
    float energy;
} tp_spread;

TP_INLINE void tp_put_spread(tp_spread *to, double sum, double squares, double per_pixel)
{
    to->sum = (float)sum;
    to->energy = (float)(squares - sum * sum * per_pixel);
}

/* Of the window's columns under the chip, as [lag][column]. The sums slide, so they are doubles: a
 * bright pixel must leave no trace. */
TP_INLINE void tp_spread_columns(const float *window, int width, int rows, int lags,
                                 tp_spread *columns)
{
    const double per_pixel = 1.0 / rows;
    TP_CREW_EACH (run, (width + TP_CREW_RUN - 1) / TP_CREW_RUN) {
        const int first = run * TP_CREW_RUN, count = tp_run_length(width - first);
        double squares[TP_CREW_RUN] = {0}, sum[TP_CREW_RUN] = {0};
        TP_READ_AHEAD
        for (int y = 0; y < rows - 1; y++) {
            for (int i = 0; i < count; i++) {
                const double value = tp_input(&window[y * width + first + i]);
                sum[i] += value;
                squares[i] += value * value;
            }
        }
        TP_READ_AHEAD
        for (int lag = 0; lag < lags; lag++) {
            for (int i = 0; i < count; i++) {
                const int x = first + i;
                const double added = tp_input(&window[(lag + rows - 1) * width + x]);
                const double gone = tp_input(&window[lag * width + x]);
                tp_put_spread(&columns[lag * width + x], sum[i] + added, squares[i] + added * added,
                              per_pixel);
                sum[i] += added - gone;
                squares[i] += added * added - gone * gone;
            }
        }
    }
}

TP_INLINE double tp_column_squares(tp_spread column, double per_pixel)
{
    return column.energy + (double)column.sum * column.sum * per_pixel;
}

/* Of all that lies under the chip, at each lag. */
TP_INLINE void tp_spread_boxes(const tp_spread *__restrict columns, const tp_sums *sums,
                               tp_spread *__restrict boxes)
{
    const int chip_width = sums->chip.width, lags = sums->lags.width;
    const double per_row = 1.0 / sums->chip.height, per_pixel = per_row / chip_width;
    TP_CREW_EACH (y, sums->lags.height) {
        const tp_spread *row = columns + (ptrdiff_t)y * sums->window.width;
        double sum = 0, squares = 0;
        TP_READ_AHEAD
        for (int x = 0; x < chip_width - 1; x++) {
            sum += row[x].sum;
            squares += tp_column_squares(row[x], per_row);
        }
        TP_READ_AHEAD
        for (int x = 0; x < lags; x++) {
            const tp_spread added = row[x + chip_width - 1], gone = row[x];
            sum += added.sum;
            squares += tp_column_squares(added, per_row);
            tp_put_spread(&boxes[y * lags + x], sum, squares, per_pixel);
            sum -= gone.sum;
            squares -= tp_column_squares(gone, per_row);
        }
    }
}

TP_INLINE void tp_normalise_sums(const tp_chip_work *work, int chip)
{
    const tp_chip_state state = work->states[chip];
    if (!tp_is_measured(&state)) {
        return;
    }
    const tp_sums *sums = &work->sums;
    tp_spread *columns = (tp_spread *)tp_scratch_of(work, chip);
    tp_spread *boxes = columns + (ptrdiff_t)sums->window.width * sums->lags.height;
    tp_spread_columns(tp_amplitudes_of(work, chip, 1), sums->window.width, sums->chip.height,
                      sums->lags.height, columns);
    tp_crew_sync();
    tp_spread_boxes(columns, sums, boxes);
    tp_crew_sync();

    const float least_energy = fmaxf(tp_flat_energy(state.level[1], (float)tp_area(sums->chip)),
                                     TP_LEAST_ENERGY_SHARE * state.energy[1]);
    const float chip_norm = sqrtf(state.energy[0]);
    float *surface = tp_surface_of(work, chip);
    TP_CREW_EACH (i, (int)tp_area(sums->lags)) {
        const tp_spread box = boxes[i];
        const float c = (surface[i] - state.mean[0] * box.sum) / (chip_norm * sqrtf(box.energy));
        surface[i] = !(box.energy > least_energy) ? 0.0f : c > 1.0f ? 1.0f : c < -1.0f ? -1.0f : c;
    }
}

/* The index is into the surface, whose rows are `stride` apart. */
TP_INLINE tp_best tp_find_best(const float *surface, tp_extent size, int stride)
{
    tp_best best = {-INFINITY, 0};
    TP_CREW_EACH (i, (int)tp_area(size)) {
        const int index = i / size.width * stride + i % size.width;
        const tp_best here = {surface[index], index};
        best = tp_better(best, here);
    }
    return tp_crew_best(best);
}

TP_INLINE float tp_find_snr(const float *surface, tp_extent lags, tp_best best, int radius)
{
    const int u = best.index % lags.width, v = best.index / lags.width;
    const int left = tp_limit(u - radius, 0, u), top = tp_limit(v - radius, 0, v);
    const int width = tp_limit(u + radius, u, lags.width - 1) - left + 1;
    const int height = tp_limit(v + radius, v, lags.height - 1) - top + 1;
    float squares = 0.0f;
    TP_CREW_EACH (i, width * height) {
        const int index = (top + i / width) * lags.width + left + i % width;
        squares += index == best.index ? 0.0f : surface[index] * surface[index];
    }
    const float mean = tp_crew_total(squares) / (float)(width * height - 1);
    return best.value * best.value / fmaxf(mean, 1e-10f);
}

/* From the curvature at `peak`, times `scale`. Returns false if it is not that of a maximum. */
TP_INLINE bool tp_find_covariance(const float *peak, int stride, float scale, float pixels,
                                  tp_chip_result *result)
{
    const float xx = scale * ((peak[0] - peak[-1]) + (peak[0] - peak[1]));
    const float yy = scale * ((peak[0] - peak[-stride]) + (peak[0] - peak[stride]));
    const float xy =
        0.25f * scale *
        ((peak[stride + 1] - peak[stride - 1]) + (peak[-stride - 1] - peak[-stride + 1]));
    const float determinant = xx * yy - xy * xy;
    if (!(determinant > 0.0f)) {
        return false;
    }
    const float noise = 1.0f - peak[0], per_determinant = 1.0f / determinant;
    const float linear = 2.0f * noise * per_determinant;
    const float square = 0.5f * pixels * (noise * per_determinant) * (noise * per_determinant);
    result->variance_x = linear * yy + square * (yy * yy + xy * xy);
    result->variance_y = linear * xx + square * (xx * xx + xy * xy);
    result->covariance = linear * xy + square * xy * (xx + yy);
    return true;
}

/* Gives the SNR, the covariance and the verdict so far, and places the zoom. */
TP_INLINE void tp_judge_peak(const tp_chip_work *work, int chip)
{
    tp_chip_state state = work->states[chip];
    if (!tp_is_measured(&state)) {
        return;
    }
    const float *surface = tp_surface_of(work, chip);
    const tp_extent lags = work->sums.lags;
    const tp_best best = tp_find_best(surface, lags, lags.width);
    const int u = best.index % lags.width, v = best.index / lags.width, k = work->oversampling;
    const int reach_x = k * work->zoom_reach.width, reach_y = k * work->zoom_reach.height;
    state.corner_x = tp_limit(u - reach_x, 0, lags.width - 1 - 2 * reach_x);
    state.corner_y = tp_limit(v - reach_y, 0, lags.height - 1 - 2 * reach_y);

    tp_chip_result *result = &state.result;
    result->snr = tp_find_snr(surface, lags, best, work->snr_radius);
    const float pixels = (float)tp_area(work->cuts[0]);
    if (u == 0 || u == lags.width - 1 || v == 0 || v == lags.height - 1) {
        result->verdict = TP_CHIP_AT_LIMIT;
    } else if (!tp_find_covariance(surface + best.index, lags.width, pixels * (float)(k * k),
                                   pixels, result)) {
        result->verdict = TP_CHIP_RIDGE;
    } else if (!(fmaxf(result->variance_x, result->variance_y) <= work->max_variance)) {
        result->verdict = TP_CHIP_UNCERTAIN;
    }
    if (best.value < work->chance_peak || result->snr < work->min_snr) {
        result->verdict = TP_CHIP_WEAK;
    }
    tp_leave_state(work, chip, &state);
}

#endif
