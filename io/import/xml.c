/* XML to a tree, from expat's events. */
#include <stdlib.h>
#include <string.h>

#include <expat.h>

#include "io/import/tree.h"
#include "io/input.h"

typedef struct element {
    cJSON *node;
    size_t text_start;
} element;

typedef struct builder {
    XML_Parser parser;
    element open[TP_TREE_MAX_DEPTH + 1]; /* The first holds the top element. */
    int depth, node_count;
    char *text; /* Of the open elements, one after the other. It is never longer than the XML. */
    size_t text_length;
    tp_status status;
    tp_error *error;
} builder;

static void stop(builder *tree, tp_status status)
{
    tree->status = status;
    XML_StopParser(tree->parser, XML_FALSE);
}

static void stop_past(builder *tree, int limit, const char *what)
{
    stop(tree, tp_fail(tree->error, TP_ERR_FORMAT, "line %lu: found over %d %s",
                       XML_GetCurrentLineNumber(tree->parser), limit, what));
}

static void check_added(builder *tree, const cJSON *node)
{
    if (!node) {
        stop(tree, tp_out_of_memory(tree->error));
    } else if (++tree->node_count > TP_TREE_MAX_NODES) {
        stop_past(tree, TP_TREE_MAX_NODES, "values");
    }
}

static void start_element(void *data, const char *name, const char **attributes)
{
    builder *tree = data;
    if (tree->depth == TP_TREE_MAX_DEPTH) {
        stop_past(tree, TP_TREE_MAX_DEPTH, "levels of nesting");
        return;
    }
    cJSON *node = cJSON_AddObjectToObject(tree->open[tree->depth].node, name);
    check_added(tree, node);
    tree->open[++tree->depth] = (element){node, tree->text_length};
    for (; *attributes && tree->status == TP_OK; attributes += 2) {
        char *key = tp_format("@%s", attributes[0]);
        check_added(tree, key ? cJSON_AddStringToObject(node, key, attributes[1]) : NULL);
        free(key);
    }
}

static void add_text(void *data, const char *text, int length)
{
    builder *tree = data;
    memcpy(tree->text + tree->text_length, text, (size_t)length);
    tree->text_length += (size_t)length;
}

static void end_element(void *data, const char *name)
{
    builder *tree = data;
    if (tree->status != TP_OK) {
        return;
    }
    const element closed = tree->open[tree->depth--];
    tree->text[tree->text_length] = '\0';
    tree->text_length = closed.text_start;
    const char *text = tree->text + closed.text_start;
    if (!closed.node->child) {
        cJSON *parent = tree->open[tree->depth].node;
        cJSON_Delete(cJSON_DetachItemViaPointer(parent, closed.node));
        tree->node_count--;
        check_added(tree, cJSON_AddStringToObject(parent, name, text));
    } else if (text[strspn(text, " \t\r\n")]) {
        check_added(tree, cJSON_AddStringToObject(closed.node, "#text", text));
    }
}

/* Only there can a file declare entities or default attributes, which multiply its size. */
static void start_doctype(void *data, const char *name, const char *system_id,
                          const char *public_id, int has_internal_subset)
{
    (void)name;
    (void)system_id;
    (void)public_id;
    builder *tree = data;
    if (has_internal_subset) {
        stop(tree, tp_fail(tree->error, TP_ERR_FORMAT,
                           "line %lu: the DOCTYPE declares entities or the like, expected none",
                           XML_GetCurrentLineNumber(tree->parser)));
    }
}

static void parse(builder *tree, const char *text)
{
    XML_Parser parser = tree->parser;
    XML_SetUserData(parser, tree);
    XML_SetElementHandler(parser, start_element, end_element);
    XML_SetCharacterDataHandler(parser, add_text);
    XML_SetStartDoctypeDeclHandler(parser, start_doctype);
    if (XML_Parse(parser, text, (int)strlen(text), XML_TRUE) != XML_STATUS_OK &&
        tree->status == TP_OK) {
        tree->status =
            tp_fail(tree->error, TP_ERR_FORMAT, "line %lu, column %lu: not valid XML: %s",
                    XML_GetCurrentLineNumber(parser), XML_GetCurrentColumnNumber(parser) + 1,
                    XML_ErrorString(XML_GetErrorCode(parser)));
    }
}

tp_status tp_parse_xml(const char *text, cJSON **root, tp_error *error)
{
    cJSON *holder = cJSON_CreateObject();
    builder tree = {.parser = XML_ParserCreate("UTF-8"),
                    .open = {{holder, 0}},
                    .text = malloc(strlen(text) + 1),
                    .error = error};
    if (holder && tree.parser && tree.text) {
        parse(&tree, text);
    } else {
        tree.status = tp_out_of_memory(error);
    }
    *root = tree.status == TP_OK ? cJSON_DetachItemFromArray(holder, 0) : NULL;
    cJSON_Delete(holder);
    XML_ParserFree(tree.parser);
    free(tree.text);
    return tree.status;
}
