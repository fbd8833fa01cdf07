/* One run of tileproc offsets, and its steps in their order. */
#ifndef APP_OFFSETS_STATE_H
#define APP_OFFSETS_STATE_H

#include "app/input/warnings.h"
#include "app/offsets/source.h"

enum { OFFSETS_READ, OFFSETS_SETUP, OFFSETS_MATCH, OFFSETS_WRITE, OFFSETS_STAGE_COUNT };
enum { OFFSETS_STATUS_COUNT = TP_OFFSET_UNCERTAIN + 1 };

typedef struct offsets_state {
    offsets_request request;
    offsets_source sources[2];
    tp_chip_grid grid; /**< Of a list, only the count is set: one column. */
    tp_chip *chips;
    tp_offset *offsets;
    size_t chip_count;

    tp_context *ctx;
    tp_folder *folder;
    const char *files[TP_BIP_FILE_COUNT + 3]; /**< The report is the last. */
    int file_count;

    size_t status_counts[OFFSETS_STATUS_COUNT];
    float median_px[2], median_peak, median_snr; /**< Of the good chips. */
    input_warnings warnings;
    double stage_ms[OFFSETS_STAGE_COUNT];
} offsets_state;

/** Lays the grid, or reads the list. */
tp_status offsets_place_chips(offsets_state *run, tp_error *error);

/** Measures the chips a strip of rows at a time, so that the images need not fit in memory. */
tp_status offsets_match(offsets_state *run, tp_error *error);

tp_status offsets_write_report(const offsets_state *run, tp_error *error);

#endif
