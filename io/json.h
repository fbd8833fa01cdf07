/* Strict reading of JSON files. Private to the project: link the target `tileproc_json`.
 *
 * A reader keeps its first failure, as "rig.json: cameras[1].position: found a string, expected an
 * array". After one, and for a NULL value, every getter returns a harmless default, so a parser
 * reads straight through and takes its status from tp_json_close(). */
#ifndef TILEPROC_IO_JSON_H
#define TILEPROC_IO_JSON_H

#include <stdbool.h>

#include <cjson/cJSON.h>

#include "tileproc/status.h"

typedef struct tp_json {
    cJSON *root;      /**< An object, or NULL if it could not be parsed. */
    const char *path; /**< Borrowed. */
    tp_status status;
    tp_error *error;
} tp_json;

tp_json tp_json_open(const char *path, tp_error *error);

/** The same for text in memory, which messages call `name`. */
tp_json tp_json_parse(const char *name, const char *text, tp_error *error);

/** Frees the values, their strings included, and returns the first failure or TP_OK. */
tp_status tp_json_close(tp_json *json);

/** Records TP_ERR_FORMAT, with the file and the place of `value` in front of the message. */
void tp_json_fail(tp_json *json, const cJSON *value, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/** Checks the root's "format", and that its "version" is 1 to `newest_version`. */
void tp_json_check_format(tp_json *json, const char *format, int newest_version);

/** Checks for an object whose keys are all among `keys`, which are separated by ", ". */
void tp_json_check_keys(tp_json *json, const cJSON *object, const char *keys);

/** A member that must be there. */
const cJSON *tp_json_required(tp_json *json, const cJSON *object, const char *key);

/** A member, or NULL if it is absent or null. */
const cJSON *tp_json_optional(tp_json *json, const cJSON *object, const char *key);

/** The default is `min`. */
double tp_json_number(tp_json *json, const cJSON *value, double min, double max);
int tp_json_integer(tp_json *json, const cJSON *value, int min, int max);

/** An optional member's number. */
double tp_json_number_or(tp_json *json, const cJSON *object, const char *key, double min,
                         double max, double fallback);

/** An array of exactly `count` numbers. The default leaves `numbers` as they are. */
void tp_json_numbers(tp_json *json, const cJSON *value, int count, double min, double max,
                     double *numbers);

/** Checks for an array and returns its length, for cJSON_GetArrayItem(). The default is 0. */
int tp_json_array(tp_json *json, const cJSON *value, int min_count, int max_count);

/** The default is false. */
bool tp_json_boolean(tp_json *json, const cJSON *value);

/** A string that is not empty. The default is "". */
const char *tp_json_string(tp_json *json, const cJSON *value);

/** The index of a string, in any letter case, among `choices`, which are separated by ", ".
 *  The default is 0. */
int tp_json_choice(tp_json *json, const cJSON *value, const char *choices);

/** A string as a path from the JSON file's folder, for the caller to free. The default is NULL. */
char *tp_json_path(tp_json *json, const cJSON *value);

#endif
