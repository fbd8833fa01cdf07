/* The benchmark's results, as a table or as JSON. */
#include <math.h>
#include <stdio.h>

#include <cjson/cJSON.h>

#include "app/bench.h"
#include "app/cli.h"

void bench_print_table(const bench_options *options, const bench_result *results, int count)
{
    const bool on_gpu = options->backend.backend == TP_BACKEND_CUDA;
    printf("%s, median of %d\n", options->device, options->repeats);
    if (options->scale != 1) {
        printf("Scenes scaled by %g: these are not the standard workloads.\n", options->scale);
    }
    printf("\n%-28s %10s %9s %11s %10s  %s\n", "case", "ms", "peer ms", "speed-up", "memory MB",
           "checks");
    for (int i = 0; i < count; i++) {
        const bench_result *result = &results[i];
        char peer[32] = "-", speed_up[32] = "-";
        if (result->peer_ms > 0) {
            snprintf(peer, sizeof peer, "%.*f", result->peer_ms < 0.1 ? 3 : 2, result->peer_ms);
        }
        if (result->peer_ms > 0 && on_gpu) {
            snprintf(speed_up, sizeof speed_up, "%.1f", result->peer_ms / result->median_ms);
        }
        const bench_check *failed = bench_failed_check(result);
        printf("%-28s %10.3f %9s %11s %10.0f  %s%s\n", result->name, result->median_ms, peer,
               speed_up, (double)result->memory_bytes / 1e6, failed ? "FAILED: " : "passed",
               failed ? failed->name : "");
    }
    if (options->scale == 1) {
        puts("\nThe peer is libSGM for pair.depth, PyCuAmpcor for offsets and direct, GNSS-SDR\n"
             "for taps, and otherwise Elphel's tile processor.\nAll ran on an NVIDIA H100: compare "
             "on that card only.");
    }
}

/* To five digits: the rest is noise. NaN becomes null. */
static bool add_figure(cJSON *object, const char *name, double value)
{
    const double scale = isnormal(value) ? pow(10, fmax(4 - floor(log10(fabs(value))), 0)) : 1;
    return cJSON_AddNumberToObject(object, name, round(value * scale) / scale);
}

static bool add_case(cJSON *cases, const bench_result *result)
{
    cJSON *object = cJSON_AddObjectToObject(cases, result->name);
    bool whole = add_figure(object, "fastest_ms", result->fastest_ms) &&
                 (result->peer_ms == 0 || add_figure(object, "peer_h100_ms", result->peer_ms)) &&
                 add_figure(object, "memory_bytes", (double)result->memory_bytes) &&
                 cJSON_AddBoolToObject(object, "passed", !bench_failed_check(result));
    cJSON *checks = cJSON_AddObjectToObject(object, "checks");
    for (int i = 0; whole && i < result->check_count; i++) {
        whole = add_figure(checks, result->checks[i].name, result->checks[i].value);
    }
    return whole;
}

tp_status bench_print_json(const bench_options *options, const bench_result *results, int count,
                           tp_error *error)
{
    const char *backend = options->backend.backend == TP_BACKEND_CUDA ? "cuda" : "cpu";
    cJSON *root = cJSON_CreateObject();
    bool whole = cJSON_AddStringToObject(root, "device", options->device) &&
                 cJSON_AddStringToObject(root, "backend", backend) &&
                 cJSON_AddBoolToObject(root, "standard", options->scale == 1) &&
                 cJSON_AddNumberToObject(root, "scale", options->scale) &&
                 cJSON_AddNumberToObject(root, "repeats", options->repeats);
    cJSON *medians = cJSON_AddObjectToObject(root, "median_ms");
    cJSON *cases = cJSON_AddObjectToObject(root, "cases");
    for (int i = 0; whole && i < count; i++) {
        whole = add_figure(medians, results[i].name, results[i].median_ms) &&
                add_case(cases, &results[i]);
    }
    return cli_print_json(root, whole, error);
}
