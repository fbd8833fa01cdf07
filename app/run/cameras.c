#include "app/run/cameras.h"

#include <string.h>

#include "app/run/compute.h"

/* With a white level, every colour would be clipped where the first one saturates. Stuck
 * pixels that were only estimated stay, as the other estimates are left out too. */
static tp_rig at_input_scale(const input_scene *inputs)
{
    tp_rig rig = inputs->rig;
    memset(rig.white_balance, 0, sizeof rig.white_balance);
    for (int i = 0; i < rig.camera_count; i++) {
        rig.cameras[i].conditioning.white = 0;
        if (inputs->estimates.stuck[i].count) {
            rig.cameras[i].conditioning.defect_count = 0;
        }
    }
    return rig;
}

/* A context's images are in its rig's reference view, so a camera that is to keep its own pixels
 * is a rig by itself. */
static tp_rig bare_camera(const tp_rig *rig, int camera)
{
    tp_rig bare = {.sensor = rig->sensor, .camera_count = 1};
    tp_camera_frame(rig, camera, &bare.width, &bare.height);
    bare.cameras[0].kernels = rig->cameras[camera].kernels;
    bare.cameras[0].conditioning = rig->cameras[camera].conditioning;
    bare.cameras[0].conditioning.mask = (tp_image){0};
    return bare;
}

static tp_status correct(const run_state *run, const tp_rig *rig, tp_job job, float *planes,
                         tp_error *error)
{
    job.outputs[TP_OUTPUT_IMAGES] = planes;
    tp_context *ctx = NULL;
    tp_status status = tp_context_create(rig, &run->request.backend, &ctx, error);
    status = status ? status : tp_process(ctx, &job, error);
    tp_context_destroy(ctx);
    return status;
}

static size_t count_floats(const tp_image *image)
{
    return (size_t)image->width * image->height * image->channels;
}

static tp_status lay_out(const tp_rig *rig, bool is_lined_up, run_results *results, tp_error *error)
{
    size_t floats = 0;
    for (int i = 0; i < rig->camera_count; i++) {
        tp_image *image = &results->cameras[i];
        *image = (tp_image){NULL,         rig->width, rig->height, tp_sensor_colours(rig->sensor),
                            TP_PIXEL_F32, 0};
        if (!is_lined_up) {
            tp_camera_frame(rig, i, &image->width, &image->height);
        }
        floats += count_floats(image);
    }
    return run_allocate_output(results, RUN_CAMERAS, TP_OUTPUT_IMAGES, floats, error);
}

static tp_status correct_all(run_state *run, const float *tile_disparity_px, tp_error *error)
{
    const input_scene *inputs = &run->inputs;
    run_results *results = &run->results;
    const tp_rig rig = at_input_scale(inputs);
    tp_status status = lay_out(&rig, tile_disparity_px != NULL, results, error);
    float *planes = results->arrays[TP_OUTPUT_IMAGES];
    if (status == TP_OK && tile_disparity_px) {
        const tp_job job = {.views = inputs->views,
                            .tile_disparity_px = tile_disparity_px,
                            .motion = input_motion(inputs)};
        status = correct(run, &rig, job, planes, error);
    }
    for (int i = 0; status == TP_OK && i < rig.camera_count; i++) {
        if (!tile_disparity_px) {
            const tp_rig bare = bare_camera(&rig, i);
            status = correct(run, &bare, (tp_job){.views = &inputs->views[i]}, planes, error);
        }
        results->cameras[i].pixels = planes;
        planes += count_floats(&results->cameras[i]);
    }
    return status;
}

tp_status cameras_correct(run_state *run, tp_error *error)
{
    if (!run->request.has_disparity) {
        return correct_all(run, NULL, error);
    }
    value_map filled;
    tp_status status = value_map_copy(&run->given_disparity, &filled, error);
    status = status ? status : tp_fill_tiles(filled.values, filled.columns, filled.rows, 0, error);
    status = status ? status : correct_all(run, filled.values, error);
    value_map_free(&filled);
    return status;
}
