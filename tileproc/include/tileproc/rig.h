/* The cameras: their sensor, their layout and their aberration kernels. */
#ifndef TILEPROC_RIG_H
#define TILEPROC_RIG_H

#include <stdbool.h>
#include <stddef.h>

#include "tileproc/status.h"

enum {
    TP_MAX_CAMERAS = 16,
    TP_MIN_SIDE = 16,    /**< Of a frame, in pixels. */
    TP_MAX_SIDE = 16384, /**< Of a frame, in pixels. */
    TP_TILE_STEP = 8,    /**< Tile (tx, ty) is centred on (8 tx + 4, 8 ty + 4). */
    TP_TILE_SIDE = 16,
    TP_TILE_FLOATS = 256, /**< A tile's pixels [16][16], or a spectrum [CC, SC, CS, SS][ky][kx]. */
    TP_MAX_KERNEL_SIDE = 15,
    TP_MAX_NODES_ALONG = TP_MAX_SIDE / 4 + 2, /**< Of a kernel grid. */
    TP_REFERENCE_CENTRE = -1,
};

/** A Bayer sensor is named after its top-left 2x2 pixels. */
typedef enum tp_sensor {
    TP_SENSOR_MONO,
    TP_SENSOR_RGB,
    TP_SENSOR_RGGB,
    TP_SENSOR_GRBG,
    TP_SENSOR_GBRG,
    TP_SENSOR_BGGR,
} tp_sensor;

/** A tile whose centre is c is read at c - (x, y) - slopes (c - node), in pixels. */
typedef struct tp_kernel_offset {
    float x, y;
    float dx_dx, dx_dy, dy_dx, dy_dy;
} tp_kernel_offset;

/** One camera's aberration correction. Node (i, j) lies at ((i - 0.5) pitch, (j - 0.5) pitch) on
 *  the sensor, and a tile uses the nearest node. Either array may be NULL; with both NULL the
 *  camera is not corrected. Colours are mono alone, or red, green, blue. */
typedef struct tp_kernels {
    int columns, rows;
    float pitch_px;
    const float *spectra;            /**< [rows][columns][colours][4][8][8] */
    const tp_kernel_offset *offsets; /**< [rows][columns][colours] */
} tp_kernels;

/** A camera sees the reference view's pixel (x, y), of disparity d, at (x - u d, y - v d). */
typedef struct tp_camera {
    float u, v; /**< In baselines, right of and below the reference view. */
    tp_kernels kernels;
} tp_camera;

typedef struct tp_rig {
    int width, height; /**< Of every camera's frame, and of the reference view. */
    tp_sensor sensor;
    int camera_count;
    tp_camera cameras[TP_MAX_CAMERAS];
} tp_rig;

/** 1 for a mono sensor, else 3. */
TP_API int tp_sensor_colours(tp_sensor sensor);

/** 3 for an RGB sensor, else 1. */
TP_API int tp_sensor_channels(tp_sensor sensor);

/** "mono", "RGB", "RGGB", "GRBG", "GBRG" or "BGGR". */
TP_API const char *tp_sensor_name(tp_sensor sensor);

/** The reverse of tp_sensor_name(), in any letter case. Returns false for an unknown name. */
TP_API bool tp_sensor_from_name(const char *name, tp_sensor *sensor);

/** Tiles along a side of a frame: `side_px` / 8, rounded up. */
TP_API int tp_tiles_along(int side_px);

/** Checks the limits above, and that every position, kernel and offset is finite.
 *  @return TP_OK or TP_ERR_ARGUMENT. */
TP_API tp_status tp_rig_check(const tp_rig *rig, tp_error *error);

/** Moves the reference view to a camera, or with TP_REFERENCE_CENTRE to their mean position.
 *  @return TP_OK or TP_ERR_ARGUMENT. */
TP_API tp_status tp_rig_set_reference(tp_rig *rig, int camera, tp_error *error);

/** Turns a convolution kernel into its spectrum. The corrected image is
 *  out(x, y) = sum of taps(dx, dy) in(x - dx, y - dy), so taps that sum to 1 keep the level.
 *  @param taps      [side][side], with (0, 0) in the middle.
 *  @param side      Odd, at most TP_MAX_KERNEL_SIDE.
 *  @param spectrum  Receives [4][8][8].
 *  @return TP_OK or TP_ERR_ARGUMENT. */
TP_API tp_status tp_kernel_spectrum(const float *taps, int side, float *spectrum, tp_error *error);

#endif
