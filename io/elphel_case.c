/* case.json. A key that is left out has the value of the original test program. */
#include "io/elphel_case.h"

#include "io/json.h"
#include "io/kernel_grid.h"

/* Constants of the original's texture stage. It scales the root counts of a colour sensor. */
static const double root_count_scale = 3, shot_floor = 10;

static const double max_position = 1e6, max_variance = 100, min_level = 1e-6, max_level = 1e9;

static int integer_or(tp_json *json, const char *key, int min, int max, int fallback)
{
    const cJSON *value = tp_json_optional(json, json->root, key);
    return value ? tp_json_integer(json, value, min, max) : fallback;
}

/* The original's lists fit only its own numbers of cameras and colours. */
static const cJSON *list(tp_json *json, const char *key, bool original_fits)
{
    return (original_fits ? tp_json_optional : tp_json_required)(json, json->root, key);
}

static void read_frame(tp_json *json, tp_rig *rig)
{
    rig->camera_count = integer_or(json, "cameras", 1, TP_MAX_CAMERAS, 4);
    rig->width = integer_or(json, "width", TP_MIN_SIDE, TP_MAX_SIDE, 2592);
    rig->height = integer_or(json, "height", TP_MIN_SIDE, TP_MAX_SIDE, 1936);
    const int colours = integer_or(json, "colours", 1, 3, 3);
    if (colours == 2) {
        tp_json_fail(json, list(json, "colours", true), "found 2, expected 1 or 3");
    }
    rig->sensor = colours == 1 ? TP_SENSOR_MONO : TP_SENSOR_GRBG;
}

static void read_cameras(tp_json *json, tp_rig *rig)
{
    tp_kernels grid = {0};
    grid.columns = integer_or(json, "kernels_hor", 1, TP_MAX_NODES_ALONG, 164);
    grid.rows = integer_or(json, "kernels_vert", 1, TP_MAX_NODES_ALONG, 123);
    grid.pitch_px =
        (float)tp_json_number_or(json, json->root, "kernel_pitch", 1, TP_MAX_PITCH_PX, 16);
    tp_error reason;
    if (tp_check_grid_covers(&grid, rig, &reason) != TP_OK) {
        tp_json_fail(json, json->root, "kernels_hor, kernels_vert and kernel_pitch: %s",
                     reason.message);
    }
    const cJSON *positions = list(json, "positions", rig->camera_count == 4);
    tp_json_array(json, positions, rig->camera_count, rig->camera_count);
    for (int i = 0; i < rig->camera_count; i++) {
        double position[2] = {i % 2 ? 0.5 : -0.5, i / 2 ? 0.5 : -0.5};
        tp_json_numbers(json, cJSON_GetArrayItem(positions, i), 2, -max_position, max_position,
                        position);
        rig->cameras[i] =
            (tp_camera){.u = (float)position[0], .v = (float)position[1], .kernels = grid};
    }
}

static tp_pair read_pair(tp_json *json, const cJSON *value, int camera_count)
{
    tp_pair pair;
    tp_json_array(json, value, 2, 2);
    pair.first = tp_json_integer(json, cJSON_GetArrayItem(value, 0), 0, camera_count - 1);
    pair.second = tp_json_integer(json, cJSON_GetArrayItem(value, 1), 0, camera_count - 1);
    return pair;
}

static void read_pairs(tp_json *json, tp_elphel_dump *dump)
{
    static const tp_pair original[] = {{0, 1}, {2, 3}, {0, 2}, {1, 3}, {0, 3}, {2, 1}};
    const int camera_count = dump->rig.camera_count;
    const cJSON *pairs = list(json, "pairs", camera_count == 4);
    dump->pair_count = pairs ? tp_json_array(json, pairs, 0, camera_count > 1 ? TP_MAX_PAIRS : 0)
                             : (int)(sizeof original / sizeof *original);
    for (int i = 0; i < dump->pair_count; i++) {
        dump->pairs[i] =
            pairs ? read_pair(json, cJSON_GetArrayItem(pairs, i), camera_count) : original[i];
    }
    dump->radius = integer_or(json, "corr_radius", 1, TP_MAX_RADIUS, 4);
}

static void read_per_colour(tp_json *json, const char *key, int colours, double max,
                            double theirs[3], float ours[3])
{
    tp_json_numbers(json, list(json, key, colours == 3), colours, 0, max, theirs);
    for (int colour = 0; colour < colours; colour++) {
        ours[colour] = (float)theirs[tp_elphel_colour(colour, colours)];
    }
}

static void read_settings(tp_json *json, int colours, tp_settings *settings)
{
    const cJSON *root = json->root;
    *settings = (tp_settings){
        .noise = 1, .shot_floor = (float)shot_floor, .unit_baseline = 1, .remove_dust = true};
    read_per_colour(json, "image_variance", colours, max_variance, (double[]){0.9, 0.9, 0.6},
                    settings->image_variance);
    read_per_colour(json, "corr_weights", colours, max_level, (double[]){0.25, 0.25, 0.5},
                    settings->correlation_weights);
    read_per_colour(json, "texture_weights", colours, max_level,
                    (double[]){0.294118, 0.117647, 0.588235}, settings->texture_weights);
    settings->red_blue_variance =
        (float)tp_json_number_or(json, root, "corr_rb_variance", 0, max_variance, 0.5);
    settings->correlation_variance =
        (float)tp_json_number_or(json, root, "corr_variance", 0, max_variance, 0.9);
    settings->fat_zero = (float)tp_json_number_or(json, root, "fat_zero", 0, max_level, 30);
    const double diff_sigma =
        tp_json_number_or(json, root, "diff_sigma", min_level, max_level, 1.5);
    settings->diff_sigma = (float)(colours == 3 ? diff_sigma / root_count_scale : diff_sigma);
}

tp_status tp_read_elphel_case(const char *path, tp_elphel_dump *dump, tp_error *error)
{
    tp_json json = path ? tp_json_open(path, error) : tp_json_parse("case.json", "{}", error);
    tp_json_check_keys(&json, json.root,
                       "cameras, colours, width, height, kernel_pitch, kernels_hor, kernels_vert, "
                       "compare_tiles, positions, pairs, image_variance, corr_weights, "
                       "corr_rb_variance, corr_variance, corr_radius, fat_zero, texture_weights, "
                       "diff_sigma");
    read_frame(&json, &dump->rig);
    read_cameras(&json, &dump->rig);
    read_pairs(&json, dump);
    read_settings(&json, tp_sensor_colours(dump->rig.sensor), &dump->settings);
    return tp_json_close(&json);
}
