/* Gathers a TIFF page's samples from its strips or tiles. */
#include <stdlib.h>
#include <string.h>

#include "io/picture_codec.h"
#include "io/tiff_page.h"

typedef struct block_reader {
    tp_tiff *tiff;
    const tp_tiff_layout *page;
    size_t row_bytes; /* of a block */
    uint8_t *block;
    char *row; /* one of the block's, decoded */
    tp_picture *picture;
} block_reader;

/* Steps are in samples. The fixed sizes let the compiler turn each memcpy() into a move. */
static void copy_channel(char *to, size_t to_step, const char *from, size_t from_step, size_t count,
                         size_t bytes)
{
    for (size_t i = 0; i < count; i++, to += to_step * bytes, from += from_step * bytes) {
        if (bytes == 1) {
            *to = *from;
        } else if (bytes == 2) {
            memcpy(to, from, 2);
        } else {
            memcpy(to, from, 4);
        }
    }
}

static void decode_row(const block_reader *reader, const uint8_t *from, size_t columns, int plane,
                       char *to)
{
    const tp_tiff_layout *page = reader->page;
    const int stored = page->planar ? 1 : page->samples;
    const bool is_direct = stored == page->channels;
    if (!tp_decode_samples(page->coding, from, columns * stored, is_direct ? to : reader->row)) {
        reader->picture->raw.warning = tp_rounding_warning;
    }
    const size_t bytes = tp_sample_bytes(reader->picture->image.type);
    for (int c = 0; !is_direct && c < (page->planar ? 1 : page->channels); c++) {
        copy_channel(to + (plane + c) * bytes, page->channels, reader->row + c * bytes, stored,
                     columns, bytes);
    }
}

static bool read_block(const block_reader *reader, uint32_t x, uint32_t y, int plane)
{
    const tp_tiff_layout *page = reader->page;
    const size_t columns =
        page->width - x < page->block_width ? page->width - x : page->block_width;
    const size_t rows =
        page->height - y < page->block_height ? page->height - y : page->block_height;
    const tmsize_t bytes =
        (tmsize_t)(reader->row_bytes * (page->tiled ? page->block_height : rows));
    TIFF *handle = reader->tiff->handle;
    const tmsize_t found =
        page->tiled ? TIFFReadEncodedTile(handle, TIFFComputeTile(handle, x, y, 0, plane),
                                          reader->block, bytes)
                    : TIFFReadEncodedStrip(handle, TIFFComputeStrip(handle, y, plane),
                                           reader->block, bytes);
    if (found != bytes || *reader->tiff->complaint.message) {
        return false;
    }
    const size_t left_bytes = x * (tp_row_bytes(&reader->picture->image) / page->width);
    for (size_t row = 0; row < rows; row++) {
        decode_row(reader, reader->block + row * reader->row_bytes, columns, plane,
                   (char *)tp_picture_row(reader->picture, y + row) + left_bytes);
    }
    return true;
}

static bool read_blocks(const block_reader *reader)
{
    const tp_tiff_layout *page = reader->page;
    bool intact = true;
    for (int plane = 0; plane < (page->planar ? page->channels : 1); plane++) {
        for (uint32_t y = 0; intact && y < page->height; y += page->block_height) {
            for (uint32_t x = 0; intact && x < page->width; x += page->block_width) {
                intact = read_block(reader, x, y, plane);
            }
        }
    }
    return intact;
}

tp_status tp_tiff_read_samples(tp_tiff *tiff, const tp_tiff_layout *page, int max_side,
                               tp_picture *picture, tp_error *error)
{
    const tp_pixel_type type = tp_decoded_type(page->coding);
    tp_status status = tp_picture_create(page->width, page->height, page->channels, type, max_side,
                                         picture, error);
    if (status != TP_OK) {
        return status;
    }
    const size_t row_samples = tp_tiff_block_row_samples(page);
    block_reader reader = {.tiff = tiff,
                           .page = page,
                           .row_bytes = tp_coded_bytes(page->coding, row_samples),
                           .picture = picture};
    reader.block = calloc(page->block_height * reader.row_bytes + TP_SAMPLE_SLACK_BYTES, 1);
    reader.row = calloc(row_samples, tp_sample_bytes(type));
    if (!reader.block || !reader.row) {
        status = tp_out_of_memory(error);
    } else if (!read_blocks(&reader)) {
        status = tp_tiff_damaged(tiff, error);
    }
    free(reader.block);
    free(reader.row);
    return status;
}
