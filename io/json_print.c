/* JSON as text. cJSON's own printer drops a double's last digits, and indents with tabs. */
#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "io/c_locale.h"
#include "io/json_write.h"

enum { ONE_LINE = -1, LONG_LIST = 16, ENTRIES_A_LINE = 6 };

static void put_number(FILE *stream, double number)
{
    char text[32];
    int digits = DBL_DIG;
    do {
        snprintf(text, sizeof text, "%.*g", digits, number == 0 ? 0 : number); /* not -0 */
    } while (strtod(text, NULL) != number && ++digits <= DBL_DECIMAL_DIG);
    fputs(isfinite(number) ? text : isnan(number) ? "NaN" : "Infinity", stream);
}

static void put_string(FILE *stream, const char *text)
{
    fputc('"', stream);
    for (; *text; text++) {
        if ((unsigned char)*text < ' ') {
            fprintf(stream, "\\u%04x", (unsigned)*text);
        } else {
            fprintf(stream, *text == '"' || *text == '\\' ? "\\%c" : "%c", *text);
        }
    }
    fputc('"', stream);
}

static void put_value(FILE *stream, const cJSON *value, int depth);

/* A list of numbers takes one line, and a long list of lists takes several entries a line. */
static void put_entries(FILE *stream, const cJSON *parent, int depth)
{
    const bool is_array = cJSON_IsArray(parent);
    if (!parent->child || (is_array && cJSON_IsNumber(parent->child))) {
        depth = ONE_LINE;
    }
    const bool is_packed =
        is_array && cJSON_IsArray(parent->child) && cJSON_GetArraySize(parent) > LONG_LIST;
    fputc(is_array ? '[' : '{', stream);
    int index = 0;
    for (const cJSON *entry = parent->child; entry; entry = entry->next, index++) {
        fputs(index ? "," : "", stream);
        if (depth != ONE_LINE && (!is_packed || index % ENTRIES_A_LINE == 0)) {
            fprintf(stream, "\n%*s", 2 * depth + 2, "");
        } else if (index) {
            fputc(' ', stream);
        }
        if (!is_array) {
            put_string(stream, entry->string);
            fputs(": ", stream);
        }
        put_value(stream, entry, depth == ONE_LINE ? ONE_LINE : depth + 1);
    }
    if (depth != ONE_LINE) {
        fprintf(stream, "\n%*s", 2 * depth, "");
    }
    fputc(is_array ? ']' : '}', stream);
}

static void put_value(FILE *stream, const cJSON *value, int depth)
{
    if (cJSON_IsNumber(value)) {
        put_number(stream, value->valuedouble);
    } else if (cJSON_IsString(value)) {
        put_string(stream, value->valuestring);
    } else if (cJSON_IsArray(value) || cJSON_IsObject(value)) {
        put_entries(stream, value, depth);
    } else {
        fputs(cJSON_IsTrue(value) ? "true" : cJSON_IsFalse(value) ? "false" : "null", stream);
    }
}

char *tp_json_print(const cJSON *root, bool indented)
{
    char *text = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);
    if (!stream) {
        return NULL;
    }
    const locale_t previous = tp_enter_c_locale();
    put_value(stream, root, indented ? 0 : ONE_LINE);
    tp_leave_c_locale(previous);
    const bool failed = ferror(stream);
    if (fclose(stream) != 0 || failed) {
        free(text);
        return NULL;
    }
    return text;
}
