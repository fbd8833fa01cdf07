/* Complex numbers over lanes. */
#ifndef TP_MATH_COMPLEX_H
#define TP_MATH_COMPLEX_H

#include <stdalign.h>

#include "kernels/math/lanes.h"

/* Aligned so that a GPU thread moves it in one access. */
typedef struct tp_complex {
    alignas(8) alignas(tp_vf) tp_vf re;
    tp_vf im;
} tp_complex;

TP_INLINE tp_complex tp_complex_of(tp_vf re, tp_vf im)
{
    const tp_complex number = {re, im};
    return number;
}

TP_INLINE tp_complex tp_complex_sum(tp_complex a, tp_complex b)
{
    return tp_complex_of(a.re + b.re, a.im + b.im);
}

TP_INLINE tp_complex tp_complex_difference(tp_complex a, tp_complex b)
{
    return tp_complex_of(a.re - b.re, a.im - b.im);
}

TP_INLINE tp_complex tp_multiply(tp_complex a, tp_complex b)
{
    const tp_complex product = {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
    return product;
}

TP_INLINE tp_complex tp_phasor(tp_vf angle)
{
    const tp_complex phasor = {tp_cos(angle), tp_sin(angle)};
    return phasor;
}

#endif
