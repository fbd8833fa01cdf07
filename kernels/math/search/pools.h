/* Averages costs over neighbours of like colour, first across and then down. A vector's lanes are
 * pixels of a row; layers are sides. */
#ifndef TP_SEARCH_POOLS_H
#define TP_SEARCH_POOLS_H

#include "kernels/math/search/costs.h"

enum { TP_POOL_RADIUS = 3, TP_POOL_TAPS = 2 * TP_POOL_RADIUS + 1 };

#define TP_EDGE_SHARPNESS 4.0f /* per typical step between pixels */

/* How far the colour of each of `count` neighbours differs, in typical steps between pixels. */
TP_INLINE void tp_find_colour_distances(const tp_search *s, tp_cell cell, const int *dx,
                                        const int *dy, int count, tp_vf *distances)
{
    TP_UNROLL
    for (int i = 0; i < count; i++) {
        distances[i] = tp_splat(0.0f);
    }
    TP_ROLLED
    for (int k = 0; k < s->colours; k++) {
        const float *plane = tp_reduced_colour(s, tp_anchor_of(s, cell.z), k);
        const tp_vf own = tp_neighbours(s, plane, cell, 0, 0);
        TP_UNROLL
        for (int i = 0; i < count; i++) {
            const tp_vf difference = tp_neighbours(s, plane, cell, dx[i], dy[i]) - own;
            distances[i] = tp_max(distances[i], tp_abs(difference) * (1.0f / s->contrast));
        }
    }
}

typedef struct tp_pool {
    tp_vf weights[TP_POOL_TAPS];
    const float *rows[TP_POOL_TAPS];
    int axis;
} tp_pool;

TP_INLINE tp_pool tp_open_pool(const tp_search *s, tp_cell cell, int axis, uint8_t *volumes)
{
    const float fall_off = axis == 0 ? 0.05f : 0.1f; /* faster downwards, the way floors slant */
    tp_pool pool;
    pool.axis = axis;
    const int along[TP_POOL_TAPS] = {-3, -2, -1, 0, 1, 2, 3}, aside[TP_POOL_TAPS] = {0};
    tp_vf distances[TP_POOL_TAPS], total = tp_splat(0.0f);
    tp_find_colour_distances(s, cell, axis == 0 ? along : aside, axis == 0 ? aside : along,
                             TP_POOL_TAPS, distances);
    TP_UNROLL
    for (int i = 0; i < TP_POOL_TAPS; i++) {
        const int away = along[i];
        pool.weights[i] =
            tp_decay(TP_EDGE_SHARPNESS * distances[i] + fall_off * (float)(away * away));
        total += pool.weights[i];
        pool.rows[i] = tp_row_of_words(s, volumes, cell.z,
                                       tp_clamp_index(cell.y + away * axis, s->size.height));
    }
    const tp_vf per_weight = tp_inverse(total);
    TP_UNROLL
    for (int i = 0; i < TP_POOL_TAPS; i++) {
        pool.weights[i] *= per_weight;
    }
    return pool;
}

/* The four labels from `first`. */
TP_INLINE tp_vi tp_pool_word(const tp_search *s, tp_cell cell, const tp_pool *pool, int first)
{
    const int at = first / 4 * s->size.stride;
    tp_vf sums[4] = {tp_splat(0.5f), tp_splat(0.5f), tp_splat(0.5f), tp_splat(0.5f)};
    TP_UNROLL
    for (int i = 0; i < TP_POOL_TAPS; i++) {
        const tp_vi word =
            tp_bits(pool->axis == 0 ? tp_read_clamped(pool->rows[i], at,
                                                      cell.x + i - TP_POOL_RADIUS, s->size.width)
                                    : tp_read_at(pool->rows[i] + cell.x, at));
        TP_UNROLL
        for (int byte = 0; byte < 4; byte++) {
            sums[byte] += tp_weigh_byte(pool->weights[i], word, byte);
        }
    }
    return tp_pack_bytes(sums);
}

/* Four words at once, so that their loads are in flight together. */
TP_INLINE void tp_pool_words(const tp_search *s, tp_cell cell, const tp_pool *pool, int first,
                             tp_vi words[4])
{
    const int padding = -1; /* TP_PADDING_COST in each byte */
    if (first >= s->labels) {
        words[0] = words[1] = words[2] = words[3] = tp_bits(tp_splat(0.0f)) | padding;
        return;
    }
    TP_UNROLL_OUTER
    for (int i = 0; i < 4; i++) {
        words[i] =
            tp_pool_word(s, cell, pool, first + 4 * i) | (first + 4 * i < s->labels ? 0 : padding);
    }
}

/* Into the memory of the tolls. */
TP_INLINE void tp_pool_across(const tp_search *s, tp_cell cell)
{
    const tp_pool pool = tp_open_pool(s, cell, 0, s->costs);
    float *row = tp_row_of_words(s, s->tolls, cell.z, cell.y) + cell.x;
    TP_ROLLED
    for (int first = 0; first < s->labels; first += 16) {
        tp_vi words[4];
        tp_pool_words(s, cell, &pool, first, words);
        TP_UNROLL
        for (int i = 0; i < 4; i++) {
            tp_write(row + (first / 4 + i) * s->size.stride, tp_from_bits(words[i]));
        }
    }
}

/* Puts each pixel's labels together, for the paths. */
TP_INLINE void tp_pool_down(const tp_search *s, tp_cell cell)
{
    const tp_pool pool = tp_open_pool(s, cell, 1, s->tolls);
    uint8_t *costs = s->costs + tp_labels_at(s, cell, cell.z);
    TP_ROLLED
    for (int first = 0; first < s->label_stride; first += 32) {
        tp_vi words[8];
        tp_pool_words(s, cell, &pool, first, words);
        tp_pool_words(s, cell, &pool, first + 16, words + 4);
        tp_write_by_pixel(costs + first, s->label_stride, words,
                          tp_min_int(s->size.width - cell.x, TP_WIDTH));
    }
}

#endif
