/* The cost of every disparity at every pixel of an anchor camera. A vector's lanes are pixels of a
 * row, and each holds four labels' costs in a word. Layers are sides: the anchor, then the other.
 */
#ifndef TP_SEARCH_COSTS_H
#define TP_SEARCH_COSTS_H

#include "kernels/math/search/features.h"

#ifdef __CUDACC__
#include "kernels/cuda/costs.cuh"
#else
#include "kernels/cpu/costs.h"
#endif

/* Each part of a cost is capped, so that a pixel on another surface does limited harm. */
#define TP_BIT_COST 4.0f
#define TP_CENSUS_CAP 80.0f
#define TP_GRADIENT_COST 200.0f /* for a typical step between pixels */
#define TP_GRADIENT_CAP 38.0f
#define TP_SHADING_COST 0.16f
#define TP_SHADING_CAP 40.0f
#define TP_UNSEEN_COST 100.0f /* at most, where no other camera has the point in its frame */
#define TP_UNSEEN_MARK 254.0f
#define TP_PADDING_COST 255.0f
#define TP_BEST_SIDE_SHARE 0.3f

TP_INLINE int tp_anchor_of(const tp_search *s, int side)
{
    return side == 0 ? s->anchor : s->other;
}

/* Where volume number `index` of a stack starts. */
TP_INLINE size_t tp_volume_at(const tp_search *s, int index)
{
    return index * tp_plane_floats(s) * s->label_stride;
}

/* Where a cell's first pixel lies in one, once the costs are pooled. */
TP_INLINE size_t tp_labels_at(const tp_search *s, tp_cell cell, int index)
{
    return tp_volume_at(s, index) + (cell.y * s->size.width + cell.x) * s->label_stride;
}

/* Until then, costs lie as [height][label_stride / 4][stride] words. */
TP_INLINE float *tp_row_of_words(const tp_search *s, uint8_t *volumes, int side, int y)
{
    return (float *)(volumes + tp_volume_at(s, side) + y * s->label_stride * s->size.stride);
}

/* In reduced pixels, for a baseline of 1. */
TP_INLINE float tp_shift_of(const tp_search *s, int label)
{
    return (s->first_px + (float)label * s->step_px) * (1.0f / (float)s->size.scale);
}

TP_INLINE tp_move *tp_moves(const tp_search *s, int side, int camera)
{
    return s->moves + (side * s->cameras + camera) * s->label_stride;
}

/* Without slopes, a label moves all pixels alike. Columns: labels. */
TP_INLINE void tp_aim(const tp_search *s, tp_cell cell)
{
    const tp_search_camera *anchor = &s->camera[tp_anchor_of(s, cell.z)];
    const float shift = tp_shift_of(s, cell.x);
    const float extents[2] = {2.0f * (float)s->size.width, 2.0f * (float)s->size.height};
    for (int camera = 0; camera < s->cameras; camera++) {
        const float baseline[2] = {s->camera[camera].u - anchor->u,
                                   s->camera[camera].v - anchor->v};
        int half[2];
        TP_UNROLL
        for (int axis = 0; axis < 2; axis++) {
            const float nearest = floorf(0.5f - 2.0f * baseline[axis] * shift);
            half[axis] = (int)fminf(fmaxf(nearest, -extents[axis]), extents[axis]);
        }
        const int phase = (half[0] & 1) + 2 * (half[1] & 1);
        const tp_move move = {{half[0], half[1]},
                              (phase * s->size.height + (half[1] >> 1)) * s->size.stride +
                                  (half[0] >> 1)};
        tp_moves(s, cell.z, camera)[cell.x] = move;
    }
}

typedef struct tp_description {
    tp_vi census, gradients;
    tp_vi is_inside;
} tp_description;

/* What a camera has where a label puts the cell's pixels, to the nearest half pixel. */
TP_INLINE tp_description tp_read_moved(const tp_search *s, tp_cell cell, int camera, int label)
{
    const tp_move move = tp_moves(s, cell.z, camera)[label];
    const bool has_row =
        (unsigned)(2 * cell.y + move.half_px[1]) < (unsigned)(2 * s->size.height - 1);
    const tp_vi half_x = 2 * tp_to_int(tp_columns(cell)) + move.half_px[0];
    const tp_vi is_inside = tp_is_index(half_x, has_row ? 2 * s->size.width - 1 : 0);
    const size_t first = tp_at(s, cell, camera * TP_PHASES);
    const tp_description found = {tp_read_words(s->census + first, move.floats, is_inside),
                                  tp_read_words(s->gradients + first, move.floats, is_inside),
                                  is_inside};
    return found;
}

/* The same where the baseline slopes. */
TP_INLINE tp_description tp_gather_moved(const tp_search *s, tp_cell cell, int camera, int label)
{
    const tp_level_size size = s->size;
    tp_vf baseline[2];
    tp_find_baseline(s, tp_anchor_of(s, cell.z), camera, tp_columns(cell), tp_splat((float)cell.y),
                     baseline);
    const tp_vf x = tp_columns(cell) - baseline[0] * tp_shift_of(s, label);
    const tp_vf y = (float)cell.y - baseline[1] * tp_shift_of(s, label);
    const tp_vi half_x = tp_to_int(2.0f * tp_clamp(x, 0.0f, (float)(size.width - 1)) + 0.5f);
    const tp_vi half_y = tp_to_int(2.0f * tp_clamp(y, 0.0f, (float)(size.height - 1)) + 0.5f);
    const tp_vi phase = (half_x & 1) + 2 * (half_y & 1);
    const tp_vi at = (phase * size.height + (half_y >> 1)) * size.stride + (half_x >> 1);
    const size_t first = camera * TP_PHASES * tp_plane_floats(s);
    const tp_description found = {tp_bits(tp_gather(s->census + first, at)),
                                  tp_bits(tp_gather(s->gradients + first, at)),
                                  tp_inside(size, x, y) > 0.0f};
    return found;
}

/* Sums over the cameras that have the point in their frame. */
typedef struct tp_tally {
    tp_vf cost, seen;
} tp_tally;

TP_INLINE void tp_add_tally(tp_tally *sum, tp_tally part)
{
    sum->cost += part.cost;
    sum->seen += part.seen;
}

TP_INLINE tp_tally tp_mismatch(tp_description own, tp_description theirs)
{
    tp_vi distances[2];
    tp_find_byte_distances(theirs.gradients, own.gradients, distances);
    const tp_vf bits = tp_to_float(tp_count_bits(theirs.census ^ own.census));
    const tp_vf gradient = tp_to_float(distances[0]), shading = tp_to_float(distances[1]);
    const tp_vf cost =
        tp_min(bits * TP_BIT_COST, tp_splat(TP_CENSUS_CAP)) +
        tp_min(gradient * (TP_GRADIENT_COST / TP_GRADIENT_STEPS), tp_splat(TP_GRADIENT_CAP)) +
        tp_min(shading * TP_SHADING_COST, tp_splat(TP_SHADING_CAP));
    const tp_vi is_seen = ((theirs.census | own.census) < (int)TP_UNSEEN_BIT) & theirs.is_inside;
    const tp_tally tally = {tp_or_zero(is_seen, cost), tp_or_zero(is_seen, tp_splat(1.0f))};
    return tally;
}

/* Of the four labels from `first`. */
TP_INLINE void tp_compare_camera(const tp_search *s, tp_cell cell, tp_description own, int camera,
                                 int first, bool has_slopes, tp_tally tallies[4])
{
    TP_UNROLL
    for (int i = 0; i < 4; i++) {
        tallies[i] = tp_mismatch(own, has_slopes ? tp_gather_moved(s, cell, camera, first + i)
                                                 : tp_read_moved(s, cell, camera, first + i));
    }
}

TP_INLINE tp_vf tp_mean_cost(tp_tally tally)
{
    return tally.cost * tp_inverse_of_count(tp_max(tally.seen, tp_splat(1.0f)));
}

/* A nearer object hides a point from the cameras on one side of the anchor, so the best half of the
 * rig counts for more than the mean of all. The results are no longer sums. */
TP_INLINE void tp_compare_cameras(const tp_search *s, tp_cell cell, tp_description own, int first,
                                  bool has_slopes, tp_tally all[4])
{
    const tp_search_camera *anchor = &s->camera[tp_anchor_of(s, cell.z)];
    const tp_tally none = {tp_splat(0.0f), tp_splat(0.0f)};
    tp_tally halves[4][4];
    TP_UNROLL
    for (int i = 0; i < 4; i++) {
        all[i] = halves[0][i] = halves[1][i] = halves[2][i] = halves[3][i] = none;
    }
    TP_ROLLED
    for (int camera = 0; camera < s->cameras; camera++) {
        const float du = s->camera[camera].u - anchor->u, dv = s->camera[camera].v - anchor->v;
        if (du == 0.0f && dv == 0.0f) {
            continue;
        }
        tp_tally one[4];
        tp_compare_camera(s, cell, own, camera, first, has_slopes, one);
        const bool is_in[4] = {du <= 0.0f, du >= 0.0f, dv <= 0.0f, dv >= 0.0f};
        TP_UNROLL
        for (int i = 0; i < 4; i++) {
            tp_add_tally(&all[i], one[i]);
        }
        TP_UNROLL
        for (int half = 0; half < 4; half++) {
            if (is_in[half]) {
                TP_UNROLL
                for (int i = 0; i < 4; i++) {
                    tp_add_tally(&halves[half][i], one[i]);
                }
            }
        }
    }
    TP_UNROLL
    for (int i = 0; i < 4; i++) {
        const tp_vf mean = tp_mean_cost(all[i]);
        tp_vf best = mean;
        TP_UNROLL
        for (int half = 0; half < 4; half++) {
            const tp_tally part = halves[half][i];
            best = tp_min(best, tp_select(part.seen > 0.0f, tp_mean_cost(part), mean));
        }
        all[i].cost = mean + TP_BEST_SIDE_SHARE * (best - mean);
        all[i].seen = tp_min(all[i].seen, tp_splat(1.0f));
    }
}

/* Returns the sum of the labels that are seen. */
TP_INLINE tp_tally tp_compare_labels(const tp_search *s, tp_cell cell, bool is_pair,
                                     bool has_slopes, float *words)
{
    const size_t own_at = tp_at(s, cell, tp_anchor_of(s, cell.z) * TP_PHASES);
    const tp_description own = {tp_bits(tp_read(s->census + own_at)),
                                tp_bits(tp_read(s->gradients + own_at)), tp_bits(tp_splat(0.0f))};
    tp_tally total = {tp_splat(0.0f), tp_splat(0.0f)};
    TP_ROLLED
    for (int first = 0; first < s->labels; first += 4) {
        tp_tally labels[4];
        if (is_pair) {
            tp_compare_camera(s, cell, own, tp_anchor_of(s, 1 - cell.z), first, has_slopes, labels);
        } else {
            tp_compare_cameras(s, cell, own, first, has_slopes, labels);
        }
        tp_vf stored[4];
        TP_UNROLL
        for (int i = 0; i < 4; i++) {
            stored[i] = tp_splat(TP_PADDING_COST);
            if (first + i < s->labels) {
                const tp_tally rounded = {tp_round(labels[i].cost), labels[i].seen};
                tp_add_tally(&total, rounded);
                stored[i] = tp_select(labels[i].seen > 0.0f, labels[i].cost + 0.5f,
                                      tp_splat(TP_UNSEEN_MARK));
            }
        }
        tp_write(words + first / 4 * s->size.stride, tp_from_bits(tp_pack_bytes(stored)));
    }
    return total;
}

TP_INLINE void tp_compare(const tp_search *s, tp_cell cell)
{
    float *words = tp_row_of_words(s, s->costs, cell.z, cell.y) + cell.x;
    const tp_tally total = s->has_slopes ? tp_compare_labels(s, cell, s->cameras == 2, true, words)
                           : s->cameras == 2 ? tp_compare_labels(s, cell, true, false, words)
                                             : tp_compare_labels(s, cell, false, false, words);

    /* A label out of every frame costs what the others do, or the edge would pick among equals. */
    if (!tp_any((total.seen < (float)s->labels) & (tp_columns(cell) < (float)s->size.width))) {
        return;
    }
    const tp_vf mean = total.cost / tp_max(total.seen, tp_splat(1.0f));
    const tp_vf neutral = tp_min(mean, tp_splat(TP_UNSEEN_COST)) + 0.5f;
    for (int first = 0; first < s->labels; first += 4, words += s->size.stride) {
        const tp_vi word = tp_bits(tp_read(words));
        tp_vf stored[4];
        TP_UNROLL
        for (int i = 0; i < 4; i++) {
            const tp_vf cost = tp_weigh_byte(tp_splat(1.0f), word, i);
            stored[i] = tp_select(cost == TP_UNSEEN_MARK, neutral, cost);
        }
        tp_write(words, tp_from_bits(tp_pack_bytes(stored)));
    }
}

#endif
