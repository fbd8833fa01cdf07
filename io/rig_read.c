/* Reads rig.json. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/input.h"
#include "io/rig_json.h"
#include "tileproc/estimate.h"

/* Far above any real value. The rig's own check has the limits that matter. */
static const double largest = 1e30;

static void out_of_memory(tp_json *json)
{
    json->status = tp_name_file(tp_out_of_memory(json->error), json->path, json->error);
}

static double number_or(tp_json *json, const cJSON *object, const char *key, double fallback)
{
    return tp_json_number_or(json, object, key, -largest, largest, fallback);
}

/* Memory holds 0 for "not known", which a file says by leaving the key out. */
static double positive_or(tp_json *json, const cJSON *object, const char *key, double fallback)
{
    const cJSON *value = tp_json_optional(json, object, key);
    const double number = number_or(json, object, key, fallback);
    if (value && !((float)number > 0)) {
        tp_json_fail(json, value, "found %g, expected a number above 0", number);
    }
    return number;
}

/* An array of `count` numbers, or one number for them all. */
static void one_or_each(tp_json *json, const cJSON *value, int count, double *numbers)
{
    if (!cJSON_IsNumber(value)) {
        tp_json_numbers(json, value, count, -largest, largest, numbers);
        return;
    }
    for (int i = 0; i < count; i++) {
        numbers[i] = tp_json_number(json, value, -largest, largest);
    }
}

static void read_frame(tp_json *json, const cJSON *object, int *width, int *height)
{
    if (tp_json_optional(json, object, "width") || tp_json_optional(json, object, "height")) {
        *width = tp_json_integer(json, tp_json_required(json, object, "width"), TP_MIN_SIDE,
                                 TP_MAX_SIDE);
        *height = tp_json_integer(json, tp_json_required(json, object, "height"), TP_MIN_SIDE,
                                  TP_MAX_SIDE);
    }
}

static void read_lens(tp_json *json, const cJSON *object, tp_lens *lens)
{
    tp_json_check_keys(json, object,
                       "model, focal_px, principal_px, skew_px, distortion, radius_px");
    const cJSON *distortion = tp_json_optional(json, object, "distortion");
    const cJSON *model = (distortion ? tp_json_required : tp_json_optional)(json, object, "model");
    lens->model = TP_LENS_PINHOLE + tp_json_choice(json, model, "pinhole, fisheye, elphel");
    one_or_each(json, tp_json_required(json, object, "focal_px"), 2, lens->focal_px);
    tp_json_numbers(json, tp_json_required(json, object, "principal_px"), 2, -largest, largest,
                    lens->principal_px);
    lens->skew_px = number_or(json, object, "skew_px", 0);
    const int terms = tp_json_array(json, distortion, 0, tp_lens_model_terms(lens->model));
    tp_json_numbers(json, distortion, terms, -largest, largest, lens->distortion);
    lens->radius_px = positive_or(json, object, "radius_px", 0);
    if ((lens->model == TP_LENS_ELPHEL) != (lens->radius_px > 0)) {
        tp_json_fail(json, object, "\"radius_px\" %s",
                     lens->radius_px > 0 ? "belongs to the model elphel alone" : "is missing");
    }
    tp_error reason;
    if (json->status == TP_OK && tp_lens_check(lens, 0, 0, &reason) != TP_OK) {
        tp_json_fail(json, object, "%s", reason.message);
    }
}

static void read_rotation(tp_json *json, const cJSON *matrix, tp_pose *pose)
{
    const int rows = tp_json_array(json, matrix, 3, 3);
    for (int row = 0; row < rows; row++) {
        tp_json_numbers(json, cJSON_GetArrayItem(matrix, row), 3, -largest, largest,
                        pose->rotation[row]);
    }
    tp_pose exact = *pose;
    tp_error reason;
    if (tp_pose_normalise(&exact, &reason) != TP_OK) {
        tp_json_fail(json, matrix, "%s", reason.message);
    }
    /* One that is exact but for rounding keeps its bits. */
    for (int i = 0; i < 9; i++) {
        if (fabs(exact.rotation[i / 3][i % 3] - pose->rotation[i / 3][i % 3]) > 1e-14) {
            *pose = exact;
        }
    }
}

static void read_pose(tp_json *json, const cJSON *object, tp_pose *pose)
{
    tp_json_check_keys(json, object, "position_m, rotation, rotation_vector_rad");
    *pose = tp_pose_identity();
    tp_json_numbers(json, tp_json_required(json, object, "position_m"), 3, -largest, largest,
                    pose->position_m);
    const cJSON *matrix = tp_json_optional(json, object, "rotation");
    const cJSON *vector = tp_json_optional(json, object, "rotation_vector_rad");
    if (matrix && vector) {
        tp_json_fail(json, object, "found \"rotation\" and \"rotation_vector_rad\", expected one");
    } else if (matrix) {
        read_rotation(json, matrix, pose);
    } else if (vector) {
        const double full_turn = 2 * M_PI;
        double vector_rad[3] = {0, 0, 0};
        tp_json_numbers(json, vector, 3, -full_turn, full_turn, vector_rad);
        tp_rotation_from_vector(vector_rad, pose->rotation);
    }
}

static void read_geometry(tp_json *json, const cJSON *object, bool is_alone, tp_camera *camera)
{
    const cJSON *position = tp_json_optional(json, object, "position");
    const cJSON *pose = tp_json_optional(json, object, "pose");
    const bool is_calibrated = pose || tp_json_optional(json, object, "lens");
    read_frame(json, object, &camera->width, &camera->height);
    if (!position && !is_calibrated) {
        tp_json_fail(json, object, "\"position\" is missing, or else \"lens\" and \"pose\"");
    } else if (position && is_calibrated) {
        tp_json_fail(json, object,
                     "found \"position\" and \"%s\", expected either a position, "
                     "for rectified images, or a lens and a pose",
                     pose ? "pose" : "lens");
    } else if (position) {
        double uv[2] = {0, 0};
        tp_json_numbers(json, position, 2, -largest, largest, uv);
        camera->u = (float)uv[0];
        camera->v = (float)uv[1];
        if (camera->width) {
            tp_json_fail(json, object, "only a camera with a lens may have its own frame size");
        }
    } else {
        read_lens(json, tp_json_required(json, object, "lens"), &camera->lens);
        read_pose(json, is_alone ? pose : tp_json_required(json, object, "pose"), &camera->pose);
    }
}

/* What a camera may give, or the rig for all its cameras. */
static void read_shared(tp_json *json, const cJSON *object, tp_camera *camera)
{
    tp_conditioning *levels = &camera->conditioning;
    double black[3] = {levels->black[0], levels->black[1], levels->black[2]};
    one_or_each(json, tp_json_optional(json, object, "black_level"), 3, black);
    levels->white = (float)positive_or(json, object, "white_level", levels->white);
    for (int colour = 0; colour < 3; colour++) {
        levels->black[colour] = (float)black[colour];
        if (levels->white > 0 && levels->white <= levels->black[colour]) {
            tp_json_fail(json, object, "the white level is %g, expected more than the black, %g",
                         levels->white, black[colour]);
        }
    }
    camera->line_time_s = number_or(json, object, "line_time_s", camera->line_time_s);
    camera->lag_s = number_or(json, object, "lag_s", camera->lag_s);
}

static void read_defects(tp_json *json, const cJSON *list, tp_conditioning *conditioning)
{
    const int count = tp_json_array(json, list, 0, TP_MAX_FILE_DEFECTS);
    if (count == 0) {
        return;
    }
    tp_pixel *defect = calloc(count, sizeof *defect);
    if (!defect) {
        out_of_memory(json);
        return;
    }
    conditioning->defects = defect;
    conditioning->defect_count = count;
    for (const cJSON *pair = list->child; pair && tp_json_array(json, pair, 2, 2);
         pair = pair->next, defect++) {
        defect->x = tp_json_integer(json, pair->child, 0, TP_MAX_SIDE - 1);
        defect->y = tp_json_integer(json, pair->child->next, 0, TP_MAX_SIDE - 1);
    }
}

static void read_camera(tp_json *json, const cJSON *object, tp_rig_file *file, int index)
{
    tp_camera *camera = &file->rig.cameras[index];
    tp_json_check_keys(json, object,
                       "name, position, lens, pose, width, height, line_time_s, delay_s, lag_s, "
                       "black_level, white_level, gain, offset, curvature, flat, mask, defects, "
                       "kernels, deviations");
    read_geometry(json, object, file->rig.camera_count == 1, camera);
    if (!camera->lens.model != !file->rig.cameras[0].lens.model) {
        tp_json_fail(json, object, "found %s, expected all cameras to have a lens, or none",
                     camera->lens.model ? "a lens" : "no lens");
    }
    tp_read_deviations(json, tp_json_optional(json, object, "deviations"),
                       &file->deviations[index]);
    read_shared(json, json->root, camera);
    read_shared(json, object, camera);
    camera->delay_s = number_or(json, object, "delay_s", 0);
    camera->conditioning.gain = (float)positive_or(json, object, "gain", 0);
    camera->conditioning.offset = (float)number_or(json, object, "offset", 0);
    camera->conditioning.curvature = (float)number_or(json, object, "curvature", 0);
    read_defects(json, tp_json_optional(json, object, "defects"), &camera->conditioning);
    file->flat_paths[index] = tp_json_path(json, tp_json_optional(json, object, "flat"));
    file->mask_paths[index] = tp_json_path(json, tp_json_optional(json, object, "mask"));
    file->kernel_paths[index] = tp_json_path(json, tp_json_optional(json, object, "kernels"));
    const cJSON *label = tp_json_optional(json, object, "name");
    const char *name = cJSON_IsString(label) ? label->valuestring : tp_json_string(json, label);
    if (*name) {
        file->camera_names[index] = strdup(name);
        if (!file->camera_names[index]) {
            out_of_memory(json);
        }
    }
}

static void read_colours(tp_json *json, tp_rig_file *file)
{
    const cJSON *sensor = tp_json_optional(json, json->root, "sensor");
    const char *name = tp_json_string(json, sensor);
    file->lacks_sensor = !sensor;
    if (sensor && !tp_sensor_from_name(name, &file->rig.sensor)) {
        tp_json_fail(json, sensor, "found \"%.80s\", expected mono, RGB, RGGB, GRBG, GBRG or BGGR",
                     name);
    }
    double gains[3] = {0, 0, 0};
    tp_json_numbers(json, tp_json_optional(json, json->root, "white_balance"), 3, 1e-3, 1e3, gains);
    for (int colour = 0; colour < 3; colour++) {
        file->rig.white_balance[colour] = (float)gains[colour];
    }
}

static void read_rig(tp_json *json, tp_rig_file *file)
{
    tp_rig *rig = &file->rig;
    const cJSON *root = json->root;
    tp_json_check_format(json, TP_RIG_FORMAT, TP_RIG_VERSION);
    tp_json_check_keys(json, root,
                       "format, version, width, height, sensor, black_level, white_level, "
                       "white_balance, line_time_s, lag_s, baseline_m, cameras");
    read_frame(json, root, &rig->width, &rig->height);
    read_colours(json, file);
    const cJSON *cameras = tp_json_required(json, root, "cameras");
    rig->camera_count = tp_json_array(json, cameras, 1, TP_MAX_CAMERAS);
    bool all_have_frames = true;
    for (int i = 0; i < rig->camera_count; i++) {
        read_camera(json, cJSON_GetArrayItem(cameras, i), file, i);
        all_have_frames = all_have_frames && rig->cameras[i].width;
    }
    if (!rig->width && all_have_frames) {
        rig->width = rig->cameras[0].width;
        rig->height = rig->cameras[0].height;
    }
    rig->reference = tp_default_reference(rig->camera_count);
    rig->baseline_m = positive_or(json, root, "baseline_m", 0);
    if (rig->baseline_m > 0 && !rig->cameras[0].lens.model) {
        tp_json_fail(json, root, "\"baseline_m\" needs cameras that have a lens and a pose");
    }
    tp_error reason;
    if (json->status == TP_OK && rig->width && tp_rig_check(rig, &reason) != TP_OK) {
        tp_json_fail(json, root, "%s", reason.message);
    }
}

tp_status tp_rig_from_json(tp_json *json, tp_rig_file *file)
{
    *file = (tp_rig_file){0};
    read_rig(json, file);
    if (json->status != TP_OK) {
        tp_rig_file_free(file);
    }
    return tp_json_close(json);
}

tp_status tp_read_rig(const char *path, tp_rig_file *file, tp_error *error)
{
    tp_json json = tp_json_open(path, error);
    return tp_rig_from_json(&json, file);
}
