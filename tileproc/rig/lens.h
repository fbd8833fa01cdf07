/* Lenses, as the library's own geometry uses them. */
#ifndef TP_RIG_LENS_H
#define TP_RIG_LENS_H

#include "kernels/math/lens.h"
#include "tileproc/geometry.h"

/* With no limit on its reach. */
tp_optics tp_optics_of(const tp_lens *lens);

/* The same, reaching a little beyond a frame that tp_lens_check() has accepted. */
tp_optics tp_optics_in_frame(const tp_lens *lens, int width, int height);

/* The unit vector that lands on a pixel, or NaN. */
tp_xyz tp_find_ray(const tp_optics *optics, tp_xy pixel);

#endif
