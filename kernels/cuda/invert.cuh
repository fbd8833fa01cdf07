// Inverse: a warp turns its camera's spectra into pixels in shared memory.
#pragma once

#include "kernels/cuda/convert.cuh"
#include "kernels/math/texture.h"

// A tile's pixels, not windowed.
struct SharedPlane : StoredFragment {

    // The column and row that a float holds.
    TP_INLINE static int2 position_of(int index)
    {
        return {(index & 12) + (index & 1) * 2 + index / 128, (index >> 3 & 14) + (index >> 1 & 1)};
    }

    // The floats at 2 index and 2 index + 1.
    TP_INLINE float2 &two(int index)
    {
        return reinterpret_cast<float2 *>(halves)[index];
    }

    // Columns 4 t to 4 t + 3 of a row, or of the one an even number `below` it.
    TP_INLINE float4 row(int y, int below = 0)
    {
        const int index = (y >> 1) * 8 + 2 * lane_t() + (y & 1) + 4 * below;
        const float2 even = two(index), odd = two(index + 64);
        return {even.x, odd.x, even.y, odd.y};
    }
};

// A camera's planes: its colours, then their signatures. Fusion writes its results over them.
template <int Colours>
struct CameraPlanes {
    SharedPlane at[Colours == 1 ? 3 : 6];
};

// The tile's outermost pixels stay as they are.
TP_INLINE Fragment find_signatures(const tp_fusion &fusion, int colour, const Fragment &pixels)
{
    float blur[2][4], term[4][4];
    TP_UNROLL
    for (int y = 0; y < 2; y++) {
        float row[6];
        TP_UNROLL
        for (int x = 0; x < 4; x++) {
            row[x + 1] = pixels.v[pixel_value(y, x)];
        }
        row[0] = __shfl_up_sync(all_lanes, row[4], 1);
        row[5] = __shfl_down_sync(all_lanes, row[1], 1);
        TP_UNROLL
        for (int x = 0; x < 4; x++) {
            blur[y][x] = tp_blur3(row[x], row[x + 1], row[x + 2]);
            term[y + 1][x] = tp_column_term(colour, row[x + 1], blur[y][x]);
        }
    }
    Fragment signatures;
    TP_UNROLL
    for (int x = 0; x < 4; x++) {
        term[0][x] = __shfl_up_sync(all_lanes, term[2][x], 4);
        term[3][x] = __shfl_down_sync(all_lanes, term[1][x], 4);
        TP_UNROLL
        for (int y = 0; y < 2; y++) {
            const int at = pixel_value(y, x);
            const bool is_outermost =
                lane_g() == 7 * y || (x == 0 && lane_t() == 0) || (x == 3 && lane_t() == 3);
            const float smoothed =
                tp_smooth(colour, term[y][x], term[y + 1][x], term[y + 2][x], blur[y][x]);
            signatures.v[at] = tp_colour_signature(
                &fusion, colour,
                is_outermost ? tp_smoothing_gain(colour) * pixels.v[at] : smoothed);
        }
    }
    return signatures;
}

// Returns whether any of the lane's pixels dazzles the camera.
template <tp_layout Layout>
TP_INLINE bool invert(const tp_pass &pass, int camera, Wants wants, const Matrix &inverse,
                      const Bins *z, CameraPlanes<colours_of(Layout)> &planes)
{
    constexpr int colours = colours_of(Layout);
    Fragment pixels[colours];
    TP_UNROLL
    for (int k = 0; k < colours; k++) {
        Bins bins = Layout == TP_LAYOUT_BAYER ? mix<3>(z, pass.filters->image[k])
                                              : mix<1>(&z[k], &pass.filters->image[k][k]);
        const float level = __shfl_sync(all_lanes, tp_level(bins.at[0]), 0);
        bins.at[0] = tp_add_level(bins.at[0], lane_index() == 0 ? -level : 0.0f);
        pixels[k] = synthesise(inverse, bins, level);
    }
    TP_UNROLL
    for (int k = 0; k < colours; k++) {
        planes.at[k].store(pixels[k]);
    }
    if constexpr (colours == 3) {
        if (wants(Wants::fusion)) {
            TP_UNROLL
            for (int k = 0; k < colours; k++) {
                planes.at[colours + k].store(find_signatures(pass.fusion, k, pixels[k]));
            }
        }
    }
    const float dazzling = pass.fusion.dazzling[camera];
    float brightest = -INFINITY;
    if (dazzling < INFINITY) {
        TP_UNROLL
        for (int i = 0; i < 8 * colours; i++) {
            brightest = fmaxf(brightest, pixels[i / 8].v[i % 8]);
        }
    }
    return brightest > dazzling;
}
