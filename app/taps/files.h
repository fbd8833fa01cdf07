/* The recording that `tileproc taps` reads, and the CSV that it writes. */
#ifndef APP_TAPS_FILES_H
#define APP_TAPS_FILES_H

#include "app/taps/request.h"

/** Leaves the stream at the request's start. Close it even after a failure. */
tp_status taps_open_recording(const taps_request *request, FILE **stream, tp_error *error);

/** Refuses a recording whose first bytes are no flat samples of the request's type. */
tp_status taps_check_samples(const taps_request *request, const void *data, size_t bytes,
                             tp_error *error);

/** Writes the header. An existing file is replaced only if it has one too. */
tp_status taps_open_csv(const taps_request *request, FILE **stream, tp_error *error);

/** @param sums  [epoch_count][channel][tap][re, im] */
tp_status taps_write_csv(const taps_request *request, FILE *stream, int64_t first_epoch,
                         size_t epoch_count, const float *sums, tp_error *error);

#endif
