/* Timing a call, and keeping the checks of its results. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "app/bench/workload.h"

/* An idle GPU takes this long to raise its clocks. */
enum { WARM_UP_MS = 50, MAX_WARM_UP_CALLS = 500 };

static tp_status time_one(tp_context *ctx, bench_call call, const void *job, double *elapsed_ms,
                          tp_error *error)
{
    tp_status status = tp_timer_start(ctx, error);
    status = status ? status : call(ctx, job, error);
    return status ? status : tp_timer_stop(ctx, elapsed_ms, error);
}

tp_status bench_time(tp_context *ctx, int repeats, bench_call call, const void *job,
                     bench_result *result, tp_error *error)
{
    float *times_ms = calloc(repeats, sizeof *times_ms);
    if (!times_ms) {
        return tp_fail(error, TP_ERR_MEMORY, "out of memory for %d times", repeats);
    }
    double elapsed_ms = 0, warm_ms = 0;
    /* The first call may load code and allocate, during which the GPU is still idle. */
    tp_status status = time_one(ctx, call, job, &elapsed_ms, error);
    const int warm_ups = tp_context_backend(ctx) == TP_BACKEND_CUDA ? MAX_WARM_UP_CALLS : 0;
    for (int i = 0; status == TP_OK && i < warm_ups && warm_ms < WARM_UP_MS; i++) {
        status = time_one(ctx, call, job, &elapsed_ms, error);
        warm_ms += elapsed_ms;
    }
    for (int i = 0; status == TP_OK && i < repeats; i++) {
        status = time_one(ctx, call, job, &elapsed_ms, error);
        times_ms[i] = (float)elapsed_ms;
    }
    result->median_ms = tp_quantile(times_ms, repeats, 0.5);
    result->fastest_ms = tp_quantile(times_ms, repeats, 0);
    free(times_ms);
    return status;
}

tp_status bench_poison(tp_context *ctx, float *buffer, size_t count, tp_error *error)
{
    const float poison = NAN;
    tp_status status = count ? tp_copy(ctx, buffer, &poison, sizeof poison, error) : TP_OK;
    for (size_t done = 1; status == TP_OK && done < count; done *= 2) {
        const size_t more = done < count - done ? done : count - done;
        status = tp_copy(ctx, buffer + done, buffer, more * sizeof *buffer, error);
    }
    return status;
}

void bench_set_work(bench_result *result, const char *item, double items, double work_per_item)
{
    result->item = item;
    result->items = items;
    result->work = items * work_per_item;
}

void bench_add_check(bench_result *result, const char *subject, const char *measure, double value,
                     double min, double max)
{
    bench_check *check = &result->checks[result->check_count++];
    *check = (bench_check){.value = value, .min = min, .max = max};
    snprintf(check->name, sizeof check->name, "%s_%s", subject, measure);
}

const bench_check *bench_failed_check(const bench_result *result)
{
    for (int i = 0; i < result->check_count; i++) {
        const bench_check *check = &result->checks[i];
        if (!(check->value >= check->min && check->value <= check->max)) {
            return check;
        }
    }
    return NULL;
}
