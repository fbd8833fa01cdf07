/* Bluestein's convolution, where a column holds all of it. Passes that are run backwards take bins
 * in the order in which they left them, so nothing is sorted between the two transforms. */
#ifndef TP_MATH_SPECTROMETER_CONVOLUTION_H
#define TP_MATH_SPECTROMETER_CONVOLUTION_H

#include "kernels/math/spectrometer/fft.h"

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

/* The last pass has no twiddles, so it applies the filter. */
TP_INLINE void tp_reverse_radix(const tp_column_plan *plan, const tp_radix_pass *pass, int radix,
                                tp_complex *tile, int cells)
{
    const tp_divisor stride = pass->stride;
    const int gap_shift = plan->gap_shift;
    if (stride.value == 1) {
        TP_CREW_EACH (i, cells / radix) {
            const int row = i * radix - tp_divide(i * radix, plan->length) * plan->length.value;
            tp_reverse_butterfly(radix, pass->roots, plan->filter + row, 0, 1,
                                 tile + tp_spaced(i * radix, gap_shift), 1);
        }
        return;
    }
    TP_CREW_EACH (i, cells / radix) {
        const int block = tp_divide(i, stride) * stride.value, place = i - block;
        tp_reverse_butterfly(
            radix, pass->roots, pass->twiddles + place, 1, TP_TWIDDLE_STRIDE(radix),
            tile + tp_spaced(block * radix + place, gap_shift), tp_spaced(stride.value, gap_shift));
    }
}

/* Follows tp_transform_columns(), and leaves each bin in the row of its number. */
TP_INLINE void tp_filter_columns(const tp_column_plan *plan, tp_complex *tile, int cells)
{
    for (int i = plan->pass_count - 1; i >= 0; i--) {
        const tp_radix_pass *pass = &plan->passes[i];
        switch (pass->radix) {
#define TP_REVERSE_CASE(radix)                                                                     \
    case radix:                                                                                    \
        tp_reverse_radix(plan, pass, radix, tile, cells);                                          \
        break;
            TP_RADICES(TP_REVERSE_CASE)
        }
        tp_crew_sync();
    }
}

#endif
