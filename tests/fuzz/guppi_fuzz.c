/* GUPPI RAW: one or two numbered files, which are read to the end if that is near. */
#include <stdlib.h>

#include "tests/fuzz/fuzz.h"
#include "tileproc/io.h"

enum { CAPACITY = 50, MAX_READS = 2000 };

static void read_all(tp_recording *recording)
{
    const tp_recording_info *info = tp_recording_describe(recording);
    fuzz_succeeded(info->fault, &info->fault_reason);
    void *buffer = malloc(CAPACITY * info->time_bytes);
    int64_t left = info->samples;
    size_t samples = 1;
    for (int i = 0; i < MAX_READS && samples > 0; i++) {
        tp_error error = {""};
        const void *block = NULL;
        fuzz_require(tp_recording_read(recording, buffer, CAPACITY, &block, &samples, &error),
                     &error);
        left -= (int64_t)samples;
    }
    if (left < 0 || (samples == 0 && left != 0)) {
        abort();
    }
    free(buffer);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const names[] = {"a.0000.raw", "a.0001.raw"};
    const char *paths[2];
    if (fuzz_files(names, 2, data, size, paths) == 0) {
        return 0;
    }
    tp_error error = {""};
    tp_recording *recording = NULL;
    if (fuzz_succeeded(tp_recording_open(paths, 1, NULL, &recording, &error), &error)) {
        read_all(recording);
    }
    tp_recording_close(recording);
    return 0;
}
