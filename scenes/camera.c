/* From the scene through a lens to a sensor, one colour at a time. */
#include <stdlib.h>

#include "scenes/layers.h"
#include "scenes/lens.h"
#include "scenes/random.h"

enum { HALO = SYNTH_BLUR_RADIUS, RUN = 256 };

/* One colour of one view, displaced by the lens but not yet blurred, with a halo for the blur. */
typedef struct sharp_image {
    int width, height; /* The halo included. */
    float *light;
    synth_lens lens;
} sharp_image;

static int min_int(int a, int b)
{
    return a < b ? a : b;
}

static sharp_image allocate_sharp(const tp_rig *rig)
{
    sharp_image sharp = {.width = rig->width + 2 * HALO, .height = rig->height + 2 * HALO};
    sharp.light = malloc((size_t)sharp.width * sharp.height * sizeof *sharp.light);
    return sharp;
}

static tp_status out_of_memory(const tp_rig *rig, tp_error *error)
{
    return tp_fail(error, TP_ERR_MEMORY, "out of memory for an image of %dx%d", rig->width,
                   rig->height);
}

static void shade_block(const synth_scene *scene, synth_point position, int colour,
                        const sharp_image *sharp, int left, int top)
{
    const int width = min_int(SYNTH_BLOCK, sharp->width - left);
    const int height = min_int(SYNTH_BLOCK, sharp->height - top);
    const synth_lens lens = sharp->lens;
    synth_point points[SYNTH_BLOCK][SYNTH_BLOCK];
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++) {
            points[y][x] =
                synth_undisplace(&lens, (synth_point){left + x - HALO + 0.5, top + y - HALO + 0.5});
        }
    }
    synth_box box = SYNTH_NOWHERE;
    for (int y = 0; y < height; y++) {
        const int step = y == 0 || y == height - 1 || width == 1 ? 1 : width - 1;
        for (int x = 0; x < width; x += step) {
            box = synth_include(box, points[y][x]);
        }
    }
    synth_layers layers;
    synth_find_layers(scene, position, box, &layers);
    for (int y = 0; y < height; y++) {
        synth_shade(&layers, colour, points[y], width,
                    sharp->light + (size_t)(top + y) * sharp->width + left);
    }
}

static void shade_view(const synth_scene *scene, synth_point position, int colour,
                       const sharp_image *sharp)
{
#pragma omp parallel for schedule(dynamic)
    for (int top = 0; top < sharp->height; top += SYNTH_BLOCK) {
        for (int left = 0; left < sharp->width; left += SYNTH_BLOCK) {
            shade_block(scene, position, colour, sharp, left, top);
        }
    }
}

/* Blurs up to RUN pixels of the frame's row `y`, and scales them to counts. */
static void blur_run(const sharp_image *sharp, const synth_sensor *sensor, int left, int y,
                     int count, float *restrict counts)
{
    const synth_lens lens = sharp->lens;
    const float *row = sharp->light + (size_t)(y + HALO) * sharp->width + left;
    const float dx = (float)(left + 0.5 - lens.axis.x), dy = (float)(y + 0.5 - lens.axis.y);
    const float black = (float)sensor->black, range = (float)(sensor->white - sensor->black);
    float columns[RUN + 2 * HALO] = {0};
    for (int i = 0; i < count + 2 * HALO; i++) {
        columns[i] =
            synth_blur(row + i, sharp->width, synth_blur_variance(&lens, dy, dx + (i - HALO)));
    }
    for (int i = 0; i < count; i++) {
        counts[i] = black + range * synth_blur(columns + HALO + i, 1,
                                               synth_blur_variance(&lens, dx + i, dy));
    }
}

/* The column parity at which row `y` of a Bayer sensor has `colour`, or -1. */
static int bayer_column(tp_sensor sensor, int colour, int y)
{
    const char *letters = tp_sensor_name(sensor) + 2 * (y % 2);
    return letters[0] == "RGB"[colour] ? 0 : letters[1] == "RGB"[colour] ? 1 : -1;
}

static void store(const tp_picture *picture, size_t index, float counts)
{
    switch (picture->image.type) {
    case TP_PIXEL_U8:
        ((uint8_t *)picture->pixels)[index] = (uint8_t)synth_clamp(counts + 0.5, 0, UINT8_MAX);
        break;
    case TP_PIXEL_U16:
        ((uint16_t *)picture->pixels)[index] = (uint16_t)synth_clamp(counts + 0.5, 0, UINT16_MAX);
        break;
    case TP_PIXEL_F32:
        ((float *)picture->pixels)[index] = counts;
        break;
    }
}

static void record_row(const synth_description *description, const sharp_image *sharp, int colour,
                       int y, double noise_gain, uint64_t seed, const tp_picture *picture)
{
    const synth_sensor *sensor = &description->sensor;
    const int width = picture->image.width, channels = picture->image.channels;
    const bool is_bayer = tp_sensor_colours(description->rig.sensor) > channels;
    const int first = is_bayer ? bayer_column(description->rig.sensor, colour, y) : 0;
    for (int left = 0; first >= 0 && left < width; left += RUN) {
        const int count = min_int(RUN, width - left);
        float counts[RUN];
        blur_run(sharp, sensor, left, y, count, counts);
        for (int i = first; i < count; i += 1 + is_bayer) {
            const size_t index =
                ((size_t)y * width + left + i) * channels + (is_bayer ? 0 : colour);
            const double variance = sensor->read_noise * sensor->read_noise +
                                    sensor->shot_noise * synth_max(counts[i] - sensor->black, 0);
            store(picture, index,
                  counts[i] + (float)(noise_gain * sqrt(variance)) * synth_normal(seed, index));
        }
    }
}

tp_status synth_render_camera(const synth_scene *scene, int camera, synth_noise noise,
                              tp_picture *picture, tp_error *error)
{
    const synth_description *description = &scene->description;
    const tp_rig *rig = &description->rig;
    const int channels = tp_sensor_channels(rig->sensor);
    const tp_pixel_type type = description->sensor.type;
    void *pixels = malloc((size_t)rig->width * rig->height * channels * tp_sample_bytes(type));
    *picture = (tp_picture){.image = {pixels, rig->width, rig->height, channels, type, 0},
                            .pixels = pixels};
    sharp_image sharp = allocate_sharp(rig);
    tp_status status = TP_OK;
    if (!pixels || !sharp.light) {
        tp_picture_free(picture);
        status = out_of_memory(rig, error);
        goto cleanup;
    }
    const uint64_t seed = synth_hash(synth_hash(description->seed << 32, noise.seed), camera);
    for (int colour = 0; colour < tp_sensor_colours(rig->sensor); colour++) {
        sharp.lens = synth_camera_lens(description, camera, colour);
        shade_view(scene, synth_camera_position(rig, camera), colour, &sharp);
#pragma omp parallel for
        for (int y = 0; y < rig->height; y++) {
            record_row(description, &sharp, colour, y, noise.gain, seed, picture);
        }
    }
cleanup:
    free(sharp.light);
    return status;
}

tp_status synth_render_ideal(const synth_scene *scene, float *planes, tp_error *error)
{
    const synth_description *description = &scene->description;
    const tp_rig *rig = &description->rig;
    sharp_image sharp = allocate_sharp(rig);
    if (!sharp.light) {
        return out_of_memory(rig, error);
    }
    sharp.lens.centre_variance = (float)pow(description->lens.target_blur_px, 2);
    for (int colour = 0; colour < tp_sensor_colours(rig->sensor); colour++) {
        shade_view(scene, (synth_point){0, 0}, colour, &sharp);
#pragma omp parallel for
        for (int y = 0; y < rig->height; y++) {
            float *row = planes + ((size_t)colour * rig->height + y) * rig->width;
            for (int left = 0; left < rig->width; left += RUN) {
                blur_run(&sharp, &description->sensor, left, y, min_int(RUN, rig->width - left),
                         row + left);
            }
        }
    }
    free(sharp.light);
    return TP_OK;
}
