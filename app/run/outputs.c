#include "app/run/outputs.h"

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

#include "app/input/parallel.h"
#include "app/run/compute.h"
#include "app/run/preview.h"

static tp_tiff_page map_page(const value_map *map, const char *name)
{
    return (tp_tiff_page){.image = {map->values, map->columns, map->rows, 1, TP_PIXEL_F32, 0},
                          .name = name};
}

static tp_status write_map(const run_state *run, const run_file *file, const value_map *map,
                           tp_error *error)
{
    const tp_tiff_page page = map_page(map, run_output_kinds[file->output].name);
    return tp_write_tiff(run->folder, file->name, &page, 1, error);
}

static tp_status write_disparity(const run_state *run, const run_file *file, tp_error *error)
{
    return write_map(run, file, &run->results.pixel_disparity, error);
}

static tp_status write_confidence(const run_state *run, const run_file *file, tp_error *error)
{
    return write_map(run, file, &run->results.pixel_confidence, error);
}

static tp_status write_depth(const run_state *run, const run_file *file, tp_error *error)
{
    value_map depth;
    tp_status status = value_map_copy(&run->results.pixel_disparity, &depth, error);
    if (status == TP_OK) {
        tp_find_depths(&run->inputs.view, depth.values, value_map_count(&depth), depth.values);
        status = write_map(run, file, &depth, error);
    }
    value_map_free(&depth);
    return status;
}

static tp_status write_tiles(const run_state *run, const run_file *file, tp_error *error)
{
    static const char *const names[RUN_PAGE_COUNT] = {[RUN_PAGE_DISPARITY] = "disparity",
                                                      [RUN_PAGE_STRENGTH] = "strength",
                                                      [RUN_PAGE_SIGMA] = "sigma",
                                                      [RUN_PAGE_FOREGROUND] = "foreground",
                                                      [RUN_PAGE_BACKGROUND] = "background"};
    tp_tiff_page pages[RUN_PAGE_COUNT];
    for (int i = 0; i < RUN_PAGE_COUNT; i++) {
        pages[i] = map_page(&run->results.tiles[i], names[i]);
    }
    return tp_write_tiff(run->folder, file->name, pages, RUN_PAGE_COUNT, error);
}

static tp_status write_texture(const run_state *run, const run_file *file, tp_error *error)
{
    const tp_rig *rig = &run->inputs.rig;
    const tp_image image = {run->results.rgba, rig->width, rig->height, 4, TP_PIXEL_U8, 0};
    return tp_write_png(run->folder, file->name, &image, error);
}

static tp_status write_points(const run_state *run, const run_file *file, tp_error *error)
{
    const value_map *disparity = &run->results.pixel_disparity;
    tp_point *points = malloc(value_map_count(disparity) * sizeof *points);
    if (!points) {
        return tp_fail(error, TP_ERR_MEMORY, "%s: out of memory for %zu points", file->name,
                       value_map_count(disparity));
    }
    const size_t count =
        tp_list_points(&run->inputs.view, disparity->values, run->results.rgba, points);
    const tp_status status = tp_write_ply(run->folder, file->name, points, count, error);
    free(points);
    return status;
}

static tp_status write_camera(const run_state *run, const run_file *file, tp_error *error)
{
    const tp_tiff_page page = {.image = run->results.cameras[file->camera], .planar = true};
    return tp_write_tiff(run->folder, file->name, &page, 1, error);
}

static tp_status write_correlation(const run_state *run, const run_file *file, tp_error *error)
{
    const value_map *tiles = &run->results.tiles[RUN_PAGE_DISPARITY];
    const size_t side = 2 * run->request.radius + 1;
    const size_t shape[] = {tiles->rows, tiles->columns, run->request.pair_count, side, side};
    return tp_write_npy(run->folder, file->name, run->results.arrays[TP_OUTPUT_CORRELATION], shape,
                        sizeof shape / sizeof *shape, error);
}

static tp_status write_preview(const run_state *run, const run_file *file, tp_error *error)
{
    const preview picture = {run_finest_disparity(&run->results), run->inputs.rig.width,
                             run->inputs.rig.height, run->results.preview_scale, "disparity, px"};
    return preview_write(run->folder, file->name, &picture, error);
}

#define PER_PIXEL                                                                                  \
    .needs_two_images = true, .needs_disparity = true, .is_measured_per_pixel = true,              \
    .uses_pixels = true

const run_output_kind run_output_kinds[RUN_OUTPUT_COUNT] = {
    [RUN_DISPARITY] = {"disparity", "disparity", "tif", write_disparity, .is_default = true,
                       PER_PIXEL},
    [RUN_DEPTH] = {"depth", "depth", "tif", write_depth, .is_default = true, PER_PIXEL,
                   .needs_metric = true},
    [RUN_CONFIDENCE] = {"confidence", "confidence", "tif", write_confidence, .is_default = true,
                        PER_PIXEL},
    [RUN_TILES] = {"tiles", "tiles", "tif", write_tiles, .is_default = true,
                   .needs_two_images = true, .needs_disparity = true},
    [RUN_TEXTURE] = {"texture", "texture", "png", write_texture, .is_default = true,
                     .uses_pixels = true, .needs_disparity = true},
    [RUN_CAMERAS] = {"cameras", "camera", "tif", write_camera, .is_per_camera = true},
    [RUN_CORRELATION] = {"correlation", "correlation", "npy", write_correlation,
                         .needs_two_images = true, .needs_disparity = true},
    [RUN_POINTS] = {"points", "points", "ply", write_points, PER_PIXEL, .needs_metric = true},
    [RUN_PREVIEW] = {"preview", "preview", "png", write_preview, .is_default = true,
                     .uses_pixels = true, .needs_two_images = true, .needs_disparity = true},
};

static void list_files(run_state *run, run_output output)
{
    const run_output_kind *kind = &run_output_kinds[output];
    const int count = kind->is_per_camera ? run->inputs.rig.camera_count : 1;
    for (int camera = 0; camera < count; camera++) {
        run_file *file = &run->files[run->file_count++];
        *file = (run_file){.output = output, .camera = camera};
        if (kind->is_per_camera) {
            snprintf(file->name, sizeof file->name, "%s-%d.%s", kind->stem, camera,
                     kind->extension);
        } else {
            snprintf(file->name, sizeof file->name, "%s.%s", kind->stem, kind->extension);
        }
    }
}

tp_status run_claim_outputs(run_state *run, tp_error *error)
{
    for (int output = 0; output < RUN_OUTPUT_COUNT; output++) {
        if (run->request.outputs[output]) {
            list_files(run, (run_output)output);
        }
    }
    tp_status status = TP_OK;
    for (int i = 0; status == TP_OK && i < run->file_count; i++) {
        status = tp_folder_claim(run->folder, run->files[i].name, error);
    }
    return status;
}

static tp_status write_file(void *context, int index, tp_error *error)
{
    const run_state *run = context;
    const run_file *file = &run->files[index];
    return run_output_kinds[file->output].write(run, file, error);
}

tp_status run_write_outputs(run_state *run, tp_error *error)
{
    /* The pictures take longest, and are each coded on all cores. */
    omp_set_max_active_levels(2);
    const tp_status status = parallel_for(run->file_count, write_file, run, error);
    omp_set_max_active_levels(1);
    return status;
}
