#include "tileproc/estimate.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tileproc/quantile.h"
#include "tileproc/rig/check.h"
#include "tileproc/rig/stuck.h"
#include "tileproc/stages/prepare.h"

enum { SAMPLES_ALONG = 128, SAMPLE_COUNT = SAMPLES_ALONG * SAMPLES_ALONG, LEAST_SAMPLES = 64 };

/* Of an image's readings. Noise keeps so many from being equal and greatest, unless they clip. */
static const double least_clipped_share = 1e-4;
enum { LEAST_CLIPPED = 32 };

/* Of the white level. A sensor stops being linear a little under it. */
static const float nearly_saturated = 0.98f;
/* Of the samples: glints and hot pixels, which would outweigh the scene. */
static const double brightest_share = 0.005;
/* No light needs more, so a scene that asks for it is of one colour. */
static const float max_gain = 4.0f;
/* Of the level. Less is rounding, or the curve of a smooth shading. */
static const float least_chequer = 0.002f;

/* Of the frame, from its middle. Real lenses stay well within it; a calibration for images of
 * twice or two thirds the size does not. */
static const double max_principal_offset = 0.15;

/* Where the flat is 1, and before the white balance. */
static float to_counts(const tp_conditioning *levels, int colour, float reading)
{
    const float light = reading - levels->black[colour];
    const float gain = levels->gain > 0 ? levels->gain : 1;
    return gain * (light + levels->curvature * light * light) + levels->offset;
}

typedef struct peak {
    float reading;
    bool is_clipped;
} peak;

static peak find_peak(const tp_image *view)
{
    if (view->type == TP_PIXEL_U8) {
        return (peak){UINT8_MAX, true};
    }
    const int length = view->width * view->channels;
    float row[3 * TP_MAX_SIDE], greatest = 0;
    size_t count = 0;
    for (int y = 0; y < view->height; y++) {
        tp_image_read_row(view, y, row);
        for (int i = 0; i < length; i++) {
            if (row[i] >= greatest) {
                count = row[i] > greatest ? 1 : count + 1;
                greatest = row[i];
            }
        }
    }
    return (peak){greatest,
                  count >= fmax(LEAST_CLIPPED, least_clipped_share * length * view->height)};
}

/* The cameras share a sensor, so a plateau under another's readings is no white level. */
static void estimate_white_levels(tp_rig *rig, const tp_image *views)
{
    peak peaks[TP_MAX_CAMERAS] = {0}, top = {0};
#pragma omp parallel for
    for (int i = 0; i < rig->camera_count; i++) {
        if (rig->cameras[i].conditioning.white == 0) {
            peaks[i] = find_peak(&views[i]);
        }
    }
    for (int i = 0; i < rig->camera_count; i++) {
        if (peaks[i].reading > top.reading ||
            (peaks[i].reading == top.reading && peaks[i].is_clipped)) {
            top = peaks[i];
        }
    }
    for (int i = 0; top.is_clipped && i < rig->camera_count; i++) {
        tp_conditioning *levels = &rig->cameras[i].conditioning;
        const float black = fmaxf(levels->black[0], fmaxf(levels->black[1], levels->black[2]));
        if (levels->white == 0 && top.reading > black) {
            levels->white = top.reading;
        }
    }
}

/* One camera's colours on a grid, each from 2x2 pixels; NaN where one is saturated or black. */
typedef struct survey {
    float counts[3][SAMPLE_COUNT];
    float rows[2][TP_MAX_SIDE];
} survey;

/* The first of the two pixels of a cell, along a side. */
static int cell_start(int index, int side_px)
{
    return (2 * index + 1) * (side_px / 2) / (2 * SAMPLES_ALONG) * 2;
}

static void sample_cell(const char *pattern, const tp_conditioning *levels, int x, int index,
                        survey *found)
{
    float counts[3];
    bool is_exposed = true;
    for (int colour = 0; colour < 3; colour++) {
        const ptrdiff_t place = strchr(pattern, "RGB"[colour]) - pattern;
        const float reading = found->rows[place / 2][x + place % 2];
        counts[colour] = to_counts(levels, colour, reading);
        is_exposed &= counts[colour] > 0;
        is_exposed &= levels->white == 0 || reading < nearly_saturated * levels->white;
    }
    for (int colour = 0; colour < 3; colour++) {
        found->counts[colour][index] = is_exposed ? counts[colour] : NAN;
    }
}

static void sample(const tp_rig *rig, const tp_image *view, int camera, survey *found)
{
    const char *pattern = tp_sensor_name(rig->sensor);
    for (int row = 0; row < SAMPLES_ALONG; row++) {
        for (int i = 0; i < 2; i++) {
            tp_image_read_row(view, cell_start(row, view->height) + i, found->rows[i]);
        }
        for (int column = 0; column < SAMPLES_ALONG; column++) {
            sample_cell(pattern, &rig->cameras[camera].conditioning,
                        cell_start(column, view->width), row * SAMPLES_ALONG + column, found);
        }
    }
}

/* The "shades of grey" estimate: the fourth power lets bright surfaces count most, and they are the
 * likeliest to be neutral. Adds to `sum`, and returns the number of samples. */
static int add_powers(float *counts, double *sum)
{
    const float limit = tp_quantile(counts, SAMPLE_COUNT, 1 - brightest_share);
    int known = 0;
    for (int i = 0; i < SAMPLE_COUNT; i++) {
        if (!isnan(counts[i])) {
            const double value = fminf(counts[i], limit), square = value * value;
            *sum += square * square;
            known++;
        }
    }
    return known;
}

/* With green's gain at 1. It stays unknown if too little of the scene is exposed well. */
static tp_status estimate_white_balance(tp_rig *rig, const tp_image *views, tp_error *error)
{
    survey *found = malloc(sizeof *found);
    if (!found) {
        return tp_fail(error, TP_ERR_MEMORY, "out of memory for a sample of the images' colours");
    }
    double sums[3] = {0};
    int known = 0;
    for (int camera = 0; camera < rig->camera_count; camera++) {
        sample(rig, &views[camera], camera, found);
        for (int colour = 0; colour < 3; colour++) {
            known += add_powers(found->counts[colour], &sums[colour]);
        }
    }
    for (int colour = 0; known >= 3 * LEAST_SAMPLES && colour < 3; colour++) {
        const float gain = (float)sqrt(sqrt(sums[1] / sums[colour]));
        rig->white_balance[colour] = fminf(fmaxf(gain, 1 / max_gain), max_gain);
    }
    free(found);
    return TP_OK;
}

/* A rig that lists a camera's defects is taken to list them all. */
static tp_status find_defects(tp_rig *rig, const tp_image *views, tp_stuck_pixels *stuck,
                              tp_error *error)
{
    bool has_memory = true;
#pragma omp parallel for schedule(dynamic) reduction(&& : has_memory)
    for (int i = 0; i < rig->camera_count; i++) {
        tp_conditioning *conditioning = &rig->cameras[i].conditioning;
        if (conditioning->defect_count == 0) {
            has_memory = tp_find_stuck(&views[i], &stuck[i]) && has_memory;
            conditioning->defects = stuck[i].count ? stuck[i].pixels : NULL;
            conditioning->defect_count = stuck[i].count;
        }
    }
    return has_memory ? TP_OK
                      : tp_fail(error, TP_ERR_MEMORY, "out of memory for a list of stuck pixels");
}

tp_status tp_estimate_conditioning(tp_rig *rig, const tp_image *views, bool finds_defects,
                                   tp_estimates *estimates, tp_error *error)
{
    *estimates = (tp_estimates){0};
    TP_TRY(tp_check_description(rig, error));
    TP_TRY(tp_check_rig_views(rig, views, error));
    estimate_white_levels(rig, views);
    /* Only a mosaic is surely raw: RGB may have been balanced already. */
    if (rig->sensor >= TP_SENSOR_RGGB && rig->white_balance[0] == 0) {
        TP_TRY(estimate_white_balance(rig, views, error));
        estimates->has_white_balance = rig->white_balance[0] > 0;
    }
    return finds_defects ? find_defects(rig, views, estimates->stuck, error) : TP_OK;
}

void tp_estimates_free(tp_estimates *estimates)
{
    for (int i = 0; i < TP_MAX_CAMERAS; i++) {
        free(estimates->stuck[i].pixels);
    }
    *estimates = (tp_estimates){0};
}

int tp_default_reference(int camera_count)
{
    return camera_count <= 2 ? 0 : TP_REFERENCE_CENTRE;
}

bool tp_lens_suits_frame(const tp_lens *lens, int width, int height)
{
    return fabs(lens->principal_px[0] / width - 0.5) <= max_principal_offset &&
           fabs(lens->principal_px[1] / height - 0.5) <= max_principal_offset;
}

/* In a grey image either diagonal of a cell is the brighter as often as the other. */
bool tp_looks_like_mosaic(const tp_image *view)
{
    if (view->channels != 1 || view->width < TP_MIN_SIDE || view->width > TP_MAX_SIDE ||
        view->height < TP_MIN_SIDE) {
        return false;
    }
    float top[TP_MAX_SIDE], bottom[TP_MAX_SIDE];
    int votes = 0;
    for (int row = 0; row < SAMPLES_ALONG; row++) {
        tp_image_read_row(view, cell_start(row, view->height), top);
        tp_image_read_row(view, cell_start(row, view->height) + 1, bottom);
        for (int column = 0; column < SAMPLES_ALONG; column++) {
            const int x = cell_start(column, view->width);
            const float falling = top[x] + bottom[x + 1], rising = top[x + 1] + bottom[x];
            const float margin = least_chequer * fabsf(falling + rising);
            votes += (falling > rising + margin) - (rising > falling + margin);
        }
    }
    return abs(votes) > SAMPLE_COUNT / 2;
}

/* NaN would spread to the tiles around it, and so would a "no data" mark such as -FLT_MAX: the
 * correlation takes pixels to the fourth power. */
tp_status tp_check_pixels(const tp_image *image, tp_error *error)
{
    const float limit = 1e9f;
    for (int y = 0; image->type == TP_PIXEL_F32 && y < image->height; y++) {
        const float *row = tp_image_row(image, y);
        for (int i = 0; i < image->width * image->channels; i++) {
            if (!(fabsf(row[i]) <= limit)) {
                char value[32];
                snprintf(value, sizeof value, "%g", row[i]);
                return tp_fail(error, TP_ERR_ARGUMENT,
                               "pixel (%d, %d) is %s, expected a finite number within +-%g",
                               i / image->channels, y, isnan(row[i]) ? "NaN" : value, limit);
            }
        }
    }
    return TP_OK;
}
