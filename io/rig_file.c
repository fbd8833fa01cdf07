#include "tileproc/io/rig_file.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/input.h"
#include "io/json.h"
#include "io/json_write.h"
#include "io/output.h"
#include "tileproc/io/kernel_file.h"

static const char format[] = "tileproc-rig";
enum { VERSION = 1 };

static void read_camera(tp_json *json, const cJSON *object, tp_rig_file *file, int index)
{
    tp_json_check_keys(json, object, "name, position, kernels");
    double position[2] = {0, 0};
    tp_json_numbers(json, tp_json_required(json, object, "position"), 2, -FLT_MAX, FLT_MAX,
                    position);
    file->rig.cameras[index].u = (float)position[0];
    file->rig.cameras[index].v = (float)position[1];
    file->kernel_paths[index] = tp_json_path(json, tp_json_optional(json, object, "kernels"));
    const cJSON *label = tp_json_optional(json, object, "name");
    const char *name = cJSON_IsString(label) ? label->valuestring : tp_json_string(json, label);
    if (*name) {
        file->camera_names[index] = strdup(name);
        if (!file->camera_names[index]) {
            json->status = tp_name_file(tp_out_of_memory(json->error), json->path, json->error);
        }
    }
}

static void read_metric(tp_json *json, const cJSON *object, tp_rig_file *file)
{
    const double max = TP_METRIC_MAX, min = 1 / max;
    tp_metric *metric = &file->metric;
    tp_json_check_keys(json, object,
                       "focal_length_px, baseline_m, principal_point_px, disparity_offset_px");
    metric->focal_length_px =
        tp_json_number(json, tp_json_required(json, object, "focal_length_px"), min, max);
    metric->baseline_m =
        tp_json_number(json, tp_json_required(json, object, "baseline_m"), min, max);
    metric->principal_point_px[0] = file->rig.width / 2.0;
    metric->principal_point_px[1] = file->rig.height / 2.0;
    tp_json_numbers(json, tp_json_optional(json, object, "principal_point_px"), 2, -max, max,
                    metric->principal_point_px);
    metric->disparity_offset_px =
        tp_json_number_or(json, object, "disparity_offset_px", -max, max, 0);
}

static tp_status read_json(const char *path, tp_rig_file *file, tp_error *error)
{
    tp_rig *rig = &file->rig;
    tp_json json = tp_json_open(path, error);
    const cJSON *root = json.root;
    tp_json_check_format(&json, format, VERSION);
    tp_json_check_keys(&json, root, "format, version, width, height, sensor, cameras, metric");
    rig->width =
        tp_json_integer(&json, tp_json_required(&json, root, "width"), TP_MIN_SIDE, TP_MAX_SIDE);
    rig->height =
        tp_json_integer(&json, tp_json_required(&json, root, "height"), TP_MIN_SIDE, TP_MAX_SIDE);
    const cJSON *sensor = tp_json_required(&json, root, "sensor");
    const char *sensor_name = tp_json_string(&json, sensor);
    if (!tp_sensor_from_name(sensor_name, &rig->sensor)) {
        tp_json_fail(&json, sensor, "found \"%.80s\", expected mono, RGB, RGGB, GRBG, GBRG or BGGR",
                     sensor_name);
    }
    const cJSON *cameras = tp_json_required(&json, root, "cameras");
    rig->camera_count = tp_json_array(&json, cameras, 1, TP_MAX_CAMERAS);
    for (int i = 0; i < rig->camera_count; i++) {
        read_camera(&json, cJSON_GetArrayItem(cameras, i), file, i);
    }
    const cJSON *metric = tp_json_optional(&json, root, "metric");
    if (metric) {
        read_metric(&json, metric, file);
    }
    tp_error reason;
    if (json.status == TP_OK && tp_rig_check(rig, &reason) != TP_OK) {
        tp_json_fail(&json, root, "%s", reason.message);
    }
    return tp_json_close(&json);
}

tp_status tp_read_rig(const char *path, tp_rig_file *file, tp_error *error)
{
    *file = (tp_rig_file){0};
    tp_status status = read_json(path, file, error);
    for (int i = 0; status == TP_OK && i < file->rig.camera_count; i++) {
        if (file->kernel_paths[i]) {
            status = tp_read_kernels(file->kernel_paths[i], &file->rig,
                                     &file->rig.cameras[i].kernels, error);
        }
    }
    if (status != TP_OK) {
        tp_rig_file_free(file);
    }
    return status;
}

void tp_rig_file_free(tp_rig_file *file)
{
    for (int i = 0; i < TP_MAX_CAMERAS; i++) {
        tp_kernels_free(&file->rig.cameras[i].kernels);
        free((void *)file->camera_names[i]);
        free((void *)file->kernel_paths[i]);
    }
    *file = (tp_rig_file){0};
}

static bool add_camera(cJSON *cameras, const tp_rig_file *file, int index)
{
    const tp_camera *camera = &file->rig.cameras[index];
    cJSON *object = cJSON_CreateObject();
    return cJSON_AddItemToArray(cameras, object) &&
           tp_json_add_optional_string(object, "name", file->camera_names[index]) &&
           tp_json_add_pair(object, "position", camera->u, camera->v) &&
           tp_json_add_optional_string(object, "kernels", file->kernel_paths[index]);
}

static bool is_metric_valid(const tp_metric *metric)
{
    const double max = TP_METRIC_MAX, min = 1 / max;
    return metric->focal_length_px >= min && metric->focal_length_px <= max &&
           metric->baseline_m >= min && metric->baseline_m <= max &&
           fabs(metric->principal_point_px[0]) <= max &&
           fabs(metric->principal_point_px[1]) <= max && fabs(metric->disparity_offset_px) <= max;
}

static bool add_metric(cJSON *root, const tp_metric *metric)
{
    cJSON *object = cJSON_AddObjectToObject(root, "metric");
    return cJSON_AddNumberToObject(object, "focal_length_px", metric->focal_length_px) &&
           cJSON_AddNumberToObject(object, "baseline_m", metric->baseline_m) &&
           tp_json_add_pair(object, "principal_point_px", (float)metric->principal_point_px[0],
                            (float)metric->principal_point_px[1]) &&
           cJSON_AddNumberToObject(object, "disparity_offset_px", metric->disparity_offset_px);
}

static tp_status encode_rig(FILE *stream, const void *content, tp_error *error)
{
    const tp_rig_file *file = content;
    const tp_rig *rig = &file->rig;
    if (tp_rig_check(rig, error) != TP_OK) {
        return TP_ERR_ARGUMENT;
    }
    const tp_metric *metric = &file->metric;
    const bool is_metric = metric->focal_length_px != 0 || metric->baseline_m != 0;
    if (is_metric && !is_metric_valid(metric)) {
        return tp_fail(error, TP_ERR_ARGUMENT,
                       "the focal length is %g px and the baseline %g m, expected both above 0 "
                       "and every metric value within +-%d",
                       metric->focal_length_px, metric->baseline_m, TP_METRIC_MAX);
    }
    cJSON *root = tp_json_create(format, VERSION);
    bool complete = cJSON_AddNumberToObject(root, "width", rig->width) &&
                    cJSON_AddNumberToObject(root, "height", rig->height) &&
                    cJSON_AddStringToObject(root, "sensor", tp_sensor_name(rig->sensor)) &&
                    (!is_metric || add_metric(root, metric));
    cJSON *cameras = cJSON_AddArrayToObject(root, "cameras");
    for (int i = 0; complete && i < rig->camera_count; i++) {
        complete = cameras && add_camera(cameras, file, i);
    }
    return tp_json_encode(stream, root, complete, error);
}

tp_status tp_write_rig(tp_folder *folder, const char *name, const tp_rig_file *file,
                       tp_error *error)
{
    return tp_folder_encode(folder, name, encode_rig, file, error);
}
