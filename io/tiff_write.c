/* Encodes TIFF pages as uncompressed strips of interleaved channels, which every reader takes. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "io/output.h"
#include "io/picture_codec.h"
#include "io/tiff_file.h"

enum { STRIP_BYTES = 1 << 18 };

static int rows_per_strip(const tp_image *image)
{
    const size_t rows = STRIP_BYTES / tp_row_bytes(image) + 1;
    return rows < (size_t)image->height ? (int)rows : image->height;
}

/* A planar page's planes, as one tall mono image. */
static tp_image stored_rows(const tp_tiff_page *page)
{
    tp_image rows = page->image;
    if (page->planar) {
        rows.height *= rows.channels;
        rows.channels = 1;
    }
    return rows;
}

static inline void interleave(char *to, const char *const planes[3], int width, size_t bytes)
{
    for (int x = 0; x < width; x++) {
        for (int c = 0; c < 3; c++, to += bytes) {
            memcpy(to, planes[c] + x * bytes, bytes);
        }
    }
}

static void gather_row(const tp_tiff_page *page, int y, char *row)
{
    const tp_image stored = stored_rows(page);
    if (stored.channels == page->image.channels) {
        memcpy(row, tp_image_row(&stored, y), tp_row_bytes(&stored));
        return;
    }
    const int height = page->image.height;
    const char *const planes[3] = {tp_image_row(&stored, y), tp_image_row(&stored, height + y),
                                   tp_image_row(&stored, 2 * height + y)};
    if (stored.type == TP_PIXEL_F32) { /* a constant size makes plain moves of the copies */
        interleave(row, planes, stored.width, sizeof(float));
    } else {
        interleave(row, planes, stored.width, tp_sample_bytes(stored.type));
    }
}

static bool set_tags(TIFF *handle, const tp_tiff_page *page, const char *description)
{
    const tp_image *image = &page->image;
    return TIFFSetField(handle, TIFFTAG_IMAGEWIDTH, image->width) &&
           TIFFSetField(handle, TIFFTAG_IMAGELENGTH, image->height) &&
           TIFFSetField(handle, TIFFTAG_SAMPLESPERPIXEL, image->channels) &&
           TIFFSetField(handle, TIFFTAG_BITSPERSAMPLE, 8 * (int)tp_sample_bytes(image->type)) &&
           TIFFSetField(handle, TIFFTAG_SAMPLEFORMAT,
                        image->type == TP_PIXEL_F32 ? SAMPLEFORMAT_IEEEFP : SAMPLEFORMAT_UINT) &&
           TIFFSetField(handle, TIFFTAG_PHOTOMETRIC,
                        image->channels == 3 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK) &&
           TIFFSetField(handle, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG) &&
           TIFFSetField(handle, TIFFTAG_ROWSPERSTRIP, rows_per_strip(image)) &&
           (!page->name || TIFFSetField(handle, TIFFTAG_PAGENAME, page->name)) &&
           (!description || TIFFSetField(handle, TIFFTAG_IMAGEDESCRIPTION, description));
}

/* Returns false with errno or libtiff's complaint set. */
static bool write_page(TIFF *handle, const tp_tiff_page *page, const char *description)
{
    const int height = page->image.height, strip_rows = rows_per_strip(&page->image);
    const size_t row_bytes = tp_row_bytes(&page->image);
    char *strip = malloc(strip_rows * row_bytes);
    bool written = strip && set_tags(handle, page, description);
    for (int index = 0, top = 0; written && top < height; index++, top += strip_rows) {
        const int rows = height - top < strip_rows ? height - top : strip_rows;
        for (int row = 0; row < rows; row++) {
            gather_row(page, top + row, strip + row * row_bytes);
        }
        written = TIFFWriteEncodedStrip(handle, index, strip, (tmsize_t)(rows * row_bytes)) > 0;
    }
    free(strip);
    return written && TIFFWriteDirectory(handle);
}

static tp_status check_page(const tp_tiff_page *page, tp_error *error)
{
    if (page->image.channels != 1 && page->image.channels != 3) {
        return tp_fail(error, TP_ERR_ARGUMENT, "a page has %d channels, expected 1 or 3",
                       page->image.channels);
    }
    const tp_image stored = stored_rows(page);
    return tp_check_image(&stored, error);
}

static bool needs_big_tiff(const tp_tiff_content *file)
{
    enum { TAG_BYTES = 4096, STRIP_ENTRY_BYTES = 8 };
    size_t bytes = file->description ? strlen(file->description) : 0;
    for (int i = 0; i < file->page_count; i++) {
        const tp_tiff_page *page = &file->pages[i];
        bytes += (tp_row_bytes(&page->image) + STRIP_ENTRY_BYTES) * page->image.height + TAG_BYTES +
                 (page->name ? strlen(page->name) : 0);
    }
    return bytes > UINT32_MAX;
}

tp_status tp_tiff_encode(FILE *stream, const void *content, tp_error *error)
{
    const tp_tiff_content *file = content;
    if (file->page_count < 1) {
        return tp_fail(error, TP_ERR_ARGUMENT, "a TIFF needs a page");
    }
    for (int i = 0; i < file->page_count; i++) {
        if (check_page(&file->pages[i], error) != TP_OK) {
            return TP_ERR_ARGUMENT;
        }
    }
    tp_tiff tiff;
    errno = 0;
    bool written = tp_tiff_open(stream, needs_big_tiff(file) ? "w8" : "w", &tiff);
    for (int i = 0; written && i < file->page_count; i++) {
        written = write_page(tiff.handle, &file->pages[i], i == 0 ? file->description : NULL);
    }
    const int cause = *tiff.complaint.message ? tiff.errno_value : errno;
    tp_tiff_close(&tiff);
    if (!written) {
        return tp_fail(error, cause == ENOMEM ? TP_ERR_MEMORY : TP_ERR_FILE, "cannot write: %s",
                       cause ? strerror(cause) : tiff.complaint.message);
    }
    return TP_OK;
}

tp_status tp_write_tiff(tp_folder *folder, const char *name, const tp_tiff_page *pages,
                        int page_count, tp_error *error)
{
    const tp_tiff_content content = {.pages = pages, .page_count = page_count};
    return tp_folder_encode(folder, name, tp_tiff_encode, &content, error);
}
