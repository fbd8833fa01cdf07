/* Phase correlation, bin by bin. */
#ifndef TP_MATH_CORRELATION_H
#define TP_MATH_CORRELATION_H

#include "kernels/math/spectrum.h"

TP_HOST_INLINE bool tp_wants_pairs(const tp_pass *pass)
{
    return pass->correlation || pass->cross_spectra;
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

#endif
