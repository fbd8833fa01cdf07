#include "app/bench/stage_checks.h"

#include <math.h>
#include <stdlib.h>

enum {
    SAMPLES = BENCH_SAMPLE_TILES,
    MAX_LISTED_TILES = 9 * SAMPLES,
    TRUTH_PIXELS = 20000,
};

static const double max_difference = 5e-4;
/* The other peaks belong to tiles that straddle an edge, or that a camera does not see. */
static const double min_centred_peaks = 0.7;
/* An image that is out of place by one pixel scores 1. */
static const double max_truth_error = 0.7;

static const char *const output_names[TP_OUTPUT_COUNT] = {
    [TP_OUTPUT_SPECTRA] = "spectra",
    [TP_OUTPUT_IMAGES] = "images",
    [TP_OUTPUT_CORRELATION] = "correlation",
    [TP_OUTPUT_TEXTURE] = "texture",
};

/* An output is planes of frames, of which a tile's part is its 8x8 pixels, or planes of tiles. */
typedef struct layout {
    int planes, tile_floats;
    bool frames;
} layout;

/* The tiles of a job, in its order; NULL for all of them. */
typedef struct tile_list {
    const tp_tile *tiles;
    size_t count;
} tile_list;

static int surface_floats(const bench_scene *scene)
{
    const int side = 2 * bench_value(&scene->shape, BENCH_RADIUS, TP_DEFAULT_RADIUS) + 1;
    return side * side;
}

static layout layout_of(const bench_scene *scene, tp_output output)
{
    const tp_rig *rig = &scene->rig;
    const int cameras = rig->camera_count, colours = tp_sensor_colours(rig->sensor);
    if (output == TP_OUTPUT_SPECTRA) {
        return (layout){cameras, colours * TP_TILE_FLOATS, false};
    }
    if (output == TP_OUTPUT_CORRELATION) {
        return (layout){1, cameras * (cameras - 1) / 2 * surface_floats(scene), false};
    }
    return (layout){output == TP_OUTPUT_IMAGES ? cameras * colours : colours + 1,
                    TP_TILE_STEP * TP_TILE_STEP, true};
}

static size_t find_tile(const tp_rig *rig, tile_list list, tp_tile tile)
{
    if (!list.tiles) {
        return (size_t)tile.y * tp_tiles_along(rig->width) + tile.x;
    }
    size_t index = 0;
    while (index < list.count && (list.tiles[index].x != tile.x || list.tiles[index].y != tile.y)) {
        index++;
    }
    return index;
}

/* Where number `i` of a tile's part of a plane lies. Pixels past the frame repeat its edge. */
static size_t locate(const tp_rig *rig, layout shape, int plane, tp_tile tile, size_t tile_index,
                     size_t tile_count, int i)
{
    if (!shape.frames) {
        return (plane * tile_count + tile_index) * shape.tile_floats + i;
    }
    const int x = tile.x * TP_TILE_STEP + i % TP_TILE_STEP;
    const int y = tile.y * TP_TILE_STEP + i / TP_TILE_STEP;
    return ((size_t)plane * rig->height + (y < rig->height ? y : rig->height - 1)) * rig->width +
           (x < rig->width ? x : rig->width - 1);
}

/* Returns [plane][sample][tile_floats] for free(), or NULL. */
static float *gather_samples(const bench_scene *scene, const tp_tile *samples, tile_list list,
                             tp_output output, const float *values)
{
    const tp_rig *rig = &scene->rig;
    const layout shape = layout_of(scene, output);
    float *gathered = calloc((size_t)shape.planes * SAMPLES, shape.tile_floats * sizeof(float));
    for (int sample = 0; gathered && sample < SAMPLES; sample++) {
        const size_t index = find_tile(rig, list, samples[sample]);
        for (int plane = 0; plane < shape.planes; plane++) {
            for (int i = 0; i < shape.tile_floats; i++) {
                gathered[((size_t)plane * SAMPLES + sample) * shape.tile_floats + i] =
                    values[locate(rig, shape, plane, samples[sample], index, list.count, i)];
            }
        }
    }
    return gathered;
}

static tp_status out_of_memory(tp_error *error)
{
    return tp_fail(error, TP_ERR_MEMORY, "out of memory for checking the results");
}

/* The frame's corners, and seeded places between them. */
static void choose_samples(const tp_rig *rig, tp_tile *samples)
{
    const int tiles_x = tp_tiles_along(rig->width), tiles_y = tp_tiles_along(rig->height);
    unsigned short state[3] = {1, 2, 3};
    for (int i = 0; i < SAMPLES; i++) {
        samples[i].x = i < 4 ? i % 2 * (tiles_x - 1) : (int)(erand48(state) * tiles_x);
        samples[i].y = i < 4 ? i / 2 * (tiles_y - 1) : (int)(erand48(state) * tiles_y);
    }
}

/* A sample's pixels are the overlap of its tile and the eight around it. */
static size_t list_tiles(const bench_scene *scene, const tp_tile *samples, tp_tile *tiles,
                         float *disparity_px)
{
    const tp_rig *rig = &scene->rig;
    size_t count = 0;
    for (int i = 0; i < MAX_LISTED_TILES; i++) {
        const tp_tile tile = {samples[i / 9].x + i % 3 - 1, samples[i / 9].y + i / 3 % 3 - 1};
        if (tile.x >= 0 && tile.x < tp_tiles_along(rig->width) && tile.y >= 0 &&
            tile.y < tp_tiles_along(rig->height) &&
            find_tile(rig, (tile_list){tiles, count}, tile) == count) {
            disparity_px[count] = scene->tile_disparity_px[find_tile(rig, (tile_list){0}, tile)];
            tiles[count++] = tile;
        }
    }
    return count;
}

/* The tiles that the samples need, and others at random until there are about enough. */
static tp_status thin_out(const bench_scene *scene, tile_list needed, bench_reference *reference,
                          tp_error *error)
{
    const int tiles_x = tp_tiles_along(scene->rig.width);
    const double wanted = (double)scene->tile_count * scene->shape.values[BENCH_TILES] / 100;
    const double share = (wanted - (double)needed.count) / (double)scene->tile_count;
    reference->tiles = calloc(scene->tile_count, sizeof(tp_tile));
    if (!reference->tiles) {
        return out_of_memory(error);
    }
    reference->tile_count = 0;
    unsigned short state[3] = {7, 8, 9};
    for (int i = 0; i < (int)scene->tile_count; i++) {
        const tp_tile tile = {i % tiles_x, i / tiles_x};
        if (erand48(state) < share || find_tile(&scene->rig, needed, tile) < needed.count) {
            reference->tiles[reference->tile_count++] = tile;
        }
    }
    return TP_OK;
}

/* One output at a time, which keeps the peak of memory down. */
static tp_status sample_output(tp_context *ctx, const bench_scene *scene, tp_job job,
                               tp_output output, bench_reference *reference, tp_error *error)
{
    float *values = malloc(tp_output_floats(ctx, &job, output) * sizeof *values);
    if (!values) {
        return out_of_memory(error);
    }
    job.outputs[output] = values;
    tp_status status = tp_process(ctx, &job, error);
    if (status == TP_OK) {
        reference->values[output] = gather_samples(
            scene, reference->samples, (tile_list){job.tiles, job.tile_count}, output, values);
        status = reference->values[output] ? TP_OK : out_of_memory(error);
    }
    free(values);
    return status;
}

tp_status bench_reference_compute(const bench_scene *scene, int outputs, bench_reference *reference,
                                  tp_error *error)
{
    tp_image views[TP_MAX_CAMERAS];
    tp_tile tiles[MAX_LISTED_TILES] = {{0}};
    float disparity_px[MAX_LISTED_TILES];
    bench_scene_views(scene, scene->pixels, TP_PIXEL_F32, views);
    choose_samples(&scene->rig, reference->samples);
    const tp_job job = {.views = views,
                        .settings = &reference->settings,
                        .tiles = tiles,
                        .tile_count = list_tiles(scene, reference->samples, tiles, disparity_px),
                        .tile_disparity_px = disparity_px,
                        .radius = scene->shape.values[BENCH_RADIUS]};
    const tp_options scalar = {.backend = TP_BACKEND_CPU, .isa = "scalar"};
    tp_context *ctx = NULL;
    tp_status status = tp_context_create(&scene->rig, &scalar, &ctx, error);
    status = status ? status : tp_measure_settings(ctx, views, &reference->settings, error);
    for (tp_output output = 0; status == TP_OK && output < TP_OUTPUT_COUNT; output++) {
        if (output_names[output] && outputs >> output & 1) {
            status = sample_output(ctx, scene, job, output, reference, error);
        }
    }
    tp_context_destroy(ctx);
    reference->tile_count = scene->tile_count;
    if (status == TP_OK && scene->shape.is_given[BENCH_TILES]) {
        status = thin_out(scene, (tile_list){tiles, job.tile_count}, reference, error);
    }
    return status;
}

void bench_reference_free(bench_reference *reference)
{
    free(reference->tiles);
    for (int output = 0; output < TP_OUTPUT_COUNT; output++) {
        free(reference->values[output]);
    }
}

static size_t count_non_finite(const float *values, size_t count)
{
    size_t found = 0;
#pragma omp parallel for reduction(+ : found)
    for (size_t i = 0; i < count; i++) {
        found += !(fabsf(values[i]) < INFINITY);
    }
    return found;
}

/* The relative L2 difference. With `about_mean` it is relative to how the samples differ from each
 * other: beside a thermal frame's level, any error would look small. */
static double difference(const float *actual, const float *expected, int planes, int tile_floats,
                         bool about_mean)
{
    double error = 0, norm = 0;
    for (int element = 0; element < planes * tile_floats; element++) {
        const size_t first =
            (size_t)(element / tile_floats) * SAMPLES * tile_floats + element % tile_floats;
        double mean = 0;
        for (size_t sample = 0; about_mean && sample < SAMPLES; sample++) {
            mean += (double)expected[first + sample * tile_floats] / SAMPLES;
        }
        for (size_t sample = 0; sample < SAMPLES; sample++) {
            const size_t i = first + sample * tile_floats;
            error += pow((double)actual[i] - expected[i], 2);
            norm += pow(expected[i] - mean, 2);
        }
    }
    return sqrt(error / norm);
}

static double share_of_centred_peaks(const float *surfaces, size_t count, int floats)
{
    size_t centred = 0;
#pragma omp parallel for reduction(+ : centred)
    for (size_t i = 0; i < count; i++) {
        const float *surface = surfaces + i * floats;
        int lower = 0;
        for (int j = 0; j < floats; j++) {
            lower += surface[j] < surface[floats / 2];
        }
        centred += lower == floats - 1;
    }
    return (double)centred / (double)count;
}

static float luma(const float *pixel, int colours, size_t frame_px)
{
    return colours == 1 ? *pixel : (pixel[0] + 2 * pixel[frame_px] + pixel[2 * frame_px]) / 4;
}

/* The median distance from the ideal image, over the median step from one of its pixels to the
 * next. Medians leave out the occlusions, where a camera's image is rightly something else, and the
 * luma leaves out the fine colour that a mosaic cannot hold. */
static double truth_error(const bench_scene *scene, const float *planes, int plane_count)
{
    const size_t frame_px = (size_t)scene->rig.width * scene->rig.height;
    const int colours = tp_sensor_colours(scene->rig.sensor);
    float errors[TRUTH_PIXELS], steps[TRUTH_PIXELS];
    unsigned short state[3] = {4, 5, 6};
    for (int i = 0; i < TRUTH_PIXELS; i++) {
        const float *image = planes + i * colours % plane_count * frame_px;
        const size_t pixel = (size_t)(erand48(state) * (double)(frame_px - 1));
        const float ideal = luma(scene->ideal + pixel, colours, frame_px);
        /* fminf() turns NaN, which a quantile would leave aside, into infinity. */
        errors[i] = fminf(fabsf(luma(image + pixel, colours, frame_px) - ideal), INFINITY);
        steps[i] = fabsf(luma(scene->ideal + pixel + 1, colours, frame_px) - ideal);
    }
    return tp_quantile(errors, TRUTH_PIXELS, 0.5) / tp_quantile(steps, TRUTH_PIXELS, 0.5);
}

tp_status bench_check_output(const bench_scene *scene, const bench_reference *reference,
                             tp_output output, const float *values, bench_result *result,
                             tp_error *error)
{
    const tp_rig *rig = &scene->rig;
    const char *name = output_names[output];
    const layout shape = layout_of(scene, output);
    const size_t count = shape.planes * (shape.frames ? (size_t)rig->width * rig->height
                                                      : reference->tile_count * shape.tile_floats);
    float *actual =
        gather_samples(scene, reference->samples,
                       (tile_list){reference->tiles, reference->tile_count}, output, values);
    if (!actual) {
        return out_of_memory(error);
    }
    bench_add_check(result, name, "non_finite", (double)count_non_finite(values, count), 0, 0);

    const float *expected = reference->values[output];
    const int planes = shape.planes - (output == TP_OUTPUT_TEXTURE);
    const bool has_level = output != TP_OUTPUT_CORRELATION;
    bench_add_check(result, name, "vs_scalar",
                    difference(actual, expected, planes, shape.tile_floats, has_level), 0,
                    max_difference);
    if (output == TP_OUTPUT_TEXTURE) {
        const size_t alpha = (size_t)planes * SAMPLES * shape.tile_floats;
        bench_add_check(result, "alpha", "vs_scalar",
                        difference(actual + alpha, expected + alpha, 1, shape.tile_floats, false),
                        0, max_difference);
    }
    free(actual);

    if (shape.frames && !reference->tiles) {
        bench_add_check(result, name, "vs_truth", truth_error(scene, values, planes), 0,
                        max_truth_error);
    } else if (output == TP_OUTPUT_CORRELATION) {
        const int floats = surface_floats(scene);
        bench_add_check(result, name, "centred_peaks",
                        share_of_centred_peaks(values, count / floats, floats), min_centred_peaks,
                        1);
    }
    return TP_OK;
}
