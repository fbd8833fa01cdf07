/* The lines and words of COLMAP's text files. As in a tree, the first failure is kept. */
#ifndef TILEPROC_IO_IMPORT_COLMAP_LINES_H
#define TILEPROC_IO_IMPORT_COLMAP_LINES_H

#include "io/import/source.h"
#include "tileproc/geometry.h"

typedef enum tp_colmap_file {
    TP_COLMAP_CAMERAS,
    TP_COLMAP_RIGS,
    TP_COLMAP_FRAMES,
    TP_COLMAP_IMAGES,
    TP_COLMAP_POINTS,
    TP_COLMAP_OTHER,
} tp_colmap_file;

typedef struct tp_span {
    const char *start;
    int length;
} tp_span;

typedef struct tp_colmap_lines {
    const char *path;
    const char *at, *end; /**< What is left of the line. */
    int number;
    tp_status status;
    tp_error *error;
} tp_colmap_lines;

/** By its heading, or else by its first line of data. */
tp_colmap_file tp_colmap_file_of(const tp_source *source);

tp_colmap_lines tp_colmap_open(const tp_source *source, tp_error *error);

/** Moves to the next line that is neither blank nor a comment. False at the end, or after a
 * failure.
 */
bool tp_colmap_next_line(tp_colmap_lines *lines);

void tp_colmap_fail(tp_colmap_lines *lines, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/** Empty at the end of the line. */
tp_span tp_colmap_word(tp_colmap_lines *lines);

/** The rest of the line, without the spaces around it. */
tp_span tp_colmap_rest(tp_colmap_lines *lines);

bool tp_span_is(tp_span span, const char *text);

/** Whether the rest of the line is triples of numbers, as an image's points are. */
bool tp_colmap_is_points(tp_colmap_lines lines);

/* `what` names the field for a message. The default is 0. */
double tp_colmap_number(tp_colmap_lines *lines, const char *what);
int tp_colmap_integer(tp_colmap_lines *lines, const char *what);

/** Reads QW QX QY QZ TX TY TZ, which are a_from_b, and returns b_from_a. */
tp_pose tp_colmap_inverse_pose(tp_colmap_lines *lines);

#endif
