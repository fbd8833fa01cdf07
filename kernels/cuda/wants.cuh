// What a pass asks for, in one word that stays in a register.
#pragma once

#include <algorithm>

#include "kernels/math/correlation.h"
#include "kernels/math/texture.h"

class Wants
{
public:
    enum Flag : unsigned {
        stored_spectra = 1U << 0,
        spectra = 1U << 1,
        images = 1U << 2,
        correlation = 1U << 3,
        cross_spectra = 1U << 4,
        texture = 1U << 5,
        weights = 1U << 6,
        fused_tiles = 1U << 7,
        colours_apart = 1U << 8,
        aligned_rows = 1U << 9, // of every overlap-added output, to 16 bytes
        tile_list = 1U << 10,
        every_kernel = 1U << 11, // each camera has them
        wide_surfaces = 1U << 12,

        pairs = correlation | cross_spectra,
        fusion = texture | weights | fused_tiles,
        overlap_add = images | texture | weights,
    };

    static constexpr int narrow_radius = 4;

    Wants() = default;

    explicit Wants(const tp_pass &pass)
    {
        const auto address = [](const float *data) { return reinterpret_cast<uintptr_t>(data); };
        const uintptr_t starts = address(pass.images) | address(pass.texture) |
                                 address(pass.weights) | pass.width * sizeof(float);
        set(stored_spectra, pass.stored_spectra);
        set(spectra, pass.spectra);
        set(images, pass.images);
        set(correlation, pass.correlation);
        set(cross_spectra, pass.cross_spectra);
        set(texture, pass.texture);
        set(weights, pass.weights);
        set(fused_tiles, pass.texture_tiles || pass.weight_tiles);
        set(colours_apart, pass.correlated_planes > 1);
        set(aligned_rows, starts % sizeof(float4) == 0);
        set(wide_surfaces, pass.radius > narrow_radius);
        set(tile_list, pass.tiles);
        set(every_kernel, std::all_of(pass.sources, pass.sources + pass.cameras,
                                      [](const tp_source &source) { return source.kernel_bins; }));
    }

    // A kernel is compiled for passes that have all the flags `Always`, and besides them only some
    // of `Maybe`.
    template <unsigned Always, unsigned Maybe>
    TP_HOST_INLINE Wants known_as() const
    {
        Wants known;
        known.flags_ = Always | (flags_ & Maybe);
        return known;
    }

    template <unsigned Always, unsigned Maybe>
    bool fit() const
    {
        return known_as<Always, Maybe>().flags_ == flags_;
    }

    // True if any of the flags is set.
    TP_HOST_INLINE bool operator()(unsigned flags) const
    {
        return (flags_ & flags) != 0;
    }

private:
    void set(Flag flag, bool value)
    {
        flags_ |= value ? flag : 0U;
    }

    unsigned flags_ = 0;
};
