/* The checked getters of json.h. */
#include "io/json.h"

#include <limits.h>
#include <math.h>
#include <string.h>
#include <strings.h>

#include "io/input.h"

static const char *type_name(int type)
{
    switch (type) {
    case cJSON_Number:
        return "a number";
    case cJSON_String:
        return "a string";
    case cJSON_Array:
        return "an array";
    case cJSON_Object:
        return "an object";
    case cJSON_NULL:
        return "null";
    default:
        return "true or false";
    }
}

/* Whether to go on and read `value`. */
static bool has_type(tp_json *json, const cJSON *value, int type)
{
    if (json->status != TP_OK || !value) {
        return false;
    }
    if (!(value->type & type)) {
        tp_json_fail(json, value, "found %s, expected %s", type_name(value->type), type_name(type));
        return false;
    }
    return true;
}

static int index_in_list(const char *list, const char *word,
                         int (*compare)(const char *, const char *, size_t))
{
    for (int index = 0; *list; index++) {
        const size_t length = strcspn(list, ",");
        if (strlen(word) == length && compare(list, word, length) == 0) {
            return index;
        }
        list += length + strspn(list + length, ", ");
    }
    return -1;
}

void tp_json_check_format(tp_json *json, const char *format, int newest_version)
{
    const cJSON *name = tp_json_optional(json, json->root, "format");
    if (!name) {
        tp_json_fail(json, json->root, "\"format\" is missing, expected \"%s\"", format);
    } else if (strcmp(tp_json_string(json, name), format) != 0) {
        tp_json_fail(json, name, "found \"%s\", expected \"%s\"", tp_json_string(json, name),
                     format);
    }
    const cJSON *value = tp_json_required(json, json->root, "version");
    const int version = tp_json_integer(json, value, 1, INT_MAX);
    if (version > newest_version) {
        tp_json_fail(json, value, "found %d, which needs a newer tileproc; this one reads up to %d",
                     version, newest_version);
    }
}

void tp_json_check_keys(tp_json *json, const cJSON *object, const char *keys)
{
    if (!has_type(json, object, cJSON_Object)) {
        return;
    }
    for (const cJSON *item = object->child; item && json->status == TP_OK; item = item->next) {
        if (index_in_list(keys, item->string, strncmp) < 0) {
            tp_json_fail(json, object, "unknown key \"%.80s\", expected one of %s", item->string,
                         keys);
        } else if (cJSON_GetObjectItemCaseSensitive(object, item->string) != item) {
            tp_json_fail(json, object, "\"%s\" is given twice", item->string);
        }
    }
}

const cJSON *tp_json_required(tp_json *json, const cJSON *object, const char *key)
{
    if (!has_type(json, object, cJSON_Object)) {
        return NULL;
    }
    const cJSON *value = cJSON_GetObjectItemCaseSensitive(object, key);
    if (!value) {
        tp_json_fail(json, object, "\"%s\" is missing", key);
    }
    return value;
}

const cJSON *tp_json_optional(tp_json *json, const cJSON *object, const char *key)
{
    if (!has_type(json, object, cJSON_Object)) {
        return NULL;
    }
    const cJSON *value = cJSON_GetObjectItemCaseSensitive(object, key);
    return cJSON_IsNull(value) ? NULL : value;
}

double tp_json_number(tp_json *json, const cJSON *value, double min, double max)
{
    if (!has_type(json, value, cJSON_Number)) {
        return min;
    }
    if (!isfinite(value->valuedouble)) {
        tp_json_fail(json, value, "the number overflows, expected %.10g to %.10g", min, max);
    } else if (value->valuedouble < min || value->valuedouble > max) {
        tp_json_fail(json, value, "found %.10g, expected %.10g to %.10g", value->valuedouble, min,
                     max);
    }
    return json->status == TP_OK ? value->valuedouble : min;
}

int tp_json_integer(tp_json *json, const cJSON *value, int min, int max)
{
    const double number = tp_json_number(json, value, min, max);
    if (number != floor(number)) {
        tp_json_fail(json, value, "found %.10g, expected a whole number", number);
        return min;
    }
    return (int)number;
}

double tp_json_number_or(tp_json *json, const cJSON *object, const char *key, double min,
                         double max, double fallback)
{
    const cJSON *value = tp_json_optional(json, object, key);
    return value ? tp_json_number(json, value, min, max) : fallback;
}

void tp_json_numbers(tp_json *json, const cJSON *value, int count, double min, double max,
                     double *numbers)
{
    const int found = tp_json_array(json, value, count, count);
    for (int i = 0; i < found; i++) {
        numbers[i] = tp_json_number(json, cJSON_GetArrayItem(value, i), min, max);
    }
}

int tp_json_array(tp_json *json, const cJSON *value, int min_count, int max_count)
{
    if (!has_type(json, value, cJSON_Array)) {
        return 0;
    }
    const int count = cJSON_GetArraySize(value);
    if (count >= min_count && count <= max_count) {
        return count;
    }
    const char *noun = count == 1 ? "entry" : "entries";
    if (min_count == max_count) {
        tp_json_fail(json, value, "found %d %s, expected %d", count, noun, min_count);
    } else {
        tp_json_fail(json, value, "found %d %s, expected %d to %d", count, noun, min_count,
                     max_count);
    }
    return 0;
}

bool tp_json_boolean(tp_json *json, const cJSON *value)
{
    return has_type(json, value, cJSON_True | cJSON_False) && cJSON_IsTrue(value);
}

const char *tp_json_string(tp_json *json, const cJSON *value)
{
    if (!has_type(json, value, cJSON_String)) {
        return "";
    }
    if (!*value->valuestring) {
        tp_json_fail(json, value, "the string is empty");
    }
    return value->valuestring;
}

int tp_json_choice(tp_json *json, const cJSON *value, const char *choices)
{
    const char *word = tp_json_string(json, value);
    const int index = *word ? index_in_list(choices, word, strncasecmp) : 0;
    if (index < 0) {
        tp_json_fail(json, value, "found \"%.80s\", expected one of %s", word, choices);
        return 0;
    }
    return index;
}

char *tp_json_path(tp_json *json, const cJSON *value)
{
    const char *name = tp_json_string(json, value);
    for (const char *c = name; *c; c++) {
        if ((unsigned char)*c < ' ') { /* as in "images\right.png" */
            tp_json_fail(json, value, "the path holds a control character; separate folders by /");
        }
    }
    if (json->status != TP_OK || !*name) {
        return NULL;
    }
    const char *slash = strrchr(json->path, '/');
    const int folder_length = slash && *name != '/' ? (int)(slash - json->path) + 1 : 0;
    char *path = tp_format("%.*s%s", folder_length, json->path, name);
    if (!path) {
        json->status = tp_name_file(tp_out_of_memory(json->error), json->path, json->error);
    }
    return path;
}
