/* tileproc bench: times the standard workloads through the public API, and checks their results. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "app/bench/variants.h"
#include "app/cli.h"
#include "app/commands.h"

/* Those of one scene are neighbours, and those without its maps come last. */
const bench_workload *const bench_workloads[] = {&bench_quad,
                                                 &bench_quad_tiles,
                                                 &bench_quad_align,
                                                 &bench_distorted,
                                                 &bench_distorted_tiles,
                                                 &bench_distorted_align,
                                                 &bench_levels,
                                                 &bench_levels_tiles,
                                                 &bench_resampled,
                                                 &bench_resampled_tiles,
                                                 &bench_ring16,
                                                 &bench_pair_depth,
                                                 &bench_offsets,
                                                 &bench_direct,
                                                 &bench_spectra,
                                                 &bench_taps};

enum { JSON = CLI_FIRST_OWN_OPTION, LIST, REPEAT, SCALE };
enum { GPU_REPEATS = 51, CPU_REPEATS = 5, MAX_REPEATS = 100000 };

static const char help[] =
    "Usage: tileproc bench [WORKLOAD]... [OPTION]...\n"
    "Times workloads on rendered scenes, and checks the results that it times. A WORKLOAD is a\n"
    "whole one, such as quad, or one of its cases, such as quad.all. The default is all of "
    "them.\n"
    "Or else it is a variant of a case, such as quad.all:cameras=3,type=u8, which is compared\n"
    "with that case; 'survey' names a hundred of those.\n\n"
    "      --list             print the names of the cases\n"
    "      --json             print JSON in place of the table\n"
    "      --repeat N         timed calls of each case (default: 51 on a GPU, 5 on the CPU)\n"
    "      --scale F          shrink or enlarge the scenes; these are not the standard workloads\n";

typedef struct request {
    bench_options options;
    bool json, list;
    bench_result results[BENCH_WORKLOAD_COUNT][BENCH_MAX_CASES];
    bench_variants variants;
} request;

static void name_cases(request *wanted, bool all)
{
    for (int w = 0; w < BENCH_WORKLOAD_COUNT; w++) {
        for (int i = 0; i < bench_workloads[w]->case_count; i++) {
            bench_result *result = &wanted->results[w][i];
            snprintf(result->name, sizeof result->name, "%s.%s", bench_workloads[w]->name,
                     bench_workloads[w]->case_names[i]);
            const double *peer_ms = bench_workloads[w]->peer_ms;
            result->peer_ms = peer_ms && wanted->options.scale == 1 ? peer_ms[i] : 0;
            result->wanted = all;
        }
    }
}

static void choose_cases(request *wanted, const char *name)
{
    bool found = false;
    for (int w = 0; w < BENCH_WORKLOAD_COUNT; w++) {
        for (int i = 0; i < bench_workloads[w]->case_count; i++) {
            bench_result *result = &wanted->results[w][i];
            if (strcasecmp(name, bench_workloads[w]->name) == 0 ||
                strcasecmp(name, result->name) == 0) {
                result->wanted = found = true;
            }
        }
    }
    if (!found) {
        cli_usage_error("unknown workload '%s'; 'tileproc bench --list' lists them", name);
    }
}

static void parse_request(int argc, char **argv, request *wanted)
{
    static const struct option options[] = {
        {"json", no_argument, NULL, JSON},
        {"list", no_argument, NULL, LIST},
        {"repeat", required_argument, NULL, REPEAT},
        {"scale", required_argument, NULL, SCALE},
        CLI_COMMON_OPTIONS,
    };
    cli_parser parser = {.argc = argc, .argv = argv, .options = options, .help = help};
    wanted->options.scale = 1;
    for (int option; (option = cli_next_option(&parser)) != -1;) {
        wanted->json |= option == JSON;
        wanted->list |= option == LIST;
        if (option == REPEAT) {
            wanted->options.repeats = cli_integer("--repeat", optarg, 1, MAX_REPEATS);
        } else if (option == SCALE) {
            wanted->options.scale = cli_number("--scale", optarg, 0.1, 4);
        }
    }
    wanted->options.backend = parser.backend;
    bool has_cases = false;
    name_cases(wanted, parser.operand_count == 0);
    for (int i = 0; i < parser.operand_count; i++) {
        if (!bench_add_variants(&wanted->variants, parser.operands[i])) {
            choose_cases(wanted, parser.operands[i]);
            has_cases = true;
        }
    }
    if (has_cases && wanted->variants.count > 0) {
        cli_usage_error("variants and standard cases were named together; time them apart");
    }
}

/* Settles the back end once, before any rendering, so that every case runs on the same one. */
static tp_status choose_backend(bench_options *options, tp_error *error)
{
    tp_context *ctx = NULL;
    const tp_status status = cli_create_context(NULL, &options->backend, &ctx, error);
    if (status == TP_OK) {
        options->backend.backend = tp_context_backend(ctx);
        snprintf(options->device, sizeof options->device, "%s", tp_context_device(ctx));
        if (options->repeats == 0) {
            options->repeats =
                options->backend.backend == TP_BACKEND_CUDA ? GPU_REPEATS : CPU_REPEATS;
        }
    }
    tp_context_destroy(ctx);
    return status;
}

static bool is_wanted(const request *wanted, int w)
{
    bool any = false;
    for (int i = 0; i < bench_workloads[w]->case_count; i++) {
        any |= wanted->results[w][i].wanted;
    }
    return any;
}

/* What the wanted workloads after this one need of its scene; 0 if none uses it. */
static int later_truths(const request *wanted, int first)
{
    const char *scene = bench_workloads[first]->scene;
    int truths = 0;
    for (int w = first + 1; scene && w < BENCH_WORKLOAD_COUNT; w++) {
        if (is_wanted(wanted, w) && bench_workloads[w]->scene &&
            strcmp(bench_workloads[w]->scene, scene) == 0) {
            truths |= bench_workloads[w]->truth;
        }
    }
    return truths;
}

/* Each scene is rendered once, for all its workloads. */
static tp_status run_workloads(request *wanted, tp_error *error)
{
    bench_scene scene = {0};
    tp_status status = TP_OK;
    for (int w = 0; status == TP_OK && w < BENCH_WORKLOAD_COUNT; w++) {
        const bench_workload *workload = bench_workloads[w];
        if (!is_wanted(wanted, w)) {
            continue;
        }
        const int later = later_truths(wanted, w);
        if (!scene.is_needed_later) {
            bench_scene_free(&scene);
        }
        if (!scene.is_needed_later && workload->scene) {
            status = bench_scene_render(workload->scene, wanted->options.scale,
                                        workload->truth | later, &scene, error);
        }
        scene.is_needed_later = later != 0;
        if (status == TP_OK && workload->without_maps) {
            bench_scene_remove_maps(&scene);
        }
        if (status == TP_OK) {
            status = workload->run(workload, &wanted->options, &scene, wanted->results[w], error);
        }
    }
    bench_scene_free(&scene);
    return status;
}

static int collect_wanted(const request *wanted, bench_result *results)
{
    int count = 0;
    for (int w = 0; w < BENCH_WORKLOAD_COUNT; w++) {
        for (int i = 0; i < bench_workloads[w]->case_count; i++) {
            if (wanted->results[w][i].wanted) {
                results[count++] = wanted->results[w][i];
            }
        }
    }
    return count;
}

static tp_status first_failed_check(const bench_result *results, int count, tp_error *error)
{
    for (int i = 0; i < count; i++) {
        const bench_check *check = bench_failed_check(&results[i]);
        if (check) {
            return tp_fail(error, TP_ERR_DEVICE,
                           "%s gave wrong results: %s is %g, expected %g to %g", results[i].name,
                           check->name, check->value, check->min, check->max);
        }
    }
    return TP_OK;
}

static tp_status print_results(const request *wanted, const bench_result *results, int count,
                               tp_error *error)
{
    tp_status status = TP_OK;
    if (wanted->list) {
        for (int i = 0; i < count; i++) {
            puts(results[i].name);
        }
    } else if (wanted->json) {
        status = bench_print_json(&wanted->options, results, count, error);
    } else {
        (wanted->variants.count ? bench_print_variants : bench_print_table)(&wanted->options,
                                                                            results, count);
    }
    return status ? status : first_failed_check(results, count, error);
}

int command_bench(int argc, char **argv)
{
    request wanted = {0};
    parse_request(argc, argv, &wanted);
    bench_variants *variants = &wanted.variants;
    tp_error error;
    tp_status status = TP_OK;
    if (!wanted.list) {
        status = choose_backend(&wanted.options, &error);
        status = status ? status : run_workloads(&wanted, &error);
        status = status ? status : bench_run_variants(variants, &wanted.options, &error);
    }
    bench_result results[BENCH_WORKLOAD_COUNT * BENCH_MAX_CASES];
    const int count = collect_wanted(&wanted, results);
    if (status == TP_OK) {
        status = count ? print_results(&wanted, results, count, &error)
                       : print_results(&wanted, variants->results, variants->count, &error);
    }
    return cli_exit_status(status, &error);
}
