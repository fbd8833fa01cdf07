/* Turns the samples that files store into those of a tp_image. */
#ifndef TILEPROC_IO_SAMPLES_H
#define TILEPROC_IO_SAMPLES_H

#include <stdbool.h>
#include <stdint.h>

#include "tileproc/image.h"

typedef enum tp_number_kind { TP_UNSIGNED, TP_SIGNED, TP_FLOAT } tp_number_kind;

typedef enum tp_packing {
    TP_PACK_LSB,  /**< A stream of bits, the lowest first. Of whole bytes, that is little-endian. */
    TP_PACK_MSB,  /**< The highest first, or big-endian. */
    TP_PACK_MIPI, /**< Of 10, 12 or 14 unsigned bits. */
    TP_PACK_GIGE, /**< Of 10 or 12 unsigned bits. */
} tp_packing;

typedef struct tp_sample_coding {
    tp_number_kind kind;
    int bits; /**< Whole numbers have 1 to 32, or 64; floats 16, 24, 32 or 64. */
    tp_packing packing;
} tp_sample_coding;

/** tp_decode_samples() may read this many bytes past the samples. */
enum { TP_SAMPLE_SLACK_BYTES = 8 };

/** The narrowest that holds the samples; TP_PIXEL_F32 if no whole type does. */
tp_pixel_type tp_decoded_type(tp_sample_coding coding);

/** Of `count` samples, up to the end of their last byte or group. */
size_t tp_coded_bytes(tp_sample_coding coding, size_t count);

/** Decodes samples that start on a byte.
 *  @return false if a whole number was too large for a float to hold exactly. */
bool tp_decode_samples(tp_sample_coding coding, const uint8_t *from, size_t count, void *to);

/** The tp_raw_info::warning for that. */
extern const char tp_rounding_warning[];

#endif
