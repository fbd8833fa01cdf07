/* What the fuzz targets share. The readers take paths, so an input becomes files in a folder that
 * the process has to itself. A failure of the test's own plumbing aborts. */
#ifndef TILEPROC_TESTS_FUZZ_FUZZ_H
#define TILEPROC_TESTS_FUZZ_FUZZ_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "tileproc/status.h"

/** What stands between the files of one input. */
#define FUZZ_SEPARATOR "\n--next file--\n"

/** Each target defines this, and returns 0. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/** It holds what earlier inputs left, but for the names that are written again. */
const char *fuzz_folder(void);

/** Writes a file in the folder, and returns its path, which stays valid. `name` may have folders
 *  in it, and must be one of at most 256 that the target ever uses. */
const char *fuzz_file(const char *name, const uint8_t *data, size_t size);

/** Splits the input at FUZZ_SEPARATOR, and writes piece i as names[i]. Where that piece is empty or
 *  missing, there is no such file.
 *  @param paths  [count], optional: receives the paths of the files that there are.
 *  @return Their number. */
int fuzz_files(const char *const *names, int count, const uint8_t *data, size_t size,
               const char **paths);

/** Whether a call succeeded. Aborts if it failed without a message of one line. */
bool fuzz_succeeded(tp_status status, const tp_error *error);

/** Aborts, with the message, unless a call succeeded. */
void fuzz_require(tp_status status, const tp_error *error);

#endif
