/* Reads scene.json. */
#include "tileproc/io/scene_file.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "io/frame_source.h"
#include "io/json.h"
#include "io/scene_format.h"

static tp_sample_format read_sample_format(tp_json *json, const cJSON *value)
{
    char names[TP_SAMPLE_FORMATS * sizeof "mipi10, "];
    for (int i = 0, length = 0; i < TP_SAMPLE_FORMATS; i++) {
        length += snprintf(names + length, sizeof names - length, "%s%s", i ? ", " : "",
                           tp_sample_format_name(i));
    }
    return tp_json_choice(json, value, names);
}

static size_t read_byte_count(tp_json *json, const cJSON *layout, const char *key)
{
    const cJSON *value = tp_json_optional(json, layout, key);
    const double bytes = tp_json_number(json, value, 0, TP_MAX_LAYOUT_BYTES);
    if (bytes != floor(bytes)) {
        tp_json_fail(json, value, "found %.10g, expected a whole number", bytes);
    }
    return (size_t)bytes;
}

static tp_raw_layout read_layout(tp_json *json, const cJSON *object)
{
    tp_json_check_keys(json, object,
                       "width, height, samples, channels, byte_order, header_bytes, footer_bytes, "
                       "stride_bytes");
    tp_raw_layout layout;
    layout.width = tp_json_integer(json, tp_json_required(json, object, "width"), 1, TP_MAX_SIDE);
    layout.height = tp_json_integer(json, tp_json_required(json, object, "height"), 1, TP_MAX_SIDE);
    layout.samples = read_sample_format(json, tp_json_required(json, object, "samples"));
    layout.channels = tp_json_integer(json, tp_json_optional(json, object, "channels"), 1, 3);
    layout.is_big_endian =
        tp_json_choice(json, tp_json_optional(json, object, "byte_order"), "little, big");
    layout.header_bytes = read_byte_count(json, object, "header_bytes");
    layout.footer_bytes = read_byte_count(json, object, "footer_bytes");
    layout.stride_bytes = read_byte_count(json, object, "stride_bytes");
    return layout;
}

/* Sets what `object` gives, but for the path, and leaves the rest. */
static void read_image_keys(tp_json *json, const cJSON *object, tp_frame_source *source)
{
    const cJSON *page = tp_json_optional(json, object, "page");
    if (page) {
        source->page = tp_json_integer(json, page, 0, TP_MAX_PAGES - 1);
    }
    const cJSON *layout = tp_json_optional(json, object, "layout");
    if (layout) {
        source->layout = read_layout(json, layout);
    }
    const cJSON *rows = tp_json_optional(json, object, "telemetry_rows");
    for (int i = 0; i < tp_json_array(json, rows, 2, 2); i++) {
        source->has_telemetry_rows = true;
        source->telemetry_rows[i] =
            tp_json_integer(json, cJSON_GetArrayItem(rows, i), 0, TP_MAX_SIDE);
    }
    tp_error reason;
    if (json->status == TP_OK && tp_check_frame_source(source, &reason) != TP_OK) {
        tp_json_fail(json, layout, "%s", reason.message);
    }
}

static void read_images(tp_json *json, tp_scene_file *file)
{
    tp_frame_source shared = {0};
    read_image_keys(json, json->root, &shared);
    const cJSON *images = tp_json_required(json, json->root, "images");
    file->image_count = tp_json_array(json, images, 1, TP_MAX_CAMERAS);
    for (int i = 0; i < file->image_count; i++) {
        const cJSON *image = cJSON_GetArrayItem(images, i), *path = image;
        file->images[i] = shared;
        if (cJSON_IsObject(image)) {
            tp_json_check_keys(json, image, "path, page, layout, telemetry_rows");
            read_image_keys(json, image, &file->images[i]);
            path = tp_json_required(json, image, "path");
        }
        file->images[i].path = tp_json_path(json, path);
    }
}

static void read_range(tp_json *json, tp_scene_file *file)
{
    const cJSON *value = tp_json_optional(json, json->root, "disparity_range");
    double range[2] = {0, 0};
    tp_json_numbers(json, value, 2, -TP_SCENE_MAX_DISPARITY_PX, TP_SCENE_MAX_DISPARITY_PX, range);
    if (range[0] > range[1]) {
        tp_json_fail(json, value, "found [%g, %g], expected the smaller first", range[0], range[1]);
    }
    file->has_range = value != NULL;
    file->range = (tp_range){(float)range[0], (float)range[1]};
}

static void read_sensor(tp_json *json, tp_scene_file *file)
{
    const cJSON *value = tp_json_optional(json, json->root, "sensor");
    file->has_sensor = value != NULL;
    file->sensor = tp_json_choice(json, value, "mono, RGB, RGGB, GRBG, GBRG, BGGR");
}

static void read_levels(tp_json *json, tp_scene_file *file)
{
    const double max = TP_SCENE_MAX_LEVEL;
    const cJSON *value = tp_json_optional(json, json->root, "black_level");
    double black[3] = {0, 0, 0}, gains[3] = {0, 0, 0};
    if (cJSON_IsArray(value)) {
        tp_json_numbers(json, value, 3, -max, max, black);
    } else if (value) {
        black[0] = black[1] = black[2] = tp_json_number(json, value, -max, max);
    }
    file->has_black = value != NULL;
    tp_json_numbers(json, tp_json_optional(json, json->root, "white_balance"), 3,
                    1.0 / TP_SCENE_MAX_GAIN, TP_SCENE_MAX_GAIN, gains);
    const cJSON *white = tp_json_optional(json, json->root, "white_level");
    file->white = white ? (float)tp_json_number(json, white, 1 / max, max) : 0;
    for (int c = 0; c < 3; c++) {
        file->black[c] = (float)black[c];
        file->white_balance[c] = (float)gains[c];
        if (white && file->white <= file->black[c]) {
            tp_json_fail(json, white, "found %g, expected more than the black level of %g",
                         file->white, file->black[c]);
        }
    }
}

static void read_motion(tp_json *json, tp_scene_file *file)
{
    const cJSON *object = tp_json_optional(json, json->root, "motion");
    file->has_motion = object != NULL;
    tp_json_check_keys(json, object, "velocity_m_s, turn_rad_s");
    tp_json_numbers(json, tp_json_optional(json, object, "velocity_m_s"), 3, -TP_SCENE_MAX_SPEED,
                    TP_SCENE_MAX_SPEED, file->motion.velocity_m_s);
    tp_json_numbers(json, tp_json_optional(json, object, "turn_rad_s"), 3, -TP_SCENE_MAX_SPEED,
                    TP_SCENE_MAX_SPEED, file->motion.turn_rad_s);
}

tp_status tp_read_scene(const char *path, tp_scene_file *file, tp_error *error)
{
    *file = (tp_scene_file){0};
    tp_json json = tp_json_open(path, error);
    tp_json_check_format(&json, TP_SCENE_FORMAT, TP_SCENE_VERSION);
    tp_json_check_keys(&json, json.root,
                       "format, version, images, rig, disparity_range, page, layout, "
                       "telemetry_rows, sensor, black_level, white_level, white_balance, motion");
    read_images(&json, file);
    file->rig_path = tp_json_path(&json, tp_json_optional(&json, json.root, "rig"));
    read_range(&json, file);
    read_sensor(&json, file);
    read_levels(&json, file);
    read_motion(&json, file);
    if (json.status != TP_OK) {
        tp_scene_file_free(file);
    }
    return tp_json_close(&json);
}

void tp_scene_file_free(tp_scene_file *file)
{
    for (int i = 0; i < TP_MAX_CAMERAS; i++) {
        free((void *)file->images[i].path);
    }
    free((void *)file->rig_path);
    *file = (tp_scene_file){0};
}
