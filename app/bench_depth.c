/* The workloads of tp_match(): 256 disparities with the default settings, from images in device
 * memory to maps in device memory. */
#include <math.h>
#include <stdint.h>
#include <stdlib.h>

#include "app/bench_depth_checks.h"
#include "app/bench_scene.h"
#include "app/run/tile_map.h"

enum { MAX_DISPARITY_PX = 255 };

/* Pixels have the first two, with their confidence as the weight. */
enum { DISPARITY, WEIGHT, SIGMA, FOREGROUND, BACKGROUND, MAP_COUNT };

typedef struct trial {
    bool is_per_pixel;
    bench_scene scene;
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
    bench_scene *scene = &run->scene;
    const tp_pixel_type type = run->is_per_pixel ? TP_PIXEL_U8 : TP_PIXEL_F32;
    const size_t samples = scene->rig.camera_count * scene->view_floats;
    for (size_t i = 0; type == TP_PIXEL_U8 && i < samples; i++) {
        ((uint8_t *)scene->pixels)[i] = (uint8_t)scene->pixels[i];
    }
    const size_t bytes = samples * tp_sample_bytes(type);
    tp_status status = create_buffer(run, bytes, &run->pixels, error);
    status = status ? status : tp_copy(run->ctx, run->pixels, scene->pixels, bytes, error);
    if (status == TP_OK) {
        bench_scene_views(scene, run->pixels, type, run->views);
    }
    free(scene->pixels);
    scene->pixels = NULL;
    return status;
}

static tp_status prepare_job(trial *run, double scale, tp_error *error)
{
    const size_t count = run->is_per_pixel ? run->scene.view_floats : run->scene.tile_count;
    tp_status status = upload_views(run, error);
    status = status ? status : tp_measure_settings(run->ctx, run->views, &run->settings, error);
    for (int i = 0; status == TP_OK && i < (run->is_per_pixel ? SIGMA : MAP_COUNT); i++) {
        status = create_buffer(run, count * sizeof(float), &run->maps[i], error);
        status = status ? status : bench_poison(run->ctx, run->maps[i], count, error);
    }
    run->range = (tp_range){0.0f, (float)(MAX_DISPARITY_PX * scale)};
    tp_match_job *job = &run->job;
    *job = (tp_match_job){.views = run->views,
                          .settings = &run->settings,
                          .range = &run->range,
                          .sigma_px = run->maps[SIGMA],
                          .foreground_px = run->maps[FOREGROUND],
                          .background_px = run->maps[BACKGROUND],
                          .report = &run->report};
    *(run->is_per_pixel ? &job->pixel_disparity_px : &job->disparity_px) = run->maps[DISPARITY];
    *(run->is_per_pixel ? &job->pixel_confidence : &job->strength) = run->maps[WEIGHT];
    return status;
}

static tp_status match(tp_context *ctx, const void *job, tp_error *error)
{
    return tp_match(ctx, job, error);
}

static tp_status download_maps(const trial *run, value_map *maps, tp_error *error)
{
    const value_map *truth = &run->scene.disparity;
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
                           bench_result *result, tp_error *error)
{
    trial run = {.is_per_pixel = workload == &bench_pair_depth};
    const value_map *truth = &run.scene.disparity;
    value_map maps[MAP_COUNT] = {0};
    const double scale = options->scale;
    tp_status status =
        bench_scene_render(workload->name, scale, BENCH_TRUE_DISPARITY, &run.scene, error);
    if (status == TP_OK && !run.is_per_pixel) {
        status = tile_map_sample(&run.scene.disparity, error);
    }
    status =
        status ? status : tp_context_create(&run.scene.rig, &options->backend, &run.ctx, error);
    bench_scene_free_kernels(&run.scene);
    if (status != TP_OK) {
        goto cleanup;
    }
    status = prepare_job(&run, scale, error);
    status =
        status ? status : bench_time(run.ctx, options->repeats, match, &run.job, result, error);
    result->memory_bytes = run.buffer_bytes + tp_context_bytes(run.ctx);
    status = status ? status : download_maps(&run, maps, error);
    release_backend(&run);
    if (status == TP_OK && run.is_per_pixel) {
        status = bench_check_pixels(&maps[DISPARITY], &maps[WEIGHT], truth, scale, result, error);
    } else if (status == TP_OK) {
        status = bench_check_tiles(&maps[DISPARITY], &maps[SIGMA], &maps[WEIGHT], truth, scale,
                                   result, error);
    }
cleanup:
    for (int i = 0; i < MAP_COUNT; i++) {
        value_map_free(&maps[i]);
    }
    bench_scene_free(&run.scene);
    return status ? tp_fail(error, status, "%s: %s", result->name, error->message) : TP_OK;
}

static const char *const depth_name[] = {"depth"};
static const char *const tiles_name[] = {"tiles"};

/* On an NVIDIA H100 80GB HBM3 with CUDA 13.0: libSGM of July 2024 with 4 paths and sub-pixel
 * output, and one measuring pass of Elphel's tile_processor_gpu of November 2022. */
static const double libsgm_ms[] = {6.8};
static const double elphel_ms[] = {4.4};

const bench_workload bench_pair_depth = {"pair", 1, depth_name, libsgm_ms, run_depth};
const bench_workload bench_quad_tiles = {"quad", 1, tiles_name, elphel_ms, run_depth};
