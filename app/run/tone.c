#include "app/run/tone.h"

#include <math.h>

enum {
    SAMPLES_ALONG = 128,
    CURVE_STEPS = 255 * 64, /* Whole codes fall on steps, and sRGB's steep foot skips none. */
};

/* Of the pixels at each end, so that hot pixels and glints do not darken the rest. */
static const double clipped_share = 0.005;
/* Of the level. A narrower stretch would show a flat frame's rounding errors. */
static const float min_relative_span = 1e-4f;

/* NaN becomes 0. */
static float clamp_unit(float value)
{
    const float positive = value > 0.0f ? value : 0.0f;
    return positive < 1.0f ? positive : 1.0f;
}

static uint8_t linear_code(float value)
{
    return (uint8_t)(255.0f * clamp_unit(value) + 0.5f);
}

uint8_t tone_srgb_code(float intensity)
{
    return linear_code(intensity <= 0.0031308f ? 12.92f * intensity
                                               : 1.055f * powf(intensity, 1 / 2.4f) - 0.055f);
}

/* Each pixel's brightest colour, on a grid. Returns the number of samples. */
static size_t sample_levels(const tp_rig *rig, const float *texture, float *samples)
{
    const int colours = tp_sensor_colours(rig->sensor);
    const size_t plane = (size_t)rig->width * rig->height;
    size_t count = 0;
    for (int row = 0; row < SAMPLES_ALONG; row++) {
        const size_t y = (2 * row + 1) * rig->height / (2 * SAMPLES_ALONG);
        for (int column = 0; column < SAMPLES_ALONG; column++) {
            const size_t x = (2 * column + 1) * rig->width / (2 * SAMPLES_ALONG);
            const float *pixel = texture + y * rig->width + x;
            float level = pixel[0];
            for (int colour = 1; colour < colours; colour++) {
                level = fmaxf(level, pixel[colour * plane]);
            }
            const bool is_seen = pixel[colours * plane] > 0.0f;
            if (is_seen) {
                samples[count++] = level;
            }
        }
    }
    return count;
}

bool tone_has_matrix(const tone_map *tone)
{
    return tone->srgb_from_camera[0][0] != 0;
}

tone_map tone_measure(const tp_rig *rig, const float *texture)
{
    float samples[SAMPLES_ALONG * SAMPLES_ALONG];
    const size_t count = sample_levels(rig, texture, samples);
    const float white = tp_quantile(samples, count, 1.0 - clipped_share);
    if (rig->sensor != TP_SENSOR_MONO) {
        return (tone_map){.black = 0.0f, .white = white > 0.0f ? white : 1.0f, .srgb = true};
    }
    const float black = tp_quantile(samples, count, clipped_share);
    const float margin = fmaxf(0.0f, min_relative_span * fabsf(white) - (white - black)) / 2;
    const tone_map stretch = {.black = black - margin, .white = white + margin};
    return stretch.white > stretch.black ? stretch : (tone_map){.black = 0.0f, .white = 1.0f};
}

static void mix(const float matrix[3][3], float colour[3])
{
    const float red = colour[0], green = colour[1], blue = colour[2];
    for (int i = 0; i < 3; i++) {
        colour[i] = clamp_unit(matrix[i][0] * red + matrix[i][1] * green + matrix[i][2] * blue);
    }
}

void tone_apply(const tone_map *tone, const tp_rig *rig, const float *texture, uint8_t *rgba)
{
    uint8_t curve[CURVE_STEPS + 1];
    for (int i = 0; i <= CURVE_STEPS; i++) {
        const float value = (float)i / CURVE_STEPS;
        curve[i] = tone->srgb ? tone_srgb_code(value) : linear_code(value);
    }
    const size_t plane = (size_t)rig->width * rig->height;
    const size_t colour_stride = rig->sensor == TP_SENSOR_MONO ? 0 : plane;
    const float *alpha = texture + tp_sensor_colours(rig->sensor) * plane;
    const float black = tone->black;
    const float gain = 1.0f / (tone->white - black);
    const bool has_matrix = tone_has_matrix(tone);
#pragma omp parallel for
    for (size_t i = 0; i < plane; i++) {
        /* Clipped before the matrix, so that a saturated pixel is white. */
        float values[3];
        for (int colour = 0; colour < 3; colour++) {
            values[colour] = clamp_unit((texture[colour * colour_stride + i] - black) * gain);
        }
        if (has_matrix) {
            mix(tone->srgb_from_camera, values);
        }
        for (int colour = 0; colour < 3; colour++) {
            rgba[4 * i + colour] = curve[(int)(values[colour] * CURVE_STEPS + 0.5f)];
        }
        rgba[4 * i + 3] = linear_code(alpha[i]);
    }
}
