// Correlate: a warp turns the spectra of a pair of cameras into a cross-spectrum, surface or match.
#pragma once

#include "kernels/cuda/stored.cuh"
#include "kernels/cuda/wants.cuh"
#include "kernels/math/basis.h"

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
TP_INLINE void share_spectra(const tp_pass &pass, Wants wants, const Bins *z, int camera,
                             SharedBins *planes)
{
    if (Colours == 1 || !wants(Wants::colours_apart)) {
        planes[camera].store(mix<Colours>(z, pass.filters->correlation));
    } else {
        TP_UNROLL
        for (int k = 0; k < Colours; k++) {
            planes[k * pass.cameras + camera].store(mix<1>(&z[k], &pass.filters->correlation[k]));
        }
    }
}

template <int Colours>
TP_INLINE Bins cross_spectrum(const tp_pass &pass, Wants wants, const SharedBins *planes, int pair)
{
    const SharedBins *first = planes + pass.pairs[pair] % 16;
    const SharedBins *second = planes + pass.pairs[pair] / 16;
    Bins cross = {{tp_zero_bin(), tp_zero_bin()}};
    TP_UNROLL
    for (int k = 0; k < Colours; k++) {
        if (k == 0 || wants(Wants::colours_apart)) {
            const int plane = k * pass.cameras;
            cross = {{tp_add_cross(cross.at[0], first[plane].load(0), second[plane].load(0)),
                      tp_add_cross(cross.at[1], first[plane].load(1), second[plane].load(1))}};
        }
    }
    return cross;
}

// A surface is packed in shared memory first, so that it leaves in whole sectors.
struct SharedSurface {
    float at[TP_TILE_SIZE];
};

class SurfaceWriter
{
public:
    TP_INLINE SurfaceWriter(const tp_pass &pass, const tp_cuda_tables &tables,
                            SharedSurface &packed)
        : side_(2 * pass.radius + 1), basis_(tables.surface[pass.radius - 1][lane_index()]),
          low_pass_(gains_of(pass.filters->surface)), fat_zero_squared_(pass.fat_zero_squared),
          packed_(packed)
    {
    }

    TP_INLINE int area() const
    {
        return side_ * side_;
    }

    TP_INLINE void write(const Bins &cross, float *surface) const
    {
        const Fragment values =
            synthesise(basis_, {{tp_whiten(cross.at[0], fat_zero_squared_, low_pass_.x),
                                 tp_whiten(cross.at[1], fat_zero_squared_, low_pass_.y)}});
        __syncwarp();
        TP_UNROLL
        for (int i = 0; i < 8; i++) {
            // Rows beyond the radius land after the surface, where they do no harm.
            const int y = lane_g() + i / 2 % 2 * 8, across = i / 4 * 8 + i % 2;
            if (2 * lane_t() < side_ - across) {
                packed_.at[y * side_ + 2 * lane_t() + across] = values.v[i];
            }
        }
        __syncwarp();
        surface += lane_index();
        const int left = area() - lane_index();
        copy<0, 3>(surface, left); // enough for radius 4
        if (area() > 3 * 32) {
            copy<3, 8>(surface, left);
        }
    }

private:
    template <int First, int End>
    TP_INLINE void copy(float *to, int left) const
    {
        TP_UNROLL
        for (int i = 32 * First; i < 32 * End; i += 32) {
            const float value = packed_.at[i + lane_index()];
            if (i < left) {
                to[i] = value;
            }
        }
    }

    int side_;
    Matrix basis_;
    float2 low_pass_;
    float fat_zero_squared_;
    SharedSurface &packed_;
};

// Takes every `stride`-th pair from `first`.
template <int Colours>
TP_INLINE void correlate_pairs(const tp_pass &pass, Wants wants, const SurfaceWriter &writer,
                               const SharedBins *planes, int tile, int first, int stride)
{
    const size_t first_of_tile = static_cast<size_t>(tile) * pass.pair_count;
    size_t surface_at = (first_of_tile + first) * writer.area();
#pragma unroll 1
    for (int pair = first; pair < pass.pair_count; pair += stride) {
        const Bins cross = cross_spectrum<Colours>(pass, wants, planes, pair);
        if (wants(Wants::cross_spectra)) {
            export_bins(pass.cross_spectra + (first_of_tile + pair) * TP_TILE_SIZE, cross);
        }
        if (wants(Wants::correlation)) {
            writer.write(cross, pass.correlation + surface_at);
        }
        surface_at += static_cast<size_t>(stride * writer.area());
    }
}

template <int Colours>
TP_INLINE void match_pairs(const tp_pass &pass, Wants wants, const SharedBins *planes, size_t tile)
{
    const float2 low_pass = gains_of(pass.filters->surface);
    const float frequency_y = tp_frequency(static_cast<float>(lane_g()));
    float match[TP_MATCH_SIZE] = {};
    for (int pair = 0; pair < pass.pair_count; pair++) {
        const Bins cross = cross_spectrum<Colours>(pass, wants, planes, pair);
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
            pass.matches[tile * TP_MATCH_SIZE + i] = match[i];
        }
    }
}
