/* Default settings. Each follows the images' scale, and for mono none depends on their level. */
#include <math.h>
#include <stdlib.h>

#include "kernels/math/levels.h"
#include "kernels/math/placement.h"
#include "tileproc/quantile.h"
#include "tileproc/stages/condition.h"
#include "tileproc/stages/prepare.h"

enum { BANDS = 32, POINTS_PER_BAND = 128, BAND_ROWS = 5 };

#define MEDIAN_OF_ABSOLUTE_NORMAL 0.6745f
#define FAINTEST 1e-9f

/* Sums over points spread evenly across all the views. */
typedef struct survey {
    float *roughness; /* of each point that is not flat: noise, and the finest detail */
    size_t rough_count, count;
    double level, squared_gradient;
    double darkest, brightest; /* of the views' mean levels */
} survey;

/* Rows of a view, in host memory. */
typedef struct bands {
    const char *first;
    size_t stride_bytes, row_stride_bytes;
    int count, top, stride; /* in rows of the view */
} bands;

/* `near` is a pixel amid the neighbours of its own colour. */
static void add_point(survey *sums, float near[3][3])
{
    const float pixel = near[1][1];
    float curvature[3];
    for (int i = 0; i < 3; i++) {
        curvature[i] = (near[i][0] - near[i][1]) + (near[i][2] - near[i][1]);
    }
    /* The product of two second differences cancels edges along either axis. Its norm is 6. */
    const float roughness = fabsf(curvature[0] - 2 * curvature[1] + curvature[2]) / 6;
    const double dx = near[1][2] - pixel, dy = near[2][1] - pixel;
    if (isfinite(roughness)) {
        sums->count++;
        sums->level += pixel;
        sums->squared_gradient += (dx * dx + dy * dy) / 2;
        if (roughness > 0) { /* clipped and blank areas say nothing of the noise */
            sums->roughness[sums->rough_count++] = roughness;
        }
    }
}

/* Surveys the green or mono pixels of a band's middle row, which is row `y` of the frame. */
static void add_band(const tp_pass *pass, const tp_levels *levels, const tp_image *band, int y,
                     survey *sums)
{
    const ptrdiff_t row = (ptrdiff_t)(band->stride_bytes / tp_sample_bytes(band->type));
    const bool is_mosaic = pass->layout == TP_LAYOUT_BAYER; /* green's lattice is diagonal */
    const ptrdiff_t across = is_mosaic ? row + 1 : band->channels, down = row - is_mosaic;
    const int first_green = (pass->red_x ^ pass->red_y ^ y ^ 1) & 1;
    const int stride = 2 * (band->width / (2 * POINTS_PER_BAND) + 1);
    for (ptrdiff_t x = 2 + first_green; x < band->width - 2; x += stride) {
        const ptrdiff_t middle = BAND_ROWS / 2 * row + x * band->channels + band->channels / 2;
        float near[3][3];
#pragma GCC unroll 9
        for (int i = 0; i < 9; i++) {
            const ptrdiff_t at = middle + (i / 3 - 1) * down + (i % 3 - 1) * across;
            near[i / 3][i % 3] = tp_apply_levels(
                levels, pass->colours / 2, tp_read_sample(band->pixels, (tp_sample)band->type, at));
        }
        add_point(sums, near);
    }
}

static bands find_bands(const tp_image *view)
{
    const int stride = (view->height / BANDS + 1) | 1, top = stride / 2;
    const size_t row_stride_bytes = tp_rows_of(view).from_stride_bytes;
    return (bands){.first = tp_image_row(view, top),
                   .stride_bytes = stride * row_stride_bytes,
                   .row_stride_bytes = row_stride_bytes,
                   .count = (view->height - top - BAND_ROWS) / stride + 1,
                   .top = top,
                   .stride = stride};
}

/* Queues copies of the bands to `room`, which has BANDS BAND_ROWS rows. */
static tp_status fetch_bands(tp_context *ctx, const tp_image *view, char *room, bands *found,
                             tp_error *error)
{
    tp_rows rows = tp_rows_of(view);
    const char *first = found->first;
    found->first = room;
    found->row_stride_bytes = rows.bytes;
    if (found->stride <= BAND_ROWS) { /* They touch or overlap. */
        found->stride_bytes = found->stride * rows.bytes;
        rows.count = view->height - found->top;
        return tp_queue_copy(ctx, room, first, rows, error);
    }
    /* A copy takes the same rows of every band: as many as follow each other without a gap. */
    const size_t together = rows.from_stride_bytes == rows.bytes ? BAND_ROWS : 1;
    const tp_rows alike = {together * rows.bytes, found->count, found->stride_bytes,
                           BAND_ROWS * rows.bytes};
    found->stride_bytes = alike.to_stride_bytes;
    for (size_t i = 0; i < BAND_ROWS; i += together) {
        TP_TRY(tp_queue_copy(ctx, room + i * rows.bytes, first + i * rows.from_stride_bytes, alike,
                             error));
    }
    return TP_OK;
}

/* What is in a GPU's memory comes with one wait for all the views. */
static tp_status gather_bands(tp_context *ctx, const tp_image *views, bands *found, tp_error *error)
{
    const size_t most_rows = (size_t)BANDS * BAND_ROWS;
    size_t bytes = 0;
    bool is_in_place = true;
    for (int i = 0; i < ctx->pass.cameras; i++) {
        found[i] = find_bands(&views[i]);
        bytes += most_rows * tp_rows_of(&views[i]).bytes;
        is_in_place &= ctx->backend == TP_BACKEND_CPU ||
                       ctx->device->ops->is_pageable(ctx->device, views[i].pixels);
    }
    if (is_in_place) {
        return TP_OK;
    }
    void *room;
    TP_TRY(tp_reserve(ctx, TP_SLOT_HOST_SCRATCH, bytes, &room, error));
    char *next = room;
    for (int i = 0; i < ctx->pass.cameras; i++) {
        TP_TRY(fetch_bands(ctx, &views[i], next, &found[i], error));
        next += most_rows * tp_rows_of(&views[i]).bytes;
    }
    return tp_wait(ctx, error);
}

static void add_view(const tp_pass *pass, const tp_levels *levels, const tp_image *view,
                     const bands *found, survey *sums)
{
    const survey before = *sums;
    tp_image band = *view;
    band.stride_bytes = found->row_stride_bytes;
    for (int i = 0; i < found->count; i++) {
        band.pixels = found->first + i * found->stride_bytes;
        add_band(pass, levels, &band, found->top + i * found->stride + BAND_ROWS / 2, sums);
    }
    const double level = (sums->level - before.level) / (double)(sums->count - before.count);
    sums->darkest = fmin(sums->darkest, level);
    sums->brightest = fmax(sums->brightest, level);
}

/* The side of the square whose corners are as far from their centre as the cameras are. */
static float typical_baseline(const tp_pass *pass)
{
    double sum = 0;
    for (int b = 0; b < pass->cameras; b++) {
        for (int a = 0; a < b; a++) {
            const double du = pass->sources[a].u - pass->sources[b].u;
            const double dv = pass->sources[a].v - pass->sources[b].v;
            sum += du * du + dv * dv;
        }
    }
    const float baseline = (float)(sqrt(2 * sum) / pass->cameras);
    return baseline > FAINTEST ? baseline : 1.0f;
}

bool tp_knows_gains(const tp_context *ctx)
{
    bool knows = true;
    for (int i = 0; i < ctx->pass.cameras; i++) {
        knows &= ctx->conditioning[i].gain > 0;
    }
    return knows;
}

static void choose_scale(const tp_context *ctx, survey *sums, float mismatch, tp_settings *settings)
{
    const double count = sums->count ? (double)sums->count : 1;
    const float level = (float)fabs(sums->level / count);
    const float gradient = (float)sqrt(sums->squared_gradient / count);

    /* Images without noise still need a scale, or their rounding errors would correlate. */
    const float measured =
        sums->rough_count
            ? tp_quantile(sums->roughness, sums->rough_count, 0.5) / MEDIAN_OF_ABSOLUTE_NORMAL
            : 1e-3f * level;
    const float noise = fmaxf(fmaxf(measured, 1e-2f * gradient), FAINTEST);

    /* Cameras agree up to their noise, to what a pixel's misalignment typically changes, and to the
     * difference of their exposures until that is known. */
    const bool are_equal = settings->is_balanced || tp_knows_gains(ctx);
    const float level_spread =
        are_equal ? mismatch : (float)fmax(sums->brightest - sums->darkest, 0);
    const float tolerance = hypotf(hypotf(4 * noise, gradient), level_spread);
    settings->noise = noise;
    settings->contrast = fmaxf(gradient, noise);
    settings->fat_zero = 2 * noise * noise;
    settings->shot_floor = fmaxf(level / 10, noise);
    settings->diff_sigma = ctx->pass.colours == 1
                               ? tolerance
                               : tolerance / (2 * sqrtf(fmaxf(level, settings->shot_floor)));
}

tp_status tp_measure_scale(tp_context *ctx, const tp_image *views, float mismatch,
                           tp_settings *settings, tp_error *error)
{
    bands found[TP_MAX_CAMERAS];
    TP_TRY(gather_bands(ctx, views, found, error));
    survey sums = {.roughness = malloc(sizeof(float) * ctx->pass.cameras * BANDS * POINTS_PER_BAND),
                   .darkest = INFINITY,
                   .brightest = -INFINITY};
    if (!sums.roughness) {
        return tp_fail(error, TP_ERR_MEMORY, "out of memory for measuring the noise");
    }
    for (int i = 0; i < ctx->pass.cameras; i++) {
        const tp_levels levels = tp_find_levels(ctx, settings, i);
        add_view(&ctx->pass, &levels, &views[i], &found[i], &sums);
    }
    choose_scale(ctx, &sums, mismatch, settings);
    free(sums.roughness);
    return TP_OK;
}

tp_status tp_measure_settings(tp_context *ctx, const tp_image *views, tp_settings *settings,
                              tp_error *error)
{
    if (!ctx || !settings) {
        return tp_fail(error, TP_ERR_ARGUMENT, "the context or the place for the settings is NULL");
    }
    TP_TRY(tp_check_views(ctx, views, error));
    const bool is_mono = ctx->pass.colours == 1;
    tp_settings measured = {
        .demosaic = true,
        .correlate_luma = true,
        .correlation_weights = {is_mono ? 1.0f : 0.25f, 0.5f, 0.25f},
        .red_blue_variance = 0.5f,
        .remove_mean = true,
        .correlation_variance = 0.9f,
        .texture_weights = {is_mono ? 1.0f : 0.3f, 0.6f, 0.1f},
        .unit_baseline = typical_baseline(&ctx->pass),
        .remove_dust = true,
    };
    TP_TRY(tp_measure_scale(ctx, views, 0, &measured, error));
    *settings = measured;
    return TP_OK;
}
