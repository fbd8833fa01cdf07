/* From disparity to points, and from a moving rig's key scenes to one model. See docs/model.md. */
#ifndef TILEPROC_MODEL_H
#define TILEPROC_MODEL_H

#include <stdint.h>

#include "tileproc/rig.h"
#include "tileproc/trajectory.h"

enum { TP_MAX_TRACK = 8 };

typedef struct tp_point {
    float x, y, z;
    uint8_t red, green, blue;
} tp_point;

/** NaN where the disparity is unknown, or puts the point at or beyond infinity. */
TP_API float tp_depth_m(const tp_view *view, float disparity_px);

/** tp_depth_m() of each of `count` disparities. `depth_m` may be `disparity_px`. */
TP_API void tp_find_depths(const tp_view *view, const float *disparity_px, size_t count,
                           float *depth_m);

/** Each pixel's point in the rig's frame; NaN where it has no depth.
 *  @param disparity_px  [height][width].
 *  @param points_m      Receives [height][width][3]. */
TP_API void tp_find_points(const tp_view *view, const float *disparity_px, float *points_m);

/** Lists a point in the rig's frame for each pixel that has a depth, and returns their number.
 *  @param disparity_px  [height][width].
 *  @param rgba          [height][width][4]. */
TP_API size_t tp_list_points(const tp_view *view, const float *disparity_px, const uint8_t *rgba,
                             tp_point *points);

typedef struct tp_vertex {
    float position_m[3];
    float uv[2]; /**< In the texture: (0, 0) is its top-left corner, and (1, 1) the opposite. */
} tp_vertex;

/** The triangles that share a texture. */
typedef struct tp_mesh {
    tp_vertex *vertices;
    uint32_t (*triangles)[3]; /**< Anticlockwise, as the cameras saw them. */
    size_t vertex_count, triangle_count;
    tp_image texture; /**< TP_PIXEL_U8, red, green and blue. */
} tp_mesh;

/** One of a sparse set of points, and some of the key scenes that saw it. */
typedef struct tp_landmark {
    tp_point point;
    int scene_count, scenes[TP_MAX_TRACK]; /**< Each is a tp_key_scene's `index`. */
} tp_landmark;

typedef struct tp_model {
    /** Add it to any position below for the world's frame. It is zero unless the first scene is
     *  over 1 km from the world's origin, where a float would be too coarse. */
    double origin_m[3];
    /** The world's axis that is nearest to the top of the images. Change it if you know better. */
    double up[3];
    tp_point *points;
    tp_mesh *meshes;
    tp_landmark *landmarks;
    size_t point_count, mesh_count, landmark_count, triangle_count;
} tp_model;

/** One of the model's points in the world's frame. */
TP_API void tp_place_point(const tp_model *model, const tp_point *point, double position_m[3]);

/** All zeros gives the defaults. */
typedef struct tp_fuser_options {
    bool is_per_tile; /**< The scenes' maps are [tiles_y][tiles_x], and not [height][width]. */
    /** Between a scene's points: even, 2 to 32. By default 8 for tiles, which take no other; else
     * the least of 2, 4, 8... that gives a scene at most 400,000 points. */
    int spacing_px;
    double max_range_m; /**< 0 for as far as the range is known to a tenth. */
    int threads;        /**< 0 for every core. */
} tp_fuser_options;

/** The arrays are in host memory, and borrowed until the call returns. */
typedef struct tp_key_scene {
    int index; /**< Of its waypoint among all the scenes', for the landmarks. */
    tp_waypoint waypoint;
    const float *disparity_px; /**< In the reference view; NaN where it is unknown. */
    /** Optional, as tp_match() gives them. Without `sigma_px` the noise is measured. */
    const float *sigma_px, *confidence;
    const uint8_t *tile_states; /**< Optional, from tp_track_pose(): what moves is left out. */
    /** TP_PIXEL_U8 in 1, 3 or 4 channels, of the view's size; alpha is not used. Give every scene
     *  the same tone curve, or the mesh shows seams. */
    tp_image texture;
} tp_key_scene;

/** Holds the surface so far, and a few earlier scenes. It serves one thread at a time. */
typedef struct tp_fuser tp_fuser;

/** @param rig      With lenses and poses; borrowed until the call returns.
 *  @param options  May be NULL.
 *  @return TP_OK, TP_ERR_ARGUMENT or TP_ERR_MEMORY. */
TP_API tp_status tp_fuser_create(const tp_rig *rig, const tp_fuser_options *options,
                                 tp_fuser **fuser, tp_error *error);

/** Refines the surface that the scene sees again, removes what it sees through, and adds what is
 *  new or much nearer. Give the scenes in order, with each surface in three or more of them.
 *  @return TP_OK, TP_ERR_ARGUMENT or TP_ERR_MEMORY. */
TP_API tp_status tp_fuser_add(tp_fuser *fuser, const tp_key_scene *scene, tp_error *error);

/** The model so far, for tp_model_free(). It may be empty. More scenes may follow.
 *  @return TP_OK or TP_ERR_MEMORY. */
TP_API tp_status tp_fuser_model(const tp_fuser *fuser, tp_model *model, tp_error *error);

/** The memory that the surface takes. */
TP_API size_t tp_fuser_bytes(const tp_fuser *fuser);

/** Accepts NULL. */
TP_API void tp_fuser_destroy(tp_fuser *fuser);

/** Frees the arrays and zeroes the struct. Accepts one that is all zeros. */
TP_API void tp_model_free(tp_model *model);

#endif
