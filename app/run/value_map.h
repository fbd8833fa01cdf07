/* One value a pixel or one a tile, with NaN for unknown. */
#ifndef APP_RUN_VALUE_MAP_H
#define APP_RUN_VALUE_MAP_H

#include "tileproc/tileproc.h"

enum { VALUE_MAP_MAX_DISPARITY = 1000000 };

typedef struct value_map {
    int columns, rows;
    float *values; /**< [rows][columns] */
} value_map;

/** Makes a map that is all of one value. */
tp_status value_map_create(int columns, int rows, float value, value_map *map, tp_error *error);

tp_status value_map_copy(const value_map *original, value_map *copy, tp_error *error);

/** Takes an image's first channel. Infinities and the like of -FLT_MAX become unknown. */
tp_status value_map_from_image(const tp_image *image, value_map *map, tp_error *error);

/** Accepts a map that is all zeros. */
void value_map_free(value_map *map);

size_t value_map_count(const value_map *map);

/** 0 to 1. */
double value_map_unknown_share(const value_map *map);

/** Gives each unknown one of `count` disparities in a line the smaller of the
 *  nearest known ones before and after it: a hole is mostly background that one view lacks. */
void fill_with_background(float *disparity_px, int count);

#endif
