/* Disparity from images. */
#ifndef TILEPROC_DEPTH_H
#define TILEPROC_DEPTH_H

#include "tileproc/context.h"
#include "tileproc/image.h"
#include "tileproc/settings.h"

typedef struct tp_range {
    float min_px, max_px;
} tp_range;

/** Start from all zeros. The outputs are the caller's, in host memory. */
typedef struct tp_match_job {
    const tp_image *views;       /**< One per camera, in host or device memory. */
    const tp_settings *settings; /**< NULL measures them from `views`. */
    const tp_range *range;       /**< The disparities to search; NULL finds them from the scene. */

    float *disparity_px; /**< [tiles_y][tiles_x]; NaN where nothing matched. */
    float *strength;     /**< [tiles_y][tiles_x]: the correlation at the match, 0 to 1. Optional. */
    tp_range *searched;  /**< Receives the range that was searched. Optional. */
} tp_match_job;

/** Measures one disparity per tile: a sweep over the range, then sub-pixel refinement over all
 *  pairs. Needs two cameras at different positions.
 *  @return TP_OK, TP_ERR_ARGUMENT, TP_ERR_MEMORY or TP_ERR_DEVICE. */
TP_API tp_status tp_match(tp_context *ctx, const tp_match_job *job, tp_error *error);

#endif
