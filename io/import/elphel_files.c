#include "io/import/elphel_files.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "io/import/elphel.h"
#include "io/import/elphel_stack.h"

enum { MAX_CHANNEL = 9999 };

static bool has_ending(const tp_source *source, const char *ending)
{
    const size_t length = strlen(source->path), ending_length = strlen(ending);
    return length >= ending_length &&
           strcasecmp(source->path + length - ending_length, ending) == 0;
}

/* Dumps have no header, so only their names tell. Returns TP_ELPHEL_KINDS for any other file. */
static tp_elphel_kind dump_kind(const tp_source *source)
{
    static const struct {
        const char *ending;
        tp_elphel_kind kind;
    } dumps[] = {
        {".geometry_correction", TP_ELPHEL_GEOMETRY},
        {".correction_vector", TP_ELPHEL_VECTOR},
        {"_transposed.kernel", TP_ELPHEL_SPECTRA},
        {"_transposed.kernel_offsets", TP_ELPHEL_OFFSETS},
        {".rbyrdist", TP_ELPHEL_UNUSED},
        {".portsxy", TP_ELPHEL_UNUSED},
        {".bayer", TP_ELPHEL_UNUSED},
    };
    for (size_t i = 0; i < sizeof dumps / sizeof *dumps; i++) {
        if (has_ending(source, dumps[i].ending)) {
            return dumps[i].kind;
        }
    }
    return TP_ELPHEL_KINDS;
}

static bool is_tiff(const tp_source *source)
{
    return memcmp(source->start, "II*\0", 4) == 0 || memcmp(source->start, "MM\0*", 4) == 0;
}

bool tp_elphel_recognises(const tp_source *source)
{
    const cJSON *root = source->tree.root;
    return dump_kind(source) != TP_ELPHEL_KINDS || is_tiff(source) ||
           (root && root->string && strcmp(root->string, "properties") == 0);
}

/* The last number in the name, as in "clt-03.clt-tiff" or "main_chn3_transposed.kernel". */
static tp_status number_in_name(const tp_source *source, int *number, tp_error *error)
{
    const char *name = tp_source_name(source), *digits = NULL;
    for (const char *c = name; *c; c++) {
        if (isdigit((unsigned char)*c) && (c == name || !isdigit((unsigned char)c[-1]))) {
            digits = c;
        }
    }
    const long found = digits ? strtol(digits, NULL, 10) : -1;
    if (found < 0 || found > MAX_CHANNEL) {
        return tp_fail(error, TP_ERR_FORMAT, "%s: expected the sensor's number in the name",
                       source->path);
    }
    *number = (int)found;
    return TP_OK;
}

/* Kernels may carry a copy of the sensor's properties, so their extension goes first. */
static tp_status identify_stack(tp_source *source, tp_elphel_kind *kind, int *channel,
                                tp_error *error)
{
    if (has_ending(source, ".kernel-tiff")) {
        return tp_fail(error, TP_ERR_FORMAT,
                       "%s: found spatial kernels, expected the clt-tiff that is made of them",
                       source->path);
    }
    tp_json *tree = &source->tree;
    tp_json_close(tree);
    tp_stack stack;
    tp_status status = tp_stack_open(source->path, &stack, error);
    status = status ? status : tp_stack_properties(&stack, &tree->root, error);
    tp_stack_close(&stack);
    if (status != TP_OK) {
        return tp_name_file(status, source->path, error);
    }
    const bool has_lens = cJSON_HasObjectItem(tree->root, "focalLength");
    const bool has_cells = stack.width % 16 == 0 && stack.height % 17 == 0;
    const bool is_clt = has_ending(source, ".clt-tiff") ||
                        (!has_lens && has_cells && !has_ending(source, ".calib-tiff"));
    *kind = is_clt ? TP_ELPHEL_CLT : TP_ELPHEL_SENSOR;
    if (!is_clt && !tree->root->child) {
        tp_json_fail(tree, NULL, "found no properties in the TIFF, expected an Elphel sensor's");
    } else if (tp_tree_optional(tree, tree->root, "channel")) {
        *channel = tp_elphel_integer(tree, "channel", 0, MAX_CHANNEL);
    } else if (tree->status == TP_OK) {
        return number_in_name(source, channel, error);
    }
    return tree->status;
}

tp_source *tp_elphel_find(const tp_elphel_list *list, int number)
{
    for (int i = 0; i < list->count; i++) {
        if (list->numbers[i] == number) {
            return list->sources[i];
        }
    }
    return NULL;
}

static tp_status insert(tp_elphel_list *list, tp_source *source, int number, tp_error *error)
{
    const tp_source *twin = tp_elphel_find(list, number);
    if (twin) {
        return tp_fail(error, TP_ERR_FORMAT, "%s: %s describes the same; give one of them",
                       source->path, twin->path);
    }
    if (list->count == TP_MAX_CAMERAS) {
        return tp_fail(error, TP_ERR_FORMAT, "%s: found over %d sensors; name the files of one rig",
                       source->path, TP_MAX_CAMERAS);
    }
    int place = list->count++;
    for (; place > 0 && list->numbers[place - 1] > number; place--) {
        list->sources[place] = list->sources[place - 1];
        list->numbers[place] = list->numbers[place - 1];
    }
    list->sources[place] = source;
    list->numbers[place] = number;
    return TP_OK;
}

/* NULL if it is no dump, or one that has been renamed. */
static const char *dump_prefix(const tp_source *source)
{
    const char *name = dump_kind(source) == TP_ELPHEL_KINDS ? "" : tp_source_name(source);
    return strncasecmp(name, "main", 4) == 0  ? "main"
           : strncasecmp(name, "aux", 3) == 0 ? "aux"
                                              : NULL;
}

static tp_status choose_prefix(tp_import *import, const char **prefix)
{
    const char *wanted = import->options->elphel_prefix;
    if (wanted && strcmp(wanted, "main") != 0 && strcmp(wanted, "aux") != 0) {
        return tp_fail(import->error, TP_ERR_ARGUMENT, "--prefix is \"%s\", expected main or aux",
                       wanted);
    }
    *prefix = wanted;
    for (int i = 0; !wanted && i < import->source_count; i++) {
        const char *found = dump_prefix(&import->sources[i]);
        if (found && *prefix && strcmp(found, *prefix) != 0) {
            return tp_import_fail(import, "found main and aux dumps; choose with --prefix");
        }
        *prefix = found ? found : *prefix;
    }
    return TP_OK;
}

tp_status tp_elphel_sort_files(tp_import *import, tp_elphel_files *files)
{
    *files = (tp_elphel_files){0};
    tp_status status = choose_prefix(import, &files->prefix);
    for (int i = 0; status == TP_OK && i < import->source_count; i++) {
        tp_source *source = &import->sources[i];
        const char *prefix = dump_prefix(source);
        if (prefix && files->prefix && strcmp(prefix, files->prefix) != 0) {
            continue;
        }
        int number = 0;
        tp_elphel_kind kind = dump_kind(source);
        if (kind == TP_ELPHEL_UNUSED) {
            tp_import_note(import, "the dumps .bayer, .portsxy and .rbyrdist are not needed");
            continue;
        }
        if (kind == TP_ELPHEL_SPECTRA || kind == TP_ELPHEL_OFFSETS) {
            status = number_in_name(source, &number, import->error);
        } else if (kind == TP_ELPHEL_KINDS && is_tiff(source)) {
            status = identify_stack(source, &kind, &number, import->error);
        } else if (kind == TP_ELPHEL_KINDS) {
            kind = TP_ELPHEL_SETTINGS;
        }
        status = status ? status : insert(&files->of[kind], source, number, import->error);
    }
    return status;
}
