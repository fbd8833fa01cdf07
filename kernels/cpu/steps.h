/* Calls a step for every cell of a grid, on all threads. */
#ifndef TP_CPU_STEPS_H
#define TP_CPU_STEPS_H

#include "kernels/cpu/stages.h"
#include "kernels/math/vectors.h"

enum { TURNS_A_THREAD = 16 }; /* enough to even out the load */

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

/* A single row is shared out in pieces. */
static void tp_walk_grid(tp_span_function *span, const void *work, tp_grid grid, int row_piece,
                         int threads)
{
    const int piece = grid.rows == 1 ? row_piece : grid.columns;
    const int pieces = (grid.columns + piece - 1) / piece;
    const int count = grid.layers * grid.rows * pieces;
#pragma omp parallel for num_threads(threads)                                                      \
    schedule(dynamic, count / (TURNS_A_THREAD * threads) + 1)
    for (int i = 0; i < count; i++) {
        const int x = i % pieces * piece, row = i / pieces;
        span(work, (tp_cell){x, row % grid.rows, row / grid.rows},
             x + piece < grid.columns ? x + piece : grid.columns);
    }
}

#endif
