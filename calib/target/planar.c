/* A homography is fitted in a pinhole view that faces the corners, which serves any lens. The pose
 * follows from its slopes in the middle (Collins and Bartoli, 2014), which even a far board gives
 * well. */
#include "calib/target/planar.h"

#include "calib/target/residuals.h"
#include "tileproc/fit/fit.h"
#include "tileproc/rig/view.h"
#include "tileproc/xyz.h"

enum { MOST_SAMPLES = 96, ROUNDS = 4, TERMS = 8 };

typedef struct samples {
    int count;
    tp_xy middle_m, on_board_m[MOST_SAMPLES]; /* the latter from the former */
    tp_xyz rays[MOST_SAMPLES];
    double weights[MOST_SAMPLES];
} samples;

/* Returns their mean ray. A large view is thinned evenly, by the golden ratio. */
static tp_xyz take_samples(const tp_model *model, const tp_board_view *view, samples *set)
{
    const tp_optics optics = tp_optics_of(&model->cameras[view->camera].lens);
    tp_xyz axis = {0, 0, 0};
    for (int i = 0; i < view->corner_count && i < MOST_SAMPLES; i++) {
        const int corner = view->corner_count <= MOST_SAMPLES
                               ? i
                               : (int)(fmod(i * 0.6180339887, 1) * view->corner_count);
        const double *at_px = view->corners[corner].at_px;
        const tp_xyz ray = tp_find_ray(&optics, (tp_xy){at_px[0], at_px[1]});
        double point[3];
        tp_board_point(model, tp_corner_index(&model->board, view, corner), point, NULL);
        if (isfinite(ray.x)) {
            set->on_board_m[set->count] = (tp_xy){point[0], point[1]};
            set->weights[set->count] = 1;
            set->rays[set->count++] = ray;
            set->middle_m = (tp_xy){set->middle_m.x + point[0], set->middle_m.y + point[1]};
            axis = (tp_xyz){axis.x + ray.x, axis.y + ray.y, axis.z + ray.z};
        }
    }
    set->middle_m = (tp_xy){set->middle_m.x / set->count, set->middle_m.y / set->count};
    for (int i = 0; i < set->count; i++) {
        set->on_board_m[i].x -= set->middle_m.x;
        set->on_board_m[i].y -= set->middle_m.y;
    }
    return axis;
}

/* Turns a frame's Z towards one of its own directions. */
static void aim(tp_xyz towards, tp_pose *frame)
{
    const double aside = hypot(towards.x, towards.y);
    const double scale = aside > 0 ? atan2(aside, towards.z) / aside : 0;
    tp_change_pose((const double[TP_POSE_TERMS]){-towards.y * scale, towards.x * scale}, frame);
}

/* (x, y) goes to (h0 x + h1 y + h2, h3 x + h4 y + h5) / (h6 x + h7 y + 1). Then it reweighs. */
static bool fit_homography(samples *set, const tp_pose *facing, double h[TERMS])
{
    double matrix[TERMS * TERMS] = {0}, pulls[TERMS] = {0};
    tp_normals normals = {.count = TERMS, .matrix = matrix, .gradient = pulls};
    tp_xy seen[MOST_SAMPLES];
    for (int i = 0; i < set->count; i++) {
        const tp_xyz ray = tp_turn_back(facing->rotation, set->rays[i]);
        const double x = set->on_board_m[i].x, y = set->on_board_m[i].y;
        const double u = ray.x / ray.z, v = ray.y / ray.z, weight = set->weights[i] * ray.z * ray.z;
        seen[i] = (tp_xy){u, v};
        tp_add_residual(&normals, 5, (const int[]){0, 1, 2, 6, 7},
                        (const double[]){x, y, 1, -u * x, -u * y}, u, weight);
        tp_add_residual(&normals, 5, (const int[]){3, 4, 5, 6, 7},
                        (const double[]){x, y, 1, -v * x, -v * y}, v, weight);
    }
    /* One row of corners and one more do not determine the perspective. */
    matrix[6 * TERMS + 6] *= 1 + 1e-6;
    matrix[7 * TERMS + 7] *= 1 + 1e-6;
    if (!tp_cholesky(matrix, TERMS)) {
        return false;
    }
    tp_cholesky_solve(matrix, TERMS, pulls);
    for (int i = 0; i < TERMS; i++) {
        h[i] = pulls[i];
    }
    float squares[MOST_SAMPLES];
    for (int i = 0; i < set->count; i++) {
        const double x = set->on_board_m[i].x, y = set->on_board_m[i].y;
        const double depth = h[6] * x + h[7] * y + 1;
        const double miss_x = (h[0] * x + h[1] * y + h[2]) / depth - seen[i].x;
        const double miss_y = (h[3] * x + h[4] * y + h[5]) / depth - seen[i].y;
        squares[i] = (float)(set->weights[i] = miss_x * miss_x + miss_y * miss_y);
    }
    const double scale = 2 * tp_robust_deviation(squares, set->count, 2) + 1e-9;
    for (int i = 0; i < set->count; i++) {
        set->weights[i] = tp_cauchy_weight(set->weights[i], scale);
    }
    return true;
}

/* For a homography that takes (0, 0) close to the axis. Its slopes there are the top of the
 * rotation, over the distance; the perspective tells which way the board leans. */
static tp_pose pose_of_homography(const double h[TERMS])
{
    const tp_xy by_x = {h[0] - h[2] * h[6], h[3] - h[5] * h[6]};
    const tp_xy by_y = {h[1] - h[2] * h[7], h[4] - h[5] * h[7]};
    const double xx = by_x.x * by_x.x + by_x.y * by_x.y, yy = by_y.x * by_y.x + by_y.y * by_y.y;
    const double xy = by_x.x * by_y.x + by_x.y * by_y.y;
    const double largest = (xx + yy) / 2 + hypot((xx - yy) / 2, xy), distance = 1 / sqrt(largest);
    const tp_xy lean = {sqrt(fmax(1 - xx / largest, 0)),
                        copysign(sqrt(fmax(1 - yy / largest, 0)), -xy)};
    const double sign = copysign(1, lean.x * h[6] + lean.y * h[7]);
    const tp_xyz x = {by_x.x * distance, by_x.y * distance, sign * lean.x};
    const tp_xyz y = {by_y.x * distance, by_y.y * distance, sign * lean.y};
    const tp_xyz z = tp_xyz_cross(x, y);
    return (tp_pose){{{x.x, y.x, z.x}, {x.y, y.y, z.y}, {x.z, y.z, z.z}},
                     {h[2] * distance, h[5] * distance, distance}};
}

void tp_guess_board_pose(const tp_model *model, tp_board_view *view)
{
    samples set = {0};
    tp_xyz towards = take_samples(model, view, &set);
    tp_pose facing = tp_pose_identity();
    double h[TERMS];
    for (int round = 0; round < ROUNDS; round++) {
        aim(towards, &facing);
        if (!fit_homography(&set, &facing, h)) {
            return;
        }
        towards = (tp_xyz){h[2], h[5], 1};
    }
    const tp_pose facing_from_middle = pose_of_homography(h);
    tp_pose middle_from_board = tp_pose_identity();
    middle_from_board.position_m[0] = -set.middle_m.x;
    middle_from_board.position_m[1] = -set.middle_m.y;
    const tp_pose rig_from_facing = tp_pose_compose(&model->cameras[view->camera].pose, &facing);
    const tp_pose facing_from_board = tp_pose_compose(&facing_from_middle, &middle_from_board);
    tp_board_view guess = *view;
    guess.rig_from_board = tp_pose_compose(&rig_from_facing, &facing_from_board);
    if (tp_pose_normalise(&guess.rig_from_board, NULL) == TP_OK &&
        tp_measure_view(model, &guess) < view->miss_px) {
        *view = guess;
    }
}
