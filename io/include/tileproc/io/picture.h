/* Pictures and arrays. docs/images.md describes the files. */
#ifndef TILEPROC_IO_PICTURE_H
#define TILEPROC_IO_PICTURE_H

#include <stdbool.h>
#include <stddef.h>

#include "tileproc/image.h"
#include "tileproc/io/folder.h"
#include "tileproc/rig.h"

enum { TP_MAX_PAGES = 65536 }; /**< Of a TIFF. */

/** What a raw file says about its pixels. All zeros where it says nothing. */
typedef struct tp_raw_info {
    tp_sensor mosaic;       /**< TP_SENSOR_MONO unless the picture is a Bayer mosaic. */
    float black[3], white;  /**< As in tp_conditioning. */
    float white_balance[3]; /**< As in tp_rig, with green's at 1. */
    /** From white-balanced red, green and blue to linear sRGB. Each row sums to 1. */
    float srgb_from_camera[3][3];
    /** Of a picture that is a window of its sensor: the place of its first pixel. */
    int left, top;
    int telemetry_rows[2]; /**< That tp_read_frame() cut off at the top and at the bottom. */
    const char *warning;   /**< Static text: what was doubtful about the file. */
} tp_raw_info;

/** An image that owns its pixels. Its rows are packed. */
typedef struct tp_picture {
    tp_image image;
    void *pixels; /**< `image.pixels`, for writing. */
    tp_raw_info raw;
} tp_picture;

/** How a headerless file stores its samples. docs/images.md shows the packed ones bit by bit. */
typedef enum tp_sample_format {
    TP_SAMPLES_U8,
    TP_SAMPLES_U16,
    TP_SAMPLES_I16,
    TP_SAMPLES_U32,
    TP_SAMPLES_I32,
    TP_SAMPLES_F16,
    TP_SAMPLES_F32,
    TP_SAMPLES_F64,
    TP_SAMPLES_MSB10, /**< A stream of bits, the highest first, as in TIFF. */
    TP_SAMPLES_MSB12,
    TP_SAMPLES_MSB14,
    TP_SAMPLES_LSB10, /**< A stream of bits, the lowest first, as GenICam's Mono10p. */
    TP_SAMPLES_LSB12,
    TP_SAMPLES_LSB14,
    TP_SAMPLES_MIPI10, /**< MIPI CSI-2: a group's high bytes, then its low bits. */
    TP_SAMPLES_MIPI12,
    TP_SAMPLES_MIPI14,
    TP_SAMPLES_GIGE10, /**< GigE Vision's Mono10Packed: two high bytes around their low bits. */
    TP_SAMPLES_GIGE12,
} tp_sample_format;

/** A headerless file. Its size must be what the layout adds up to. */
typedef struct tp_raw_layout {
    int width, height; /**< With any telemetry rows. */
    int channels;      /**< 1, or 3 for interleaved red, green and blue. */
    tp_sample_format samples;
    bool is_big_endian;                /**< Of samples that are not packed. */
    size_t header_bytes, footer_bytes; /**< Before the first row, and after the last. */
    size_t stride_bytes;               /**< From one row to the next; 0 for no padding. */
} tp_raw_layout;

/** Where one camera's frame is, and how to read it. For most files the path is enough. */
typedef struct tp_frame_source {
    const char *path;
    int page;             /**< Of a TIFF, from 0. */
    tp_raw_layout layout; /**< All zeros unless the file is headerless. */
    /** Whether `telemetry_rows` holds. Otherwise a 16-bit grey frame of a size that is known to
     *  include telemetry loses those rows. */
    bool has_telemetry_rows;
    int telemetry_rows[2]; /**< To cut off at the top and at the bottom. */
} tp_frame_source;

/** Reads a PNG, JPEG, JP4, PNM, PFM, DNG or a TIFF's first page, of at most TP_MAX_SIDE a side, as
 *  1 or 3 channels. The content tells the format. Values are as stored, except that raw files are
 *  linearised; alpha is dropped.
 *  @return TP_OK, TP_ERR_FILE, TP_ERR_FORMAT or TP_ERR_MEMORY. */
TP_API tp_status tp_read_picture(const char *path, tp_picture *picture, tp_error *error);

/** Reads a camera's frame: as tp_read_picture(), but any page or a headerless file, and without
 *  its telemetry rows. Also returns TP_ERR_ARGUMENT, for a source that is at odds with itself. */
TP_API tp_status tp_read_frame(const tp_frame_source *source, tp_picture *picture, tp_error *error);

/** Puts the black and white levels that a file tells in place of a camera's. */
TP_API void tp_take_raw_levels(const tp_raw_info *raw, tp_conditioning *levels);

/** A TIFF's pages, less its thumbnails; 1 for any other file. Returns as tp_read_picture(). */
TP_API tp_status tp_count_pages(const char *path, int *count, tp_error *error);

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
