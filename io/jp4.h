/* Elphel's JP4 and JP46: a Bayer mosaic in a JPEG's luma. Messages give the cause alone. */
#ifndef TILEPROC_IO_JP4_H
#define TILEPROC_IO_JP4_H

#include <stdint.h>

#include <libexif/exif-data.h>

#include "tileproc/io/picture.h"

enum { TP_JP4_MAX_WORDS = 16 };

/** Elphel's MakerNote. The words that a short one lacks are 0. */
typedef struct tp_jp4_note {
    int count; /**< 0 if the file has none. */
    uint32_t words[TP_JP4_MAX_WORDS];
} tp_jp4_note;

/** Leaves `note` as it is unless the Exif holds one. */
void tp_jp4_read_note(ExifData *exif, tp_jp4_note *note);

/** Whether the luma holds the sensor's readings. The oldest cameras' notes do not say, and are
 *  completed from the file's extension. */
tp_status tp_jp4_recognise(tp_jp4_note *note, const char *path, bool *is_raw, tp_error *error);

/** Replaces the decoded luma by the linear mosaic. The caller frees the picture. */
tp_status tp_jp4_develop(const tp_jp4_note *note, tp_picture *picture, tp_error *error);

#endif
