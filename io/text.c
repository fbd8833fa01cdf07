#include "io/text.h"

#include <errno.h>
#include <iconv.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "io/input.h"

enum { BEGINNING_BYTES = 4096 };

/* Leaves `text` NULL if the bytes are no UTF-16. A last character that is cut short is dropped. */
static tp_status decode_utf16(char *data, size_t bytes, char **text, tp_error *error)
{
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1) {
        return tp_fail(error, TP_ERR_FORMAT, "cannot convert UTF-16: %s", strerror(errno));
    }
    size_t room = bytes / 2 * 3;
    char *decoded = calloc(room + 1, 1), *end = decoded;
    const tp_status status = decoded ? TP_OK : tp_out_of_memory(error);
    if (decoded && (iconv(converter, &data, &bytes, &end, &room) == 0 || errno == EINVAL) &&
        decoded + strlen(decoded) == end) {
        *text = decoded;
    } else {
        free(decoded);
    }
    iconv_close(converter);
    return status;
}

tp_status tp_load_text(const char *path, size_t max_bytes, size_t *file_bytes,
                       unsigned char start[TP_START_BYTES], char **text, tp_error *error)
{
    char *data = NULL;
    tp_input input;
    tp_status status = tp_input_open(path, &input, error);
    if (status != TP_OK) {
        goto cleanup;
    }
    *file_bytes = input.bytes;
    const size_t bytes = input.bytes > max_bytes ? BEGINNING_BYTES : input.bytes;
    data = calloc(bytes + TP_START_BYTES, 1);
    status = data ? tp_input_read(&input, data, bytes, error) : tp_out_of_memory(error);
    if (status != TP_OK) {
        goto cleanup;
    }
    memcpy(start, data, TP_START_BYTES);
    if (strncmp(data, "\xFF\xFE", 2) == 0 || strncmp(data, "\xFE\xFF", 2) == 0) {
        status = decode_utf16(data, bytes, text, error);
    } else if (strlen(data) == bytes) {
        const size_t mark = strncmp(data, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
        *text = memmove(data, data + mark, bytes - mark + 1);
        data = NULL;
    }
cleanup:
    free(data);
    tp_input_close(&input);
    return tp_name_file(status, path, error);
}

tp_status tp_check_text(const char *text, size_t bytes, size_t max_bytes, const char *expected,
                        tp_error *error)
{
    if (!text) {
        return tp_fail(error, TP_ERR_FORMAT, "found binary data, expected %s", expected);
    }
    if (bytes > max_bytes) {
        return tp_fail(error, TP_ERR_FORMAT, "found %zu bytes, expected at most %zu", bytes,
                       max_bytes);
    }
    return TP_OK;
}

tp_status tp_read_text(const char *path, size_t max_bytes, char **text, tp_error *error)
{
    size_t bytes = 0;
    unsigned char start[TP_START_BYTES];
    *text = NULL;
    tp_status status = tp_load_text(path, max_bytes, &bytes, start, text, error);
    if (status == TP_OK) {
        status = tp_name_file(tp_check_text(*text, bytes, max_bytes, "text", error), path, error);
    }
    if (status != TP_OK) {
        free(*text);
        *text = NULL;
    }
    return status;
}
