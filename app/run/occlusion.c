#include "app/run/occlusion.h"

#include <math.h>

/* As shifts in a camera. A slanted surface stays under the first within its tile. */
static const float same_surface_px = 1.5f, other_surface_px = 3.0f;

/* So many columns are read together, since they share their cache lines. */
enum { COLUMNS_AT_ONCE = 8, LINE_FLOATS = TP_MAX_SIDE + 16 };

/* The cameras' least and greatest positions along one axis, the reference view among them. */
typedef struct extent {
    float least, most;
} extent;

static extent widen(extent along, float position)
{
    return (extent){fminf(along.least, position), fmaxf(along.most, position)};
}

/* A row or a column of the frame. */
typedef struct line {
    size_t first, stride;
    int count;
} line;

/* A camera further along the line loses a pixel if one beyond it lands before it. The walk goes
 * against the camera's direction, and keeps the foremost place at which anything has landed. */
static void mark_hidden(line pixels, float position, const float *disparity_px,
                        const float *confidence, float *alpha)
{
    const float sign = position > 0 ? 1.0f : -1.0f;
    float foremost = INFINITY;
    for (int step = 0; position != 0 && step < pixels.count; step++) {
        const int along = position > 0 ? pixels.count - 1 - step : step;
        const size_t pixel = pixels.first + along * pixels.stride;
        const float landing = sign * ((float)along - position * disparity_px[along]);
        if (landing > foremost + 0.5f && confidence[pixel] < alpha[pixel]) {
            alpha[pixel] = confidence[pixel];
        }
        foremost = landing < foremost ? landing : foremost;
    }
}

/* `count` lines, each a pixel after the one before. */
static void mark_lines(line pixels, int count, extent cameras, const occlusion_maps *maps,
                       float *alpha)
{
    float disparity_px[COLUMNS_AT_ONCE][LINE_FLOATS];
    for (int i = 0; i < pixels.count; i++) {
        for (int k = 0; k < count; k++) {
            disparity_px[k][i] = maps->pixels->values[pixels.first + i * pixels.stride + k];
        }
    }
    for (int k = 0; k < count; k++, pixels.first++) {
        fill_with_background(disparity_px[k], pixels.count);
        mark_hidden(pixels, cameras.least, disparity_px[k], maps->confidence->values, alpha);
        mark_hidden(pixels, cameras.most, disparity_px[k], maps->confidence->values, alpha);
    }
}

static void mark_other_surfaces(int y, float reach, const occlusion_maps *maps, float *alpha)
{
    const float *tiles = maps->tiles->values + (size_t)(y / TP_TILE_STEP) * maps->tiles->columns;
    const size_t row = (size_t)y * maps->pixels->columns;
    for (int x = 0; x < maps->pixels->columns; x++) {
        const float shift_px =
            reach * fabsf(maps->pixels->values[row + x] - tiles[x / TP_TILE_STEP]);
        if (shift_px > same_surface_px) {
            alpha[row + x] *=
                fmaxf(0.0f, (other_surface_px - shift_px) / (other_surface_px - same_surface_px));
        }
    }
}

void occlusion_mark(const tp_view *view, int camera_count, const occlusion_maps *maps, float *alpha)
{
    extent across = {0}, down = {0};
    float reach = 0;
    for (int i = 0; i < camera_count; i++) {
        across = widen(across, view->positions[i][0]);
        down = widen(down, view->positions[i][1]);
        reach = fmaxf(reach, hypotf(view->positions[i][0], view->positions[i][1]));
    }
#pragma omp parallel for
    for (int y = 0; y < view->height; y++) {
        mark_other_surfaces(y, reach, maps, alpha);
        mark_lines((line){(size_t)y * view->width, 1, view->width}, 1, across, maps, alpha);
    }
    if (down.least < down.most) {
#pragma omp parallel for
        for (int x = 0; x < view->width; x += COLUMNS_AT_ONCE) {
            const int count = view->width - x < COLUMNS_AT_ONCE ? view->width - x : COLUMNS_AT_ONCE;
            mark_lines((line){x, view->width, view->height}, count, down, maps, alpha);
        }
    }
}
