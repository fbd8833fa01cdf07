#include "app/run/report.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include <cjson/cJSON.h>

#include "app/run/misalignment.h"

enum { REPORT_VERSION = 1 };

/* A place in the report. cJSON accepts NULL everywhere, so running out of memory is noted once. */
typedef struct node {
    cJSON *json;
    bool *failed;
} node;

/* `key` is NULL in an array. */
static node add(node parent, const char *key, cJSON *value)
{
    const bool added = key ? cJSON_AddItemToObjectCS(parent.json, key, value)
                           : cJSON_AddItemToArray(parent.json, value);
    if (!added) {
        cJSON_Delete(value);
        *parent.failed = true;
    }
    return (node){added ? value : NULL, parent.failed};
}

static void add_text(node parent, const char *key, const char *text)
{
    add(parent, key, text ? cJSON_CreateString(text) : cJSON_CreateNull());
}

static void add_integer(node parent, const char *key, int value)
{
    add(parent, key, cJSON_CreateNumber(value));
}

/* With the fewest digits that read back as the same float: 0.1, not 0.10000000149011612. */
static void add_float(node parent, const char *key, float value)
{
    char text[32];
    int digits = FLT_DIG;
    do {
        snprintf(text, sizeof text, "%.*g", digits, value);
    } while (strtof(text, NULL) != value && ++digits <= FLT_DECIMAL_DIG);
    add(parent, key, cJSON_CreateNumber(strtod(text, NULL)));
}

static void add_floats(node parent, const char *key, const float *values, int count)
{
    const node list = add(parent, key, cJSON_CreateArray());
    for (int i = 0; i < count; i++) {
        add_float(list, NULL, values[i]);
    }
}

static void add_range(node parent, const char *key, const tp_range *range)
{
    if (range) {
        add_floats(parent, key, (const float[]){range->min_px, range->max_px}, 2);
    } else {
        add(parent, key, cJSON_CreateNull());
    }
}

static void add_inputs(node root, const run_inputs *inputs)
{
    const node files = add(root, "inputs", cJSON_CreateObject());
    add_text(files, "scene", inputs->scene_path);
    add_text(files, "rig", inputs->scene.rig_path);
    const char *paths[TP_MAX_CAMERAS];
    for (int i = 0; i < inputs->scene.image_count; i++) {
        paths[i] = inputs->scene.images[i].path;
    }
    add(files, "images", cJSON_CreateStringArray(paths, inputs->scene.image_count));
    add_text(files, "pixel_type", run_pixel_type_name(inputs->views[0].type));
}

static void add_metric(node view, const metric_view *metric)
{
    const tp_metric *camera = &metric->camera;
    const double *centre = camera->principal_point_px;
    add_float(view, "focal_length_px", camera->focal_length_px);
    add_float(view, "baseline_m", camera->baseline_m);
    add_float(view, "disparity_offset_px", camera->disparity_offset_px);
    add_floats(view, "principal_point_px", (const float[]){centre[0], centre[1]}, 2);
    add_floats(view, "position_m", (const float[]){metric->position_m[0], metric->position_m[1]},
               2);
}

static void add_rig(node root, const run_inputs *inputs)
{
    const tp_rig *rig = &inputs->rig;
    const node view = add(root, "reference", cJSON_CreateObject());
    if (inputs->reference >= 0) {
        add_integer(view, "view", inputs->reference);
    } else {
        add_text(view, "view", inputs->reference == TP_REFERENCE_CENTRE ? "centre" : "origin");
    }
    add_integer(view, "width", rig->width);
    add_integer(view, "height", rig->height);
    if (run_is_metric(inputs)) {
        add_metric(view, &inputs->metric);
    }

    add_text(root, "sensor", tp_sensor_name(rig->sensor));
    const node cameras = add(root, "cameras", cJSON_CreateArray());
    for (int i = 0; i < rig->camera_count; i++) {
        const tp_camera *camera = &rig->cameras[i];
        const node entry = add(cameras, NULL, cJSON_CreateObject());
        add_text(entry, "name", inputs->rig_file.camera_names[i]);
        add_floats(entry, "position", (const float[]){camera->u, camera->v}, 2);
        const bool is_corrected = camera->kernels.spectra || camera->kernels.offsets;
        add_text(entry, "kernels", is_corrected ? inputs->rig_file.kernel_paths[i] : NULL);
    }
}

static void add_settings(node root, const tp_settings *settings, int colours)
{
    const node list = add(root, "settings", cJSON_CreateObject());
    add_float(list, "noise", settings->noise);
    add_float(list, "contrast", settings->contrast);
    add(list, "demosaic", cJSON_CreateBool(settings->demosaic));
    add_floats(list, "image_variance", settings->image_variance, colours);
    add(list, "correlate_luma", cJSON_CreateBool(settings->correlate_luma));
    add_floats(list, "correlation_weights", settings->correlation_weights, colours);
    add_float(list, "red_blue_variance", settings->red_blue_variance);
    add(list, "remove_mean", cJSON_CreateBool(settings->remove_mean));
    add_float(list, "fat_zero", settings->fat_zero);
    add_float(list, "correlation_variance", settings->correlation_variance);
    add_floats(list, "texture_weights", settings->texture_weights, colours);
    add_float(list, "diff_sigma", settings->diff_sigma);
    add_float(list, "shot_floor", settings->shot_floor);
    add_float(list, "unit_baseline", settings->unit_baseline);
    add(list, "remove_dust", cJSON_CreateBool(settings->remove_dust));
}

static void add_tiles(node root, const run_state *run)
{
    const run_request *request = &run->request;
    const run_results *results = &run->results;
    const value_map *map = &results->tiles[RUN_PAGE_DISPARITY];
    const node tiles = add(root, "tiles", cJSON_CreateObject());
    add_integer(tiles, "columns", map->columns);
    add_integer(tiles, "rows", map->rows);
    add_range(tiles, "searched_px", results->has_searched ? &results->match.searched : NULL);
    if (request->has_disparity && !request->disparity_path) {
        add_float(tiles, "given", request->disparity_px);
    } else {
        add_text(tiles, "given", request->disparity_path);
    }
    add_float(tiles, "unknown_share", value_map_unknown_share(map));
    if (results->has_searched) {
        add_float(tiles, "outside_share", results->match.outside_share);
    }
}

static void add_alignment(node root, const run_state *run)
{
    const node cameras = add(root, "misalignment", cJSON_CreateArray());
    for (int i = 0; i < run->inputs.rig.camera_count; i++) {
        const tp_camera_alignment *terms = &run->results.match.alignment.cameras[i];
        const misalignment size = misalignment_measure(terms);
        const node entry = add(cameras, NULL, cJSON_CreateObject());
        add_floats(entry, "x_px", terms->x, TP_ALIGNMENT_TERMS);
        add_floats(entry, "y_px", terms->y, TP_ALIGNMENT_TERMS);
        add_float(entry, "rms_px", size.rms_px);
        add_float(entry, "largest_px", size.largest_px);
    }
}

static void add_correlation(node root, const run_request *request)
{
    const node correlation = add(root, "correlation", cJSON_CreateObject());
    add_integer(correlation, "radius", request->radius);
    const node pairs = add(correlation, "pairs", cJSON_CreateArray());
    for (int i = 0; i < request->pair_count; i++) {
        const int cameras[] = {request->pairs[i].first, request->pairs[i].second};
        add(pairs, NULL, cJSON_CreateIntArray(cameras, 2));
    }
}

static void add_outputs(node root, const run_state *run)
{
    const run_results *results = &run->results;
    if (results->rgba) {
        const node texture = add(root, "texture", cJSON_CreateObject());
        add_float(texture, "black", results->tone.black);
        add_float(texture, "white", results->tone.white);
        add_text(texture, "curve", results->tone.srgb ? "sRGB" : "linear");
    }
    if (run->request.outputs[RUN_CORRELATION]) {
        add_correlation(root, &run->request);
    }
    if (run->request.outputs[RUN_PREVIEW]) {
        add_range(add(root, "preview", cJSON_CreateObject()), "scale_px", &results->preview_scale);
    }
    const node files = add(root, "files", cJSON_CreateArray());
    for (int i = 0; i < run->file_count; i++) {
        add_text(files, NULL, run->files[i].name);
    }
}

static void add_times(node root, const double *stage_ms)
{
    static const char *const names[RUN_STAGE_COUNT] = {
        [RUN_STAGE_READ] = "read",         [RUN_STAGE_SETUP] = "setup",
        [RUN_STAGE_SETTINGS] = "settings", [RUN_STAGE_MATCH] = "match",
        [RUN_STAGE_PROCESS] = "process",   [RUN_STAGE_WRITE] = "write"};
    const node times = add(root, "times_ms", cJSON_CreateObject());
    for (int i = 0; i < RUN_STAGE_COUNT; i++) {
        add_float(times, names[i], round(stage_ms[i] * 100) / 100);
    }
}

static void add_report(node root, const run_state *run)
{
    const run_results *results = &run->results;
    add_text(root, "format", "tileproc-report");
    add_integer(root, "version", REPORT_VERSION);
    add_text(root, "tileproc_version", tp_version());
    add_text(root, "backend", tp_context_backend(run->ctx) == TP_BACKEND_CUDA ? "cuda" : "cpu");
    add_text(root, "device", tp_context_device(run->ctx));
    add_inputs(root, &run->inputs);
    add_rig(root, &run->inputs);
    add_settings(root, &results->settings, tp_sensor_colours(run->inputs.rig.sensor));
    if (results->tiles[RUN_PAGE_DISPARITY].values) {
        add_tiles(root, run);
    }
    if (results->pixel_disparity.values) {
        add_float(add(root, "pixels", cJSON_CreateObject()), "unknown_share",
                  value_map_unknown_share(&results->pixel_disparity));
    }
    if (results->has_searched && !run->request.no_align) {
        add_alignment(root, run);
    }
    add_outputs(root, run);
    const node warnings = add(root, "warnings", cJSON_CreateArray());
    for (int i = 0; i < results->warning_count; i++) {
        add_text(warnings, NULL, results->warnings[i]);
    }
    add_times(root, run->stage_ms);
}

tp_status run_write_report(const run_state *run, tp_error *error)
{
    bool failed = false;
    const node root = {cJSON_CreateObject(), &failed};
    add_report(root, run);
    char *text = failed ? NULL : cJSON_Print(root.json);
    const tp_status status =
        text ? tp_write_json(run->folder, RUN_REPORT_NAME, text, error)
             : tp_fail(error, TP_ERR_MEMORY, "%s: out of memory", RUN_REPORT_NAME);
    cJSON_free(text);
    cJSON_Delete(root.json);
    return status;
}
