/* The search for disparity per pixel, described in plain data. It is a series of steps, each a
 * small function in math/search/ that a back end calls for every cell of a grid. Every pointer is
 * to the back end's memory. */
#ifndef TP_KERNELS_SEARCH_H
#define TP_KERNELS_SEARCH_H

#include "kernels/grid.h"
#include "kernels/pass.h"

enum {
    TP_ROW_MULTIPLE = 32, /* rows of planes and of labels hold whole vectors on every back end */
    TP_LABEL_LIMIT = 512,
    TP_PHASES = 4, /* each camera is described at half-pixel steps: x + 2 y */
    TP_LINES = 4,  /* through a pixel, with a path each way along each */
};

/* STEP(name, whether a call covers a vector of the grid's columns or a single one) */
#define TP_SEARCH_STEPS(STEP)                                                                      \
    STEP(import, true)                                                                             \
    STEP(rectify, true)                                                                            \
    STEP(reduce, true)                                                                             \
    STEP(shift, true)                                                                              \
    STEP(describe, true)                                                                           \
    STEP(aim, false)                                                                               \
    STEP(compare, true)                                                                            \
    STEP(pool_across, true)                                                                        \
    STEP(pool_down, true)                                                                          \
    STEP(price_jumps, true)                                                                        \
    STEP(walk, false)                                                                              \
    STEP(choose, true)                                                                             \
    STEP(cross_check, true)                                                                        \
    STEP(vote, true)                                                                               \
    STEP(drop_hidden, true)                                                                        \
    STEP(drop_unseen, true)                                                                        \
    STEP(project, true)                                                                            \
    STEP(drop_lone, true)                                                                          \
    STEP(restrict_range, true)                                                                     \
    STEP(find_layers, true)                                                                        \
    STEP(finish_tiles, true)                                                                       \
    STEP(enlarge, true)

#define TP_STEP_ID(name, by_vector) TP_STEP_##name,
typedef enum tp_step { TP_SEARCH_STEPS(TP_STEP_ID) TP_STEP_COUNT } tp_step;

/* Reduced images: a pixel stands for `scale` x `scale` of the frame's. */
typedef struct tp_level_size {
    int scale, width, height, stride;
} tp_level_size;

/* In the frame's pixels. Where the confidence is 0 the disparity is unknown, but finite. */
typedef struct tp_map {
    float *disparity_px, *confidence; /* [height][stride] */
} tp_map;

/* [tiles_y][tiles_x], in the reference view's disparity. */
typedef struct tp_tile_layer {
    float *rough_px; /* from the pixels */
    float *disparity_px, *sigma_px, *strength;
} tp_tile_layer;

/* How far a label moves a pixel of the anchor in one camera, and among the cameras' descriptions.
 */
typedef struct __attribute__((aligned(16))) tp_move {
    int32_t half_px[2], floats;
} tp_move;

typedef struct tp_search_camera {
    const void *pixels;
    int stride; /* in samples */
    tp_sample sample;
    tp_levels levels;
    tp_warp warp; /* from the frame to the corrected image; its extra value is 1 where that sees */
    float u, v;
    float baseline_slopes[2][2]; /* of u and v, along x and y from the principal point */
    float alignment[2][6];
    int phases; /* a bit for each one that is used */
} tp_search_camera;

typedef struct tp_search {
    int view_width, view_height, tiles_x, tiles_y; /* of the reference view */
    int frame_width, frame_height;                 /* of the view that is searched */
    int cameras, colours;
    tp_search_camera camera[TP_CAMERA_LIMIT];
    float *corrected; /* [camera][colour][view_height][view_width] */
    float *images;    /* [camera][colour][frame_height][frame_width] */
    float noise, contrast;

    /* Unless the search is warped, its two views and its two sets of images are the same. */
    bool is_warped, has_slopes, is_always_reduced;
    tp_warp from_view; /* its extra value is a gain, and negative beyond the frame */
    float principal_px[2];
    /* The reference view's disparity is the gain times (the search's + offset_px) - view_offset_px
     */
    float offset_px, view_offset_px, typical_gain;

    tp_level_size size;
    int labels, label_stride; /* the disparities tried: first_px + label step_px */
    bool has_outer_labels;    /* the first and the last lie outside the range */
    float first_px, step_px;
    float unit_px;     /* the disparity that parts the furthest cameras by one reduced pixel */
    int anchor, other; /* the cameras in whose views `from` and `second` are */

    float *reduced;            /* [camera][luma, then any colours][height][stride] */
    float *shifted;            /* [camera][phase][height][stride]: luma */
    float *census, *gradients; /* the same, of bits */

    /* Each of these is for the anchor and then, if they are matched at once, for the other. */
    tp_move *moves; /* [camera][label_stride] */
    float *jumps;   /* [TP_LINES][height][width], padded to planes: the bits of a penalty */
    uint8_t *costs; /* [height][width][label_stride], padded to planes */
    uint8_t *tolls; /* the same for each line: what its two paths add to a pixel's own cost */

    tp_map from, second, to;
    int spacing; /* of a vote's neighbours */

    /* For restrict_range, where `second` is a coarser search. */
    tp_level_size second_size;
    float least_evidence; /* that speaks against every pixel */

    tp_tile_layer main, minor; /* the surface that fills most of a tile, and any other */
    float *foreground_px, *background_px;
} tp_search;

#endif
