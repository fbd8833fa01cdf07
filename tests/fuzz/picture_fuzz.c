/* PNG, PNM and PFM; and after an "R", a layout and the headerless file that it describes. */
#include <stdlib.h>
#include <string.h>

#include <zlib.h>

#include "io/frame_source.h"
#include "tests/fuzz/frames.h"

/* Otherwise almost every mutation would end at a chunk's checksum. */
static void mend_png(uint8_t *data, size_t size)
{
    enum { SIGNATURE = 8, FIELD = 4, FRAMING = 3 * FIELD };
    for (size_t at = SIGNATURE; at + FRAMING <= size;) {
        uint32_t word;
        memcpy(&word, data + at, FIELD);
        const size_t length = __builtin_bswap32(word);
        if (length > size - at - FRAMING) {
            return;
        }
        word = __builtin_bswap32(crc32_z(0, data + at + FIELD, FIELD + length));
        at += FRAMING + length;
        memcpy(data + at - FIELD, &word, FIELD);
    }
}

enum { WIDTH = 1, HEIGHT, CHANNELS, SAMPLES, ORDER, HEADER, STRIDE, TOP, BOTTOM, LAYOUT_BYTES };

/* The footer takes up what is left, so that the file's size is often right. */
static void read_headerless(const uint8_t *data, size_t size)
{
    size -= LAYOUT_BYTES;
    tp_frame_source source = {.path = fuzz_file("frame.raw", data + LAYOUT_BYTES, size),
                              .layout = {data[WIDTH], data[HEIGHT], data[CHANNELS], data[SAMPLES],
                                         data[ORDER] & 1, data[HEADER], 0, data[STRIDE]},
                              .has_telemetry_rows = data[ORDER] & 2,
                              .telemetry_rows = {data[TOP], data[BOTTOM]}};
    tp_raw_layout *layout = &source.layout;
    if (layout->width && tp_check_frame_source(&source, NULL) == TP_OK) {
        const size_t stride = data[STRIDE] ? data[STRIDE] : tp_layout_row_bytes(layout);
        const size_t used = layout->header_bytes + layout->height * stride;
        layout->footer_bytes = size > used ? size - used : 0;
    }
    fuzz_frame(&source);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size > LAYOUT_BYTES && data[0] == 'R') {
        read_headerless(data, size);
        return 0;
    }
    uint8_t *copy = malloc(size + 1);
    if (!copy) {
        abort();
    }
    memcpy(copy, data, size);
    if (size > 0 && data[0] == 0x89) {
        mend_png(copy, size);
    }
    fuzz_frame(&(tp_frame_source){.path = fuzz_file("picture", copy, size)});
    free(copy);
    return 0;
}
