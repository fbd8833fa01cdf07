/* The header of one block of a GUPPI RAW file. */
#ifndef TILEPROC_IO_GUPPI_HEADER_H
#define TILEPROC_IO_GUPPI_HEADER_H

#include "io/input.h"
#include "tileproc/io/recording.h"

typedef enum tp_guppi_key {
    /* Whole numbers that a recording keeps from start to end. */
    TP_GUPPI_BLOCSIZE,
    TP_GUPPI_OBSNCHAN,
    TP_GUPPI_NPOL, /**< 1 or 2 */
    TP_GUPPI_NBITS,
    TP_GUPPI_NANTS,
    TP_GUPPI_PIPERBLK,
    /* Other whole numbers. */
    TP_GUPPI_DIRECTIO,
    TP_GUPPI_PKTIDX,
    /* Any number. */
    TP_GUPPI_OBSBW,
    /* These only describe, so one that is no number is as if absent. */
    TP_GUPPI_OVERLAP,
    TP_GUPPI_PKTSIZE,
    TP_GUPPI_PKTSTART,
    TP_GUPPI_OBSFREQ,
    TP_GUPPI_CHAN_BW,
    TP_GUPPI_TBIN,
    TP_GUPPI_STT_IMJD,
    TP_GUPPI_STT_SMJD,
    TP_GUPPI_STT_OFFS,
    TP_GUPPI_KEY_COUNT,
} tp_guppi_key;

typedef struct tp_guppi_header {
    /** NaN if absent and without a default. A double would round a large PKTIDX. */
    long double values[TP_GUPPI_KEY_COUNT];
    tp_block_layout layout;
    size_t data_at, next_at; /**< Places in the file, which may lie beyond its end. */
} tp_guppi_header;

/** Whether a header starts at this place. */
bool tp_guppi_starts_at(const tp_input *input, size_t at);

/** The message gives the cause alone. */
tp_status tp_guppi_read_header(const tp_input *input, size_t at, tp_guppi_header *header,
                               tp_error *error);

/** Fails unless the two can belong to one stream. */
tp_status tp_guppi_compare(const tp_guppi_header *first, const tp_guppi_header *later,
                           tp_error *error);

#endif
