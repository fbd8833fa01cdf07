/* Calls a step for every cell of a grid, on all threads. */
#ifndef TP_CPU_STEPS_H
#define TP_CPU_STEPS_H

#include "kernels/cpu/stages.h"
#include "kernels/math/vectors.h"

typedef void tp_span_function(const void *work, tp_cell first, int end_x);

#define TP_DEFINE_SPAN(work_type, name, by_vector)                                                 \
    static void name##_span(const void *work, tp_cell cell, int end_x)                             \
    {                                                                                              \
        const work_type own = *(const work_type *)work; /* which no store can change */            \
        for (; cell.x < end_x; cell.x += (by_vector) ? TP_WIDTH : 1) {                             \
            tp_##name(&own, cell);                                                                 \
        }                                                                                          \
    }

#define TP_LIST_SPAN(name, by_vector) name##_span,

/* Layers take turns, as they may add to the same sums. A single row is shared out in pieces. */
static void tp_walk_grid(tp_span_function *span, const void *work, tp_grid grid, int row_piece,
                         int threads)
{
    const int piece = grid.rows == 1 ? row_piece : grid.columns;
    const int pieces = (grid.columns + piece - 1) / piece;
#pragma omp parallel num_threads(threads)
    for (int z = 0; z < grid.layers; z++) {
#pragma omp for schedule(guided)
        for (int i = 0; i < grid.rows * pieces; i++) {
            const int x = i % pieces * piece;
            span(work, (tp_cell){x, i / pieces, z},
                 x + piece < grid.columns ? x + piece : grid.columns);
        }
    }
}

#endif
