#include "io/rig_pictures.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>

#include "io/input.h"
#include "tileproc/io/picture.h"

/* Floats with a mean between these are a response. Higher ones are counts, as of stacked frames. */
static const double least_response = 0.05, most_response = 8;
static const double most_saturated = 0.01;

static size_t sample_count(const tp_image *image)
{
    return (size_t)image->width * image->height * image->channels;
}

static bool fills_frame(const tp_image *image, const tp_rig *frame)
{
    return image->width == frame->width && image->height == frame->height;
}

/* The samples as floats, with 0 for those that are not finite. The caller frees both results. */
static tp_status read_samples(const char *path, const tp_rig *frame, tp_picture *picture,
                              float **samples, tp_error *error)
{
    const tp_status status = tp_read_picture(path, picture, error);
    if (status != TP_OK) {
        return status;
    }
    const tp_image *image = &picture->image;
    if (image->width > frame->width || image->height > frame->height) {
        tp_fail(error, TP_ERR_FORMAT, "the picture is %dx%d, expected the frame's %dx%d or less",
                image->width, image->height, frame->width, frame->height);
        return tp_name_file(TP_ERR_FORMAT, path, error);
    }
    const size_t count = sample_count(image);
    *samples = calloc(count, sizeof **samples);
    if (!*samples) {
        return tp_name_file(tp_out_of_memory(error), path, error);
    }
    for (int y = 0; y < image->height; y++) {
        tp_image_read_row(image, y, *samples + (size_t)y * image->width * image->channels);
    }
    for (size_t i = 0; i < count; i++) {
        (*samples)[i] = isfinite((*samples)[i]) ? (*samples)[i] : 0;
    }
    return TP_OK;
}

static int colour_of(const tp_image *image, tp_sensor mosaic, size_t sample)
{
    if (mosaic == TP_SENSOR_MONO) {
        return (int)(sample % image->channels);
    }
    const size_t x = sample % image->width, y = sample / image->width;
    const char letter = tp_sensor_name(mosaic)[2 * (y % 2) + x % 2];
    return letter == 'R' ? 0 : letter == 'G' ? 1 : 2;
}

/* Turns a photograph of a uniform field into responses. Dead pixels stay out of the means. */
static tp_status normalise(const tp_image *image, tp_sensor mosaic, const float black[3],
                           float white, float *samples, tp_error *error)
{
    const size_t count = sample_count(image);
    size_t saturated = 0, lit[3] = {0, 0, 0};
    double sums[3] = {0, 0, 0};
    for (size_t i = 0; i < count; i++) {
        const int colour = colour_of(image, mosaic, i);
        saturated += samples[i] >= white;
        samples[i] = fmaxf(samples[i] - black[colour], 0);
        sums[colour] += samples[i];
        lit[colour] += samples[i] > 0;
    }
    if ((double)saturated > most_saturated * (double)count) {
        return tp_fail(error, TP_ERR_FORMAT,
                       "%.1f%% of the flat is saturated, at %g; expected at most %g%%",
                       100.0 * (double)saturated / (double)count, white, 100 * most_saturated);
    }
    const int colours = mosaic == TP_SENSOR_MONO ? image->channels : 3;
    for (int colour = 0; colour < colours; colour++) {
        if (lit[colour] == 0) {
            return tp_fail(error, TP_ERR_FORMAT, "the flat is nowhere above the black level, %g",
                           black[colour]);
        }
    }
    for (size_t i = 0; i < count; i++) {
        const int colour = colour_of(image, mosaic, i);
        samples[i] = (float)(samples[i] * (double)lit[colour] / sums[colour]);
    }
    return TP_OK;
}

static double mean_of_positive(const float *samples, size_t count)
{
    double sum = 0, positive = 0;
    for (size_t i = 0; i < count; i++) {
        sum += fmaxf(samples[i], 0);
        positive += samples[i] > 0;
    }
    return positive > 0 ? sum / positive : 0;
}

bool tp_is_response(const float *samples, size_t count)
{
    const double mean = mean_of_positive(samples, count);
    return mean >= least_response && mean <= most_response;
}

static tp_status to_response(const tp_picture *picture, const tp_rig *frame,
                             const tp_conditioning *levels, float *samples, tp_error *error)
{
    const tp_image *image = &picture->image;
    const tp_raw_info *raw = &picture->raw;
    if (image->channels > tp_sensor_colours(frame->sensor)) {
        return tp_fail(error, TP_ERR_FORMAT, "the flat is RGB, but the sensor is mono");
    }
    const bool is_bayer = tp_sensor_colours(frame->sensor) > tp_sensor_channels(frame->sensor);
    const tp_sensor mosaic = is_bayer && image->channels == 1 && fills_frame(image, frame)
                                 ? frame->sensor
                                 : TP_SENSOR_MONO;
    if (raw->mosaic != TP_SENSOR_MONO && raw->mosaic != mosaic) {
        return tp_fail(error, TP_ERR_FORMAT, "the flat is a %dx%d %s mosaic, expected %dx%d %s",
                       image->width, image->height, tp_sensor_name(raw->mosaic), frame->width,
                       frame->height, tp_sensor_name(frame->sensor));
    }
    if (image->type == TP_PIXEL_F32) {
        if (tp_is_response(samples, sample_count(image))) {
            return TP_OK;
        }
        const double mean = mean_of_positive(samples, sample_count(image));
        if (mean < least_response) {
            return tp_fail(error, TP_ERR_FORMAT,
                           "the flat's mean is %g, expected a response near 1, or counts", mean);
        }
    }
    const bool tells_levels = raw->white > 0;
    const float white = tells_levels ? raw->white : levels->white;
    const float full = image->type == TP_PIXEL_U8    ? UINT8_MAX
                       : image->type == TP_PIXEL_U16 ? UINT16_MAX
                                                     : INFINITY;
    return normalise(image, mosaic, tells_levels ? raw->black : levels->black,
                     white > 0 ? fminf(white, full) : full, samples, error);
}

tp_status tp_read_flat(const char *path, const tp_rig *frame, tp_conditioning *conditioning,
                       tp_error *error)
{
    tp_picture picture;
    float *samples = NULL;
    tp_status status = read_samples(path, frame, &picture, &samples, error);
    if (status == TP_OK) {
        status =
            tp_name_file(to_response(&picture, frame, conditioning, samples, error), path, error);
    }
    if (status == TP_OK) {
        const tp_image *image = &picture.image;
        conditioning->flat =
            (tp_image){samples, image->width, image->height, image->channels, TP_PIXEL_F32, 0};
    } else {
        free(samples);
    }
    tp_picture_free(&picture);
    return status;
}

/* A paint program may save a mask as RGB, where black alone hides. */
static tp_status to_mask(const tp_image *image, const float *samples, tp_image *mask,
                         tp_error *error)
{
    const size_t count = sample_count(image);
    if (mean_of_positive(samples, count) == 0) {
        return tp_fail(error, TP_ERR_FORMAT,
                       "the mask is 0 everywhere, which hides the whole frame; alpha is not used");
    }
    uint8_t *pixels = calloc(image->height, image->width);
    if (!pixels) {
        return tp_out_of_memory(error);
    }
    for (size_t i = 0; i < count; i++) {
        pixels[i / image->channels] |= samples[i] > 0 ? UINT8_MAX : 0;
    }
    *mask = (tp_image){pixels, image->width, image->height, 1, TP_PIXEL_U8, 0};
    return TP_OK;
}

tp_status tp_read_mask(const char *path, const tp_rig *frame, tp_image *mask, tp_error *error)
{
    tp_picture picture;
    float *samples = NULL;
    tp_status status = read_samples(path, frame, &picture, &samples, error);
    if (status == TP_OK) {
        status = tp_name_file(to_mask(&picture.image, samples, mask, error), path, error);
    }
    free(samples);
    tp_picture_free(&picture);
    return status;
}
