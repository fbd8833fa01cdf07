// A tile's luma spectra in a warp's shared memory. Include it through kernels/math/planes.h.
#pragma once

#include "kernels/cuda/correlate.cuh"

enum { TP_BIN_PARTS = 2, TP_PIXEL_PARTS = 8 };

// NOLINTBEGIN(bugprone-macro-parentheses): `part` is being declared
#define TP_FOR_PARTS(part, count)                                                                  \
    TP_UNROLL                                                                                      \
    for (int part = 0; (part) < (count); (part)++)
// NOLINTEND(bugprone-macro-parentheses)

struct tp_planes {
    SharedBins *cameras;
    const tp_cuda_tables *tables;
};

TP_INLINE tp_bin tp_plane_bin(const tp_planes *planes, int camera, int part)
{
    return planes->cameras[camera].load(part);
}

TP_INLINE float tp_gain_in_part(const float filter[TP_BINS], int part)
{
    return filter[2 * lane_index() + part];
}

TP_INLINE void tp_store_part(float bins[TP_BINS], int part, float value)
{
    bins[2 * lane_index() + part] = value;
}

TP_INLINE tp_vector tp_frequency_in_part(const tp_planes * /*planes*/, int part)
{
    return {tp_frequency(static_cast<float>(2 * lane_t() + part)),
            tp_frequency(static_cast<float>(lane_g()))};
}

// Part 4 y + x is row 2 g + y and column 4 t + x.
TP_INLINE tp_window_pixel tp_pixel_in_part(const tp_planes * /*planes*/, int part)
{
    const int column = 4 * lane_t() + part % 4, row = 2 * lane_g() + part / 4;
    const tp_vector at = {static_cast<float>(column), static_cast<float>(row)};
    return {at, tp_blend(at.x) * tp_blend(at.y)};
}

// With the window divided out.
TP_INLINE void tp_synthesise(const tp_planes *planes, const tp_bin bins[TP_BIN_PARTS],
                             float pixels[TP_PIXEL_PARTS])
{
    const Matrix inverse = planes->tables->inverse.load();
    const Fragment values = synthesise(inverse, {{bins[0], bins[1]}});
    TP_FOR_PARTS (part, TP_PIXEL_PARTS) {
        pixels[part] = values.v[pixel_value(part / 4, part % 4)];
    }
}

// The last shuffle tells the compiler that the whole warp has the same value.
TP_INLINE float tp_total(float x)
{
    TP_UNROLL
    for (int distance = 16; distance > 0; distance /= 2) {
        x += __shfl_xor_sync(all_lanes, x, distance);
    }
    return __shfl_sync(all_lanes, x, 0);
}

TP_INLINE float tp_divide(float a, float b)
{
    return __fdividef(a, b);
}

// Stores a value that all lanes share, where all of them can read it back.
TP_INLINE void tp_publish(float *to, float value)
{
    __syncwarp();
    if (lane_index() == 0) {
        *to = value;
    }
    __syncwarp();
}
