#include "tileproc/rig/blind.h"

#include <stdlib.h>

#include "tileproc/rig/geometry.h"

enum {
    MASK_MARGIN_PX = 8, /* a mask's edge stands still, and would pull any window that it is in */
    MASK_BLUR_PX = 2,
    EDGE_MARGIN_PX = 3, /* beyond a sensor the picture is mirrored, which a window's rim can bear */
};

typedef struct cells {
    uint8_t *at;
    int columns, rows;
} cells;

static cells create_cells(int width, int height)
{
    const int columns = tp_cells_along(width, TP_BLIND_CELL),
              rows = tp_cells_along(height, TP_BLIND_CELL);
    return (cells){calloc((size_t)columns * rows, 1), columns, rows};
}

typedef struct span {
    int first, end;
} span;

/* The cells near the pixels from `first` to before `end` of a mask that is stretched over a side.
 */
static span cells_near(int first, int end, int mask_px, int side_px, int margin_px)
{
    const int from_px = (int)((int64_t)first * side_px / mask_px) - margin_px;
    const int to_px = (int)((int64_t)end * side_px / mask_px) + margin_px;
    return (span){from_px > 0 ? from_px / TP_BLIND_CELL : 0,
                  tp_cells_along(to_px < side_px ? to_px : side_px, TP_BLIND_CELL)};
}

static void mark_mask(const tp_image *mask, const tp_frame_work *frame, int margin_px, int mark,
                      cells sensor)
{
    float values[TP_MAX_SIDE];
    for (int y = 0; y < mask->height; y++) {
        tp_image_read_row(mask, y, values);
        const span down = cells_near(y, y + 1, mask->height, frame->height, margin_px);
        for (int x = 0; x < mask->width; x++) {
            const int first = x;
            while (x < mask->width && !(values[x] > 0)) {
                x++;
            }
            const span across = cells_near(first, x, mask->width, frame->width, margin_px);
            for (int row = down.first; x > first && row < down.end; row++) {
                memset(sensor.at + (size_t)row * sensor.columns + across.first, mark,
                       across.end - across.first);
            }
        }
    }
}

static uint8_t blindness_at(const tp_frame_work *frame, cells sensor, tp_xy at)
{
    const double inside_px =
        fmin(fmin(at.x, frame->width - at.x), fmin(at.y, frame->height - at.y));
    if (!(inside_px > 0)) {
        return TP_CELL_BLIND;
    }
    const uint8_t masked =
        sensor.at[(int)at.y / TP_BLIND_CELL * sensor.columns + (int)at.x / TP_BLIND_CELL];
    return masked == TP_CELL_SEEN && inside_px <= EDGE_MARGIN_PX ? TP_CELL_RIM : masked;
}

static void resample_cells(const tp_context *ctx, int camera, cells sensor, cells working)
{
    const tp_geometry_camera *own = &ctx->geometry->cameras[camera];
#pragma omp parallel for num_threads(ctx->host_threads) schedule(dynamic, 8)
    for (int row = 0; row < working.rows; row++) {
        for (int column = 0; column < working.columns; column++) {
            /* The outermost cells stand for the grid's own tiles, which must be seen. */
            const tp_xy centre = {
                fmin(fmax((column + 0.5) * TP_BLIND_CELL, 4), ctx->view.width - 4),
                fmin(fmax((row + 0.5) * TP_BLIND_CELL, 4), ctx->view.height - 4)};
            working.at[(size_t)row * working.columns + column] = blindness_at(
                &ctx->preparation.frames[camera], sensor, tp_sensor_pixel(own, centre));
        }
    }
}

tp_status tp_find_blind_cells(tp_context *ctx, int camera, const tp_image *mask, tp_error *error)
{
    const bool is_resampled = ctx->view.is_resampled[camera];
    if (!mask->pixels && !is_resampled) {
        return TP_OK;
    }
    const tp_frame_work *frame = &ctx->preparation.frames[camera];
    const cells sensor = create_cells(frame->width, frame->height);
    cells working = sensor;
    if (sensor.at && mask->pixels) {
        mark_mask(mask, frame, MASK_MARGIN_PX, TP_CELL_RIM, sensor);
        mark_mask(mask, frame, MASK_BLUR_PX, TP_CELL_BLIND, sensor);
    }
    if (sensor.at && is_resampled) {
        working = create_cells(ctx->view.width, ctx->view.height);
        if (working.at) {
            resample_cells(ctx, camera, sensor, working);
        }
        free(sensor.at);
    }
    ctx->geometry->cameras[camera].blind = working.at;
    return working.at ? TP_OK : tp_fail(error, TP_ERR_MEMORY, "out of memory for a mask");
}
