/* COLMAP's text models. A rig of several cameras in rigs.txt is taken in its own frame; without
 * one, each image is a camera, in the model's world. */
#include <stdlib.h>
#include <string.h>

#include "io/import/colmap_camera.h"
#include "io/import/colmap_lines.h"
#include "io/import/import.h"
#include "io/input.h"

/* images.txt lists every feature of every image. */
enum { MAX_IMAGES_BYTES = 1 << 30, MAX_VIEWS = 100000 };

typedef struct view {
    int number, camera_id;
    bool has_pose;
    tp_pose pose;
    tp_span name;
} view;

typedef struct model {
    tp_import *import;
    tp_source *files[TP_COLMAP_OTHER];
    view *views;
    int view_count, capacity;
    bool is_rig;
} model;

static bool recognises(const tp_source *source)
{
    return tp_colmap_file_of(source) != TP_COLMAP_OTHER;
}

static void add_view(model *found, tp_colmap_lines *lines, view added)
{
    if (found->view_count == MAX_VIEWS) {
        tp_colmap_fail(lines, "expected at most %d images", MAX_VIEWS);
    }
    if (lines->status == TP_OK && found->view_count == found->capacity) {
        const int capacity = 2 * found->capacity + TP_MAX_CAMERAS;
        view *grown = realloc(found->views, (size_t)capacity * sizeof *grown);
        if (!grown) {
            lines->status = tp_name_file(tp_out_of_memory(lines->error), lines->path, lines->error);
            return;
        }
        found->views = grown;
        found->capacity = capacity;
    }
    if (lines->status == TP_OK) {
        found->views[found->view_count++] = added;
    }
}

/* Adds the line's cameras, and returns whether they are the rig that is wanted. */
static bool read_rig(model *found, tp_colmap_lines *lines)
{
    const tp_import_options *options = found->import->options;
    const int before = found->view_count;
    bool is_wanted = options->camera_count == 0;
    tp_colmap_integer(lines, "the rig's id");
    const int count = tp_colmap_integer(lines, "the number of sensors");
    for (int i = 0; i < count && lines->status == TP_OK; i++) {
        const bool is_camera = tp_span_is(tp_colmap_word(lines), "CAMERA");
        view sensor = {.pose = tp_pose_identity()};
        sensor.number = sensor.camera_id = tp_colmap_integer(lines, "a sensor's id");
        sensor.has_pose = i == 0 || tp_colmap_integer(lines, "HAS_POSE");
        sensor.pose = i > 0 && sensor.has_pose ? tp_colmap_inverse_pose(lines) : sensor.pose;
        if (is_camera) {
            add_view(found, lines, sensor);
            is_wanted |= sensor.number == options->cameras[0];
        }
    }
    found->is_rig |= found->view_count - before > 1;
    return is_wanted && found->view_count - before > 1;
}

static tp_status read_rigs(model *found)
{
    tp_colmap_lines lines = tp_colmap_open(found->files[TP_COLMAP_RIGS], found->import->error);
    while (tp_colmap_next_line(&lines)) {
        const int before = found->view_count;
        if (!read_rig(found, &lines)) {
            found->view_count = before;
        } else if (before > 0) {
            tp_colmap_fail(&lines, "found a second rig; give the camera ids of one in --cameras");
        }
    }
    if (lines.status == TP_OK && found->is_rig && found->view_count == 0) {
        return tp_fail(lines.error, TP_ERR_ARGUMENT, "%s: --cameras names %d, which is in no rig",
                       lines.path, found->import->options->cameras[0]);
    }
    return lines.status;
}

static tp_status read_images(model *found)
{
    tp_source *source = found->files[TP_COLMAP_IMAGES];
    const tp_status status = tp_source_read_all(source, MAX_IMAGES_BYTES, found->import->error);
    if (status != TP_OK) {
        return status;
    }
    /* An image's second line may be blank, or may have been taken out with all the blank ones. */
    tp_colmap_lines lines = tp_colmap_open(source, found->import->error);
    for (bool follows_image = false; tp_colmap_next_line(&lines);) {
        follows_image = !(follows_image && tp_colmap_is_points(lines));
        if (follows_image) {
            view image = {.number = tp_colmap_integer(&lines, "the image's id"), .has_pose = true};
            image.pose = tp_colmap_inverse_pose(&lines);
            image.camera_id = tp_colmap_integer(&lines, "the camera's id");
            image.name = tp_colmap_rest(&lines);
            add_view(found, &lines, image);
        }
    }
    return lines.status;
}

/* With no rig of several cameras, a frame's pose is its image's. */
static tp_status read_frames(model *found)
{
    tp_colmap_lines lines = tp_colmap_open(found->files[TP_COLMAP_FRAMES], found->import->error);
    while (tp_colmap_next_line(&lines)) {
        tp_colmap_integer(&lines, "the frame's id");
        tp_colmap_integer(&lines, "the rig's id");
        view image = {.pose = tp_colmap_inverse_pose(&lines), .has_pose = true};
        if (tp_colmap_integer(&lines, "the number of images") != 1 ||
            !tp_span_is(tp_colmap_word(&lines), "CAMERA")) {
            tp_colmap_fail(&lines, "a frame of several sensors needs rigs.txt or images.txt");
        }
        image.camera_id = tp_colmap_integer(&lines, "the camera's id");
        image.number = tp_colmap_integer(&lines, "the image's id");
        add_view(found, &lines, image);
    }
    return lines.status;
}

static tp_status read_unplaced_cameras(model *found)
{
    tp_colmap_lines lines = tp_colmap_open(found->files[TP_COLMAP_CAMERAS], found->import->error);
    while (tp_colmap_next_line(&lines)) {
        const int id = tp_colmap_integer(&lines, "the camera's id");
        add_view(found, &lines, (view){.number = id, .camera_id = id, .pose = tp_pose_identity()});
    }
    return lines.status;
}

static tp_status sort_files(model *found)
{
    tp_import *import = found->import;
    for (int i = 0; i < import->source_count; i++) {
        tp_source *source = &import->sources[i];
        const tp_colmap_file kind = tp_colmap_file_of(source);
        if (found->files[kind]) {
            return tp_fail(import->error, TP_ERR_FORMAT, "%s: expected one model, but %s is alike",
                           found->files[kind]->path, source->path);
        }
        found->files[kind] = source;
        if (kind < TP_COLMAP_IMAGES &&
            tp_source_read_all(source, TP_MAX_SOURCE_BYTES, import->error) != TP_OK) {
            return TP_ERR_FORMAT;
        }
    }
    return found->files[TP_COLMAP_CAMERAS]
               ? TP_OK
               : tp_import_fail(import, "found no lenses; give cameras.txt too, or its folder");
}

static tp_status read_views(model *found)
{
    const tp_status status = found->files[TP_COLMAP_RIGS] ? read_rigs(found) : TP_OK;
    if (status != TP_OK || found->is_rig) {
        return status;
    }
    if (found->files[TP_COLMAP_IMAGES]) {
        return read_images(found);
    }
    return found->files[TP_COLMAP_FRAMES] ? read_frames(found) : read_unplaced_cameras(found);
}

/* By name, as a shell lists the images, since their ids come in any order. */
static int compare_views(const void *first, const void *second)
{
    const view *a = first, *b = second;
    const int common = a->name.length < b->name.length ? a->name.length : b->name.length;
    const int by_name = common ? memcmp(a->name.start, b->name.start, (size_t)common) : 0;
    const int by_length = a->name.length - b->name.length;
    return by_name ? by_name : by_length ? by_length : a->number - b->number;
}

static tp_status take_view(const model *found, const view *taken, int index)
{
    tp_import *import = found->import;
    tp_camera *camera = &import->file->rig.cameras[index];
    if (!taken->has_pose && import->file->rig.camera_count > 1) {
        return tp_import_fail(import, "found no extrinsics for camera %d%s", taken->number,
                              found->is_rig ? " in the rig"
                                            : "; give rigs.txt, images.txt or frames.txt too");
    }
    camera->pose = taken->pose;
    const tp_status status = tp_read_colmap_camera(found->files[TP_COLMAP_CAMERAS],
                                                   taken->camera_id, camera, import->error);
    if (status == TP_OK && taken->name.length) {
        return tp_import_name_camera(import, index, "%.*s", taken->name.length, taken->name.start);
    }
    const bool is_image = taken->has_pose && !found->is_rig;
    return status ? status
                  : tp_import_name_camera(import, index, "%s %d", is_image ? "image" : "camera",
                                          taken->number);
}

static tp_status take_views(model *found)
{
    tp_import *import = found->import;
    if (!found->views || found->view_count == 0) {
        return tp_import_fail(import, "the model is empty");
    }
    int *numbers = calloc((size_t)found->view_count, sizeof *numbers);
    if (!numbers) {
        return tp_name_file(tp_out_of_memory(import->error), import->sources->path, import->error);
    }
    qsort(found->views, (size_t)found->view_count, sizeof *found->views, compare_views);
    for (int i = 0; i < found->view_count; i++) {
        numbers[i] = found->views[i].number;
    }
    int chosen[TP_MAX_CAMERAS];
    tp_status status = tp_import_choose(import, numbers, found->view_count, chosen);
    for (int i = 0; status == TP_OK && i < import->file->rig.camera_count; i++) {
        status = take_view(found, &found->views[chosen[i]], i);
    }
    free(numbers);
    return status;
}

static tp_status read_model(tp_import *import)
{
    model found = {.import = import};
    import->scale = TP_SCALE_ARBITRARY;
    tp_status status = sort_files(&found);
    status = status ? status : read_views(&found);
    status = status ? status : take_views(&found);
    if (!found.is_rig && import->file->rig.camera_count > 1) {
        tp_import_note(import, "the model has no rig, so each of its images stands for a camera");
    }
    free(found.views);
    return status;
}

const tp_importer tp_colmap_importer = {"COLMAP model", recognises, read_model};
