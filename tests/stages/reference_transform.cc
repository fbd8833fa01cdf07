#include <cmath>

#include "tests/stages/reference.h"

namespace reference
{

using Complex = std::complex<double>;

namespace
{

/// One axis of a transform: [sample][k], a weight times exp(i w_k position).
using Basis = std::vector<std::array<Complex, 8>>;

double frequency(int k)
{
    return M_PI * (k + 0.5) / 8;
}

std::array<Complex, 8> waves_at(double position, double weight)
{
    std::array<Complex, 8> waves;
    for (int k = 0; k < 8; k++) {
        waves[k] = weight * std::polar(1.0, frequency(k) * position);
    }
    return waves;
}

Basis windowed_basis(double shift)
{
    Basis basis(16);
    for (int n = 0; n < 16; n++) {
        const double u = n + 0.5 + shift;
        basis[n] = waves_at(u + 4, std::sin(M_PI * u / 16) / 2);
    }
    return basis;
}

Basis offset_basis(int radius)
{
    Basis basis(2 * radius + 1);
    for (int d = -radius; d <= radius; d++) {
        basis[d + radius] = waves_at(d, 1);
    }
    return basis;
}

Spectrum analyse(const Square &values, const Basis &along_x, const Basis &along_y)
{
    const size_t side = along_x.size();
    Spectrum spectrum = zero_spectrum();
    for (size_t y = 0; y < side; y++) {
        for (int kx = 0; kx < 8; kx++) {
            Complex row = 0;
            for (size_t x = 0; x < side; x++) {
                row += values[y * side + x] * along_x[x][kx];
            }
            for (int ky = 0; ky < 8; ky++) {
                spectrum[8 * ky + kx] += row * along_y[y][ky];
                spectrum[64 + 8 * ky + kx] += row * std::conj(along_y[y][ky]);
            }
        }
    }
    return spectrum;
}

/// The transpose of analyse(), taken as a map to the four real quadrants.
Square synthesise(const Spectrum &spectrum, const Basis &basis)
{
    const size_t side = basis.size();
    Square values(side * side);
    for (size_t y = 0; y < side; y++) {
        for (int kx = 0; kx < 8; kx++) {
            Complex column = 0;
            for (int ky = 0; ky < 8; ky++) {
                column += spectrum[8 * ky + kx] * std::conj(basis[y][ky]) +
                          spectrum[64 + 8 * ky + kx] * basis[y][ky];
            }
            for (size_t x = 0; x < side; x++) {
                values[y * side + x] += (column * std::conj(basis[x][kx])).real() / 2;
            }
        }
    }
    return values;
}

using Response = std::array<double, 8>;

Spectrum separable(const Response &along_x, const Response &along_y)
{
    Spectrum filter = zero_spectrum();
    for (int bin = 0; bin < 128; bin++) {
        filter[bin] = along_x[bin % 8] * along_y[bin / 8 % 8];
    }
    return filter;
}

/// How much of a tap at distance d survives the window.
double taper(int d)
{
    return std::cos(M_PI * d / 16);
}

} // namespace

Spectrum zero_spectrum()
{
    return Spectrum(128);
}

Spectrum from_quadrants(const float *quadrants)
{
    Spectrum spectrum = zero_spectrum();
    for (int bin = 0; bin < 64; bin++) {
        const double cc = quadrants[bin];
        const double sc = quadrants[64 + bin];
        const double cs = quadrants[128 + bin];
        const double ss = quadrants[192 + bin];
        spectrum[bin] = {cc - ss, sc + cs};
        spectrum[64 + bin] = {cc + ss, sc - cs};
    }
    return spectrum;
}

Square to_quadrants(const Spectrum &spectrum)
{
    Square quadrants(256);
    for (int bin = 0; bin < 64; bin++) {
        const Complex mean = (spectrum[bin] + spectrum[64 + bin]) / 2.0;
        const Complex half_difference = spectrum[bin] - mean;
        quadrants[bin] = mean.real();
        quadrants[64 + bin] = mean.imag();
        quadrants[128 + bin] = half_difference.imag();
        quadrants[192 + bin] = -half_difference.real();
    }
    return quadrants;
}

Spectrum transform(const Square &pixels, Point shift)
{
    return analyse(pixels, windowed_basis(shift.x), windowed_basis(shift.y));
}

double window_squared(int n)
{
    return (1 - std::cos(M_PI * (n + 0.5) / 8)) / 2;
}

Square invert(const Spectrum &spectrum)
{
    static const Basis basis = windowed_basis(0);
    Square pixels = synthesise(spectrum, basis);
    for (int i = 0; i < 256; i++) {
        pixels[i] /= 4 * window_squared(i % 16) * window_squared(i / 16);
    }
    return pixels;
}

Spectrum kernel_spectrum(const std::vector<float> &taps, int side)
{
    const int radius = side / 2;
    Square boosted(taps.size());
    for (int i = 0; i < side * side; i++) {
        boosted[i] = taps[i] / (taper(i % side - radius) * taper(i / side - radius));
    }
    const Basis basis = offset_basis(radius);
    Spectrum spectrum = analyse(boosted, basis, basis);
    // A tile's level meets only the gain: bin (0, 0) keeps its CC quadrant alone.
    spectrum[0] = spectrum[64] = to_quadrants(spectrum)[0];
    return spectrum;
}

Spectrum gaussian(double variance)
{
    Response response;
    response.fill(1);
    for (int d = 1; variance > 0 && d <= 7; d++) {
        const double tap = std::exp(-d * d / (2 * variance));
        for (int k = 0; k < 8; k++) {
            response[k] += 2 * tap * std::cos(frequency(k) * d);
        }
    }
    return separable(response, response) / Complex(response[0] * response[0]);
}

Square correlate(const Spectrum &cross, const tp_settings &settings, int radius)
{
    Spectrum whitened = cross * gaussian(settings.correlation_variance);
    for (int bin = 0; bin < 128; bin++) {
        const double power = (std::norm(cross[bin % 64]) + std::norm(cross[64 + bin % 64])) / 2;
        if (power > 0) {
            whitened[bin] /= 16 * std::sqrt(std::pow(settings.fat_zero, 2) + power);
        }
    }
    return synthesise(whitened, offset_basis(radius));
}

} // namespace reference
