/* Raw frames whose layout is given from outside. */
#include <stdlib.h>

#include "io/frame_source.h"
#include "io/picture_codec.h"

/* Nothing else would show that a layout is wrong. The last row may lack its padding. */
static tp_status check_size(const tp_input *input, const tp_raw_layout *layout, size_t stride,
                            tp_error *error)
{
    const size_t bytes = layout->header_bytes + layout->height * stride + layout->footer_bytes;
    if (input->bytes == bytes || input->bytes == bytes - (stride - tp_layout_row_bytes(layout))) {
        return TP_OK;
    }
    return tp_fail(error, TP_ERR_FORMAT,
                   "found %zu bytes, expected %zu: a header of %zu, %d rows of %zu, and a footer "
                   "of %zu",
                   input->bytes, bytes, layout->header_bytes, layout->height, stride,
                   layout->footer_bytes);
}

tp_status tp_decode_headerless(const tp_input *input, const tp_raw_layout *layout,
                               tp_picture *picture, tp_error *error)
{
    const tp_sample_coding coding = tp_layout_coding(layout);
    const size_t coded_bytes = tp_layout_row_bytes(layout);
    const size_t stride = layout->stride_bytes ? layout->stride_bytes : coded_bytes;
    tp_status status = check_size(input, layout, stride, error);
    if (status == TP_OK) {
        status = tp_picture_create(layout->width, layout->height, layout->channels,
                                   tp_decoded_type(coding), TP_MAX_SIDE, picture, error);
    }
    if (status != TP_OK) {
        return status;
    }
    uint8_t *coded = calloc(coded_bytes + TP_SAMPLE_SLACK_BYTES, 1);
    if (!coded) {
        return tp_out_of_memory(error);
    }
    for (int y = 0; status == TP_OK && y < layout->height; y++) {
        fseeko(input->stream, (off_t)(layout->header_bytes + y * stride), SEEK_SET);
        status = tp_input_read(input, coded, coded_bytes, error);
        if (!tp_decode_samples(coding, coded, (size_t)layout->width * layout->channels,
                               tp_picture_row(picture, y))) {
            picture->raw.warning = tp_rounding_warning;
        }
    }
    free(coded);
    return status;
}
