// Spectra in the caller's memory: [quadrant][bin], aligned only as a float is.
#pragma once

#include "kernels/cuda/fragment.cuh"

TP_INLINE bool is_aligned(const float *address, int floats)
{
    return reinterpret_cast<uintptr_t>(address) % (floats * sizeof(float)) == 0;
}

TP_INLINE Bins import_bins(const float *spectrum)
{
    const float *at = spectrum + 2 * lane_index();
    Bins z;
    TP_UNROLL
    for (int e = 0; e < 2; e++) {
        z.at[e] = tp_bin_from_quadrants({__ldg(at + e), __ldg(at + TP_BINS + e),
                                         __ldg(at + 2 * TP_BINS + e), __ldg(at + 3 * TP_BINS + e)});
    }
    return z;
}

TP_INLINE void export_bins(float *spectrum, const Bins &z)
{
    const tp_quadrants a = tp_quadrants_from_bin(z.at[0]), b = tp_quadrants_from_bin(z.at[1]);
    const float2 quadrants[4] = {{a.cc, b.cc}, {a.sc, b.sc}, {a.cs, b.cs}, {a.ss, b.ss}};
    float *at = spectrum + 2 * lane_index();
    if (is_aligned(spectrum, 2)) {
        TP_UNROLL
        for (int i = 0; i < 4; i++) {
            *reinterpret_cast<float2 *>(at + i * TP_BINS) = quadrants[i];
        }
    } else {
        TP_UNROLL
        for (int i = 0; i < 4; i++) {
            at[i * TP_BINS] = quadrants[i].x;
            at[i * TP_BINS + 1] = quadrants[i].y;
        }
    }
}
