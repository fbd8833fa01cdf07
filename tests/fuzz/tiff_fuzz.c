/* TIFF and DNG, through every call that takes them. */
#include "tests/fuzz/frames.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *path = fuzz_file("picture.tif", data, size);
    fuzz_frame(&(tp_frame_source){.path = path});

    tp_error error = {""};
    int pages = 0;
    if (fuzz_succeeded(tp_count_pages(path, &pages, &error), &error) && pages > 1) {
        fuzz_frame(&(tp_frame_source){.path = path, .page = pages - 1});
        tp_picture map;
        fuzz_succeeded(tp_read_float_page(path, "depth", &map, &error), &error);
        tp_picture_free(&map);
    }
    return 0;
}
