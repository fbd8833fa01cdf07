/* Where each camera sees the reference view's tiles, described in plain data. */
#ifndef TP_KERNELS_GEOMETRY_H
#define TP_KERNELS_GEOMETRY_H

#include "kernels/pass.h"

enum {
    TP_OPTICS_TERMS = 14,
    TP_BLIND_CELL = 4, /* pixels along a cell of a camera's blind map */
};

/* Of a cell. A rim is seen, but is too near what is not for a tile to lie on it. */
enum { TP_CELL_SEEN, TP_CELL_RIM, TP_CELL_BLIND };

typedef enum tp_projection { TP_PINHOLE = 1, TP_FISHEYE, TP_ELPHEL } tp_projection;

/* As tp_lens. */
typedef struct tp_optics {
    tp_projection projection;
    double focal_px[2], principal_px[2], skew_px;
    double terms[TP_OPTICS_TERMS], radius_px;
    double reach; /* beyond this radius of its ideal image the model may fold back into the frame */
} tp_optics;

/* Takes the reference view's point p to `rotation` (p - `position`). Lengths are in baselines. */
typedef struct tp_eye {
    tp_optics optics;
    double rotation[3][3], position[3];
} tp_eye;

/* The point at height y is exposed at delay_s + y line_time_s. */
typedef struct tp_shutter {
    double delay_s, line_time_s;
} tp_shutter;

typedef struct tp_geometry_camera {
    tp_eye real;
    tp_eye working; /* whose frame the tiles are read from: the real one, unless it is resampled */
    tp_shutter shutter;
    const uint8_t *blind; /* [blind_rows][blind_columns] of TP_CELL_*, or NULL */
} tp_geometry_camera;

typedef struct tp_geometry {
    double focal_px, disparity_offset_px;
    tp_shutter shutter;
    int tiles_x, blind_columns, blind_rows;
    const float *rays; /* [tiles_y][tiles_x][x, y, z]: unit vectors, or NaN */
    tp_geometry_camera cameras[TP_CAMERA_LIMIT];
} tp_geometry;

/* Along and about the reference view's axes. */
typedef struct tp_movement {
    bool is_moving;
    double baselines_per_s[3], turn_rad_s[3];
} tp_movement;

#endif
