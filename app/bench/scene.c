#include "app/bench/scene.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "scenes/synth.h"

static tp_status render_camera(const synth_scene *source, int camera, bench_scene *scene,
                               tp_error *error)
{
    tp_picture picture = {0};
    tp_kernel_taps taps = {0};
    tp_status status =
        synth_add_maps(source, camera, &scene->rig.cameras[camera].conditioning, error);
    status =
        status ? status : synth_render_camera(source, camera, SYNTH_DEFAULT_NOISE, &picture, error);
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

tp_status bench_scene_allocate(bench_scene *scene, int truths, tp_error *error)
{
    const tp_rig *rig = &scene->rig;
    const size_t frame_px = (size_t)rig->width * rig->height;
    scene->view_floats = frame_px * tp_sensor_channels(rig->sensor);
    scene->tile_count = (size_t)tp_tiles_along(rig->width) * tp_tiles_along(rig->height);
    scene->pixels = malloc(rig->camera_count * scene->view_floats * sizeof(float));
    scene->tile_disparity_px = malloc(scene->tile_count * sizeof(float));
    if (truths & BENCH_TRUE_PICTURE) {
        scene->ideal = malloc(sizeof(float) * tp_sensor_colours(rig->sensor) * frame_px);
    }
    if (!scene->pixels || !scene->tile_disparity_px ||
        (truths & BENCH_TRUE_PICTURE && !scene->ideal)) {
        return tp_fail(error, TP_ERR_MEMORY, "out of memory for the scene's images");
    }
    return truths & BENCH_TRUE_DISPARITY
               ? value_map_create(rig->width, rig->height, NAN, &scene->disparity, error)
               : TP_OK;
}

static tp_status render_disparity(const synth_scene *source, bench_scene *scene, tp_error *error)
{
    tp_status status = TP_OK;
    const size_t count = value_map_count(&scene->disparity);
    const synth_truth truth = {scene->disparity.values, malloc(count * sizeof(uint16_t)),
                               malloc(count)};
    if (truth.surface && truth.visible) {
        synth_render_truth(source, &truth);
        for (size_t i = 0; i < count; i++) {
            truth.disparity_px[i] = truth.visible[i] ? truth.disparity_px[i] : NAN;
        }
    } else {
        status = tp_fail(error, TP_ERR_MEMORY, "out of memory for the true disparity");
    }
    free(truth.visible);
    free(truth.surface);
    return status;
}

tp_status bench_scene_render(const char *name, double scale, int truths, bench_scene *scene,
                             tp_error *error)
{
    synth_scene *source = NULL;
    tp_status status = synth_open(name, &(synth_frame){.scale = scale}, &source, error);
    if (status != TP_OK) {
        return status;
    }
    const tp_rig *rig = synth_rig(source);
    scene->rig = *rig;
    scene->metric_rig = *synth_metric_rig(source);
    status = bench_scene_allocate(scene, truths, error);
    if (status != TP_OK) {
        goto cleanup;
    }
    synth_tile_disparities(source, scene->tile_disparity_px);
    if (truths & BENCH_TRUE_PICTURE) {
        status = synth_render_ideal(source, scene->ideal, error);
    }
    if (status == TP_OK && truths & BENCH_TRUE_DISPARITY) {
        status = render_disparity(source, scene, error);
    }
    for (int camera = 0; status == TP_OK && camera < rig->camera_count; camera++) {
        status = render_camera(source, camera, scene, error);
    }
cleanup:
    synth_close(source);
    return status;
}

void bench_scene_narrow(bench_scene *scene, tp_pixel_type type)
{
    const size_t samples = scene->rig.camera_count * scene->view_floats;
    uint8_t *bytes = (uint8_t *)scene->pixels;
    for (size_t i = 0; type == TP_PIXEL_U8 && i < samples; i++) {
        bytes[i] = (uint8_t)scene->pixels[i];
    }
    for (size_t i = 0; type == TP_PIXEL_U16 && i < samples; i++) {
        const uint16_t sample = (uint16_t)scene->pixels[i];
        memcpy(bytes + i * sizeof sample, &sample, sizeof sample);
    }
}

void bench_scene_views(const bench_scene *scene, const void *pixels, tp_pixel_type type,
                       tp_image *views)
{
    const size_t view_bytes = scene->view_floats * tp_sample_bytes(type);
    const tp_rig *rig = &scene->rig;
    for (int camera = 0; camera < rig->camera_count; camera++) {
        views[camera] = (tp_image){.pixels = (const char *)pixels + camera * view_bytes,
                                   .width = rig->width,
                                   .height = rig->height,
                                   .channels = tp_sensor_channels(rig->sensor),
                                   .type = type};
    }
}

/* The scenes have one black level for all colours. */
void bench_scene_remove_maps(bench_scene *scene)
{
    const int channels = tp_sensor_channels(scene->rig.sensor);
    for (int camera = 0; camera < scene->rig.camera_count; camera++) {
        tp_conditioning *conditioning = &scene->rig.cameras[camera].conditioning;
        const float *flat = conditioning->flat.pixels, black = conditioning->black[0];
        float *pixels = scene->pixels + camera * scene->view_floats;
        for (size_t i = 0; flat && i < scene->view_floats; i++) {
            pixels[i] = black + (pixels[i] - black) / flat[i / channels];
        }
        synth_maps_free(conditioning);
    }
}

void bench_scene_release_rig(bench_scene *scene)
{
    for (int camera = 0; !scene->is_needed_later && camera < scene->rig.camera_count; camera++) {
        if (scene->is_wall && camera > 0) { /* It shares the first camera's. */
            scene->rig.cameras[camera].kernels = (tp_kernels){0};
        }
        tp_kernels_free(&scene->rig.cameras[camera].kernels);
        synth_maps_free(&scene->rig.cameras[camera].conditioning);
    }
}

void bench_scene_free(bench_scene *scene)
{
    scene->is_needed_later = false;
    bench_scene_release_rig(scene);
    value_map_free(&scene->disparity);
    free(scene->ideal);
    free(scene->tile_disparity_px);
    free(scene->pixels);
    *scene = (bench_scene){0};
}
