/* Reads the strokes of a description. */
#include <stdlib.h>
#include <string.h>

#include "scenes/stroke.h"

enum {
    MAX_STROKES = 256,
    MAX_COPIES = 10000,
    SMOOTHING_ROUNDS = 3,
    MAX_SMOOTH_POINTS = (SYNTH_MAX_POINTS >> SMOOTHING_ROUNDS) - 1,
    FAR = SYNTH_MAX_COORDINATE,
};

static const double min_size = 0.001;

synth_point synth_read_point(tp_json *json, const cJSON *value, double min, double max)
{
    double numbers[2] = {0, 0};
    tp_json_numbers(json, value, 2, min, max, numbers);
    return (synth_point){numbers[0], numbers[1]};
}

static void read_two_points(tp_json *json, const cJSON *value, synth_point *first,
                            synth_point *second)
{
    double numbers[4] = {0, 0, 1, 1};
    tp_json_numbers(json, value, 4, -FAR, FAR, numbers);
    *first = (synth_point){numbers[0], numbers[1]};
    *second = (synth_point){numbers[2], numbers[3]};
}

static synth_box read_box(tp_json *json, const cJSON *value)
{
    synth_box box;
    read_two_points(json, value, &box.min, &box.max);
    if (synth_is_empty(box)) {
        tp_json_fail(json, value, "the corners are swapped, expected [left, top, right, bottom]");
    }
    return box;
}

/* Refuses those of `keys` that the stroke has: without `needed` they would do nothing. */
static void refuse_keys(tp_json *json, const cJSON *stroke, const char *const *keys,
                        const char *needed)
{
    for (; *keys; keys++) {
        const cJSON *value = tp_json_optional(json, stroke, *keys);
        if (value) {
            tp_json_fail(json, value, "found without %s, which it needs", needed);
        }
    }
}

#define KEYS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Returns the one of `keys` that the stroke has, or NULL. */
static const cJSON *one_of(tp_json *json, const cJSON *stroke, const char *const *keys)
{
    const cJSON *found = NULL;
    for (; *keys; keys++) {
        const cJSON *value = tp_json_optional(json, stroke, *keys);
        if (value && found) {
            tp_json_fail(json, value, "found beside \"%s\", expected one of the two",
                         found->string);
        }
        found = value ? value : found;
    }
    return found;
}

/* One round of Chaikin's corner cutting. A line keeps its ends. */
static void cut_corners(synth_stroke *stroke)
{
    synth_point old[SYNTH_MAX_POINTS];
    const int old_count = stroke->point_count;
    memcpy(old, stroke->points, old_count * sizeof *old);
    int count = stroke->shape == SYNTH_LINE;
    for (int i = 1; i < old_count; i++) {
        const synth_point along = synth_step(old[i], old[i - 1], -1);
        stroke->points[count++] = synth_step(old[i - 1], along, 0.25);
        stroke->points[count++] = synth_step(old[i - 1], along, 0.75);
    }
    stroke->points[count] = stroke->shape == SYNTH_LINE ? old[old_count - 1] : stroke->points[0];
    stroke->point_count = count + 1;
}

static void read_path(tp_json *json, const cJSON *value, bool smooth, synth_stroke *stroke)
{
    const int min_points = stroke->shape == SYNTH_LINE ? 2 : 3;
    const int max_points = smooth ? MAX_SMOOTH_POINTS : SYNTH_MAX_POINTS - 1;
    const int length = tp_json_array(json, value, 2 * min_points, 2 * max_points);
    if (length % 2) {
        tp_json_fail(json, value, "found %d numbers, expected an x and a y for each point", length);
    }
    double numbers[2 * SYNTH_MAX_POINTS] = {0};
    tp_json_numbers(json, value, length, -FAR, FAR, numbers);
    for (int i = 0; i + 1 < length; i += 2) {
        stroke->points[stroke->point_count++] = (synth_point){numbers[i], numbers[i + 1]};
    }
    if (stroke->shape == SYNTH_POLYGON) {
        stroke->points[stroke->point_count++] = stroke->points[0];
    }
    for (int round = 0; smooth && length > 0 && round < SMOOTHING_ROUNDS; round++) {
        cut_corners(stroke);
    }
    stroke->bounds = SYNTH_NOWHERE;
    for (int i = 0; i < stroke->point_count; i++) {
        stroke->bounds = synth_include(stroke->bounds, stroke->points[i]);
    }
    stroke->bounds = synth_widen(stroke->bounds, stroke->line_width / 2);
}

static void read_ellipse(tp_json *json, const cJSON *value, synth_stroke *stroke)
{
    synth_point *centre = &stroke->points[0], *radii = &stroke->points[1];
    read_two_points(json, value, centre, radii);
    if (radii->x < min_size || radii->y < min_size) {
        tp_json_fail(json, value, "the radii are %g and %g, expected at least %g", radii->x,
                     radii->y, min_size);
    }
    stroke->shape = SYNTH_ELLIPSE;
    stroke->bounds = (synth_box){synth_step(*centre, *radii, -1), synth_step(*centre, *radii, 1)};
}

static void read_rectangle(tp_json *json, const cJSON *value, synth_stroke *stroke)
{
    static const int clockwise[] = {0, 1, 3, 2, 0};
    stroke->shape = SYNTH_POLYGON;
    stroke->bounds = read_box(json, value);
    for (stroke->point_count = 0; stroke->point_count < 5; stroke->point_count++) {
        stroke->points[stroke->point_count] =
            synth_corner(stroke->bounds, clockwise[stroke->point_count]);
    }
}

static void read_shape(tp_json *json, const cJSON *object, synth_stroke *stroke)
{
    const cJSON *shape = one_of(json, object, KEYS("box", "ellipse", "polygon", "line"));
    const char *kind = shape ? shape->string : "";
    const bool is_line = strcmp(kind, "line") == 0, is_polygon = strcmp(kind, "polygon") == 0;
    if (is_line) {
        const cJSON *width = tp_json_required(json, object, "width");
        stroke->line_width = tp_json_number(json, width, min_size, FAR);
    } else {
        refuse_keys(json, object, KEYS("width"), "a line");
    }
    if (is_line || is_polygon) {
        stroke->shape = is_line ? SYNTH_LINE : SYNTH_POLYGON;
        read_path(json, shape, tp_json_boolean(json, tp_json_optional(json, object, "smooth")),
                  stroke);
        return;
    }
    refuse_keys(json, object, KEYS("smooth"), "a polygon or a line");
    if (strcmp(kind, "ellipse") == 0) {
        read_ellipse(json, shape, stroke);
    } else if (shape) {
        read_rectangle(json, shape, stroke);
    } else {
        refuse_keys(json, object, KEYS("rough", "soft", "repeat", "scatter"), "a shape");
        stroke->bounds = SYNTH_EVERYWHERE;
    }
}

static double linear_from_srgb(double value)
{
    return value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4);
}

static void read_colour(tp_json *json, const cJSON *value, float root[3])
{
    if (cJSON_IsNumber(value)) {
        root[0] = root[1] = root[2] = (float)sqrt(tp_json_number(json, value, 0, 1));
        return;
    }
    const char *text = tp_json_string(json, value);
    if (strlen(text) != 7 || text[0] != '#' || strspn(text + 1, "0123456789abcdefABCDEF") != 6) {
        tp_json_fail(json, value, "found \"%.40s\", expected \"#rrggbb\" or a number from 0 to 1",
                     text);
        return;
    }
    const unsigned long bytes = strtoul(text + 1, NULL, 16);
    for (int c = 0; c < 3; c++) {
        root[c] = (float)sqrt(linear_from_srgb((double)((bytes >> (16 - 8 * c)) & 255) / 255));
    }
}

static void read_gradient(tp_json *json, const cJSON *object, const cJSON *colours,
                          synth_stroke *stroke)
{
    stroke->stop_count = tp_json_array(json, colours, 2, SYNTH_MAX_STOPS);
    for (int i = 0; i < stroke->stop_count; i++) {
        read_colour(json, cJSON_GetArrayItem(colours, i), stroke->stops[i]);
    }
    const cJSON *gradient = stroke->shape == SYNTH_WHOLE_PLANE
                                ? tp_json_required(json, object, "gradient")
                                : tp_json_optional(json, object, "gradient");
    stroke->gradient_from = (synth_point){0, stroke->bounds.min.y};
    stroke->gradient_to = (synth_point){0, stroke->bounds.max.y};
    if (gradient) {
        read_two_points(json, gradient, &stroke->gradient_from, &stroke->gradient_to);
    }
    const synth_point along = synth_step(stroke->gradient_to, stroke->gradient_from, -1);
    if (hypot(along.x, along.y) < min_size) {
        tp_json_fail(json, gradient ? gradient : colours, "the gradient ends where it starts");
    }
}

static void read_patches(tp_json *json, const cJSON *object, synth_stroke *stroke)
{
    const cJSON *patches = tp_json_optional(json, object, "patches");
    if (!patches) {
        refuse_keys(json, object, KEYS("cover", "fade"), "\"patches\"");
        return;
    }
    stroke->patch_size = synth_read_point(json, patches, min_size, FAR);
    /* The logistic approximation of the normal distribution's quantile. */
    const double cover = tp_json_number_or(json, object, "cover", 0.01, 0.99, 0.5);
    stroke->patch_threshold = log((1 - cover) / cover) / 1.7;
    stroke->patch_fade = 0.05 + 5 * tp_json_number_or(json, object, "fade", 0, 1, 0.5);
}

static void read_paint(tp_json *json, const cJSON *object, synth_stroke *stroke)
{
    const cJSON *colours = one_of(json, object, KEYS("fill", "tint"));
    if (!colours) {
        tp_json_fail(json, object, "found no colour, expected \"fill\" or \"tint\"");
        return;
    }
    stroke->fills = strcmp(colours->string, "fill") == 0;
    if (stroke->fills) {
        refuse_keys(json, object, KEYS("opacity", "soft", "patches"), "\"tint\"");
    }
    if (cJSON_IsArray(colours)) {
        read_gradient(json, object, colours, stroke);
    } else {
        refuse_keys(json, object, KEYS("gradient"), "a list of colours");
        stroke->stop_count = 1;
        read_colour(json, colours, stroke->stops[0]);
    }
    stroke->opacity = tp_json_number_or(json, object, "opacity", 0, 1, 1);
    stroke->softness = tp_json_number_or(json, object, "soft", 0, FAR, 0);
    read_patches(json, object, stroke);
}

static void read_repeats(tp_json *json, const cJSON *repeats, synth_stroke *stroke)
{
    const int count = tp_json_array(json, repeats, 1, 2);
    for (int i = 0; i < count; i++) {
        const cJSON *repeat = cJSON_GetArrayItem(repeats, i);
        double numbers[3] = {0, 0, 0};
        tp_json_numbers(json, repeat, 3, -FAR, FAR, numbers);
        const int most = i ? MAX_COPIES / stroke->repeats[0].count : MAX_COPIES;
        stroke->repeats[i].count = tp_json_integer(json, cJSON_GetArrayItem(repeat, 0), 1, most);
        stroke->repeats[i].step = (synth_point){numbers[1], numbers[2]};
    }
}

static void read_copies(tp_json *json, const cJSON *object, synth_stroke *stroke)
{
    stroke->repeats[0].count = stroke->repeats[1].count = 1;
    const cJSON *copies = one_of(json, object, KEYS("repeat", "scatter"));
    if (copies && strcmp(copies->string, "scatter") == 0) {
        stroke->scatter_area = read_box(json, copies);
        stroke->scatter_count =
            tp_json_integer(json, tp_json_required(json, object, "count"), 1, MAX_COPIES);
        stroke->scatter_sizes[0] = stroke->scatter_sizes[1] = 1;
        tp_json_numbers(json, tp_json_optional(json, object, "sizes"), 2, min_size, 1000,
                        stroke->scatter_sizes);
        return;
    }
    refuse_keys(json, object, KEYS("count", "sizes"), "\"scatter\"");
    read_repeats(json, copies, stroke);
}

static void read_stroke(tp_json *json, const cJSON *object, synth_stroke *stroke)
{
    tp_json_check_keys(json, object,
                       "name, box, ellipse, polygon, line, width, smooth, rough, fill, tint, "
                       "gradient, opacity, soft, patches, cover, fade, repeat, scatter, count, "
                       "sizes");
    tp_json_string(json, tp_json_optional(json, object, "name"));
    read_shape(json, object, stroke);
    const synth_point rough =
        synth_read_point(json, tp_json_optional(json, object, "rough"), min_size, FAR);
    stroke->rough_depth = rough.x;
    stroke->rough_size = rough.y;
    read_paint(json, object, stroke);
    read_copies(json, object, stroke);
}

void synth_read_drawing(tp_json *json, const cJSON *strokes, synth_drawing *drawing)
{
    const int count = tp_json_array(json, strokes, 1, MAX_STROKES);
    if (count == 0) {
        return;
    }
    drawing->strokes = calloc(count, sizeof *drawing->strokes);
    if (!drawing->strokes) {
        tp_json_fail(json, strokes, "out of memory");
        return;
    }
    drawing->stroke_count = count;
    for (int i = 0; i < count; i++) {
        read_stroke(json, cJSON_GetArrayItem(strokes, i), &drawing->strokes[i]);
    }
    if (!drawing->strokes[0].fills) {
        tp_json_fail(json, strokes, "the first stroke is a tint, expected a fill to put it on");
    }
}
