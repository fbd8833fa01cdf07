/* What a sensor does to the light: the reverse of conditioning. */
#ifndef SCENES_FLAWS_H
#define SCENES_FLAWS_H

#include "scenes/description.h"

/** Turns a perfect sensor's counts, in row `y` from `left` on, into readings above black. */
void synth_respond(const synth_description *description, int camera, int colour, int left, int y,
                   int count, float *counts);

tp_pixel synth_defect(const synth_description *description, int camera, int index);

/** Whether the pixel that holds this point sees no scene. */
static inline bool synth_is_masked(const synth_description *description, int camera,
                                   synth_point point)
{
    const synth_box *mask = &description->flaws[camera].mask;
    return point.x < mask->max.x && point.y < mask->max.y && point.x >= mask->min.x &&
           point.y >= mask->min.y;
}

#endif
