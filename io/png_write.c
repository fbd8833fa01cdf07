/* Encodes a PNG in strips, on all cores. libpng would take one, and zlib is three times slower than
 * ISA-L for the same size. The bytes do not depend on the number of threads. */
#include <stdlib.h>
#include <string.h>

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>

#include "io/output.h"
#include "io/picture_codec.h"

enum { STRIP_BYTES = 1 << 18, FILTER_SUB = 1 };
enum { MAX_SIDE = 1000000 }; /* that libpng reads by default */

typedef struct strip {
    struct isal_zstream deflater;
    uint8_t matches[ISAL_DEF_LVL1_DEFAULT];
    uint8_t bytes[]; /* the filtered rows, and then their deflate blocks */
} strip;

static void put_u32(uint8_t *to, uint32_t value)
{
    for (int i = 0; i < 4; i++) {
        to[i] = (uint8_t)(value >> (24 - 8 * i));
    }
}

static tp_status write_chunk(FILE *stream, const char *type, const uint8_t *data, size_t bytes,
                             tp_error *error)
{
    uint8_t head[8], check[4];
    put_u32(head, (uint32_t)bytes);
    memcpy(head + 4, type, 4);
    put_u32(check, crc32_gzip_refl(crc32_gzip_refl(0, head + 4, 4), data, bytes));
    const bool is_written = fwrite(head, sizeof head, 1, stream) &&
                            fwrite(data, 1, bytes, stream) == bytes &&
                            fwrite(check, sizeof check, 1, stream);
    return is_written ? TP_OK : tp_cannot_write(error);
}

/* Each byte less that of the pixel to its left. Samples are turned from little-endian to big. */
static void filter_row(const tp_image *image, int y, uint8_t *restrict to)
{
    const uint8_t *row = tp_image_row(image, y);
    const size_t bytes = tp_row_bytes(image), pixel = bytes / image->width;
    const size_t swap = image->type == TP_PIXEL_U16;
    *to++ = FILTER_SUB;
    for (size_t i = 0; i < pixel; i++) {
        to[i ^ swap] = row[i];
    }
    for (size_t i = pixel; !swap && i < bytes; i++) {
        to[i] = row[i] - row[i - pixel];
    }
    for (size_t i = pixel; swap && i < bytes; i += 2) {
        to[i] = row[i + 1] - row[i + 1 - pixel];
        to[i + 1] = row[i] - row[i - pixel];
    }
}

static size_t most_deflated(size_t bytes)
{
    return bytes + bytes / 8 + 1024;
}

/* A strip's blocks end on a byte and refer to nothing before them, so they can be joined. The first
 * byte is stored, as history: without any, ISA-L's output depends on the deflater's address.
 * Returns the deflated bytes, or 0. */
static size_t deflate_strip(strip *own, size_t bytes)
{
    const uint8_t stored[] = {0x00, 0x01, 0x00, 0xfe, 0xff, own->bytes[0]};
    memcpy(own->bytes + bytes, stored, sizeof stored);
    struct isal_zstream *deflater = &own->deflater;
    isal_deflate_init(deflater);
    deflater->level = 1;
    deflater->level_buf = own->matches;
    deflater->level_buf_size = sizeof own->matches;
    deflater->flush = FULL_FLUSH;
    deflater->next_in = own->bytes + 1;
    deflater->avail_in = (uint32_t)bytes - 1;
    deflater->next_out = own->bytes + bytes + sizeof stored;
    deflater->avail_out = (uint32_t)(most_deflated(bytes) - sizeof stored);
    const bool is_done = isal_deflate_set_dict(deflater, own->bytes, 1) == COMP_OK &&
                         isal_deflate(deflater) == COMP_OK && deflater->avail_out > 0;
    return is_done ? sizeof stored + deflater->total_out : 0;
}

static tp_status write_strips(FILE *stream, const tp_image *image, uint32_t *adler, tp_error *error)
{
    const size_t row_bytes = tp_row_bytes(image) + 1;
    const int strip_rows = (int)(STRIP_BYTES / row_bytes) + 1;
    const size_t room = strip_rows * row_bytes + most_deflated(strip_rows * row_bytes);
    tp_status status = TP_OK;
#pragma omp parallel if (image->height > strip_rows)
    {
        strip *own = malloc(sizeof *own + room);
#pragma omp for ordered schedule(dynamic)
        for (int top = 0; top < image->height; top += strip_rows) {
            const int rows = image->height - top < strip_rows ? image->height - top : strip_rows;
            const size_t bytes = rows * row_bytes;
            for (int row = 0; own && row < rows; row++) {
                filter_row(image, top + row, own->bytes + row * row_bytes);
            }
            const size_t deflated = own ? deflate_strip(own, bytes) : 0;
#pragma omp ordered
            if (status == TP_OK && deflated) {
                *adler = isal_adler32(*adler, own->bytes, bytes);
                status = write_chunk(stream, "IDAT", own->bytes + bytes, deflated, error);
            } else if (status == TP_OK) {
                status = tp_out_of_memory(error);
            }
        }
        free(own);
    }
    return status;
}

static tp_status encode_png(FILE *stream, const void *content, tp_error *error)
{
    static const uint8_t colour_types[] = {[1] = 0, [3] = 2, [4] = 6};
    static const uint8_t zlib_header[] = {0x78, 0x01};
    const tp_image *image = content;
    if (image->type == TP_PIXEL_F32 ||
        (image->channels != 1 && image->channels != 3 && image->channels != 4)) {
        return tp_fail(error, TP_ERR_ARGUMENT, "a PNG takes 1, 3 or 4 channels of 8 or 16 bits");
    }
    if (tp_check_image(image, error) != TP_OK) {
        return TP_ERR_ARGUMENT;
    }
    if (image->width > MAX_SIDE || image->height > MAX_SIDE) {
        return tp_fail(error, TP_ERR_ARGUMENT, "the image is %dx%d, expected at most %d a side",
                       image->width, image->height, MAX_SIDE);
    }
    uint8_t header[13] = {[8] = 8 * tp_sample_bytes(image->type), colour_types[image->channels]};
    put_u32(header, image->width);
    put_u32(header + 4, image->height);
    fputs("\x89PNG\r\n\x1a\n", stream);
    uint32_t adler = 1;
    tp_status status = write_chunk(stream, "IHDR", header, sizeof header, error);
    status = status ? status : write_chunk(stream, "IDAT", zlib_header, sizeof zlib_header, error);
    status = status ? status : write_strips(stream, image, &adler, error);
    uint8_t end[6] = {0x03, 0x00}; /* an empty last block, and the checksum */
    put_u32(end + 2, adler);
    status = status ? status : write_chunk(stream, "IDAT", end, sizeof end, error);
    return status ? status : write_chunk(stream, "IEND", end, 0, error);
}

tp_status tp_write_png(tp_folder *folder, const char *name, const tp_image *image, tp_error *error)
{
    return tp_folder_encode(folder, name, encode_png, image, error);
}
