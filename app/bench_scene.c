#include "app/bench_scene.h"

#include <stdlib.h>

#include "scenes/synth.h"

static tp_status render_camera(const synth_scene *source, int camera, bench_scene *scene,
                               tp_error *error)
{
    tp_picture picture = {0};
    tp_kernel_taps taps = {0};
    tp_status status = synth_render_camera(source, camera, SYNTH_DEFAULT_NOISE, &picture, error);
    const size_t row_floats = scene->view_floats / scene->rig.height;
    for (int y = 0; status == TP_OK && y < scene->rig.height; y++) {
        tp_image_read_row(&picture.image, y,
                          scene->pixels + camera * scene->view_floats + y * row_floats);
    }
    if (status == TP_OK && synth_has_lens(source)) {
        status = synth_design_kernels(source, camera, &taps, error);
        status = status ? status
                        : tp_kernels_from_taps(&taps, &scene->rig.cameras[camera].kernels, error);
    }
    synth_kernels_free(&taps);
    tp_picture_free(&picture);
    return status;
}

tp_status bench_scene_render(const char *name, double scale, bench_scene *scene, tp_error *error)
{
    synth_scene *source = NULL;
    tp_status status = synth_open(name, &(synth_frame){.scale = scale}, &source, error);
    if (status != TP_OK) {
        return status;
    }
    const tp_rig *rig = synth_rig(source);
    const size_t frame_px = (size_t)rig->width * rig->height;
    scene->rig = *rig;
    scene->view_floats = frame_px * tp_sensor_channels(rig->sensor);
    scene->tile_count = (size_t)tp_tiles_along(rig->width) * tp_tiles_along(rig->height);
    scene->pixels = malloc(rig->camera_count * scene->view_floats * sizeof(float));
    scene->tile_disparity_px = malloc(scene->tile_count * sizeof(float));
    scene->ideal = malloc(tp_sensor_colours(rig->sensor) * frame_px * sizeof(float));
    if (!scene->pixels || !scene->tile_disparity_px || !scene->ideal) {
        status = tp_fail(error, TP_ERR_MEMORY, "%s: out of memory for the scene's images", name);
        goto cleanup;
    }
    synth_tile_disparities(source, scene->tile_disparity_px);
    status = synth_render_ideal(source, scene->ideal, error);
    for (int camera = 0; status == TP_OK && camera < rig->camera_count; camera++) {
        status = render_camera(source, camera, scene, error);
    }
cleanup:
    synth_close(source);
    return status;
}

void bench_scene_views(const bench_scene *scene, const float *pixels, tp_image *views)
{
    const tp_rig *rig = &scene->rig;
    for (int camera = 0; camera < rig->camera_count; camera++) {
        views[camera] = (tp_image){.pixels = pixels + camera * scene->view_floats,
                                   .width = rig->width,
                                   .height = rig->height,
                                   .channels = tp_sensor_channels(rig->sensor),
                                   .type = TP_PIXEL_F32};
    }
}

void bench_scene_free_kernels(bench_scene *scene)
{
    for (int camera = 0; camera < scene->rig.camera_count; camera++) {
        tp_kernels_free(&scene->rig.cameras[camera].kernels);
    }
}

void bench_scene_free(bench_scene *scene)
{
    bench_scene_free_kernels(scene);
    free(scene->ideal);
    free(scene->tile_disparity_px);
    free(scene->pixels);
}
