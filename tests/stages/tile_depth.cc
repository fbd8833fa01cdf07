#include "tests/stages/tile_depth.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "tests/stages/runner.h"

TileDepth::TileDepth(const tp_options &options, const Case &inputs, double about_px,
                     bool keep_misalignment, double reach_px)
    : disparity_px(inputs.listed_tiles().size(), INFINITY), sigma_px(disparity_px),
      strength(disparity_px)
{
    const Runner runner(options, inputs);
    const tp_range range = {float(about_px - reach_px), float(about_px + reach_px)};
    tp_match_job job{};
    job.views = runner.job.views;
    job.range = &range;
    job.keep_misalignment = keep_misalignment;
    job.disparity_px = disparity_px.data();
    job.sigma_px = sigma_px.data();
    job.strength = strength.data();
    job.report = &report;
    tp_error error{};
    if (tp_match(runner.context(), &job, &error) != TP_OK) {
        throw std::runtime_error(error.message);
    }

    const std::vector<tp_tile> tiles = inputs.listed_tiles();
    for (size_t i = 0; i < tiles.size(); i++) {
        if (std::all_of(inputs.cameras.begin(), inputs.cameras.end(), [&](const Camera &camera) {
                const double x = 8 * tiles[i].x + 4 - camera.u * about_px;
                const double y = 8 * tiles[i].y + 4 - camera.v * about_px;
                return std::min({x, y, inputs.width - x, inputs.height - y}) >= 16;
            })) {
            interior.push_back(i);
        }
    }
}

double TileDepth::rms_error(double truth_px) const
{
    double squares = 0;
    for (const size_t tile : interior) {
        squares += std::pow(disparity_px[tile] - truth_px, 2);
    }
    return std::sqrt(squares / interior.size());
}
