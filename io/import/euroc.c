/* The sensor.yaml files of the EuRoC data sets, one a camera. The rig's frame is the body's. */
#include <string.h>

#include "io/import/import.h"
#include "io/import/kalibr.h"
#include "io/import/words.h"

typedef struct sensor_list {
    int count, numbers[TP_MAX_SOURCES];
    tp_source *sources[TP_MAX_SOURCES];
    bool is_numbered; /* By the files, and not by their order. */
} sensor_list;

static bool recognises(const tp_source *source)
{
    const cJSON *root = source->tree.root;
    return cJSON_HasObjectItem(root, "T_BS") || cJSON_HasObjectItem(root, "sensor_type");
}

static const char *text_of(const tp_source *source, const char *key)
{
    return tp_tree_text(cJSON_GetObjectItem(source->tree.root, key));
}

static void number_cameras(sensor_list *cameras)
{
    const char *paths[TP_MAX_SOURCES] = {0};
    for (int i = 0; i < cameras->count; i++) {
        paths[i] = cameras->sources[i]->path;
    }
    cameras->is_numbered = tp_number_paths(paths, cameras->count, cameras->numbers);
    for (int i = 0; !cameras->is_numbered && i < cameras->count; i++) {
        cameras->numbers[i] = tp_camera_number_in(text_of(cameras->sources[i], "comment"));
    }
    cameras->is_numbered = tp_are_distinct_numbers(cameras->numbers, cameras->count);
    for (int i = 0; !cameras->is_numbered && i < cameras->count; i++) {
        cameras->numbers[i] = i;
    }
}

static void list_cameras(tp_import *import, sensor_list *cameras)
{
    for (int i = 0; i < import->source_count; i++) {
        tp_source *source = &import->sources[i];
        if (strcmp(text_of(source, "sensor_type"), "camera") == 0 ||
            cJSON_HasObjectItem(source->tree.root, "intrinsics")) {
            cameras->sources[cameras->count++] = source;
        }
    }
    number_cameras(cameras);
    tp_import_sort(import, cameras->sources, cameras->numbers, cameras->count);
}

static tp_status read_sensors(tp_import *import)
{
    sensor_list cameras = {0};
    list_cameras(import, &cameras);
    int chosen[TP_MAX_CAMERAS];
    tp_status status = tp_import_choose(import, cameras.numbers, cameras.count, chosen);
    tp_rig *rig = &import->file->rig;
    for (int i = 0; status == TP_OK && i < rig->camera_count; i++) {
        tp_source *source = cameras.sources[chosen[i]];
        tp_json *tree = &source->tree;
        tp_read_kalibr_camera(tree, tree->root, "distortion_coefficients", &rig->cameras[i]);
        rig->cameras[i].pose = tp_read_transform(tree, tp_tree_required(tree, tree->root, "T_BS"));
        status = tree->status;
        if (status == TP_OK && cameras.is_numbered) {
            status = tp_import_name_camera(import, i, "cam%d", cameras.numbers[chosen[i]]);
        } else if (status == TP_OK) {
            status = tp_import_name_camera(import, i, "%s", tp_source_name(source));
        }
    }
    if (!cameras.is_numbered && cameras.count > 1) {
        tp_import_note(import, "the files do not number the cameras, so they keep their order");
    }
    return status;
}

const tp_importer tp_euroc_importer = {"EuRoC sensor.yaml", recognises, read_sensors};
