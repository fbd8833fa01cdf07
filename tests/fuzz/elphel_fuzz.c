/* Elphel's calibrations. What is imported must read back once it is written. */
#include <stdio.h>

#include "tests/fuzz/fuzz.h"
#include "tileproc/io.h"

/* Larger frames have larger side files, which only slow the run. */
enum { MOST_WRITTEN_PIXELS = 128 * 128 };

static const char *const names[] = {
    "sensor-00.calib-tiff",
    "sensor-01.calib-tiff",
    "a.corr-xml",
    "clt-00.clt-tiff",
    "main.geometry_correction",
    "main.correction_vector",
    "main_chn1_transposed.kernel",
    "main_chn1_transposed.kernel_offsets",
};
enum { NAME_COUNT = sizeof names / sizeof *names };

static void write_and_read(const tp_rig_file *file)
{
    tp_error error = {""};
    tp_folder *folder = NULL;
    fuzz_require(tp_folder_open(fuzz_folder(), &folder, &error), &error);
    if (fuzz_succeeded(tp_write_rig_with_files(folder, "rig.json", file, &error), &error)) {
        fuzz_require(tp_folder_commit(folder, &error), &error);
        char path[4096];
        snprintf(path, sizeof path, "%s/rig.json", fuzz_folder());
        tp_rig_file copy;
        fuzz_require(tp_read_rig(path, &copy, &error), &error);
        fuzz_succeeded(tp_rig_file_complete(&copy, NULL, TP_SENSOR_MONO, true, &error), &error);
        tp_rig_file_free(&copy);
    }
    tp_folder_close(folder);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *paths[NAME_COUNT];
    const int count = fuzz_files(names, NAME_COUNT, data, size, paths);
    tp_error error = {""};
    tp_rig_file file;
    if (fuzz_succeeded(tp_import_rig(paths, count, NULL, &file, NULL, &error), &error) &&
        file.rig.width * file.rig.height <= MOST_WRITTEN_PIXELS) {
        write_and_read(&file);
    }
    tp_rig_file_free(&file);
    return 0;
}
