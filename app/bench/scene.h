/* A built-in scene, rendered as a workload's input and truth. */
#ifndef APP_BENCH_SCENE_H
#define APP_BENCH_SCENE_H

#include "app/bench/shape.h"
#include "app/run/value_map.h"

typedef enum bench_truth {
    BENCH_TRUE_PICTURE = 1,
    BENCH_TRUE_DISPARITY = 2,
    BENCH_TRUE_GEOMETRY = 4
} bench_truth;

typedef struct bench_scene {
    tp_rig rig;               /**< With its kernels and maps, until bench_scene_release_rig(). */
    float *pixels;            /**< [camera][height][width][channel] */
    float *tile_disparity_px; /**< [tiles_y][tiles_x] */
    float *ideal;        /**< BENCH_TRUE_PICTURE: [colour][height][width] of the reference view */
    value_map disparity; /**< BENCH_TRUE_DISPARITY: NaN unless every camera sees the pixel */
    tp_rig metric_rig;   /**< BENCH_TRUE_GEOMETRY: with lenses and poses, but no kernels or maps */
    size_t view_floats, tile_count;
    bench_shape shape;
    bool is_wall;         /**< See bench_make_wall(). */
    bool is_needed_later; /**< By another workload. */
} bench_scene;

/** Fills in a zeroed scene, which needs bench_scene_free() even after a failure. Every camera
 *  must have the rig's frame size.
 *  @param truths  A sum of bench_truth values. */
tp_status bench_scene_render(const char *name, double scale, int truths, bench_scene *scene,
                             tp_error *error);

/** Makes room for the pixels and the truths of the scene's rig. Returns TP_OK or TP_ERR_MEMORY. */
tp_status bench_scene_allocate(bench_scene *scene, int truths, tp_error *error);

/** Rewrites the pixels in place, so no other workload may need them. */
void bench_scene_narrow(bench_scene *scene, tp_pixel_type type);

/** Leaves the rig its levels alone. The vignetting is divided out of the pixels; the few defective
 *  ones stay in them. */
void bench_scene_remove_maps(bench_scene *scene);

/** Describes the cameras' images in `pixels`, which is the scene's own array or a copy of it. */
void bench_scene_views(const bench_scene *scene, const void *pixels, tp_pixel_type type,
                       tp_image *views);

/** Frees the kernels and the maps, of which contexts hold a copy, unless they are needed later. */
void bench_scene_release_rig(bench_scene *scene);

/** Leaves it zeroed. */
void bench_scene_free(bench_scene *scene);

#endif
