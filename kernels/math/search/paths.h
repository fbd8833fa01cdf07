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

/* Line number `line` runs along x, along y, or down one of the diagonals. */
TP_INLINE int tp_line_dx(int line)
{
    return line == 1 ? 0 : line == 3 ? -1 : 1;
}

TP_INLINE int tp_line_dy(int line)
{
    return line == 0 ? 0 : 1;
}

/* Of a pixel's labels. A warp may be given more. Given a constant, a step keeps them in registers.
 */
TP_HOST_INLINE int tp_count_vectors(const tp_search *s)
{
    return (s->label_stride + TP_LABEL_WIDTH - 1) / TP_LABEL_WIDTH;
}

/* The penalty of a jump between each pixel and the one before it on each line. It is less at the
 * anchor's edges, and none from outside the frame, so that a path starts afresh. Layers: sides. */
TP_INLINE void tp_price_jumps(const tp_search *s, tp_cell cell)
{
    int dx[TP_LINES], dy[TP_LINES];
    TP_UNROLL
    for (int line = 0; line < TP_LINES; line++) {
        dx[line] = -tp_line_dx(line);
        dy[line] = -tp_line_dy(line);
    }
    tp_vf edges[TP_LINES];
    tp_find_colour_distances(s, cell, dx, dy, TP_LINES, edges);
    TP_UNROLL
    for (int line = 0; line < TP_LINES; line++) {
        const tp_vf penalty =
            tp_inside(s->size, tp_columns(cell) + (float)dx[line],
                      tp_splat((float)(cell.y + dy[line]))) *
            tp_round(TP_JUMP_PENALTY +
                     TP_JUMP_WITHOUT_EDGE * tp_inverse(1.0f + TP_EDGE_SHARPNESS * edges[line]));
        float *jumps = s->jumps + (cell.z * TP_LINES + line) * tp_plane_floats(s);
        tp_write_some(jumps + (cell.y * s->size.width + cell.x), tp_from_bits(tp_to_int(penalty)),
                      s->size.width - cell.x);
    }
}

/* One of a line's two paths. */
typedef struct tp_path {
    const uint8_t *costs;
    uint8_t *tolls;
    const float *jumps;
    int pixel, stride;                    /* among the pixels in reading order */
    tp_vs least, totals[TP_MOST_VECTORS]; /* at the last pixel */
} tp_path;

/* What a step reads. */
typedef struct tp_footing {
    int penalty;
    tp_vs costs[TP_MOST_VECTORS], tolls[TP_MOST_VECTORS];
} tp_footing;

/* A path `is_second` where the opposite one has been. */
TP_INLINE void tp_look_ahead(const tp_search *s, const tp_path *path, int steps, bool is_second,
                             tp_footing *found, int vectors)
{
    const int pixel = path->pixel + steps * path->stride, at = pixel * s->label_stride;
    found->penalty = tp_read_penalty(path->jumps, pixel);
    TP_UNROLL_LONG
    for (int i = 0; i < vectors; i++) {
        const int first = i * TP_LABEL_WIDTH, left = s->label_stride - first;
        found->costs[i] = tp_read_bytes(path->costs + first, at, left);
        found->tolls[i] =
            is_second ? tp_read_bytes(path->tolls + first, at, left) : tp_splat_sums(0);
    }
}

/* A toll is at most a jump's penalty, so two fit in a byte. */
TP_INLINE void tp_take_step(const tp_search *s, tp_path *path, const tp_footing *footing,
                            int vectors)
{
    const tp_vs unreached = tp_splat_sums(TP_UNREACHED);
    const tp_vs jump = path->least + tp_splat_sums(footing->penalty);
    tp_vs previous = unreached, lowest = unreached;
    TP_UNROLL_LONG
    for (int i = 0; i < vectors; i++) {
        const int first = i * TP_LABEL_WIDTH;
        const tp_vs own = path->totals[i], next = i + 1 < vectors ? path->totals[i + 1] : unreached;
        const tp_vs beside = tp_lesser(tp_labels_below(previous, own), tp_labels_above(own, next));
        const tp_vs toll =
            tp_lesser(tp_lesser(own, beside + tp_splat_sums(TP_SLOPE_PENALTY)), jump) - path->least;
        tp_write_bytes(path->tolls + first, path->pixel * s->label_stride, s->label_stride - first,
                       footing->tolls[i] + toll);
        path->totals[i] = footing->costs[i] + toll;
        lowest = i == 0 ? path->totals[i] : tp_lesser(lowest, path->totals[i]);
        previous = own;
    }
    path->least = tp_least(lowest);
    path->pixel += path->stride;
}

/* Moves `count` paths. All the loads come first, so that they are in flight together. */
TP_INLINE void tp_take_steps(const tp_search *s, tp_path *paths, int count, int steps,
                             bool is_second, int vectors)
{
    tp_footing footings[2 * TP_STEPS_AT_ONCE(1)];
    TP_UNROLL
    for (int i = 0; i < count * steps; i++) {
        tp_look_ahead(s, &paths[i % count], i / count, is_second, &footings[i], vectors);
    }
    TP_UNROLL
    for (int i = 0; i < count * steps; i++) {
        tp_take_step(s, &paths[i % count], &footings[i], vectors);
    }
}

TP_INLINE void tp_walk_half(const tp_search *s, tp_path paths[2], int steps, bool is_second,
                            int vectors)
{
    TP_ROLLED
    for (; steps >= TP_STEPS_AT_ONCE(vectors); steps -= TP_STEPS_AT_ONCE(vectors)) {
        TP_UNROLL
        for (int i = 0; i < 2; i++) {
            if (!is_second && steps > TP_STEPS_AHEAD) {
                const int later = paths[i].pixel + TP_STEPS_AHEAD * paths[i].stride;
                tp_prefetch(paths[i].costs + later * s->label_stride,
                            paths[i].tolls + later * s->label_stride, paths[i].jumps + later,
                            s->label_stride);
            }
        }
        tp_take_steps(s, paths, 2, TP_STEPS_AT_ONCE(vectors), is_second, vectors);
    }
    TP_ROLLED
    for (; steps > 0; steps--) {
        tp_take_steps(s, paths, 2, 1, is_second, vectors);
    }
}

/* The two paths start from its ends together, and pass each other in the middle. */
TP_INLINE void tp_walk_line(const tp_search *s, int layer, int first, int stride, int length,
                            int vectors)
{
    tp_path paths[2];
    TP_UNROLL
    for (int back = 0; back < 2; back++) {
        tp_path *path = &paths[back];
        path->costs = s->costs + tp_volume_at(s, layer / TP_LINES);
        path->tolls = s->tolls + tp_volume_at(s, layer);
        /* The first step's penalty is of no account, so it may be read from beyond the plane. */
        path->jumps = s->jumps + layer * tp_plane_floats(s) + back * stride;
        path->pixel = first + back * (length - 1) * stride;
        path->stride = back ? -stride : stride;
        path->least = tp_splat_sums(0);
        TP_UNROLL_LONG
        for (int i = 0; i < vectors; i++) {
            path->totals[i] = path->least;
        }
    }
    tp_walk_half(s, paths, length / 2, false, vectors);
    if (length % 2 == 1) {
        tp_take_steps(s, &paths[0], 1, 1, false, vectors);
        tp_take_steps(s, &paths[1], 1, 1, true, vectors);
    }
    tp_walk_half(s, paths, length / 2, true, vectors);
}

/* Writes the tolls along one line. A diagonal that leaves by one side of the frame comes back at
 * the other. Columns: where it starts; layers: side and line. */
TP_INLINE void tp_walk_vectors(const tp_search *s, tp_cell cell, int vectors)
{
    const int line = cell.z % TP_LINES, width = s->size.width, pixels = width * s->size.height;
    const int stride = tp_max_int(tp_line_dy(line) * width + tp_line_dx(line), 1);
    if (cell.x < (line == 0 ? s->size.height : stride)) {
        const int first = line == 0 ? cell.x * width : cell.x;
        const int length = line == 0 ? width : (pixels - first + stride - 1) / stride;
        tp_walk_line(s, cell.z, first, stride, length, vectors);
    }
}

#endif
