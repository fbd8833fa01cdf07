/* Hot and dead pixels that no rig lists, from the images themselves. */
#ifndef TP_RIG_STUCK_H
#define TP_RIG_STUCK_H

#include "tileproc/estimate.h"

/* Finds the lone pixels that lie far outside a raw or thermal image's range. Images of 8 bits or of
 * three channels have been through a camera's own repair, and give none. False without memory. */
bool tp_find_stuck(const tp_image *image, tp_stuck_pixels *found);

#endif
