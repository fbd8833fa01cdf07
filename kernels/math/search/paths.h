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

TP_INLINE void tp_clear_sums(const tp_search *s, tp_cell cell)
{
    TP_ROLLED
    for (int i = 0; i < s->label_stride; i += TP_WIDTH) {
        tp_write_costs(s->sums + tp_labels_at(s, cell.x, cell.y) + i, tp_splat(0.0f));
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
    const int first_x = dx < 0 ? width - 1 : 0, pixels = width * height;
    int x = dy == 0 ? first_x : cell.x, y = dy == 0 ? cell.x : dy < 0 ? height - 1 : 0;

    /* Two rows of path costs, each between labels that are never reached. */
    float *before = cell.scratch + TP_ROW_MULTIPLE, *now = before + count + TP_ROW_MULTIPLE;
    for (int i = 0; i < 2 * count + 3 * TP_ROW_MULTIPLE; i += TP_WIDTH) {
        tp_write(cell.scratch + i, tp_splat(TP_HUGE));
    }
    const float *jumps = s->weights + (2 * TP_POOL_TAPS + path) * tp_plane_floats(s);

    float least = 0.0f, jump_penalty = 0.0f;
    for (int steps_left = dy == 0 ? width : height; steps_left > 0; steps_left--) {
        const int pixel = y * width + x;
        const int later = tp_clamp_index(pixel + TP_STEPS_AHEAD * (dy * width + dx), pixels);
        const uint16_t *costs = s->costs + pixel * count;
        uint16_t *sums = s->sums + pixel * count;
        const float jump = least + jump_penalty;

        /* A diagonal that leaves by one side starts afresh at the other. */
        const bool leaves = (unsigned)(x + dx) >= (unsigned)width;
        x = leaves ? first_x : x + dx;
        y += steps_left > 1 ? dy : 0;
        const float next_penalty = jumps[y * s->size.stride + x];

        tp_vf lowest = tp_splat(TP_HUGE);
        tp_sync_lanes();
        TP_ROLLED
        for (int i = 0; i < count; i += TP_WIDTH) {
            const tp_vf beside = tp_min(tp_read(before + i - 1), tp_read(before + i + 1));
            const tp_vf way_in =
                tp_min(tp_min(tp_read(before + i), beside + TP_SLOPE_PENALTY), tp_splat(jump));
            const tp_vf total = tp_read_costs(costs + i) + (way_in - least);
            tp_write(now + i, total);
            tp_add_costs(sums + i, total);
            lowest = tp_min(lowest, total);
        }
        tp_prefetch(s->costs + later * count, s->sums + later * count, count);
        least = tp_least(lowest);
        jump_penalty = leaves ? 0.0f : next_penalty;
        float *const swapped = before;
        before = now;
        now = swapped;
    }
}

/* The best label, to a fraction. Its confidence is its lead over the best that is not its
 * neighbour. A repeating pattern has equally deep minima, so a lead counts only beyond a share of
 * the depth. */
TP_INLINE void tp_choose(const tp_search *s, tp_cell cell)
{
    const uint16_t *sums = s->sums + tp_labels_at(s, cell.x, cell.y);
    tp_vf ranks = tp_splat(TP_HUGE);
    TP_ROLLED
    for (int i = 0; i < s->label_stride; i += TP_WIDTH) {
        const tp_vf label = tp_lane_numbers() + (float)i;
        ranks = tp_min(ranks, tp_read_costs(sums + i) * (float)TP_LABEL_LIMIT + label);
    }
    const int best = (int)tp_least(ranks) % TP_LABEL_LIMIT;

    const float least = (float)sums[best];

    const float peak_labels = TP_PEAK_UNITS * s->unit_px / s->step_px;
    tp_vf rivals = tp_splat(TP_HUGE), highest = tp_splat(0.0f);
    TP_ROLLED
    for (int i = 0; i < s->label_stride; i += TP_WIDTH) {
        const tp_vf away = tp_abs(tp_lane_numbers() + (float)(i - best));
        rivals = tp_min(rivals, tp_select(away > peak_labels, tp_read_costs(sums + i), rivals));
        highest = tp_max(highest, tp_or_zero(tp_lane_numbers() < (float)(s->labels - i),
                                             tp_read_costs(sums + i)));
    }
    const float depth = TP_SUM_LIMIT - tp_least(TP_SUM_LIMIT - highest) - least;
    const float rival = tp_least(rivals);

    const float lead = rival - least - TP_DOUBTED_SHARE * depth;
    const float evidence = lead < depth - TP_CHANCE_DEPTH ? lead : depth - TP_CHANCE_DEPTH;
    float label = (float)best, confidence = evidence / (rival + TP_NOISE_SUM);
    if (best > 0 && best < s->labels - 1) {
        const float below = (float)sums[best - 1] - least, above = (float)sums[best + 1] - least;
        label += 0.5f * (below - above) / ((below > above ? below : above) + 1e-3f);
    } else if (s->has_outer_labels) {
        confidence = 0.0f;
    }
    const size_t at = tp_at(s, cell, 0);
    tp_write_some(s->to.disparity_px + at, tp_splat(s->first_px + label * s->step_px), 1);
    tp_write_some(s->to.confidence + at, tp_splat(confidence), 1);
}

#endif
