#include "app/run/inputs.h"

#include <math.h>
#include <stdio.h>

#include "app/cli.h"
#include "app/run/parallel.h"

const char *run_pixel_type_name(tp_pixel_type type)
{
    static const char *const names[] = {
        [TP_PIXEL_U8] = "8-bit", [TP_PIXEL_U16] = "16-bit", [TP_PIXEL_F32] = "float"};
    return names[type];
}

static bool is_scene(const char *path)
{
    return path_has_extension(path, ".json") || path_is_folder(path);
}

static tp_status read_middlebury(const char *folder, run_inputs *inputs, tp_error *error)
{
    const tp_middlebury *files = &inputs->middlebury;
    tp_status status = tp_find_middlebury(folder, &inputs->middlebury, error);
    if (status == TP_OK && !files->image_paths[0]) {
        return tp_fail(error, TP_ERR_FILE,
                       "%s: found no scene.json in the folder, nor a Middlebury pair (im0.png and "
                       "im1.png, im2 and im6, or view1.png and view5.png)",
                       folder);
    }
    if (status == TP_OK && files->calibration_path) {
        status =
            tp_read_middlebury_calibration(files->calibration_path, &inputs->calibration, error);
    }
    inputs->scene = (tp_scene_file){.image_count = 2,
                                    .images = {{.path = files->image_paths[0]},
                                               {.path = files->image_paths[1]}},
                                    .has_range = inputs->calibration.has_range,
                                    .range = inputs->calibration.range};
    return status;
}

static tp_status read_scene(const char *input, run_inputs *inputs, tp_error *error)
{
    inputs->scene_path = input;
    if (path_is_folder(input)) {
        if (!path_find(input, "scene.json", inputs->found_path)) {
            return read_middlebury(input, inputs, error);
        }
        inputs->scene_path = inputs->found_path;
    }
    const tp_status status = tp_read_scene(inputs->scene_path, &inputs->scene_file, error);
    inputs->scene = inputs->scene_file;
    return status;
}

tp_status run_find_inputs(const run_request *request, run_inputs *inputs, tp_error *error)
{
    tp_scene_file *scene = &inputs->scene;
    if (request->input_count == 1 && is_scene(request->inputs[0])) {
        const tp_status status = read_scene(request->inputs[0], inputs, error);
        if (status != TP_OK) {
            return status;
        }
    } else {
        for (int i = 0; i < request->input_count; i++) {
            const char *path = cli_path("an input", request->inputs[i]);
            if (is_scene(path)) {
                cli_usage_error("%s is not an image: give one scene, or images alone (a rig goes "
                                "after --rig)",
                                path);
            }
            scene->images[scene->image_count++].path = path;
        }
    }
    if (request->rig_path) {
        scene->rig_path = request->rig_path;
    }
    if (request->has_range) {
        scene->has_range = true;
        scene->range = request->range;
    }
    return TP_OK;
}

static tp_status read_rig(const run_request *request, run_inputs *inputs, tp_error *error)
{
    const char *path = inputs->scene.rig_path;
    tp_status status = tp_read_rig(path, &inputs->rig_file, error);
    status = status ? status
                    : tp_rig_file_complete(&inputs->rig_file, NULL, request->bayer, true, error);
    if (status != TP_OK) {
        return status;
    }
    tp_rig *rig = &inputs->rig;
    *rig = inputs->rig_file.rig;
    if (request->bayer != TP_SENSOR_MONO && request->bayer != rig->sensor) {
        cli_usage_error("--bayer is %s, but the sensor in %s is %s", tp_sensor_name(request->bayer),
                        path, tp_sensor_name(rig->sensor));
    }
    if (rig->camera_count != inputs->scene.image_count) {
        return tp_fail(error, TP_ERR_ARGUMENT,
                       "%s: the rig has %d cameras, expected %d: one for each image", path,
                       rig->camera_count, inputs->scene.image_count);
    }
    for (int i = 0; request->no_kernels && i < rig->camera_count; i++) {
        rig->cameras[i].kernels = (tp_kernels){0};
    }
    return TP_OK;
}

/* NaN would spread to the tiles around it, and so would a "no data" mark such as -FLT_MAX: the
 * correlation takes pixels to the fourth power. */
static tp_status check_float_pixels(const char *path, const tp_image *image, tp_error *error)
{
    const float limit = 1e9f;
    for (int y = 0; image->type == TP_PIXEL_F32 && y < image->height; y++) {
        const float *row = tp_image_row(image, y);
        for (int i = 0; i < image->width * image->channels; i++) {
            if (!(fabsf(row[i]) <= limit)) {
                char value[32];
                snprintf(value, sizeof value, "%g", row[i]);
                return tp_fail(error, TP_ERR_FORMAT,
                               "%s: pixel (%d, %d) is %s, expected a finite number within +-%g",
                               path, i / image->channels, y, isnan(row[i]) ? "NaN" : value, limit);
            }
        }
    }
    return TP_OK;
}

static tp_status read_view(void *context, int camera, tp_error *error)
{
    run_inputs *inputs = context;
    const tp_frame_source *source = &inputs->scene.images[camera];
    const tp_status status = tp_read_frame(source, &inputs->pictures[camera], error);
    if (status != TP_OK) {
        return status;
    }
    inputs->views[camera] = inputs->pictures[camera].image;
    return check_float_pixels(source->path, &inputs->views[camera], error);
}

static const char *channels_name(const tp_image *image)
{
    return image->channels == 1 ? "grey" : "RGB";
}

static tp_status check_views_agree(const run_inputs *inputs, tp_error *error)
{
    const tp_image *first = &inputs->views[0];
    for (int i = 1; i < inputs->scene.image_count; i++) {
        const tp_image *view = &inputs->views[i];
        if (view->width != first->width || view->height != first->height ||
            view->type != first->type || view->channels != first->channels) {
            return tp_fail(error, TP_ERR_ARGUMENT,
                           "%s: the image is %dx%d %s %s, but %s is %dx%d %s %s",
                           inputs->scene.images[i].path, view->width, view->height,
                           run_pixel_type_name(view->type), channels_name(view),
                           inputs->scene.images[0].path, first->width, first->height,
                           run_pixel_type_name(first->type), channels_name(first));
        }
    }
    return TP_OK;
}

static tp_status check_views_fit_rig(const run_inputs *inputs, tp_error *error)
{
    const tp_image *view = &inputs->views[0];
    const tp_rig *rig = &inputs->rig;
    if (view->width != rig->width || view->height != rig->height ||
        view->channels != tp_sensor_channels(rig->sensor)) {
        return tp_fail(
            error, TP_ERR_ARGUMENT, "%s: the image is %dx%d %s, but the sensor in %s is %dx%d %s",
            inputs->scene.images[0].path, view->width, view->height, channels_name(view),
            inputs->scene.rig_path, rig->width, rig->height, tp_sensor_name(rig->sensor));
    }
    return TP_OK;
}

static tp_status make_rectified_rig(const run_request *request, run_inputs *inputs, tp_error *error)
{
    const tp_image *view = &inputs->views[0];
    const char *path = inputs->scene.images[0].path;
    if (view->channels == 3 && request->bayer != TP_SENSOR_MONO) {
        return tp_fail(error, TP_ERR_ARGUMENT,
                       "%s: the image is RGB, but --bayer expects a mosaic in one channel", path);
    }
    tp_rig *rig = &inputs->rig;
    *rig = (tp_rig){.width = view->width,
                    .height = view->height,
                    .sensor = view->channels == 3 ? TP_SENSOR_RGB : request->bayer,
                    .camera_count = inputs->scene.image_count};
    for (int i = 0; i < rig->camera_count; i++) {
        rig->cameras[i].u = request->position_count ? request->positions[i][0] : i;
        rig->cameras[i].v = request->position_count ? request->positions[i][1] : 0;
    }
    tp_error reason;
    if (tp_rig_check(rig, &reason) != TP_OK) {
        return tp_fail(error, TP_ERR_ARGUMENT, "%s: %s", path, reason.message);
    }
    return TP_OK;
}

/* A calib.txt for another resolution would give wrong depths. */
static tp_status check_views_fit_calibration(const run_inputs *inputs, tp_error *error)
{
    const tp_middlebury_calibration *calibration = &inputs->calibration;
    const tp_image *view = &inputs->views[0];
    if (calibration->width && calibration->height &&
        (calibration->width != view->width || calibration->height != view->height)) {
        return tp_fail(error, TP_ERR_ARGUMENT, "%s: the image is %dx%d, but %s is for %dx%d",
                       inputs->scene.images[0].path, view->width, view->height,
                       inputs->middlebury.calibration_path, calibration->width,
                       calibration->height);
    }
    return TP_OK;
}

static tp_status place_reference(const run_request *request, run_inputs *inputs, tp_error *error)
{
    inputs->reference = request->reference;
    if (request->reference == RUN_DEFAULT_REFERENCE && !request->position_count) {
        inputs->reference = inputs->rig.camera_count <= 2 ? 0 : TP_REFERENCE_CENTRE;
    }
    const tp_camera *first = &inputs->rig.cameras[0];
    const tp_camera before = *first;
    const tp_status status = inputs->reference == RUN_DEFAULT_REFERENCE
                                 ? TP_OK
                                 : tp_rig_set_reference(&inputs->rig, inputs->reference, error);
    inputs->metric = metric_view_at(inputs->scene.rig_path ? &inputs->rig_file.metric
                                                           : &inputs->calibration.metric,
                                    before.u - first->u, before.v - first->v);
    return status;
}

bool run_is_metric(const run_inputs *inputs)
{
    return inputs->metric.camera.baseline_m > 0;
}

static tp_status read_given_disparity(const run_request *request, run_inputs *inputs,
                                      tp_error *error)
{
    value_map *given = &inputs->given_disparity;
    return request->disparity_path
               ? tile_map_read(request->disparity_path, &inputs->rig, given, error)
               : tile_map_create(&inputs->rig, request->disparity_px, given, error);
}

tp_status run_read_inputs(const run_request *request, run_inputs *inputs, tp_error *error)
{
    const bool has_rig = inputs->scene.rig_path != NULL;
    tp_status status = has_rig ? read_rig(request, inputs, error) : TP_OK;
    if (status == TP_OK) {
        status = parallel_for(inputs->scene.image_count, read_view, inputs, error);
    }
    if (status == TP_OK) {
        status = check_views_agree(inputs, error);
    }
    if (status == TP_OK && !has_rig) {
        status = check_views_fit_calibration(inputs, error);
    }
    if (status == TP_OK) {
        status = has_rig ? check_views_fit_rig(inputs, error)
                         : make_rectified_rig(request, inputs, error);
    }
    if (status == TP_OK) {
        status = place_reference(request, inputs, error);
    }
    if (status == TP_OK && request->has_disparity) {
        status = read_given_disparity(request, inputs, error);
    }
    return status;
}

static tp_status protect_all(tp_folder *folder, const char *const *paths, int count,
                             tp_error *error)
{
    tp_status status = TP_OK;
    for (int i = 0; status == TP_OK && i < count; i++) {
        status = tp_folder_protect(folder, paths[i], error);
    }
    return status;
}

tp_status run_protect_inputs(const run_request *request, const run_inputs *inputs,
                             tp_folder *folder, tp_error *error)
{
    const int cameras = inputs->rig.camera_count;
    const char *const others[] = {inputs->scene_path, inputs->scene.rig_path,
                                  inputs->middlebury.calibration_path, request->disparity_path};
    tp_status status = protect_all(folder, others, sizeof others / sizeof *others, error);
    for (int i = 0; status == TP_OK && i < cameras; i++) {
        status = tp_folder_protect(folder, inputs->scene.images[i].path, error);
    }
    if (status == TP_OK) {
        status = protect_all(folder, inputs->rig_file.kernel_paths, cameras, error);
    }
    return status;
}

void run_inputs_free(run_inputs *inputs)
{
    for (int i = 0; i < TP_MAX_CAMERAS; i++) {
        tp_picture_free(&inputs->pictures[i]);
    }
    value_map_free(&inputs->given_disparity);
    tp_rig_file_free(&inputs->rig_file);
    tp_scene_file_free(&inputs->scene_file);
    tp_middlebury_free(&inputs->middlebury);
}
