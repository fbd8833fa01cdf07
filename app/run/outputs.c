#include "app/run/outputs.h"

#include <stdio.h>
#include <stdlib.h>

#include "app/run/parallel.h"
#include "app/run/preview.h"

static tp_tiff_page tile_page(const tile_map *map, const char *name)
{
    return (tp_tiff_page){.image = {map->values, map->columns, map->rows, 1, TP_PIXEL_F32, 0},
                          .name = name};
}

static tp_status write_tiles(const run_state *run, const run_file *file, tp_error *error)
{
    const tp_tiff_page pages[] = {tile_page(&run->results.disparity, "disparity"),
                                  tile_page(&run->results.strength, "strength")};
    return tp_write_tiff(run->folder, file->name, pages, sizeof pages / sizeof *pages, error);
}

static tp_status write_texture(const run_state *run, const run_file *file, tp_error *error)
{
    const tp_rig *rig = &run->inputs.rig;
    uint8_t *rgba = malloc((size_t)rig->width * rig->height * 4);
    if (!rgba) {
        return tp_fail(error, TP_ERR_MEMORY, "%s: out of memory for %dx%d pixels", file->name,
                       rig->width, rig->height);
    }
    tone_apply(&run->results.tone, rig, run->results.arrays[TP_OUTPUT_TEXTURE], rgba);
    const tp_image image = {rgba, rig->width, rig->height, 4, TP_PIXEL_U8, 0};
    const tp_status status = tp_write_png(run->folder, file->name, &image, error);
    free(rgba);
    return status;
}

static tp_status write_camera(const run_state *run, const run_file *file, tp_error *error)
{
    const tp_rig *rig = &run->inputs.rig;
    const int colours = tp_sensor_colours(rig->sensor);
    const size_t floats = (size_t)colours * rig->width * rig->height;
    const float *planes = run->results.arrays[TP_OUTPUT_IMAGES] + file->camera * floats;
    const tp_tiff_page page = {.image = {planes, rig->width, rig->height, colours, TP_PIXEL_F32, 0},
                               .planar = true};
    return tp_write_tiff(run->folder, file->name, &page, 1, error);
}

static tp_status write_correlation(const run_state *run, const run_file *file, tp_error *error)
{
    const tile_map *tiles = &run->results.disparity;
    const size_t side = 2 * run->request.radius + 1;
    const size_t shape[] = {tiles->rows, tiles->columns, run->request.pair_count, side, side};
    return tp_write_npy(run->folder, file->name, run->results.arrays[TP_OUTPUT_CORRELATION], shape,
                        sizeof shape / sizeof *shape, error);
}

static tp_status write_preview(const run_state *run, const run_file *file, tp_error *error)
{
    canvas picture;
    tp_status status = preview_draw(&run->inputs.rig, &run->results.disparity,
                                    run->results.preview_scale, &picture, error);
    if (status == TP_OK) {
        const tp_image image = {picture.pixels, picture.width, picture.height, 3, TP_PIXEL_U8, 0};
        status = tp_write_png(run->folder, file->name, &image, error);
    }
    free(picture.pixels);
    return status;
}

const run_output_kind run_output_kinds[RUN_OUTPUT_COUNT] = {
    [RUN_TILES] = {"tiles", "tiles", "tif", write_tiles, .is_default = true,
                   .needs_two_images = true, .needs_disparity = true},
    [RUN_TEXTURE] = {"texture", "texture", "png", write_texture, .is_default = true,
                     .needs_disparity = true},
    [RUN_CAMERAS] = {"cameras", "camera", "tif", write_camera, .is_per_camera = true},
    [RUN_CORRELATION] = {"correlation", "correlation", "npy", write_correlation,
                         .needs_two_images = true, .needs_disparity = true},
    [RUN_PREVIEW] = {"preview", "preview", "png", write_preview, .is_default = true,
                     .needs_two_images = true, .needs_disparity = true},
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
    return parallel_for(run->file_count, write_file, run, error);
}
