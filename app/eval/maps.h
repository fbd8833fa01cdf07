/* The files that `tileproc eval` compares, brought to one grid and one scale. */
#ifndef APP_EVAL_MAPS_H
#define APP_EVAL_MAPS_H

#include <limits.h>

#include "app/run/value_map.h"

typedef struct eval_source {
    char path[PATH_MAX];  /**< A folder's is replaced with that of the file found in it. */
    double counts_per_px; /**< 0 if not given. */
    const char *option;   /**< That gives `counts_per_px`. */
} eval_source;

typedef struct eval_files {
    eval_source result, truth;
    char mask_path[PATH_MAX]; /**< Empty for none; a truth folder's own mask is filled in. */
    bool no_mask;
    double scale;
} eval_files;

typedef struct eval_maps {
    value_map result, truth; /**< Of one size. The truth is NaN where the mask leaves it out. */
    int width, height;       /**< Of the frame. */
    bool is_per_tile;
} eval_maps;

/** Fills in zeroed maps, which need eval_maps_free() even after a failure. */
tp_status eval_read_maps(eval_files *files, eval_maps *maps, tp_error *error);

void eval_maps_free(eval_maps *maps);

#endif
