#include "calib/target/residuals.h"

#include <string.h>

#include "tileproc/fit/robust.h"
#include "tileproc/quantile.h"
#include "tileproc/rig/view.h"
#include "tileproc/xyz.h"

#define LOST_SQUARE 1e12
#define OUTLIER_DEVIATIONS 6.0
#define LEAST_OUTLIER_PX 0.3
#define CHANCE_MISSES 1.3 /* times the noise: the most that a view misses by, by chance */

tp_viewing tp_viewing_of(const tp_model *model, const tp_board_view *view)
{
    const tp_model_camera *camera = &model->cameras[view->camera];
    const tp_pose camera_from_rig = tp_pose_inverse(&camera->pose);
    return (tp_viewing){model, view, tp_optics_of(&camera->lens),
                        tp_pose_compose(&camera_from_rig, &view->rig_from_board)};
}

static void store(tp_xyz v, double sign, double to[3])
{
    to[0] = sign * v.x;
    to[1] = sign * v.y;
    to[2] = sign * v.z;
}

double tp_corner_residual(const tp_viewing *viewing, int corner, double residual_px[2],
                          tp_corner_slopes slopes[2])
{
    const tp_model *model = viewing->model;
    const tp_board_view *view = viewing->view;
    double on_board[3], point[3], by_shape[TP_SHAPE_TERMS][3];
    tp_board_point(model, tp_corner_index(&model->board, view, corner), on_board,
                   slopes ? by_shape : NULL);
    tp_pose_apply(&viewing->camera_from_board, on_board, point);
    const tp_xy pixel = tp_pixel_of(&viewing->optics, tp_xyz_of(point));
    residual_px[0] = pixel.x - view->corners[corner].at_px[0];
    residual_px[1] = pixel.y - view->corners[corner].at_px[1];
    const double square = residual_px[0] * residual_px[0] + residual_px[1] * residual_px[1];
    if (!(square < LOST_SQUARE)) {
        residual_px[0] = residual_px[1] = 0;
        if (slopes) {
            memset(slopes, 0, 2 * sizeof *slopes);
        }
        return LOST_SQUARE;
    }
    if (!slopes) {
        return square;
    }
    tp_lens_slopes lens;
    tp_find_lens_slopes(&viewing->optics, tp_xyz_of(point), &lens);
    for (int axis = 0; axis < 2; axis++) {
        tp_corner_slopes *by = &slopes[axis];
        const tp_xyz in_camera = tp_xyz_of(lens.by_point[axis]);
        const tp_xyz in_rig = tp_turn(model->cameras[view->camera].pose.rotation, in_camera);
        const tp_xyz in_board = tp_turn_back(viewing->camera_from_board.rotation, in_camera);
        memcpy(by->camera, lens.by_term[axis], sizeof lens.by_term[axis]);
        store(tp_xyz_cross(in_camera, tp_xyz_of(point)), 1, by->camera + TP_TERM_ROTATION);
        store(in_rig, -1, by->camera + TP_TERM_POSITION);
        store(tp_xyz_cross(tp_xyz_of(on_board), in_board), 1, by->board);
        store(in_rig, 1, by->board + 3);
        store(in_board, 1, by->displacement);
        for (int term = 0; term < TP_SHAPE_TERMS; term++) {
            const double *move = by_shape[term];
            by->shape[term] = in_board.x * move[0] + in_board.y * move[1] + in_board.z * move[2];
        }
    }
    return square;
}

double tp_view_noise_px(const tp_model *model, const tp_board_view *view)
{
    return fmax(model->cameras[view->camera].noise_px, view->miss_px / CHANCE_MISSES);
}

double tp_outlier_limit_px(const tp_model *model, const tp_board_view *view)
{
    return fmax(OUTLIER_DEVIATIONS * tp_view_noise_px(model, view), LEAST_OUTLIER_PX);
}

double tp_measure_view(const tp_model *model, tp_board_view *view)
{
    const tp_viewing viewing = tp_viewing_of(model, view);
    float squares[TP_MAX_BOARD_SIDE * TP_MAX_BOARD_SIDE];
    for (int i = 0; i < view->corner_count; i++) {
        double residual_px[2];
        squares[i] = (float)tp_corner_residual(&viewing, i, residual_px, NULL);
    }
    /* The board's pose takes up as much as three corners can tell. */
    const double freedom = (double)view->corner_count / (view->corner_count - 3);
    return view->miss_px = tp_robust_deviation(squares, view->corner_count, 2) * sqrt(freedom);
}

void tp_measure_noise(tp_model *model, tp_board_views views)
{
#pragma omp parallel for schedule(dynamic) if (views.count > TP_FEW_VIEWS)
    for (int camera = 0; camera < model->camera_count; camera++) {
        float misses_px[TP_MAX_SHOTS];
        size_t count = 0;
        for (tp_board_view *view = views.at; view < views.at + views.count; view++) {
            if (view->camera == camera) {
                misses_px[count] = (float)tp_measure_view(model, view);
                count += view->group >= 0;
            }
        }
        model->cameras[camera].noise_px =
            fmax(tp_quantile(misses_px, count, 0.5), TP_LEAST_NOISE_PX);
    }
}
