// Inverse: a warp turns its camera's spectra into pixels in shared memory.
#pragma once

#include "kernels/cuda/convert.cuh"
#include "kernels/math/texture.h"

// A tile's pixels, not windowed. Even rows come first, and the halves of some rows change places,
// so that neither a fragment's nor a row's accesses meet in a bank.
struct SharedPlane {
    float4 quads[64];

    // Of columns 4 quad to 4 quad + 3.
    TP_INLINE static int index_of(int y, int quad)
    {
        const int slot = y % 2 * 8 + y / 2;
        return 4 * slot + (quad ^ (y % 2 * 2));
    }

    // The column and row that a float holds.
    TP_INLINE static int2 position_of(int index)
    {
        const int slot = index / 16;
        return {(index % 16) ^ (slot & 8), pixel_of(slot)};
    }

    TP_INLINE float &operator[](int index)
    {
        return reinterpret_cast<float *>(quads)[index];
    }

    TP_INLINE void store(const float (&rows)[2][4])
    {
        TP_UNROLL
        for (int y = 0; y < 2; y++) {
            quads[index_of(2 * lane_g() + y, lane_t())] = {rows[y][0], rows[y][1], rows[y][2],
                                                           rows[y][3]};
        }
    }
};

// A camera's planes: its colours, then their signatures. Fusion writes its results over them.
template <int Colours>
struct CameraPlanes {
    SharedPlane at[Colours == 1 ? 3 : 6];
};

// The tile's outermost pixels stay as they are.
TP_INLINE void store_signatures(const tp_fusion &fusion, int colour, const float (&pixels)[2][4],
                                SharedPlane &plane)
{
    float blur[2][4], term[4][4];
    TP_UNROLL
    for (int y = 0; y < 2; y++) {
        const float *row = pixels[y];
        const float wide[6] = {
            __shfl_up_sync(all_lanes, row[3], 1),  row[0], row[1], row[2], row[3],
            __shfl_down_sync(all_lanes, row[0], 1)};
        TP_UNROLL
        for (int x = 0; x < 4; x++) {
            blur[y][x] = tp_blur3(wide[x], wide[x + 1], wide[x + 2]);
            term[y + 1][x] = tp_column_term(colour, row[x], blur[y][x]);
        }
    }
    float signatures[2][4];
    TP_UNROLL
    for (int x = 0; x < 4; x++) {
        term[0][x] = __shfl_up_sync(all_lanes, term[2][x], 4);
        term[3][x] = __shfl_down_sync(all_lanes, term[1][x], 4);
        TP_UNROLL
        for (int y = 0; y < 2; y++) {
            const bool is_outermost =
                lane_g() == 7 * y || (x == 0 && lane_t() == 0) || (x == 3 && lane_t() == 3);
            const float smoothed =
                tp_smooth(colour, term[y][x], term[y + 1][x], term[y + 2][x], blur[y][x]);
            signatures[y][x] =
                tp_colour_signature(&fusion, colour, is_outermost ? pixels[y][x] : smoothed);
        }
    }
    plane.store(signatures);
}

template <tp_layout Layout>
TP_INLINE void invert(const tp_pass &pass, const Matrix &inverse, const tp_filters &filters,
                      const Bins *z, const Bins &luma, CameraPlanes<colours_of(Layout)> &planes)
{
    constexpr int colours = colours_of(Layout);
    float pixels[colours][2][4];
    TP_UNROLL
    for (int k = 0; k < colours; k++) {
        Bins bins = filtered(z[k], gains_of(filters.image_own[k]));
        if (Layout == TP_LAYOUT_BAYER) {
            const float2 gains = gains_of(filters.image_luma[k]);
            bins = {{tp_add_scaled(bins.at[0], luma.at[0], gains.x),
                     tp_add_scaled(bins.at[1], luma.at[1], gains.y)}};
        }
        const float level = __shfl_sync(all_lanes, tp_level(bins.at[0]), 0);
        bins.at[0] = tp_add_level(bins.at[0], lane_index() == 0 ? -level : 0.0f);
        const Fragment tile = synthesise(inverse, bins, level);
        TP_UNROLL
        for (int i = 0; i < 8; i++) {
            pixels[k][i / 4][i % 4] = tile.v[pixel_value(i / 4, i % 4)];
        }
        planes.at[k].store(pixels[k]);
    }
    if constexpr (colours == 3) {
        if (tp_wants_fusion(&pass)) {
            TP_UNROLL
            for (int k = 0; k < colours; k++) {
                store_signatures(pass.fusion, k, pixels[k], planes.at[colours + k]);
            }
        }
    }
}
