/* Variants of the standard cases, each timed beside the unchanged case on the same kind of input.
 */
#ifndef APP_BENCH_VARIANTS_H
#define APP_BENCH_VARIANTS_H

#include "app/bench/workload.h"

enum { BENCH_MAX_VARIANTS = 200 };

typedef struct bench_variant {
    const bench_workload *workload;
    int which;     /**< Of the workload's cases. */
    int neighbour; /**< The unchanged one's place in the list, never after this one's. */
    bench_shape shape;
} bench_variant;

typedef struct bench_variants {
    int count;
    bench_variant list[BENCH_MAX_VARIANTS];
    bench_result results[BENCH_MAX_VARIANTS];
} bench_variants;

/** The names of the survey's variants, and then NULL. */
extern const char *const bench_survey[];

/** Adds CASE:KEY=VALUE,... or, for "survey", all of those. A wrong one is a usage error.
 *  @return false for any other kind of name. */
bool bench_add_variants(bench_variants *variants, const char *name);

tp_status bench_run_variants(bench_variants *variants, const bench_options *options,
                             tp_error *error);

#endif
