/* YAML to a tree, from libyaml's events. */
#include <stdlib.h>
#include <string.h>

#include <yaml.h>

#include "io/import/tree.h"
#include "io/input.h"

/* An alias may repeat a long string, so the text is limited as well as the nodes. */
enum { MAX_ANCHORS = 256, MAX_TEXT_BYTES = 32 << 20 };

typedef struct anchor {
    char *name;
    const cJSON *node;
} anchor;

typedef struct builder {
    const char *text;
    yaml_parser_t parser;
    anchor anchors[MAX_ANCHORS];
    int anchor_count;
    size_t node_count, text_bytes;
    tp_error *error;
} builder;

static bool is_indented_by_tab(const char *text, size_t line)
{
    for (; line > 0 && strchr(text, '\n'); line--) {
        text = strchr(text, '\n') + 1;
    }
    return text[strspn(text, " ")] == '\t';
}

static tp_status next_event(builder *tree, yaml_event_t *event)
{
    const yaml_parser_t *parser = &tree->parser;
    if (yaml_parser_parse(&tree->parser, event)) {
        return TP_OK;
    }
    if (parser->error == YAML_MEMORY_ERROR) {
        return tp_out_of_memory(tree->error);
    }
    if (parser->error == YAML_READER_ERROR) {
        return tp_fail(tree->error, TP_ERR_FORMAT, "byte %zu: %s, expected text in UTF-8",
                       parser->problem_offset, parser->problem);
    }
    const yaml_mark_t *place = &parser->problem_mark;
    return tp_fail(tree->error, TP_ERR_FORMAT, "line %zu, column %zu: not valid YAML: %s",
                   place->line + 1, place->column + 1,
                   is_indented_by_tab(tree->text, place->line) ? "found a tab, expected spaces"
                                                               : parser->problem);
}

static tp_status fail_here(const builder *tree, const char *cause, int limit)
{
    return tp_fail(tree->error, TP_ERR_FORMAT, "line %zu: found over %d %s",
                   tree->parser.mark.line + 1, limit, cause);
}

/* Gives `node` to `parent`, within the limits; frees it otherwise. */
static tp_status attach(builder *tree, cJSON *parent, const char *key, cJSON *node, int depth)
{
    if (!(key ? cJSON_AddItemToObject(parent, key, node) : cJSON_AddItemToArray(parent, node))) {
        cJSON_Delete(node);
        return tp_out_of_memory(tree->error);
    }
    tree->text_bytes += (key ? strlen(key) : 0) + strlen(tp_tree_text(node));
    if (tree->text_bytes > MAX_TEXT_BYTES) {
        return fail_here(tree, "bytes, counting what the aliases repeat", MAX_TEXT_BYTES);
    }
    if (++tree->node_count > TP_TREE_MAX_NODES) {
        return fail_here(tree, "values, counting what the aliases repeat", TP_TREE_MAX_NODES);
    }
    return depth > TP_TREE_MAX_DEPTH ? fail_here(tree, "levels of nesting", TP_TREE_MAX_DEPTH)
                                     : TP_OK;
}

static tp_status attach_copy(builder *tree, cJSON *parent, const char *key, const cJSON *original,
                             int depth)
{
    cJSON *copy = cJSON_Duplicate(original, false);
    tp_status status = attach(tree, parent, key, copy, depth);
    for (const cJSON *child = original->child; child && status == TP_OK; child = child->next) {
        status = attach_copy(tree, copy, cJSON_IsObject(original) ? child->string : NULL, child,
                             depth + 1);
    }
    return status;
}

static tp_status read_alias(builder *tree, const yaml_event_t *event, cJSON *parent,
                            const char *key, int depth)
{
    const char *name = (const char *)event->data.alias.anchor;
    for (int i = tree->anchor_count; i-- > 0;) {
        if (strcmp(tree->anchors[i].name, name) == 0) {
            return attach_copy(tree, parent, key, tree->anchors[i].node, depth);
        }
    }
    return tp_fail(tree->error, TP_ERR_FORMAT, "line %zu: the alias *%.40s has no anchor before it",
                   event->start_mark.line + 1, name);
}

/* A node is remembered once it is complete, so none can contain itself. */
static tp_status remember(builder *tree, const yaml_char_t *name, const cJSON *node)
{
    if (tree->anchor_count == MAX_ANCHORS) {
        return fail_here(tree, "anchors", MAX_ANCHORS);
    }
    char *copy = strdup((const char *)name);
    tree->anchors[tree->anchor_count++] = (anchor){copy, node};
    return copy ? TP_OK : tp_out_of_memory(tree->error);
}

static tp_status read_children(builder *tree, cJSON *parent, int depth);

static tp_status read_value(builder *tree, const yaml_event_t *event, cJSON *parent,
                            const char *key, int depth)
{
    if (event->type == YAML_ALIAS_EVENT) {
        return read_alias(tree, event, parent, key, depth);
    }
    const bool is_scalar = event->type == YAML_SCALAR_EVENT;
    const bool is_list = event->type == YAML_SEQUENCE_START_EVENT;
    cJSON *node = is_scalar ? cJSON_CreateString((const char *)event->data.scalar.value)
                  : is_list ? cJSON_CreateArray()
                            : cJSON_CreateObject();
    const yaml_char_t *name = is_scalar ? event->data.scalar.anchor
                              : is_list ? event->data.sequence_start.anchor
                                        : event->data.mapping_start.anchor;
    tp_status status = attach(tree, parent, key, node, depth);
    if (status == TP_OK && !is_scalar) {
        status = read_children(tree, node, depth + 1);
    }
    return status == TP_OK && name ? remember(tree, name, node) : status;
}

static tp_status read_member(builder *tree, const yaml_event_t *key, cJSON *parent, int depth)
{
    if (key->type != YAML_SCALAR_EVENT) {
        return tp_fail(tree->error, TP_ERR_FORMAT, "line %zu: expected a plain key",
                       key->start_mark.line + 1);
    }
    yaml_event_t value;
    tp_status status = next_event(tree, &value);
    if (status == TP_OK) {
        status = read_value(tree, &value, parent, (const char *)key->data.scalar.value, depth);
    }
    yaml_event_delete(&value);
    return status;
}

static tp_status read_children(builder *tree, cJSON *parent, int depth)
{
    tp_status status = TP_OK;
    for (bool is_open = true; is_open && status == TP_OK;) {
        yaml_event_t event;
        status = next_event(tree, &event);
        is_open = event.type != YAML_SEQUENCE_END_EVENT && event.type != YAML_MAPPING_END_EVENT;
        if (status == TP_OK && is_open) {
            status = cJSON_IsObject(parent) ? read_member(tree, &event, parent, depth)
                                            : read_value(tree, &event, parent, NULL, depth);
        }
        yaml_event_delete(&event);
    }
    return status;
}

static tp_status read_documents(builder *tree, cJSON *root)
{
    tp_status status = TP_OK;
    for (bool is_open = true; is_open && status == TP_OK;) {
        yaml_event_t event;
        status = next_event(tree, &event);
        is_open = event.type != YAML_STREAM_END_EVENT;
        if (event.type == YAML_MAPPING_START_EVENT) {
            status = read_children(tree, root, 1);
        } else if (event.type == YAML_SEQUENCE_START_EVENT ||
                   (event.type == YAML_SCALAR_EVENT && event.data.scalar.length > 0)) {
            status = tp_fail(tree->error, TP_ERR_FORMAT,
                             "line %zu: found no calibration, which in YAML starts with 'key:'",
                             event.start_mark.line + 1);
        }
        yaml_event_delete(&event);
    }
    return status;
}

/* OpenCV's "%YAML:1.0" is no YAML, and no directive matters here, so they become comments. It also
 * takes "data:[" without a space. Returns a new string, or NULL if memory runs out. */
static char *as_standard_yaml(const char *text)
{
    char *copy = calloc(strlen(text) / 2 * 3 + 2, 1), *end = copy;
    bool starts_line = true;
    for (const char *letter = text; copy && *letter; letter++) {
        *end++ = starts_line && *letter == '%' ? '#' : *letter;
        if (letter[0] == ':' && letter[1] == '[') {
            *end++ = ' ';
        }
        starts_line = *letter == '\n' || *letter == '\r' || (starts_line && *letter == ' ');
    }
    return copy;
}

tp_status tp_parse_yaml(const char *text, cJSON **root, tp_error *error)
{
    builder tree = {.text = text, .error = error};
    char *copy = as_standard_yaml(text);
    *root = cJSON_CreateObject();
    tp_status status = TP_OK;
    if (copy && *root && yaml_parser_initialize(&tree.parser)) {
        yaml_parser_set_input_string(&tree.parser, (const unsigned char *)copy, strlen(copy));
        status = read_documents(&tree, *root);
        yaml_parser_delete(&tree.parser);
    } else {
        status = tp_out_of_memory(error);
    }
    for (int i = 0; i < tree.anchor_count; i++) {
        free(tree.anchors[i].name);
    }
    free(copy);
    if (status != TP_OK) {
        cJSON_Delete(*root);
        *root = NULL;
    }
    return status;
}
