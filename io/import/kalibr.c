/* Kalibr's camera chains. The rig's frame is the IMU's if the chain has one, and else cam0's. */
#include "io/import/kalibr.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "io/import/import.h"

enum { MAX_CHAIN = 64 };

void tp_read_kalibr_camera(tp_json *tree, const cJSON *object, const char *coefficients_key,
                           tp_camera *camera)
{
    const cJSON *projection = tp_tree_required(tree, object, "camera_model");
    if (strcasecmp(tp_tree_text(projection), "pinhole") != 0) {
        tp_json_fail(tree, projection, "found '%.40s', which is not supported; expected pinhole",
                     tp_tree_text(projection));
    }
    double k[4] = {0};
    tp_tree_numbers(tree, tp_tree_required(tree, object, "intrinsics"), 4, k);
    camera->lens = tp_pinhole_of(k[0], k[1], k[2], k[3]);
    const cJSON *model = tp_tree_required(tree, object, "distortion_model");
    if (strcasecmp(tp_tree_text(model), "none") != 0) {
        const tp_lens_model stated = tp_read_lens_model(tree, model);
        tp_read_distortion(tree, tp_tree_required(tree, object, coefficients_key), stated,
                           &camera->lens);
    }
    tp_read_size(tree, tp_tree_optional(tree, object, "resolution"), camera);
    camera->line_time_s = tp_tree_number(tree, tp_tree_optional(tree, object, "line_delay"));
}

static int number_of_key(const char *key)
{
    for (int number = 0; strncmp(key, "cam", 3) == 0 && number < MAX_CHAIN; number++) {
        char own[16];
        snprintf(own, sizeof own, "cam%d", number);
        if (strcmp(key, own) == 0) {
            return number;
        }
    }
    return -1;
}

static bool recognises(const tp_source *source)
{
    for (const cJSON *item = source->tree.root ? source->tree.root->child : NULL; item;
         item = item->next) {
        if (cJSON_HasObjectItem(item, "intrinsics") && number_of_key(item->string) >= 0) {
            return true;
        }
    }
    return false;
}

typedef struct chain {
    int count, numbers[MAX_CHAIN];
    const cJSON *cameras[MAX_CHAIN];
    tp_pose poses[MAX_CHAIN];
} chain;

static void list_cameras(tp_json *tree, chain *links)
{
    for (int number = 0; number < MAX_CHAIN; number++) {
        char key[16];
        snprintf(key, sizeof key, "cam%d", number);
        const cJSON *camera = tp_tree_optional(tree, tree->root, key);
        if (camera) {
            links->numbers[links->count] = number;
            links->cameras[links->count++] = camera;
        }
    }
}

static bool read_imu_pose(tp_json *tree, const cJSON *camera, tp_pose *imu_from_camera)
{
    const cJSON *to_camera = tp_tree_optional(tree, camera, "T_cam_imu");
    const cJSON *to_imu = tp_tree_optional(tree, camera, "T_imu_cam");
    const tp_pose given = tp_read_transform(tree, to_camera ? to_camera : to_imu);
    *imu_from_camera = to_camera ? tp_pose_inverse(&given) : given;
    return to_camera || to_imu;
}

/* To a millimetre and a milliradian. */
static bool are_alike(const tp_pose *a, const tp_pose *b)
{
    double difference = 0;
    for (int i = 0; i < 9; i++) {
        difference = fmax(difference, fabs(a->rotation[i / 3][i % 3] - b->rotation[i / 3][i % 3]));
        difference = fmax(difference, fabs(a->position_m[i % 3] - b->position_m[i % 3]));
    }
    return difference <= 1e-3;
}

/* Depth rests on the poses between cameras, so those come before the ones by way of the IMU. */
static void place_cameras(tp_import *import, tp_json *tree, chain *links)
{
    const bool is_in_imu_frame = read_imu_pose(tree, links->cameras[0], &links->poses[0]);
    for (int i = 1; i < links->count; i++) {
        const cJSON *camera = links->cameras[i];
        const bool is_placed = read_imu_pose(tree, camera, &links->poses[i]) && is_in_imu_frame;
        const cJSON *link = links->numbers[i] == links->numbers[i - 1] + 1
                                ? tp_tree_optional(tree, camera, "T_cn_cnm1")
                                : NULL;
        if (link) {
            const tp_pose own_from_previous = tp_read_transform(tree, link);
            const tp_pose previous_from_own = tp_pose_inverse(&own_from_previous);
            const tp_pose pose = tp_pose_compose(&links->poses[i - 1], &previous_from_own);
            if (is_placed && !are_alike(&pose, &links->poses[i])) {
                tp_import_note(import, "%s's T_cn_cnm1 is used; its pose by the IMU disagrees",
                               camera->string);
            }
            links->poses[i] = pose;
        } else if (!is_placed) {
            tp_json_fail(tree, camera,
                         "found no extrinsics, expected T_cn_cnm1 from cam%d, or T_cam_imu or "
                         "T_imu_cam in every camera",
                         links->numbers[i] - 1);
        }
    }
}

static tp_status read_chain(tp_import *import)
{
    tp_json *tree = &import->sources[0].tree;
    chain links = {0};
    list_cameras(tree, &links);
    place_cameras(import, tree, &links);
    int chosen[TP_MAX_CAMERAS];
    tp_status status = tree->status ? tree->status : tp_import_check_one_file(import);
    status = status ? status : tp_import_choose(import, links.numbers, links.count, chosen);
    tp_rig *rig = &import->file->rig;
    double earliest_s = INFINITY, latest_s = -INFINITY;
    for (int i = 0; status == TP_OK && i < rig->camera_count; i++) {
        const cJSON *camera = links.cameras[chosen[i]];
        tp_read_kalibr_camera(tree, camera, "distortion_coeffs", &rig->cameras[i]);
        rig->cameras[i].pose = links.poses[chosen[i]];
        const double shift_s =
            tp_tree_number(tree, tp_tree_optional(tree, camera, "timeshift_cam_imu"));
        earliest_s = fmin(earliest_s, shift_s);
        latest_s = fmax(latest_s, shift_s);
        status =
            tree->status ? tree->status : tp_import_name_camera(import, i, "%s", camera->string);
    }
    if (latest_s - earliest_s > 1e-3) {
        tp_import_note(import,
                       "the cameras' timeshift_cam_imu differ by %.1f ms, which is not used: a "
                       "scene's images are taken to be simultaneous",
                       1e3 * (latest_s - earliest_s));
    }
    return status;
}

const tp_importer tp_kalibr_importer = {"Kalibr chain", recognises, read_chain};
