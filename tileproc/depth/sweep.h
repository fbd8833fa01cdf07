/* Measures a grid of tiles at one disparity after another. */
#ifndef TP_DEPTH_SWEEP_H
#define TP_DEPTH_SWEEP_H

#include "tileproc/depth.h"
#include "tileproc/internal.h"

/* The arrays are in host memory, with room for every tile of the frame. */
typedef struct tp_matcher {
    tp_context *ctx;
    tp_pass pass;        /* with its views, pairs and tiles set */
    int columns, rows;   /* of the grid that the pass's tiles form */
    float full_score;    /* of a perfect match */
    float *matches;      /* [tile][TP_MATCH_SIZE], from the last tp_measure_tiles() */
    float *disparity_px; /* [tile] */
    float *score;        /* [tile], 0 to 1 */
    float *rival_score;  /* [tile]: the best score of a sweep away from the winning peak */
} tp_matcher;

/* Runs the pass, at the disparities that it holds, into `matches`. */
tp_status tp_measure_tiles(tp_matcher *matcher, tp_error *error);

/* Finds each tile's best disparity to the nearest pass.match_step_px, with its score. Neighbours
 * have a say, which settles tiles with weak or repeating texture. */
tp_status tp_sweep(tp_matcher *matcher, tp_range range, tp_error *error);

/* Finds the disparities that the scene holds, from a sweep of a sparse grid over a wide range. */
tp_status tp_find_range(const tp_matcher *matcher, tp_range *range, tp_error *error);

#endif
