#include "app/run/raw_colour.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "app/run/quantile.h"

enum { SAMPLES_ALONG = 128, SAMPLE_COUNT = SAMPLES_ALONG * SAMPLES_ALONG, LEAST_SAMPLES = 64 };

/* Of the saturation level. A sensor stops being linear a little under it. */
static const float nearly_saturated = 0.98f;
/* Of the samples: glints and hot pixels, which would outweigh the scene. */
static const double brightest_share = 0.005;
/* No light needs more, so a scene that asks for it is of one colour. */
static const float max_gain = 4.0f;

/* One camera's readings on a grid. A mosaic gives a sample from 2x2 pixels. */
typedef struct survey {
    float readings[3][SAMPLE_COUNT];
    float brightest[3];
    float white; /* The camera's, or else the brightest reading. */
    float row[3 * TP_MAX_SIDE];
} survey;

static void sample_row(tp_sensor sensor, const tp_image *view, int grid_row, survey *found)
{
    const bool is_mosaic = view->channels == 1;
    const int side = is_mosaic ? 2 : 1;
    const int top = (2 * grid_row + 1) * (view->height / side) / (2 * SAMPLES_ALONG) * side;
    for (int i = 0; i < side; i++) {
        tp_image_read_row(view, top + i, found->row + (size_t)i * view->width);
    }
    const char *const pattern = tp_sensor_name(sensor);
    for (int colour = 0; colour < 3; colour++) {
        const int place = (int)(strchr(pattern, "RGB"[colour]) - pattern);
        const float *first = found->row + (is_mosaic ? place / 2 * view->width + place % 2 : place);
        for (int column = 0; column < SAMPLES_ALONG; column++) {
            const size_t x = (2 * column + 1) * (view->width / side) / (2 * SAMPLES_ALONG) * side;
            const float reading = first[x * view->channels];
            found->readings[colour][grid_row * SAMPLES_ALONG + column] = reading;
            found->brightest[colour] = fmaxf(found->brightest[colour], reading);
        }
    }
}

static void sample(const tp_rig *rig, const tp_image *views, int camera, survey *found)
{
    float *brightest = found->brightest;
    brightest[0] = brightest[1] = brightest[2] = -INFINITY;
    for (int row = 0; row < SAMPLES_ALONG; row++) {
        sample_row(rig->sensor, &views[camera], row, found);
    }
    const float white = rig->cameras[camera].conditioning.white;
    found->white = white > 0 ? white : fmaxf(brightest[0], fmaxf(brightest[1], brightest[2]));
}

static tp_status create_survey(survey **found, tp_error *error)
{
    *found = malloc(sizeof **found);
    if (!*found) {
        tp_fail(error, TP_ERR_MEMORY, "out of memory for a sample of the images' colours");
        return TP_ERR_MEMORY;
    }
    return TP_OK;
}

/* Where the flat field is 1, and before the white balance. */
static float to_counts(const tp_conditioning *levels, int colour, float reading)
{
    const float light = reading - levels->black[colour];
    const float gain = levels->gain != 0 ? levels->gain : 1;
    return gain * (light + levels->curvature * light * light) + levels->offset;
}

/* Turns the readings into counts, and those of a saturated or black sample into NaN. */
static void keep_exposed(const tp_conditioning *levels, survey *found)
{
    for (int i = 0; i < SAMPLE_COUNT; i++) {
        bool is_exposed = true;
        for (int colour = 0; colour < 3; colour++) {
            const float reading = found->readings[colour][i];
            is_exposed &= reading > levels->black[colour];
            is_exposed &= reading < nearly_saturated * found->white;
        }
        for (int colour = 0; colour < 3; colour++) {
            float *value = &found->readings[colour][i];
            *value = is_exposed ? to_counts(levels, colour, *value) : NAN;
        }
    }
}

/* "Shades of grey" (Finlayson and Trezzi, 2004): the fourth power lets bright surfaces count most,
 * and they are the likeliest to be neutral. Adds to `sums`, and returns the number of samples. */
static int add_powers(survey *found, double sums[3])
{
    int count = 0;
    for (int colour = 0; colour < 3; colour++) {
        float *counts = found->readings[colour];
        const float limit = quantile(counts, SAMPLE_COUNT, 1 - brightest_share);
        count = 0;
        for (int i = 0; i < SAMPLE_COUNT; i++) {
            if (!isnan(counts[i])) {
                const double value = fminf(counts[i], limit), square = value * value;
                sums[colour] += square * square;
                count++;
            }
        }
    }
    return count;
}

tp_status raw_colour_estimate_balance(const tp_rig *rig, const tp_image *views, float gains[3],
                                      tp_error *error)
{
    survey *found;
    const tp_status status = create_survey(&found, error);
    double sums[3] = {0};
    int count = 0;
    for (int camera = 0; status == TP_OK && camera < rig->camera_count; camera++) {
        sample(rig, views, camera, found);
        keep_exposed(&rig->cameras[camera].conditioning, found);
        count += add_powers(found, sums);
    }
    for (int colour = 0; count >= LEAST_SAMPLES && colour < 3; colour++) {
        const float gain = (float)sqrt(sqrt(sums[1] / sums[colour]));
        gains[colour] = fminf(fmaxf(gain, 1 / max_gain), max_gain);
    }
    free(found);
    return status;
}

tp_status raw_colour_find_ceiling(const tp_rig *rig, const tp_image *views,
                                  const tp_settings *settings, float *ceiling, tp_error *error)
{
    survey *found;
    const tp_status status = create_survey(&found, error);
    *ceiling = INFINITY;
    for (int camera = 0; status == TP_OK && camera < rig->camera_count; camera++) {
        const tp_conditioning *levels = &rig->cameras[camera].conditioning;
        const tp_balance *balance = &settings->balance[camera];
        sample(rig, views, camera, found);
        for (int colour = 0; colour < 3; colour++) {
            if (found->brightest[colour] >= nearly_saturated * found->white) {
                float level = to_counts(levels, colour, found->white);
                level *= rig->white_balance[colour] > 0 ? rig->white_balance[colour] : 1;
                if (settings->is_balanced) {
                    level = balance->gain[colour] * level + balance->offset[colour];
                }
                *ceiling = fminf(*ceiling, level);
            }
        }
    }
    free(found);
    return status;
}
