/* PNG, through libpng, which reports errors by longjmp(). */
#include <setjmp.h>

#include <png.h>
#include <zlib.h>

#include "io/output.h"
#include "io/picture_codec.h"
#include "tileproc/rig.h"

enum { DEFLATE_BEST_RATIO = 1032 };

typedef struct png_outcome {
    tp_status status;
    tp_error *error;
    const char *context; /* for libpng's own messages */
    tp_status libpng_status;
} png_outcome;

static void on_error(png_structp png, png_const_charp message)
{
    png_outcome *outcome = png_get_error_ptr(png);
    outcome->status =
        tp_fail(outcome->error, outcome->libpng_status, "%s: %s", outcome->context, message);
    png_longjmp(png, 1);
}

static void on_warning(png_structp png, png_const_charp message)
{
    (void)png;
    (void)message;
}

static void leave_on_failure(png_structp png, tp_status status)
{
    if (status != TP_OK) {
        ((png_outcome *)png_get_error_ptr(png))->status = status;
        png_longjmp(png, 1);
    }
}

static tp_error *error_of(png_structp png)
{
    return ((png_outcome *)png_get_error_ptr(png))->error;
}

static void read_bytes(png_structp png, png_bytep data, size_t bytes)
{
    leave_on_failure(png, tp_input_read(png_get_io_ptr(png), data, bytes, error_of(png)));
}

static void write_bytes(png_structp png, png_bytep data, size_t bytes)
{
    if (fwrite(data, 1, bytes, png_get_io_ptr(png)) != bytes) {
        leave_on_failure(png, tp_cannot_write(error_of(png)));
    }
}

/* Optimisers store a mono picture with such a palette. */
static bool has_grey_palette(png_structp png, png_infop info)
{
    png_colorp palette = NULL;
    int count = 0;
    bool grey = png_get_color_type(png, info) == PNG_COLOR_TYPE_PALETTE &&
                png_get_PLTE(png, info, &palette, &count);
    for (int i = 0; grey && i < count; i++) {
        grey = palette[i].red == palette[i].green && palette[i].red == palette[i].blue;
    }
    return grey;
}

static void read_png(png_structp png, png_infop info, tp_picture *picture)
{
    if (setjmp(png_jmpbuf(png))) {
        return;
    }
    /* No ancillary chunk, such as gamma or a colour profile, has a say in the values. */
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_read_info(png, info);

    const bool grey_palette = has_grey_palette(png, info);
    const bool colour = (png_get_color_type(png, info) & PNG_COLOR_MASK_COLOR) && !grey_palette;
    const tp_pixel_type type = png_get_bit_depth(png, info) == 16 ? TP_PIXEL_U16 : TP_PIXEL_U8;
    const size_t width = png_get_image_width(png, info), height = png_get_image_height(png, info);
    const double bits = png_get_bit_depth(png, info) * png_get_channels(png, info);
    const tp_input *input = png_get_io_ptr(png);
    leave_on_failure(png, tp_check_claim(width, height, TP_MAX_SIDE, bits / DEFLATE_BEST_RATIO,
                                         input->bytes, error_of(png)));
    leave_on_failure(png, tp_picture_create(width, height, colour ? 3 : 1, type, TP_MAX_SIDE,
                                            picture, error_of(png)));
    png_set_expand(png);
    png_set_strip_alpha(png);
    png_set_swap(png);
    if (grey_palette) {
        png_set_rgb_to_gray_fixed(png, PNG_ERROR_ACTION_NONE, -1, -1);
    }
    const int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);

    const size_t row_bytes = tp_row_bytes(&picture->image);
    for (int pass = 0; pass < passes; pass++) {
        for (int y = 0; y < picture->image.height; y++) {
            png_read_row(png, (png_bytep)picture->pixels + y * row_bytes, NULL);
        }
    }
    png_read_end(png, NULL);
}

tp_status tp_decode_png(const tp_input *input, tp_picture *picture, tp_error *error)
{
    png_outcome outcome = {TP_OK, error, "damaged PNG", TP_ERR_FORMAT};
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, &outcome, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    if (info) {
        png_set_read_fn(png, (void *)input, read_bytes);
        read_png(png, info, picture);
    } else {
        outcome.status = tp_out_of_memory(error);
    }
    png_destroy_read_struct(&png, &info, NULL);
    return outcome.status;
}

static void write_png(png_structp png, png_infop info, const tp_image *image)
{
    static const int colour_types[] = {
        [1] = PNG_COLOR_TYPE_GRAY, [3] = PNG_COLOR_TYPE_RGB, [4] = PNG_COLOR_TYPE_RGB_ALPHA};
    if (setjmp(png_jmpbuf(png))) {
        return;
    }
    png_set_IHDR(png, info, image->width, image->height, 8 * (int)tp_sample_bytes(image->type),
                 colour_types[image->channels], PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
                 PNG_FILTER_TYPE_DEFAULT);
    /* Photographs hold few repeats for deflate to find, and the search is most of its time. */
    png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_SUB);
    png_set_compression_strategy(png, Z_RLE);
    png_set_compression_level(png, Z_BEST_SPEED);
    png_write_info(png, info);
    png_set_swap(png);
    for (int y = 0; y < image->height; y++) {
        png_write_row(png, tp_image_row(image, y));
    }
    png_write_end(png, NULL);
}

static tp_status encode_png(FILE *stream, const void *content, tp_error *error)
{
    const tp_image *image = content;
    if (image->type == TP_PIXEL_F32 ||
        (image->channels != 1 && image->channels != 3 && image->channels != 4)) {
        return tp_fail(error, TP_ERR_ARGUMENT, "a PNG takes 1, 3 or 4 channels of 8 or 16 bits");
    }
    png_outcome outcome = {tp_check_image(image, error), error, "cannot write", TP_ERR_FILE};
    if (outcome.status != TP_OK) {
        return outcome.status;
    }
    png_structp png =
        png_create_write_struct(PNG_LIBPNG_VER_STRING, &outcome, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    if (info) {
        png_set_write_fn(png, stream, write_bytes, NULL);
        write_png(png, info, image);
    } else {
        outcome.status = tp_out_of_memory(error);
    }
    png_destroy_write_struct(&png, &info);
    return outcome.status;
}

tp_status tp_write_png(tp_folder *folder, const char *name, const tp_image *image, tp_error *error)
{
    return tp_folder_encode(folder, name, encode_png, image, error);
}
