/* The workloads of the four stages: a built-in scene as float32, with a kernel at every node and
 * every tile at its true disparity; every pair at 9x9; images and the overlap-added texture. */
#include <stdlib.h>

#include "app/bench/stage_checks.h"

/* The transfers come last, the smaller first, since a context keeps its copies of host buffers. */
enum {
    ALL,
    CORRELATE,
    STAGE_CONVERT,
    STAGE_INVERSE,
    STAGE_CORRELATE,
    STAGE_TEXTURE,
    CORRELATE_TRANSFERS,
    ALL_TRANSFERS,
    CASE_COUNT,
    FUSED_CASE_COUNT = CORRELATE + 1
};

static const char *const case_names[CASE_COUNT] = {
    [ALL] = "all",
    [CORRELATE] = "correlate",
    [STAGE_CONVERT] = "stage.convert",
    [STAGE_INVERSE] = "stage.inverse",
    [STAGE_CORRELATE] = "stage.correlate",
    [STAGE_TEXTURE] = "stage.texture",
    [CORRELATE_TRANSFERS] = "correlate.transfers",
    [ALL_TRANSFERS] = "all.transfers",
};

enum {
    SPECTRA = 1 << TP_OUTPUT_SPECTRA,
    IMAGES = 1 << TP_OUTPUT_IMAGES,
    CORRELATION = 1 << TP_OUTPUT_CORRELATION,
    TEXTURE = 1 << TP_OUTPUT_TEXTURE,
};

typedef struct recipe {
    int outputs;
    bool from_spectra;
    tp_memory memory;
} recipe;

static const recipe recipes[CASE_COUNT] = {
    [ALL] = {.outputs = IMAGES | CORRELATION | TEXTURE},
    [CORRELATE] = {.outputs = CORRELATION},
    [STAGE_CONVERT] = {.outputs = SPECTRA},
    [STAGE_INVERSE] = {.outputs = IMAGES, .from_spectra = true},
    [STAGE_CORRELATE] = {.outputs = CORRELATION, .from_spectra = true},
    [STAGE_TEXTURE] = {.outputs = TEXTURE, .from_spectra = true},
    [CORRELATE_TRANSFERS] = {.outputs = CORRELATION, .memory = TP_MEMORY_PINNED},
    [ALL_TRANSFERS] = {.outputs = IMAGES | CORRELATION | TEXTURE, .memory = TP_MEMORY_PINNED},
};

typedef struct buffer {
    float *floats;
    size_t bytes;
} buffer;

/* A case's buffers: its outputs under their own numbers, then its inputs. */
enum { PIXELS = TP_OUTPUT_COUNT, DISPARITY, STORED_SPECTRA, BUFFER_COUNT };

typedef struct trial {
    tp_context *ctx;
    const bench_scene *scene;
    const bench_reference *reference;
    recipe recipe;
    tp_pixel_type type;
    buffer buffers[BUFFER_COUNT];
    tp_image views[TP_MAX_CAMERAS];
    tp_job job;
} trial;

/* A copy of `content`, or NaN throughout if that is NULL. */
static tp_status create_buffer(trial *run, int index, size_t bytes, const void *content,
                               tp_error *error)
{
    void *memory = NULL;
    const tp_status status = tp_buffer_create(run->ctx, run->recipe.memory, bytes, &memory, error);
    if (status != TP_OK) {
        return status;
    }
    run->buffers[index] = (buffer){memory, bytes};
    return content ? tp_copy(run->ctx, memory, content, bytes, error)
                   : bench_poison(run->ctx, memory, bytes / sizeof(float), error);
}

static void destroy_buffer(trial *run, int index)
{
    tp_buffer_destroy(run->ctx, run->buffers[index].floats);
    run->buffers[index] = (buffer){0};
}

/* Replaces the job's images with their spectra. */
static tp_status store_spectra(trial *run, tp_error *error)
{
    tp_job convert = run->job;
    tp_status status = create_buffer(
        run, STORED_SPECTRA,
        sizeof(float) * tp_output_floats(run->ctx, &convert, TP_OUTPUT_SPECTRA), NULL, error);
    convert.outputs[TP_OUTPUT_SPECTRA] = run->buffers[STORED_SPECTRA].floats;
    status = status ? status : tp_process(run->ctx, &convert, error);
    status = status ? status : tp_wait(run->ctx, error);
    destroy_buffer(run, PIXELS);
    run->job.views = NULL;
    run->job.spectra = run->buffers[STORED_SPECTRA].floats;
    return status;
}

static tp_status prepare_job(trial *run, tp_error *error)
{
    const bench_scene *scene = run->scene;
    const size_t view_bytes = scene->view_floats * tp_sample_bytes(run->type);
    tp_status status =
        create_buffer(run, PIXELS, scene->rig.camera_count * view_bytes, scene->pixels, error);
    if (status == TP_OK) {
        bench_scene_views(scene, run->buffers[PIXELS].floats, run->type, run->views);
        status = create_buffer(run, DISPARITY, sizeof(float) * scene->tile_count,
                               scene->tile_disparity_px, error);
    }
    run->job = (tp_job){.views = run->views,
                        .settings = &run->reference->settings,
                        .tiles = run->reference->tiles,
                        .tile_count = run->reference->tile_count,
                        .tile_disparity_px = run->buffers[DISPARITY].floats,
                        .radius = scene->shape.values[BENCH_RADIUS]};
    if (scene->shape.values[BENCH_MEASURE] && !run->recipe.from_spectra) {
        run->job.settings = NULL;
    }
    if (status == TP_OK && run->recipe.from_spectra) {
        status = store_spectra(run, error);
    }
    for (tp_output output = 0; status == TP_OK && output < TP_OUTPUT_COUNT; output++) {
        if (run->recipe.outputs & 1 << output) {
            status = create_buffer(run, output,
                                   sizeof(float) * tp_output_floats(run->ctx, &run->job, output),
                                   NULL, error);
            run->job.outputs[output] = run->buffers[output].floats;
        }
    }
    return status;
}

static tp_status process(tp_context *ctx, const void *job, tp_error *error)
{
    return tp_process(ctx, job, error);
}

/* A GPU's pinned buffers are the host's memory, and the context counts its own copies of them. */
static size_t backend_bytes(const trial *run)
{
    size_t bytes = tp_context_bytes(run->ctx);
    if (run->recipe.memory == TP_MEMORY_DEVICE || tp_context_backend(run->ctx) == TP_BACKEND_CPU) {
        for (int i = 0; i < BUFFER_COUNT; i++) {
            bytes += run->buffers[i].bytes;
        }
    }
    return bytes;
}

static tp_status check_output(const trial *run, tp_output output, bench_result *result,
                              tp_error *error)
{
    const buffer *written = &run->buffers[output];
    if (run->recipe.memory == TP_MEMORY_PINNED || tp_context_backend(run->ctx) == TP_BACKEND_CPU) {
        return bench_check_output(run->scene, run->reference, output, written->floats, result,
                                  error);
    }
    const size_t bytes = written->bytes;
    float *copy = malloc(bytes);
    if (!copy) {
        return tp_fail(error, TP_ERR_MEMORY, "out of memory for %zu bytes of results", bytes);
    }
    tp_status status = tp_copy(run->ctx, copy, written->floats, bytes, error);
    status = status ? status
                    : bench_check_output(run->scene, run->reference, output, copy, result, error);
    free(copy);
    return status;
}

/* One for each plane that is transformed, and for each pair that is compared. */
static int work_per_tile(const tp_rig *rig, recipe wanted)
{
    const int planes = rig->camera_count * tp_sensor_colours(rig->sensor);
    const int pairs = rig->camera_count * (rig->camera_count - 1) / 2;
    return (wanted.from_spectra ? 0 : planes) + (wanted.outputs & (IMAGES | TEXTURE) ? planes : 0) +
           (wanted.outputs & CORRELATION ? pairs : 0) + (wanted.outputs & TEXTURE ? pairs : 0);
}

static tp_status run_case(trial *run, int repeats, bench_result *result, tp_error *error)
{
    tp_status status = prepare_job(run, error);
    status = status ? status : bench_time(run->ctx, repeats, process, &run->job, result, error);
    result->memory_bytes = backend_bytes(run);
    bench_set_work(result, "tile", (double)run->reference->tile_count,
                   work_per_tile(&run->scene->rig, run->recipe));
    for (tp_output output = 0; status == TP_OK && output < TP_OUTPUT_COUNT; output++) {
        if (run->buffers[output].bytes) {
            status = check_output(run, output, result, error);
        }
    }
    for (int i = 0; i < BUFFER_COUNT; i++) {
        destroy_buffer(run, i);
    }
    return status ? tp_fail(error, status, "%s: %s", result->name, error->message) : TP_OK;
}

static tp_status run_stages(const bench_workload *workload, const bench_options *options,
                            bench_scene *scene, bench_result *results, tp_error *error)
{
    bench_reference reference = {0};
    tp_context *ctx = NULL;
    int outputs = 0;
    for (int i = 0; i < workload->case_count; i++) {
        outputs |= results[i].wanted ? recipes[i].outputs : 0;
    }
    /* In this order the kernels are never in memory more than twice. */
    tp_status status = bench_reference_compute(scene, outputs, &reference, error);
    status = status ? status : tp_context_create(&scene->rig, &options->backend, &ctx, error);
    bench_scene_release_rig(scene);
    const tp_pixel_type type = bench_value(&scene->shape, BENCH_TYPE, TP_PIXEL_F32);
    bench_scene_narrow(scene, type);
    for (int i = 0; status == TP_OK && i < workload->case_count; i++) {
        if (results[i].wanted) {
            trial run = {.ctx = ctx,
                         .scene = scene,
                         .reference = &reference,
                         .recipe = recipes[i],
                         .type = type};
            status = run_case(&run, options->repeats, &results[i], error);
        }
    }
    tp_context_destroy(ctx);
    bench_reference_free(&reference);
    return status;
}

/* Elphel's tile_processor_gpu of November 2022, on an NVIDIA H100 80GB HBM3 with CUDA 13.0. */
static const double quad_peer_ms[CASE_COUNT] = {
    [ALL] = 14.5,           [CORRELATE] = 4.40,       [STAGE_CONVERT] = 2.08,
    [STAGE_INVERSE] = 1.26, [STAGE_CORRELATE] = 2.32, [STAGE_TEXTURE] = 8.84,
};
static const double ring16_peer_ms[CASE_COUNT] = {
    [ALL] = 9.6,
    [CORRELATE] = 1.91,
    [STAGE_CONVERT] = 0.33,
    [STAGE_INVERSE] = 0.40,
    [STAGE_CORRELATE] = 1.58,
    [STAGE_TEXTURE] = 7.27,
};

#define STAGES(count)                                                                              \
    .truth = BENCH_TRUE_PICTURE, .case_count = (count), .case_names = case_names, .run = run_stages
#define KEYS .keys = BENCH_KEYS(BENCH_CAMERAS, BENCH_TILES)

const bench_workload bench_quad = {"quad", "quad", STAGES(CASE_COUNT), KEYS,
                                   .peer_ms = quad_peer_ms};
const bench_workload bench_ring16 = {"ring16", "ring16", STAGES(CASE_COUNT), KEYS,
                                     .peer_ms = ring16_peer_ms};
const bench_workload bench_distorted = {"quad.distorted", "quad.distorted",
                                        STAGES(FUSED_CASE_COUNT)};
const bench_workload bench_levels = {"quad.levels", "quad.distorted", STAGES(FUSED_CASE_COUNT),
                                     .without_maps = true};
const bench_workload bench_resampled = {"quad.resampled", "quad.resampled",
                                        STAGES(FUSED_CASE_COUNT)};
