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

/* Of each lane's pixel: the best label, its sum, the best sum apart from it, and the highest. */
typedef struct tp_minima {
    tp_vi best, least, rival, highest;
} tp_minima;

TP_INLINE void tp_find_minima(const tp_search *s, const uint16_t *sums, int pixels,
                              tp_minima *found, int vectors)
{
    const tp_vs one = tp_splat_sums(1), far = tp_splat_sums(4 * TP_UNREACHED);
    const tp_vs peak = tp_splat_sums((int)(TP_PEAK_UNITS * s->unit_px / s->step_px));
    for (int pixel = 0; pixel < pixels; pixel++) {
        tp_vs own[TP_MOST_VECTORS], least = far, headroom = far, best = far, rival = far;
        TP_UNROLL_LONG
        for (int i = 0; i < vectors; i++) {
            const int first = i * TP_LABEL_WIDTH;
            const tp_vs label = tp_label_numbers() + tp_splat_sums(first);
            const tp_vs padding = tp_exceeds(label, tp_splat_sums(s->labels - 1)) * TP_UNREACHED;
            const tp_vs sum =
                tp_read_sums(sums + first, pixel * s->label_stride, s->label_stride - first);
            own[i] = tp_lesser(sum + padding, tp_splat_sums(TP_UNREACHED));
            least = tp_lesser(least, own[i]);
            headroom = tp_lesser(headroom, far - sum + padding);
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
}

TP_INLINE tp_vf tp_low_half(tp_vi words)
{
    return tp_to_float(words & 0xffff);
}

TP_INLINE tp_vf tp_gather_sums(const uint16_t *sums, tp_vf index)
{
    const tp_vi at = tp_to_int(index);
    return tp_low_half(tp_bits(tp_gather((const float *)sums, at >> 1)) >> 16 * (at & 1));
}

/* The best label, to a fraction. Its confidence is its lead over the best that is not its
 * neighbour. A repeating pattern has equally deep minima, so a lead counts only beyond a share of
 * the depth. Layers: sides, whose maps lie one after the other. */
TP_INLINE void tp_choose(const tp_search *s, tp_cell cell)
{
    const uint16_t *sums = s->sums + tp_labels_at(s, cell);
    const tp_vi zero = tp_bits(tp_splat(0.0f));
    tp_minima found = {zero, zero, zero, zero};
    TP_WITH_VECTORS(tp_count_vectors(s), tp_find_minima, s, sums, tp_count_pixels(s, cell), &found);

    const tp_vf best = tp_low_half(found.best), least = tp_low_half(found.least);
    const tp_vf rival = tp_low_half(found.rival), depth = tp_low_half(found.highest) - least;
    const tp_vf lead = rival - least - TP_DOUBTED_SHARE * depth;
    const tp_vf confidence = tp_min(lead, depth - TP_CHANCE_DEPTH) / (rival + TP_NOISE_SUM);

    const tp_vi is_inner = (best > 0.0f) & (best < (float)(s->labels - 1));
    const tp_vf at =
        tp_select(is_inner, tp_lane_numbers() * (float)s->label_stride + best, tp_splat(1.0f));
    const tp_vf below = tp_gather_sums(sums, at - 1.0f) - least;
    const tp_vf above = tp_gather_sums(sums, at + 1.0f) - least;
    const tp_vf label =
        best + tp_or_zero(is_inner, 0.5f * (below - above) / (tp_max(below, above) + 1e-3f));
    const size_t to = tp_at(s, cell, 2 * cell.z);
    tp_write(s->to.disparity_px + to, s->first_px + label * s->step_px);
    tp_write(s->to.confidence + to,
             s->has_outer_labels ? tp_or_zero(is_inner, confidence) : confidence);
}

#endif
