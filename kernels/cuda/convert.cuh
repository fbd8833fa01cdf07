// Convert: a warp turns its camera's pixels into corrected spectra.
#pragma once

#include "kernels/cuda/fragment.cuh"
#include "kernels/math/basis.h"
#include "kernels/math/placement.h"

TP_HOST_INLINE constexpr int colours_of(tp_layout layout)
{
    return layout == TP_LAYOUT_MONO ? 1 : 3;
}

// A lane's samples of a tile. A mosaic has two on each of its lattices: red, blue and both greens.
template <tp_layout Layout>
struct Samples {
    static constexpr int lattices = Layout == TP_LAYOUT_RGB ? 12 : 4;
    float v[lattices][2];

    TP_INLINE static int colour_of(int lattice)
    {
        const int in_mosaic = lattice == 0 ? TP_RED : lattice == 1 ? TP_BLUE : TP_GREEN;
        return Layout == TP_LAYOUT_BAYER ? in_mosaic : lattice / 4;
    }

    // A full plane is four lattices, in the order of a fragment's values.
    TP_INLINE static tp_lattice origin_of(const tp_pass &pass, const tp_placement *at, int lattice)
    {
        const int colour = colour_of(lattice);
        return Layout == TP_LAYOUT_BAYER ? tp_find_lattice(&pass, at[colour], colour, lattice & 1)
                                         : tp_lattice{lattice / 2 % 2, lattice % 2};
    }

    // Calls read(colour, x, y), which gives the samples at x and x + 2, for each lattice.
    template <typename Read>
    TP_INLINE void read_with(const tp_pass &pass, const tp_placement *at, Read read)
    {
        TP_UNROLL
        for (int i = 0; i < lattices; i++) {
            const int colour = colour_of(i);
            const tp_lattice origin = origin_of(pass, at, i);
            const float2 pair = read(colour, at[colour].left + origin.x + 4 * lane_t(),
                                     at[colour].top + origin.y + 2 * lane_g());
            v[i][0] = pair.x;
            v[i][1] = pair.y;
        }
    }

    template <typename Sample>
    TP_INLINE void read_inside(const tp_pass &pass, const tp_source &source, const tp_placement *at)
    {
        constexpr int channels = Layout == TP_LAYOUT_RGB ? 3 : 1;
        read_with(pass, at, [&](int colour, int x, int y) {
            const Sample *first = static_cast<const Sample *>(source.pixels) +
                                  (y * source.stride + x * channels + colour % channels);
            return make_float2(__ldg(first), __ldg(first + 2 * channels));
        });
    }

    TP_INLINE void read(const tp_pass &pass, int camera, const tp_placement *at)
    {
        bool inside = true;
        TP_UNROLL
        for (int k = 0; k < colours_of(Layout); k++) {
            inside &= tp_is_inside(&pass, at[k]);
        }
        if (!inside) {
            read_with(pass, at, [&](int colour, int x, int y) {
                return at[colour].kernel < 0
                           ? make_float2(0.0f, 0.0f)
                           : make_float2(tp_read_mirrored(&pass, camera, x, y, colour),
                                         tp_read_mirrored(&pass, camera, x + 2, y, colour));
            });
        } else if (pass.sample == TP_SAMPLE_F32) {
            read_inside<float>(pass, pass.sources[camera], at);
        } else if (pass.sample == TP_SAMPLE_U16) {
            read_inside<uint16_t>(pass, pass.sources[camera], at);
        } else {
            read_inside<uint8_t>(pass, pass.sources[camera], at);
        }
    }
};

// A lattice's two samples, less `level` and windowed. `x` and `y` are its first pixel's exact
// place.
TP_INLINE void apply_window(const float *samples, float x, float y, float level, float gain,
                            float *windowed)
{
    const float column = static_cast<float>(4 * lane_t()) + x;
    const float along_y = gain * tp_window(static_cast<float>(2 * lane_g()) + y);
    windowed[0] = (samples[0] - level) * along_y * tp_window(column);
    windowed[1] = (samples[1] - level) * along_y * tp_window(column + 2.0f);
}

// After a product, rows g and g + 8 hold the cosine and the sine of frequency g.
TP_INLINE void shift_rows(float *values, int column_halves, float shift_px)
{
    const tp_complex phasor = tp_phasor(tp_frequency(static_cast<float>(lane_g())) * shift_px);
    TP_UNROLL
    for (int i = 0; i < 4 * column_halves; i += 4) {
        tp_rotate(values + i, values + i + 2, phasor);
        tp_rotate(values + i + 1, values + i + 3, phasor);
    }
}

TP_INLINE Bins analyse_plane(const Matrix &forward, const float (*samples)[2], tp_placement at)
{
    const float level = __shfl_sync(all_lanes, samples[0][0], 18); // a pixel in the middle
    Fragment x;
    TP_UNROLL
    for (int i = 0; i < 4; i++) {
        apply_window(samples[i], i < 2 ? at.shift_x : at.shift_x + 1.0f,
                     i % 2 == 0 ? at.shift_y : at.shift_y + 1.0f, level, 1.0f, x.v + 2 * i);
    }
    x = transposed_product(forward, x);
    shift_rows(x.v, 2, at.shift_x);
    x = transposed_product(forward, x);
    shift_rows(x.v, 2, at.shift_y);
    Bins z = bins_of(x);
    z.at[0] = tp_add_level(z.at[0], lane_index() == 0 ? level : 0.0f);
    return z;
}

// Every lattice is transformed as if it began on an even pixel, and its true start joins the shift.
// Only green's second lattice takes the matrix's odd half, so that both share one vertical shift.
TP_INLINE void analyse_mosaic(const tp_pass &pass, const Matrix &forward,
                              const Samples<TP_LAYOUT_BAYER> &samples, const tp_placement *at,
                              Bins *z)
{
    float2 start[4];
    float windowed[8];
    TP_UNROLL
    for (int i = 0; i < 4; i++) {
        const int colour = Samples<TP_LAYOUT_BAYER>::colour_of(i);
        const tp_lattice origin = Samples<TP_LAYOUT_BAYER>::origin_of(pass, at, i);
        start[i] = {at[colour].shift_x + (origin.x ? 1.0f : 0.0f),
                    at[colour].shift_y + (origin.y ? 1.0f : 0.0f)};
        apply_window(samples.v[i], start[i].x, start[i].y, 0.0f, tp_mosaic_gain(colour),
                     windowed + 2 * i);
    }
    const Split lattices[2] = {split(windowed), split(windowed + 4)};

    Fragment sums[3] = {};
    TP_UNROLL
    for (int i = 0; i < 4; i++) {
        float across[4] = {};
        add_half_product(across, forward, 0, lattices[i / 2], i % 2);
        shift_rows(across, 1, start[i].x);
        const Split columns = split(across);
        Fragment &sum = sums[Samples<TP_LAYOUT_BAYER>::colour_of(i)];
        add_half_product(sum.v, forward, i == 3, columns, 0);
        add_half_product(sum.v + 4, forward, i == 3, columns, 1);
    }
    TP_UNROLL
    for (int i = 0; i < 3; i++) {
        const int colour = Samples<TP_LAYOUT_BAYER>::colour_of(i);
        shift_rows(sums[colour].v, 2, start[i].y);
        z[colour] = bins_of(sums[colour]);
    }
}

TP_INLINE Bins read_kernel(const float *kernels, int index)
{
    const auto *at = reinterpret_cast<const float2 *>(kernels) + lane_index() +
                     static_cast<size_t>(max(index, 0)) * (TP_TILE_SIZE / 2);
    const float2 a = __ldg(at), b = __ldg(at + 32), c = __ldg(at + 64), d = __ldg(at + 96);
    return {{{{a.x, b.x}, {c.x, d.x}}, {{a.y, b.y}, {c.y, d.y}}}};
}

// All loads come first, so that their latencies overlap.
template <tp_layout Layout>
TP_INLINE void convert(const tp_pass &pass, const Matrix &forward, int camera,
                       const tp_placement *at, Bins *z)
{
    constexpr int colours = colours_of(Layout);
    const float *kernel_bins = pass.sources[camera].kernel_bins;
    Bins kernels[colours];
    if (kernel_bins) {
        TP_UNROLL
        for (int k = 0; k < colours; k++) {
            kernels[k] = read_kernel(kernel_bins, at[k].kernel);
        }
    }
    Samples<Layout> samples;
    samples.read(pass, camera, at);

    if constexpr (Layout == TP_LAYOUT_BAYER) {
        analyse_mosaic(pass, forward, samples, at, z);
    } else {
        TP_UNROLL
        for (int k = 0; k < colours; k++) {
            z[k] = analyse_plane(forward, samples.v + 4 * k, at[k]);
        }
    }
    if (kernel_bins) {
        TP_UNROLL
        for (int k = 0; k < colours; k++) {
            z[k] = {{tp_convolve(z[k].at[0], kernels[k].at[0]),
                     tp_convolve(z[k].at[1], kernels[k].at[1])}};
        }
    }
}

// The mono plane itself, or the luma of three.
template <int Colours>
TP_INLINE Bins luma_of(const Bins *z)
{
    if constexpr (Colours == 1) {
        return z[0];
    } else {
        return {{tp_luma(z[TP_RED].at[0], z[TP_GREEN].at[0], z[TP_BLUE].at[0]),
                 tp_luma(z[TP_RED].at[1], z[TP_GREEN].at[1], z[TP_BLUE].at[1])}};
    }
}
