#include <algorithm>
#include <cmath>
#include <numeric>

#include "tests/stages/reference.h"

namespace reference
{
namespace
{

constexpr double weight_floor = 1e-4;
constexpr double unseen_factor = 1e-9;
constexpr double tie_margin = 1e-4; ///< Relative; ranks closer than this may swap in float32.
constexpr double negligible = 1e-3; ///< A swap that moves a weight by less does not matter.

/// What one camera says of one pixel.
struct Sample {
    Point position;
    std::array<double, 3> colour; ///< Mono leaves two zeros.
    double visibility;
};

/// Smooths a colour plane, and makes its shot noise the same at every level.
Square level_noise(const Square &plane, bool green, double shot_floor)
{
    using Taps = std::array<double, 9>;
    const Taps taps = green ? Taps{0, 2, 0, 2, 8, 2, 0, 2, 0} : Taps{1, 2, 1, 2, 4, 2, 1, 2, 1};
    Square result = plane;
    for (int y = 1; y < 15; y++) {
        for (int x = 1; x < 15; x++) {
            result[16 * y + x] = 0;
            for (int i = 0; i < 9; i++) {
                result[16 * y + x] += taps[i] / 16 * plane[16 * (y + i / 3 - 1) + x + i % 3 - 1];
            }
        }
    }
    for (double &value : result) {
        value /= std::sqrt(std::max(value, shot_floor));
    }
    return result;
}

double distance(const Sample &a, const Sample &b, const tp_settings &settings)
{
    double sum = 0;
    for (int k = 0; k < 3; k++) {
        sum += settings.texture_weights[k] * std::pow(a.colour[k] - b.colour[k], 2);
    }
    return sum / (2 * std::pow(settings.diff_sigma, 2));
}

std::valarray<double> count_votes(const std::vector<Sample> &samples, const tp_settings &settings)
{
    std::valarray<double> votes(samples.size());
    for (size_t a = 0; a < samples.size(); a++) {
        for (size_t b = 0; b < a; b++) {
            const double apart2 = std::pow(samples[a].position.x - samples[b].position.x, 2) +
                                  std::pow(samples[a].position.y - samples[b].position.y, 2);
            const double baseline2 = std::max(apart2 / std::pow(settings.unit_baseline, 2), 0.01);
            const double vote =
                std::exp(-distance(samples[a], samples[b], settings) / baseline2) + weight_floor;
            votes[a] += vote * samples[a].visibility;
            votes[b] += vote * samples[b].visibility;
        }
    }
    return votes;
}

/// The two cameras with most votes, blended; nothing if rounding could choose another.
std::optional<Sample> find_anchor(const std::vector<Sample> &samples, const tp_settings &settings)
{
    if (samples.size() == 1) {
        return samples[0];
    }
    const std::valarray<double> votes = count_votes(samples, settings);
    std::vector<size_t> rank(samples.size());
    std::iota(rank.begin(), rank.end(), 0);
    std::sort(rank.begin(), rank.end(), [&](size_t a, size_t b) { return votes[a] > votes[b]; });

    const Sample &second = samples[rank[1]];
    const double share = votes[rank[1]] / (votes[rank[0]] + votes[rank[1]]);
    for (size_t i = 2; i < rank.size() && votes[rank[i]] > votes[rank[1]] * (1 - tie_margin); i++) {
        if (share * std::sqrt(distance(second, samples[rank[i]], settings)) > negligible) {
            return std::nullopt;
        }
    }
    Sample anchor = samples[rank[0]];
    for (int k = 0; k < 3; k++) {
        anchor.colour[k] += share * (second.colour[k] - anchor.colour[k]);
    }
    return anchor;
}

/// Leaves NaN if rounding could choose another camera as the worst.
void remove_dust(std::valarray<double> &weights)
{
    const size_t worst_camera =
        std::min_element(std::begin(weights), std::end(weights)) - std::begin(weights);
    const double others = weights.size() - 1.0;
    const double worst = weights[worst_camera];
    const double rest = (weights.sum() - worst) / others;
    const auto tied = std::count_if(std::begin(weights), std::end(weights),
                                    [&](double w) { return w < worst * (1 + tie_margin); });
    if (tied > 1 && worst * (1 - worst / rest) > negligible * weights.sum()) {
        weights = NAN;
        return;
    }
    weights *= 1 + worst * (rest - worst) / (rest * rest * others);
    weights[worst_camera] = worst * worst / rest;
}

std::valarray<double> weigh(const std::vector<Sample> &samples, const tp_settings &settings)
{
    std::valarray<double> weights(NAN, samples.size());
    const std::optional<Sample> anchor = find_anchor(samples, settings);
    if (!anchor) {
        return weights;
    }
    for (size_t c = 0; c < samples.size(); c++) {
        weights[c] = (std::exp(-distance(samples[c], *anchor, settings)) + weight_floor) *
                     samples[c].visibility;
    }
    if (settings.remove_dust && samples.size() > 1) {
        remove_dust(weights);
    }
    return weights;
}

} // namespace

Fused fuse(const std::vector<CameraTile> &cameras, const tp_settings &settings)
{
    const size_t colours = cameras[0].colours.size();
    std::vector<std::vector<Sample>> samples(256);
    for (CameraTile camera : cameras) {
        for (size_t k = 0; colours == 3 && k < 3; k++) {
            camera.colours[k] = level_noise(camera.colours[k], k == 1, settings.shot_floor);
        }
        camera.colours.resize(3, Square(256));
        for (int i = 0; i < 256; i++) {
            samples[i].push_back(
                {camera.position,
                 {camera.colours[0][i], camera.colours[1][i], camera.colours[2][i]},
                 camera.sees[i] ? 1 : unseen_factor});
        }
    }
    Fused fused{std::vector(colours + 1, Square(256)), std::vector(cameras.size(), Square(256))};
    for (int i = 0; i < 256; i++) {
        const std::valarray<double> weights = weigh(samples[i], settings);
        const double total = weights.sum();
        fused.texture[colours][i] = total / cameras.size();
        for (size_t c = 0; c < cameras.size(); c++) {
            fused.weights[c][i] = weights[c] / total;
            for (size_t k = 0; k < colours; k++) {
                fused.texture[k][i] += weights[c] / total * cameras[c].colours[k][i];
            }
        }
    }
    return fused;
}

} // namespace reference
