/* A corr-xml: Java properties, with the correction vector and the thermal sensors' levels. */
#include <stdlib.h>
#include <string.h>

#include "io/import/elphel.h"
#include "io/input.h"

enum { MAIN, AUX, RIG_COUNT, KEY_SIZE = 96 };
static const char *const rig_names[RIG_COUNT] = {"main", "aux"};
static const char *const key_prefixes[RIG_COUNT] = {"EYESIS_DCT.", "EYESIS_DCT_AUX."};

/* One rig's view of the entries, which are an object of strings. */
typedef struct rig_entries {
    tp_json *tree;
    const char *prefix;
} rig_entries;

static const cJSON *entry(rig_entries entries, const char *name, bool is_required)
{
    char key[KEY_SIZE];
    snprintf(key, sizeof key, "%s%s", entries.prefix, name);
    return (is_required ? tp_tree_required : tp_tree_optional)(entries.tree, entries.tree->root,
                                                               key);
}

static bool starts_with(const cJSON *item, rig_entries entries, const char *start)
{
    const size_t length = strlen(entries.prefix);
    return strncmp(item->string, entries.prefix, length) == 0 &&
           strncmp(item->string + length, start, strlen(start)) == 0;
}

/* One more than the highest index after `start`; 0 if there is no such key. */
static int count_indexed(rig_entries entries, const char *start)
{
    long count = 0;
    for (const cJSON *item = entries.tree->root->child; item; item = item->next) {
        if (starts_with(item, entries, start)) {
            const char *digits = item->string + strlen(entries.prefix) + strlen(start);
            const long index = strtol(digits, NULL, 10);
            count = index >= count && index < TP_TREE_MAX_NODES ? index + 1 : count;
        }
    }
    return (int)count;
}

/* The last sensor has only a roll. */
static int sensors_in_vector(rig_entries entries)
{
    const int tilts = count_indexed(entries, "extrinsic_corr_tilt");
    const int rolls = count_indexed(entries, "extrinsic_corr_roll");
    return tilts > 0 && tilts >= rolls ? tilts + 1 : rolls;
}

static int list_length(const cJSON *list)
{
    int length = *tp_tree_text(list) != '\0';
    for (const char *c = tp_tree_text(list); *c; c++) {
        length += *c == ',';
    }
    return length;
}

static int sensors_in(rig_entries entries)
{
    const int count = sensors_in_vector(entries);
    return count ? count : list_length(entry(entries, "lwir_offsets", false));
}

static int choose_rig(tp_json *tree, const char *wanted, int count)
{
    int counts[RIG_COUNT];
    for (int i = 0; i < RIG_COUNT; i++) {
        counts[i] = sensors_in((rig_entries){tree, key_prefixes[i]});
    }
    const int chosen = wanted ? strcmp(wanted, rig_names[AUX]) == 0 : counts[AUX] == count;
    if (counts[MAIN] == 0 && counts[AUX] == 0) {
        tp_json_fail(tree, NULL, "found no correction vector, expected keys such as %s%s",
                     key_prefixes[MAIN], "extrinsic_corr_tilt0");
    } else if (counts[chosen] != count) {
        tp_json_fail(tree, NULL,
                     "the main rig has %d sensors and the aux rig %d, expected %d in %s, as in "
                     "the other files",
                     counts[MAIN], counts[AUX], count, wanted ? wanted : "either");
    } else if (!wanted && counts[MAIN] == counts[AUX]) {
        tp_json_fail(tree, NULL,
                     "the main and the aux rig both have %d sensors; choose with --prefix", count);
    }
    return chosen;
}

static double vector_part(rig_entries entries, const char *part, int index)
{
    char name[KEY_SIZE / 2];
    snprintf(name, sizeof name, "extrinsic_corr_%s%d", part, index);
    return tp_tree_number(entries.tree, entry(entries, name, true));
}

static void read_vector(rig_entries entries, tp_elphel_rig *rig)
{
    static const char *const rates[TP_ELPHEL_RATES] = {
        "extrinsic_corr_omega_tilt", "extrinsic_corr_omega_azimuth", "extrinsic_corr_omega_roll",
        "extrinsic_corr_velocity_x", "extrinsic_corr_velocity_y",    "extrinsic_corr_velocity_z"};
    for (int i = 0; i < rig->count; i++) {
        tp_elphel_camera *camera = &rig->cameras[i];
        camera->roll_rad = camera->calibrated_roll_rad + vector_part(entries, "roll", i);
        if (i + 1 < rig->count) {
            camera->tilt_rad = vector_part(entries, "tilt", i);
            camera->azimuth_rad = vector_part(entries, "azimuth", i);
            camera->zoom = vector_part(entries, "zoom", i);
        }
    }
    tp_elphel_close_vector(rig);
    for (int i = 0; i < TP_ELPHEL_RATES; i++) {
        rig->rates[i] = tp_tree_number(entries.tree, entry(entries, rates[i], false));
    }
}

/* Returns whether there is such a list. Its length guards against decimal commas. */
static bool read_list(rig_entries entries, const char *name, int count, double min, double *numbers)
{
    const double max = 1e6;
    const cJSON *list = entry(entries, name, false);
    if (list && list_length(list) != count) {
        tp_json_fail(entries.tree, list, "found %d numbers, expected %d, one for each sensor",
                     list_length(list), count);
    }
    const char *at = tp_tree_text(list);
    for (int i = 0; list && entries.tree->status == TP_OK && i < count; i++) {
        char *end = NULL;
        numbers[i] = strtod(at, &end);
        const char *next = end + strspn(end, " \t\r\n");
        if (end == at || (*next && *next != ',') || !(numbers[i] >= min && numbers[i] <= max)) {
            tp_json_fail(entries.tree, list, "found '%.*s', expected a number, %g to %g",
                         (int)fmin(40, (double)strcspn(at, ",")), at, min, max);
        }
        at = next + 1;
    }
    return list && entries.tree->status == TP_OK;
}

/* Elphel's is scale a + scale2 a^2, with a = reading - offset. */
static void read_levels(tp_import *import, rig_entries entries, const tp_elphel_rig *rig)
{
    double offsets[TP_MAX_CAMERAS] = {0}, scales[TP_MAX_CAMERAS] = {0},
           squares[TP_MAX_CAMERAS] = {0};
    if (!rig->optics.is_mono) {
        return;
    }
    const bool has_offsets = read_list(entries, "lwir_offsets", rig->count, -1e6, offsets);
    const bool has_scales = read_list(entries, "lwir_scales", rig->count, 1e-6, scales);
    read_list(entries, "lwir_scales2", rig->count, -1e6, squares);
    if (!has_offsets || !has_scales) {
        tp_import_note(import, "the corr-xml has no %s",
                       has_offsets ? "lwir_scales" : "lwir_offsets");
    }
    for (int i = 0; entries.tree->status == TP_OK && i < rig->count; i++) {
        tp_conditioning *levels = &import->file->rig.cameras[i].conditioning;
        levels->black[0] = levels->black[1] = levels->black[2] = (float)offsets[i];
        levels->gain = (float)scales[i];
        levels->curvature = (float)(squares[i] / (has_scales ? scales[i] : 1));
    }
}

static void read_line_time(tp_import *import, rig_entries entries, tp_elphel_optics *optics)
{
    const double line_time_s = tp_tree_number(entries.tree, entry(entries, "_line_time", false));
    if (line_time_s > 0 && fabs(line_time_s - optics->line_time_s) > 1e-6 * line_time_s) {
        tp_import_note(import, "the line time is the corr-xml's %g us, and not %g us",
                       line_time_s * 1e6, optics->line_time_s * 1e6);
        optics->line_time_s = line_time_s;
    }
}

static void note_unused(tp_import *import, rig_entries entries)
{
    for (const cJSON *item = entries.tree->root->child; item; item = item->next) {
        if (starts_with(item, entries, "fine_corr_") && strtod(item->valuestring, NULL) != 0) {
            tp_import_note(import, "the corr-xml's polynomial shifts, fine_corr_*, are not used");
        }
        if ((starts_with(item, entries, "scenes_") || starts_with(item, entries, "ers_") ||
             starts_with(item, entries, "xyz") || starts_with(item, entries, "atr")) &&
            strpbrk(item->valuestring, "123456789")) {
            tp_import_note(import, "the corr-xml's poses and rates of scenes (xyz, atr, ers_*, "
                                   "scenes_*) are no part of a rig, and are not used");
        }
    }
}

static cJSON *flatten(const cJSON *properties)
{
    cJSON *entries = cJSON_CreateObject();
    for (const cJSON *item = properties->child; entries && item; item = item->next) {
        const char *key = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(item, "@key"));
        if (key && !cJSON_AddStringToObject(entries, key, tp_tree_text(item))) {
            cJSON_Delete(entries);
            entries = NULL;
        }
    }
    return entries;
}

tp_status tp_elphel_read_settings(tp_import *import, tp_source *source, const char *prefix,
                                  tp_elphel_rig *rig, bool *has_vector)
{
    tp_json tree = {
        .root = flatten(source->tree.root), .path = source->path, .error = import->error};
    if (!tree.root) {
        return tp_name_file(tp_out_of_memory(import->error), source->path, import->error);
    }
    const int chosen = choose_rig(&tree, prefix, rig->count);
    const rig_entries entries = {&tree, key_prefixes[chosen]};
    tp_import_note(import, "of the corr-xml, the %s rig is taken", rig_names[chosen]);
    *has_vector = sensors_in_vector(entries) > 0;
    if (*has_vector) {
        read_vector(entries, rig);
    }
    read_levels(import, entries, rig);
    read_line_time(import, entries, &rig->optics);
    note_unused(import, entries);
    return tp_json_close(&tree);
}
