#include "io/code_text.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "io/input.h"

/* A full table with this many rows or columns may as well hold a code in each. */
enum { SHORTEST_USUAL_CODE = 511, LARGEST_CHIP = 1 << 16 };

static const char separators[] = " \t,;|";

typedef struct table {
    tp_chip_values *values;
    bool splits_bits;  /* 0110 is four chips */
    bool has_non_bits; /* so it is not */
    size_t sign_count; /* of chips that are written as + or - */
    size_t rows, columns;
    bool is_ragged;
    size_t name_count; /* in the last line above the numbers */
    bool names_imaginary_last;
} table;

tp_status tp_add_chip_value(tp_chip_values *values, double re, double im, tp_error *error)
{
    if (values->count == TP_MAX_CODE_CHIPS) {
        return tp_fail(error, TP_ERR_FORMAT, "expected at most %d values", TP_MAX_CODE_CHIPS);
    }
    if (values->count == values->capacity) {
        const size_t capacity = 2 * values->capacity + 1024;
        float(*longer)[2] = realloc(values->at, capacity * sizeof *longer);
        if (!longer) {
            return tp_out_of_memory(error);
        }
        *values = (tp_chip_values){longer, values->count, capacity};
    }
    values->at[values->count][0] = (float)re;
    values->at[values->count++][1] = (float)im;
    return TP_OK;
}

static tp_status pair_values(tp_chip_values *values, tp_error *error)
{
    bool are_pairs = values->count % 2 == 0;
    for (size_t i = 0; i < values->count; i++) {
        are_pairs &= values->at[i][1] == 0;
        values->at[i / 2][i % 2] = values->at[i][0];
    }
    if (!are_pairs) {
        return tp_fail(error, TP_ERR_FORMAT, "found %zu numbers, expected pairs of real ones",
                       values->count);
    }
    values->count /= 2;
    return TP_OK;
}

/* A spreadsheet's #N/A or #DIV/0! is none. */
static bool starts_comment(const char *at)
{
    if (*at != '#') {
        return *at == '%' || strncmp(at, "//", 2) == 0;
    }
    const char after = at[1 + strspn(at + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0")];
    return after != '!' && after != '?' && strncmp(at, "#N/A", 4) != 0;
}

/* An accountant's (1) is -1, so that bracket stays, to be refused. */
static bool is_wrapping(const char *at)
{
    return *at == '(' ? at[1 + strspn(at + 1, "0123456789.")] != ')'
                      : strchr("\"')[]{}", *at) != NULL;
}

/* Leaves a line's values and separators: no comment, quotes, brackets or typographic signs. */
static void simplify(char *line)
{
    char *to = line;
    for (const char *at = line; *at && !starts_comment(at);) {
        if (strncmp(at, "\u2212", 3) == 0 || strncmp(at, "\u2013", 3) == 0) {
            *to++ = '-';
            at += 3;
        } else if (strncmp(at, "\u00a0", 2) == 0) {
            *to++ = ' ';
            at += 2;
        } else {
            *to++ = (char)(is_wrapping(at) ? ' ' : *at);
            at++;
        }
    }
    *to = '\0';
}

static bool ends_value(const char *at)
{
    return !*at || strchr(separators, *at);
}

static bool is_imaginary_unit(const char *at)
{
    return *at && strchr("ijIJ", *at) && ends_value(at + 1);
}

/* Reads 1, 2j, 1+2j, 1+-2j or 1 - 2i. Returns what follows, or NULL. */
static const char *scan_value(const char *at, double value[2])
{
    char *end = NULL;
    const double first = strtod(at, &end);
    if (end == at || memchr(at, 'x', end - at) || memchr(at, 'X', end - at)) {
        return NULL;
    }
    const bool is_imaginary = is_imaginary_unit(end);
    value[is_imaginary] = first;
    value[!is_imaginary] = 0;
    if (is_imaginary) {
        return end + 1;
    }
    const char *sign = end + strspn(end, " ");
    if (*sign == '+' || *sign == '-') {
        char *unit = NULL;
        const double second = strtod(sign + 1, &unit);
        if (unit > sign + 1 && is_imaginary_unit(unit)) {
            value[1] = *sign == '-' ? -second : second;
            return unit + 1;
        }
    }
    return ends_value(end) ? end : NULL;
}

/* A damaged or missing number, which must not pass for a title. */
static bool stands_for_number(const char *word, size_t length)
{
    static const char *const blanks[] = {"n/a", "na", "null", "none", "?"};
    bool is_one = *word == '#' || isdigit((unsigned char)word[strspn(word, "+-.(")]);
    for (size_t i = 0; i < sizeof blanks / sizeof *blanks; i++) {
        is_one |= strlen(blanks[i]) == length && strncasecmp(word, blanks[i], length) == 0;
    }
    return is_one;
}

/* Whether the line starts with a word, and has no more numbers than words. */
static bool read_title(const char *line, table *found)
{
    size_t words = 0, numbers = 0;
    bool is_imaginary = false;
    for (const char *at = line + strspn(line, separators); *at; at += strspn(at, separators)) {
        double value[2];
        const size_t length = strcspn(at, separators);
        const bool is_number = scan_value(at, value) || strspn(at, "+-") == length;
        if (words == 0 && (is_number || stands_for_number(at, length))) {
            return false;
        }
        numbers += is_number;
        words += !is_number;
        is_imaginary =
            strncasecmp(at, "imag", 4) == 0 ||
            (length <= 2 && (!strncasecmp(at, "im", 2) || !strncasecmp(at, "q", length)));
        at += length;
    }
    if (words == 0 || numbers > words) {
        return false;
    }
    found->name_count = words + numbers;
    found->names_imaginary_last = is_imaginary;
    return true;
}

static tp_status read_value(const char **at, table *found, tp_error *error)
{
    const char *start = *at;
    const size_t length = strcspn(start, separators);
    const bool are_bits = strspn(start, "01") == length, are_signs = strspn(start, "+-") == length;
    found->has_non_bits |= !are_bits;
    /* A sign before a number may be either's. */
    const bool is_stray = are_signs && isdigit((unsigned char)start[strspn(start, "+- ")]);
    if ((are_bits && found->splits_bits && length > 1) || (are_signs && !is_stray)) {
        tp_status status = TP_OK;
        found->sign_count += are_signs ? length : 0;
        for (; status == TP_OK && *at < start + length; ++*at) {
            status = tp_add_chip_value(found->values, **at == '-' ? -1 : **at != '0', 0, error);
        }
        return status;
    }
    double value[2];
    *at = scan_value(start, value);
    if (!*at || !isfinite(value[0] + value[1])) {
        *at = start;
        return tp_fail(error, TP_ERR_FORMAT, "found '%.*s', expected a finite number",
                       (int)(length < 40 ? length : 40), start);
    }
    return tp_add_chip_value(found->values, value[0], value[1], error);
}

static tp_status read_row(const char *line, table *found, tp_error *error)
{
    const size_t before = found->values->count;
    bool has_bare_comma = false, has_other_mark = false;
    for (const char *at = line + strspn(line, separators); *at;) {
        const tp_status status = read_value(&at, found, error);
        if (status != TP_OK) {
            return status;
        }
        const char *gap = at;
        int marks = 0;
        for (; *at && ends_value(at); at++) {
            marks += !isblank((unsigned char)*at);
        }
        if (marks > 1 && *at) {
            return tp_fail(error, TP_ERR_FORMAT, "found an empty cell, expected a chip");
        }
        has_bare_comma |= *gap == ',' && at == gap + 1 && isdigit((unsigned char)*at);
        has_other_mark |= *at && !memchr(gap, ',', at - gap);
    }
    if (has_bare_comma && has_other_mark) {
        return tp_fail(error, TP_ERR_FORMAT,
                       "found commas among other separators, expected decimal points");
    }
    const size_t count = found->values->count - before;
    found->columns = found->rows ? found->columns : count;
    found->is_ragged |= count && count != found->columns;
    found->rows += count != 0;
    return TP_OK;
}

/* The lines each end in a zero. */
static tp_status read_table(const char *lines, int line_count, table *found, tp_error *error)
{
    for (int number = 1; number <= line_count; number++, lines += strlen(lines) + 1) {
        /* pandas heads a nameless column with its number. */
        if (found->rows == 0 && (strcmp(lines, ",0") == 0 || read_title(lines, found))) {
            continue;
        }
        const tp_status status = read_row(lines, found, error);
        if (status != TP_OK) {
            return error ? tp_fail(error, status, "line %d: %s", number, error->message) : status;
        }
    }
    return TP_OK;
}

static int split_lines(char *text)
{
    int count = 0;
    for (char *at = text, *to = text; *at; count++) {
        char *end = at + strcspn(at, "\r\n");
        char *next = end + (*end != '\0') + (*end == '\r' && end[1] == '\n');
        *end = '\0';
        simplify(at);
        const size_t size = strlen(at) + 1;
        memmove(to, at, size);
        to += size;
        at = next;
    }
    return count;
}

/* Removes a first column that counts the rows, from 0 or 1, unless it is alone and nameless. */
static void drop_row_numbers(table *found)
{
    float(*at)[2] = found->values->at;
    bool counts = !found->is_ragged && (found->columns > 1 || found->name_count) &&
                  found->rows > 2 && (at[0][0] == 0 || at[0][0] == 1);
    for (size_t row = 1; counts && row < found->rows; row++) {
        counts = at[row * found->columns][0] == at[0][0] + (float)row;
    }
    if (counts) {
        const size_t kept = --found->columns;
        for (size_t row = 0; row < found->rows; row++) {
            memmove(at[row * kept], at[row * (kept + 1) + 1], kept * sizeof *at);
        }
        found->values->count = found->rows * kept;
    }
}

static tp_status settle_layout(table *found, tp_error *error)
{
    const bool has_names = found->name_count == found->columns;
    drop_row_numbers(found);
    if (found->columns == 0) {
        return tp_fail(error, TP_ERR_FORMAT, "found only the numbers of rows, expected chips");
    }
    tp_chip_values *values = found->values;
    bool are_units = true, seconds_are_zero = true;
    for (size_t i = 0; i < values->count; i++) {
        are_units &= tp_is_unit_or_zero(values->at[i][0]) && tp_is_unit_or_zero(values->at[i][1]);
        seconds_are_zero &= i % 2 == 0 || values->at[i][0] == 0;
    }
    const bool is_full = !found->is_ragged;
    if (is_full && found->columns == 2 &&
        (found->names_imaginary_last || (seconds_are_zero && found->rows > 1))) {
        return pair_values(values, error);
    }
    const bool is_large =
        found->rows >= SHORTEST_USUAL_CODE || found->columns >= SHORTEST_USUAL_CODE;
    const bool is_list = found->rows == 1 || (is_full && found->columns == 1);
    const bool is_wrapped =
        are_units && found->columns > 2 && !(is_full && (is_large || has_names));
    if (!is_list && !is_wrapped) {
        return tp_fail(error, TP_ERR_FORMAT,
                       "found %zu %slines of %zu values, which may be several codes or parts of "
                       "one; expected one column, the header re,im, or the code type list or pairs",
                       found->rows, is_full ? "" : "uneven ", found->columns);
    }
    return TP_OK;
}

tp_status tp_parse_code(char *text, tp_code_type type, tp_chip_values *values, tp_error *error)
{
    const int line_count = split_lines(text);
    table found = {.values = values, .splits_bits = true};
    tp_status status = read_table(text, line_count, &found, error);
    if (found.has_non_bits) {
        values->count = 0;
        found = (table){.values = values};
        status = read_table(text, line_count, &found, error);
    }
    if (status == TP_OK && found.sign_count && found.sign_count < values->count) {
        return tp_fail(error, TP_ERR_FORMAT, "found a lone + or - among numbers, expected a chip");
    }
    if (status == TP_OK && values->count && type != TP_CODE_LIST) {
        status = type == TP_CODE_PAIRS ? pair_values(values, error) : settle_layout(&found, error);
    }
    for (size_t i = 0; status == TP_OK && i < values->count; i++) {
        if (fabsf(values->at[i][0]) > LARGEST_CHIP) {
            status = tp_fail(error, TP_ERR_FORMAT,
                             "chip %zu is %g, expected one within +-%d, or only bits in the file",
                             i, values->at[i][0], LARGEST_CHIP);
        }
    }
    return status;
}
