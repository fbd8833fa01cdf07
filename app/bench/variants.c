#include "app/bench/variants.h"

#include <string.h>
#include <strings.h>

#include "app/cli.h"

/* Returns its place, which is the earlier one if it is there already. */
static int add_once(bench_variants *variants, const char *name, bench_variant variant)
{
    for (int i = 0; i < variants->count; i++) {
        if (strcasecmp(variants->results[i].name, name) == 0) {
            return i;
        }
    }
    if (variants->count == BENCH_MAX_VARIANTS || strlen(name) >= BENCH_NAME_BYTES) {
        cli_usage_error("'%s' is too much; expected at most %d variants of under %d letters", name,
                        BENCH_MAX_VARIANTS, BENCH_NAME_BYTES);
    }
    variants->list[variants->count] = variant;
    snprintf(variants->results[variants->count].name, BENCH_NAME_BYTES, "%s", name);
    return variants->count++;
}

static void add_variant(bench_variants *variants, const char *name)
{
    for (int w = 0; w < BENCH_WORKLOAD_COUNT; w++) {
        const bench_workload *workload = bench_workloads[w];
        for (int i = 0; workload->keys && i < workload->case_count; i++) {
            char unchanged[BENCH_NAME_BYTES];
            const int length = snprintf(unchanged, sizeof unchanged, "%s.%s:", workload->name,
                                        workload->case_names[i]);
            if (strncasecmp(name, unchanged, length) == 0) {
                bench_variant variant = {workload, i, variants->count};
                variant.neighbour = add_once(variants, unchanged, variant);
                variant.shape = bench_parse_shape(name + length, workload->keys);
                add_once(variants, name, variant);
                return;
            }
        }
    }
    cli_usage_error("'%s' names no case that has variants; 'tileproc bench --list survey' has "
                    "examples",
                    name);
}

bool bench_add_variants(bench_variants *variants, const char *name)
{
    if (strchr(name, ':')) {
        add_variant(variants, name);
        return true;
    }
    const bool is_survey = strcasecmp(name, "survey") == 0;
    for (const char *const *each = bench_survey; is_survey && *each; each++) {
        add_variant(variants, *each);
    }
    return is_survey;
}

static tp_status run_variant(const bench_variant *variant, bench_options options,
                             bench_result *result, tp_error *error)
{
    const bench_workload *workload = variant->workload;
    bench_result cases[BENCH_MAX_CASES] = {0};
    bench_scene scene = {0};
    options.shape = variant->shape;
    cases[variant->which] = *result;
    cases[variant->which].wanted = true;
    tp_status status = workload->scene ? bench_make_wall(workload, &options, &scene, error) : TP_OK;
    status = status ? status : workload->run(workload, &options, &scene, cases, error);
    bench_scene_free(&scene);
    *result = cases[variant->which];
    return status;
}

tp_status bench_run_variants(bench_variants *variants, const bench_options *options,
                             tp_error *error)
{
    tp_status status = TP_OK;
    for (int i = 0; status == TP_OK && i < variants->count; i++) {
        bench_result *result = &variants->results[i];
        const bench_result *neighbour = &variants->results[variants->list[i].neighbour];
        status = run_variant(&variants->list[i], *options, result, error);
        result->neighbour_ms = neighbour->median_ms * (result->work / neighbour->work);
    }
    return status;
}
