/* Robust averages over neighbouring pixels. A vector's lanes are pixels of a row. */
#ifndef TP_SEARCH_VOTES_H
#define TP_SEARCH_VOTES_H

#include "kernels/math/search/planes.h"

enum {
    TP_VOTE_RADIUS = 3,
    TP_VOTE_SIDE = 2 * TP_VOTE_RADIUS + 1,
    TP_VOTERS = TP_VOTE_SIDE * TP_VOTE_SIDE,
    TP_BISECTIONS = 10
};

#define TP_ROUGH_REACH 3.0f /* of a plane's fit, in the search's units of disparity */
#define TP_FINE_REACH 1.2f
#define TP_SLOPE_DAMPING 0.3f
#define TP_FULL_VOTE 0.07f  /* the confidence that earns one */
#define TP_OWN_WEIGHT 10.0f /* times all the others, at a confidence of 1 */
#define TP_OWN_SUPPORT 1.5f
#define TP_VOTE_SHARPNESS 3.0f /* per typical step between pixels */
#define TP_LEAST_SUPPORT 0.3f  /* of a pixel's neighbours of like colour */

/* The weight of the values under `limit`. Four sums take turns, so that none waits for itself. */
TP_INLINE tp_vf tp_weight_below(const tp_vf *values, const tp_vf *weights, int count, tp_vf limit)
{
    tp_vf sums[4] = {tp_splat(0.0f), tp_splat(0.0f), tp_splat(0.0f), tp_splat(0.0f)};
    TP_UNROLL
    for (int first = 0; first < count; first += 4) {
        TP_UNROLL
        for (int i = 0; i < 4; i++) {
            if (first + i < count) {
                sums[i] = tp_add_if(values[first + i] < limit, sums[i], weights[first + i]);
            }
        }
    }
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

/* The value below which `share` of the weight lies. */
TP_INLINE tp_vf tp_weighted_quantile(const tp_vf *values, const tp_vf *weights, int count,
                                     float share)
{
    tp_vf low = tp_splat(TP_HUGE), high = tp_splat(-TP_HUGE), total = tp_splat(0.0f);
    TP_UNROLL_LONG
    for (int i = 0; i < count; i++) {
        low = tp_min(low, tp_select(weights[i] > 0.0f, values[i], tp_splat(TP_HUGE)));
        high = tp_max(high, tp_select(weights[i] > 0.0f, values[i], tp_splat(-TP_HUGE)));
        total += weights[i];
    }
    TP_ROLLED
    for (int round = 0; round < TP_BISECTIONS; round++) {
        const tp_vf middle = 0.5f * (low + high);
        const tp_vi is_higher = tp_weight_below(values, weights, count, middle) < share * total;
        low = tp_select(is_higher, middle, low);
        high = tp_select(is_higher, high, middle);
    }
    return 0.5f * (low + high);
}

/* 1 at `centre`, falling to 0 at `reach` from it. */
TP_INLINE tp_vf tp_closeness(tp_vf value, tp_vf centre, tp_vf per_reach)
{
    const tp_vf away = (value - centre) * per_reach;
    return tp_max(1.0f - away * away, tp_splat(0.0f));
}

typedef struct tp_cluster {
    tp_vf mean, weight;
} tp_cluster;

TP_INLINE tp_cluster tp_find_cluster(const tp_vf *values, const tp_vf *weights, int count,
                                     tp_vf centre, tp_vf reach)
{
    const tp_vf per_reach = tp_inverse(reach);
    tp_vf moment = tp_splat(0.0f), weight = tp_splat(0.0f);
    TP_UNROLL_LONG
    for (int i = 0; i < count; i++) {
        const tp_vf part = weights[i] * tp_closeness(values[i], centre, per_reach);
        moment += part * (values[i] - centre);
        weight += part;
    }
    const tp_cluster cluster = {centre + moment * tp_inverse(weight + 1e-20f), weight};
    return cluster;
}

/* Disparity over a vote's neighbours, and the weight of those that lie on it. */
typedef struct tp_plane {
    tp_vf centre, slope_x, slope_y, weight;
} tp_plane;

/* A line of voters' sum, and the same times their distance from the middle and times its square. */
typedef struct tp_line_sums {
    tp_vf plain, first, second;
} tp_line_sums;

TP_INLINE tp_line_sums tp_sum_line(const tp_vf line[TP_VOTE_SIDE])
{
    const tp_vf *middle = line + TP_VOTE_RADIUS;
    tp_line_sums sums = {middle[0] + (middle[1] + middle[-1]), middle[1] - middle[-1],
                         middle[1] + middle[-1]};
    TP_UNROLL
    for (int i = 2; i <= TP_VOTE_RADIUS; i++) {
        sums.plain += middle[i] + middle[-i];
        sums.first += (float)i * (middle[i] - middle[-i]);
        sums.second += (float)(i * i) * (middle[i] + middle[-i]);
    }
    return sums;
}

/* A least-squares fit to the voters within `reach` of the plane `before`. */
TP_INLINE tp_plane tp_refit(const tp_vf *values, const tp_vf *weights, tp_plane before,
                            bool is_level, float reach)
{
    const tp_vf zero = tp_splat(0.0f), per_reach = tp_splat(1.0f / reach);
    tp_vf row_w[TP_VOTE_SIDE], row_x[TP_VOTE_SIDE], row_d[TP_VOTE_SIDE], xx = zero, dx = zero;
    TP_UNROLL_OUTER
    for (int row = 0; row < TP_VOTE_SIDE; row++) {
        const tp_vf middle = is_level
                                 ? before.centre
                                 : before.centre + before.slope_y * (float)(row - TP_VOTE_RADIUS);
        tp_vf parts[TP_VOTE_SIDE], pulls[TP_VOTE_SIDE];
        TP_UNROLL
        for (int i = 0; i < TP_VOTE_SIDE; i++) {
            tp_vf rest = values[row * TP_VOTE_SIDE + i] - middle;
            if (!is_level) {
                rest -= before.slope_x * (float)(i - TP_VOTE_RADIUS);
            }
            parts[i] = weights[row * TP_VOTE_SIDE + i] * tp_closeness(rest, zero, per_reach);
            pulls[i] = parts[i] * rest;
        }
        const tp_line_sums part = tp_sum_line(parts), pull = tp_sum_line(pulls);
        row_w[row] = part.plain, row_x[row] = part.first, row_d[row] = pull.plain;
        xx += part.second, dx += pull.first;
    }
    const tp_line_sums by_w = tp_sum_line(row_w), by_x = tp_sum_line(row_x),
                       by_d = tp_sum_line(row_d);
    const tp_vf w = by_w.plain;
    tp_vf x = by_x.plain, y = by_w.first, xy = by_x.first, yy = by_w.second;
    tp_vf d = by_d.plain, dy = by_d.first;
    const tp_vf per_weight = tp_inverse(w + 1e-20f);
    x *= per_weight, y *= per_weight, d *= per_weight;
    xx = xx * per_weight - x * x + TP_SLOPE_DAMPING,
    yy = yy * per_weight - y * y + TP_SLOPE_DAMPING;
    xy = xy * per_weight - x * y;
    dx = dx * per_weight - d * x, dy = dy * per_weight - d * y;
    const tp_vf per_determinant = tp_inverse(xx * yy - xy * xy);
    const tp_vf slope_x = (dx * yy - dy * xy) * per_determinant;
    const tp_vf slope_y = (dy * xx - dx * xy) * per_determinant;
    const tp_plane plane = {before.centre + d - slope_x * x - slope_y * y, before.slope_x + slope_x,
                            before.slope_y + slope_y, w};
    return plane;
}

TP_INLINE tp_vf tp_voters(const tp_search *s, const float *plane, tp_cell cell, int column, int row)
{
    return tp_neighbours(s, plane, cell, (column - TP_VOTE_RADIUS) * s->spacing,
                         (row - TP_VOTE_RADIUS) * s->spacing);
}

/* In counts. One colour at a time, so that all the voters' loads are in flight together. */
TP_INLINE void tp_find_voter_distances(const tp_search *s, tp_cell cell, int colour, bool is_first,
                                       tp_vf *distances)
{
    const float *plane = tp_reduced_colour(s, s->anchor, colour);
    const tp_vf own = tp_neighbours(s, plane, cell, 0, 0);
    TP_UNROLL_OUTER
    for (int row = 0; row < TP_VOTE_SIDE; row++) {
        TP_UNROLL
        for (int column = 0; column < TP_VOTE_SIDE; column++) {
            const int i = row * TP_VOTE_SIDE + column;
            const tp_vf distance = tp_abs(tp_voters(s, plane, cell, column, row) - own);
            distances[i] = is_first ? distance : tp_max(distances[i], distance);
        }
    }
}

/* Each pixel takes the weighted median of its neighbours of like colour, then fits a plane to those
 * near it. That puts edges on the anchor's own, fills small gaps, and drops lone matches. */
TP_INLINE void tp_vote(const tp_search *s, tp_cell cell)
{
    tp_vf values[TP_VOTERS], weights[TP_VOTERS];
    tp_vf possible = tp_splat(0.0f), confidence = tp_splat(0.0f), known = tp_splat(0.0f);
    tp_find_voter_distances(s, cell, 0, true, weights);
    TP_ROLLED
    for (int k = 1; k < s->colours; k++) {
        tp_find_voter_distances(s, cell, k, false, weights);
    }
    TP_UNROLL_OUTER
    for (int row = 0; row < TP_VOTE_SIDE; row++) {
        TP_UNROLL
        for (int column = 0; column < TP_VOTE_SIDE; column++) {
            const int i = row * TP_VOTE_SIDE + column;
            const tp_vf likeness = tp_decay(weights[i] * (TP_VOTE_SHARPNESS / s->contrast));
            const tp_vf theirs = tp_voters(s, s->from.confidence, cell, column, row);
            values[i] = tp_voters(s, s->from.disparity_px, cell, column, row);
            weights[i] = likeness * tp_min(theirs * (1.0f / TP_FULL_VOTE), tp_splat(1.0f));
            possible += likeness;
            known += weights[i];
            confidence += likeness * theirs;
        }
    }
    /* A clear match weighs heavily in its own median, or thin objects would be outvoted. */
    const tp_vf own_weight = weights[TP_VOTERS / 2];
    const tp_vf own = tp_neighbours(s, s->from.confidence, cell, 0, 0);
    weights[TP_VOTERS / 2] += known * own * own * TP_OWN_WEIGHT;
    const tp_vf median = tp_weighted_quantile(values, weights, TP_VOTERS, 0.5f);
    weights[TP_VOTERS / 2] = own_weight;
    tp_plane surface = {median, tp_splat(0.0f), tp_splat(0.0f), tp_splat(0.0f)};
    surface = tp_refit(values, weights, surface, true, TP_ROUGH_REACH * s->unit_px);
    surface = tp_refit(values, weights, surface, false, TP_FINE_REACH * s->unit_px);
    const tp_vf support = tp_max(surface.weight * tp_inverse(possible), TP_OWN_SUPPORT * own);
    tp_write_map(
        s, cell, surface.centre,
        tp_or_zero(support > TP_LEAST_SUPPORT, confidence * support * tp_inverse(known + 1e-20f)));
}

#endif
