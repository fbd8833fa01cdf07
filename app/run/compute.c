#include "app/run/compute.h"

#include <math.h>
#include <stdlib.h>

#include "app/run/outputs.h"
#include "app/run/preview.h"

tp_status run_measure_settings(run_state *run, tp_error *error)
{
    return tp_measure_settings(run->ctx, run->inputs.views, &run->results.settings, error);
}

static bool needs_disparity(const run_request *request)
{
    for (int i = 0; i < RUN_OUTPUT_COUNT; i++) {
        if (request->outputs[i] && run_output_kinds[i].needs_disparity) {
            return true;
        }
    }
    return false;
}

static void add_warnings(const run_state *run, run_results *results)
{
    const size_t count = tile_map_count(&results->disparity);
    const double unknown_share = tile_map_unknown_share(&results->disparity);
    if (unknown_share > 0.5) {
        results->warnings[results->warning_count++] =
            "most tiles are unknown: the scene may lack detail or lie outside the range, or the "
            "images may not fit the cameras' positions";
    }
    size_t negative = 0;
    for (size_t i = 0; i < count; i++) {
        negative += results->disparity.values[i] < -1.0f;
    }
    const run_inputs *inputs = &run->inputs;
    const bool is_plain_pair = !inputs->scene.rig_path && !run->request.position_count;
    if (is_plain_pair && !inputs->scene.has_range &&
        negative > 0.9 * (1.0 - unknown_share) * count) {
        results->warnings[results->warning_count++] =
            "nearly all disparities are negative: the left image should come first";
    }
}

static tp_status search(run_state *run, tp_error *error)
{
    run_results *results = &run->results;
    const tp_scene_file *scene = &run->inputs.scene;
    tp_match_report report;
    const tp_match_job job = {.views = run->inputs.views,
                              .settings = &results->settings,
                              .range = scene->has_range ? &scene->range : NULL,
                              .disparity_px = results->disparity.values,
                              .strength = results->strength.values,
                              .report = &report};
    const tp_status status = tp_match(run->ctx, &job, error);
    if (status == TP_OK) {
        results->searched = report.searched;
        results->has_searched = true;
        add_warnings(run, results);
    }
    return status;
}

tp_status run_match(run_state *run, tp_error *error)
{
    const run_request *request = &run->request;
    const run_inputs *inputs = &run->inputs;
    run_results *results = &run->results;
    if (!request->has_disparity && (inputs->rig.camera_count == 1 || !needs_disparity(request))) {
        return TP_OK;
    }
    tp_status status = request->has_disparity
                           ? tile_map_copy(&inputs->given_disparity, &results->disparity, error)
                           : tile_map_create(&inputs->rig, NAN, &results->disparity, error);
    if (status == TP_OK) {
        status = tile_map_create(&inputs->rig, NAN, &results->strength, error);
    }
    if (status == TP_OK && !request->has_disparity) {
        status = search(run, error);
    }
    if (status == TP_OK && request->outputs[RUN_PREVIEW]) {
        status = preview_measure(&results->disparity, &results->preview_scale, error);
    }
    return status;
}

static tp_status add_output(run_state *run, tp_job *job, run_output wanted, tp_output array,
                            tp_error *error)
{
    if (!run->request.outputs[wanted]) {
        return TP_OK;
    }
    const size_t bytes = tp_output_floats(run->ctx, job, array) * sizeof(float);
    job->outputs[array] = run->results.arrays[array] = malloc(bytes);
    if (!job->outputs[array]) {
        return tp_fail(error, TP_ERR_MEMORY, "out of memory: the output '%s' needs %.0f MB",
                       run_output_kinds[wanted].name, ceil(bytes / 1e6));
    }
    return TP_OK;
}

static tp_status process_if_wanted(tp_context *ctx, const tp_job *job, tp_error *error)
{
    for (int i = 0; i < TP_OUTPUT_COUNT; i++) {
        if (job->outputs[i]) {
            return tp_process(ctx, job, error);
        }
    }
    return TP_OK;
}

/* An unknown tile has no pixels to fuse, so it borrows a disparity from its neighbours. */
static tp_status fill_disparity(const run_results *results, tile_map *filled, tp_error *error)
{
    const tp_status status = tile_map_copy(&results->disparity, filled, error);
    const float nearest_zero =
        fminf(fmaxf(0.0f, results->searched.min_px), results->searched.max_px);
    return status == TP_OK ? tile_map_fill(filled, nearest_zero, error) : status;
}

tp_status run_process(run_state *run, tp_error *error)
{
    const run_request *request = &run->request;
    run_results *results = &run->results;
    tp_job own_views = {.views = run->inputs.views, .settings = &results->settings};
    tp_job lined_up = own_views;
    lined_up.pairs = request->pair_count ? request->pairs : NULL;
    lined_up.pair_count = request->pair_count;
    lined_up.radius = request->radius;

    tile_map filled = {0};
    tp_status status = results->disparity.values ? fill_disparity(results, &filled, error) : TP_OK;
    lined_up.tile_disparity_px = filled.values;
    if (status == TP_OK) {
        status = add_output(run, &lined_up, RUN_TEXTURE, TP_OUTPUT_TEXTURE, error);
    }
    if (status == TP_OK) {
        status = add_output(run, &lined_up, RUN_CORRELATION, TP_OUTPUT_CORRELATION, error);
    }
    if (status == TP_OK) {
        tp_job *job = results->has_searched ? &own_views : &lined_up;
        status = add_output(run, job, RUN_CAMERAS, TP_OUTPUT_IMAGES, error);
    }
    if (status == TP_OK) {
        status = process_if_wanted(run->ctx, &lined_up, error);
    }
    if (status == TP_OK) {
        status = process_if_wanted(run->ctx, &own_views, error);
    }
    if (status == TP_OK && request->outputs[RUN_TEXTURE]) {
        results->tone = tone_measure(&run->inputs.rig, run->inputs.views[0].type,
                                     results->arrays[TP_OUTPUT_TEXTURE]);
    }
    tile_map_free(&filled);
    return status;
}

void run_results_free(run_results *results)
{
    for (int i = 0; i < TP_OUTPUT_COUNT; i++) {
        free(results->arrays[i]);
    }
    tile_map_free(&results->strength);
    tile_map_free(&results->disparity);
}
