/* What every reader shares. */
#ifndef TILEPROC_IO_INPUT_H
#define TILEPROC_IO_INPUT_H

#include <stdio.h>

#include "tileproc/status.h"

typedef struct tp_input {
    FILE *stream;
    size_t bytes;
} tp_input;

/** Opens a regular file that is not empty. The message gives the cause alone. */
tp_status tp_input_open(const char *path, tp_input *input, tp_error *error);

/** Reads exactly `bytes`. The message gives the cause alone. */
tp_status tp_input_read(const tp_input *input, void *data, size_t bytes, tp_error *error);

/** Accepts one that failed to open. */
void tp_input_close(tp_input *input);

/** Puts `path` in front of a failure's message, and returns `status`. */
static inline tp_status tp_name_file(tp_status status, const char *path, tp_error *error)
{
    if (status != TP_OK && error) {
        tp_fail(error, status, "%s: %s", path, error->message);
    }
    return status;
}

static inline tp_status tp_out_of_memory(tp_error *error)
{
    tp_fail(error, TP_ERR_MEMORY, "out of memory");
    return TP_ERR_MEMORY;
}

/** printf() to a new string; NULL if memory runs out. */
char *tp_format(const char *format, ...) __attribute__((format(printf, 1, 2)));

/** What goes between a folder's path and a name in it. */
const char *tp_separator(const char *folder);

#endif
