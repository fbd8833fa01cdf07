#include "app/run/report_rig.h"

#include <math.h>

#include "app/input/frames.h"

static void add_files(node root, const input_scene *inputs)
{
    const node files = add(root, "inputs", cJSON_CreateObject());
    add_text(files, "scene", inputs->scene_path);
    const node rig = add(files, "rig", cJSON_CreateArray());
    for (int i = 0; i < inputs->rig_path_count; i++) {
        add_text(rig, NULL, inputs->rig_paths[i]);
    }
    add_text(files, "rig_format", inputs->import.format);
    const node images = add(files, "images", cJSON_CreateArray());
    for (int i = 0; i < inputs->scene.image_count; i++) {
        add_text(images, NULL, inputs->scene.images[i].path);
    }
    add_text(files, "pixel_type", frames_type_name(inputs->views[0].type));
}

static void add_doubles(node parent, const char *key, const double *values, int count)
{
    add(parent, key, cJSON_CreateDoubleArray(values, count));
}

/* The lens and the pose have the keys of rig.json. */
static void add_camera_model(node parent, const tp_view *view)
{
    add_number(parent, "focal_length_px", view->lens.focal_px[0]);
    add_number(parent, "baseline_m", view->baseline_m);
    add_number(parent, "disparity_offset_px", view->disparity_offset_px);

    const node lens = add(parent, "lens", cJSON_CreateObject());
    add_text(lens, "model", tp_lens_model_name(view->lens.model));
    add_doubles(lens, "focal_px", view->lens.focal_px, 2);
    add_doubles(lens, "principal_px", view->lens.principal_px, 2);
    add_number(lens, "skew_px", view->lens.skew_px);
    int terms = tp_lens_model_terms(view->lens.model);
    while (terms > 0 && view->lens.distortion[terms - 1] == 0) {
        terms--;
    }
    add_doubles(lens, "distortion", view->lens.distortion, terms);
    if (view->lens.model == TP_LENS_ELPHEL) {
        add_number(lens, "radius_px", view->lens.radius_px);
    }

    const node pose = add(parent, "pose", cJSON_CreateObject());
    add_doubles(pose, "position_m", view->pose.position_m, 3);
    const node rotation = add(pose, "rotation", cJSON_CreateArray());
    for (int row = 0; row < 3; row++) {
        add_doubles(rotation, NULL, view->pose.rotation[row], 3);
    }
}

static void add_reference(node root, const input_scene *inputs)
{
    const node view = add(root, "reference", cJSON_CreateObject());
    if (inputs->reference >= 0) {
        add_integer(view, "view", inputs->reference);
    } else {
        add_text(view, "view", inputs->reference == TP_REFERENCE_CENTRE ? "centre" : "origin");
    }
    add_integer(view, "width", inputs->view.width);
    add_integer(view, "height", inputs->view.height);
    if (tp_rig_is_calibrated(&inputs->rig)) {
        add_camera_model(view, &inputs->view);
    }
}

static void add_camera(node entry, const input_scene *inputs, int index)
{
    const tp_rig_file *file = &inputs->rig_file;
    const tp_camera *camera = &inputs->rig.cameras[index];
    const tp_conditioning *levels = &camera->conditioning;
    add_text(entry, "name", file->camera_names[index]);
    add_integer(entry, "page", inputs->scene.images[index].page);
    add_integer(entry, "width", inputs->views[index].width);
    add_integer(entry, "height", inputs->views[index].height);
    add(entry, "telemetry_rows",
        cJSON_CreateIntArray(inputs->pictures[index].raw.telemetry_rows, 2));
    add_floats(entry, "position", inputs->view.positions[index], 2);
    add(entry, "resampled", cJSON_CreateBool(inputs->view.is_resampled[index]));
    const char *kernels = file->kernel_paths[index];
    if (!camera->kernels.spectra && !camera->kernels.offsets) {
        kernels = NULL;
    } else if (!kernels) {
        kernels = inputs->rig_paths[0]; /* The calibration itself held them. */
    }
    add_text(entry, "kernels", kernels);
    add_text(entry, "flat", file->flat_paths[index]);
    add_text(entry, "mask", file->mask_paths[index]);
    add_integer(entry, "stuck_pixels", (int)inputs->estimates.stuck[index].count);
    add_floats(entry, "black_level", levels->black, tp_sensor_colours(inputs->rig.sensor));
    add_float(entry, "white_level", levels->white > 0 ? levels->white : NAN);
}

void report_rig(node root, const input_scene *inputs, const tp_settings *settings)
{
    const tp_rig *rig = &inputs->rig;
    const int colours = tp_sensor_colours(rig->sensor);
    add_files(root, inputs);
    add_reference(root, inputs);
    add_text(root, "sensor", tp_sensor_name(rig->sensor));
    if (rig->white_balance[0] > 0) {
        const node balance = add(root, "white_balance", cJSON_CreateObject());
        add_floats(balance, "gains", rig->white_balance, 3);
        add(balance, "estimated", cJSON_CreateBool(inputs->estimates.has_white_balance));
    }
    const node cameras = add(root, "cameras", cJSON_CreateArray());
    for (int i = 0; i < rig->camera_count; i++) {
        const node entry = add(cameras, NULL, cJSON_CreateObject());
        add_camera(entry, inputs, i);
        if (settings->is_balanced) {
            const node balance = add(entry, "balance", cJSON_CreateObject());
            add_floats(balance, "gain", settings->balance[i].gain, colours);
            add_floats(balance, "offset", settings->balance[i].offset, colours);
        }
    }
}
