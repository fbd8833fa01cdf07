#include <cmath>

#include "tests/stages/reference.h"

namespace reference
{
namespace
{

using Vector = std::array<double, 3>;
using Matrix = std::array<Vector, 3>;
using Places = std::vector<std::array<Point, 3>>;

/// Gauss-Jordan elimination; the matrices are positive definite, so it needs no pivoting.
Vector solve(Matrix a, Vector b)
{
    for (int pivot = 0; pivot < 3; pivot++) {
        for (int row = 0; row < 3; row++) {
            const double factor = row == pivot ? 0 : a[row][pivot] / a[pivot][pivot];
            for (int column = 0; column < 3; column++) {
                a[row][column] -= factor * a[pivot][column];
            }
            b[row] -= factor * b[pivot];
        }
    }
    return {b[0] / a[0][0], b[1] / a[1][1], b[2] / a[2][2]};
}

/// The strength of the carrier (-1)^(mx x + my y) in a colour's sampling pattern, over its mean.
double carrier(int colour, int mx, int my)
{
    double sum = 0;
    double samples = 0;
    for (int i = 0; i < 4; i++) {
        const int x = i % 2;
        const int y = i / 2;
        if (x + y == colour) { // RGGB; other phases only change a carrier's sign for all colours
            sum += std::cos(M_PI * (mx * x + my * y));
            samples++;
        }
    }
    return sum / samples;
}

/// Between two colours' copies of the scene on one carrier, once they are brought into register.
Matrix carrier_covariance(const Places &places, int mx, int my)
{
    Matrix result{};
    for (int j = 0; j < 3; j++) {
        for (int k = 0; k < 3; k++) {
            for (const auto &at : places) {
                result[j][k] += std::cos(M_PI * mx * (at[j].x - at[k].x)) *
                                std::cos(M_PI * my * (at[j].y - at[k].y));
            }
            result[j][k] *= carrier(j, mx, my) * carrier(k, mx, my) / double(places.size());
        }
    }
    return result;
}

/// Adds the model scene's covariance at a bin, as carrier number mx + 2 my delivers it.
void add_copy(Matrix &sum, const Matrix &on_carrier, int number, int bin, double saturation)
{
    const int kx = bin % 8;
    const int ky = bin / 8;
    const int mx = number % 2;
    const int my = number / 2;
    const double w = M_PI * std::hypot((kx + 0.5) / 8 - mx, (ky + 0.5) / 8 - my);
    const double luma = std::exp(-w * w / 7) / (w * w);
    for (int j = 0; j < 3; j++) {
        for (int k = 0; k < 3; k++) {
            const double chroma = j == k ? saturation / w / (j == 1 ? 3 : 1) : 0;
            sum[j][k] += on_carrier[j][k] * luma * (1 + chroma);
        }
    }
}

void set_gains(Mix &mix, int bin, const Vector &gains)
{
    for (int k = 0; k < 3; k++) {
        mix[k][bin] = mix[k][64 + bin] = gains[k];
    }
}

/// A flat field has only bin 0 and its copies in the corners.
Vector keep_flat(Vector gains, int colour, int bin)
{
    const bool is_corner = bin == 7 || bin == 56 || bin == 63;
    for (int k = 0; k < 3; k++) {
        if (bin == 0) {
            gains[k] = k == colour ? 1 : 0;
        } else if (is_corner && std::abs(carrier(k, bin % 8 / 7, bin / 56)) > 0.5) {
            gains[k] = 0;
        }
    }
    return gains;
}

} // namespace

MosaicFilters mosaic_filters(const Places &places)
{
    const std::array<Matrix, 4> carriers = {
        carrier_covariance(places, 0, 0), carrier_covariance(places, 1, 0),
        carrier_covariance(places, 0, 1), carrier_covariance(places, 1, 1)};
    const Mix zero = {zero_spectrum(), zero_spectrum(), zero_spectrum()};
    MosaicFilters filters = {{zero, zero, zero}, zero};
    const double noise = 0.03;
    for (int bin = 0; bin < 64; bin++) {
        Matrix scene{};
        add_copy(scene, carriers[0], 0, bin, 1.0 / 3);
        Matrix seen = scene;
        Matrix unwanted = {{{4 * noise, 0, 0}, {0, 2 * noise, 0}, {0, 0, 4 * noise}}};
        for (int number = 1; number < 4; number++) {
            add_copy(seen, carriers[number], number, bin, 1.0 / 3);
            add_copy(unwanted, carriers[number], number, bin, 30);
        }
        for (int k = 0; k < 3; k++) {
            set_gains(filters.colours[k], bin, keep_flat(solve(seen, scene[k]), k, bin));
        }
        const Vector best = solve(unwanted, {1, 1, 1});
        const double scale = std::sqrt(noise / (best[0] + best[1] + best[2]));
        set_gains(filters.luma, bin, {best[0] * scale, best[1] * scale, best[2] * scale});
    }
    return filters;
}

} // namespace reference
