// Correlate: the warps share their spectra, and each takes some of the pairs.
#pragma once

#include "kernels/cuda/stored.cuh"
#include "kernels/math/basis.h"
#include "kernels/math/correlation.h"

// One correlated plane of one camera, in shared memory.
struct SharedBins {
    float4 at[2][32];

    TP_INLINE void store(const Bins &z)
    {
        TP_UNROLL
        for (int e = 0; e < 2; e++) {
            at[e][lane_index()] = {z.at[e].plus.re, z.at[e].plus.im, z.at[e].minus.re,
                                   z.at[e].minus.im};
        }
    }

    TP_INLINE tp_bin load(int e) const
    {
        const float4 z = at[e][lane_index()];
        return {{z.x, z.y}, {z.z, z.w}};
    }
};

// `planes` is [plane][camera].
template <int Colours>
TP_INLINE void share_spectra(const tp_pass &pass, const tp_filters &filters, const Bins *z,
                             const Bins &luma, int camera, SharedBins *planes)
{
    if (Colours == 1 || pass.correlated_planes == 1) {
        planes[camera].store(filtered(luma, gains_of(filters.correlation[0])));
    } else {
        TP_UNROLL
        for (int k = 0; k < Colours; k++) {
            planes[k * pass.cameras + camera].store(
                filtered(z[k], gains_of(filters.correlation[k])));
        }
    }
}

template <int Colours>
TP_INLINE Bins cross_spectrum(const tp_pass &pass, const SharedBins *planes, int pair)
{
    const SharedBins *first = planes + pass.pairs[pair] % 16;
    const SharedBins *second = planes + pass.pairs[pair] / 16;
    Bins cross = {{tp_zero_bin(), tp_zero_bin()}};
    TP_UNROLL
    for (int k = 0; k < Colours; k++) {
        if (k == 0 || pass.correlated_planes > 1) {
            const int plane = k * pass.cameras;
            cross = {{tp_add_cross(cross.at[0], first[plane].load(0), second[plane].load(0)),
                      tp_add_cross(cross.at[1], first[plane].load(1), second[plane].load(1))}};
        }
    }
    return cross;
}

TP_INLINE void write_surface(const tp_pass &pass, const Matrix &basis, float2 low_pass,
                             const Bins &cross, size_t surface)
{
    const Fragment values =
        synthesise(basis, {{tp_whiten(cross.at[0], pass.fat_zero_squared, low_pass.x),
                            tp_whiten(cross.at[1], pass.fat_zero_squared, low_pass.y)}});
    const int side = 2 * pass.radius + 1;
    float *to = pass.correlation + surface * side * side + (lane_g() * side + 2 * lane_t());
    TP_UNROLL
    for (int i = 0; i < 8; i++) {
        const int down = i / 2 % 2 * 8, across = i / 4 * 8 + i % 2;
        if (lane_g() + down < side && 2 * lane_t() + across < side) {
            to[down * side + across] = values.v[i];
        }
    }
}

template <int Colours>
TP_INLINE void correlate_pairs(const tp_pass &pass, const tp_cuda_tables &tables,
                               const tp_filters &filters, const SharedBins *planes, int first_pair,
                               int tile)
{
    const Matrix basis = tables.surface[pass.radius - 1][lane_index()];
    const float2 low_pass = gains_of(filters.surface);
    for (int pair = first_pair; pair < pass.pair_count; pair += pass.cameras) {
        const size_t surface = static_cast<size_t>(tile) * pass.pair_count + pair;
        const Bins cross = cross_spectrum<Colours>(pass, planes, pair);
        if (pass.cross_spectra) {
            export_bins(pass.cross_spectra + surface * TP_TILE_SIZE, cross);
        }
        if (pass.correlation) {
            write_surface(pass, basis, low_pass, cross, surface);
        }
    }
}

// Sums this warp's pairs into `sums`.
template <int Colours>
TP_INLINE void match_pairs(const tp_pass &pass, const tp_filters &filters, const SharedBins *planes,
                           int first_pair, float *sums)
{
    const float2 low_pass = gains_of(filters.surface);
    const float frequency_y = tp_frequency(static_cast<float>(lane_g()));
    float match[TP_MATCH_SIZE] = {};
    for (int pair = first_pair; pair < pass.pair_count; pair += pass.cameras) {
        const Bins cross = cross_spectrum<Colours>(pass, planes, pair);
        TP_UNROLL
        for (int e = 0; e < 2; e++) {
            tp_add_to_match(&pass, pair, cross.at[e],
                            tp_frequency(static_cast<float>(2 * lane_t() + e)), frequency_y,
                            e == 0 ? low_pass.x : low_pass.y, match);
        }
    }
    TP_UNROLL
    for (int i = 0; i < TP_MATCH_SIZE; i++) {
        TP_UNROLL
        for (int distance = 16; distance > 0; distance /= 2) {
            match[i] += __shfl_xor_sync(all_lanes, match[i], distance);
        }
        if (lane_index() == 0) {
            sums[i] = match[i];
        }
    }
}
