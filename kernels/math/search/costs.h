/* The cost of every disparity at every pixel of the anchor camera. A vector's lanes are labels. */
#ifndef TP_SEARCH_COSTS_H
#define TP_SEARCH_COSTS_H

#include "kernels/math/search/features.h"

/* Each part of a cost is capped, so that a pixel on another surface does limited harm. */
#define TP_BIT_COST 4.0f
#define TP_CENSUS_CAP 80.0f
#define TP_GRADIENT_COST 200.0f /* for a typical step between pixels */
#define TP_GRADIENT_CAP 38.0f
#define TP_SHADING_COST 0.16f
#define TP_SHADING_CAP 40.0f
#define TP_UNSEEN_COST 100.0f /* at most, where no other camera has the point in its frame */
#define TP_UNSEEN_MARK 999.0f
#define TP_PADDING_COST 1000.0f
#define TP_BEST_SIDE_SHARE 0.3f

/* A path pays these for a change of one label, and for any larger one. */
#define TP_SLOPE_PENALTY 8.0f
#define TP_JUMP_PENALTY 31.0f
#define TP_JUMP_WITHOUT_EDGE 78.0f /* more, where the colour does not change */
#define TP_EDGE_SHARPNESS 4.0f     /* per typical step between pixels */

TP_INLINE size_t tp_labels_at(const tp_search *s, int x, int y)
{
    return (size_t)(y * s->size.width + x) * s->label_stride;
}

/* Direction number `path`: along x, then y, then the diagonals, each forwards and backwards. */
TP_INLINE int tp_path_dx(int path)
{
    return path / 2 == 1 ? 0 : 1 - 2 * (path % 2);
}

TP_INLINE int tp_path_dy(int path)
{
    return path < 2 ? 0 : path < 6 ? 1 - 2 * (path % 2) : 2 * (path % 2) - 1;
}

/* The anchor's edges bound the pooling of costs, and make a jump in disparity cheaper. */
TP_INLINE void tp_weigh(const tp_search *s, tp_cell cell)
{
    const float fall_off[2] = {0.05f, 0.1f}; /* faster downwards, the way that floors slant */
    TP_UNROLL
    for (int axis = 0; axis < 2; axis++) {
        tp_vf weights[TP_POOL_TAPS], total = tp_splat(0.0f);
        TP_UNROLL
        for (int i = 0; i < TP_POOL_TAPS; i++) {
            const int away = i - TP_POOL_RADIUS;
            const tp_vf distance = tp_colour_distance(s, cell, away * (1 - axis), away * axis);
            weights[i] =
                tp_decay(TP_EDGE_SHARPNESS * distance + fall_off[axis] * (float)(away * away));
            total += weights[i];
        }
        const tp_vf per_weight = tp_inverse(total);
        TP_UNROLL
        for (int i = 0; i < TP_POOL_TAPS; i++) {
            tp_write(s->weights + tp_at(s, cell, axis * TP_POOL_TAPS + i), weights[i] * per_weight);
        }
    }
    TP_UNROLL
    for (int path = 0; path < TP_PATHS; path++) {
        const tp_vf edge = tp_colour_distance(s, cell, -tp_path_dx(path), -tp_path_dy(path));
        tp_write(s->weights + tp_at(s, cell, 2 * TP_POOL_TAPS + path),
                 tp_round(TP_JUMP_PENALTY +
                          TP_JUMP_WITHOUT_EDGE * tp_inverse(1.0f + TP_EDGE_SHARPNESS * edge)));
    }
}

typedef struct tp_description {
    int32_t census, gradients;
} tp_description;

/* Sums over the cameras that have the point in their frame. */
typedef struct tp_tally {
    tp_vf cost, seen;
} tp_tally;

/* Against a camera's description at (x, y), to the nearest half pixel. */
TP_INLINE tp_tally tp_mismatch(const tp_search *s, tp_description own, int camera, tp_vf x, tp_vf y)
{
    const tp_level_size size = s->size;
    const tp_vi half_x = tp_to_int(2.0f * tp_clamp(x, 0.0f, (float)(size.width - 1)) + 0.5f);
    const tp_vi half_y = tp_to_int(2.0f * tp_clamp(y, 0.0f, (float)(size.height - 1)) + 0.5f);
    const tp_vi phase = (half_x & 1) + 2 * (half_y & 1);
    const tp_vi at = (phase * size.height + (half_y >> 1)) * size.stride + (half_x >> 1);
    const size_t first = camera * TP_PHASES * tp_plane_floats(s);
    const tp_vi census = tp_bits(tp_gather(s->census + first, at));
    const tp_vi gradients = tp_bits(tp_gather(s->gradients + first, at));

    const tp_vf bits = tp_to_float(tp_count_bits(census ^ own.census));
    const tp_vf gradient = tp_to_float(tp_byte_distance(gradients, own.gradients));
    const tp_vf shading = tp_to_float(tp_byte_distance(gradients >> 16, own.gradients >> 16));
    const tp_vf cost =
        tp_min(bits * TP_BIT_COST, tp_splat(TP_CENSUS_CAP)) +
        tp_min(gradient * (TP_GRADIENT_COST / TP_GRADIENT_STEPS), tp_splat(TP_GRADIENT_CAP)) +
        tp_min(shading * TP_SHADING_COST, tp_splat(TP_SHADING_CAP));
    const tp_vf seen =
        tp_or_zero((census | own.census) < (int)TP_UNSEEN_BIT, tp_inside(size, x, y));
    const tp_tally tally = {seen * cost, seen};
    return tally;
}

/* Negative if there are none. */
TP_INLINE tp_vf tp_mean_cost(tp_tally tally)
{
    return tp_select(tally.seen > 0.0f, tally.cost * tp_inverse(tp_max(tally.seen, tp_splat(1.0f))),
                     tp_splat(-1.0f));
}

/* A nearer object hides a point from the cameras on one side of the anchor, so the best side counts
 * for more than the mean of all. */
TP_INLINE tp_vf tp_label_cost(const tp_search *s, tp_cell cell, tp_description own, tp_vf label)
{
    const tp_vf shift = (s->first_px + label * s->step_px) * (1.0f / (float)s->size.scale);
    const tp_tally none = {tp_splat(0.0f), tp_splat(0.0f)};
    tp_tally all = none, sides[4] = {none, none, none, none};
    for (int camera = 0; camera < s->cameras; camera++) {
        const float du = s->camera[camera].u - s->camera[s->anchor].u;
        const float dv = s->camera[camera].v - s->camera[s->anchor].v;
        if (du == 0.0f && dv == 0.0f) {
            continue;
        }
        const tp_vf x = tp_splat((float)cell.x), y = tp_splat((float)cell.y);
        tp_vf baseline[2];
        tp_find_baseline(s, s->anchor, camera, x, y, baseline);
        const tp_tally one =
            tp_mismatch(s, own, camera, x - baseline[0] * shift, y - baseline[1] * shift);
        all.cost += one.cost;
        all.seen += one.seen;
        const bool is_on[4] = {du <= 0.0f, du >= 0.0f, dv <= 0.0f, dv >= 0.0f};
        TP_UNROLL
        for (int side = 0; side < 4; side++) {
            if (s->cameras > 2 && is_on[side]) {
                sides[side].cost += one.cost;
                sides[side].seen += one.seen;
            }
        }
    }
    const tp_vf mean = tp_mean_cost(all);
    if (s->cameras == 2) {
        return mean;
    }
    tp_vf best = mean;
    TP_UNROLL
    for (int side = 0; side < 4; side++) {
        best = tp_min(best, tp_select(sides[side].seen > 0.0f, tp_mean_cost(sides[side]), mean));
    }
    return mean + TP_BEST_SIDE_SHARE * (best - mean);
}

TP_INLINE void tp_compare(const tp_search *s, tp_cell cell)
{
    const size_t own_at = tp_at(s, cell, s->anchor * TP_PHASES);
    tp_description own;
    memcpy(&own.census, s->census + own_at, sizeof own.census);
    memcpy(&own.gradients, s->gradients + own_at, sizeof own.gradients);
    uint16_t *costs = s->costs + tp_labels_at(s, cell.x, cell.y);
    tp_tally labels = {tp_splat(0.0f), tp_splat(0.0f)};
    TP_ROLLED
    for (int i = 0; i < s->label_stride; i += TP_WIDTH) {
        const tp_vf label = tp_lane_numbers() + (float)i;
        const tp_vi is_label = label < (float)s->labels;
        const tp_vf cost = i < s->labels ? tp_label_cost(s, cell, own, label) : tp_splat(0.0f);
        const tp_vf stored = tp_select(cost < 0.0f, tp_splat(TP_UNSEEN_MARK), cost + 0.5f);
        tp_write_costs(costs + i, tp_select(is_label, stored, tp_splat(TP_PADDING_COST)));
        labels.cost += tp_or_zero(is_label & (cost >= 0.0f), tp_round(cost));
        labels.seen += tp_or_zero(is_label & (cost >= 0.0f), tp_splat(1.0f));
    }

    /* A label out of every frame costs what the others do, or the edge would pick among equals. */
    const float seen = tp_total(labels.seen);
    if (seen < (float)s->labels) {
        const float mean = seen > 0.0f ? tp_total(labels.cost) / seen : 0.0f;
        const tp_vf neutral = tp_min(tp_splat(mean), tp_splat(TP_UNSEEN_COST));
        TP_ROLLED
        for (int i = 0; i < s->label_stride; i += TP_WIDTH) {
            const tp_vf cost = tp_read_costs(costs + i);
            tp_write_costs(costs + i, tp_select(cost == TP_UNSEEN_MARK, neutral + 0.5f, cost));
        }
    }
}

TP_INLINE void tp_pool(const tp_search *s, tp_cell cell, int axis, const uint16_t *from,
                       uint16_t *to)
{
    float weights[TP_POOL_TAPS];
    const uint16_t *taps[TP_POOL_TAPS];
    TP_UNROLL
    for (int i = 0; i < TP_POOL_TAPS; i++) {
        const int away = i - TP_POOL_RADIUS;
        weights[i] = s->weights[tp_at(s, cell, axis * TP_POOL_TAPS + i)];
        taps[i] = from + tp_labels_at(s, tp_clamp_index(cell.x + away * (1 - axis), s->size.width),
                                      tp_clamp_index(cell.y + away * axis, s->size.height));
    }
    to += tp_labels_at(s, cell.x, cell.y);
    TP_ROLLED
    for (int label = 0; label < s->label_stride; label += TP_WIDTH) {
        tp_vf sum = tp_splat(0.5f);
        TP_UNROLL
        for (int i = 0; i < TP_POOL_TAPS; i++) {
            sum += weights[i] * tp_read_costs(taps[i] + label);
        }
        tp_write_costs(to + label, sum);
    }
}

TP_INLINE void tp_pool_across(const tp_search *s, tp_cell cell)
{
    tp_pool(s, cell, 0, s->costs, s->sums);
}

TP_INLINE void tp_pool_down(const tp_search *s, tp_cell cell)
{
    tp_pool(s, cell, 1, s->sums, s->costs);
}

#endif
