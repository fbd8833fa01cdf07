/* Phase correlation and disparity measurement, bin by bin. */
#ifndef TP_MATH_CORRELATION_H
#define TP_MATH_CORRELATION_H

#include "kernels/math/spectrum.h"

TP_HOST_INLINE bool tp_wants_pairs(const tp_pass *pass)
{
    return pass->correlation || pass->cross_spectra || pass->matches;
}

TP_INLINE tp_complex tp_add_conjugate_product(tp_complex sum, tp_complex a, tp_complex b)
{
    const tp_complex result = {sum.re + a.re * b.re + a.im * b.im,
                               sum.im + a.re * b.im - a.im * b.re};
    return result;
}

TP_INLINE tp_bin tp_add_cross(tp_bin sum, tp_bin first, tp_bin second)
{
    const tp_bin result = {tp_add_conjugate_product(sum.plus, first.plus, second.plus),
                           tp_add_conjugate_product(sum.minus, first.minus, second.minus)};
    return result;
}

TP_INLINE tp_vf tp_power(tp_complex z)
{
    return z.re * z.re + z.im * z.im;
}

/* Flattens a cross-spectrum bin, then low-passes it. Bins under the fat zero stay weak. */
TP_INLINE tp_bin tp_whiten(tp_bin cross, float fat_zero_squared, tp_vf low_pass)
{
    const tp_vf power = 0.5f * (tp_power(cross.plus) + tp_power(cross.minus));
    return tp_scale(cross, low_pass * tp_rsqrt(power + fat_zero_squared));
}

/* `rate` is the phase, in radians, that one pixel of disparity error gives this frequency. */
TP_INLINE void tp_add_half_to_match(const tp_pass *pass, tp_complex cross, tp_complex whitened,
                                    tp_vf rate, tp_vf match[TP_MATCH_SIZE])
{
    tp_vf *centre = match + TP_MATCH_SCORE + TP_MATCH_SCORES / 2;
    const tp_complex step = tp_phasor(rate * pass->match_step_px);
    tp_complex turn = step;
    centre[0] += whitened.re;
    TP_UNROLL
    for (int i = 1; i <= TP_MATCH_SCORES / 2; i++) {
        centre[i] += whitened.re * turn.re + whitened.im * turn.im;
        centre[-i] += whitened.re * turn.re - whitened.im * turn.im;
        turn = tp_multiply(turn, step);
    }

    const tp_vf power = tp_power(cross) + 1e-36f;
    const tp_vf magnitude = power * tp_rsqrt(power);
    const tp_vf lever = rate * magnitude * tp_reciprocal(magnitude + pass->match_damping);
    match[TP_MATCH_SLOPE] += lever * cross.im;
    match[TP_MATCH_CURVATURE] += lever * rate * magnitude;
}

/* Adds one bin of a pair to a tile's match. The scores sample the phase correlation along the
 * pair's baseline, and find the peak. Slope over curvature, from the bins as they are, places it:
 * it is the least-squares step to the true disparity. */
TP_INLINE void tp_add_to_match(const tp_pass *pass, int pair, tp_bin cross, tp_vf frequency_x,
                               tp_vf frequency_y, tp_vf low_pass, tp_vf match[TP_MATCH_SIZE])
{
    const tp_source *first = &pass->sources[pass->pairs[pair] % 16];
    const tp_source *second = &pass->sources[pass->pairs[pair] / 16];
    const tp_vf rate_x = frequency_x * (first->u - second->u);
    const tp_vf rate_y = frequency_y * (first->v - second->v);
    const tp_bin whitened = tp_whiten(cross, pass->fat_zero_squared, low_pass);
    tp_add_half_to_match(pass, cross.plus, whitened.plus, rate_x + rate_y, match);
    tp_add_half_to_match(pass, cross.minus, whitened.minus, rate_x - rate_y, match);
}

#endif
