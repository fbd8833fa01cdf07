/* Text files in UTF-8, or in UTF-16 with a byte-order mark. They are given as UTF-8, for free(). */
#ifndef TILEPROC_IO_TEXT_H
#define TILEPROC_IO_TEXT_H

#include <stddef.h>

#include "tileproc/status.h"

enum { TP_START_BYTES = 16 };

/** Fails for a binary file, or one of over `max_bytes`. */
tp_status tp_read_text(const char *path, size_t max_bytes, char **text, tp_error *error);

/** Its first half, for a file that may be something else. `text` is left alone if the file is
 *  binary, and has only the beginning of one that is too long.
 *  @param start  The first bytes as they are, with zeros past the end of the file. */
tp_status tp_load_text(const char *path, size_t max_bytes, size_t *file_bytes,
                       unsigned char start[TP_START_BYTES], char **text, tp_error *error);

/** Its second half. The message gives the cause alone. */
tp_status tp_check_text(const char *text, size_t bytes, size_t max_bytes, const char *expected,
                        tp_error *error);

#endif
