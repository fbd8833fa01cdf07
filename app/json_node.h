/* Building a JSON tree, with one check for memory at the end. */
#ifndef APP_JSON_NODE_H
#define APP_JSON_NODE_H

#include <stdbool.h>

#include <cjson/cJSON.h>

#include "app/input/warnings.h"
#include "tileproc/context.h"
#include "tileproc/io/folder.h"

/** A place in a tree. cJSON accepts NULL everywhere, so running out of memory is noted once. */
typedef struct node {
    cJSON *json;
    bool *failed;
} node;

/** `key` is static text, or NULL in an array. */
node add(node parent, const char *key, cJSON *value);

/** NULL becomes null. */
void add_text(node parent, const char *key, const char *text);

void add_integer(node parent, const char *key, int value);

/** NaN becomes null. */
void add_number(node parent, const char *key, double value);

/** With the fewest digits that read back as the same float. NaN becomes null. */
void add_float(node parent, const char *key, float value);

void add_floats(node parent, const char *key, const float *values, int count);

/* What every report.json has. */
void add_heading(node root, const char *format, const tp_context *ctx);
void add_warnings(node root, const input_warnings *warnings);
void add_times(node root, const char *const *stages, const double *stage_ms, int count);

/** Writes the tree, unless memory ran out, and frees it. */
tp_status write_tree(node root, tp_folder *folder, const char *name, tp_error *error);

#endif
