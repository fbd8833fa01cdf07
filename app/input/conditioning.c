#include "app/input/conditioning.h"

#include <string.h>

#include "app/cli.h"
#include "app/input/frames.h"

static bool is_mosaic(tp_sensor sensor)
{
    return tp_sensor_colours(sensor) > tp_sensor_channels(sensor);
}

/* What the scene, or else the files, say; TP_SENSOR_MONO if neither says anything. */
static tp_status find_told_sensor(const input_scene *inputs, const window *windows, tp_sensor *told,
                                  tp_error *error)
{
    const tp_scene_file *scene = &inputs->scene;
    for (int i = 0; i < scene->image_count; i++) {
        const tp_sensor own = window_mosaic(
            windows[i], scene->has_sensor ? scene->sensor : inputs->pictures[i].raw.mosaic);
        if (i > 0 && own != *told) {
            return tp_fail(error, TP_ERR_ARGUMENT,
                           "%s: the frame is %s, but that of %s is %s; expected one pattern",
                           scene->images[i].path, tp_sensor_name(own), scene->images[0].path,
                           tp_sensor_name(*told));
        }
        *told = own;
    }
    return TP_OK;
}

/* Kernels are for one colour or for three, so the rig may only be wrong about the pattern. */
static tp_status check_against_rig(const input_request *request, input_scene *inputs,
                                   tp_sensor told, const char *source, tp_error *error)
{
    const tp_sensor own = inputs->rig_file.rig.sensor;
    const char *rig_path = inputs->rig_paths[0];
    if (tp_sensor_colours(told) != tp_sensor_colours(own)) {
        if (request->sensor_option) {
            cli_usage_error("%s is %s, but the sensor in %s is %s", source, tp_sensor_name(told),
                            rig_path, tp_sensor_name(own));
        }
        return tp_fail(error, TP_ERR_ARGUMENT, "%s: the sensor is %s, but that in %s is %s", source,
                       tp_sensor_name(told), rig_path, tp_sensor_name(own));
    }
    if (told != own && !request->sensor_option) {
        input_warn(inputs->warnings, "the sensor is taken as %s, as in %s, but that in %s is %s",
                   tp_sensor_name(told), source, rig_path, tp_sensor_name(own));
    }
    return TP_OK;
}

tp_status conditioning_merge_sensor(const input_request *request, const window *windows,
                                    input_scene *inputs, tp_error *error)
{
    tp_rig_file *file = &inputs->rig_file;
    const tp_image *image = &inputs->pictures[0].image;
    const char *image_path = inputs->scene.images[0].path;
    tp_sensor sensor = TP_SENSOR_MONO;
    tp_status status = find_told_sensor(inputs, windows, &sensor, error);
    const char *source = request->sensor_option     ? request->sensor_option
                         : inputs->scene.has_sensor ? inputs->scene_path
                                                    : image_path;
    if (inputs->scene.has_sensor || is_mosaic(sensor)) {
        if (status == TP_OK && !file->lacks_sensor) {
            status = check_against_rig(request, inputs, sensor, source, error);
        }
    } else if (file->lacks_sensor) {
        sensor = image->channels == 3 ? TP_SENSOR_RGB : TP_SENSOR_MONO;
        if (sensor == TP_SENSOR_MONO && tp_looks_like_mosaic(image)) {
            input_warn(inputs->warnings,
                       "%s looks like a Bayer mosaic, but is taken as grey: give its pattern with "
                       "--bayer, or --sensor mono",
                       image_path);
        }
    } else {
        sensor = file->rig.sensor;
        source = inputs->rig_paths[0];
    }
    if (status == TP_OK && image->channels != tp_sensor_channels(sensor)) {
        return tp_fail(error, TP_ERR_ARGUMENT, "%s: the image is %s, but %s gives the sensor as %s",
                       image_path, frames_channels_name(image), source, tp_sensor_name(sensor));
    }
    file->rig.sensor = sensor;
    file->lacks_sensor = false;
    return status;
}

static tp_status merge_camera_levels(input_scene *inputs, int camera, tp_error *error)
{
    const tp_scene_file *scene = &inputs->scene;
    tp_rig *rig = &inputs->rig_file.rig;
    tp_conditioning *levels = &rig->cameras[camera].conditioning;
    tp_take_raw_levels(&inputs->pictures[camera].raw, levels);
    if (scene->has_black) {
        memcpy(levels->black, scene->black, sizeof levels->black);
    }
    if (scene->white > 0) {
        levels->white = scene->white;
    }
    for (int colour = 0; colour < tp_sensor_colours(rig->sensor); colour++) {
        if (levels->white > 0 && levels->white <= levels->black[colour]) {
            return tp_fail(error, TP_ERR_ARGUMENT,
                           "%s: the white level is %g, expected more than the black level, %g",
                           scene->images[camera].path, levels->white, levels->black[colour]);
        }
    }
    return TP_OK;
}

static void merge_white_balance(input_scene *inputs)
{
    const float *gains = inputs->scene.white_balance;
    for (int i = 0; gains[0] == 0 && i < inputs->scene.image_count; i++) {
        gains = inputs->pictures[i].raw.white_balance;
    }
    tp_rig *rig = &inputs->rig_file.rig;
    if (rig->sensor == TP_SENSOR_MONO) {
        memset(rig->white_balance, 0, sizeof rig->white_balance);
    } else if (gains[0] > 0) {
        memcpy(rig->white_balance, gains, sizeof rig->white_balance);
    }
}

tp_status conditioning_merge_levels(const input_request *request, input_scene *inputs,
                                    tp_error *error)
{
    const tp_rig *rig = &inputs->rig_file.rig;
    const bool has_colours = request->black[0] != request->black[1] ||
                             request->black[0] != request->black[2] ||
                             request->white_balance[0] > 0;
    if (has_colours && rig->sensor == TP_SENSOR_MONO) {
        cli_usage_error("%s is for colour, but the images are grey: give --bayer if they are "
                        "mosaics",
                        request->white_balance[0] > 0 ? "--white-balance" : "--black R,G,B");
    }
    merge_white_balance(inputs);
    tp_status status = TP_OK;
    for (int i = 0; status == TP_OK && i < rig->camera_count; i++) {
        status = merge_camera_levels(inputs, i, error);
    }
    return status;
}
