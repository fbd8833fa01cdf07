#include "io/import/elphel_stack.h"

#include <stdlib.h>
#include <string.h>

#include "io/import/source.h"

enum {
    CHUNK_SIZES_TAG = 50838,
    CHUNKS_TAG = 50839,
    HEADER_MAGIC = 0x494A494A, /* "IJIJ" */
    INFO_TYPE = 0x696E666F,    /* "info" */
    MAX_PROPERTIES = 10000,
    MAX_SLICE_SIDE = 17 * TP_MAX_NODES_ALONG,
};

/* Floats that are not compressed show in the file's size, so no claim can be larger than that. */
static tp_status check_slice(const tp_stack *stack, uint32_t *width, uint32_t *height,
                             tp_error *error)
{
    uint16_t channels = 0, bits = 0, format = 0, compression = 0;
    TIFF *handle = stack->tiff.handle;
    TIFFGetField(handle, TIFFTAG_IMAGEWIDTH, width);
    TIFFGetField(handle, TIFFTAG_IMAGELENGTH, height);
    TIFFGetFieldDefaulted(handle, TIFFTAG_SAMPLESPERPIXEL, &channels);
    TIFFGetFieldDefaulted(handle, TIFFTAG_BITSPERSAMPLE, &bits);
    TIFFGetFieldDefaulted(handle, TIFFTAG_SAMPLEFORMAT, &format);
    TIFFGetFieldDefaulted(handle, TIFFTAG_COMPRESSION, &compression);
    if (channels != 1 || bits != 32 || format != SAMPLEFORMAT_IEEEFP ||
        compression != COMPRESSION_NONE) {
        return tp_fail(error, TP_ERR_FORMAT,
                       "found a picture, expected a calibration, such as Elphel's stacks of "
                       "uncompressed floats");
    }
    if ((uint64_t)*width * *height > stack->input.bytes / sizeof(float)) {
        return tp_fail(error, TP_ERR_FORMAT, "the file is truncated: %zu bytes, for %ux%u floats",
                       stack->input.bytes, *width, *height);
    }
    return TP_OK;
}

tp_status tp_stack_open(const char *path, tp_stack *stack, tp_error *error)
{
    *stack = (tp_stack){0};
    tp_status status = tp_input_open(path, &stack->input, error);
    status = status ? status : tp_tiff_open_input(&stack->input, &stack->tiff, error);
    return status ? status : check_slice(stack, &stack->width, &stack->height, error);
}

void tp_stack_close(tp_stack *stack)
{
    tp_tiff_close(&stack->tiff);
    tp_input_close(&stack->input);
}

bool tp_stack_has_more(const tp_stack *stack)
{
    return stack->slices_read == 0 || !TIFFLastDirectory(stack->tiff.handle);
}

tp_status tp_stack_read(tp_stack *stack, tp_picture *slice, tp_error *error)
{
    *slice = (tp_picture){0};
    if (!tp_stack_has_more(stack)) {
        return tp_fail(error, TP_ERR_FORMAT, "found %d slice%s, expected more", stack->slices_read,
                       stack->slices_read == 1 ? "" : "s");
    }
    uint32_t width = 0, height = 0;
    tp_status status = stack->slices_read++ ? tp_tiff_next_page(&stack->tiff, error) : TP_OK;
    status = status ? status : check_slice(stack, &width, &height, error);
    if (status == TP_OK && (width != stack->width || height != stack->height)) {
        return tp_fail(error, TP_ERR_FORMAT, "slice %d is %ux%u, expected the first one's %ux%u",
                       stack->slices_read, width, height, stack->width, stack->height);
    }
    return status ? status : tp_tiff_read_page(&stack->tiff, MAX_SLICE_SIDE, slice, error);
}

/* libtiff gives a tag that it does not know as a count and an array, of the file's own type. */
static const void *private_tag(const tp_stack *stack, uint32_t tag, int value_bytes,
                               uint32_t *count)
{
    const TIFFField *field = TIFFFindField(stack->tiff.handle, tag, TIFF_ANY);
    const void *values = NULL;
    const bool found = field && TIFFFieldSetGetCountSize(field) == sizeof *count &&
                       TIFFFieldSetGetSize(field) == value_bytes &&
                       TIFFGetField(stack->tiff.handle, tag, count, &values);
    return found ? values : NULL;
}

static uint32_t number_at(const tp_stack *stack, const uint8_t *bytes, int size)
{
    uint32_t number = 0;
    for (int i = 0; i < size; i++) {
        number = number << 8 | bytes[TIFFIsBigEndian(stack->tiff.handle) ? i : size - 1 - i];
    }
    return number;
}

/* The first chunk lists the others' types, each with a count. Leaves `info` NULL if there is none,
 * and returns false if the list is damaged. */
static bool find_info(const tp_stack *stack, const uint8_t **info, size_t *info_bytes)
{
    uint32_t chunk_count = 0, bytes = 0;
    const uint32_t *sizes = private_tag(stack, CHUNK_SIZES_TAG, sizeof *sizes, &chunk_count);
    const uint8_t *data = private_tag(stack, CHUNKS_TAG, 1, &bytes);
    if (!sizes || !data) {
        return !sizes && !data;
    }
    if (chunk_count == 0 || sizes[0] < 4 || sizes[0] > bytes ||
        number_at(stack, data, 4) != HEADER_MAGIC) {
        return false;
    }
    uint64_t chunk = 1, start = sizes[0];
    for (uint64_t at = 4; at + 8 <= sizes[0]; at += 8) {
        for (uint32_t left = number_at(stack, data + at + 4, 4); left > 0; left--) {
            if (chunk == chunk_count || start + sizes[chunk] > bytes) {
                return false;
            }
            if (number_at(stack, data + at, 4) == INFO_TYPE) {
                *info = data + start;
                *info_bytes = sizes[chunk];
                return true;
            }
            start += sizes[chunk++];
        }
    }
    return true;
}

/* It looks like XML, but the values are not escaped: each runs to its own closing tag. */
static tp_status parse_properties(char *text, cJSON *properties, tp_error *error)
{
    static const char opening[] = "<properties>", closing[] = "</properties>";
    char *at = strstr(text, opening);
    if (!at) {
        return TP_OK;
    }
    at += strlen(opening);
    for (int count = 0; count <= MAX_PROPERTIES; count++) {
        at += strspn(at, " \t\r\n");
        if (strncmp(at, closing, strlen(closing)) == 0) {
            return TP_OK;
        }
        char end_tag[256];
        const size_t length = *at == '<' ? strcspn(at + 1, ">") : 0;
        if (length == 0 || length + 4 > sizeof end_tag || !at[1 + length]) {
            return tp_fail(error, TP_ERR_FORMAT, "the properties break off after %d keys", count);
        }
        char *key = at + 1, *value = key + length + 1;
        key[length] = '\0';
        if (key[length - 1] == '/') {
            at = value;
            continue;
        }
        snprintf(end_tag, sizeof end_tag, "</%s>", key);
        char *end = strstr(value, end_tag);
        if (!end) {
            return tp_fail(error, TP_ERR_FORMAT, "the property \"%.*s\" has no end",
                           (int)strcspn(key, "\t\r\n"), key);
        }
        *end = '\0';
        at = end + strlen(end_tag);
        if (!cJSON_AddStringToObject(properties, key, value)) {
            return tp_out_of_memory(error);
        }
    }
    return tp_fail(error, TP_ERR_FORMAT, "expected at most %d properties", MAX_PROPERTIES);
}

tp_status tp_stack_properties(const tp_stack *stack, cJSON **properties, tp_error *error)
{
    const uint8_t *info = NULL;
    size_t bytes = 0;
    *properties = NULL;
    if (!find_info(stack, &info, &bytes)) {
        return tp_fail(error, TP_ERR_FORMAT, "ImageJ's list of metadata is damaged");
    }
    if (bytes > TP_MAX_SOURCE_BYTES) {
        return tp_fail(error, TP_ERR_FORMAT, "the properties have %zu bytes, expected at most %d",
                       bytes, TP_MAX_SOURCE_BYTES);
    }
    /* It is UTF-16, and all that is used of it is ASCII. */
    char *text = calloc(bytes / 2 + 1, 1);
    for (size_t i = 0; text && i < bytes / 2; i++) {
        const uint32_t unit = number_at(stack, info + 2 * i, 2);
        text[i] = (char)(unit > 0 && unit < 0x80 ? unit : '?');
    }
    *properties = cJSON_CreateObject();
    const tp_status status =
        text && *properties ? parse_properties(text, *properties, error) : tp_out_of_memory(error);
    free(text);
    return status;
}
