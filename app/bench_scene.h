/* A built-in scene, rendered as a workload's input and truth. */
#ifndef APP_BENCH_SCENE_H
#define APP_BENCH_SCENE_H

#include "app/run/value_map.h"

typedef enum bench_truth { BENCH_TRUE_PICTURE, BENCH_TRUE_DISPARITY } bench_truth;

typedef struct bench_scene {
    tp_rig rig;               /**< With its kernels, until bench_scene_free_kernels(). */
    float *pixels;            /**< [camera][height][width][channel] */
    float *tile_disparity_px; /**< [tiles_y][tiles_x] */
    float *ideal;        /**< BENCH_TRUE_PICTURE: [colour][height][width] of the reference view */
    value_map disparity; /**< BENCH_TRUE_DISPARITY: NaN unless every camera sees the pixel */
    size_t view_floats, tile_count;
} bench_scene;

/** Fills in a zeroed scene, which needs bench_scene_free() even after a failure. */
tp_status bench_scene_render(const char *name, double scale, bench_truth truth, bench_scene *scene,
                             tp_error *error);

/** Describes the cameras' images in `pixels`, which is the scene's own array or a copy of it. */
void bench_scene_views(const bench_scene *scene, const void *pixels, tp_pixel_type type,
                       tp_image *views);

/** Contexts hold their own copy. */
void bench_scene_free_kernels(bench_scene *scene);

void bench_scene_free(bench_scene *scene);

#endif
