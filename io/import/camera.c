#include "io/import/camera.h"

#include <math.h>
#include <string.h>
#include <strings.h>

static bool is_near(double value, double expected)
{
    return fabs(value - expected) <= 1e-6;
}

tp_lens tp_pinhole_of(double fx, double fy, double cx, double cy)
{
    return (tp_lens){
        .model = TP_LENS_PINHOLE, .focal_px = {fx, fy}, .principal_px = {cx + 0.5, cy + 0.5}};
}

/* From the first three columns of a matrix with rows of `stride`. */
static tp_lens lens_of_matrix(tp_json *tree, const cJSON *node, const double *top, int stride)
{
    const double *middle = top + stride, *bottom = middle + stride;
    if (top[0] == 0 && middle[1] == 0) {
        tp_json_fail(tree, node, "the focal length is 0, so the camera has not been calibrated");
    } else if (!(top[0] > 0 && middle[1] > 0 && is_near(middle[0], 0) && is_near(bottom[0], 0) &&
                 is_near(bottom[1], 0) && is_near(bottom[2], 1))) {
        tp_json_fail(tree, node,
                     "found [%g %g %g; %g %g %g; %g %g %g], expected [fx 0 cx; 0 fy cy; 0 0 1]%s",
                     top[0], top[1], top[2], middle[0], middle[1], middle[2], bottom[0], bottom[1],
                     bottom[2], top[2] == 0 && bottom[0] != 0 ? ", which is its transpose" : "");
    }
    tp_lens lens = tp_pinhole_of(top[0], middle[1], top[2], middle[2]);
    lens.skew_px = top[1];
    return lens;
}

tp_lens tp_read_camera_matrix(tp_json *tree, const cJSON *node)
{
    double matrix[9];
    return tp_tree_numbers(tree, node, 9, matrix) ? lens_of_matrix(tree, node, matrix, 3)
                                                  : (tp_lens){0};
}

void tp_read_projection(tp_json *tree, const cJSON *node, tp_camera *camera)
{
    double p[12];
    camera->pose = tp_pose_identity();
    if (!tp_tree_numbers(tree, node, 12, p)) {
        return;
    }
    camera->lens = lens_of_matrix(tree, node, p, 4);
    /* The camera's centre is the point that the matrix takes to (0, 0, 0). */
    double *centre = camera->pose.position_m;
    for (int row = 2; row >= 0 && tree->status == TP_OK; row--) {
        const double *own = p + 4 * row;
        centre[row] = 0 - (own[1] * centre[1] + own[2] * centre[2] + own[3]) / own[row];
    }
}

tp_lens_model tp_lens_model_called(const char *name)
{
    static const struct {
        const char *name;
        tp_lens_model model;
    } names[] = {
        {"plumb_bob", TP_LENS_PINHOLE},
        {"rational_polynomial", TP_LENS_PINHOLE},
        {"radtan", TP_LENS_PINHOLE},
        {"radial-tangential", TP_LENS_PINHOLE},
        {"radial_tangential", TP_LENS_PINHOLE},
        {"equidistant", TP_LENS_FISHEYE},
        {"equi", TP_LENS_FISHEYE},
        {"fisheye", TP_LENS_FISHEYE},
        {"kannala_brandt", TP_LENS_FISHEYE},
    };
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        if (strcasecmp(name, names[i].name) == 0) {
            return names[i].model;
        }
    }
    return TP_LENS_NONE;
}

tp_lens_model tp_read_lens_model(tp_json *tree, const cJSON *node)
{
    const char *name = tp_tree_text(node);
    const tp_lens_model model = tp_lens_model_called(name);
    if (*name && model == TP_LENS_NONE) {
        tp_json_fail(tree, node,
                     "found '%.40s', which is not supported; expected radtan, radial-tangential, "
                     "plumb_bob, rational_polynomial or equidistant",
                     name);
    }
    return model;
}

void tp_read_distortion(tp_json *tree, const cJSON *node, tp_lens_model model, tp_lens *lens)
{
    int count = tp_tree_list(tree, node, TP_LENS_TERMS, lens->distortion);
    lens->model = model == TP_LENS_NONE ? TP_LENS_PINHOLE : model;
    /* Some drivers always send five. */
    count -= model == TP_LENS_FISHEYE && count == 5 && lens->distortion[4] == 0;
    if (model == TP_LENS_NONE && count == 4) {
        tp_json_fail(tree, node,
                     "four coefficients may be a pinhole's (k1, k2, p1, p2) or a fisheye's (k1 to "
                     "k4), and the file does not say; give --lens pinhole or --lens fisheye");
    } else if (model == TP_LENS_FISHEYE && count != 4) {
        tp_json_fail(tree, node, "found %d coefficients, expected 4 for a fisheye", count);
    } else if (count != 0 && count != 4 && count != 5 && count != 8 && count != 12 && count != 14) {
        tp_json_fail(tree, node, "found %d coefficients, expected 4, 5, 8, 12 or 14", count);
    }
}

static tp_pose normalised(tp_json *tree, const cJSON *node, tp_pose pose)
{
    tp_error reason;
    if (tp_pose_normalise(&pose, &reason) != TP_OK) {
        tp_json_fail(tree, node, "%s", reason.message);
    }
    return tree->status == TP_OK ? pose : tp_pose_identity();
}

tp_pose tp_read_motion(tp_json *tree, const cJSON *rotation, const cJSON *translation)
{
    tp_pose pose = tp_pose_identity();
    double numbers[9];
    const int count = tp_tree_list(tree, rotation, 9, numbers);
    if (count == 9) {
        memcpy(pose.rotation, numbers, sizeof numbers);
    } else if (count == 3) {
        tp_rotation_from_vector(numbers, pose.rotation);
    } else if (rotation) {
        tp_json_fail(tree, rotation, "found %d numbers, expected 9, or a rotation vector", count);
    }
    pose = normalised(tree, rotation, pose);
    tp_tree_numbers(tree, translation, 3, pose.position_m);
    return normalised(tree, translation, pose);
}

tp_pose tp_read_transform(tp_json *tree, const cJSON *node)
{
    tp_pose pose = tp_pose_identity();
    double matrix[16];
    if (!tp_tree_numbers(tree, node, 16, matrix)) {
        return pose;
    }
    const double *last = matrix + 12;
    if (!(is_near(last[0], 0) && is_near(last[1], 0) && is_near(last[2], 0) &&
          is_near(last[3], 1))) {
        tp_json_fail(tree, node, "the last row is [%g %g %g %g], expected [0 0 0 1]", last[0],
                     last[1], last[2], last[3]);
    }
    for (int row = 0; row < 3; row++) {
        memcpy(pose.rotation[row], matrix + 4 * row, sizeof pose.rotation[row]);
        pose.position_m[row] = matrix[4 * row + 3];
    }
    return normalised(tree, node, pose);
}

static int checked_side(tp_json *tree, const cJSON *node, double side)
{
    if (side < TP_MIN_SIDE || side > TP_MAX_SIDE || side != floor(side)) {
        tp_json_fail(tree, node, "found %g, expected a whole number of pixels from %d to %d", side,
                     TP_MIN_SIDE, TP_MAX_SIDE);
        return 0;
    }
    return (int)side;
}

int tp_read_side(tp_json *tree, const cJSON *node)
{
    return node ? checked_side(tree, node, tp_tree_number(tree, node)) : 0;
}

void tp_read_size(tp_json *tree, const cJSON *node, tp_camera *camera)
{
    double size[2];
    if (tp_tree_numbers(tree, node, 2, size)) {
        camera->width = checked_side(tree, node, size[0]);
        camera->height = checked_side(tree, node, size[1]);
    }
}
