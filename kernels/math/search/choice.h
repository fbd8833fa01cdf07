/* From the sums of the paths to a disparity and a confidence for each pixel. */
#ifndef TP_SEARCH_CHOICE_H
#define TP_SEARCH_CHOICE_H

#include "kernels/math/search/paths.h"

#define TP_PEAK_UNITS 2.1f     /* labels nearer than this are one minimum */
#define TP_DOUBTED_SHARE 0.05f /* of a minimum's depth */
#define TP_CHANCE_DEPTH 400.0f /* noise alone makes minima this deep */
#define TP_NOISE_SUM 200.0f    /* keeps a lead over a near-perfect rival from seeming large */

/* 1 where a > b, else 0. */
TP_INLINE tp_vs tp_exceeds(tp_vs a, tp_vs b)
{
    return tp_lesser(a - tp_lesser(a, b), tp_splat_sums(1));
}

/* A cell's first pixel in the volumes. Each path's total is the cost plus its toll. */
typedef struct tp_ledger {
    const uint8_t *costs, *tolls[TP_LINES];
} tp_ledger;

TP_INLINE tp_vs tp_read_sums(const tp_search *s, const tp_ledger *ledger, int pixel, int first)
{
    const int at = pixel * s->label_stride, left = s->label_stride - first;
    tp_vs sums = tp_read_bytes(ledger->costs + first, at, left) * (2 * TP_LINES);
    TP_UNROLL
    for (int line = 0; line < TP_LINES; line++) {
        sums += tp_read_bytes(ledger->tolls[line] + first, at, left);
    }
    return sums;
}

TP_INLINE tp_vi tp_gather_bytes(const uint8_t *bytes, tp_vi at)
{
    return tp_bits(tp_gather((const float *)bytes, at >> 2)) >> 8 * (at & 3) & 255;
}

/* The same for one label of each lane's pixel. */
TP_INLINE tp_vf tp_gather_sums(const tp_search *s, const tp_ledger *ledger, tp_vf label)
{
    const tp_vi at = tp_to_int(tp_lane_numbers() * (float)s->label_stride + label);
    tp_vi sums = tp_gather_bytes(ledger->costs, at) * (2 * TP_LINES);
    TP_UNROLL
    for (int line = 0; line < TP_LINES; line++) {
        sums += tp_gather_bytes(ledger->tolls[line], at);
    }
    return tp_to_float(sums);
}

/* Of each lane's pixel: the best label, its sum, the best sum apart from it, and the highest. */
typedef struct tp_minima {
    tp_vi best, least, rival, highest;
} tp_minima;

TP_INLINE void tp_find_minima(const tp_search *s, const tp_vs *sums, int pixel, tp_minima *found,
                              int vectors)
{
    const tp_vs one = tp_splat_sums(1), far = tp_splat_sums(2 * TP_UNREACHED);
    const tp_vs peak = tp_splat_sums((int)(TP_PEAK_UNITS * s->unit_px / s->step_px));
    tp_vs own[TP_MOST_VECTORS], least = far, headroom = far, best = far, rival = far;
    TP_UNROLL_LONG
    for (int i = 0; i < vectors; i++) {
        const tp_vs label = tp_label_numbers() + tp_splat_sums(i * TP_LABEL_WIDTH);
        const tp_vs padding = tp_exceeds(label, tp_splat_sums(s->labels - 1)) * (2 * TP_UNREACHED);
        own[i] = tp_lesser(sums[i] + padding, tp_splat_sums(TP_UNREACHED));
        least = tp_lesser(least, own[i]);
        headroom = tp_lesser(headroom, far - sums[i] + padding);
    }
    least = tp_least(least);
    TP_UNROLL_LONG
    for (int i = 0; i < vectors; i++) {
        const tp_vs label = tp_label_numbers() + tp_splat_sums(i * TP_LABEL_WIDTH);
        best = tp_lesser(best, label + tp_lesser(own[i] - least, one) * TP_UNREACHED);
    }
    best = tp_least(best);
    TP_UNROLL_LONG
    for (int i = 0; i < vectors; i++) {
        const tp_vs label = tp_label_numbers() + tp_splat_sums(i * TP_LABEL_WIDTH);
        const tp_vs away = label + best - 2 * tp_lesser(label, best);
        rival = tp_lesser(rival, own[i] + (one - tp_exceeds(away, peak)) * TP_UNREACHED);
    }
    found->best = tp_keep_in_lane(found->best, pixel, best);
    found->least = tp_keep_in_lane(found->least, pixel, least);
    found->rival = tp_keep_in_lane(found->rival, pixel, tp_least(rival));
    found->highest = tp_keep_in_lane(found->highest, pixel, far - tp_least(headroom));
}

/* Several pixels' loads come first, so that they are in flight together. */
TP_INLINE tp_minima tp_find_all_minima(const tp_search *s, const tp_ledger *ledger, int vectors)
{
    const tp_vi zero = tp_bits(tp_splat(0.0f));
    tp_minima found = {zero, zero, zero, zero};
    TP_ROLLED
    for (int first = 0; first < TP_WIDTH; first += TP_STEPS_AT_ONCE(vectors)) {
        tp_vs sums[TP_STEPS_AT_ONCE(1)][TP_MOST_VECTORS];
        TP_UNROLL
        for (int pixel = 0; pixel < TP_STEPS_AT_ONCE(vectors); pixel++) {
            TP_UNROLL_LONG
            for (int i = 0; i < vectors; i++) {
                sums[pixel][i] = tp_read_sums(s, ledger, first + pixel, i * TP_LABEL_WIDTH);
            }
        }
        TP_UNROLL
        for (int pixel = 0; pixel < TP_STEPS_AT_ONCE(vectors); pixel++) {
            tp_find_minima(s, sums[pixel], first + pixel, &found, vectors);
        }
    }
    return found;
}

TP_INLINE tp_vf tp_low_half(tp_vi words)
{
    return tp_to_float(words & 0xffff);
}

/* The best label, to a fraction. Its confidence is its lead over the best that is not its
 * neighbour. A repeating pattern has equally deep minima, so a lead counts only beyond a share of
 * the depth. Layers: sides, whose maps lie one after the other. */
TP_INLINE void tp_choose_vectors(const tp_search *s, tp_cell cell, int vectors)
{
    tp_ledger ledger;
    ledger.costs = s->costs + tp_labels_at(s, cell, cell.z);
    TP_UNROLL
    for (int line = 0; line < TP_LINES; line++) {
        ledger.tolls[line] = s->tolls + tp_labels_at(s, cell, cell.z * TP_LINES + line);
    }
    const tp_minima found = tp_find_all_minima(s, &ledger, vectors);

    const tp_vf best = tp_low_half(found.best), least = tp_low_half(found.least);
    const tp_vf rival = tp_low_half(found.rival), depth = tp_low_half(found.highest) - least;
    const tp_vf lead = rival - least - TP_DOUBTED_SHARE * depth;
    const tp_vf confidence = tp_min(lead, depth - TP_CHANCE_DEPTH) / (rival + TP_NOISE_SUM);

    const tp_vi is_inner = (best > 0.0f) & (best < (float)(s->labels - 1));
    const tp_vf middle = tp_select(is_inner, best, tp_splat(1.0f));
    const tp_vf below = tp_gather_sums(s, &ledger, middle - 1.0f) - least;
    const tp_vf above = tp_gather_sums(s, &ledger, middle + 1.0f) - least;
    const tp_vf label =
        best + tp_or_zero(is_inner, 0.5f * (below - above) / (tp_max(below, above) + 1e-3f));
    const size_t to = tp_at(s, cell, 2 * cell.z);
    tp_write(s->to.disparity_px + to, s->first_px + label * s->step_px);
    tp_write(s->to.confidence + to,
             s->has_outer_labels ? tp_or_zero(is_inner, confidence) : confidence);
}

#endif
