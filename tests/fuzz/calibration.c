#include "tests/fuzz/calibration.h"

#include "tests/fuzz/fuzz.h"
#include "tileproc/io.h"

static tp_import_options options_of(uint8_t bits)
{
    tp_import_options options = {.rectified = bits & 1, .cameras = {1, 0}};
    options.camera_count = bits & 2 ? 2 : 0;
    options.baseline_m = bits & 4 ? 0.1 : 0;
    options.lens = bits & 8 ? TP_LENS_FISHEYE : TP_LENS_NONE;
    options.width = bits & 16 ? 640 : 0;
    options.height = bits & 16 ? 480 : 0;
    options.unit_m = bits & 32 ? 0.001 : 0;
    return options;
}

void fuzz_calibration(const uint8_t *data, size_t size)
{
    static const char *const names[] = {"right.txt", "left.txt", "third.txt", "fourth.txt"};
    const char *paths[4];
    if (size == 0) {
        return;
    }
    const tp_import_options options = options_of(data[0]);
    const int count = fuzz_files(names, 4, data + 1, size - 1, paths);
    tp_error error = {""};
    tp_rig_file file;
    if (fuzz_succeeded(tp_import_rig(paths, count, &options, &file, NULL, &error), &error) &&
        file.rig.width) {
        fuzz_require(tp_rig_check(&file.rig, &error), &error);
    }
    tp_rig_file_free(&file);
}
