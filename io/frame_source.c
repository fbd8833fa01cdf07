#include "io/frame_source.h"

static const struct {
    const char *name;
    tp_sample_coding coding;
} formats[TP_SAMPLE_FORMATS] = {
    [TP_SAMPLES_U8] = {"u8", {TP_UNSIGNED, 8, TP_PACK_LSB}},
    [TP_SAMPLES_U16] = {"u16", {TP_UNSIGNED, 16, TP_PACK_LSB}},
    [TP_SAMPLES_I16] = {"i16", {TP_SIGNED, 16, TP_PACK_LSB}},
    [TP_SAMPLES_U32] = {"u32", {TP_UNSIGNED, 32, TP_PACK_LSB}},
    [TP_SAMPLES_I32] = {"i32", {TP_SIGNED, 32, TP_PACK_LSB}},
    [TP_SAMPLES_F16] = {"f16", {TP_FLOAT, 16, TP_PACK_LSB}},
    [TP_SAMPLES_F32] = {"f32", {TP_FLOAT, 32, TP_PACK_LSB}},
    [TP_SAMPLES_F64] = {"f64", {TP_FLOAT, 64, TP_PACK_LSB}},
    [TP_SAMPLES_MSB10] = {"msb10", {TP_UNSIGNED, 10, TP_PACK_MSB}},
    [TP_SAMPLES_MSB12] = {"msb12", {TP_UNSIGNED, 12, TP_PACK_MSB}},
    [TP_SAMPLES_MSB14] = {"msb14", {TP_UNSIGNED, 14, TP_PACK_MSB}},
    [TP_SAMPLES_LSB10] = {"lsb10", {TP_UNSIGNED, 10, TP_PACK_LSB}},
    [TP_SAMPLES_LSB12] = {"lsb12", {TP_UNSIGNED, 12, TP_PACK_LSB}},
    [TP_SAMPLES_LSB14] = {"lsb14", {TP_UNSIGNED, 14, TP_PACK_LSB}},
    [TP_SAMPLES_MIPI10] = {"mipi10", {TP_UNSIGNED, 10, TP_PACK_MIPI}},
    [TP_SAMPLES_MIPI12] = {"mipi12", {TP_UNSIGNED, 12, TP_PACK_MIPI}},
    [TP_SAMPLES_MIPI14] = {"mipi14", {TP_UNSIGNED, 14, TP_PACK_MIPI}},
    [TP_SAMPLES_GIGE10] = {"gige10", {TP_UNSIGNED, 10, TP_PACK_GIGE}},
    [TP_SAMPLES_GIGE12] = {"gige12", {TP_UNSIGNED, 12, TP_PACK_GIGE}},
};

const char *tp_sample_format_name(tp_sample_format format)
{
    return formats[format].name;
}

tp_sample_coding tp_layout_coding(const tp_raw_layout *layout)
{
    tp_sample_coding coding = formats[layout->samples].coding;
    if (layout->is_big_endian) {
        coding.packing = TP_PACK_MSB;
    }
    return coding;
}

size_t tp_layout_row_bytes(const tp_raw_layout *layout)
{
    return tp_coded_bytes(tp_layout_coding(layout), (size_t)layout->width * layout->channels);
}

static bool is_within(int value, int min, int max)
{
    return value >= min && value <= max;
}

static tp_status check_layout(const tp_raw_layout *layout, tp_error *error)
{
    if (!is_within(layout->width, 1, TP_MAX_SIDE) || !is_within(layout->height, 1, TP_MAX_SIDE)) {
        return tp_fail(error, TP_ERR_ARGUMENT, "the layout is %dx%d, expected 1 to %d a side",
                       layout->width, layout->height, TP_MAX_SIDE);
    }
    if (layout->channels != 1 && layout->channels != 3) {
        return tp_fail(error, TP_ERR_ARGUMENT, "the layout has %d channels, expected 1 or 3",
                       layout->channels);
    }
    if ((unsigned)layout->samples >= TP_SAMPLE_FORMATS) {
        return tp_fail(error, TP_ERR_ARGUMENT, "%d is not a tp_sample_format",
                       (int)layout->samples);
    }
    if (layout->is_big_endian && formats[layout->samples].coding.bits % 8 != 0) {
        return tp_fail(error, TP_ERR_ARGUMENT,
                       "%s samples have an order of their own, and cannot be big-endian",
                       tp_sample_format_name(layout->samples));
    }
    const size_t most = (size_t)TP_MAX_LAYOUT_BYTES;
    if (layout->header_bytes > most || layout->footer_bytes > most || layout->stride_bytes > most) {
        return tp_fail(error, TP_ERR_ARGUMENT, "the header, footer or stride is over %zu bytes",
                       most);
    }
    if (layout->stride_bytes && layout->stride_bytes < tp_layout_row_bytes(layout)) {
        return tp_fail(error, TP_ERR_ARGUMENT, "the stride is %zu bytes, expected %zu or more",
                       layout->stride_bytes, tp_layout_row_bytes(layout));
    }
    return TP_OK;
}

tp_status tp_check_frame_source(const tp_frame_source *source, tp_error *error)
{
    const int *rows = source->telemetry_rows;
    if (!is_within(source->page, 0, TP_MAX_PAGES - 1)) {
        return tp_fail(error, TP_ERR_ARGUMENT, "the page is %d, expected 0 to %d", source->page,
                       TP_MAX_PAGES - 1);
    }
    if (source->has_telemetry_rows &&
        (!is_within(rows[0], 0, TP_MAX_SIDE) || !is_within(rows[1], 0, TP_MAX_SIDE))) {
        return tp_fail(error, TP_ERR_ARGUMENT, "the telemetry has %d and %d rows, expected 0 to %d",
                       rows[0], rows[1], TP_MAX_SIDE);
    }
    return source->layout.width || source->layout.height ? check_layout(&source->layout, error)
                                                         : TP_OK;
}
