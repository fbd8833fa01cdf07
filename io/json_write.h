/* Writing the project's own JSON files. */
#ifndef TILEPROC_IO_JSON_WRITE_H
#define TILEPROC_IO_JSON_WRITE_H

#include <stdbool.h>
#include <stdio.h>

#include <cjson/cJSON.h>

#include "tileproc/io/folder.h"

#define TP_REPLACEMENT_CHARACTER "\xEF\xBF\xBD"

/** The bytes in the character at `text`, or 0 if they are not well-formed UTF-8 (RFC 3629). */
int tp_utf8_length(const char *text);

/** An object with "format" and "version"; NULL if memory runs out. */
cJSON *tp_json_create(const char *format, int version);

/* These accept a NULL parent, and return false if memory runs out. */
bool tp_json_add_pair(cJSON *object, const char *key, float first, float second);
bool tp_json_add_numbers(cJSON *object, const char *key, const double *numbers, int count);
bool tp_json_add_unless_zero(cJSON *object, const char *key, double number);
bool tp_json_add_optional_string(cJSON *object, const char *key, const char *text);
/** The same for text that names no file, so that bytes which are not UTF-8 may be replaced. */
bool tp_json_add_label(cJSON *object, const char *key, const char *text);

/** The text of a tree, for free(); NULL if memory runs out. Numbers read back exactly. */
char *tp_json_print(const cJSON *root, bool indented);

/** Writes a tree, unless memory ran out before it was `complete`, and frees it. */
tp_status tp_json_encode(FILE *stream, cJSON *root, bool complete, tp_error *error);

#endif
