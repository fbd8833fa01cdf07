#include "io/import/colmap_camera.h"

#include "io/import/colmap_lines.h"

/* Each has its focal lengths, the principal point, and the first terms of one of our models. */
static const struct model {
    const char *name;
    tp_lens_model lens;
    int focal_lengths, terms;
} models[] = {
    {"SIMPLE_PINHOLE", TP_LENS_PINHOLE, 1, 0},
    {"PINHOLE", TP_LENS_PINHOLE, 2, 0},
    {"SIMPLE_RADIAL", TP_LENS_PINHOLE, 1, 1},
    {"RADIAL", TP_LENS_PINHOLE, 1, 2},
    {"OPENCV", TP_LENS_PINHOLE, 2, 4},
    {"FULL_OPENCV", TP_LENS_PINHOLE, 2, 8},
    {"SIMPLE_FISHEYE", TP_LENS_FISHEYE, 1, 0},
    {"FISHEYE", TP_LENS_FISHEYE, 2, 0},
    {"SIMPLE_RADIAL_FISHEYE", TP_LENS_FISHEYE, 1, 1},
    {"RADIAL_FISHEYE", TP_LENS_FISHEYE, 1, 2},
    {"OPENCV_FISHEYE", TP_LENS_FISHEYE, 2, 4},
};

static const struct model *read_model(tp_colmap_lines *lines)
{
    const tp_span name = tp_colmap_word(lines);
    for (size_t i = 0; i < sizeof models / sizeof *models; i++) {
        if (tp_span_is(name, models[i].name)) {
            return &models[i];
        }
    }
    tp_colmap_fail(lines,
                   "the model %.*s is not supported; expected a pinhole, radial or OpenCV one, or "
                   "their fisheyes",
                   name.length < 40 ? name.length : 40, name.start);
    return models;
}

/* COLMAP's first pixel has its centre at (0.5, 0.5), as ours has. */
static void read_camera(tp_colmap_lines *lines, tp_camera *camera)
{
    const struct model *model = read_model(lines);
    tp_lens *lens = &camera->lens;
    camera->width = tp_colmap_integer(lines, "the width");
    camera->height = tp_colmap_integer(lines, "the height");
    lens->model = model->lens;
    lens->focal_px[0] = tp_colmap_number(lines, "the focal length");
    lens->focal_px[1] =
        model->focal_lengths == 1 ? lens->focal_px[0] : tp_colmap_number(lines, "a focal length");
    for (int i = 0; i < 2; i++) {
        lens->principal_px[i] = tp_colmap_number(lines, "the principal point");
    }
    for (int i = 0; i < model->terms; i++) {
        lens->distortion[i] = tp_colmap_number(lines, "a distortion coefficient");
    }
    if (tp_colmap_word(lines).length) {
        tp_colmap_fail(lines, "found more than the %d parameters of %s",
                       model->focal_lengths + 2 + model->terms, model->name);
    }
    if (camera->width == 0 || camera->height == 0) {
        tp_colmap_fail(lines, "the size is %dx%d", camera->width, camera->height);
    }
}

tp_status tp_read_colmap_camera(const tp_source *cameras, int id, tp_camera *camera,
                                tp_error *error)
{
    tp_colmap_lines lines = tp_colmap_open(cameras, error);
    bool is_found = false;
    while (tp_colmap_next_line(&lines)) {
        if (tp_colmap_integer(&lines, "the camera's id") != id) {
            continue;
        }
        if (is_found) {
            tp_colmap_fail(&lines, "camera %d is there twice", id);
        }
        is_found = true;
        read_camera(&lines, camera);
    }
    return lines.status || is_found
               ? lines.status
               : tp_fail(error, TP_ERR_FORMAT, "%s: found no camera %d, which the model uses",
                         cameras->path, id);
}
