/* Writes scene.json. */
#include <math.h>

#include "io/frame_source.h"
#include "io/json_write.h"
#include "io/output.h"
#include "io/scene_format.h"
#include "tileproc/io/scene_file.h"

static tp_status check_images(const tp_scene_file *file, tp_error *error)
{
    if (file->image_count < 1 || file->image_count > TP_MAX_CAMERAS) {
        return tp_fail(error, TP_ERR_ARGUMENT, "the scene has %d images, expected 1 to %d",
                       file->image_count, TP_MAX_CAMERAS);
    }
    for (int i = 0; i < file->image_count; i++) {
        tp_error reason;
        if (!file->images[i].path || !*file->images[i].path) {
            return tp_fail(error, TP_ERR_ARGUMENT, "image %d has no path", i);
        }
        if (tp_check_frame_source(&file->images[i], &reason) != TP_OK) {
            return tp_fail(error, TP_ERR_ARGUMENT, "image %d: %s", i, reason.message);
        }
    }
    return TP_OK;
}

static bool has_white_balance(const tp_scene_file *file)
{
    const float *gains = file->white_balance;
    return gains[0] != 0 || gains[1] != 0 || gains[2] != 0;
}

/* What is wrong with one colour's or one axis's numbers, or NULL. */
static const char *fault_at(const tp_scene_file *file, int i)
{
    const double max = TP_SCENE_MAX_LEVEL, white = file->white, gain = file->white_balance[i];
    const double black = file->has_black ? file->black[i] : 0;
    if (!(fabs(black) <= max)) {
        return "black level";
    }
    if (white != 0 && !(white > black && white >= 1 / max && white <= max)) {
        return "white level";
    }
    if (has_white_balance(file) && !(gain * TP_SCENE_MAX_GAIN >= 1 && gain <= TP_SCENE_MAX_GAIN)) {
        return "white balance";
    }
    if (file->has_motion && !(fabs(file->motion.velocity_m_s[i]) <= TP_SCENE_MAX_SPEED &&
                              fabs(file->motion.turn_rad_s[i]) <= TP_SCENE_MAX_SPEED)) {
        return "motion";
    }
    return NULL;
}

static tp_status check_scene(const tp_scene_file *file, tp_error *error)
{
    const tp_range range = file->range;
    const int most = TP_SCENE_MAX_DISPARITY_PX;
    if (file->has_range && !((float)-most <= range.min_px && range.min_px <= range.max_px &&
                             range.max_px <= (float)most)) {
        return tp_fail(error, TP_ERR_ARGUMENT,
                       "the range is [%g, %g], expected rising numbers within +-%d", range.min_px,
                       range.max_px, most);
    }
    if (file->has_sensor && (unsigned)file->sensor > TP_SENSOR_BGGR) {
        return tp_fail(error, TP_ERR_ARGUMENT, "%d is not a tp_sensor", (int)file->sensor);
    }
    for (int i = 0; i < 3; i++) {
        if (fault_at(file, i)) {
            return tp_fail(error, TP_ERR_ARGUMENT, "the %s is not finite, or out of range",
                           fault_at(file, i));
        }
    }
    return check_images(file, error);
}

static bool add_colours(cJSON *object, const char *key, const float colours[3])
{
    const double numbers[3] = {tp_json_shortest(colours[0]), tp_json_shortest(colours[1]),
                               tp_json_shortest(colours[2])};
    return tp_json_add_numbers(object, key, numbers, 3);
}

static bool add_layout(cJSON *image, const tp_raw_layout *layout)
{
    cJSON *object = cJSON_AddObjectToObject(image, "layout");
    return cJSON_AddNumberToObject(object, "width", layout->width) &&
           cJSON_AddNumberToObject(object, "height", layout->height) &&
           cJSON_AddStringToObject(object, "samples", tp_sample_format_name(layout->samples)) &&
           cJSON_AddNumberToObject(object, "channels", layout->channels) &&
           tp_json_add_optional_string(object, "byte_order", layout->is_big_endian ? "big" : "") &&
           tp_json_add_unless_zero(object, "header_bytes", (double)layout->header_bytes) &&
           tp_json_add_unless_zero(object, "footer_bytes", (double)layout->footer_bytes) &&
           tp_json_add_unless_zero(object, "stride_bytes", (double)layout->stride_bytes);
}

static bool add_image(cJSON *images, const tp_frame_source *source)
{
    if (!source->page && !source->layout.width && !source->has_telemetry_rows) {
        return cJSON_AddItemToArray(images, cJSON_CreateString(source->path));
    }
    const double rows[2] = {source->telemetry_rows[0], source->telemetry_rows[1]};
    cJSON *image = cJSON_CreateObject();
    return cJSON_AddItemToArray(images, image) &&
           cJSON_AddStringToObject(image, "path", source->path) &&
           tp_json_add_unless_zero(image, "page", source->page) &&
           (!source->layout.width || add_layout(image, &source->layout)) &&
           (!source->has_telemetry_rows || tp_json_add_numbers(image, "telemetry_rows", rows, 2));
}

static bool add_motion(cJSON *root, const tp_motion *motion)
{
    cJSON *object = cJSON_AddObjectToObject(root, "motion");
    return tp_json_add_numbers(object, "velocity_m_s", motion->velocity_m_s, 3) &&
           tp_json_add_numbers(object, "turn_rad_s", motion->turn_rad_s, 3);
}

static tp_status encode_scene(FILE *stream, const void *content, tp_error *error)
{
    const tp_scene_file *file = content;
    if (check_scene(file, error) != TP_OK) {
        return TP_ERR_ARGUMENT;
    }
    cJSON *root = tp_json_create(TP_SCENE_FORMAT, TP_SCENE_VERSION);
    cJSON *images = cJSON_AddArrayToObject(root, "images");
    bool complete = images != NULL;
    for (int i = 0; complete && i < file->image_count; i++) {
        complete = add_image(images, &file->images[i]);
    }
    const char *sensor = file->has_sensor ? tp_sensor_name(file->sensor) : NULL;
    complete =
        complete && tp_json_add_optional_string(root, "rig", file->rig_path) &&
        (!file->has_range ||
         tp_json_add_pair(root, "disparity_range", file->range.min_px, file->range.max_px)) &&
        tp_json_add_optional_string(root, "sensor", sensor) &&
        (!file->has_black || add_colours(root, "black_level", file->black)) &&
        tp_json_add_unless_zero(root, "white_level", tp_json_shortest(file->white)) &&
        (!has_white_balance(file) || add_colours(root, "white_balance", file->white_balance)) &&
        (!file->has_motion || add_motion(root, &file->motion));
    return tp_json_encode(stream, root, complete, error);
}

tp_status tp_write_scene(tp_folder *folder, const char *name, const tp_scene_file *file,
                         tp_error *error)
{
    return tp_folder_encode(folder, name, encode_scene, file, error);
}
