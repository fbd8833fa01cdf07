// What tp_match() says of a case's tiles.
#ifndef TILEPROC_TESTS_STAGES_TILE_DEPTH_H
#define TILEPROC_TESTS_STAGES_TILE_DEPTH_H

#include <vector>

#include "tests/stages/case.h"

struct TileDepth {
    /// Searches `reach_px` either side of `about_px`. A failed call throws.
    TileDepth(const tp_options &options, const Case &inputs, double about_px,
              bool keep_misalignment = false, double reach_px = 6);

    std::vector<float> disparity_px, sigma_px, strength;
    tp_match_report report{};

    /// The tiles whose windows lie well inside every camera's frame.
    std::vector<size_t> interior;

    /// Over the interior; NaN if any tile there is unknown.
    double rms_error(double truth_px) const;
};

#endif
