/* Where chips lie: a list in CSV, and PyCuAmpcor's gross offsets. */
#include <ctype.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "io/c_locale.h"
#include "io/input.h"
#include "io/text.h"
#include "tileproc/io/offset_files.h"
#include "tileproc/io/raster.h"

enum { X, Y, GROSS_X, GROSS_Y, ROLE_COUNT, MAX_LIST_BYTES = 1 << 30, FIELD_SIZE = 64 };

typedef struct cursor {
    const char *at;
    int line;
    char separator; /* A space stands for any run of them. */
} cursor;

typedef struct list_header {
    int columns[ROLE_COUNT]; /* -1 for one that is missing. */
    int column_count;
    char doubtful[FIELD_SIZE]; /* A name that is there twice, or nearly one of ours. */
} list_header;

static bool ends_line(char letter)
{
    return letter == '\0' || letter == '\n' || letter == '\r';
}

/* Copies a field's start, without its quotes and the blanks around it. Returns whether the line has
 * another. */
static bool read_field(cursor *text, char field[FIELD_SIZE])
{
    const char *at = text->at + strspn(text->at, " ");
    bool is_quoted = *at == '"';
    size_t length = 0;
    for (at += is_quoted; *at && (is_quoted || (*at != text->separator && !ends_line(*at))); at++) {
        if (is_quoted && *at == '"' && at[1] != '"') {
            is_quoted = false;
            continue;
        }
        at += is_quoted && *at == '"';
        text->line += *at == '\n';
        if (length < FIELD_SIZE - 1) {
            field[length++] = iscntrl((unsigned char)*at) ? ' ' : *at;
        }
    }
    while (length && field[length - 1] == ' ') {
        length--;
    }
    field[length] = '\0';
    text->at = at + (*at == text->separator);
    return *at == text->separator && !is_quoted;
}

static void next_line(cursor *text)
{
    text->at += strcspn(text->at, "\r\n");
    text->at += *text->at == '\r';
    text->at += *text->at == '\n';
    text->line++;
}

/* "Gross X (px)" is grossx. */
static void simplify_name(const char *field, char name[FIELD_SIZE])
{
    size_t length = 0;
    for (; *field && *field != '(' && *field != '['; field++) {
        if (isalnum((unsigned char)*field)) {
            name[length++] = (char)tolower((unsigned char)*field);
        }
    }
    name[length > 2 && memcmp(name + length - 2, "px", 2) == 0 ? length - 2 : length] = '\0';
}

static int role_of(const char *name)
{
    static const struct {
        const char *name;
        int role;
    } names[] = {{"x", X},   {"col", X},          {"column", X},      {"y", Y},
                 {"row", Y}, {"grossx", GROSS_X}, {"grossy", GROSS_Y}};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        if (strcmp(name, names[i].name) == 0) {
            return names[i].role;
        }
    }
    return -1;
}

static bool is_header(cursor text, list_header *header)
{
    *header = (list_header){.columns = {-1, -1, -1, -1}};
    text.at += strspn(text.at, "# "); /* as NumPy writes it */
    for (bool has_more = true; has_more; header->column_count++) {
        char field[FIELD_SIZE], name[FIELD_SIZE];
        has_more = read_field(&text, field);
        simplify_name(field, name);
        const int role = role_of(name);
        if (role < 0 ? strncmp(name, "gross", 5) == 0 : header->columns[role] >= 0) {
            memcpy(header->doubtful, field, FIELD_SIZE);
        } else if (role >= 0) {
            header->columns[role] = header->column_count;
        }
    }
    return header->columns[X] >= 0 && header->columns[Y] >= 0;
}

/* Titles and notes may stand above it. */
static tp_status find_header(cursor *text, list_header *header, tp_error *error)
{
    enum { MAX_TITLE_LINES = 100 };
    for (; *text->at && text->line <= MAX_TITLE_LINES; next_line(text)) {
        for (const char *separator = ",;\t| "; *separator; separator++) {
            text->separator = *separator;
            if (!is_header(*text, header)) {
                continue;
            }
            return *header->doubtful
                       ? tp_fail(error, TP_ERR_FORMAT,
                                 "line %d: found the column '%s', expected one each of x, y, "
                                 "gross_x and gross_y",
                                 text->line, header->doubtful)
                       : TP_OK;
        }
    }
    return tp_fail(error, TP_ERR_FORMAT,
                   "found no line that names the columns, expected x,y or x,y,gross_x,gross_y");
}

static tp_status read_number(const cursor *text, const char *field, int role, int *value,
                             tp_error *error)
{
    static const char *const names[] = {"x", "y", "gross_x", "gross_y"};
    char *end = NULL;
    const double number = strtod(field, &end);
    const bool has_digits = end > field;
    /* A spreadsheet that separates by semicolons writes 20 as 20,0 and a thousand as 1.000. */
    const size_t mark = strcspn(field, ".,");
    const bool may_be_thousands = field[mark] && strlen(field + mark) == 4 && number != 0 &&
                                  (field[mark] == ',' || text->separator == ';');
    end += *end == ',' ? 1 + strspn(end + 1, "0") : 0;
    if (!has_digits || *end || may_be_thousands || number != floor(number) ||
        fabs(number) > TP_MAX_RASTER_SIDE) {
        return tp_fail(error, TP_ERR_FORMAT,
                       "line %d: %s is '%s', expected a whole number of pixels within +-%d%s",
                       text->line, names[role], field, TP_MAX_RASTER_SIDE,
                       may_be_thousands ? ", with no decimals or mark for thousands" : "");
    }
    *value = (int)number;
    return TP_OK;
}

static tp_status read_chip(cursor *text, const list_header *header, tp_chip *chip, tp_error *error)
{
    char fields[ROLE_COUNT][FIELD_SIZE] = {""}, other[FIELD_SIZE];
    bool has_more = true;
    for (int column = 0; has_more; column++) {
        char *field = other;
        for (int role = 0; role < ROLE_COUNT; role++) {
            field = header->columns[role] == column ? fields[role] : field;
        }
        const cursor start = *text;
        has_more = read_field(text, field);
        if (column >= header->column_count && *field) {
            return tp_fail(error, TP_ERR_FORMAT, "line %d: found more values than the %d columns",
                           text->line, header->column_count);
        }
        /* Such a field would swallow the chips after it. */
        if (!*text->at && text->line > start.line && text->at[-1] != '"') {
            return tp_fail(error, TP_ERR_FORMAT, "line %d: a quote is never closed", start.line);
        }
    }
    int *const values[] = {&chip->x, &chip->y, &chip->gross_x, &chip->gross_y};
    *chip = (tp_chip){0};
    tp_status status = TP_OK;
    for (int role = 0; status == TP_OK && role < ROLE_COUNT; role++) {
        if (role <= Y || *fields[role]) {
            status = read_number(text, fields[role], role, values[role], error);
        }
    }
    return status;
}

/* A spreadsheet's line of totals, by its first value. */
static bool is_summary(cursor text)
{
    static const char *const words[] = {"total", "totals",  "subtotal", "grandtotal",
                                        "sum",   "average", "mean"};
    char field[FIELD_SIZE], name[FIELD_SIZE];
    text.at += strspn(text.at, ",;\t| ");
    if (isdigit((unsigned char)*text.at)) {
        return false;
    }
    read_field(&text, field);
    simplify_name(field, name);
    bool is_one = false;
    for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
        is_one |= strcmp(name, words[i]) == 0;
    }
    return is_one;
}

static tp_status read_chips(cursor text, tp_chip **chips, size_t *count, tp_error *error)
{
    list_header header = {0};
    tp_status status = find_header(&text, &header, error);
    size_t capacity = 0;
    for (next_line(&text); status == TP_OK && *text.at; next_line(&text)) {
        if (*text.at == '#' || ends_line(text.at[strspn(text.at, ",;\t| \"")]) ||
            is_summary(text)) {
            continue;
        }
        if (*count == TP_MAX_CHIPS) {
            return tp_fail(error, TP_ERR_FORMAT, "expected at most %d chips", TP_MAX_CHIPS);
        }
        if (*count == capacity) {
            capacity = 2 * capacity + 256;
            tp_chip *longer = realloc(*chips, capacity * sizeof *longer);
            if (!longer) {
                return tp_out_of_memory(error);
            }
            *chips = longer;
        }
        status = read_chip(&text, &header, &(*chips)[(*count)++], error);
    }
    return status || *count ? status : tp_fail(error, TP_ERR_FORMAT, "the list has no chips");
}

tp_status tp_read_chip_list(const char *path, tp_chip **chips, size_t *count, tp_error *error)
{
    *chips = NULL;
    *count = 0;
    char *text = NULL;
    tp_status status = tp_read_text(path, MAX_LIST_BYTES, &text, error);
    if (status != TP_OK) {
        return status;
    }
    const locale_t previous = tp_enter_c_locale();
    status = read_chips((cursor){text, 1, ','}, chips, count, error);
    tp_leave_c_locale(previous);
    free(text);
    if (status != TP_OK) {
        free(*chips);
        *chips = NULL;
        *count = 0;
    }
    return tp_name_file(status, path, error);
}

tp_status tp_add_gross_offsets(const char *path, int columns, int rows, tp_chip *chips,
                               tp_error *error)
{
    const size_t count = (size_t)columns * rows;
    int32_t down_across[2];
    tp_input input;
    tp_status status = tp_input_open(path, &input, error);
    if (status == TP_OK && input.bytes != count * sizeof down_across) {
        status = tp_fail(error, TP_ERR_FORMAT,
                         "found %zu bytes, expected %zu: two int32 for each of %dx%d chips",
                         input.bytes, count * sizeof down_across, columns, rows);
    }
    for (size_t i = 0; status == TP_OK && i < count; i++) {
        status = tp_input_read(&input, down_across, sizeof down_across, error);
        if (status == TP_OK && (labs(down_across[0]) > TP_MAX_RASTER_SIDE ||
                                labs(down_across[1]) > TP_MAX_RASTER_SIDE)) {
            status = tp_fail(error, TP_ERR_FORMAT,
                             "chip %zu has (%d, %d), expected little-endian int32 within +-%d, "
                             "and not floats",
                             i, down_across[0], down_across[1], TP_MAX_RASTER_SIDE);
        }
        if (status == TP_OK) {
            chips[i].gross_y += down_across[0];
            chips[i].gross_x += down_across[1];
        }
    }
    tp_input_close(&input);
    return tp_name_file(status, path, error);
}
