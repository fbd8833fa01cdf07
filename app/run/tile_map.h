/* One value a tile, with NaN for unknown. */
#ifndef APP_RUN_TILE_MAP_H
#define APP_RUN_TILE_MAP_H

#include "tileproc/tileproc.h"

enum { TILE_MAP_MAX_DISPARITY = 1000000 };

typedef struct tile_map {
    int columns, rows;
    float *values; /**< [rows][columns] */
} tile_map;

/** Makes a map of the rig's tiles, all of one value. */
tp_status tile_map_create(const tp_rig *rig, float value, tile_map *map, tp_error *error);

tp_status tile_map_copy(const tile_map *original, tile_map *copy, tp_error *error);

/** Accepts a map that is all zeros. */
void tile_map_free(tile_map *map);

size_t tile_map_count(const tile_map *map);

/** 0 to 1. */
double tile_map_unknown_share(const tile_map *map);

/** Sets the disparities of `map` from a TIFF with one value a tile or one a pixel. */
tp_status tile_map_read(const char *path, const tp_rig *rig, tile_map *map, tp_error *error);

/** Grows the known tiles into the unknown ones. A map with no known tile becomes `fallback`. */
tp_status tile_map_fill(tile_map *map, float fallback, tp_error *error);

#endif
