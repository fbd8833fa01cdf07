/* Runs a step of the search over its grid. Layers take turns, as they may add to the same sums. */
#include "kernels/cpu/stages.h"
#include "kernels/math/search/paths.h"
#include "kernels/math/search/results.h"

typedef void span_function(const tp_search *search, tp_cell first, int end_x);

#define DEFINE_SPAN(name, by_vector)                                                               \
    static void name##_span(const tp_search *search, tp_cell cell, int end_x)                      \
    {                                                                                              \
        const tp_search own = *search; /* which no store can change */                             \
        for (; cell.x < end_x; cell.x += (by_vector) ? TP_WIDTH : 1) {                             \
            tp_##name(&own, cell);                                                                 \
        }                                                                                          \
    }
TP_SEARCH_STEPS(DEFINE_SPAN)

#define LIST_SPAN(name, by_vector) name##_span,
static span_function *const spans[TP_STEP_COUNT] = {TP_SEARCH_STEPS(LIST_SPAN)};

void TP_FOR_ISA(tp_run_step)(const tp_search *search, tp_step step, tp_grid grid, int threads)
{
    /* A single row, as of paths, is shared out in pieces. */
    const int piece = grid.rows == 1 ? TP_ROW_MULTIPLE : grid.columns;
    const int pieces = (grid.columns + piece - 1) / piece;
#pragma omp parallel num_threads(threads)
    for (int z = 0; z < grid.layers; z++) {
        alignas(64) float scratch[TP_SCRATCH_FLOATS];
#pragma omp for schedule(guided)
        for (int i = 0; i < grid.rows * pieces; i++) {
            const int x = i % pieces * piece;
            spans[step](search, (tp_cell){x, i / pieces, z, scratch},
                        x + piece < grid.columns ? x + piece : grid.columns);
        }
    }
}
