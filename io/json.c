/* JSON documents: parsing, and the messages that say where a fault lies. */
#include "io/json.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "io/c_locale.h"
#include "io/input.h"

enum { MAX_JSON_BYTES = 16 << 20, MAX_DEPTH = 32, EXCERPT_REACH = 40 };

static bool continues_character(char byte)
{
    return (byte & 0xC0) == 0x80;
}

static tp_status fail_at(const char *text, const char *at, const char *cause, tp_error *error)
{
    int line = 1, column = 1;
    for (const char *c = text; c < at; c++) {
        line += *c == '\n';
        column = *c == '\n' ? 1 : column + !continues_character(*c);
    }
    const char *first = at, *end = at;
    while (first > text && (unsigned char)first[-1] >= ' ' && at - first < EXCERPT_REACH) {
        first--;
    }
    while (first < at && (*first == ' ' || continues_character(*first))) {
        first++;
    }
    while ((unsigned char)*end >= ' ' && (end - at < EXCERPT_REACH || continues_character(*end))) {
        end++;
    }
    return tp_fail(error, TP_ERR_FORMAT, "line %d, column %d: %s%s%.*s", line, column, cause,
                   end > first ? ": " : "", (int)(end - first), first);
}

/* Python writes NaN, and often on a line of its own, so the message names the key before it. */
static tp_status fail_at_nan(const char *text, const char *at, tp_error *error)
{
    const char *key_end = at;
    while (key_end > text && strncmp(key_end, "\":", 2) != 0) {
        key_end--;
    }
    const char *key = key_end;
    while (key > text && key[-1] != '"' && (unsigned char)key[-1] >= ' ') {
        key--;
    }
    char cause[2 * EXCERPT_REACH];
    snprintf(cause, sizeof cause, "\"%.*s\" holds NaN or Infinity", (int)(key_end - key), key);
    return fail_at(text, at, cause, error);
}

static tp_status fail_at_syntax(const char *text, const char *at, tp_error *error)
{
    const char *word = at + (*at == '-');
    if (strncmp(word, "NaN", 3) == 0 || strncmp(word, "Infinity", 8) == 0) {
        return fail_at_nan(text, at, error);
    }
    /* Where it expects a key, cJSON points one byte past the fault. */
    for (const char *c = at; c >= text + 1 && c >= at - 1; c--) {
        const char *before = c - 1;
        while (before > text && strchr(" \t\r\n", *before)) {
            before--;
        }
        if (*before == ',' && (*c == ']' || *c == '}')) {
            return fail_at(text, before, "JSON has no comma after the last entry", error);
        }
    }
    if (*at == '/' || *at == '#') {
        return fail_at(text, at, "JSON has no comments", error);
    }
    return fail_at(text, at, *at ? "not valid JSON" : "the JSON ends too early", error);
}

/* cJSON would end a string there without a word. */
static const char *find_escaped_nul(const char *text)
{
    for (const char *c = strchr(text, '\\'); c && c[1]; c = strchr(c + 2, '\\')) {
        if (strncmp(c, "\\u0000", 6) == 0) {
            return c;
        }
    }
    return NULL;
}

/* The bracket that opens one level too many, or NULL. */
static const char *find_too_deep(const char *text)
{
    int depth = 0;
    bool is_quoted = false;
    for (const char *c = text; *c; c++) {
        if (*c == '\\' && c[1]) {
            c++;
        } else if (*c == '"') {
            is_quoted = !is_quoted;
        } else if (!is_quoted) {
            depth += (*c == '[' || *c == '{') - (*c == ']' || *c == '}');
        }
        if (depth > MAX_DEPTH) {
            return c;
        }
    }
    return NULL;
}

static tp_status parse(const char *text, cJSON **root, tp_error *error)
{
    const char *end = find_escaped_nul(text);
    if (end) {
        return fail_at(text, end, "a string holds a null character", error);
    }
    end = find_too_deep(text);
    if (end) {
        char cause[EXCERPT_REACH];
        snprintf(cause, sizeof cause, "found over %d levels of nesting", MAX_DEPTH);
        return fail_at(text, end, cause, error);
    }
    const locale_t previous = tp_enter_c_locale();
    *root = cJSON_ParseWithOpts(text, &end, false);
    tp_leave_c_locale(previous);
    if (!*root) {
        return fail_at_syntax(text, end, error);
    }
    end += strspn(end, " \t\r\n");
    if (*end) {
        return fail_at(text, end, "text follows the end of the JSON", error);
    }
    return cJSON_IsObject(*root) ? TP_OK
                                 : tp_fail(error, TP_ERR_FORMAT, "expected an object, in { }");
}

tp_json tp_json_parse(const char *name, const char *text, tp_error *error)
{
    tp_json json = {.path = name, .error = error};
    json.status = tp_name_file(parse(text, &json.root, error), name, error);
    if (json.status != TP_OK) {
        tp_json_close(&json);
    }
    return json;
}

static tp_status read_text(const char *path, char **text, tp_error *error)
{
    tp_input input;
    tp_status status = tp_input_open(path, &input, error);
    if (status != TP_OK) {
        goto cleanup;
    }
    if (input.bytes > MAX_JSON_BYTES) {
        status = tp_fail(error, TP_ERR_FORMAT, "found %zu bytes, expected JSON of at most %d",
                         input.bytes, MAX_JSON_BYTES);
        goto cleanup;
    }
    *text = calloc(input.bytes + 1, 1);
    status = *text ? tp_input_read(&input, *text, input.bytes, error) : tp_out_of_memory(error);
    if (status == TP_OK && strlen(*text) != input.bytes) {
        status = tp_fail(error, TP_ERR_FORMAT, "found binary or UTF-16, expected JSON in UTF-8");
    }
cleanup:
    tp_input_close(&input);
    return status;
}

tp_json tp_json_open(const char *path, tp_error *error)
{
    char *text = NULL;
    tp_json json = {.path = path, .error = error};
    json.status = tp_name_file(read_text(path, &text, error), path, error);
    if (json.status == TP_OK && text) {
        json = tp_json_parse(path, text, error);
    }
    free(text);
    return json;
}

tp_status tp_json_close(tp_json *json)
{
    cJSON_Delete(json->root);
    json->root = NULL;
    return json->status;
}

/* Looks for `value` under `node`, and on the way back puts each step in front of `place`. */
static bool find_place(const cJSON *node, const cJSON *value, tp_error *place)
{
    if (node == value) {
        return true;
    }
    int index = 0;
    for (const cJSON *child = node->child; child; child = child->next, index++) {
        if (find_place(child, value, place)) {
            if (child->string) {
                tp_fail(place, TP_OK, ".%s%s", child->string, place->message);
            } else {
                tp_fail(place, TP_OK, "[%d]%s", index, place->message);
            }
            return true;
        }
    }
    return false;
}

void tp_json_fail(tp_json *json, const cJSON *value, const char *format, ...)
{
    if (json->status != TP_OK) {
        return;
    }
    tp_error cause, place = {""};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause.message, sizeof cause.message, format, arguments);
    va_end(arguments);
    if (find_place(json->root, value, &place) && *place.message) {
        tp_fail(&cause, TP_OK, "%s: %s", place.message + 1, cause.message);
    }
    /* It may quote the file's strings, and must stay one line. */
    for (char *c = cause.message; *c; c++) {
        if ((unsigned char)*c < ' ') {
            *c = '?';
        }
    }
    json->status = tp_fail(json->error, TP_ERR_FORMAT, "%s: %s", json->path, cause.message);
}
