/* A built-in scene, rendered as a workload's input and truth. */
#ifndef APP_BENCH_SCENE_H
#define APP_BENCH_SCENE_H

#include "tileproc/tileproc.h"

typedef struct bench_scene {
    tp_rig rig;               /**< With its kernels, until bench_scene_free_kernels(). */
    float *pixels;            /**< [camera][height][width][channel] */
    float *tile_disparity_px; /**< [tiles_y][tiles_x] */
    float *ideal;             /**< [colour][height][width] of the reference view */
    size_t view_floats, tile_count;
} bench_scene;

/** Fills in a zeroed scene, which needs bench_scene_free() even after a failure. */
tp_status bench_scene_render(const char *name, double scale, bench_scene *scene, tp_error *error);

/** Describes the cameras' images in `pixels`, which is the scene's own array or a copy of it. */
void bench_scene_views(const bench_scene *scene, const float *pixels, tp_image *views);

/** Contexts hold their own copy. */
void bench_scene_free_kernels(bench_scene *scene);

void bench_scene_free(bench_scene *scene);

#endif
