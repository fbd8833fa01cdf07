#include "io/json_write.h"

#include <float.h>
#include <stdlib.h>

#include "io/input.h"
#include "io/output.h"

cJSON *tp_json_create(const char *format, int version)
{
    cJSON *root = cJSON_CreateObject();
    if (!cJSON_AddStringToObject(root, "format", format) ||
        !cJSON_AddNumberToObject(root, "version", version)) {
        cJSON_Delete(root);
        return NULL;
    }
    return root;
}

double tp_json_shortest(float value)
{
    for (int digits = FLT_DIG; digits <= FLT_DECIMAL_DIG; digits++) {
        char text[32];
        snprintf(text, sizeof text, "%.*g", digits, value);
        const double number = strtod(text, NULL);
        if ((float)number == value) {
            return number;
        }
    }
    return value;
}

bool tp_json_add_numbers(cJSON *object, const char *key, const double *numbers, int count)
{
    cJSON *array = cJSON_AddArrayToObject(object, key);
    bool complete = array != NULL;
    for (int i = 0; complete && i < count; i++) {
        complete = cJSON_AddItemToArray(array, cJSON_CreateNumber(numbers[i]));
    }
    return complete;
}

bool tp_json_add_pair(cJSON *object, const char *key, float first, float second)
{
    const double pair[2] = {tp_json_shortest(first), tp_json_shortest(second)};
    return tp_json_add_numbers(object, key, pair, 2);
}

bool tp_json_add_unless_zero(cJSON *object, const char *key, double number)
{
    return number == 0 || cJSON_AddNumberToObject(object, key, number);
}

bool tp_json_add_optional_string(cJSON *object, const char *key, const char *text)
{
    return !text || !*text || cJSON_AddStringToObject(object, key, text);
}

int tp_utf8_length(const char *text)
{
    const unsigned char *bytes = (const unsigned char *)text;
    const int lead = bytes[0];
    if (lead < 0xC2 || lead > 0xF4) {
        return lead < 0x80;
    }
    const int length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
    const int lowest = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
    const int highest = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
    bool valid = bytes[1] >= lowest && bytes[1] <= highest;
    for (int i = 2; valid && i < length; i++) {
        valid = (bytes[i] & 0xC0) == 0x80;
    }
    return valid ? length : 0;
}

/* Returns false if any byte had to be replaced. */
static bool put_as_utf8(FILE *stream, const char *text)
{
    bool exact = true;
    while (*text) {
        const int length = tp_utf8_length(text);
        if (length > 0) {
            fwrite(text, 1, length, stream);
            text += length;
        } else {
            fputs(TP_REPLACEMENT_CHARACTER, stream);
            text++;
            exact = false;
        }
    }
    return exact;
}

bool tp_json_add_label(cJSON *object, const char *key, const char *text)
{
    char *mended = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&mended, &length);
    if (!stream) {
        return false;
    }
    put_as_utf8(stream, text ? text : "");
    const bool added = fclose(stream) == 0 && tp_json_add_optional_string(object, key, mended);
    free(mended);
    return added;
}

tp_status tp_json_encode(FILE *stream, cJSON *root, bool complete, tp_error *error)
{
    char *text = complete ? tp_json_print(root, true) : NULL;
    tp_status status = text ? TP_OK : tp_out_of_memory(error);
    if (text && !put_as_utf8(stream, text)) {
        status = tp_fail(error, TP_ERR_ARGUMENT, "a name or a path is not UTF-8, as JSON needs");
    }
    fputc('\n', stream);
    free(text);
    cJSON_Delete(root);
    return status;
}

static tp_status encode_text(FILE *stream, const void *text, tp_error *error)
{
    (void)error;
    put_as_utf8(stream, text);
    fputc('\n', stream);
    return TP_OK;
}

tp_status tp_write_json(tp_folder *folder, const char *name, const char *text, tp_error *error)
{
    return tp_folder_encode(folder, name, encode_text, text, error);
}
