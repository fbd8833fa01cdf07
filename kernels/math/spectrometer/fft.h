/* Fourier transforms of the columns that lie one after another in a tile. A lane is a column. */
#ifndef TP_MATH_SPECTROMETER_FFT_H
#define TP_MATH_SPECTROMETER_FFT_H

#include "kernels/math/complex.h"
#include "kernels/math/crew.h"
#include "kernels/spectrometer.h"

TP_INLINE tp_complex tp_apply_factor(tp_complex a, tp_factor by)
{
    return tp_multiply(a, tp_complex_of(tp_splat(by.re), tp_splat(by.im)));
}

TP_INLINE int tp_divide(int number, tp_divisor divisor)
{
    return (int)((uint64_t)(2U * number) * divisor.inverse >> 32);
}

/* Halves the transform again and again, which leaves its bins in bit-reversed order. */
TP_INLINE void tp_even_butterfly(tp_complex *in, const tp_factor *roots, int radix, tp_complex *out)
{
    TP_UNROLL
    for (int level = 3; level >= 0; level--) {
        const int half = 1 << level;
        TP_UNROLL
        for (int i = 0; i < radix; i++) {
            if (i + half < radix && !(i & half)) {
                const int turn = i % half * (radix / 2 / half);
                const tp_complex odd = tp_complex_difference(in[i], in[i + half]);
                in[i] = tp_complex_sum(in[i], in[i + half]);
                in[i + half] = turn == 0           ? odd
                               : 4 * turn == radix ? tp_complex_of(odd.im, -odd.re)
                                                   : tp_apply_factor(odd, roots[turn]);
            }
        }
    }
    TP_UNROLL
    for (int i = 0; i < radix; i++) {
        out[((i & 1) << 3 | (i & 2) << 1 | (i & 4) >> 1 | i >> 3) * radix / 16] = in[i];
    }
}

/* Samples t and -t share their cosines and sines, as do bins k and -k. */
TP_INLINE void tp_odd_butterfly(const tp_complex *in, const tp_factor *roots, int radix,
                                tp_complex *out)
{
    out[0] = in[0];
    TP_UNROLL
    for (int k = 1; k <= radix / 2; k++) {
        tp_complex even = in[0], odd = tp_complex_of(tp_splat(0.0f), tp_splat(0.0f));
        TP_UNROLL
        for (int t = 1; t <= radix / 2; t++) {
            const tp_factor root = roots[k * t % radix];
            const tp_complex sum = tp_complex_sum(in[t], in[radix - t]);
            const tp_complex difference = tp_complex_difference(in[t], in[radix - t]);
            even = tp_complex_of(even.re + root.re * sum.re, even.im + root.re * sum.im);
            odd = tp_complex_of(odd.re - root.im * difference.im, odd.im + root.im * difference.re);
        }
        out[0] = tp_complex_sum(out[0], tp_complex_sum(in[k], in[radix - k]));
        out[k] = tp_complex_sum(even, odd);
        out[radix - k] = tp_complex_difference(even, odd);
    }
}

TP_INLINE void tp_run_radix(const tp_radix_pass *pass, int gap_shift, int radix, tp_complex *tile,
                            int cells)
{
    const tp_divisor stride = pass->stride;
    const int pitch = tp_spaced(stride.value, gap_shift);
    TP_CREW_EACH (butterfly, cells / radix) {
        const int block = tp_divide(butterfly, stride) * stride.value, place = butterfly - block;
        tp_complex *first = tile + tp_spaced(block * radix + place, gap_shift);
        tp_complex in[TP_LARGEST_RADIX], out[TP_LARGEST_RADIX];
        TP_UNROLL
        for (int i = 0; i < radix; i++) {
            in[i] = first[i * pitch];
        }
        if (radix % 2) {
            tp_odd_butterfly(in, pass->roots, radix, out);
        } else {
            tp_even_butterfly(in, pass->roots, radix, out);
        }
        if (stride.value > 1) {
            const tp_factor *twiddles = pass->twiddles + place;
            TP_UNROLL
            for (int k = 1; k < radix; k++) {
                out[k] = tp_apply_factor(out[k], twiddles[(k - 1) * TP_TWIDDLE_STRIDE(radix)]);
            }
        }
        TP_UNROLL
        for (int k = 0; k < radix; k++) {
            first[k * pitch] = out[k];
        }
    }
}

TP_INLINE void tp_transform_columns(const tp_column_plan *plan, tp_complex *tile, int cells)
{
    for (int i = 0; i < plan->pass_count; i++) {
        const tp_radix_pass *pass = &plan->passes[i];
        switch (pass->radix) {
#define TP_RADIX_CASE(radix)                                                                       \
    case radix:                                                                                    \
        tp_run_radix(pass, plan->gap_shift, radix, tile, cells);                                   \
        break;
            TP_RADICES(TP_RADIX_CASE)
        }
        tp_crew_sync();
    }
}

#endif
