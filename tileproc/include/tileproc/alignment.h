/* The small misalignment that is left in a calibrated or rectified rig. */
#ifndef TILEPROC_ALIGNMENT_H
#define TILEPROC_ALIGNMENT_H

#include "tileproc/rig.h"

enum { TP_ALIGNMENT_TERMS = 6 };

/** How far from its expected place a camera sees a point, in pixels: coefficients of
 *  1, X, Y, X^2, X Y and Y^2, where X and Y run from -1 to 1 across the camera's frame. */
typedef struct tp_camera_alignment {
    float x[TP_ALIGNMENT_TERMS], y[TP_ALIGNMENT_TERMS];
} tp_camera_alignment;

/** All zeros is a perfect rig. */
typedef struct tp_alignment {
    tp_camera_alignment cameras[TP_MAX_CAMERAS];
} tp_alignment;

#endif
