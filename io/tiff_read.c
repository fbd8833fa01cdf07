/* Decodes one TIFF page. A strip is read as a tile of the page's width. */
#include <stdlib.h>
#include <string.h>

#include "io/picture_codec.h"
#include "io/tiff_file.h"

typedef struct page_layout {
    uint32_t width, height, block_width, block_height;
    uint16_t bits, format, samples, photometric;
    bool tiled, planar;
    int channels;
} page_layout;

static page_layout read_layout(TIFF *handle)
{
    page_layout page = {.photometric = PHOTOMETRIC_MINISBLACK, .tiled = TIFFIsTiled(handle)};
    uint16_t planar_config = 0, compression = 0;
    TIFFGetField(handle, TIFFTAG_IMAGEWIDTH, &page.width);
    TIFFGetField(handle, TIFFTAG_IMAGELENGTH, &page.height);
    TIFFGetField(handle, TIFFTAG_PHOTOMETRIC, &page.photometric);
    TIFFGetFieldDefaulted(handle, TIFFTAG_BITSPERSAMPLE, &page.bits);
    TIFFGetFieldDefaulted(handle, TIFFTAG_SAMPLEFORMAT, &page.format);
    TIFFGetFieldDefaulted(handle, TIFFTAG_SAMPLESPERPIXEL, &page.samples);
    TIFFGetFieldDefaulted(handle, TIFFTAG_PLANARCONFIG, &planar_config);
    TIFFGetFieldDefaulted(handle, TIFFTAG_COMPRESSION, &compression);
    page.planar = planar_config == PLANARCONFIG_SEPARATE;
    if (page.tiled) {
        TIFFGetField(handle, TIFFTAG_TILEWIDTH, &page.block_width);
        TIFFGetField(handle, TIFFTAG_TILELENGTH, &page.block_height);
    } else {
        TIFFGetFieldDefaulted(handle, TIFFTAG_ROWSPERSTRIP, &page.block_height);
        page.block_width = page.width;
        page.block_height = page.block_height < page.height ? page.block_height : page.height;
    }
    if (page.photometric == PHOTOMETRIC_YCBCR && compression == COMPRESSION_JPEG && !page.planar &&
        TIFFSetField(handle, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB)) {
        page.photometric = PHOTOMETRIC_RGB;
    }
    page.channels = page.photometric == PHOTOMETRIC_RGB ? 3 : 1;
    return page;
}

static const char *colour_model_name(int photometric)
{
    switch (photometric) {
    case PHOTOMETRIC_MINISWHITE:
        return "min-is-white floats";
    case PHOTOMETRIC_PALETTE:
        return "a palette";
    case PHOTOMETRIC_SEPARATED:
        return "CMYK";
    case PHOTOMETRIC_YCBCR:
        return "YCbCr";
    case PHOTOMETRIC_CFA:
        return "a raw colour filter array";
    default:
        return "another colour model";
    }
}

static tp_status check_layout(TIFF *handle, const page_layout *page, tp_error *error)
{
    uint32_t subfile_type = 0;
    TIFFGetField(handle, TIFFTAG_SUBFILETYPE, &subfile_type);
    if (subfile_type & FILETYPE_REDUCEDIMAGE) {
        return tp_fail(error, TP_ERR_FORMAT,
                       "found a thumbnail, as in DNG and other raw files, expected the picture");
    }
    const bool is_float = page->format == SAMPLEFORMAT_IEEEFP;
    if (page->photometric > PHOTOMETRIC_RGB ||
        (page->photometric == PHOTOMETRIC_MINISWHITE && is_float)) {
        return tp_fail(error, TP_ERR_FORMAT, "found a TIFF with %s, expected grey or RGB",
                       colour_model_name(page->photometric));
    }
    if (page->samples != page->channels && page->samples != page->channels + 1) {
        return tp_fail(error, TP_ERR_FORMAT,
                       "found %d samples a pixel, expected %d, or %d with alpha", page->samples,
                       page->channels, page->channels + 1);
    }
    /* TIFF 6.0 has readers take untyped samples as unsigned. */
    const bool is_unsigned = page->format == SAMPLEFORMAT_UINT || page->format == SAMPLEFORMAT_VOID;
    if (!(is_unsigned && (page->bits == 8 || page->bits == 16)) &&
        !(is_float && (page->bits == 32 || page->bits == 64))) {
        const char *kind = page->format == SAMPLEFORMAT_INT ? "signed" : "complex";
        return tp_fail(
            error, TP_ERR_FORMAT,
            "found %d-bit %s samples, expected 8 or 16-bit unsigned, or 32 or 64-bit float",
            page->bits,
            is_unsigned ? "unsigned"
            : is_float  ? "float"
                        : kind);
    }
    return TP_OK;
}

/* Steps are in bytes. The fixed sizes let the compiler turn each memcpy() into a move. */
static void copy_samples(char *to, size_t to_step, const char *from, size_t from_step, size_t count,
                         int bits)
{
    for (size_t i = 0; i < count; i++, to += to_step, from += from_step) {
        if (bits == 8) {
            *to = *from;
        } else if (bits == 16) {
            memcpy(to, from, 2);
        } else if (bits == 32) {
            memcpy(to, from, 4);
        } else {
            *(float *)to = (float)*(const double *)from;
        }
    }
}

static void copy_row(const page_layout *page, char *to, const char *from, size_t count, int plane)
{
    const size_t from_bytes = page->bits / 8, to_bytes = page->bits == 64 ? 4 : from_bytes;
    const size_t to_step = page->channels * to_bytes;
    if (page->planar) {
        copy_samples(to + plane * to_bytes, to_step, from, from_bytes, count, page->bits);
    } else if (page->samples * from_bytes == to_step) {
        memcpy(to, from, count * to_step);
    } else {
        for (int c = 0; c < page->channels; c++) {
            copy_samples(to + c * to_bytes, to_step, from + c * from_bytes,
                         page->samples * from_bytes, count, page->bits);
        }
    }
}

static size_t block_row_bytes(const page_layout *page)
{
    return (size_t)page->block_width * (page->planar ? 1 : page->samples) * (page->bits / 8);
}

static bool read_block(tp_tiff *tiff, const page_layout *page, uint32_t x, uint32_t y, int plane,
                       char *block, tp_picture *picture)
{
    const size_t columns =
        page->width - x < page->block_width ? page->width - x : page->block_width;
    const size_t rows =
        page->height - y < page->block_height ? page->height - y : page->block_height;
    const tmsize_t bytes =
        (tmsize_t)(block_row_bytes(page) * (page->tiled ? page->block_height : rows));
    TIFF *handle = tiff->handle;
    const uint32_t index =
        page->tiled ? TIFFComputeTile(handle, x, y, 0, plane) : TIFFComputeStrip(handle, y, plane);
    /* For an uncompressed block, libtiff would read the file's header in place of a missing one. */
    if (TIFFGetStrileOffset(handle, index) == 0 || TIFFGetStrileByteCount(handle, index) == 0) {
        tp_fail(&tiff->complaint, TP_ERR_FORMAT, "strip or tile %u is missing", index);
        return false;
    }
    const tmsize_t found = page->tiled ? TIFFReadEncodedTile(handle, index, block, bytes)
                                       : TIFFReadEncodedStrip(handle, index, block, bytes);
    if (found != bytes || *tiff->complaint.message) {
        return false;
    }
    const size_t row_bytes = tp_row_bytes(&picture->image);
    char *corner = (char *)picture->pixels + y * row_bytes + x * (row_bytes / page->width);
    for (size_t row = 0; row < rows; row++) {
        copy_row(page, corner + row * row_bytes, block + row * block_row_bytes(page), columns,
                 plane);
    }
    return true;
}

static tp_status read_blocks(tp_tiff *tiff, const page_layout *page, tp_picture *picture,
                             tp_error *error)
{
    char *block = calloc(page->block_height, block_row_bytes(page));
    if (!block) {
        return tp_out_of_memory(error);
    }
    *tiff->complaint.message = '\0'; /* a tag that libtiff could do without is no failure */
    bool intact = true;
    for (int plane = 0; plane < (page->planar ? page->channels : 1); plane++) {
        for (uint32_t y = 0; intact && y < page->height; y += page->block_height) {
            for (uint32_t x = 0; intact && x < page->width; x += page->block_width) {
                intact = read_block(tiff, page, x, y, plane, block, picture);
            }
        }
    }
    free(block);
    return intact ? TP_OK : tp_tiff_damaged(tiff, error);
}

static void invert(tp_picture *picture)
{
    unsigned char *bytes = picture->pixels;
    const size_t count = tp_row_bytes(&picture->image) * picture->image.height;
    for (size_t i = 0; i < count; i++) {
        bytes[i] ^= UINT8_MAX;
    }
}

tp_status tp_tiff_read_page(tp_tiff *tiff, int max_side, tp_picture *picture, tp_error *error)
{
    const page_layout page = read_layout(tiff->handle);
    tp_status status = check_layout(tiff->handle, &page, error);
    if (status == TP_OK) {
        const tp_pixel_type type = page.bits == 8    ? TP_PIXEL_U8
                                   : page.bits == 16 ? TP_PIXEL_U16
                                                     : TP_PIXEL_F32;
        status = tp_picture_create(page.width, page.height, page.channels, type, max_side, picture,
                                   error);
    }
    if (status != TP_OK) {
        return status;
    }
    if (page.block_width < 1 || page.block_width > (uint32_t)max_side || page.block_height < 1 ||
        page.block_height > (uint32_t)max_side) {
        return tp_fail(error, TP_ERR_FORMAT, "the TIFF's tiles are %ux%u, expected 1 to %d a side",
                       page.block_width, page.block_height, max_side);
    }
    status = read_blocks(tiff, &page, picture, error);
    if (status == TP_OK && page.photometric == PHOTOMETRIC_MINISWHITE) {
        invert(picture);
    }
    return status;
}
