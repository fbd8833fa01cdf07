/* What `tileproc taps` is asked to do. */
#ifndef APP_TAPS_REQUEST_H
#define APP_TAPS_REQUEST_H

#include "app/cli.h"
#include "tileproc/io/code_file.h"

enum { TAPS_MAX_CHANNELS = 1 << 16 };
enum { TAPS_FREQUENCY, TAPS_DELAY, TAPS_PHASE, TAPS_CHIP_RATE, TAPS_SHIFTS, TAPS_LIST_COUNT };

typedef struct taps_list {
    double values[TP_MAX_TAPS];
    int count;
} taps_list;

typedef struct taps_request {
    tp_options backend;
    const char *path, *output_path;
    tp_iq_type type;
    bool is_type_assumed;
    double sample_rate_hz;
    int64_t start, epoch_count; /**< The count is 0 for all that there are. */
    int epoch_samples;          /**< 0 for a period of the first channel's code. */

    /** The codes, and each list but the shifts, have one entry for all channels or one for each.
     *  Only the chip rates may have none. */
    int channel_count, code_count;
    const char *code_paths[TAPS_MAX_CHANNELS];
    tp_code_type code_type;
    taps_list lists[TAPS_LIST_COUNT];
} taps_request;

/** Fills a request of zeros. Wrong usage ends the program. */
void taps_parse(int argc, char **argv, taps_request *request);

static inline double taps_value(const taps_request *request, int list, int channel)
{
    return request->lists[list].values[request->lists[list].count > 1 ? channel : 0];
}

#endif
