/* Marks occlusions in the texture's alpha. */
#ifndef APP_RUN_OCCLUSION_H
#define APP_RUN_OCCLUSION_H

#include "app/run/value_map.h"

typedef struct occlusion_maps {
    const value_map *tiles, *pixels; /**< Of disparity. */
    const value_map *confidence;     /**< Of the pixels. */
} occlusion_maps;

/** Lowers `alpha`, [height][width], where a pixel was fused at another surface's disparity, and
 *  where a nearer surface hides it from a camera and the others do not make up for that. */
void occlusion_mark(const tp_view *view, int camera_count, const occlusion_maps *maps,
                    float *alpha);

#endif
