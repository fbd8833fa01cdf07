/* Portable float maps: Pf is grey and PF colour. */
#include <ctype.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>

#include "io/c_locale.h"
#include "io/picture_codec.h"
#include "tileproc/rig.h"

/* Only its sign counts: negative means little-endian. */
static tp_status read_scale(const tp_input *input, double *scale, int *end, tp_error *error)
{
    char word[64] = "";
    char *rest = word;
    if (fscanf(input->stream, "%63s", word) == 1) {
        const locale_t previous = tp_enter_c_locale();
        *scale = strtod(word, &rest);
        tp_leave_c_locale(previous);
    }
    *end = getc(input->stream);
    if (*end == EOF) {
        return tp_fail(error, TP_ERR_FORMAT, "the file is truncated, at %zu bytes", input->bytes);
    }
    if (*rest || !isspace(*end) || !isnormal(*scale)) {
        return tp_fail(error, TP_ERR_FORMAT,
                       "damaged PFM: expected a scale other than 0 before byte %ld",
                       ftell(input->stream));
    }
    return TP_OK;
}

static tp_status read_rows(const tp_input *input, bool is_big_endian, tp_picture *picture,
                           tp_error *error)
{
    const size_t count = (size_t)picture->image.width * picture->image.channels;
    tp_status status = TP_OK;
    for (int y = picture->image.height - 1; status == TP_OK && y >= 0; y--) {
        uint32_t *row = (uint32_t *)picture->pixels + y * count;
        status = tp_input_read(input, row, count * sizeof *row, error);
        for (size_t i = 0; is_big_endian && i < count; i++) {
            row[i] = __builtin_bswap32(row[i]);
        }
    }
    return status;
}

tp_status tp_decode_pfm(const tp_input *input, tp_picture *picture, tp_error *error)
{
    getc(input->stream);
    const int channels = getc(input->stream) == 'F' ? 3 : 1;
    int width = 0, height = 0, end = 0;
    double scale = 0;
    tp_status status = tp_pnm_read_number(input, &width, &end, error);
    status = status ? status : tp_pnm_read_number(input, &height, &end, error);
    status = status ? status : read_scale(input, &scale, &end, error);
    status = status
                 ? status
                 : tp_check_claim(width, height, TP_MAX_SIDE, 32 * channels, input->bytes, error);
    if (status == TP_OK) {
        status =
            tp_picture_create(width, height, channels, TP_PIXEL_F32, TP_MAX_SIDE, picture, error);
    }
    if (status != TP_OK) {
        return status;
    }
    tp_pnm_finish_header(input, end, height * tp_row_bytes(&picture->image));
    return read_rows(input, scale > 0, picture, error);
}
