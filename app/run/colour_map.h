/* Colours for a quantity. */
#ifndef APP_RUN_COLOUR_MAP_H
#define APP_RUN_COLOUR_MAP_H

#include "app/run/canvas.h"

enum { COLOUR_MAP_STEPS = 256 };

/** From dark blue through magenta and orange to yellow, in steps that look equal. Lightness rises
 *  throughout, so the order survives grey print and colour blindness, and no step is near grey. */
void colour_map_make(rgb colours[COLOUR_MAP_STEPS]);

#endif
