#include "io/import/tree.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/input.h"

static char *trim(char *text)
{
    text += strspn(text, " \t");
    for (size_t length = strlen(text); length && isblank((unsigned char)text[length - 1]);) {
        text[--length] = '\0';
    }
    return text;
}

tp_status tp_parse_pairs(const char *text, char sign, cJSON **root, tp_error *error)
{
    char *copy = strdup(text), *rest = NULL;
    *root = cJSON_CreateObject();
    tp_status status = copy && *root ? TP_OK : tp_out_of_memory(error);
    int count = 0;
    for (char *line = copy ? strtok_r(copy, "\r\n", &rest) : NULL; line && status == TP_OK;
         line = strtok_r(NULL, "\r\n", &rest)) {
        char *middle = strchr(line, sign);
        if (!middle) {
            continue;
        }
        *middle = '\0';
        if (++count > TP_TREE_MAX_NODES) {
            status = tp_fail(error, TP_ERR_FORMAT, "expected at most %d lines", TP_TREE_MAX_NODES);
        } else if (!cJSON_AddStringToObject(*root, trim(line), trim(middle + 1))) {
            status = tp_out_of_memory(error);
        }
    }
    free(copy);
    if (status != TP_OK) {
        cJSON_Delete(*root);
        *root = NULL;
    }
    return status;
}

const char *tp_tree_text(const cJSON *node)
{
    const char *text = cJSON_GetStringValue(
        cJSON_IsObject(node) ? cJSON_GetObjectItemCaseSensitive(node, "#text") : node);
    return text ? text : "";
}

/* cJSON_Compare() takes exponential time on nested objects. */
bool tp_tree_is_same(const cJSON *a, const cJSON *b)
{
    if (strcmp(tp_tree_text(a), tp_tree_text(b)) != 0) {
        return false;
    }
    for (a = a->child, b = b->child; a && b && tp_tree_is_same(a, b);) {
        a = a->next;
        b = b->next;
    }
    return !a && !b;
}

const cJSON *tp_tree_optional(tp_json *tree, const cJSON *object, const char *key)
{
    const cJSON *found =
        cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, key) : NULL;
    for (const cJSON *other = found ? found->next : NULL; other; other = other->next) {
        if (strcmp(other->string, key) == 0 && !tp_tree_is_same(found, other)) {
            tp_json_fail(tree, other, "given twice, with different values");
            return NULL;
        }
    }
    return found;
}

const cJSON *tp_tree_required(tp_json *tree, const cJSON *object, const char *key)
{
    const cJSON *found = tp_tree_optional(tree, object, key);
    if (!found) {
        tp_json_fail(tree, object, "found no %s", key);
    }
    return found;
}

typedef struct number_list {
    double *numbers;
    int count, max_count; /* The count goes on past the most that are stored. */
} number_list;

/* A comma separates only before a space: 0,5 is a decimal comma, and must not become 0 and 5. */
static size_t separator_length(const char *text)
{
    size_t length = 0;
    while (text[length] && (strchr(" \t\r\n[]();", text[length]) ||
                            (text[length] == ',' && isspace((unsigned char)text[length + 1])))) {
        length++;
    }
    return length;
}

static void add_words(tp_json *tree, const cJSON *node, number_list *list)
{
    const char *word = tp_tree_text(node);
    for (word += separator_length(word); *word; word += separator_length(word)) {
        char *end = NULL;
        const double number = strtod(word, &end);
        if (end == word || (*end && !separator_length(end)) || !isfinite(number)) {
            const size_t length = strcspn(word, " \t\r\n");
            tp_json_fail(tree, node, "found '%.*s', expected a finite number%s",
                         length < 40 ? (int)length : 40, word,
                         *end == ',' ? " with a decimal point" : "");
            return;
        }
        if (list->count < list->max_count) {
            list->numbers[list->count] = number;
        }
        list->count++;
        word = end;
    }
}

static void add_numbers(tp_json *tree, const cJSON *node, number_list *list)
{
    const cJSON *data = tp_tree_optional(tree, node, "data");
    if (data) {
        add_numbers(tree, data, list);
    } else if (cJSON_IsArray(node)) {
        for (const cJSON *item = node->child; item && tree->status == TP_OK; item = item->next) {
            add_numbers(tree, item, list);
        }
    } else if (cJSON_IsObject(node) && !*tp_tree_text(node)) {
        tp_json_fail(tree, node, "found a mapping without 'data', expected numbers");
    } else {
        add_words(tree, node, list);
    }
}

static int read_list(tp_json *tree, const cJSON *node, int min_count, number_list list)
{
    if (!node || tree->status != TP_OK) {
        return 0;
    }
    add_numbers(tree, node, &list);
    if (list.count < min_count || list.count > list.max_count) {
        tp_json_fail(tree, node, "found %d number%s, expected %s%d", list.count,
                     list.count == 1 ? "" : "s", min_count ? "" : "at most ", list.max_count);
    }
    return tree->status == TP_OK ? list.count : 0;
}

int tp_tree_list(tp_json *tree, const cJSON *node, int max_count, double *numbers)
{
    return read_list(tree, node, 0, (number_list){.numbers = numbers, .max_count = max_count});
}

bool tp_tree_numbers(tp_json *tree, const cJSON *node, int count, double *numbers)
{
    return read_list(tree, node, count, (number_list){.numbers = numbers, .max_count = count}) > 0;
}

double tp_tree_number(tp_json *tree, const cJSON *node)
{
    double number = 0;
    return tp_tree_numbers(tree, node, 1, &number) ? number : 0;
}
