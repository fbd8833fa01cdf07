/* The files of a calibration, opened far enough to tell their format. */
#ifndef TILEPROC_IO_IMPORT_SOURCE_H
#define TILEPROC_IO_IMPORT_SOURCE_H

#include "io/import/tree.h"
#include "io/text.h"

enum { TP_MAX_SOURCES = 128, TP_MAX_SOURCE_BYTES = 16 << 20 };

typedef struct tp_source {
    char *path;
    bool is_from_folder; /**< The user did not name it, so it may be no calibration at all. */
    size_t bytes;
    unsigned char start[TP_START_BYTES]; /**< Zeros past the end of the file. */
    /** As UTF-8, or NULL if the file is binary. Past TP_MAX_SOURCE_BYTES, only its beginning. */
    char *text;
    tp_json tree;   /**< Of YAML, JSON or XML. Its root is NULL for anything else. */
    tp_error fault; /**< Why it is. */
} tp_source;

/** Puts the paths in `sources`, and for a folder those of the calibration in it.
 *  @param sources  [TP_MAX_SOURCES], all zeros. Close the first `count`, even after a failure. */
tp_status tp_list_sources(const char *const *paths, int path_count, tp_source *sources, int *count,
                          tp_error *error);

/** Fails only if the file cannot be read. The tree's later failures go to `error` too. */
tp_status tp_source_open(tp_source *source, tp_error *error);

/** Makes `text` the whole of a text file, if it has at most `max_bytes`. */
tp_status tp_source_read_all(tp_source *source, size_t max_bytes, tp_error *error);

/** Makes `tree` that of tp_parse_pairs(). */
tp_status tp_source_parse_pairs(tp_source *source, char sign, tp_error *error);

void tp_source_close(tp_source *source);

/** The path without its folders. */
const char *tp_source_name(const tp_source *source);
const char *tp_file_name(const char *path);

#endif
