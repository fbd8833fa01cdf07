/* ROS's camera_info, as a calibration file or an echoed message, one file a camera. The rig's frame
 * is the rectified one, which is all that the files have in common. */
#include <math.h>
#include <string.h>

#include "io/import/camera.h"
#include "io/import/import.h"

enum { WIDTH, HEIGHT, MATRIX, DISTORTION, RECTIFICATION, PROJECTION, FIELD_COUNT };

/* In a file, in a message of ROS 1, and in one of ROS 2. */
static const char *const spellings[][FIELD_COUNT] = {
    {"image_width", "image_height", "camera_matrix", "distortion_coefficients",
     "rectification_matrix", "projection_matrix"},
    {"width", "height", "K", "D", "R", "P"},
    {"width", "height", "k", "d", "r", "p"},
};

static const char *const *spelling_of(const cJSON *root)
{
    for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++) {
        if (cJSON_GetObjectItemCaseSensitive(root, spellings[i][MATRIX]) &&
            cJSON_GetObjectItemCaseSensitive(root, spellings[i][PROJECTION]) &&
            (i == 0 || cJSON_HasObjectItem(root, "distortion_model"))) {
            return spellings[i];
        }
    }
    return NULL;
}

static bool recognises(const tp_source *source)
{
    return spelling_of(source->tree.root) != NULL;
}

static const cJSON *field(tp_json *tree, int which)
{
    return tp_tree_required(tree, tree->root, spelling_of(tree->root)[which]);
}

static tp_camera read_rectified(tp_json *tree)
{
    tp_camera camera = {0};
    tp_read_projection(tree, field(tree, PROJECTION), &camera);
    return camera;
}

static void undo_rectification(tp_json *tree, tp_lens_model told, tp_camera *camera)
{
    const tp_lens_model stated =
        tp_read_lens_model(tree, tp_tree_optional(tree, tree->root, "distortion_model"));
    camera->lens = tp_read_camera_matrix(tree, field(tree, MATRIX));
    tp_read_distortion(tree, field(tree, DISTORTION), stated ? stated : told, &camera->lens);
    const tp_pose rectified_from_camera = tp_read_motion(tree, field(tree, RECTIFICATION), NULL);
    camera->pose = tp_pose_compose(&camera->pose, &rectified_from_camera);
}

/* A message's matrices are for the whole sensor, even if its images are cropped or binned. */
static void apply_window(tp_json *tree, bool is_rectified, tp_camera *camera)
{
    static const char *const keys[2][3] = {{"x_offset", "width", "binning_x"},
                                           {"y_offset", "height", "binning_y"}};
    const cJSON *window = tp_tree_optional(tree, tree->root, "roi");
    int *const sides[2] = {&camera->width, &camera->height};
    tp_lens *lens = &camera->lens;
    for (int axis = 0; axis < 2; axis++) {
        const double offset = tp_tree_number(tree, tp_tree_optional(tree, window, keys[axis][0]));
        const cJSON *side = tp_tree_optional(tree, window, keys[axis][1]);
        const int cropped = tp_tree_number(tree, side) ? tp_read_side(tree, side) : *sides[axis];
        const double binning =
            fmax(1, tp_tree_number(tree, tp_tree_optional(tree, tree->root, keys[axis][2])));
        if (is_rectified && cropped != *sides[axis]) {
            tp_json_fail(tree, window, "cropped images are supported only if they are raw");
        }
        *sides[axis] = (int)fmax(1, cropped / binning);
        lens->principal_px[axis] = (lens->principal_px[axis] - offset) / binning;
        lens->focal_px[axis] /= binning;
        lens->skew_px /= axis == 0 ? binning : 1;
    }
}

static tp_status read_camera(tp_import *import, tp_source *source, int index)
{
    tp_json *tree = &source->tree;
    tp_camera *camera = &import->file->rig.cameras[index];
    *camera = read_rectified(tree);
    camera->width = tp_read_side(tree, field(tree, WIDTH));
    camera->height = tp_read_side(tree, field(tree, HEIGHT));
    if (!import->is_rectified) {
        undo_rectification(tree, import->options->lens, camera);
    }
    apply_window(tree, import->is_rectified, camera);
    return tree->status ? tree->status
                        : tp_import_name_camera(import, index, "%s", tp_source_name(source));
}

/* The camera whose P has no translation is the left one, and is number 0. */
static tp_status order_files(tp_import *import, tp_source **sources, int *numbers)
{
    const int count = import->source_count;
    double distances[TP_MAX_SOURCES] = {0}, first_focal_px = 0;
    const char *stranger = NULL;
    int unmoved_count = 0;
    for (int i = 0; i < count; i++) {
        sources[i] = &import->sources[i];
        const tp_camera camera = read_rectified(&sources[i]->tree);
        if (sources[i]->tree.status != TP_OK) {
            return sources[i]->tree.status;
        }
        const double *at = camera.pose.position_m, focal_px = camera.lens.focal_px[1];
        distances[i] = hypot(hypot(at[0], at[1]), at[2]);
        unmoved_count += distances[i] == 0;
        first_focal_px = i == 0 ? focal_px : first_focal_px;
        stranger = fabs(focal_px / first_focal_px - 1) > 1e-4 ? sources[i]->path : stranger;
    }
    if (unmoved_count > 1) {
        return tp_import_fail(import,
                              "found no extrinsics: in %d files the projection matrix's last "
                              "column is 0, as when each camera is calibrated alone",
                              unmoved_count);
    }
    if (stranger) {
        return tp_import_fail(import,
                              "its projection matrix has another focal length than that of %s, so "
                              "they are not of one stereo calibration",
                              stranger);
    }
    for (int i = 0; i < count; i++) {
        for (int j = 0; j < count; j++) {
            numbers[i] += distances[j] < distances[i] || (distances[j] == distances[i] && j < i);
        }
    }
    tp_import_sort(import, sources, numbers, count);
    return TP_OK;
}

static tp_status read_cameras(tp_import *import)
{
    tp_source *sources[TP_MAX_SOURCES];
    int numbers[TP_MAX_SOURCES] = {0}, chosen[TP_MAX_CAMERAS];
    import->is_rectified = import->options->rectified;
    tp_status status = order_files(import, sources, numbers);
    status = status ? status : tp_import_choose(import, numbers, import->source_count, chosen);
    for (int i = 0; status == TP_OK && i < import->file->rig.camera_count; i++) {
        status = read_camera(import, sources[chosen[i]], i);
    }
    if (!import->is_rectified) {
        tp_import_note(import, "the rig is for the cameras' own images (image_raw); for rectified "
                               "ones (image_rect) give --rectified");
    }
    return status;
}

const tp_importer tp_ros_importer = {"ROS camera_info", recognises, read_cameras};
