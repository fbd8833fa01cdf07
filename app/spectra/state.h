/* What the steps of `tileproc spectra` share. */
#ifndef APP_SPECTRA_STATE_H
#define APP_SPECTRA_STATE_H

#include "app/input/warnings.h"
#include "app/spectra/request.h"

enum { SPECTRA_READ, SPECTRA_SETUP, SPECTRA_STREAM, SPECTRA_WRITE, SPECTRA_STAGE_COUNT };

#define SPECTRA_REPORT_NAME "report.json"

/** A product, or its sum over antennas. */
typedef struct spectra_output {
    int product;
    bool is_sum;
    char name[32];
    tp_spectra_file *file;
} spectra_output;

typedef struct spectra_state {
    spectra_request request;
    tp_recording *recording;
    const tp_recording_info *info;
    tp_folder *folder;
    tp_context *ctx;
    tp_spectrometer *spectrometer;
    void *buffer;
    size_t buffer_samples;
    spectra_output outputs[2 * TP_MAX_PRODUCTS];
    int output_count;

    tp_status fault; /**< What ended the stream early. The spectra before it are kept. */
    tp_error fault_reason;
    input_warnings warnings;
    double stage_ms[SPECTRA_STAGE_COUNT];
} spectra_state;

tp_status spectra_write_report(const spectra_state *run, tp_error *error);

#endif
