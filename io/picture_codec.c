#include "io/picture_codec.h"

#include <limits.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

size_t tp_row_bytes(const tp_image *image)
{
    return (size_t)image->width * image->channels * tp_sample_bytes(image->type);
}

size_t tp_sample_count(const tp_image *image)
{
    return (size_t)image->width * image->height * image->channels;
}

static tp_status check_sides(size_t width, size_t height, int max_side, tp_error *error)
{
    if (width < 1 || width > (size_t)max_side || height < 1 || height > (size_t)max_side) {
        return tp_fail(error, TP_ERR_FORMAT, "the picture is %zux%zu, expected 1 to %d a side",
                       width, height, max_side);
    }
    return TP_OK;
}

tp_status tp_check_claim(size_t width, size_t height, int max_side, double least_bits,
                         size_t file_bytes, tp_error *error)
{
    if (check_sides(width, height, max_side, error) != TP_OK) {
        return TP_ERR_FORMAT;
    }
    const double needed = floor((double)width * (double)height * least_bits / 8);
    if ((double)file_bytes < needed) {
        return tp_fail(error, TP_ERR_FORMAT,
                       "the file is truncated, at %zu bytes: %zux%zu pixels need %.0f or more",
                       file_bytes, width, height, needed);
    }
    return TP_OK;
}

tp_status tp_picture_create(size_t width, size_t height, int channels, tp_pixel_type type,
                            int max_side, tp_picture *picture, tp_error *error)
{
    if (check_sides(width, height, max_side, error) != TP_OK) {
        return TP_ERR_FORMAT;
    }
    picture->image =
        (tp_image){.width = (int)width, .height = (int)height, .channels = channels, .type = type};
    picture->image.pixels = picture->pixels = calloc(height, tp_row_bytes(&picture->image));
    if (!picture->pixels) {
        return tp_fail(error, TP_ERR_MEMORY, "out of memory for %zux%zu pixels", width, height);
    }
    return TP_OK;
}

void tp_picture_free(tp_picture *picture)
{
    free(picture->pixels);
    *picture = (tp_picture){0};
}

void tp_picture_crop(tp_picture *picture, int left, int top, int width, int height)
{
    const tp_image whole = picture->image;
    if (width == whole.width && height == whole.height) {
        return;
    }
    picture->image.width = width;
    picture->image.height = height;
    const size_t row_bytes = tp_row_bytes(&picture->image);
    for (int y = 0; y < height; y++) {
        const char *row = tp_image_row(&whole, top + y);
        memmove((char *)picture->pixels + y * row_bytes, row + left * (row_bytes / width),
                row_bytes);
    }
}

tp_status tp_picture_widen(tp_picture *picture, tp_pixel_type type, tp_error *error)
{
    const tp_image *narrow = &picture->image;
    if (narrow->type == type) {
        return TP_OK;
    }
    tp_picture wide = {.raw = picture->raw};
    const tp_status status = tp_picture_create(narrow->width, narrow->height, narrow->channels,
                                               type, INT_MAX, &wide, error);
    if (status != TP_OK) {
        return status;
    }
    if (type == TP_PIXEL_F32) {
        for (int y = 0; y < narrow->height; y++) {
            tp_image_read_row(narrow, y, tp_picture_row(&wide, y));
        }
    } else {
        for (size_t i = 0, count = tp_sample_count(narrow); i < count; i++) {
            ((uint16_t *)wide.pixels)[i] = ((const uint8_t *)narrow->pixels)[i];
        }
    }
    tp_picture_free(picture);
    *picture = wide;
    return TP_OK;
}

void tp_note_orientation(int orientation, tp_picture *picture)
{
    if (orientation > 1) {
        picture->raw.warning = "the orientation tag is ignored: the picture is taken as stored, "
                               "and not turned or mirrored as viewers show it";
    }
}

tp_status tp_check_image(const tp_image *image, tp_error *error)
{
    if (!image->pixels || image->width < 1 || image->height < 1) {
        return tp_fail(error, TP_ERR_ARGUMENT, "the image has no pixels");
    }
    if ((unsigned)image->type > TP_PIXEL_F32) {
        return tp_fail(error, TP_ERR_ARGUMENT, "%d is not a tp_pixel_type", (int)image->type);
    }
    if (image->stride_bytes && image->stride_bytes < tp_row_bytes(image)) {
        return tp_fail(error, TP_ERR_ARGUMENT, "the stride is %zu bytes, expected %zu or more",
                       image->stride_bytes, tp_row_bytes(image));
    }
    return TP_OK;
}
