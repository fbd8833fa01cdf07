/* What a tp_frame_source means. Messages give the cause alone. */
#ifndef TILEPROC_IO_FRAME_SOURCE_H
#define TILEPROC_IO_FRAME_SOURCE_H

#include "io/samples.h"
#include "tileproc/io/picture.h"

/** Of a layout's header, footer and stride. */
#define TP_MAX_LAYOUT_BYTES 1e12

enum { TP_SAMPLE_FORMATS = TP_SAMPLES_GIGE12 + 1 };

/** As scene.json has it. */
const char *tp_sample_format_name(tp_sample_format format);

tp_sample_coding tp_layout_coding(const tp_raw_layout *layout);

/** Of a row without its padding. */
size_t tp_layout_row_bytes(const tp_raw_layout *layout);

/** Checks all but the path. Returns TP_OK or TP_ERR_ARGUMENT. */
tp_status tp_check_frame_source(const tp_frame_source *source, tp_error *error);

tp_status tp_cut_telemetry(const tp_frame_source *source, tp_picture *picture, tp_error *error);

#endif
