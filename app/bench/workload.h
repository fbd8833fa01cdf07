/* What the workloads of `tileproc bench` share. A new workload is a file that defines a
 * bench_workload, and its entry in bench.c. */
#ifndef APP_BENCH_WORKLOAD_H
#define APP_BENCH_WORKLOAD_H

#include <stdbool.h>

#include "app/bench/scene.h"

enum { BENCH_MAX_CASES = 16, BENCH_MAX_CHECKS = 16, BENCH_NAME_BYTES = 160 };
enum { BENCH_MIN_SIDE = 64, BENCH_MAX_TAPS = 64 };

typedef struct bench_options {
    tp_options backend; /**< Never TP_BACKEND_AUTO. */
    char device[256];
    int repeats;
    double scale; /**< 1 for the standard workloads. */
    bench_shape shape;
} bench_options;

/** It passes if `value` is from `min` to `max`, which NaN never is. */
typedef struct bench_check {
    char name[48];
    double value, min, max;
} bench_check;

typedef struct bench_result {
    char name[BENCH_NAME_BYTES]; /**< WORKLOAD.CASE, and for a variant :KEY=VALUE,... */
    double peer_ms;              /**< On an NVIDIA H100; 0 where the peer has no such figure. */
    double median_ms, fastest_ms;
    size_t memory_bytes; /**< Of the back end: the buffers and the context. */
    const char *item;    /**< What the time is reported per, such as "tile". */
    double items, work;  /**< docs/performance.md defines each workload's unit of work. */
    double neighbour_ms; /**< Of a variant: its case's own time, for the same work. Else 0. */
    bool wanted;
    int check_count;
    bench_check checks[BENCH_MAX_CHECKS];
} bench_result;

/** Several may share a name. */
typedef struct bench_workload {
    const char *name;
    const char *scene; /**< A built-in one, or NULL if the workload makes its own input. */
    bench_truth truth;
    bool without_maps; /**< See bench_scene_remove_maps(). */
    int keys;          /**< The set of those that its variants may change. */
    int case_count;
    const char *const *case_names;
    const double *peer_ms; /**< [case], or NULL */
    /** Times and checks the cases that are wanted among `results`, which is [case]. */
    tp_status (*run)(const struct bench_workload *workload, const bench_options *options,
                     bench_scene *scene, bench_result *results, tp_error *error);
} bench_workload;

extern const bench_workload bench_quad, bench_quad_tiles, bench_ring16, bench_pair_depth;
extern const bench_workload bench_distorted, bench_distorted_tiles, bench_levels,
    bench_levels_tiles, bench_resampled, bench_resampled_tiles;
extern const bench_workload bench_offsets, bench_direct, bench_quad_align, bench_distorted_align;
extern const bench_workload bench_spectra, bench_taps;

enum { BENCH_WORKLOAD_COUNT = 16 };
extern const bench_workload *const bench_workloads[BENCH_WORKLOAD_COUNT];

/** As bench_scene_render(), but a plain wall for the workload's rig as `options` reshape it. */
tp_status bench_make_wall(const bench_workload *workload, const bench_options *options,
                          bench_scene *scene, tp_error *error);

typedef tp_status (*bench_call)(tp_context *ctx, const void *job, tp_error *error);

/** Warms up, then times `repeats` calls one by one on the back end's clock. */
tp_status bench_time(tp_context *ctx, int repeats, bench_call call, const void *job,
                     bench_result *result, tp_error *error);

/** Fills a host or device buffer with NaN, so that what a call leaves unwritten shows. */
tp_status bench_poison(tp_context *ctx, float *buffer, size_t count, tp_error *error);

void bench_set_work(bench_result *result, const char *item, double items, double work_per_item);

/** Records a check under the name SUBJECT_MEASURE. */
void bench_add_check(bench_result *result, const char *subject, const char *measure, double value,
                     double min, double max);

/** The first check that failed, or NULL. */
const bench_check *bench_failed_check(const bench_result *result);

void bench_print_table(const bench_options *options, const bench_result *results, int count);

void bench_print_variants(const bench_options *options, const bench_result *results, int count);

/** @return TP_OK or TP_ERR_MEMORY. */
tp_status bench_print_json(const bench_options *options, const bench_result *results, int count,
                           tp_error *error);

#endif
