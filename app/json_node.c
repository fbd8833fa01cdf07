#include "app/json_node.h"

#include <math.h>

enum { REPORT_VERSION = 1 };

node add(node parent, const char *key, cJSON *value)
{
    const bool added = key ? cJSON_AddItemToObjectCS(parent.json, key, value)
                           : cJSON_AddItemToArray(parent.json, value);
    if (!added) {
        cJSON_Delete(value);
        *parent.failed = true;
    }
    return (node){added ? value : NULL, parent.failed};
}

void add_text(node parent, const char *key, const char *text)
{
    add(parent, key, text ? cJSON_CreateString(text) : cJSON_CreateNull());
}

void add_number(node parent, const char *key, double value)
{
    add(parent, key, cJSON_CreateNumber(value));
}

void add_integer(node parent, const char *key, int value)
{
    add_number(parent, key, value);
}

void add_float(node parent, const char *key, float value)
{
    add(parent, key, cJSON_CreateNumber(tp_json_shortest(value)));
}

void add_floats(node parent, const char *key, const float *values, int count)
{
    const node list = add(parent, key, cJSON_CreateArray());
    for (int i = 0; i < count; i++) {
        add_float(list, NULL, values[i]);
    }
}

void add_heading(node root, const char *format, const tp_context *ctx)
{
    add_text(root, "format", format);
    add_integer(root, "version", REPORT_VERSION);
    add_text(root, "tileproc_version", tp_version());
    add_text(root, "backend", tp_context_backend(ctx) == TP_BACKEND_CUDA ? "cuda" : "cpu");
    add_text(root, "device", tp_context_device(ctx));
}

void add_warnings(node root, const input_warnings *warnings)
{
    const node lines = add(root, "warnings", cJSON_CreateArray());
    for (int i = 0; i < warnings->count; i++) {
        add_text(lines, NULL, warnings->lines[i].message);
    }
}

void add_times(node root, const char *const *stages, const double *stage_ms, int count)
{
    const node times = add(root, "times_ms", cJSON_CreateObject());
    for (int i = 0; i < count; i++) {
        add_float(times, stages[i], round(stage_ms[i] * 100) / 100);
    }
}

tp_status write_tree(node root, tp_folder *folder, const char *name, tp_error *error)
{
    char *text = *root.failed ? NULL : cJSON_Print(root.json);
    const tp_status status = text ? tp_write_json(folder, name, text, error)
                                  : tp_fail(error, TP_ERR_MEMORY, "%s: out of memory", name);
    cJSON_free(text);
    cJSON_Delete(root.json);
    return status;
}
