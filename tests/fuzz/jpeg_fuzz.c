/* JPEG, JP4 and JP46. The extension matters to a file whose MakerNote is short or missing. */
#include "tests/fuzz/frames.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const names[] = {"picture.jpg", "picture.jpeg", "picture.jp4",
                                        "picture.jp46"};
    fuzz_frame(&(tp_frame_source){.path = fuzz_file(names[size % 4], data, size)});
    return 0;
}
