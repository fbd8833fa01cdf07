#include "io/input.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

tp_status tp_input_open(const char *path, tp_input *input, tp_error *error)
{
    *input = (tp_input){0};
    struct stat info;
    if (stat(path, &info) != 0) {
        return tp_fail(error, TP_ERR_FILE, "%s", strerror(errno));
    }
    if (!S_ISREG(info.st_mode)) {
        return tp_fail(error, TP_ERR_FILE, "found a %s, expected a file",
                       S_ISDIR(info.st_mode) ? "folder" : "pipe or device");
    }
    if (info.st_size == 0) {
        return tp_fail(error, TP_ERR_FORMAT, "the file is empty");
    }
    input->stream = fopen(path, "rbe");
    input->bytes = (size_t)info.st_size;
    return input->stream ? TP_OK : tp_fail(error, TP_ERR_FILE, "%s", strerror(errno));
}

tp_status tp_input_read(const tp_input *input, void *data, size_t bytes, tp_error *error)
{
    if (fread(data, 1, bytes, input->stream) == bytes) {
        return TP_OK;
    }
    if (ferror(input->stream)) {
        return tp_fail(error, TP_ERR_FILE, "cannot read: %s", strerror(errno));
    }
    return tp_fail(error, TP_ERR_FORMAT, "the file is truncated, at %zu bytes", input->bytes);
}

void tp_input_close(tp_input *input)
{
    if (input->stream) {
        fclose(input->stream);
    }
    *input = (tp_input){0};
}

char *tp_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = malloc(size);
    if (text) {
        va_start(arguments, format);
        vsnprintf(text, size, format, arguments);
        va_end(arguments);
    }
    return text;
}

const char *tp_separator(const char *folder)
{
    return *folder && folder[strlen(folder) - 1] == '/' ? "" : "/";
}
