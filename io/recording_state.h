/* What opening a recording finds, and reading it follows. */
#ifndef TILEPROC_IO_RECORDING_STATE_H
#define TILEPROC_IO_RECORDING_STATE_H

#include "io/input.h"
#include "tileproc/io/recording.h"

/** Blocks that touch: one of a RAW file, or all of a flat file. */
typedef struct tp_span {
    int file;
    size_t at;
    int64_t block_samples;
    int64_t samples; /**< Those that every channel has. */
    int64_t missing; /**< Samples that are missing before it. */
    int64_t pktidx;
} tp_span;

struct tp_recording {
    tp_recording_info info;
    char **paths;
    tp_span *spans;
    size_t span_count, span_capacity;
    tp_gap *gaps;

    size_t span;  /**< The one being read. */
    int64_t done; /**< Of its samples, the missing ones first. */
    tp_input input;
    int input_file;
};

static inline size_t tp_time_bytes(const tp_block_layout *layout)
{
    return (size_t)layout->channels * layout->polarisations * layout->bits / 4;
}

/** Adds as much of a span as there is in the `bytes` from its start on. Its `samples` are filled
 *  in. Fails, with the cause alone, if the bytes end within a block. */
tp_status tp_add_span(tp_recording *recording, tp_span span, size_t bytes, tp_error *error);

/** Lists the blocks of GUPPI RAW files, and describes them. A failure leaves those before it. */
tp_status tp_guppi_scan(tp_recording *recording, bool ignores_pktidx, tp_error *error);

#endif
