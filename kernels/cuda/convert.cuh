// Convert: a warp turns its camera's pixels into corrected spectra.
#pragma once

#include "kernels/cuda/placements.cuh"
#include "kernels/cuda/stored.cuh"
#include "kernels/cuda/wants.cuh"
#include "kernels/math/basis.h"
#include "kernels/math/levels.h"

// A lane's samples of a tile: two, two pixels apart, on each lattice. A full plane is four
// lattices, in the order of a fragment's values.
template <tp_layout Layout>
struct Samples {
    using Step = Windows<Layout>;
    static constexpr int per_window = Layout == TP_LAYOUT_BAYER ? 1 : 4;
    static constexpr int count = Step::count * per_window;
    float v[count][2]; // until settle(), whole numbers are here as bits

    // Only starts the loads.
    TP_INLINE void read(const tp_pass &pass, int camera, const Step &windows)
    {
        const tp_sample sample = pass.sources[camera].sample;
        if (sample == TP_SAMPLE_F32) {
            read_as<float>(pass, camera, windows);
        } else if (sample == TP_SAMPLE_U16) {
            read_as<uint16_t>(pass, camera, windows);
        } else {
            read_as<uint8_t>(pass, camera, windows);
        }
    }

    // Waits for them. A window that misses the frame is black.
    TP_INLINE void settle(const tp_source &source)
    {
        if (source.sample != TP_SAMPLE_F32) {
            TP_UNROLL
            for (int i = 0; i < 2 * count; i++) {
                v[i / 2][i % 2] = static_cast<float>(__float_as_int(v[i / 2][i % 2]));
            }
        }
        if (__builtin_expect(missing_ != 0, false)) {
            TP_UNROLL
            for (int i = 0; i < count; i++) {
                if (missing_ >> i / per_window & 1) {
                    v[i][0] = v[i][1] = source.levels.black[Step::colour_of(i / per_window)];
                }
            }
        }
    }

private:
    template <typename Sample>
    TP_INLINE static float read_bits(const Sample *from)
    {
        const Sample sample = __ldg(from);
        return sizeof sample == sizeof(float) ? sample : __int_as_float(sample);
    }

    template <typename Sample>
    TP_INLINE void read_as(const tp_pass &pass, int camera, const Step &windows)
    {
        const tp_source &source = pass.sources[camera];
        const auto *pixels = static_cast<const Sample *>(source.pixels);
        missing_ = 0;
        if (__builtin_expect(windows.inside, true)) {
            TP_UNROLL
            for (int i = 0; i < count; i++) {
                const Sample *first =
                    pixels + (windows.first[i / per_window] +
                              (y_of(i) * source.stride + x_of(i) * Step::channels));
                v[i][0] = read_bits(first);
                v[i][1] = read_bits(first + 2 * Step::channels);
            }
            return;
        }
        TP_UNROLL
        for (int i = 0; i < 2 * count; i++) {
            const int window = i / 2 / per_window;
            const tp_placement at = windows.corner(window);
            const tp_lattice origin = Step::origin_of(pass, at, window);
            const int index =
                tp_mirrored_index(&pass, camera, at.left + origin.x + x_of(i / 2) + i % 2 * 2,
                                  at.top + origin.y + y_of(i / 2), Step::colour_of(window));
            missing_ |= tp_misses_frame(at) << window;
            v[i / 2][i % 2] = read_bits(pixels + (tp_misses_frame(at) ? 0 : index));
        }
    }

    // Of a lattice's first sample in this lane, from the window's.
    TP_INLINE static int x_of(int lattice)
    {
        return 4 * lane_t() + lattice % per_window / 2;
    }

    TP_INLINE static int y_of(int lattice)
    {
        return 2 * lane_g() + lattice % per_window % 2;
    }

    unsigned missing_ = 0; // a bit a window
};

// A lattice's two samples, less `level` and windowed.
TP_INLINE void apply_window(const float *samples, tp_lattice origin, float2 start, float white,
                            float level, float gain, float *windowed)
{
    const int x = 4 * lane_t() + origin.x, y = 2 * lane_g() + origin.y;
    const float along_y = gain * tp_window(static_cast<float>(y), start.y);
    TP_UNROLL
    for (int i = 0; i < 2; i++) {
        const float along_x = tp_window(static_cast<float>(x + 2 * i), start.x);
        windowed[i] = tp_counts(tp_saturate(samples[i], white), level, along_y * along_x);
    }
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

TP_INLINE Bins analyse_plane(const Matrix &forward, const tp_levels &levels, int colour,
                             const float (*samples)[2], float2 start)
{
    const float white = levels.white[colour], gain = levels.gain[colour];
    const float middle = tp_saturate(__shfl_sync(all_lanes, samples[0][0], 18), white);
    Fragment x;
    TP_UNROLL
    for (int i = 0; i < 8; i += 2) {
        apply_window(samples[i / 2], {i / 4, i / 2 % 2}, start, white, middle, gain, x.v + i);
    }
    x = transposed_product(forward, x);
    shift_rows(x.v, 2, start.x);
    x = transposed_product(forward, x);
    shift_rows(x.v, 2, start.y);
    Bins z = bins_of(x);
    z.at[0] = tp_add_level(
        z.at[0], lane_index() == 0 ? tp_counts(middle, levels.black[colour], gain) : 0.0f);
    return z;
}

// Every lattice is transformed as if it began on an even pixel, and its true start joins the shift.
// Only green's second lattice takes the matrix's odd half, so that both share one vertical shift.
TP_INLINE void analyse_mosaic(const Matrix &forward, const tp_levels &levels,
                              const float (*samples)[2], const float2 *start, Bins *z)
{
    using Step = Windows<TP_LAYOUT_BAYER>;
    float windowed[4][2];
    TP_UNROLL
    for (int i = 0; i < 4; i++) {
        const int k = Step::colour_of(i);
        apply_window(samples[i], {0, 0}, start[i], levels.white[k], levels.black[k],
                     tp_mosaic_gain(k) * levels.gain[k], windowed[i]);
    }
    const Split lattices[2] = {
        split(forward, {windowed[0][0], windowed[0][1], windowed[1][0], windowed[1][1]}),
        split(forward, {windowed[2][0], windowed[2][1], windowed[3][0], windowed[3][1]})};

    Fragment sums[3] = {};
    TP_UNROLL
    for (int i = 0; i < 4; i++) {
        float across[4] = {};
        add_half_product(across, forward, 0, lattices[i / 2], i % 2);
        shift_rows(across, 1, start[i].x);
        const Split columns = split(forward, across);
        Fragment &sum = sums[Step::colour_of(i)];
        add_half_product(sum.v, forward, i / 3, columns, 0);
        add_half_product(sum.v + 4, forward, i / 3, columns, 1);
    }
    TP_UNROLL
    for (int i = 0; i < 3; i++) {
        shift_rows(sums[Step::colour_of(i)].v, 2, start[i].y);
        z[Step::colour_of(i)] = bins_of(sums[Step::colour_of(i)]);
    }
}

// `at` is this lane's share.
TP_INLINE Bins read_kernel(const float2 *at)
{
    const float2 a = __ldg(at), b = __ldg(at + 32), c = __ldg(at + 64), d = __ldg(at + 96);
    return {{{{a.x, b.x}, {c.x, d.x}}, {{a.y, b.y}, {c.y, d.y}}}};
}

// The kernels are loaded first, so that the transforms hide their latency.
template <tp_layout Layout>
TP_INLINE void convert(const tp_pass &pass, Wants wants, const Matrix &forward, int camera,
                       const Windows<Layout> &windows, Samples<Layout> &samples, Bins *z)
{
    constexpr int colours = colours_of(Layout);
    const auto *kernel_bins = reinterpret_cast<const float2 *>(pass.sources[camera].kernel_bins);
    const bool has_kernels = wants(Wants::every_kernel) || kernel_bins;
    Bins kernels[colours] = {}; // unset, they would hold their registers all along
    if (has_kernels) {
        const float2 *first =
            kernel_bins +
            (static_cast<ptrdiff_t>(windows.first_kernel) * (TP_TILE_SIZE / 2) + lane_index());
        TP_UNROLL
        for (int k = 0; k < colours; k++) {
            kernels[k] = read_kernel(first + k * (TP_TILE_SIZE / 2));
        }
    }

    samples.settle(pass.sources[camera]);
    if constexpr (Layout == TP_LAYOUT_BAYER) {
        analyse_mosaic(forward, pass.sources[camera].levels, samples.v, windows.start, z);
    } else {
        TP_UNROLL
        for (int k = 0; k < colours; k++) {
            z[k] = analyse_plane(forward, pass.sources[camera].levels, k, &samples.v[4 * k],
                                 windows.start[k]);
        }
    }
    if (has_kernels) {
        TP_UNROLL
        for (int k = 0; k < colours; k++) {
            z[k] = {{tp_convolve(z[k].at[0], kernels[k].at[0]),
                     tp_convolve(z[k].at[1], kernels[k].at[1])}};
        }
    }
}

template <tp_layout Layout>
TP_INLINE void convert(const tp_pass &pass, const Matrix &forward, int camera,
                       const Windows<Layout> &windows, Bins *z)
{
    Samples<Layout> samples;
    samples.read(pass, camera, windows);
    convert(pass, Wants(), forward, camera, windows, samples, z);
}

// A camera's corrected spectra, from whichever source the pass has.
template <tp_layout Layout>
TP_INLINE void find_spectra(const tp_pass &pass, Wants wants, const Matrix &forward, int camera,
                            int tile, const Windows<Layout> &windows, Samples<Layout> &samples,
                            Bins *z)
{
    if (wants(Wants::stored_spectra)) {
        TP_UNROLL
        for (int k = 0; k < colours_of(Layout); k++) {
            z[k] = import_bins(pass.stored_spectra + tp_spectrum_at(&pass, camera, k, tile));
        }
    } else {
        convert(pass, wants, forward, camera, windows, samples, z);
    }
}

template <int Colours>
TP_INLINE void write_spectra(const tp_pass &pass, int camera, int tile, const Bins *z)
{
    TP_UNROLL
    for (int k = 0; k < Colours; k++) {
        export_bins(pass.spectra + tp_spectrum_at(&pass, camera, k, tile), z[k]);
    }
}
