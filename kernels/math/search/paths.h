/* Semi-global matching (Hirschmueller, 2008): costs add up along eight paths to each pixel, with a
 * penalty wherever the disparity changes. A vector's lanes are labels. */
#ifndef TP_SEARCH_PATHS_H
#define TP_SEARCH_PATHS_H

#include "kernels/math/search/costs.h"

enum { TP_STEPS_AHEAD = 4 };

#define TP_PEAK_UNITS 2.1f     /* labels nearer than this are one minimum */
#define TP_DOUBTED_SHARE 0.05f /* of a minimum's depth */
#define TP_CHANCE_DEPTH 400.0f /* noise alone makes minima this deep */
#define TP_NOISE_SUM 200.0f    /* keeps a lead over a near-perfect rival from seeming large */
#define TP_SUM_LIMIT 32768.0f  /* above any sum, so that a sum and its label fit one float */

typedef struct tp_walker {
    int x, y;
} tp_walker;

/* A diagonal that leaves by one side starts afresh at the other. */
TP_INLINE tp_walker tp_step_along(const tp_search *s, tp_walker at, int path)
{
    const int x = at.x + tp_path_dx(path), width = s->size.width;
    const tp_walker next = {x < 0        ? width - 1
                            : x == width ? 0
                                         : x,
                            tp_clamp_index(at.y + tp_path_dy(path), s->size.height)};
    return next;
}

TP_INLINE void tp_clear_sums(const tp_search *s, tp_cell cell)
{
    for (int i = 0; i < s->label_stride; i += TP_WIDTH) {
        tp_write(s->sums + tp_labels_at(s, cell.x, cell.y) + i, tp_splat(0.0f));
    }
}

/* Adds one path to `sums`. Columns: where it starts; layers: directions. */
TP_INLINE void tp_walk(const tp_search *s, tp_cell cell)
{
    const int path = cell.z, dx = tp_path_dx(path), dy = tp_path_dy(path);
    const int width = s->size.width, height = s->size.height, count = s->label_stride;
    if (cell.x >= (dy == 0 ? height : width)) {
        return;
    }
    const int first_x = dx < 0 ? width - 1 : 0;
    tp_walker at = {dy == 0 ? first_x : cell.x, dy == 0 ? cell.x : dy < 0 ? height - 1 : 0};
    tp_walker ahead = at;
    for (int i = 0; i < TP_STEPS_AHEAD; i++) {
        ahead = tp_step_along(s, ahead, path);
    }

    /* Two rows of path costs, each between labels that are never reached. */
    float *before = cell.scratch + TP_ROW_MULTIPLE, *now = before + count + TP_ROW_MULTIPLE;
    for (int i = 0; i < 2 * count + 3 * TP_ROW_MULTIPLE; i += TP_WIDTH) {
        tp_write(cell.scratch + i, tp_splat(TP_HUGE));
    }
    const float *jumps = s->weights + (2 * TP_POOL_TAPS + path) * tp_plane_floats(s);

    float least = 0.0f;
    for (int step = 0; step < (dy == 0 ? width : height); step++) {
        const size_t labels = tp_labels_at(s, at.x, at.y),
                     later = tp_labels_at(s, ahead.x, ahead.y);
        const bool starts = step == 0 || (dx != 0 && at.x == first_x);
        const float jump = least + (starts ? 0.0f : jumps[at.y * s->size.stride + at.x]);
        tp_vf lowest = tp_splat(TP_HUGE);
        tp_sync_lanes();
        for (int i = 0; i < count; i += TP_WIDTH) {
            const tp_vf beside = tp_min(tp_read(before + i - 1), tp_read(before + i + 1));
            const tp_vf way_in =
                tp_min(tp_min(tp_read(before + i), beside + TP_SLOPE_PENALTY), tp_splat(jump));
            const tp_vf total = tp_read(s->costs + labels + i) + (way_in - least);
            tp_write(now + i, total);
            tp_accumulate(s->sums + labels + i, total);
            lowest = tp_min(lowest, total);
            tp_prefetch(s->costs + later + i);
            tp_prefetch(s->sums + later + i);
        }
        least = tp_least(lowest);
        float *const swapped = before;
        before = now;
        now = swapped;
        at = tp_step_along(s, at, path);
        ahead = tp_step_along(s, ahead, path);
    }
}

/* The best label, to a fraction. Its confidence is its lead over the best that is not its
 * neighbour. A repeating pattern has equally deep minima, so a lead counts only beyond a share of
 * the depth. */
TP_INLINE void tp_choose(const tp_search *s, tp_cell cell)
{
    const float *sums = s->sums + tp_labels_at(s, cell.x, cell.y);
    tp_vf ranks = tp_splat(TP_HUGE);
    for (int i = 0; i < s->label_stride; i += TP_WIDTH) {
        const tp_vf label = tp_lane_numbers() + (float)i;
        ranks = tp_min(ranks, tp_read(sums + i) * (float)TP_LABEL_LIMIT + label);
    }
    const int best = (int)tp_least(ranks) % TP_LABEL_LIMIT;

    const float peak_labels = TP_PEAK_UNITS * s->unit_px / s->step_px;
    tp_vf rivals = tp_splat(TP_HUGE), highest = tp_splat(0.0f);
    for (int i = 0; i < s->label_stride; i += TP_WIDTH) {
        const tp_vf away = tp_abs(tp_lane_numbers() + (float)(i - best));
        rivals = tp_min(rivals, tp_select(away > peak_labels, tp_read(sums + i), rivals));
        highest = tp_max(highest,
                         tp_or_zero(tp_lane_numbers() < (float)(s->labels - i), tp_read(sums + i)));
    }
    const float depth = TP_SUM_LIMIT - tp_least(TP_SUM_LIMIT - highest) - sums[best];
    const float rival = tp_least(rivals);

    const float lead = rival - sums[best] - TP_DOUBTED_SHARE * depth;
    const float evidence = lead < depth - TP_CHANCE_DEPTH ? lead : depth - TP_CHANCE_DEPTH;
    float label = (float)best, confidence = evidence / (rival + TP_NOISE_SUM);
    if (best > 0 && best < s->labels - 1) {
        const float below = sums[best - 1] - sums[best], above = sums[best + 1] - sums[best];
        label += 0.5f * (below - above) / ((below > above ? below : above) + 1e-3f);
    } else if (s->has_outer_labels) {
        confidence = 0.0f;
    }
    const size_t at = tp_at(s, cell, 0);
    tp_write_some(s->to.disparity_px + at, tp_splat(s->first_px + label * s->step_px), 1);
    tp_write_some(s->to.confidence + at, tp_splat(confidence), 1);
}

#endif
