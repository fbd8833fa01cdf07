/* Tells what kind of file a code is in, and reads the flat ones. */
#include "tileproc/io/code_file.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "io/c_locale.h"
#include "io/code_text.h"
#include "io/input.h"
#include "io/text.h"

enum { MAX_CODE_BYTES = 256 << 20 };

typedef struct flat_type {
    size_t bytes; /* of a number */
    bool is_float, is_complex;
} flat_type;

static const flat_type named_types[] = {[TP_CODE_I8] = {1},
                                        [TP_CODE_I16] = {2},
                                        [TP_CODE_F32] = {4, true},
                                        [TP_CODE_F64] = {8, true},
                                        [TP_CODE_CF32] = {4, true, true},
                                        [TP_CODE_CF64] = {8, true, true}};

static tp_code_type type_by_name(const char *path)
{
    static const struct {
        const char *extension;
        tp_code_type type;
    } names[] = {{".c64", TP_CODE_CF32},   {".cf32", TP_CODE_CF32}, {".fc32", TP_CODE_CF32},
                 {".cfile", TP_CODE_CF32}, {".f32", TP_CODE_F32},   {".f64", TP_CODE_F64}};
    const char *extension = strrchr(path, '.');
    for (size_t i = 0; extension && i < sizeof names / sizeof *names; i++) {
        if (strcasecmp(extension, names[i].extension) == 0) {
            return names[i].type;
        }
    }
    return TP_CODE_AUTO;
}

static double number_at(const void *data, flat_type type, size_t index)
{
    switch (type.bytes) {
    case 1:
        return ((const int8_t *)data)[index];
    case 2:
        return ((const int16_t *)data)[index];
    case 4:
        return type.is_float ? (double)((const float *)data)[index]
                             : ((const int32_t *)data)[index];
    default:
        return type.is_float ? ((const double *)data)[index]
                             : (double)((const int64_t *)data)[index];
    }
}

/* The widest type in which all numbers are -1, 0 or 1; none, of 0 bytes, for text. */
static tp_status type_by_content(const void *data, size_t bytes, flat_type *type, tp_error *error)
{
    static const flat_type candidates[] = {{8, true}, {8}, {4, true}, {4}, {2}, {1}};
    for (size_t c = 0; c < sizeof candidates / sizeof *candidates; c++) {
        const size_t count = bytes / candidates[c].bytes;
        bool fits = count > 0, seconds_are_zero = true, has_zero = false, has_negative = false;
        for (size_t i = 0; fits && i < count; i++) {
            const double number = number_at(data, candidates[c], i);
            fits = tp_is_unit_or_zero(number);
            seconds_are_zero &= i % 2 == 0 || number == 0;
            has_zero |= number == 0;
            has_negative |= number < 0;
        }
        if (!fits) {
            continue;
        }
        *type = candidates[c];
        type->is_complex = seconds_are_zero && count > 1;
        const bool are_bits = has_zero && !has_negative;
        if (type->is_float && !type->is_complex && !are_bits && count % 2 == 0) {
            return tp_fail(error, TP_ERR_FORMAT,
                           "found %zu floats, which may be real chips or %zu complex ones; "
                           "expected the code type f%zu or cf%zu",
                           count, count / 2, 8 * type->bytes, 8 * type->bytes);
        }
        break;
    }
    return TP_OK;
}

static tp_status read_flat(const void *data, size_t bytes, flat_type type, tp_chip_values *values,
                           tp_error *error)
{
    const size_t parts = type.is_complex ? 2 : 1, chip_bytes = parts * type.bytes;
    if (bytes % chip_bytes) {
        return tp_fail(error, TP_ERR_FORMAT,
                       "the file is truncated: found %zu bytes, expected chips of %zu each", bytes,
                       chip_bytes);
    }
    tp_status status = TP_OK;
    for (size_t i = 0; status == TP_OK && i < bytes / type.bytes; i += parts) {
        status = tp_add_chip_value(values, number_at(data, type, i),
                                   type.is_complex ? number_at(data, type, i + 1) : 0, error);
    }
    return status;
}

/* Gives no values if the file is not of a flat type. */
static tp_status try_flat(const char *path, tp_code_type named, tp_chip_values *values,
                          tp_error *error)
{
    void *data = NULL;
    tp_input input;
    tp_status status = tp_input_open(path, &input, error);
    if (status != TP_OK) {
        goto cleanup;
    }
    if (input.bytes > MAX_CODE_BYTES) {
        status = tp_fail(error, TP_ERR_FORMAT, "found %zu bytes, expected a code of at most %d",
                         input.bytes, MAX_CODE_BYTES);
        goto cleanup;
    }
    data = calloc(input.bytes + sizeof(double), 1);
    status = data ? tp_input_read(&input, data, input.bytes, error) : tp_out_of_memory(error);
    if (status == TP_OK && memcmp(data, "\x93NUMPY", 6) == 0) {
        status = tp_fail(error, TP_ERR_FORMAT,
                         "found a .npy file, expected what savetxt() or tofile() writes");
    }
    flat_type type = named_types[named];
    if (status == TP_OK && named == TP_CODE_AUTO) {
        status = type_by_content(data, input.bytes, &type, error);
    }
    if (status == TP_OK && type.bytes) {
        status = read_flat(data, input.bytes, type, values, error);
    }
cleanup:
    free(data);
    tp_input_close(&input);
    return status;
}

static tp_status read_as_text(const char *path, tp_code_type type, tp_chip_values *values,
                              tp_error *error)
{
    char *text = NULL;
    tp_status status = tp_read_text(path, MAX_CODE_BYTES, &text, NULL);
    if (status != TP_OK) {
        return tp_fail(error, status,
                       "found neither text nor flat values of -1, 0 and 1; expected the code type "
                       "of any other flat file, such as cf32");
    }
    const locale_t previous = tp_enter_c_locale();
    status = tp_parse_code(text, type, values, error);
    tp_leave_c_locale(previous);
    free(text);
    return status;
}

static tp_status settle_values(const tp_chip_values *values, tp_error *error)
{
    size_t zeros = 0, ones = 0, minus_ones = 0;
    for (size_t i = 0; i < values->count; i++) {
        const float *chip = values->at[i];
        if (!isfinite(chip[0]) || !isfinite(chip[1])) {
            return tp_fail(error, TP_ERR_FORMAT, "chip %zu is not finite", i);
        }
        zeros += chip[0] == 0 && chip[1] == 0;
        ones += chip[0] == 1 && chip[1] == 0;
        minus_ones += chip[0] == -1 && chip[1] == 0;
    }
    if (zeros == values->count) {
        return tp_fail(error, TP_ERR_FORMAT, "found %s, expected a code",
                       zeros ? "only zeros" : "no numbers");
    }
    if (zeros == 1 && minus_ones && ones + minus_ones + 1 == values->count &&
        values->at[0][0] == 0) {
        return tp_fail(error, TP_ERR_FORMAT,
                       "found a 0 before values of +-1, which may be a column's name; expected a "
                       "word as the name, or none");
    }
    for (size_t i = 0; zeros && zeros + ones == values->count && i < values->count; i++) {
        values->at[i][0] = 1 - 2 * values->at[i][0];
    }
    return TP_OK;
}

tp_status tp_read_code(const char *path, tp_code_type type, float **chips, int *length,
                       tp_error *error)
{
    *chips = NULL;
    *length = 0;
    if ((size_t)type > TP_CODE_CF64) {
        return tp_fail(error, TP_ERR_ARGUMENT, "found type %d, expected a tp_code_type", (int)type);
    }
    tp_chip_values values = {0};
    tp_status status = try_flat(path, type ? type : type_by_name(path), &values, error);
    if (status == TP_OK && values.count == 0) {
        status = read_as_text(path, type, &values, error);
    }
    status = status ? status : settle_values(&values, error);
    if (status == TP_OK) {
        *chips = (float *)values.at;
        *length = (int)values.count;
    } else {
        free(values.at);
    }
    return tp_name_file(status, path, error);
}
