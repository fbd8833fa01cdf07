/* A key scene, reduced to a grid of samples. A cell is the square between four of them. */
#ifndef TP_MODEL_DEPTH_MAP_H
#define TP_MODEL_DEPTH_MAP_H

#include "tileproc/model.h"
#include "tileproc/xyz.h"

/* Sample (x, y) lies at spacing_px (x + 0.5, y + 0.5) in the reference view. */
typedef struct tp_sampling {
    tp_fuser_options options; /* with the defaults filled in */
    tp_view view;
    tp_eye eye;
    tp_shutter shutter;
    int camera_count, columns, rows;
    float (*rays)[3]; /* [rows][columns]: unit vectors, or NaN */
    double widest_rad;
} tp_sampling;

/* Disparity here includes the view's offset, so it is 0 at infinity. */
typedef struct tp_sounding {
    float disparity_px, sigma_px; /* the first is NaN where it is unknown */
    bool is_joined;               /* one surface fills the cell to its right and below */
} tp_sounding;

typedef struct tp_depth_map {
    int index, serial; /* the caller's number, and the count of key scenes before it */
    tp_pose world_from_view, view_from_world;
    tp_movement movement;
    tp_sounding *samples; /* [rows][columns] */
} tp_depth_map;

/* Where a map has a point: in samples, and NaN if the lens has no place for it. */
typedef struct tp_spot {
    double x, y, disparity_px;
} tp_spot;

/* Fills the map's samples. `scratch` has a float for each. */
void tp_sample_scene(const tp_sampling *grid, const tp_key_scene *scene, tp_depth_map *map,
                     float *scratch);

/* Sets `is_joined`. `scratch` has an int for each sample. */
void tp_join_samples(const tp_sampling *grid, tp_sounding *samples, int *scratch);

/* A sample's point, from the view's position and along the world's axes. */
tp_xyz tp_sample_point(const tp_sampling *grid, const tp_depth_map *map, int x, int y);

/* The reverse. */
tp_spot tp_find_spot(const tp_sampling *grid, const tp_depth_map *map, tp_xyz point);

#endif
