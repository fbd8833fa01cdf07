/* Default settings. Each follows the images' scale, and for mono none depends on their level. */
#include <math.h>
#include <stdlib.h>

#include "kernels/math/levels.h"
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

/* `pixel` has neighbours of its own colour `across` and `down` floats away. */
static void add_point(survey *sums, const float *pixel, ptrdiff_t across, ptrdiff_t down)
{
    float curvature[3];
    for (int i = 0; i < 3; i++) {
        const float *at = pixel + (i - 1) * down;
        curvature[i] = (at[-across] - at[0]) + (at[across] - at[0]);
    }
    /* The product of two second differences cancels edges along either axis. Its norm is 6. */
    const float roughness = fabsf(curvature[0] - 2 * curvature[1] + curvature[2]) / 6;
    const double dx = pixel[across] - pixel[0], dy = pixel[down] - pixel[0];
    if (isfinite(roughness)) {
        sums->count++;
        sums->level += pixel[0];
        sums->squared_gradient += (dx * dx + dy * dy) / 2;
        if (roughness > 0) { /* clipped and blank areas say nothing of the noise */
            sums->roughness[sums->rough_count++] = roughness;
        }
    }
}

/* Surveys the green or mono pixels of a band's middle row, which is row `y` of the frame. */
static void add_band(const tp_pass *pass, const tp_levels *levels, const tp_image *band, int y,
                     float *samples, survey *sums)
{
    const ptrdiff_t row = (ptrdiff_t)band->width * band->channels;
    for (int i = 0; i < BAND_ROWS; i++) {
        tp_image_read_row(band, i, samples + i * row);
    }
    for (ptrdiff_t i = 0; i < BAND_ROWS * row; i++) {
        samples[i] = tp_apply_levels(levels, pass->colours / 2, samples[i]);
    }
    const float *middle = samples + BAND_ROWS / 2 * row + band->channels / 2;
    const int first_green = (pass->red_x ^ pass->red_y ^ y ^ 1) & 1;
    const int stride = 2 * (band->width / (2 * POINTS_PER_BAND) + 1);
    for (ptrdiff_t x = 2 + first_green; x < band->width - 2; x += stride) {
        if (pass->layout == TP_LAYOUT_BAYER) {
            add_point(sums, middle + x, row + 1, row - 1); /* green's lattice is diagonal */
        } else {
            add_point(sums, middle + x * band->channels, band->channels, row);
        }
    }
}

static tp_status add_view(tp_context *ctx, const tp_image *view, const tp_levels *levels,
                          survey *sums, void *pixels, float *samples, tp_error *error)
{
    tp_image band = *view;
    band.pixels = pixels;
    band.height = BAND_ROWS;
    band.stride_bytes = 0;
    tp_rows rows = tp_rows_of(view);
    rows.count = BAND_ROWS;

    const survey before = *sums;
    const int stride = (view->height / BANDS + 1) | 1;
    for (int top = stride / 2; top + band.height <= view->height; top += stride) {
        TP_TRY(tp_queue_copy(ctx, pixels, tp_image_row(view, top), rows, error));
        TP_TRY(tp_wait(ctx, error));
        add_band(&ctx->pass, levels, &band, top + BAND_ROWS / 2, samples, sums);
    }
    const double level = (sums->level - before.level) / (double)(sums->count - before.count);
    sums->darkest = fmin(sums->darkest, level);
    sums->brightest = fmax(sums->brightest, level);
    return TP_OK;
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
    size_t row_floats = 0;
    for (int i = 0; i < ctx->pass.cameras; i++) {
        const size_t own = (size_t)views[i].width * views[i].channels;
        row_floats = own > row_floats ? own : row_floats;
    }
    const size_t points = (size_t)ctx->pass.cameras * BANDS * POINTS_PER_BAND;
    float *memory = malloc(sizeof(float) * (2 * BAND_ROWS * row_floats + points));
    if (!memory) {
        return tp_fail(error, TP_ERR_MEMORY, "out of memory for measuring the noise");
    }
    float *samples = memory + BAND_ROWS * row_floats;
    survey sums = {
        .roughness = samples + BAND_ROWS * row_floats, .darkest = INFINITY, .brightest = -INFINITY};

    tp_status status = TP_OK;
    for (int i = 0; status == TP_OK && i < ctx->pass.cameras; i++) {
        const tp_levels levels = tp_find_levels(ctx, settings, i);
        status = add_view(ctx, &views[i], &levels, &sums, memory, samples, error);
    }
    if (status == TP_OK) {
        choose_scale(ctx, &sums, mismatch, settings);
    }
    free(memory);
    return status;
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
