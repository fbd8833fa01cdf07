/* What the picture formats share. Messages give the cause alone. */
#ifndef TILEPROC_IO_PICTURE_CODEC_H
#define TILEPROC_IO_PICTURE_CODEC_H

#include "io/input.h"
#include "tileproc/io/picture.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "files assume a little-endian host");

/** Checks the size that a file declares, then allocates the pixels. */
tp_status tp_picture_create(size_t width, size_t height, int channels, tp_pixel_type type,
                            int max_side, tp_picture *picture, tp_error *error);

/** Checks an image that is to be written, apart from its channels. */
tp_status tp_check_image(const tp_image *image, tp_error *error);

/** Of a packed row. */
size_t tp_row_bytes(const tp_image *image);

/* These start at the file's first byte. The caller frees the picture, even after a failure. */
tp_status tp_decode_png(const tp_input *input, tp_picture *picture, tp_error *error);
tp_status tp_decode_pnm(const tp_input *input, tp_picture *picture, tp_error *error);

#endif
