#include "tileproc/io/scene_file.h"

#include <stdlib.h>

#include "io/json.h"
#include "io/json_write.h"
#include "io/output.h"

static const char format[] = "tileproc-scene";
enum { VERSION = 1, MAX_DISPARITY_PX = 1000000 };

static void read_range(tp_json *json, tp_scene_file *file)
{
    const cJSON *value = tp_json_optional(json, json->root, "disparity_range");
    double range[2] = {0, 0};
    tp_json_numbers(json, value, 2, -MAX_DISPARITY_PX, MAX_DISPARITY_PX, range);
    if (range[0] > range[1]) {
        tp_json_fail(json, value, "found [%g, %g], expected the smaller first", range[0], range[1]);
    }
    file->has_range = value != NULL;
    file->range = (tp_range){(float)range[0], (float)range[1]};
}

tp_status tp_read_scene(const char *path, tp_scene_file *file, tp_error *error)
{
    *file = (tp_scene_file){0};
    tp_json json = tp_json_open(path, error);
    tp_json_check_format(&json, format, VERSION);
    tp_json_check_keys(&json, json.root, "format, version, images, rig, disparity_range");
    const cJSON *images = tp_json_required(&json, json.root, "images");
    file->image_count = tp_json_array(&json, images, 1, TP_MAX_CAMERAS);
    for (int i = 0; i < file->image_count; i++) {
        file->image_paths[i] = tp_json_path(&json, cJSON_GetArrayItem(images, i));
    }
    file->rig_path = tp_json_path(&json, tp_json_optional(&json, json.root, "rig"));
    read_range(&json, file);
    if (json.status != TP_OK) {
        tp_scene_file_free(file);
    }
    return tp_json_close(&json);
}

void tp_scene_file_free(tp_scene_file *file)
{
    for (int i = 0; i < TP_MAX_CAMERAS; i++) {
        free((void *)file->image_paths[i]);
    }
    free((void *)file->rig_path);
    *file = (tp_scene_file){0};
}

static tp_status check_scene(const tp_scene_file *file, tp_error *error)
{
    if (file->image_count < 1 || file->image_count > TP_MAX_CAMERAS) {
        return tp_fail(error, TP_ERR_ARGUMENT, "the scene has %d images, expected 1 to %d",
                       file->image_count, TP_MAX_CAMERAS);
    }
    for (int i = 0; i < file->image_count; i++) {
        if (!file->image_paths[i] || !*file->image_paths[i]) {
            return tp_fail(error, TP_ERR_ARGUMENT, "image %d has no path", i);
        }
    }
    const tp_range range = file->range;
    if (file->has_range && !(-MAX_DISPARITY_PX <= range.min_px && range.min_px <= range.max_px &&
                             range.max_px <= MAX_DISPARITY_PX)) {
        return tp_fail(error, TP_ERR_ARGUMENT,
                       "the range is [%g, %g], expected rising numbers within +-%d", range.min_px,
                       range.max_px, MAX_DISPARITY_PX);
    }
    return TP_OK;
}

static tp_status encode_scene(FILE *stream, const void *content, tp_error *error)
{
    const tp_scene_file *file = content;
    if (check_scene(file, error) != TP_OK) {
        return TP_ERR_ARGUMENT;
    }
    cJSON *root = tp_json_create(format, VERSION);
    cJSON *images = cJSON_AddArrayToObject(root, "images");
    bool complete = images != NULL;
    for (int i = 0; complete && i < file->image_count; i++) {
        complete = cJSON_AddItemToArray(images, cJSON_CreateString(file->image_paths[i]));
    }
    complete = complete && tp_json_add_optional_string(root, "rig", file->rig_path) &&
               (!file->has_range ||
                tp_json_add_pair(root, "disparity_range", file->range.min_px, file->range.max_px));
    return tp_json_encode(stream, root, complete, error);
}

tp_status tp_write_scene(tp_folder *folder, const char *name, const tp_scene_file *file,
                         tp_error *error)
{
    return tp_folder_encode(folder, name, encode_scene, file, error);
}
