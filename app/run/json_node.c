#include "app/run/json_node.h"

#include "tileproc/io.h"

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

void add_integer(node parent, const char *key, int value)
{
    add(parent, key, cJSON_CreateNumber(value));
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
