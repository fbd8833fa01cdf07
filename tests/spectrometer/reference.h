// The spectrometer's definitions, in double precision.
#ifndef TESTS_SPECTROMETER_REFERENCE_H
#define TESTS_SPECTROMETER_REFERENCE_H

#include <algorithm>
#include <complex>
#include <vector>

#include "tileproc/spectrometer.h"

namespace spectrometer_test
{

using Complex = std::complex<double>;
using Signal = std::vector<Complex>;

// Splits by the smallest factor, so a prime length is a plain sum.
inline Signal fourier(const Signal &x, int sign)
{
    const size_t n = x.size();
    size_t parts = 2;
    while (parts < n && n % parts != 0) {
        parts++;
    }
    if (n == 1) {
        return x;
    }
    Signal roots(n), out(n), part(n / parts);
    for (size_t k = 0; k < n; k++) {
        roots[k] = std::polar(1.0, sign * 2 * M_PI * k / n);
    }
    for (size_t p = 0; p < parts; p++) {
        for (size_t t = 0; t < part.size(); t++) {
            part[t] = x[t * parts + p];
        }
        const Signal bins = fourier(part, sign);
        for (size_t k = 0; k < n; k++) {
            out[k] += bins[k % bins.size()] * roots[p * k % n];
        }
    }
    return out;
}

// Whole numbers, as [channel][time][polarisation][re, im].
struct Recording {
    int channels, polarisations, bits;
    size_t samples;
    std::vector<int> parts;

    size_t index(int channel, size_t time) const
    {
        return (channel * samples + time) * polarisations * 2;
    }

    std::vector<unsigned char> block(size_t first, size_t count) const
    {
        std::vector<unsigned char> bytes;
        for (int channel = 0; channel < channels; channel++) {
            for (size_t i = index(channel, first); i < index(channel, first + count); i += 2) {
                const unsigned re = parts[i], im = parts[i + 1];
                for (const unsigned byte : bits == 4   ? std::vector{re << 4 | (im & 15)}
                                           : bits == 8 ? std::vector{re, im}
                                                       : std::vector{re, re >> 8, im, im >> 8}) {
                    bytes.push_back(byte);
                }
            }
        }
        return bytes;
    }
};

inline std::vector<double> planes_of(const tp_spectrometer_settings &settings,
                                     tp_spectrum_mode mode, Complex x, Complex y)
{
    const Complex g = settings.is_conjugated ? std::conj(x) * y : x * std::conj(y);
    const double xx = std::norm(x), yy = std::norm(y), two = settings.matches_rawspec ? 1 : 2;
    const bool has_y = settings.polarisations == 2;
    if (mode == TP_MODE_VOLTAGE && has_y) {
        return {x.real(), x.imag(), y.real(), y.imag()};
    }
    if (mode == TP_MODE_VOLTAGE || mode == TP_MODE_VOLTAGE_X) {
        return {x.real(), x.imag()};
    }
    if (mode == TP_MODE_TOTAL || !has_y) {
        return {xx + yy};
    }
    if (mode == TP_MODE_FULL_POL) {
        return {xx, yy, g.real(), g.imag()};
    }
    return {xx + yy, xx - yy, two * g.real(), two * g.imag()};
}

inline Signal transform_segment(const Recording &input, const tp_spectrometer_settings &settings,
                                int channel, size_t first, size_t length, int polarisation)
{
    const auto value = [&](size_t i) {
        const double scaled = input.parts[i] / (input.bits == 16 ? 32767.0 : 127.0);
        return settings.matches_rawspec ? std::max(scaled, -1.0) : scaled;
    };
    Signal x(length);
    if (polarisation >= input.polarisations) {
        return x;
    }
    for (size_t t = 0; t < length; t++) {
        const size_t i = input.index(channel, first + t) + 2 * polarisation;
        x[t] = {value(i), value(i + 1)};
    }
    return fourier(x, settings.is_inverse ? 1 : -1);
}

// [spectrum][plane][channel][bin] in every mode.
inline std::vector<double> expected_spectra(const Recording &input,
                                            const tp_spectrometer_settings &settings,
                                            tp_product product)
{
    const size_t length = product.fft_length, count = input.samples / length / product.integration;
    const size_t planes = planes_of(settings, product.mode, 0, 0).size();
    const size_t shift = product.mode >= TP_MODE_VOLTAGE ? 0 : length / 2;
    std::vector<double> spectra(count * planes * input.channels * length);
    for (size_t segment = 0; segment < count * product.integration; segment++) {
        for (int c = 0; c < input.channels; c++) {
            const Signal x = transform_segment(input, settings, c, segment * length, length, 0);
            const Signal y = transform_segment(input, settings, c, segment * length, length, 1);
            for (size_t k = 0; k < length; k++) {
                size_t row = segment / product.integration * planes;
                for (const double value : planes_of(settings, product.mode, x[k], y[k])) {
                    spectra[(row++ * input.channels + c) * length + (k + shift) % length] += value;
                }
            }
        }
    }
    return spectra;
}

inline std::vector<double> expected_sum(const std::vector<double> &spectra,
                                        const tp_spectrometer_settings &settings, size_t length)
{
    const size_t antennas = settings.antennas, values = settings.channels / antennas * length;
    std::vector<double> sum(spectra.size() / antennas);
    for (size_t i = 0; i < spectra.size(); i++) {
        const size_t antenna = settings.weight_count > 1 ? i / values % antennas : 0;
        sum[i / values / antennas * values + i % values] +=
            (settings.weight_count ? settings.weights[antenna] : 1) * spectra[i];
    }
    return sum;
}

} // namespace spectrometer_test

#endif
