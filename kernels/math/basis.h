/* The window, the frequencies and the three 16x16 matrices. Each transform is M X M^T.
 * A coefficient index is a frequency k: cosines are 0 to 7 and sines 8 to 15. */
#ifndef TP_MATH_BASIS_H
#define TP_MATH_BASIS_H

#include "kernels/math/lanes.h"

TP_HOST_INLINE double tp_wave(int coefficient, double position_px)
{
    const double phase = TP_PI / 8 * (coefficient % 8 + 0.5) * position_px;
    return coefficient < 8 ? cos(phase) : sin(phase);
}

/* From windowed pixels to quadrants. */
TP_HOST_INLINE double tp_forward_basis(int coefficient, int pixel)
{
    return 0.5 * tp_wave(coefficient, pixel + 4.5);
}

/* From doubled quadrants to pixels, with the window divided out. */
TP_HOST_INLINE double tp_inverse_basis(int pixel, int coefficient)
{
    return tp_wave(coefficient, pixel + 4.5) / (sqrt(32.0) * sin(TP_PI / 16 * (pixel + 0.5)));
}

/* From the doubled quadrants of a cross-spectrum to the correlation at a whole offset. */
TP_HOST_INLINE double tp_surface_basis(int offset_px, int coefficient)
{
    return tp_wave(coefficient, offset_px) / sqrt(32.0);
}

/* In radians a pixel. */
TP_INLINE tp_vf tp_frequency(tp_vf k)
{
    return (k + 0.5f) * (float)(TP_PI / 8);
}

/* The analysis window, which moves with the tile's fractional shift. */
TP_INLINE tp_vf tp_window(tp_vf pixel, float shift_px)
{
    const float per_pixel = (float)(TP_PI / 16);
    return tp_sin(shift_px * per_pixel + (pixel * per_pixel + 0.5f * per_pixel));
}

/* A pixel's weight along one axis when tiles are added up; overlapping weights sum to 1. */
TP_INLINE tp_vf tp_blend(tp_vf pixel)
{
    const tp_vf window = tp_window(pixel, 0.0f);
    return window * window;
}

/* Whether a pixel lies in the outer half of a first or last tile, where its weight is 1. */
TP_INLINE bool tp_is_unshared(int pixel, int tile, int tiles)
{
    return tile == (pixel < 8 ? 0 : tiles - 1);
}

#endif
