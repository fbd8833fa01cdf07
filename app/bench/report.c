/* The benchmark's results, as a table or as JSON. */
#include <math.h>
#include <stdio.h>

#include <cjson/cJSON.h>

#include "app/bench/workload.h"
#include "app/cli.h"

/* No variant should cost more than twice its neighbour, and 30 microseconds. */
static bool is_within_bound(const bench_result *result)
{
    return result->median_ms <= 2 * result->neighbour_ms + 0.03;
}

static double ns_per_item(const bench_result *result)
{
    return 1e6 * result->median_ms / result->items;
}

static void print_checks(const bench_result *result)
{
    const bench_check *failed = bench_failed_check(result);
    printf(" %10.0f  %s%s\n", (double)result->memory_bytes / 1e6, failed ? "FAILED: " : "passed",
           failed ? failed->name : "");
}

static void print_heading(const bench_options *options)
{
    printf("%s, median of %d\n", options->device, options->repeats);
    if (options->scale != 1) {
        printf("Scenes scaled by %g: these are not the standard workloads.\n", options->scale);
    }
}

void bench_print_variants(const bench_options *options, const bench_result *results, int count)
{
    print_heading(options);
    printf("\n%-60s %10s %17s %7s %10s  %s\n", "variant", "ms", "ns", "ratio", "memory MB",
           "checks");
    for (const bench_result *result = results; result < results + count; result++) {
        printf("%-60s %10.3f %10.4g/%-6s %6.2f%c", result->name, result->median_ms,
               ns_per_item(result), result->item, result->median_ms / result->neighbour_ms,
               is_within_bound(result) ? ' ' : '!');
        print_checks(result);
    }
    puts("\nThe ratio is to the unchanged case, for the same work. ! marks a time of more than\n"
         "twice that, plus 30 microseconds.");
}

void bench_print_table(const bench_options *options, const bench_result *results, int count)
{
    const bool on_gpu = options->backend.backend == TP_BACKEND_CUDA;
    print_heading(options);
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
        printf("%-28s %10.3f %9s %11s", result->name, result->median_ms, peer, speed_up);
        print_checks(result);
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
    if (result->neighbour_ms > 0) {
        whole = whole && cJSON_AddStringToObject(object, "item", result->item) &&
                add_figure(object, "items", result->items) &&
                add_figure(object, "ns_per_item", ns_per_item(result)) &&
                add_figure(object, "neighbour_ms", result->neighbour_ms) &&
                cJSON_AddBoolToObject(object, "within_bound", is_within_bound(result));
    }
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
                 cJSON_AddBoolToObject(root, "standard",
                                       options->scale == 1 && results->neighbour_ms == 0) &&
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
