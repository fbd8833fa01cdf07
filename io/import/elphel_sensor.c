/* The properties of a sensor-NN.calib-tiff. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "io/import/elphel.h"
#include "io/input.h"

static const char *const term_keys[TP_ELPHEL_TERMS] = {
    "distortionC",  "distortionB",  "distortionA", "distortionA5",
    "distortionA6", "distortionA7", "distortionA8"};
enum { REQUIRED_TERMS = 4 };

static const char spaces[] = " \t\r\n";

static double number_within(tp_json *tree, const char *key, double min, double max)
{
    const cJSON *value = tp_tree_required(tree, tree->root, key);
    const double number = tp_tree_number(tree, value);
    if (number < min || number > max) {
        tp_json_fail(tree, value, "found %g, expected %g to %g", number, min, max);
        return min;
    }
    return number;
}

int tp_elphel_integer(tp_json *tree, const char *key, int min, int max)
{
    const double number = number_within(tree, key, min, max);
    if (number != floor(number)) {
        tp_json_fail(tree, NULL, "%s: found %g, expected a whole number", key, number);
    }
    return (int)number;
}

static double number_of(tp_json *tree, const char *key)
{
    return number_within(tree, key, -1e6, 1e6);
}

static double number_or(tp_json *tree, const char *key, double fallback)
{
    return tp_tree_optional(tree, tree->root, key) ? number_of(tree, key) : fallback;
}

static bool flag_or(tp_json *tree, const char *key, bool fallback)
{
    const cJSON *value = tp_tree_optional(tree, tree->root, key);
    char word[8] = "", more[2];
    const bool is_word = sscanf(tp_tree_text(value), "%7s %1s", word, more) == 1;
    if (value && !(is_word && (strcasecmp(word, "true") == 0 || strcasecmp(word, "false") == 0))) {
        tp_json_fail(tree, value, "found '%.40s', expected true or false", tp_tree_text(value));
    }
    return value ? strcasecmp(word, "true") == 0 : fallback;
}

static void read_optics(tp_import *import, tp_json *tree, tp_elphel_optics *optics)
{
    optics->width = tp_elphel_integer(tree, "pixelCorrectionWidth", TP_MIN_SIDE, TP_MAX_SIDE);
    optics->height = tp_elphel_integer(tree, "pixelCorrectionHeight", TP_MIN_SIDE, TP_MAX_SIDE);
    optics->pixel_um = number_within(tree, "pixelSize", 0.01, 1000);
    optics->radius_mm = number_within(tree, "distortionRadius", 0.001, 1000);
    for (int i = 0; i < TP_ELPHEL_TERMS; i++) {
        optics->terms[i] =
            i < REQUIRED_TERMS ? number_of(tree, term_keys[i]) : number_or(tree, term_keys[i], 0);
    }
    const bool is_thermal = tp_elphel_is_thermal(optics->pixel_um);
    optics->is_mono = flag_or(tree, "monochrome", flag_or(tree, "lwir", is_thermal));
    const double usual_s = !is_thermal ? 36.38e-6 : optics->width == 640 ? 27.778e-6 : 78e-6;
    optics->line_time_s = number_or(tree, "lineTime", usual_s);
    if (!tp_tree_optional(tree, tree->root, "lineTime")) {
        tp_import_note(import, "a calib-tiff gives no lineTime; Elphel's default for it is %g us",
                       usual_s * 1e6);
    }
}

static void read_place(tp_json *tree, tp_elphel_sensor *sensor)
{
    sensor->height_mm = number_of(tree, "height");
    sensor->elevation_rad = number_of(tree, "elevation") * TP_RAD_PER_DEGREE;
    sensor->roll_rad = number_of(tree, "roll") * TP_RAD_PER_DEGREE;
    if (flag_or(tree, "cartesian", false)) {
        sensor->right_mm = number_of(tree, "right");
        sensor->forward_mm = number_of(tree, "forward");
        sensor->heading_rad = number_of(tree, "aheading") * TP_RAD_PER_DEGREE;
    } else {
        const double azimuth_rad = number_of(tree, "azimuth") * TP_RAD_PER_DEGREE;
        const double radius_mm = number_of(tree, "radius");
        sensor->right_mm = radius_mm * sin(azimuth_rad);
        sensor->forward_mm = radius_mm * cos(azimuth_rad);
        sensor->heading_rad = number_of(tree, "heading") * TP_RAD_PER_DEGREE + azimuth_rad;
    }
}

static void note_unused(tp_import *import, const cJSON *properties)
{
    for (const cJSON *item = properties->child; item; item = item->next) {
        const char *key = item->string;
        if ((strncmp(key, "r_xy_", 5) == 0 || strncmp(key, "r_od_", 5) == 0 ||
             strcmp(key, "entrancePupilForward") == 0) &&
            strtod(tp_tree_text(item), NULL) != 0) {
            tp_import_note(import, "entrancePupilForward and the terms r_xy and r_od are not used, "
                                   "as in Elphel's tile processor");
        }
    }
}

tp_status tp_elphel_read_sensor(tp_import *import, tp_source *source, tp_elphel_sensor *sensor)
{
    tp_json *tree = &source->tree;
    read_optics(import, tree, &sensor->optics);
    read_place(tree, sensor);
    sensor->focal_mm = number_within(tree, "focalLength", 0.001, 10000);
    sensor->principal_px[0] = number_of(tree, "px0");
    sensor->principal_px[1] = number_of(tree, "py0");
    note_unused(import, tree->root);
    return tree->status;
}

tp_status tp_elphel_compare_sensors(tp_source *source, const tp_elphel_sensor *sensor,
                                    const tp_source *first_source, const tp_elphel_sensor *first)
{
    const tp_elphel_optics *a = &sensor->optics, *b = &first->optics;
    struct {
        const char *key;
        double found, expected;
    } pairs[6 + TP_ELPHEL_TERMS] = {
        {"pixelCorrectionWidth", a->width, b->width},
        {"pixelCorrectionHeight", a->height, b->height},
        {"pixelSize", a->pixel_um, b->pixel_um},
        {"distortionRadius", a->radius_mm, b->radius_mm},
        {"lineTime", a->line_time_s, b->line_time_s},
        {"monochrome", a->is_mono, b->is_mono},
    };
    for (int i = 0; i < TP_ELPHEL_TERMS; i++) {
        pairs[6 + i].key = term_keys[i];
        pairs[6 + i].found = a->terms[i];
        pairs[6 + i].expected = b->terms[i];
    }
    for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++) {
        if (fabs(pairs[i].found - pairs[i].expected) > 1e-9 * fabs(pairs[i].expected)) {
            tp_json_fail(&source->tree, NULL,
                         "%s is %.10g, expected %.10g as in %s: the sensors of one rig share it",
                         pairs[i].key, pairs[i].found, pairs[i].expected, first_source->path);
        }
    }
    return source->tree.status;
}

/* Of "x:y:deviation". */
static bool parse_defect(const char *word, tp_pixel *defect)
{
    int *const parts[2] = {&defect->x, &defect->y};
    for (int i = 0; i < 2; i++) {
        char *end = NULL;
        const long number = strtol(word, &end, 10);
        if (end == word || *end != ':' || number < 0 || number >= TP_MAX_SIDE) {
            return false;
        }
        *parts[i] = (int)number;
        word = end + 1;
    }
    return true;
}

static const char *next_word(const char *word)
{
    word += strcspn(word, spaces);
    return word + strspn(word, spaces);
}

tp_status tp_elphel_read_defects(tp_source *source, tp_conditioning *conditioning)
{
    tp_json *tree = &source->tree;
    const cJSON *list = tp_tree_optional(tree, tree->root, "defects");
    const char *first = tp_tree_text(list) + strspn(tp_tree_text(list), spaces);
    size_t count = 0;
    for (const char *word = first; *word; word = next_word(word)) {
        count++;
    }
    if (count > TP_MAX_FILE_DEFECTS) {
        tp_json_fail(tree, list, "found %zu, expected at most %d", count, TP_MAX_FILE_DEFECTS);
    }
    if (count == 0 || tree->status != TP_OK) {
        return tree->status;
    }
    tp_pixel *defect = calloc(count, sizeof *defect);
    if (!defect) {
        return tp_name_file(tp_out_of_memory(tree->error), source->path, tree->error);
    }
    conditioning->defects = defect;
    conditioning->defect_count = count;
    for (const char *word = first; *word && tree->status == TP_OK; word = next_word(word)) {
        if (!parse_defect(word, defect++)) {
            tp_json_fail(tree, list, "found '%.*s', expected x:y:deviation",
                         (int)fmin(40, (double)strcspn(word, spaces)), word);
        }
    }
    return tree->status;
}
