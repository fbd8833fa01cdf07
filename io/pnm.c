/* Netpbm's grey and colour pictures: P2 and P3 in text, P5 and P6 in binary. */
#include <limits.h>
#include <stdint.h>

#include "io/picture_codec.h"
#include "tileproc/rig.h"

static bool is_space(int c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

/* A comment reads as the line end that closes it. */
static int next_character(FILE *stream)
{
    int c = getc_unlocked(stream);
    if (c == '#') {
        while (c != EOF && c != '\n' && c != '\r') {
            c = getc_unlocked(stream);
        }
    }
    return c;
}

tp_status tp_pnm_read_number(const tp_input *input, int *number, int *end, tp_error *error)
{
    int c = next_character(input->stream);
    while (is_space(c)) {
        c = next_character(input->stream);
    }
    bool has_digits = false;
    for (*number = 0; c >= '0' && c <= '9' && *number < INT_MAX / 10; has_digits = true) {
        *number = 10 * *number + (c - '0');
        c = next_character(input->stream);
    }
    *end = c;
    if (c == EOF) {
        return tp_fail(error, TP_ERR_FORMAT, "the file is truncated%s, at %zu bytes",
                       has_digits ? " or lacks its last newline" : "", input->bytes);
    }
    if (!is_space(c)) {
        return tp_fail(error, TP_ERR_FORMAT,
                       "damaged PNM: expected a small whole number at byte %ld",
                       ftell(input->stream));
    }
    return TP_OK;
}

void tp_pnm_finish_header(const tp_input *input, int header_end, size_t sample_bytes)
{
    if (header_end == '\r' && (size_t)ftell(input->stream) + sample_bytes < input->bytes) {
        const int c = getc(input->stream);
        if (c != '\n') {
            ungetc(c, input->stream);
        }
    }
}

static tp_status read_text_samples(const tp_input *input, tp_picture *picture, int *largest,
                                   tp_error *error)
{
    for (size_t i = 0, count = tp_sample_count(&picture->image); i < count; i++) {
        int sample, end;
        const tp_status status = tp_pnm_read_number(input, &sample, &end, error);
        if (status != TP_OK) {
            return status;
        }
        *largest = sample > *largest ? sample : *largest;
        if (picture->image.type == TP_PIXEL_U8) {
            ((uint8_t *)picture->pixels)[i] = (uint8_t)sample;
        } else {
            ((uint16_t *)picture->pixels)[i] = (uint16_t)sample;
        }
    }
    return TP_OK;
}

static tp_status read_binary_samples(const tp_input *input, int header_end, tp_picture *picture,
                                     int *largest, tp_error *error)
{
    const size_t count = tp_sample_count(&picture->image);
    const size_t bytes = count * tp_sample_bytes(picture->image.type);
    tp_pnm_finish_header(input, header_end, bytes);
    const tp_status status = tp_input_read(input, picture->pixels, bytes, error);
    if (status != TP_OK) {
        return status;
    }
    int most = 0;
    if (picture->image.type == TP_PIXEL_U8) {
        const uint8_t *samples = picture->pixels;
        for (size_t i = 0; i < count; i++) {
            most = samples[i] > most ? samples[i] : most;
        }
    } else {
        uint16_t *samples = picture->pixels;
        for (size_t i = 0; i < count; i++) {
            samples[i] = __builtin_bswap16(samples[i]);
            most = samples[i] > most ? samples[i] : most;
        }
    }
    *largest = most;
    return TP_OK;
}

tp_status tp_decode_pnm(const tp_input *input, tp_picture *picture, tp_error *error)
{
    getc(input->stream);
    const int kind = getc(input->stream) - '0';
    if (kind != 2 && kind != 3 && kind != 5 && kind != 6) {
        return tp_fail(error, TP_ERR_FORMAT, "found a PNM of kind P%d, expected P2, P3, P5 or P6",
                       kind);
    }
    enum { WIDTH, HEIGHT, MAXVAL, FIELDS };
    int header[FIELDS] = {0}, header_end = 0, largest = 0;
    tp_status status = TP_OK;
    for (int i = 0; i < FIELDS && status == TP_OK; i++) {
        status = tp_pnm_read_number(input, &header[i], &header_end, error);
    }
    if (status == TP_OK && (header[MAXVAL] < 1 || header[MAXVAL] > UINT16_MAX)) {
        status = tp_fail(error, TP_ERR_FORMAT, "the maximum value is %d, expected 1 to %d",
                         header[MAXVAL], UINT16_MAX);
    }
    const int channels = kind % 3 == 0 ? 3 : 1;
    if (status == TP_OK) {
        status = tp_check_claim(header[WIDTH], header[HEIGHT], TP_MAX_SIDE, 8 * channels,
                                input->bytes, error);
    }
    if (status == TP_OK) {
        status = tp_picture_create(header[WIDTH], header[HEIGHT], channels,
                                   header[MAXVAL] > UINT8_MAX ? TP_PIXEL_U16 : TP_PIXEL_U8,
                                   TP_MAX_SIDE, picture, error);
    }
    if (status == TP_OK) {
        status = kind <= 3 ? read_text_samples(input, picture, &largest, error)
                           : read_binary_samples(input, header_end, picture, &largest, error);
    }
    if (status == TP_OK && largest > header[MAXVAL]) {
        status = tp_fail(error, TP_ERR_FORMAT, "found a sample of %d, but the maximum value is %d",
                         largest, header[MAXVAL]);
    }
    return status;
}
