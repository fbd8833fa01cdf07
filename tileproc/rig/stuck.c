#include "tileproc/rig/stuck.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>

#include "tileproc/quantile.h"

enum { SAMPLES_ALONG = 64, SAMPLE_COUNT = SAMPLES_ALONG * SAMPLES_ALONG, MAX_STUCK = 65536 };

/* Of the pixels at each end of the range. */
static const double extreme_share = 0.01;
/* A lens spreads more than this share of a point of light to the pixels beside it. */
static const float least_spread = 1.0f / 16;

typedef struct range {
    float low, high;
} range;

/* Mirrored about the outermost pixels, which keeps a mosaic's colours. */
static int mirrored(int index, int count)
{
    return index < 0 ? -index : index < count ? index : 2 * (count - 1) - index;
}

static float reading_at(const tp_image *image, int x, int y)
{
    const void *row = tp_image_row(image, mirrored(y, image->height));
    const int column = mirrored(x, image->width);
    return image->type == TP_PIXEL_U16 ? ((const uint16_t *)row)[column]
                                       : ((const float *)row)[column];
}

/* The samples take turns among a mosaic's four places. */
static range measure_range(const tp_image *image)
{
    float samples[SAMPLE_COUNT];
    for (int i = 0; i < SAMPLE_COUNT; i++) {
        const int column = i % SAMPLES_ALONG, row = i / SAMPLES_ALONG;
        samples[i] = reading_at(image, (column * image->width / SAMPLES_ALONG & ~1) + column % 2,
                                (row * image->height / SAMPLES_ALONG & ~1) + row % 2);
    }
    const float low = tp_quantile(samples, SAMPLE_COUNT, extreme_share);
    return (range){low, tp_quantile(samples, SAMPLE_COUNT, 1 - extreme_share)};
}

static float distance_from(range usual, float reading)
{
    return reading > usual.high ? reading - usual.high : usual.low - reading;
}

/* Each neighbour is compared with the next pixel of its colour. One may be stuck as well. */
static bool is_alone(const tp_image *image, range usual, int x, int y)
{
    const float limit = least_spread * distance_from(usual, reading_at(image, x, y));
    int raised = 0;
    for (int dy = -1; dy <= 1; dy++) {
        for (int dx = -1; dx <= 1; dx++) {
            const float beside = reading_at(image, x + dx, y + dy);
            const float beyond = reading_at(image, x + 3 * dx, y + 3 * dy);
            const bool has_risen =
                fabsf(beside - beyond) > limit && distance_from(usual, beyond) <= limit;
            raised += (dx || dy) && (has_risen || distance_from(usual, beside) > limit);
        }
    }
    return raised <= 1;
}

bool tp_find_stuck(const tp_image *image, tp_stuck_pixels *found)
{
    *found = (tp_stuck_pixels){0};
    if (image->type == TP_PIXEL_U8 || image->channels != 1) {
        return true;
    }
    found->pixels = malloc(MAX_STUCK * sizeof *found->pixels);
    if (!found->pixels) {
        return false;
    }
    const range usual = measure_range(image);
    const float span = usual.high - usual.low;
    float row[TP_MAX_SIDE];
    for (int y = 0; span > 0 && y < image->height; y++) {
        tp_image_read_row(image, y, row);
        for (int x = 0; x < image->width; x++) {
            const bool is_far_out = row[x] > usual.high + span || row[x] < usual.low - span;
            if (is_far_out && found->count < MAX_STUCK && is_alone(image, usual, x, y)) {
                found->pixels[found->count++] = (tp_pixel){x, y};
            }
        }
    }
    return true;
}
