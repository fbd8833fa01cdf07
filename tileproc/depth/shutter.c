#include "tileproc/depth/shutter.h"

#include "kernels/math/preparation/locate.h"

/* Of the way from the frame's middle to its edge. */
#define PROBE_SPREAD 0.7

/* One quantity at 3x3 places that are PROBE_SPREAD apart. */
typedef struct probes {
    double at[3][3];
} probes;

/* The terms of tp_camera_alignment. */
static void fit_quadratic(const probes *values, double terms[TP_ALIGNMENT_TERMS])
{
    const double(*f)[3] = values->at, h = PROBE_SPREAD;
    terms[0] = f[1][1];
    terms[1] = (f[1][2] - f[1][0]) / (2 * h);
    terms[2] = (f[2][1] - f[0][1]) / (2 * h);
    terms[3] = (f[1][2] + f[1][0] - 2 * f[1][1]) / (2 * h * h);
    terms[4] = (f[2][2] + f[0][0] - f[0][2] - f[2][0]) / (4 * h * h);
    terms[5] = (f[2][1] + f[0][1] - 2 * f[1][1]) / (2 * h * h);
}

/* 0 where the camera has no such point. */
static tp_xy drift_of(const tp_context *ctx, int camera, tp_tile tile, double disparity_px)
{
    const tp_xy moving = tp_find_centre(ctx->geometry, &ctx->preparation.tiles.movement, camera,
                                        tile.x, tile.y, disparity_px);
    const tp_xy still =
        tp_find_centre(ctx->geometry, &(tp_movement){0}, camera, tile.x, tile.y, disparity_px);
    return isfinite(moving.x - still.x) ? (tp_xy){moving.x - still.x, moving.y - still.y}
                                        : (tp_xy){0, 0};
}

static int probe_tile(int index, int tiles)
{
    return (int)((1 + (index - 1) * PROBE_SPREAD) * tiles / 2);
}

static void allow_in_camera(const tp_context *ctx, int index, tp_search *s)
{
    const double plane_px = s->typical_gain * s->offset_px - s->view_offset_px;
    probes drift[2], parallax[2];
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++) {
            const tp_tile tile = {probe_tile(column, s->tiles_x), probe_tile(row, s->tiles_y)};
            const tp_xy at = drift_of(ctx, index, tile, plane_px);
            const tp_xy nearer = drift_of(ctx, index, tile, plane_px + 1);
            drift[0].at[row][column] = at.x;
            drift[1].at[row][column] = at.y;
            parallax[0].at[row][column] = at.x - nearer.x;
            parallax[1].at[row][column] = at.y - nearer.y;
        }
    }
    tp_search_camera *camera = &s->camera[index];
    /* The baselines, and one pixel, in the terms' units. */
    const double per_x = 2.0 / s->view_width, per_y = 2.0 / s->view_height;
    const double u = camera->u * per_x, v = camera->v * per_y;
    for (int axis = 0; axis < 2; axis++) {
        double c[TP_ALIGNMENT_TERMS], rate[TP_ALIGNMENT_TERMS];
        fit_quadratic(&drift[axis], c);
        fit_quadratic(&parallax[axis], rate);
        for (int k = 0; k < TP_ALIGNMENT_TERMS; k++) {
            camera->alignment[axis][k] += (float)c[k];
        }
        /* The alignment is read where the camera sees a point, so it holds some of the parallax. */
        *(axis ? &camera->v : &camera->u) += (float)(rate[0] - u * c[1] - v * c[2]);
        camera->baseline_slopes[axis][0] +=
            (float)((rate[1] - 2 * u * c[3] - v * c[4]) * per_x * s->typical_gain);
        camera->baseline_slopes[axis][1] +=
            (float)((rate[2] - u * c[4] - 2 * v * c[5]) * per_y * s->typical_gain);
    }
}

void tp_allow_for_motion(const tp_context *ctx, tp_search *search)
{
    for (int i = 0; ctx->preparation.tiles.movement.is_moving && i < search->cameras; i++) {
        allow_in_camera(ctx, i, search);
    }
}
