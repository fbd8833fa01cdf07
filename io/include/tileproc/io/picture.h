/* Pictures and arrays: PNG, TIFF, PNM, PFM and NumPy files. */
#ifndef TILEPROC_IO_PICTURE_H
#define TILEPROC_IO_PICTURE_H

#include <stdbool.h>
#include <stddef.h>

#include "tileproc/image.h"
#include "tileproc/io/folder.h"
#include "tileproc/rig.h"

/** What a raw file says about its pixels. All zeros where it says nothing. */
typedef struct tp_raw_info {
    tp_sensor mosaic;       /**< TP_SENSOR_MONO unless the picture is a Bayer mosaic. */
    float black[3], white;  /**< As in tp_conditioning. */
    float white_balance[3]; /**< As in tp_rig, with green's at 1. */
    /** From white-balanced red, green and blue to linear sRGB. Each row sums to 1. */
    float srgb_from_camera[3][3];
    /** Of a picture that is a window of its sensor: the place of its first pixel. */
    int left, top;
    const char *warning; /**< Static text: what was doubtful about the file. */
} tp_raw_info;

/** An image that owns its pixels. Its rows are packed. */
typedef struct tp_picture {
    tp_image image;
    void *pixels; /**< `image.pixels`, for writing. */
    tp_raw_info raw;
} tp_picture;

/** Reads a PNG, PNM, PFM or a TIFF's first page, of at most TP_MAX_SIDE a side, as 1 or 3 channels.
 *  The content tells the format. Values are as stored, with no gamma; alpha is dropped.
 *  @return TP_OK, TP_ERR_FILE, TP_ERR_FORMAT or TP_ERR_MEMORY. */
TP_API tp_status tp_read_picture(const char *path, tp_picture *picture, tp_error *error);

/** Reads one single-channel page of a TIFF as TP_PIXEL_F32. Returns as tp_read_picture().
 *  @param page_name  NULL for the first page. */
TP_API tp_status tp_read_float_page(const char *path, const char *page_name, tp_picture *picture,
                                    tp_error *error);

/** Frees the pixels and zeroes the struct. Accepts one that is all zeros. */
TP_API void tp_picture_free(tp_picture *picture);

/** Writes TP_PIXEL_U8 or TP_PIXEL_U16 in 1, 3 or 4 channels. Returns as tp_write_bytes(). */
TP_API tp_status tp_write_png(tp_folder *folder, const char *name, const tp_image *image,
                              tp_error *error);

typedef struct tp_tiff_page {
    tp_image image;   /**< Any pixel type, in 1 or 3 channels. */
    bool planar;      /**< The pixels are [channel][height][width], as tp_process() writes them. */
    const char *name; /**< Optional. */
} tp_tiff_page;

/** Writes an uncompressed TIFF, or a BigTIFF past 4 GB. Returns as tp_write_bytes(). */
TP_API tp_status tp_write_tiff(tp_folder *folder, const char *name, const tp_tiff_page *pages,
                               int page_count, tp_error *error);

/** Writes a packed float32 array as a NumPy .npy file. Returns as tp_write_bytes().
 *  @param shape  [rank], slowest index first; `rank` is 0 to 32. */
TP_API tp_status tp_write_npy(tp_folder *folder, const char *name, const float *values,
                              const size_t *shape, int rank, tp_error *error);

#endif
