#include "tileproc/rig/regrid.h"

#include <stdlib.h>

#include "kernels/math/placement.h"
#include "tileproc/rig/geometry.h"

enum { CC, SC, CS, SS };

/* [row][column] */
typedef struct matrix {
    double at[2][2];
} matrix;

static matrix product(matrix a, matrix b)
{
    matrix c;
    for (int i = 0; i < 4; i++) {
        c.at[i / 2][i % 2] = a.at[i / 2][0] * b.at[0][i % 2] + a.at[i / 2][1] * b.at[1][i % 2];
    }
    return c;
}

static matrix inverse(matrix m)
{
    const double scale = 1 / (m.at[0][0] * m.at[1][1] - m.at[0][1] * m.at[1][0]);
    return (matrix){
        {{scale * m.at[1][1], -scale * m.at[0][1]}, {-scale * m.at[1][0], scale * m.at[0][0]}}};
}

/* The taps h(x, y) become h(-y, x), `turns` times. */
static void turn_spectrum(const float *from, int turns, float *to)
{
    static const int sources[4][4] = {
        {CC, SC, CS, SS}, {CC, CS, SC, SS}, {CC, SC, CS, SS}, {CC, CS, SC, SS}};
    static const float signs[4][4] = {{1, 1, 1, 1}, {1, 1, -1, -1}, {1, -1, -1, 1}, {1, -1, 1, -1}};
    for (int quadrant = 0; quadrant < 4; quadrant++) {
        const float *block = from + (ptrdiff_t)sources[turns][quadrant] * TP_BINS;
        for (int bin = 0; bin < TP_BINS; bin++) {
            to[quadrant * TP_BINS + bin] =
                signs[turns][quadrant] * block[turns % 2 ? bin % 8 * 8 + bin / 8 : bin];
        }
    }
}

/* `away` is from the offset's node to where the new one lies on the sensor. */
static tp_kernel_offset move_offset(tp_kernel_offset o, tp_xy away, matrix to_sensor)
{
    const matrix back = inverse(to_sensor);
    const double x = o.x + o.dx_dx * away.x + o.dx_dy * away.y;
    const double y = o.y + o.dy_dx * away.x + o.dy_dy * away.y;
    const matrix slopes =
        product(back, product((matrix){{{o.dx_dx, o.dx_dy}, {o.dy_dx, o.dy_dy}}}, to_sensor));
    return (tp_kernel_offset){(float)(back.at[0][0] * x + back.at[0][1] * y),
                              (float)(back.at[1][0] * x + back.at[1][1] * y),
                              (float)slopes.at[0][0],
                              (float)slopes.at[0][1],
                              (float)slopes.at[1][0],
                              (float)slopes.at[1][1]};
}

static void move_node(const tp_context *ctx, int camera, const tp_kernels *given, int column,
                      int row, const tp_kernels *moved)
{
    const tp_geometry_camera *own = &ctx->geometry->cameras[camera];
    const tp_xy node = {(column - 0.5) * moved->pitch_px, (row - 0.5) * moved->pitch_px};
    tp_xy at = tp_sensor_pixel(own, node);
    const tp_xy right = tp_sensor_pixel(own, (tp_xy){node.x + 1, node.y});
    const tp_xy below = tp_sensor_pixel(own, (tp_xy){node.x, node.y + 1});
    matrix to_sensor = {{{right.x - at.x, below.x - at.x}, {right.y - at.y, below.y - at.y}}};
    if (!(fabs(inverse(to_sensor).at[0][0]) < 1e6)) { /* no tile lies here */
        at = (tp_xy){0, 0};
        to_sensor = (matrix){{{1, 0}, {0, 1}}};
    }
    const int turns = (int)(lround(atan2(to_sensor.at[1][0], to_sensor.at[0][0]) * 2 / TP_PI) & 3);
    const int old_column = tp_nearest_node((float)at.x, given->pitch_px, given->columns);
    const int old_row = tp_nearest_node((float)at.y, given->pitch_px, given->rows);
    const tp_xy away = {at.x - (old_column - 0.5) * given->pitch_px,
                        at.y - (old_row - 0.5) * given->pitch_px};
    const int colours = ctx->pass.colours;
    for (int k = 0; k < colours; k++) {
        const size_t from = ((size_t)old_row * given->columns + old_column) * colours + k;
        const size_t to = ((size_t)row * moved->columns + column) * colours + k;
        if (given->spectra) {
            turn_spectrum(given->spectra + from * TP_TILE_SIZE, turns,
                          (float *)moved->spectra + to * TP_TILE_SIZE);
        }
        if (given->offsets) {
            ((tp_kernel_offset *)moved->offsets)[to] =
                move_offset(given->offsets[from], away, to_sensor);
        }
    }
}

tp_status tp_regrid_kernels(const tp_context *ctx, int camera, const tp_kernels *given,
                            tp_kernels *moved, tp_error *error)
{
    const float pitch_px = fminf(fmaxf(given->pitch_px, 8), 64);
    *moved = (tp_kernels){.columns = (int)((float)ctx->view.width / pitch_px) + 2,
                          .rows = (int)((float)ctx->view.height / pitch_px) + 2,
                          .pitch_px = pitch_px};
    const size_t count = (size_t)moved->columns * moved->rows * ctx->pass.colours;
    moved->spectra = given->spectra ? malloc(count * TP_TILE_SIZE * sizeof(float)) : NULL;
    moved->offsets = given->offsets ? malloc(count * sizeof(tp_kernel_offset)) : NULL;
    if (!moved->spectra != !given->spectra || !moved->offsets != !given->offsets) {
        return tp_fail(error, TP_ERR_MEMORY, "out of memory for kernels");
    }
#pragma omp parallel for num_threads(ctx->host_threads)
    for (int row = 0; row < moved->rows; row++) {
        for (int column = 0; column < moved->columns; column++) {
            move_node(ctx, camera, given, column, row, moved);
        }
    }
    return TP_OK;
}
