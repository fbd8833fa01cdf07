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

TP_INLINE tp_complex tp_quarter_turn(tp_complex a)
{
    return tp_complex_of(a.im, -a.re);
}

/* Samples t and -t share their cosines and sines, as do bins k and -k. */
TP_INLINE void tp_odd_transform(const tp_complex *in, const tp_factor *roots, int radix,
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

/* Of 1, 2, 4 or an odd number of values; only the last needs `roots`. */
TP_INLINE void tp_short_transform(const tp_complex *in, const tp_factor *roots, int count,
                                  tp_complex *out)
{
    if (count % 2) {
        tp_odd_transform(in, roots, count, out);
    } else if (count == 2) {
        out[0] = tp_complex_sum(in[0], in[1]);
        out[1] = tp_complex_difference(in[0], in[1]);
    } else {
        const tp_complex even[2] = {tp_complex_sum(in[0], in[2]),
                                    tp_complex_difference(in[0], in[2])};
        const tp_complex odd[2] = {tp_complex_sum(in[1], in[3]),
                                   tp_quarter_turn(tp_complex_difference(in[1], in[3]))};
        TP_UNROLL
        for (int k = 0; k < 2; k++) {
            out[k] = tp_complex_sum(even[k], odd[k]);
            out[k + 2] = tp_complex_difference(even[k], odd[k]);
        }
    }
}

/* As a matrix of short transforms, down and then across, so that few values are live at a time.
 * The last pass has no twiddles. */
TP_INLINE void tp_butterfly(int radix, const tp_factor *roots, bool is_last,
                            const tp_factor *twiddles, tp_complex *first, int pitch)
{
    const int rows = radix % 4 ? radix : 4, columns = radix / rows;
    tp_complex matrix[TP_LARGEST_RADIX], in[TP_LARGEST_RADIX / 2], out[TP_LARGEST_RADIX / 2];
    TP_UNROLL
    for (int x = 0; x < columns; x++) {
        TP_UNROLL
        for (int y = 0; y < rows; y++) {
            in[y] = first[(y * columns + x) * pitch];
        }
        tp_short_transform(in, roots, rows, out);
        TP_UNROLL
        for (int y = 0; y < rows; y++) {
            matrix[y * columns + x] = x * y == 0           ? out[y]
                                      : 4 * x * y == radix ? tp_quarter_turn(out[y])
                                                           : tp_apply_factor(out[y], roots[x * y]);
        }
    }
    TP_UNROLL
    for (int y = 0; y < rows; y++) {
        tp_short_transform(matrix + y * columns, roots, columns, out);
        TP_UNROLL
        for (int x = 0; x < columns; x++) {
            const int k = x * rows + y;
            first[k * pitch] =
                !is_last && k
                    ? tp_apply_factor(out[x], twiddles[(k - 1) * TP_TWIDDLE_STRIDE(radix)])
                    : out[x];
        }
    }
}

/* The values from number `plain` on are first multiplied by factors, which lie `step` apart. */
TP_INLINE void tp_reverse_butterfly(int radix, const tp_factor *roots, const tp_factor *factors,
                                    int plain, int step, tp_complex *first, int pitch)
{
    tp_complex values[TP_LARGEST_RADIX];
    TP_UNROLL
    for (int k = 0; k < radix; k++) {
        values[k] = k < plain ? first[k * pitch]
                              : tp_apply_factor(first[k * pitch], factors[(k - plain) * step]);
    }
    tp_butterfly(radix, roots, true, NULL, values, 1);
    TP_UNROLL
    for (int k = 0; k < radix; k++) {
        first[k * pitch] = values[k];
    }
}

/* The last pass has no twiddles, so in reverse it applies the filter. */
TP_INLINE void tp_run_radix(const tp_column_plan *plan, const tp_radix_pass *pass, int radix,
                            bool is_reversed, tp_complex *tile, int cells)
{
    const int gap_shift = plan->gap_shift;
    const tp_divisor stride = pass->stride;
    if (stride.value == 1) {
        TP_CREW_EACH (i, cells / radix) {
            tp_complex *first = tile + tp_spaced(i * radix, gap_shift);
            if (is_reversed) {
                const int row = i * radix - tp_divide(i * radix, plan->length) * plan->length.value;
                tp_reverse_butterfly(radix, pass->roots, plan->filter + row, 0, 1, first, 1);
            } else {
                tp_butterfly(radix, pass->roots, true, NULL, first, 1);
            }
        }
        return;
    }
    const tp_factor *twiddles = pass->twiddles;
    TP_CREW_EACH (i, cells / radix) {
        const int block = tp_divide(i, stride) * stride.value, place = i - block;
        const tp_factor *own = twiddles + place;
        tp_complex *first = tile + tp_spaced(block * radix + place, gap_shift);
        const int pitch = tp_spaced(stride.value, gap_shift);
        if (is_reversed) {
            tp_reverse_butterfly(radix, pass->roots, own, 1, TP_TWIDDLE_STRIDE(radix), first,
                                 pitch);
        } else {
            tp_butterfly(radix, pass->roots, false, own, first, pitch);
        }
    }
}

/* In reverse, the passes take bins where they left them, apply the plan's filter, and leave each
 * new bin in the row of its number. So Bluestein's convolution needs no sorting. */
TP_INLINE void tp_transform_columns(const tp_column_plan *plan, bool is_reversed, tp_complex *tile,
                                    int cells)
{
    for (int i = 0; i < plan->pass_count; i++) {
        const tp_radix_pass *pass = &plan->passes[is_reversed ? plan->pass_count - 1 - i : i];
        switch (pass->radix) {
#define TP_RADIX_CASE(radix)                                                                       \
    case radix:                                                                                    \
        tp_run_radix(plan, pass, radix, is_reversed, tile, cells);                                 \
        break;
            TP_RADICES(TP_RADIX_CASE)
        }
        tp_crew_sync();
    }
}

#endif
