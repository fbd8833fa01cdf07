/* The size of a camera's misalignment. */
#ifndef APP_RUN_MISALIGNMENT_H
#define APP_RUN_MISALIGNMENT_H

#include "tileproc/alignment.h"

/** Of the displacement's length, over the frame. */
typedef struct misalignment {
    float rms_px, largest_px;
} misalignment;

misalignment misalignment_measure(const tp_camera_alignment *camera);

#endif
