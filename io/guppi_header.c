#include "io/guppi_header.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "io/c_locale.h"
#include "io/recording_state.h"

enum { CARD_BYTES = 80, KEY_BYTES = 8, MAX_CARDS = 8192, SECTOR_BYTES = 512 };

static const char *const key_names[TP_GUPPI_KEY_COUNT] = {
    "BLOCSIZE", "OBSNCHAN", "NPOL",  "NBITS",    "NANTS",    "PIPERBLK",
    "DIRECTIO", "PKTIDX",   "OBSBW", "OVERLAP",  "PKTSIZE",  "PKTSTART",
    "OBSFREQ",  "CHAN_BW",  "TBIN",  "STT_IMJD", "STT_SMJD", "STT_OFFS"};

/* Samples that would be misread. */
static const struct {
    const char *key, *value, *meaning;
} refused[] = {
    {"PKTFMT", "SIMPLE", "samples in order of time first, expected one channel after another"},
    {"PKTFMT", "VDIF", "unsigned samples, expected signed ones"},
    {"DATATYPE", "FLOAT", "floating-point samples, expected integers"},
};

static bool is_text(const char *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (bytes[i] < ' ' || bytes[i] > '~') {
            return false;
        }
    }
    return true;
}

static bool read_card_at(const tp_input *input, size_t at, char *card)
{
    return fseeko(input->stream, (off_t)at, SEEK_SET) == 0 &&
           fread(card, CARD_BYTES, 1, input->stream) == 1;
}

bool tp_guppi_starts_at(const tp_input *input, size_t at)
{
    char card[CARD_BYTES];
    return read_card_at(input, at, card) && card[0] >= 'A' && card[0] <= 'Z' &&
           card[KEY_BYTES] == '=' && is_text(card, CARD_BYTES);
}

/* Cuts the value out of what follows the equals sign: no quotes, comment or outer spaces. */
static char *cut_value(char *text)
{
    text += strspn(text, " ");
    const bool is_quoted = *text == '\'' || *text == '"';
    text += is_quoted;
    text += strspn(text, " ");
    size_t length = strcspn(text, is_quoted ? "'\"" : "/");
    while (length > 0 && isspace((unsigned char)text[length - 1])) {
        length--;
    }
    text[length] = '\0';
    for (size_t i = 0; i < length; i++) {
        text[i] = is_text(text + i, 1) ? text[i] : '?';
    }
    return text;
}

static long double parse_number(const char *value)
{
    char text[CARD_BYTES], *end = NULL;
    snprintf(text, sizeof text, "%s", value);
    char *fortran_exponent = strpbrk(text, "Dd");
    if (fortran_exponent) {
        *fortran_exponent = 'E';
    }
    const long double number = strtold(text, &end);
    return end != text && *end == '\0' && fabsl(number) < 0x1p62L ? number : NAN;
}

static tp_status take_value(const char *key, const char *value, tp_guppi_header *header,
                            tp_error *error)
{
    for (size_t i = 0; i < sizeof refused / sizeof *refused; i++) {
        if (strcmp(key, refused[i].key) == 0 && strcasecmp(value, refused[i].value) == 0) {
            return tp_fail(error, TP_ERR_FORMAT, "%s is '%s', which means %s", key, value,
                           refused[i].meaning);
        }
    }
    for (int i = 0; i < TP_GUPPI_KEY_COUNT; i++) {
        if (strcmp(key, key_names[i]) != 0 || !isnan(header->values[i])) {
            continue;
        }
        const long double number = header->values[i] = parse_number(value);
        if (i < TP_GUPPI_OBSBW ? number != floorl(number) : i == TP_GUPPI_OBSBW && isnan(number)) {
            return tp_fail(error, TP_ERR_FORMAT, "%s is '%s', expected a %snumber", key, value,
                           i < TP_GUPPI_OBSBW ? "whole " : "");
        }
    }
    return TP_OK;
}

/* Leaves `data_at` just after END. */
static tp_status read_cards(const tp_input *input, size_t at, tp_guppi_header *header,
                            tp_error *error)
{
    tp_status status = TP_OK;
    for (int i = 0; status == TP_OK && i < MAX_CARDS; i++) {
        char card[CARD_BYTES + 1] = "";
        if (i ? fread(card, CARD_BYTES, 1, input->stream) != 1 : !read_card_at(input, at, card)) {
            return tp_fail(error, TP_ERR_FORMAT,
                           "the file is truncated: it ends %zu bytes into the header",
                           input->bytes - at);
        }
        const bool has_value = card[KEY_BYTES] == '=';
        if (!is_text(card, KEY_BYTES) && strcmp(card, "END") != 0) {
            return tp_fail(error, TP_ERR_FORMAT, "found binary data, expected %s",
                           i ? "more cards of 80 characters, up to END"
                             : "a GUPPI RAW header; a flat file needs its number of channels");
        }
        card[KEY_BYTES] = '\0';
        card[strcspn(card, " ")] = '\0';
        if (strcmp(card, "END") == 0) {
            header->data_at = at + (size_t)(i + 1) * CARD_BYTES;
            return TP_OK;
        }
        status = has_value ? take_value(card, cut_value(card + KEY_BYTES + 1), header, error) : 0;
    }
    return status ? status
                  : tp_fail(error, TP_ERR_FORMAT, "found no END in %d cards", (int)MAX_CARDS);
}

static tp_status refuse_value(const tp_guppi_header *header, tp_guppi_key key, const char *expected,
                              tp_error *error)
{
    if (isnan(header->values[key])) {
        return tp_fail(error, TP_ERR_FORMAT, "the header has no %s", key_names[key]);
    }
    return tp_fail(error, TP_ERR_FORMAT, "%s is %.0Lf, expected %s", key_names[key],
                   header->values[key], expected);
}

static tp_status find_layout(tp_guppi_header *header, tp_error *error)
{
    long double *values = header->values;
    static const int defaults[][2] = {
        {TP_GUPPI_NBITS, 8}, {TP_GUPPI_NANTS, 1}, {TP_GUPPI_PIPERBLK, 0}, {TP_GUPPI_DIRECTIO, 0}};
    for (size_t i = 0; i < sizeof defaults / sizeof *defaults; i++) {
        long double *value = &values[defaults[i][0]];
        *value = isnan(*value) || *value == 0 ? defaults[i][1] : *value;
    }
    values[TP_GUPPI_NPOL] = values[TP_GUPPI_NPOL] == 4 ? 2 : values[TP_GUPPI_NPOL];

    const long double channels = values[TP_GUPPI_OBSNCHAN], bits = values[TP_GUPPI_NBITS];
    if (!(values[TP_GUPPI_BLOCSIZE] >= 1 && values[TP_GUPPI_BLOCSIZE] <= 0x1p40L)) {
        return refuse_value(header, TP_GUPPI_BLOCSIZE, "1 to 2^40", error);
    }
    if (!(channels >= 1 && channels <= TP_MAX_COARSE_CHANNELS)) {
        return refuse_value(header, TP_GUPPI_OBSNCHAN, "1 to 2^20", error);
    }
    if (values[TP_GUPPI_NPOL] != 1 && values[TP_GUPPI_NPOL] != 2) {
        return refuse_value(header, TP_GUPPI_NPOL, "1, 2 or 4", error);
    }
    if (bits != 4 && bits != 8 && bits != 16) {
        return refuse_value(header, TP_GUPPI_NBITS, "4, 8 or 16", error);
    }
    if (values[TP_GUPPI_NANTS] < 1 || fmodl(channels, values[TP_GUPPI_NANTS]) != 0) {
        return refuse_value(header, TP_GUPPI_NANTS, "a divisor of OBSNCHAN", error);
    }
    if (values[TP_GUPPI_PIPERBLK] < 0) {
        return refuse_value(header, TP_GUPPI_PIPERBLK, "a positive step", error);
    }
    header->layout = (tp_block_layout){(int)channels, (int)values[TP_GUPPI_NPOL], (int)bits};
    const size_t bytes = (size_t)values[TP_GUPPI_BLOCSIZE], unit = tp_time_bytes(&header->layout);
    header->layout.samples = (int64_t)(bytes / unit);
    if (bytes % unit != 0) {
        return tp_fail(error, TP_ERR_FORMAT,
                       "BLOCSIZE is %zu, expected a multiple of %zu, which OBSNCHAN, NPOL and "
                       "NBITS make the bytes of one time",
                       bytes, unit);
    }
    return TP_OK;
}

static size_t padding(const tp_guppi_header *header, size_t bytes)
{
    return header->values[TP_GUPPI_DIRECTIO] != 0 ? -bytes % SECTOR_BYTES : 0;
}

tp_status tp_guppi_read_header(const tp_input *input, size_t at, tp_guppi_header *header,
                               tp_error *error)
{
    for (int i = 0; i < TP_GUPPI_KEY_COUNT; i++) {
        header->values[i] = NAN;
    }
    const locale_t locale = tp_enter_c_locale();
    tp_status status = read_cards(input, at, header, error);
    tp_leave_c_locale(locale);
    status = status ? status : find_layout(header, error);
    if (status != TP_OK) {
        return status;
    }
    const size_t bytes = (size_t)header->values[TP_GUPPI_BLOCSIZE];
    header->data_at += padding(header, header->data_at - at);
    header->next_at = header->data_at + bytes;
    /* Direct I/O pads the data too, but programs that only imitate it may not. */
    if (padding(header, bytes) > 0 && !tp_guppi_starts_at(input, header->next_at)) {
        header->next_at += padding(header, bytes);
    }
    return TP_OK;
}

tp_status tp_guppi_compare(const tp_guppi_header *first, const tp_guppi_header *later,
                           tp_error *error)
{
    const long double *was = first->values, *is = later->values;
    for (int i = 0; i <= TP_GUPPI_OBSBW; i++) {
        const bool differs = i == TP_GUPPI_OBSBW ? (was[i] < 0) != (is[i] < 0)
                                                 : i < TP_GUPPI_DIRECTIO && was[i] != is[i];
        if (differs) {
            return tp_fail(error, TP_ERR_FORMAT, "%s changes from %.15Lg to %.15Lg", key_names[i],
                           was[i], is[i]);
        }
    }
    return TP_OK;
}
