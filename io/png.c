/* Decodes PNG through libpng, which reports errors by longjmp(). */
#include <setjmp.h>

#include <png.h>

#include "io/picture_codec.h"
#include "tileproc/rig.h"

enum { DEFLATE_BEST_RATIO = 1032 };

typedef struct png_outcome {
    tp_status status;
    tp_error *error;
} png_outcome;

static void on_error(png_structp png, png_const_charp message)
{
    png_outcome *outcome = png_get_error_ptr(png);
    outcome->status = tp_fail(outcome->error, TP_ERR_FORMAT, "damaged PNG: %s", message);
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
    png_outcome outcome = {TP_OK, error};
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
