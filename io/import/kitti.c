/* KITTI's calib_cam_to_cam.txt, and the calib.txt of its benchmarks, which has only the rectified
 * cameras. The rig's frame is camera 00's, raw or rectified as the images are. */
#include <stdio.h>
#include <string.h>

#include "io/import/camera.h"
#include "io/import/import.h"

/* In a benchmark's file, "P0:" is followed by a bare number, which it never is in OpenCV's. */
static bool recognises(const tp_source *source)
{
    const char *first = source->text ? source->text + strspn(source->text, " \t\r\n") : "";
    const bool has_keys =
        strstr(first, "P_rect_0") || (strstr(first, "K_00") && strstr(first, "S_00"));
    return (has_keys && !strchr("%<{", *first)) || sscanf(first, "P0 : %1[0-9]", (char[2]){0}) == 1;
}

static const char *key_of(char key[16], const char *prefix, int number)
{
    snprintf(key, 16, "%s%d", prefix, number);
    return key;
}

static const cJSON *optional(tp_json *tree, const char *prefix, int number)
{
    char key[16];
    return tp_tree_optional(tree, tree->root, key_of(key, prefix, number));
}

static const cJSON *required(tp_json *tree, const char *prefix, int number)
{
    char key[16];
    return tp_tree_required(tree, tree->root, key_of(key, prefix, number));
}

static void read_raw(tp_json *tree, int number, tp_camera *camera)
{
    tp_read_size(tree, required(tree, "S_0", number), camera);
    camera->lens = tp_read_camera_matrix(tree, required(tree, "K_0", number));
    tp_read_distortion(tree, required(tree, "D_0", number), TP_LENS_PINHOLE, &camera->lens);
    const cJSON *rotation = required(tree, "R_0", number);
    const tp_pose camera_from_rig = tp_read_motion(tree, rotation, required(tree, "T_0", number));
    camera->pose = tp_pose_inverse(&camera_from_rig);
}

static void read_rectified(tp_json *tree, int number, tp_camera *camera)
{
    const cJSON *benchmark = optional(tree, "P", number);
    tp_read_size(tree, optional(tree, "S_rect_0", number), camera);
    tp_read_projection(tree, benchmark ? benchmark : required(tree, "P_rect_0", number), camera);
}

/* Nearly all of KITTI's images are rectified. The raw ones are larger, so a rig for the wrong kind
 * is never used unnoticed. */
static bool is_for_rectified(tp_import *import, tp_json *tree, int number)
{
    const tp_import_options *options = import->options;
    if (options->rectified || !optional(tree, "K_0", number)) {
        return true;
    }
    tp_camera raw = {0}, rectified = {0};
    tp_read_size(tree, required(tree, "S_0", number), &raw);
    tp_read_size(tree, optional(tree, "S_rect_0", number), &rectified);
    if (!rectified.width) {
        return false;
    }
    if (raw.width == rectified.width && raw.height == rectified.height) {
        tp_import_note(import, "the rig is for raw images; for rectified ones give --rectified");
        return false;
    }
    if (options->width == raw.width && options->height == raw.height) {
        return false;
    }
    if (!options->width) {
        tp_import_note(import,
                       "the rig is for rectified images, of %dx%d; for raw ones give --size %dx%d",
                       rectified.width, rectified.height, raw.width, raw.height);
    } else if (options->width != rectified.width || options->height != rectified.height) {
        tp_json_fail(tree, NULL,
                     "the calibration is for raw images of %dx%d or rectified ones of %dx%d, but "
                     "these are %dx%d",
                     raw.width, raw.height, rectified.width, rectified.height, options->width,
                     options->height);
    }
    return true;
}

static tp_status read_cameras(tp_import *import)
{
    enum { MAX_NUMBERS = 10 };
    tp_json *tree = &import->sources[0].tree;
    int numbers[MAX_NUMBERS], count = 0, chosen[TP_MAX_CAMERAS];
    tp_status status = tp_import_check_one_file(import);
    status = status ? status : tp_source_parse_pairs(&import->sources[0], ':', import->error);
    for (int number = 0; status == TP_OK && number < MAX_NUMBERS; number++) {
        if (optional(tree, "K_0", number) || optional(tree, "P_rect_0", number) ||
            optional(tree, "P", number)) {
            numbers[count++] = number;
        }
        status = tree->status;
    }
    status = status ? status : tp_import_choose(import, numbers, count, chosen);
    if (status != TP_OK) {
        return status;
    }
    import->is_rectified = is_for_rectified(import, tree, numbers[chosen[0]]);
    tp_rig *rig = &import->file->rig;
    for (int i = 0; status == TP_OK && i < rig->camera_count; i++) {
        const int number = numbers[chosen[i]];
        (import->is_rectified ? read_rectified : read_raw)(tree, number, &rig->cameras[i]);
        status =
            tree->status ? tree->status : tp_import_name_camera(import, i, "image_0%d", number);
    }
    if (count == 4 && import->options->camera_count == 0) {
        tp_import_note(import, "all four cameras are taken; --cameras 0,1 takes the grey pair, and "
                               "--cameras 2,3 the colour pair");
    }
    return status;
}

const tp_importer tp_kitti_importer = {"KITTI calibration", recognises, read_cameras};
