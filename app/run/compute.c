#include "app/run/compute.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "app/run/occlusion.h"
#include "app/run/outputs.h"
#include "app/run/preview.h"

/* Less may be false matches. */
static const float max_outside_share = 0.03f;

tp_status run_measure_settings(run_state *run, tp_error *error)
{
    return tp_measure_settings(run->ctx, run->inputs.views, &run->results.settings, error);
}

static bool needs_disparity(const run_request *request, bool per_pixel)
{
    for (int i = 0; i < RUN_OUTPUT_COUNT; i++) {
        const run_output_kind *kind = &run_output_kinds[i];
        if (request->outputs[i] && (per_pixel ? kind->uses_pixels : kind->needs_disparity)) {
            return true;
        }
    }
    return false;
}

const value_map *run_finest_disparity(const run_results *results)
{
    return results->pixel_disparity.values ? &results->pixel_disparity
                                           : &results->tiles[RUN_PAGE_DISPARITY];
}

__attribute__((format(printf, 2, 3))) static void warn(run_results *results, const char *format,
                                                       ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(results->warnings[results->warning_count++], sizeof *results->warnings, format,
              arguments);
    va_end(arguments);
}

static void add_warnings(const run_state *run, run_results *results)
{
    const value_map *tiles = &results->tiles[RUN_PAGE_DISPARITY];
    const tp_match_report *match = &results->match;
    const size_t count = value_map_count(tiles);
    const double unknown_share = value_map_unknown_share(tiles);
    if (match->outside_share > max_outside_share) {
        warn(
            results,
            "%.0f%% of the scene lies outside the range %g:%g and is unknown: give a wider --range",
            100 * match->outside_share, match->searched.min_px, match->searched.max_px);
    }
    if (unknown_share - match->outside_share > 0.5) {
        warn(results,
             "most tiles are unknown: the scene may lack detail or lie outside the range, or the "
             "images may not fit the cameras' positions");
    }
    size_t negative = 0;
    for (size_t i = 0; i < count; i++) {
        negative += tiles->values[i] < -1.0f;
    }
    const run_inputs *inputs = &run->inputs;
    const bool is_plain_pair = !inputs->scene.rig_path && !run->request.position_count;
    if (is_plain_pair && !inputs->scene.has_range &&
        negative > 0.9 * (1.0 - unknown_share) * count) {
        warn(results, "nearly all disparities are negative: the left image should come first");
    }
}

static tp_status search(run_state *run, tp_error *error)
{
    run_results *results = &run->results;
    const tp_rig *rig = &run->inputs.rig;
    const tp_scene_file *scene = &run->inputs.scene;
    tp_status status = TP_OK;
    if (needs_disparity(&run->request, true)) {
        status = value_map_create(rig->width, rig->height, NAN, &results->pixel_disparity, error);
        status = status ? status
                        : value_map_create(rig->width, rig->height, 0, &results->pixel_confidence,
                                           error);
    }
    const tp_match_job job = {.views = run->inputs.views,
                              .settings = &results->settings,
                              .range = scene->has_range ? &scene->range : NULL,
                              .keep_misalignment = run->request.no_align,
                              .disparity_px = results->tiles[RUN_PAGE_DISPARITY].values,
                              .sigma_px = results->tiles[RUN_PAGE_SIGMA].values,
                              .strength = results->tiles[RUN_PAGE_STRENGTH].values,
                              .foreground_px = results->tiles[RUN_PAGE_FOREGROUND].values,
                              .background_px = results->tiles[RUN_PAGE_BACKGROUND].values,
                              .pixel_disparity_px = results->pixel_disparity.values,
                              .pixel_confidence = results->pixel_confidence.values,
                              .report = &results->match};
    status = status ? status : tp_match(run->ctx, &job, error);
    if (status == TP_OK) {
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
    if (!request->has_disparity &&
        (inputs->rig.camera_count == 1 || !needs_disparity(request, false))) {
        return TP_OK;
    }
    tp_status status = TP_OK;
    for (int page = 0; status == TP_OK && page < RUN_PAGE_COUNT; page++) {
        status = page == RUN_PAGE_DISPARITY && request->has_disparity
                     ? value_map_copy(&inputs->given_disparity, &results->tiles[page], error)
                     : tile_map_create(&inputs->rig, NAN, &results->tiles[page], error);
    }
    if (status == TP_OK && !request->has_disparity) {
        status = search(run, error);
    }
    if (status == TP_OK && request->outputs[RUN_PREVIEW]) {
        status = preview_measure(run_finest_disparity(results), &results->preview_scale, error);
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
static tp_status fill_disparity(const run_results *results, value_map *filled, tp_error *error)
{
    const tp_status status = value_map_copy(&results->tiles[RUN_PAGE_DISPARITY], filled, error);
    const float nearest_zero =
        fminf(fmaxf(0.0f, results->match.searched.min_px), results->match.searched.max_px);
    return status == TP_OK ? tile_map_fill(filled, nearest_zero, error) : status;
}

static tp_status finish_texture(run_state *run, tp_error *error)
{
    const tp_rig *rig = &run->inputs.rig;
    run_results *results = &run->results;
    const size_t pixels = (size_t)rig->width * rig->height;
    float *texture = results->arrays[TP_OUTPUT_TEXTURE];
    results->rgba = malloc(4 * pixels);
    if (!results->rgba) {
        return tp_fail(error, TP_ERR_MEMORY, "out of memory for a texture of %dx%d pixels",
                       rig->width, rig->height);
    }
    results->tone = tone_measure(rig, run->inputs.views[0].type, texture);
    if (results->pixel_disparity.values) {
        const occlusion_maps maps = {&results->tiles[RUN_PAGE_DISPARITY], &results->pixel_disparity,
                                     &results->pixel_confidence};
        occlusion_mark(rig, &maps, texture + tp_sensor_colours(rig->sensor) * pixels);
    }
    tone_apply(&results->tone, rig, texture, results->rgba);
    return TP_OK;
}

tp_status run_process(run_state *run, tp_error *error)
{
    const run_request *request = &run->request;
    run_results *results = &run->results;
    tp_job own_views = {.views = run->inputs.views, .settings = &results->settings};
    tp_job lined_up = own_views;
    lined_up.pairs = request->pair_count ? request->pairs : NULL;
    lined_up.pair_count = request->pair_count;
    lined_up.alignment = results->has_searched ? &results->match.alignment : NULL;
    lined_up.radius = request->radius;

    value_map filled = {0};
    tp_status status =
        results->tiles[RUN_PAGE_DISPARITY].values ? fill_disparity(results, &filled, error) : TP_OK;
    lined_up.tile_disparity_px = filled.values;
    if (status == TP_OK) {
        const run_output user = request->outputs[RUN_POINTS] ? RUN_POINTS : RUN_TEXTURE;
        status = add_output(run, &lined_up, user, TP_OUTPUT_TEXTURE, error);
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
    if (status == TP_OK && results->arrays[TP_OUTPUT_TEXTURE]) {
        status = finish_texture(run, error);
    }
    value_map_free(&filled);
    return status;
}

void run_results_free(run_results *results)
{
    for (int i = 0; i < TP_OUTPUT_COUNT; i++) {
        free(results->arrays[i]);
    }
    for (int i = 0; i < RUN_PAGE_COUNT; i++) {
        value_map_free(&results->tiles[i]);
    }
    value_map_free(&results->pixel_confidence);
    value_map_free(&results->pixel_disparity);
    free(results->rgba);
}
