#include "app/input/scene.h"

#include <stdlib.h>

#include "app/input/conditioning.h"
#include "app/input/frames.h"
#include "app/input/lending.h"

static tp_status import_rig(const input_request *request, input_scene *inputs, tp_error *error)
{
    tp_import_options options = request->import;
    options.has_images = true;
    options.width = inputs->pictures[0].image.width;
    options.height = inputs->pictures[0].image.height;
    tp_status status = TP_OK;
    if (inputs->lender && inputs->borrows_rig_file) {
        inputs->rig_file = inputs->lender->imported;
        inputs->import = inputs->lender->import;
    } else {
        status = tp_import_rig(inputs->rig_paths, inputs->rig_path_count, &options,
                               &inputs->rig_file, &inputs->import, error);
        inputs->imported = inputs->rig_file;
    }
    const int cameras = inputs->rig_file.rig.camera_count, images = inputs->scene.image_count;
    if (status == TP_OK && cameras != images) {
        return tp_fail(error, TP_ERR_ARGUMENT,
                       "%s: the rig has %d camera%s, expected %d: one for each image%s",
                       inputs->rig_paths[0], cameras, cameras == 1 ? "" : "s", images,
                       cameras > images ? "; --cameras chooses among them"
                                        : "; give --rig for each of a calibration's files");
    }
    if (inputs->import.has_range && !inputs->scene.has_range) {
        inputs->scene.has_range = true;
        inputs->scene.range = inputs->import.range;
    }
    return status;
}

void input_place_cameras(const input_request *request, int count, tp_rig *rig)
{
    rig->camera_count = count;
    for (int i = 0; i < rig->camera_count; i++) {
        rig->cameras[i].u = request->position_count ? request->positions[i][0] : i;
        rig->cameras[i].v = request->position_count ? request->positions[i][1] : 0;
    }
}

/* Nothing is measured in a lone image, so it may be of any size. */
static tp_status pad_tiny_image(input_scene *inputs, tp_error *error)
{
    const int width = inputs->pictures[0].image.width, height = inputs->pictures[0].image.height;
    if (width >= TP_MIN_SIDE && height >= TP_MIN_SIDE) {
        return TP_OK;
    }
    inputs->tiny = (window){.width = width, .height = height};
    return window_pad(inputs->tiny, width < TP_MIN_SIDE ? TP_MIN_SIDE : width,
                      height < TP_MIN_SIDE ? TP_MIN_SIDE : height, &inputs->pictures[0], error);
}

/* For a calibration that does not say which size it is for. */
static tp_status check_principal_point(const input_scene *inputs, int camera, tp_error *error)
{
    const tp_image *image = &inputs->pictures[camera].image;
    const tp_lens *lens = &inputs->rig_file.rig.cameras[camera].lens;
    const double *point = lens->principal_px;
    if (tp_lens_suits_frame(lens, image->width, image->height)) {
        return TP_OK;
    }
    return tp_fail(error, TP_ERR_ARGUMENT,
                   "%s: the image is %dx%d, but the principal point in %s, (%.0f, %.0f), suggests "
                   "about %.0fx%.0f; if the calibration is for this size, say so with 'tileproc "
                   "rig import --size'",
                   inputs->scene.images[camera].path, image->width, image->height,
                   inputs->rig_paths[0], point[0], point[1], 2 * point[0], 2 * point[1]);
}

/* Makes a camera's picture of the size that the rig asks for, or fails. */
static tp_status fit_frame(input_scene *inputs, int camera, window *place, tp_error *error)
{
    const tp_rig *rig = &inputs->rig_file.rig;
    tp_picture *picture = &inputs->pictures[camera];
    const char *path = inputs->scene.images[camera].path;
    int width, height;
    tp_camera_frame(rig, camera, &width, &height);
    if (width == 0) {
        return tp_rig_is_calibrated(rig) ? check_principal_point(inputs, camera, error)
                                         : frames_check_size(inputs, camera, error);
    }
    if (picture->image.width == width && picture->image.height == height) {
        return TP_OK;
    }
    *place = window_find(picture, width, height);
    if (place->width == 0) {
        return tp_fail(error, TP_ERR_ARGUMENT, "%s: the image is %dx%d, but %s is for %dx%d", path,
                       picture->image.width, picture->image.height, inputs->rig_paths[0], width,
                       height);
    }
    input_warn(inputs->warnings,
               "%s: the image is taken as a %dx%d window at (%d, %d) of the calibration's %dx%d",
               path, place->width, place->height, place->left, place->top, width, height);
    return window_pad(*place, width, height, picture, error);
}

static tp_status complete_rig(const input_request *request, input_scene *inputs, tp_error *error)
{
    tp_rig_file *file = &inputs->rig_file;
    const tp_status status =
        tp_rig_file_complete(file, inputs->views, file->rig.sensor, !request->no_kernels, error);
    if (status == TP_ERR_ARGUMENT) {
        const char *path =
            inputs->rig_path_count ? inputs->rig_paths[0] : inputs->scene.images[0].path;
        return tp_fail(error, status, "%s: %s", path, error->message);
    }
    return status;
}

static tp_status fit_rig_to_frames(const input_request *request, input_scene *inputs,
                                   tp_error *error)
{
    tp_rig *rig = &inputs->rig_file.rig;
    window *windows = inputs->windows;
    tp_status status = TP_OK;
    for (int i = 0; status == TP_OK && i < rig->camera_count; i++) {
        status = fit_frame(inputs, i, &windows[i], error);
        inputs->views[i] = inputs->pictures[i].image;
    }
    status = status ? status : conditioning_merge_sensor(request, windows, inputs, error);
    return status ? status : conditioning_merge_levels(request, inputs, error);
}

/* It follows the levels, since a flat's black level is the images'. */
static tp_status load_rig(const input_request *request, input_scene *inputs, tp_error *error)
{
    const tp_rig *rig = &inputs->rig_file.rig;
    const window *windows = inputs->windows;
    tp_status status = complete_rig(request, inputs, error);
    inputs->rig = *rig;
    for (int i = 0; status == TP_OK && i < rig->camera_count; i++) {
        if (windows[i].width) {
            tp_camera *camera = &inputs->rig.cameras[i];
            status = window_restrict(windows[i], inputs->views[i].width, inputs->views[i].height,
                                     camera, error);
            inputs->window_masks[i] = status ? NULL : (void *)camera->conditioning.mask.pixels;
        }
    }
    return status;
}

static tp_status place_reference(const input_request *request, input_scene *inputs, tp_error *error)
{
    inputs->reference = request->reference;
    if (request->reference == INPUT_DEFAULT_REFERENCE && !request->position_count) {
        inputs->reference = tp_default_reference(inputs->rig.camera_count);
    }
    const tp_status status = inputs->reference == INPUT_DEFAULT_REFERENCE
                                 ? TP_OK
                                 : tp_rig_set_reference(&inputs->rig, inputs->reference, error);
    return status ? status : tp_rig_view(&inputs->rig, &inputs->view, error);
}

tp_status input_read_scene(const input_request *request, input_scene *inputs, tp_error *error)
{
    tp_status status = inputs->lender ? lending_check_files(inputs, error) : TP_OK;
    status = status ? status : frames_read(inputs, error);
    if (status == TP_OK && inputs->rig_path_count) {
        status = import_rig(request, inputs, error);
    } else {
        inputs->rig_file.lacks_sensor = true;
        input_place_cameras(request, inputs->scene.image_count, &inputs->rig_file.rig);
        if (status == TP_OK && inputs->scene.image_count == 1 && request->pads_lone_image) {
            status = pad_tiny_image(inputs, error);
        }
    }
    status = status ? status : fit_rig_to_frames(request, inputs, error);
    if (inputs->lender) {
        status = status ? status : lending_take_rig(inputs, error);
    } else {
        status = status ? status : load_rig(request, inputs, error);
        status = status ? status : place_reference(request, inputs, error);
    }
    inputs->placed = inputs->rig;
    return status ? status
                  : tp_estimate_conditioning(&inputs->rig, inputs->views, !request->no_repair,
                                             &inputs->estimates, error);
}

const tp_motion *input_motion(const input_scene *inputs)
{
    return inputs->scene.has_motion ? &inputs->scene.motion : NULL;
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

tp_status input_protect(const input_scene *inputs, tp_folder *folder, tp_error *error)
{
    const tp_rig_file *file = &inputs->rig_file;
    tp_status status = tp_folder_protect(folder, inputs->scene_path, error);
    status =
        status ? status : protect_all(folder, inputs->rig_paths, inputs->rig_path_count, error);
    for (int i = 0; status == TP_OK && i < inputs->rig.camera_count; i++) {
        const char *const own[] = {inputs->scene.images[i].path, file->kernel_paths[i],
                                   file->flat_paths[i], file->mask_paths[i]};
        status = protect_all(folder, own, sizeof own / sizeof *own, error);
    }
    return status;
}

void input_scene_free(input_scene *inputs)
{
    for (int i = 0; i < TP_MAX_CAMERAS; i++) {
        tp_picture_free(&inputs->pictures[i]);
        free(inputs->window_masks[i]);
    }
    if (!inputs->borrows_rig_file) {
        tp_rig_file_free(&inputs->rig_file);
    }
    tp_estimates_free(&inputs->estimates);
    tp_scene_file_free(&inputs->scene_file);
    tp_middlebury_free(&inputs->middlebury);
}
