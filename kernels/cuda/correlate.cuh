// Correlate: a warp turns the spectra of a pair of cameras into a cross-spectrum or surface.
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

// A surface goes by way of shared memory, so that it leaves in whole sectors.
class SurfaceWriter
{
public:
    TP_INLINE SurfaceWriter(const tp_pass &pass, Wants wants, const tp_cuda_tables &tables,
                            StoredFragment &scratch)
        : area((2 * pass.radius + 1) * (2 * pass.radius + 1)),
          basis_(tables.surface[pass.radius - 1].load()),
          order_(tables.surface_order[pass.radius - 1][lane_index()]),
          low_pass_(gains_of(pass.filters->surface)), fat_zero_squared_(pass.fat_zero_squared),
          is_wide_(wants(Wants::wide_surfaces)), scratch_(scratch)
    {
    }

    // `to` is the place of this lane's first value.
    TP_INLINE void write(const Bins &cross, float *to) const
    {
        const Fragment values =
            synthesise(basis_, {{tp_whiten(cross.at[0], fat_zero_squared_, low_pass_.x),
                                 tp_whiten(cross.at[1], fat_zero_squared_, low_pass_.y)}});
        __syncwarp();
        scratch_.store(values);
        __syncwarp();
        constexpr int side = 2 * Wants::narrow_radius + 1, narrow = (side * side + 31) / 32;
        copy<0, narrow>(to);
        if (is_wide_) {
            copy<narrow, 8>(to);
        }
    }

    const int area;

private:
    template <int First, int End>
    TP_INLINE void copy(float *to) const
    {
        TP_UNROLL
        for (int i = First; i < End; i++) {
            const float value =
                scratch_[__byte_perm(i < 4 ? order_.x : order_.y, 0, 0x4440 + i % 4)];
            if (32 * i < area - lane_index()) {
                to[32 * i] = value;
            }
        }
    }

    Matrix basis_;
    uint2 order_;
    float2 low_pass_;
    float fat_zero_squared_;
    bool is_wide_;
    StoredFragment &scratch_;
};

// Takes every `stride`-th pair from `first` to `end`.
template <int Colours>
TP_INLINE void correlate_pairs(const tp_pass &pass, Wants wants, const SurfaceWriter &writer,
                               const SharedBins *planes, int tile, int first, int end, int stride)
{
    const size_t first_of_tile = static_cast<size_t>(tile) * pass.pair_count;
    if (wants(Wants::correlation)) {
        float *to = pass.correlation + first_of_tile * writer.area + lane_index();
#pragma unroll 1
        for (int pair = first; pair < end; pair += stride) {
            writer.write(cross_spectrum<Colours>(pass, wants, planes, pair),
                         to + pair * writer.area);
        }
    }
    if (wants(Wants::cross_spectra)) {
#pragma unroll 1
        for (int pair = first; pair < end; pair += stride) {
            export_bins(pass.cross_spectra + (first_of_tile + pair) * TP_TILE_SIZE,
                        cross_spectrum<Colours>(pass, wants, planes, pair));
        }
    }
}
