#include "io/import/source.h"

#include <stdlib.h>
#include <string.h>

#include "io/input.h"

static tp_status read_text(tp_source *source, size_t max_bytes, tp_error *error)
{
    return tp_load_text(source->path, max_bytes, &source->bytes, source->start, &source->text,
                        error);
}

static tp_status check_text(const tp_source *source, size_t max_bytes, tp_error *error)
{
    return tp_check_text(source->text, source->bytes, max_bytes, "a calibration", error);
}

tp_status tp_source_open(tp_source *source, tp_error *error)
{
    source->tree = (tp_json){.path = source->path, .error = error};
    const tp_status status = read_text(source, TP_MAX_SOURCE_BYTES, error);
    if (status == TP_OK && check_text(source, TP_MAX_SOURCE_BYTES, &source->fault) == TP_OK) {
        const char *first = source->text + strspn(source->text, " \t\r\n");
        if (*first == '<') {
            tp_parse_xml(first, &source->tree.root, &source->fault);
        } else {
            tp_parse_yaml(source->text, &source->tree.root, &source->fault);
        }
    }
    return status;
}

tp_status tp_source_read_all(tp_source *source, size_t max_bytes, tp_error *error)
{
    if (source->bytes > TP_MAX_SOURCE_BYTES) {
        free(source->text);
        source->text = NULL;
        const tp_status status = read_text(source, max_bytes, error);
        if (status != TP_OK) {
            return status;
        }
    }
    return tp_name_file(check_text(source, max_bytes, error), source->path, error);
}

tp_status tp_source_parse_pairs(tp_source *source, char sign, tp_error *error)
{
    tp_json_close(&source->tree);
    tp_status status = check_text(source, TP_MAX_SOURCE_BYTES, error);
    status = status ? status : tp_parse_pairs(source->text, sign, &source->tree.root, error);
    return tp_name_file(status, source->path, error);
}

void tp_source_close(tp_source *source)
{
    tp_json_close(&source->tree);
    free(source->text);
    free(source->path);
    *source = (tp_source){0};
}

const char *tp_source_name(const tp_source *source)
{
    return tp_file_name(source->path);
}

const char *tp_file_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}
