/* Runs a step of the search over its grid. */
#include "kernels/cpu/steps.h"
#include "kernels/math/search/choice.h"
#include "kernels/math/search/rectify.h"
#include "kernels/math/search/results.h"

/* Four vectors are the commonest count, and the most that registers hold. */
#define DEFINE_BY_COUNT(name)                                                                      \
    TP_INLINE void tp_##name(const tp_search *s, tp_cell cell)                                     \
    {                                                                                              \
        if (tp_count_vectors(s) == 4) {                                                            \
            tp_##name##_vectors(s, cell, 4);                                                       \
        } else {                                                                                   \
            tp_##name##_vectors(s, cell, tp_count_vectors(s));                                     \
        }                                                                                          \
    }
DEFINE_BY_COUNT(walk)
DEFINE_BY_COUNT(choose)

#define DEFINE_SPAN(name, by_vector) TP_DEFINE_SPAN(tp_search, name, by_vector)
TP_SEARCH_STEPS(DEFINE_SPAN)

static tp_span_function *const spans[TP_STEP_COUNT] = {TP_SEARCH_STEPS(TP_LIST_SPAN)};

void TP_FOR_ISA(tp_run_step)(const tp_search *search, tp_step step, tp_grid grid, int threads)
{
    tp_walk_grid(spans[step], search, grid, TP_ROW_MULTIPLE / 2, threads);
}
