/* Runs a step of the search over its grid. */
#include "kernels/cpu/steps.h"
#include "kernels/math/search/choice.h"
#include "kernels/math/search/rectify.h"
#include "kernels/math/search/results.h"

/* A constant count keeps a pixel's vectors in registers, as far as those go. */
TP_INLINE bool has_few_labels(const tp_search *s, int labels)
{
    return labels <= 8 * TP_LABEL_WIDTH && s->label_stride == labels;
}

#define DEFINE_BY_COUNT(name)                                                                      \
    TP_INLINE void tp_##name(const tp_search *s, tp_cell cell)                                     \
    {                                                                                              \
        if (has_few_labels(s, 32)) {                                                               \
            tp_##name##_vectors(s, cell, 32 / TP_LABEL_WIDTH);                                     \
        } else if (has_few_labels(s, 64)) {                                                        \
            tp_##name##_vectors(s, cell, 64 / TP_LABEL_WIDTH);                                     \
        } else if (has_few_labels(s, 96)) {                                                        \
            tp_##name##_vectors(s, cell, 96 / TP_LABEL_WIDTH);                                     \
        } else if (has_few_labels(s, 128)) {                                                       \
            tp_##name##_vectors(s, cell, 128 / TP_LABEL_WIDTH);                                    \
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
