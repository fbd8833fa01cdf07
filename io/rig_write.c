/* Writes rig.json, without the keys that hold their defaults. */
#include <stdlib.h>

#include "io/input.h"
#include "io/json_write.h"
#include "io/output.h"
#include "io/rig_json.h"

/* Each add_*() returns false if memory runs out. */

static bool add_frame(cJSON *object, int width, int height)
{
    return tp_json_add_unless_zero(object, "width", width) &&
           tp_json_add_unless_zero(object, "height", height);
}

static bool add_colours(cJSON *object, const char *key, const float values[3])
{
    const double numbers[3] = {tp_json_shortest(values[0]), tp_json_shortest(values[1]),
                               tp_json_shortest(values[2])};
    return (numbers[0] == 0 && numbers[1] == 0 && numbers[2] == 0) ||
           tp_json_add_numbers(object, key, numbers, 3);
}

static bool add_lens(cJSON *camera, const tp_lens *lens)
{
    int terms = TP_LENS_TERMS;
    while (terms > 0 && lens->distortion[terms - 1] == 0) {
        terms--;
    }
    cJSON *object = cJSON_AddObjectToObject(camera, "lens");
    return cJSON_AddStringToObject(object, "model", tp_lens_model_name(lens->model)) &&
           tp_json_add_numbers(object, "focal_px", lens->focal_px, 2) &&
           tp_json_add_numbers(object, "principal_px", lens->principal_px, 2) &&
           tp_json_add_unless_zero(object, "skew_px", lens->skew_px) &&
           (terms == 0 || tp_json_add_numbers(object, "distortion", lens->distortion, terms)) &&
           (lens->model != TP_LENS_ELPHEL ||
            tp_json_add_unless_zero(object, "radius_px", lens->radius_px));
}

static bool add_pose(cJSON *camera, const tp_pose *pose)
{
    cJSON *object = cJSON_AddObjectToObject(camera, "pose");
    bool complete = tp_json_add_numbers(object, "position_m", pose->position_m, 3);
    bool is_turned = false;
    for (int i = 0; i < 9; i++) {
        is_turned = is_turned || pose->rotation[i / 3][i % 3] != (i / 3 == i % 3);
    }
    cJSON *rows = is_turned ? cJSON_AddArrayToObject(object, "rotation") : NULL;
    for (int row = 0; complete && is_turned && row < 3; row++) {
        complete =
            rows && cJSON_AddItemToArray(rows, cJSON_CreateDoubleArray(pose->rotation[row], 3));
    }
    return complete;
}

static bool add_levels(cJSON *object, const tp_conditioning *levels)
{
    const float *black = levels->black;
    return (black[0] == black[1] && black[0] == black[2]
                ? tp_json_add_unless_zero(object, "black_level", tp_json_shortest(black[0]))
                : add_colours(object, "black_level", black)) &&
           tp_json_add_unless_zero(object, "white_level", tp_json_shortest(levels->white));
}

static bool has_common_levels(const tp_rig *rig)
{
    const tp_conditioning *first = &rig->cameras[0].conditioning;
    bool same = true;
    for (int i = 1; i < rig->camera_count; i++) {
        const tp_conditioning *other = &rig->cameras[i].conditioning;
        same = same && other->white == first->white && other->black[0] == first->black[0] &&
               other->black[1] == first->black[1] && other->black[2] == first->black[2];
    }
    return same;
}

static bool add_defects(cJSON *camera, const tp_conditioning *conditioning)
{
    cJSON *list = conditioning->defect_count ? cJSON_AddArrayToObject(camera, "defects") : NULL;
    bool complete = true;
    for (size_t i = 0; complete && i < conditioning->defect_count; i++) {
        const int pair[2] = {conditioning->defects[i].x, conditioning->defects[i].y};
        complete = list && cJSON_AddItemToArray(list, cJSON_CreateIntArray(pair, 2));
    }
    return complete;
}

static bool add_camera(cJSON *cameras, const tp_rig_file *file, int index)
{
    const tp_camera *camera = &file->rig.cameras[index];
    const tp_conditioning *conditioning = &camera->conditioning;
    const bool has_own_frame =
        camera->width != file->rig.width || camera->height != file->rig.height;
    cJSON *object = cJSON_CreateObject();
    return cJSON_AddItemToArray(cameras, object) &&
           tp_json_add_label(object, "name", file->camera_names[index]) &&
           (!has_own_frame || add_frame(object, camera->width, camera->height)) &&
           (camera->lens.model == TP_LENS_NONE
                ? tp_json_add_pair(object, "position", camera->u, camera->v)
                : add_lens(object, &camera->lens) && add_pose(object, &camera->pose)) &&
           tp_add_deviations(object, &file->deviations[index]) &&
           tp_json_add_unless_zero(object, "line_time_s", camera->line_time_s) &&
           tp_json_add_unless_zero(object, "delay_s", camera->delay_s) &&
           tp_json_add_unless_zero(object, "lag_s", camera->lag_s) &&
           (has_common_levels(&file->rig) || add_levels(object, conditioning)) &&
           tp_json_add_unless_zero(object, "gain", tp_json_shortest(conditioning->gain)) &&
           tp_json_add_unless_zero(object, "offset", tp_json_shortest(conditioning->offset)) &&
           tp_json_add_unless_zero(object, "curvature",
                                   tp_json_shortest(conditioning->curvature)) &&
           tp_json_add_optional_string(object, "flat", file->flat_paths[index]) &&
           tp_json_add_optional_string(object, "mask", file->mask_paths[index]) &&
           tp_json_add_optional_string(object, "kernels", file->kernel_paths[index]) &&
           add_defects(object, conditioning);
}

static bool add_rig(cJSON *root, const tp_rig_file *file)
{
    const tp_rig *rig = &file->rig;
    bool complete = add_frame(root, rig->width, rig->height) &&
                    (file->lacks_sensor ||
                     cJSON_AddStringToObject(root, "sensor", tp_sensor_name(rig->sensor))) &&
                    (!has_common_levels(rig) || add_levels(root, &rig->cameras[0].conditioning)) &&
                    add_colours(root, "white_balance", rig->white_balance) &&
                    tp_json_add_unless_zero(root, "baseline_m", rig->baseline_m);
    cJSON *cameras = cJSON_AddArrayToObject(root, "cameras");
    for (int i = 0; complete && i < rig->camera_count; i++) {
        complete = cameras && add_camera(cameras, file, i);
    }
    return complete;
}

/* The reader is the judge of what may be written. */
static tp_status check_readable(const cJSON *root, tp_error *error)
{
    char *text = tp_json_print(root, true);
    if (!text) {
        return tp_out_of_memory(error);
    }
    tp_json json = tp_json_parse("not a valid rig", text, error);
    tp_rig_file copy;
    const tp_status status = tp_rig_from_json(&json, &copy);
    tp_rig_file_free(&copy);
    free(text);
    return status == TP_ERR_FORMAT ? TP_ERR_ARGUMENT : status;
}

static tp_status encode_rig(FILE *stream, const void *content, tp_error *error)
{
    const tp_rig_file *file = content;
    if (file->rig.camera_count < 1 || file->rig.camera_count > TP_MAX_CAMERAS) {
        return tp_fail(error, TP_ERR_ARGUMENT, "the rig has %d cameras, expected 1 to %d",
                       file->rig.camera_count, TP_MAX_CAMERAS);
    }
    cJSON *root = tp_json_create(TP_RIG_FORMAT, TP_RIG_VERSION);
    const tp_status status =
        add_rig(root, file) ? check_readable(root, error) : tp_out_of_memory(error);
    if (status != TP_OK) {
        cJSON_Delete(root);
        return status;
    }
    return tp_json_encode(stream, root, true, error);
}

tp_status tp_write_rig(tp_folder *folder, const char *name, const tp_rig_file *file,
                       tp_error *error)
{
    return tp_folder_encode(folder, name, encode_rig, file, error);
}
