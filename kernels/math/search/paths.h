/* Semi-global matching (Hirschmueller, 2008): costs add up along eight paths to each pixel, with a
 * penalty wherever the disparity changes. A tp_vs holds neighbouring labels of one pixel. */
#ifndef TP_SEARCH_PATHS_H
#define TP_SEARCH_PATHS_H

#include "kernels/math/search/pools.h"

enum {
    TP_MOST_VECTORS = TP_LABEL_LIMIT / TP_LABEL_WIDTH,
    TP_STEPS_AHEAD = 8,
    TP_UNREACHED = 8192, /* above any sum */
    TP_SLOPE_PENALTY = 8 /* a path pays it for a change of one label */
};

#define TP_JUMP_PENALTY 31.0f      /* for any larger change */
#define TP_JUMP_WITHOUT_EDGE 78.0f /* more, where the colour does not change */

/* Direction number `path`: along x, then y, then the diagonals, each forwards and backwards. */
TP_INLINE int tp_path_dx(int path)
{
    return (path / 2 == 1 ? 0 : path / 2 == 3 ? -1 : 1) * (1 - 2 * (path % 2));
}

TP_INLINE int tp_path_dy(int path)
{
    return path < 2 ? 0 : 1 - 2 * (path % 2);
}

TP_INLINE int tp_count_vectors(const tp_search *s)
{
    return (s->label_stride + TP_LABEL_WIDTH - 1) / TP_LABEL_WIDTH;
}

/* Clears the sums, and prices a jump into each pixel. It is cheaper at the anchor's edges, and free
 * from outside the frame, so that a path starts afresh there. Layers: sides. */
TP_INLINE void tp_prepare_paths(const tp_search *s, tp_cell cell)
{
    float *sums = (float *)(s->sums + tp_labels_at(s, cell));
    const int floats = tp_count_pixels(s, cell) * s->label_stride / 2;
    for (int i = 0; i < floats; i += TP_WIDTH) {
        tp_write_some(sums + i, tp_splat(0.0f), floats - i);
    }
    tp_vf penalties[TP_PATHS];
    TP_UNROLL
    for (int path = 0; path < TP_PATHS; path++) {
        const int dx = -tp_path_dx(path), dy = -tp_path_dy(path);
        const tp_vf edge = tp_colour_distance(s, tp_anchor_of(s, cell.z), cell, dx, dy);
        penalties[path] =
            tp_inside(s->size, tp_columns(cell) + (float)dx, tp_splat((float)(cell.y + dy))) *
            tp_round(TP_JUMP_PENALTY +
                     TP_JUMP_WITHOUT_EDGE * tp_inverse(1.0f + TP_EDGE_SHARPNESS * edge));
    }
    TP_UNROLL
    for (int path = 0; path < TP_PATHS; path++) {
        float *jumps = s->jumps + (cell.z * TP_PATHS + path) * tp_plane_floats(s);
        tp_write_some(jumps + cell.y * s->size.width + cell.x,
                      tp_from_bits(tp_to_int(penalties[path])), s->size.width - cell.x);
    }
}

typedef struct tp_walker {
    const uint8_t *costs;
    uint16_t *sums;
    const float *jumps;
    int pixel, stride; /* among the pixels in reading order */
    tp_vs least;
} tp_walker;

/* `totals` are the path's at the last pixel, and then at the next. */
TP_INLINE void tp_take_step(const tp_search *s, tp_walker *walker, const tp_vs *costs, int penalty,
                            tp_vs *totals, int vectors)
{
    const tp_vs unreached = tp_splat_sums(TP_UNREACHED);
    const tp_vs jump = walker->least + tp_splat_sums(penalty);
    tp_vs previous = unreached, lowest = unreached;
    TP_UNROLL_LONG
    for (int i = 0; i < vectors; i++) {
        const tp_vs own = totals[i], next = i + 1 < vectors ? totals[i + 1] : unreached;
        const tp_vs beside = tp_lesser(tp_labels_below(previous, own), tp_labels_above(own, next));
        const tp_vs way_in =
            tp_lesser(tp_lesser(own, beside + tp_splat_sums(TP_SLOPE_PENALTY)), jump);
        totals[i] = costs[i] + (way_in - walker->least);
        tp_add_sums(walker->sums + i * TP_LABEL_WIDTH, walker->pixel * s->label_stride,
                    s->label_stride - i * TP_LABEL_WIDTH, totals[i]);
        lowest = i == 0 ? totals[i] : tp_lesser(lowest, totals[i]);
        previous = own;
    }
    walker->least = tp_least(lowest);
    walker->pixel += walker->stride;
}

/* All the steps' loads come first, so that they are in flight together. */
TP_INLINE void tp_take_steps(const tp_search *s, tp_walker *walker, int steps, tp_vs *totals,
                             int vectors)
{
    tp_vs costs[TP_STEPS_AT_ONCE(1)][TP_MOST_VECTORS];
    int32_t penalties[TP_STEPS_AT_ONCE(1)];
    TP_UNROLL
    for (int step = 0; step < steps; step++) {
        const int pixel = walker->pixel + step * walker->stride;
        penalties[step] = tp_read_penalty(walker->jumps, pixel);
        TP_UNROLL_LONG
        for (int i = 0; i < vectors; i++) {
            costs[step][i] =
                tp_read_costs(walker->costs + i * TP_LABEL_WIDTH, pixel * s->label_stride,
                              s->label_stride - i * TP_LABEL_WIDTH);
        }
    }
    TP_UNROLL
    for (int step = 0; step < steps; step++) {
        tp_take_step(s, walker, costs[step], penalties[step], totals, vectors);
    }
}

TP_INLINE void tp_walk_path(const tp_search *s, tp_walker walker, int steps, int vectors)
{
    tp_vs totals[TP_MOST_VECTORS];
    TP_UNROLL_LONG
    for (int i = 0; i < vectors; i++) {
        totals[i] = walker.least;
    }
    TP_ROLLED
    for (; steps > TP_STEPS_AHEAD; steps -= TP_STEPS_AT_ONCE(vectors)) {
        const int later = walker.pixel + TP_STEPS_AHEAD * walker.stride;
        tp_prefetch(walker.costs + later * s->label_stride, walker.sums + later * s->label_stride,
                    walker.jumps + later, s->label_stride);
        tp_take_steps(s, &walker, TP_STEPS_AT_ONCE(vectors), totals, vectors);
    }
    TP_ROLLED
    for (; steps > 0; steps--) {
        tp_take_steps(s, &walker, 1, totals, vectors);
    }
}

/* Adds one path to the sums. A diagonal that leaves by one side of the frame comes back at the
 * other. Columns: where it starts; layers: side and direction. */
TP_INLINE void tp_walk(const tp_search *s, tp_cell cell)
{
    const int path = cell.z % TP_PATHS, forwards = path - path % 2;
    const int width = s->size.width, pixels = width * s->size.height;
    const int onwards = tp_path_dy(forwards) * width + tp_path_dx(forwards);
    const int stride = onwards > 0 ? onwards : 1;
    if (cell.x >= (path < 2 ? s->size.height : stride)) {
        return;
    }
    const int first = path < 2 ? cell.x * width : cell.x;
    const size_t volume = tp_volume_at(s, cell.z / TP_PATHS);
    const tp_walker walker = {s->costs + volume,
                              s->sums + volume,
                              s->jumps + cell.z * tp_plane_floats(s),
                              path == forwards ? first : pixels - 1 - first,
                              path == forwards ? stride : -stride,
                              tp_splat_sums(0)};
    const int steps = path < 2 ? width : (pixels - first + stride - 1) / stride;
    TP_WITH_VECTORS(tp_count_vectors(s), tp_walk_path, s, walker, steps);
}

#endif
