/* Turns a TIFF page's samples into grey or RGB. */
#include <stdlib.h>

#include "io/picture_codec.h"
#include "io/tiff_page.h"

static unsigned sample_at(const tp_picture *picture, size_t index)
{
    return picture->image.type == TP_PIXEL_U8 ? ((const uint8_t *)picture->pixels)[index]
                                              : ((const uint16_t *)picture->pixels)[index];
}

static void set_sample(tp_picture *picture, size_t index, unsigned value)
{
    if (picture->image.type == TP_PIXEL_U8) {
        ((uint8_t *)picture->pixels)[index] = (uint8_t)value;
    } else {
        ((uint16_t *)picture->pixels)[index] = (uint16_t)value;
    }
}

/* Turns min-is-white over, and widens 1, 2 and 4 bits to 0..255, as for a PNG. */
static void adjust_levels(const tp_tiff_layout *page, tp_picture *picture)
{
    const int bits = page->coding.bits;
    const unsigned largest = (1U << bits) - 1;
    const unsigned flip = page->photometric == PHOTOMETRIC_MINISWHITE ? largest : 0;
    const unsigned scale = 8 % bits == 0 ? UINT8_MAX / largest : 1;
    const size_t count = flip || scale > 1 ? tp_sample_count(&picture->image) : 0;
    for (size_t i = 0; i < count; i++) {
        set_sample(picture, i, (sample_at(picture, i) ^ flip) * scale);
    }
}

/* Writers make a palette's 16 bits from 8 in three ways. Returns 0 if it is none of them. */
static unsigned eight_bit_unit(uint16_t *const palette[3], size_t entries)
{
    static const unsigned units[] = {257, 256, 1};
    for (size_t u = 0; u < sizeof units / sizeof *units; u++) {
        bool fits = true;
        for (size_t i = 0; i < 3 * entries; i++) {
            const unsigned value = palette[i % 3][i / 3];
            fits &= value % units[u] == 0 && value / units[u] <= UINT8_MAX;
        }
        if (fits) {
            return units[u];
        }
    }
    return 0;
}

static tp_status look_up_palette(tp_tiff *tiff, const tp_tiff_layout *page, int max_side,
                                 const tp_picture *indices, tp_picture *picture, tp_error *error)
{
    uint16_t *palette[3];
    if (!TIFFGetField(tiff->handle, TIFFTAG_COLORMAP, &palette[0], &palette[1], &palette[2]) ||
        !palette[0] || !palette[1] || !palette[2]) {
        return tp_fail(error, TP_ERR_FORMAT, "damaged TIFF: the palette is missing");
    }
    const size_t entries = (size_t)1 << page->coding.bits;
    bool is_grey = true;
    for (size_t i = 0; i < entries; i++) {
        is_grey &= palette[0][i] == palette[1][i] && palette[0][i] == palette[2][i];
    }
    const int channels = is_grey ? 1 : 3;
    const unsigned unit = eight_bit_unit(palette, entries), shift = unit > 1 ? 8 : 0;
    const tp_status status =
        tp_picture_create(page->width, page->height, channels, unit ? TP_PIXEL_U8 : TP_PIXEL_U16,
                          max_side, picture, error);
    const size_t count = status == TP_OK ? tp_sample_count(&indices->image) : 0;
    for (size_t i = 0; i < count; i++) {
        const unsigned index = sample_at(indices, i);
        for (int c = 0; c < channels; c++) {
            set_sample(picture, i * channels + c, palette[c][index] >> shift);
        }
    }
    return status;
}

static tp_status read_palette_page(tp_tiff *tiff, const tp_tiff_layout *page, int max_side,
                                   tp_picture *picture, tp_error *error)
{
    tp_picture indices = {0};
    tp_status status = tp_tiff_read_samples(tiff, page, max_side, &indices, error);
    status = status ? status : look_up_palette(tiff, page, max_side, &indices, picture, error);
    tp_picture_free(&indices);
    return status;
}

/* libtiff undoes the subsampling and converts the colours. */
static tp_status read_ycbcr_page(tp_tiff *tiff, const tp_tiff_layout *page, int max_side,
                                 tp_picture *picture, tp_error *error)
{
    tp_status status =
        tp_picture_create(page->width, page->height, 3, TP_PIXEL_U8, max_side, picture, error);
    if (status != TP_OK) {
        return status;
    }
    const size_t count = (size_t)page->width * page->height;
    uint32_t *packed = calloc(count, sizeof *packed);
    if (!packed) {
        return tp_out_of_memory(error);
    }
    uint16_t as_stored = ORIENTATION_TOPLEFT;
    TIFFGetFieldDefaulted(tiff->handle, TIFFTAG_ORIENTATION, &as_stored);
    if (!TIFFReadRGBAImageOriented(tiff->handle, page->width, page->height, packed, as_stored, 1) ||
        *tiff->complaint.message) {
        status = tp_tiff_damaged(tiff, error);
    }
    uint8_t *to = picture->pixels;
    for (size_t i = 0; status == TP_OK && i < count; i++) {
        *to++ = TIFFGetR(packed[i]);
        *to++ = TIFFGetG(packed[i]);
        *to++ = TIFFGetB(packed[i]);
    }
    free(packed);
    return status;
}

tp_status tp_tiff_read_page(tp_tiff *tiff, int max_side, tp_picture *picture, tp_error *error)
{
    tp_tiff_layout page;
    tp_status status = tp_tiff_read_layout(tiff, max_side, &page, error);
    if (status != TP_OK) {
        return status;
    }
    if (page.photometric == PHOTOMETRIC_PALETTE) {
        return read_palette_page(tiff, &page, max_side, picture, error);
    }
    if (page.photometric == PHOTOMETRIC_YCBCR) {
        return read_ycbcr_page(tiff, &page, max_side, picture, error);
    }
    status = tp_tiff_read_samples(tiff, &page, max_side, picture, error);
    if (status == TP_OK && picture->image.type != TP_PIXEL_F32) {
        adjust_levels(&page, picture);
    }
    return status;
}
