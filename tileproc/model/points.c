/* From disparity to metres. */
#include <float.h>
#include <math.h>
#include <string.h>

#include "tileproc/model.h"

/* Unprojecting takes iterations, so a row's rays are found at every STEP-th pixel and joined by
 * cubics. That errs by under 1e-4 px even at a focal length of 100 px. */
enum { STEP = 8, NODES = 4 };

/* The rays of the pixels x - STEP, x, x + STEP and x + 2 STEP; NaN where the lens has none. */
typedef struct ray_span {
    int x, y;
    double nodes[NODES][3];
} ray_span;

float tp_depth_m(const tp_view *view, float disparity_px)
{
    const double depth_m =
        view->lens.focal_px[0] * view->baseline_m / (disparity_px + view->disparity_offset_px);
    return depth_m > 0 && depth_m <= FLT_MAX ? (float)depth_m : NAN;
}

void tp_find_depths(const tp_view *view, const float *disparity_px, size_t count, float *depth_m)
{
    for (size_t i = 0; i < count; i++) {
        depth_m[i] = tp_depth_m(view, disparity_px[i]);
    }
}

static void unproject(const tp_lens *lens, int x, int y, double ray[3])
{
    if (!tp_unproject(lens, (const double[]){x + 0.5, y + 0.5}, ray)) {
        ray[0] = ray[1] = ray[2] = NAN;
    }
}

static void advance(const tp_lens *lens, ray_span *span)
{
    span->x += STEP;
    memmove(span->nodes[0], span->nodes[1], (NODES - 1) * sizeof *span->nodes);
    unproject(lens, span->x + 2 * STEP, span->y, span->nodes[NODES - 1]);
}

/* Call it with rising `x`. */
static void find_ray(const tp_lens *lens, ray_span *span, int x, double ray[3])
{
    while (x >= span->x + STEP) {
        advance(lens, span);
    }
    const double t = (double)(x - span->x) / STEP;
    const double weights[NODES] = {-t * (t - 1) * (t - 2) / 6, (t + 1) * (t - 1) * (t - 2) / 2,
                                   -(t + 1) * t * (t - 2) / 2, (t + 1) * t * (t - 1) / 6};
    for (int axis = 0; axis < 3; axis++) {
        ray[axis] = 0;
        for (int i = 0; i < NODES; i++) {
            ray[axis] += weights[i] * span->nodes[i][axis];
        }
    }
    if (isnan(ray[2])) {
        unproject(lens, x, span->y, ray);
    }
}

/* Likewise. Leaves `point` alone, and returns false, for a pixel without one. */
static bool find_point(const tp_view *view, ray_span *span, int x, float disparity_px,
                       double point[3])
{
    const float depth_m = tp_depth_m(view, disparity_px);
    double ray[3];
    find_ray(&view->lens, span, x, ray);
    if (isnan(depth_m) || !(ray[2] > 0)) {
        return false;
    }
    const double reach_m = depth_m / ray[2];
    tp_pose_apply(&view->pose, (const double[]){ray[0] * reach_m, ray[1] * reach_m, depth_m},
                  point);
    return true;
}

void tp_find_points(const tp_view *view, const float *disparity_px, float *points_m)
{
#pragma omp parallel for
    for (int y = 0; y < view->height; y++) {
        ray_span span = {.x = -NODES * STEP, .y = y};
        for (int x = 0; x < view->width; x++) {
            const size_t pixel = (size_t)y * view->width + x;
            double point[3] = {NAN, NAN, NAN};
            find_point(view, &span, x, disparity_px[pixel], point);
            for (int axis = 0; axis < 3; axis++) {
                points_m[3 * pixel + axis] = (float)point[axis];
            }
        }
    }
}

size_t tp_list_points(const tp_view *view, const float *disparity_px, const uint8_t *rgba,
                      tp_point *points)
{
    size_t count = 0;
    for (int y = 0; y < view->height; y++) {
        ray_span span = {.x = -NODES * STEP, .y = y};
        for (int x = 0; x < view->width; x++) {
            const size_t pixel = (size_t)y * view->width + x;
            double point[3];
            if (!find_point(view, &span, x, disparity_px[pixel], point)) {
                continue;
            }
            const uint8_t *colour = rgba + 4 * pixel;
            points[count++] = (tp_point){(float)point[0], (float)point[1], (float)point[2],
                                         colour[0],       colour[1],       colour[2]};
        }
    }
    return count;
}

void tp_place_point(const tp_model *model, const tp_point *point, double position_m[3])
{
    position_m[0] = model->origin_m[0] + point->x;
    position_m[1] = model->origin_m[1] + point->y;
    position_m[2] = model->origin_m[2] + point->z;
}
