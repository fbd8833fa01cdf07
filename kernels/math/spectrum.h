/* One frequency bin of a tile's spectrum, and what converting and inverting do to it. */
#ifndef TP_MATH_SPECTRUM_H
#define TP_MATH_SPECTRUM_H

#include "kernels/math/complex.h"

/* Cosine and sine coefficients; the first letter is horizontal. */
typedef struct tp_quadrants {
    tp_vf cc, sc, cs, ss;
} tp_quadrants;

/* The same bin as the DFT at (wx, +wy) and (wx, -wy), where convolving is multiplying. */
typedef struct tp_bin {
    tp_complex plus, minus;
} tp_bin;

/* Where a spectrum starts, in an array of stored ones. */
TP_INLINE size_t tp_spectrum_at(const tp_pass *pass, int camera, int colour, int tile)
{
    return (((size_t)camera * pass->tile_count + tile) * pass->colours + colour) * TP_TILE_SIZE;
}

/* Shifts along one axis: turns a cosine and a sine coefficient by frequency x shift. */
TP_INLINE void tp_rotate(tp_vf *cosine, tp_vf *sine, tp_complex phasor)
{
    const tp_complex before = {*cosine, *sine};
    const tp_complex after = tp_multiply(before, phasor);
    *cosine = after.re;
    *sine = after.im;
}

TP_INLINE tp_bin tp_bin_from_quadrants(tp_quadrants q)
{
    const tp_bin bin = {{q.cc - q.ss, q.sc + q.cs}, {q.cc + q.ss, q.sc - q.cs}};
    return bin;
}

/* Twice the quadrants: the inverse matrices hold the half, which saves four products a bin. */
TP_INLINE tp_quadrants tp_doubled_quadrants(tp_bin z)
{
    const tp_quadrants q = {z.plus.re + z.minus.re, z.plus.im + z.minus.im, z.plus.im - z.minus.im,
                            z.minus.re - z.plus.re};
    return q;
}

TP_INLINE tp_bin tp_scale(tp_bin z, tp_vf gain)
{
    const tp_bin scaled = {{z.plus.re * gain, z.plus.im * gain},
                           {z.minus.re * gain, z.minus.im * gain}};
    return scaled;
}

TP_INLINE tp_quadrants tp_quadrants_from_bin(tp_bin z)
{
    return tp_doubled_quadrants(tp_scale(z, tp_splat(0.5f)));
}

TP_INLINE tp_bin tp_add_scaled(tp_bin sum, tp_bin z, tp_vf gain)
{
    const tp_bin result = {{sum.plus.re + z.plus.re * gain, sum.plus.im + z.plus.im * gain},
                           {sum.minus.re + z.minus.re * gain, sum.minus.im + z.minus.im * gain}};
    return result;
}

TP_INLINE tp_bin tp_zero_bin(void)
{
    const tp_vf zero = tp_splat(0.0f);
    const tp_bin bin = {{zero, zero}, {zero, zero}};
    return bin;
}

TP_INLINE tp_bin tp_convolve(tp_bin z, tp_bin kernel)
{
    const tp_bin result = {tp_multiply(z.plus, kernel.plus), tp_multiply(z.minus, kernel.minus)};
    return result;
}

/* The window is the lowest frequency itself, so a flat tile lies wholly in bin (0, 0). A level is
 * taken out before each transform and put back after it, and costs the detail no precision. */
TP_INLINE tp_bin tp_add_level(tp_bin first_bin, tp_vf level)
{
    first_bin.plus.im -= 16.0f * level;
    first_bin.minus.re += 16.0f * level;
    return first_bin;
}

TP_INLINE tp_vf tp_level(tp_bin first_bin)
{
    return first_bin.minus.re * (1.0f / 16.0f);
}

#endif
