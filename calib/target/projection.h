/* The slopes of the lens models. The models themselves are in kernels/math/lens.h. */
#ifndef TP_CALIB_TARGET_PROJECTION_H
#define TP_CALIB_TARGET_PROJECTION_H

#include "calib/uncertainty.h"
#include "tileproc/rig/lens.h"

/* Of a pixel's x and y. */
typedef struct tp_lens_slopes {
    double by_point[2][3];
    double by_term[2][TP_TERM_ROTATION];
} tp_lens_slopes;

/* For a point in the camera's own frame. A lens that the target cannot solve, such as Elphel's or
 * one with a tilted sensor, gets `by_point` alone. */
void tp_find_lens_slopes(const tp_optics *optics, tp_xyz point, tp_lens_slopes *slopes);

static inline tp_xy tp_pixel_of(const tp_optics *optics, tp_xyz point)
{
    return tp_pixel_of_ideal(optics, tp_ideal_image(optics, point));
}

#endif
