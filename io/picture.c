/* Recognises a picture's format. */
#include "tileproc/io/picture.h"

#include <stdlib.h>
#include <string.h>

#include "io/frame_source.h"
#include "io/picture_codec.h"
#include "io/tiff_file.h"
#include "tileproc/rig.h"

size_t tp_row_bytes(const tp_image *image)
{
    return (size_t)image->width * image->channels * tp_sample_bytes(image->type);
}

tp_status tp_picture_create(size_t width, size_t height, int channels, tp_pixel_type type,
                            int max_side, tp_picture *picture, tp_error *error)
{
    if (width < 1 || width > (size_t)max_side || height < 1 || height > (size_t)max_side) {
        return tp_fail(error, TP_ERR_FORMAT, "the picture is %zux%zu, expected 1 to %d a side",
                       width, height, max_side);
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
    picture->image.width = width;
    picture->image.height = height;
    const size_t row_bytes = tp_row_bytes(&picture->image);
    for (int y = 0; y < height; y++) {
        const char *row = tp_image_row(&whole, top + y);
        memmove((char *)picture->pixels + y * row_bytes, row + left * (row_bytes / width),
                row_bytes);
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

static tp_status decode_tiff(const tp_input *input, int page, const char *page_name,
                             tp_picture *picture, tp_error *error)
{
    tp_tiff tiff;
    tp_status status = tp_tiff_open_input(input, &tiff, error);
    if (status == TP_OK) {
        status = page_name ? tp_tiff_find_page(&tiff, page_name, error)
                           : tp_tiff_go_to_page(&tiff, page, error);
    }
    if (status == TP_OK) {
        status = tp_tiff_read_page(&tiff, TP_MAX_SIDE, picture, error);
    }
    tp_tiff_close(&tiff);
    return status;
}

static bool is_tiff(const char magic[4])
{
    return memcmp(magic, "II", 2) == 0 || memcmp(magic, "MM", 2) == 0;
}

static tp_status read_magic(const tp_input *input, char magic[4], tp_error *error)
{
    const tp_status status = tp_input_read(input, magic, 4, error);
    rewind(input->stream);
    return status;
}

static tp_status decode_any(const tp_input *input, const tp_frame_source *source,
                            tp_picture *picture, tp_error *error)
{
    const bool is_headerless = source->layout.width != 0;
    char magic[4] = "";
    const tp_status status = is_headerless ? TP_OK : read_magic(input, magic, error);
    if (status != TP_OK) {
        return status;
    }
    if (is_tiff(magic)) {
        return decode_tiff(input, source->page, NULL, picture, error);
    }
    if (source->page != 0) {
        return tp_fail(error, TP_ERR_FORMAT, "page %d was asked for, but only a TIFF has pages",
                       source->page);
    }
    if (is_headerless) {
        return tp_decode_headerless(input, &source->layout, picture, error);
    }
    if (memcmp(magic, "\x89PNG", 4) == 0) {
        return tp_decode_png(input, picture, error);
    }
    if (magic[0] == 'P' && magic[1] >= '1' && magic[1] <= '7') {
        return tp_decode_pnm(input, picture, error);
    }
    if (magic[0] == 'P' && (magic[1] == 'f' || magic[1] == 'F')) {
        return tp_decode_pfm(input, picture, error);
    }
    return tp_fail(error, TP_ERR_FORMAT, "found %s, expected a PNG, TIFF, PNM or PFM picture",
                   memcmp(magic, "\xFF\xD8\xFF", 3) == 0 ? "a JPEG" : "an unknown format");
}

static tp_status finish(tp_status status, const char *path, tp_input *input, tp_picture *picture,
                        tp_error *error)
{
    tp_input_close(input);
    if (status != TP_OK) {
        tp_picture_free(picture);
    }
    return tp_name_file(status, path, error);
}

tp_status tp_read_frame(const tp_frame_source *source, tp_picture *picture, tp_error *error)
{
    *picture = (tp_picture){0};
    tp_input input = {0};
    tp_status status = tp_check_frame_source(source, error);
    status = status ? status : tp_input_open(source->path, &input, error);
    status = status ? status : decode_any(&input, source, picture, error);
    status = status ? status : tp_cut_telemetry(source, picture, error);
    return finish(status, source->path, &input, picture, error);
}

tp_status tp_read_picture(const char *path, tp_picture *picture, tp_error *error)
{
    const tp_frame_source whole = {.path = path, .has_telemetry_rows = true};
    return tp_read_frame(&whole, picture, error);
}

tp_status tp_count_pages(const char *path, int *count, tp_error *error)
{
    *count = 1;
    char magic[4] = "";
    tp_input input;
    tp_status status = tp_input_open(path, &input, error);
    status = status ? status : read_magic(&input, magic, error);
    if (status == TP_OK && is_tiff(magic)) {
        tp_tiff tiff;
        status = tp_tiff_open_input(&input, &tiff, error);
        status = status ? status : tp_tiff_count_pages(&tiff, count, error);
        tp_tiff_close(&tiff);
    }
    tp_input_close(&input);
    return tp_name_file(status, path, error);
}

static tp_status widen_to_float(tp_picture *picture, tp_error *error)
{
    tp_picture narrow = *picture;
    const int width = narrow.image.width, height = narrow.image.height;
    *picture = (tp_picture){0};
    const tp_status status =
        tp_picture_create(width, height, 1, TP_PIXEL_F32, TP_MAX_SIDE, picture, error);
    for (int y = 0; status == TP_OK && y < height; y++) {
        tp_image_read_row(&narrow.image, y, (float *)picture->pixels + (size_t)y * width);
    }
    tp_picture_free(&narrow);
    return status;
}

tp_status tp_read_float_page(const char *path, const char *page_name, tp_picture *picture,
                             tp_error *error)
{
    *picture = (tp_picture){0};
    tp_input input;
    tp_status status = tp_input_open(path, &input, error);
    if (status == TP_OK) {
        status = decode_tiff(&input, 0, page_name, picture, error);
    }
    if (status == TP_OK && picture->image.channels != 1) {
        status = tp_fail(error, TP_ERR_FORMAT, "found RGB, expected one value a pixel");
    }
    if (status == TP_OK && picture->image.type != TP_PIXEL_F32) {
        status = widen_to_float(picture, error);
    }
    return finish(status, path, &input, picture, error);
}
