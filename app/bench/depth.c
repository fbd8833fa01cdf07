/* The workloads of tp_match(): 256 disparities with the default settings, from images in device
 * memory to maps in device memory. */
#include <math.h>
#include <stdint.h>
#include <stdlib.h>

#include "app/bench/depth_checks.h"
#include "app/run/tile_map.h"

enum { MAX_DISPARITY_PX = 255, STANDARD_WIDTH = 2592 };

/* The most pixels times disparities that are searched: see docs/depth.md. */
static const double most_cells = 72e6;

/* Pixels have the first two, with their confidence as the weight. */
enum { DISPARITY, WEIGHT, SIGMA, FOREGROUND, BACKGROUND, MAP_COUNT };

typedef struct trial {
    bool is_per_pixel;
    bench_scene *scene;
    value_map truth;
    tp_context *ctx;
    void *pixels, *maps[MAP_COUNT]; /* On the device. */
    size_t buffer_bytes;
    tp_image views[TP_MAX_CAMERAS];
    tp_settings settings;
    tp_range range;
    tp_match_report report;
    tp_match_job job;
} trial;

static tp_status create_buffer(trial *run, size_t bytes, void **buffer, tp_error *error)
{
    run->buffer_bytes += bytes;
    return tp_buffer_create(run->ctx, TP_MEMORY_DEVICE, bytes, buffer, error);
}

/* The pair is 8-bit, as its peers' input is; the quad is float32, as for the four stages. */
static tp_status upload_views(trial *run, tp_error *error)
{
    bench_scene *scene = run->scene;
    const tp_pixel_type type =
        bench_value(&scene->shape, BENCH_TYPE, run->is_per_pixel ? TP_PIXEL_U8 : TP_PIXEL_F32);
    bench_scene_narrow(scene, type);
    const size_t bytes = scene->rig.camera_count * scene->view_floats * tp_sample_bytes(type);
    tp_status status = create_buffer(run, bytes, &run->pixels, error);
    status = status ? status : tp_copy(run->ctx, run->pixels, scene->pixels, bytes, error);
    if (status == TP_OK) {
        bench_scene_views(scene, run->pixels, type, run->views);
    }
    if (!scene->is_needed_later) {
        free(scene->pixels);
        scene->pixels = NULL;
    }
    return status;
}

static tp_status prepare_job(trial *run, double scale, tp_error *error)
{
    const size_t count = value_map_count(&run->truth);
    tp_status status = upload_views(run, error);
    status = status ? status : tp_measure_settings(run->ctx, run->views, &run->settings, error);
    for (int i = 0; status == TP_OK && i < (run->is_per_pixel ? SIGMA : MAP_COUNT); i++) {
        status = create_buffer(run, count * sizeof(float), &run->maps[i], error);
        status = status ? status : bench_poison(run->ctx, run->maps[i], count, error);
    }
    run->range = (tp_range){0.0f, (float)(MAX_DISPARITY_PX * scale)};
    tp_match_job *job = &run->job;
    *job =
        (tp_match_job){.views = run->views,
                       .settings = run->scene->shape.values[BENCH_MEASURE] ? NULL : &run->settings,
                       .range = &run->range,
                       .sigma_px = run->maps[SIGMA],
                       .foreground_px = run->maps[FOREGROUND],
                       .background_px = run->maps[BACKGROUND],
                       .report = &run->report};
    *(run->is_per_pixel ? &job->pixel_disparity_px : &job->disparity_px) = run->maps[DISPARITY];
    *(run->is_per_pixel ? &job->pixel_confidence : &job->strength) = run->maps[WEIGHT];
    return status;
}

/* One for each camera's pixel, and for each disparity of each pixel that is searched. */
static void set_work(const trial *run, bench_result *result)
{
    const tp_rig *rig = &run->scene->rig;
    const double pixels = (double)rig->width * rig->height;
    double cells = pixels * (run->range.max_px + 1);
    while (cells > most_cells) {
        cells /= 8;
    }
    bench_set_work(result, "pixel", pixels, rig->camera_count * (1 + cells / pixels));
}

static tp_status match(tp_context *ctx, const void *job, tp_error *error)
{
    return tp_match(ctx, job, error);
}

static tp_status download_maps(const trial *run, value_map *maps, tp_error *error)
{
    const value_map *truth = &run->truth;
    tp_status status = TP_OK;
    for (int i = 0; status == TP_OK && i < MAP_COUNT && run->maps[i]; i++) {
        status = value_map_create(truth->columns, truth->rows, NAN, &maps[i], error);
        status = status ? status
                        : tp_copy(run->ctx, maps[i].values, run->maps[i],
                                  value_map_count(truth) * sizeof(float), error);
    }
    return status;
}

static void release_backend(trial *run)
{
    for (int i = 0; i < MAP_COUNT; i++) {
        tp_buffer_destroy(run->ctx, run->maps[i]);
    }
    tp_buffer_destroy(run->ctx, run->pixels);
    tp_context_destroy(run->ctx);
}

static tp_status run_depth(const bench_workload *workload, const bench_options *options,
                           bench_scene *scene, bench_result *result, tp_error *error)
{
    trial run = {.is_per_pixel = workload == &bench_pair_depth, .scene = scene};
    const value_map *truth = &run.truth;
    value_map maps[MAP_COUNT] = {0};
    const double scale =
        scene->is_wall ? (double)scene->rig.width / STANDARD_WIDTH : options->scale;
    tp_status status = value_map_copy(&scene->disparity, &run.truth, error);
    if (status == TP_OK && !run.is_per_pixel) {
        status = tile_map_sample(&run.truth, error);
    }
    status = status ? status : tp_context_create(&scene->rig, &options->backend, &run.ctx, error);
    bench_scene_release_rig(scene);
    if (status != TP_OK) {
        goto cleanup;
    }
    status = prepare_job(&run, scale, error);
    status =
        status ? status : bench_time(run.ctx, options->repeats, match, &run.job, result, error);
    result->memory_bytes = run.buffer_bytes + tp_context_bytes(run.ctx);
    set_work(&run, result);
    status = status ? status : download_maps(&run, maps, error);
    release_backend(&run);
    if (status == TP_OK && run.is_per_pixel) {
        status = bench_check_pixels(&maps[DISPARITY], &maps[WEIGHT], truth, scale, !scene->is_wall,
                                    result, error);
    } else if (status == TP_OK) {
        status = bench_check_tiles(&maps[DISPARITY], &maps[SIGMA], &maps[WEIGHT], truth, scale,
                                   result, error);
    }
cleanup:
    for (int i = 0; i < MAP_COUNT; i++) {
        value_map_free(&maps[i]);
    }
    value_map_free(&run.truth);
    return status ? tp_fail(error, status, "%s: %s", result->name, error->message) : TP_OK;
}

static const char *const depth_name[] = {"depth"};
static const char *const tiles_name[] = {"tiles"};

/* On an NVIDIA H100 80GB HBM3 with CUDA 13.0: libSGM of July 2024 with 4 paths and sub-pixel
 * output, and one measuring pass of Elphel's tile_processor_gpu of November 2022. */
static const double libsgm_ms[] = {6.8};
static const double elphel_ms[] = {4.4};

#define MATCH(names)                                                                               \
    .truth = BENCH_TRUE_DISPARITY, .case_count = 1, .case_names = (names), .run = run_depth
#define KEYS .keys = BENCH_KEYS(BENCH_CAMERAS, BENCH_MEASURE)

const bench_workload bench_pair_depth = {"pair", "pair", MATCH(depth_name), KEYS,
                                         .peer_ms = libsgm_ms};
const bench_workload bench_quad_tiles = {"quad", "quad", MATCH(tiles_name), KEYS,
                                         .peer_ms = elphel_ms};
const bench_workload bench_distorted_tiles = {"quad.distorted", "quad.distorted",
                                              MATCH(tiles_name)};
const bench_workload bench_levels_tiles = {"quad.levels", "quad.distorted", MATCH(tiles_name),
                                           .without_maps = true};
const bench_workload bench_resampled_tiles = {"quad.resampled", "quad.resampled",
                                              MATCH(tiles_name)};
