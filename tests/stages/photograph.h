// An RGB picture from the folder of reference data.
#ifndef TILEPROC_TESTS_STAGES_PHOTOGRAPH_H
#define TILEPROC_TESTS_STAGES_PHOTOGRAPH_H

#include <string>
#include <vector>

#include "tests/stages/case.h"

struct Photograph {
    explicit Photograph(const std::string &relative_path);

    /// Mirrored beyond the edges.
    float at(int x, int y, int colour) const;

    /// Moves one colour right and down by under a pixel, with a 12-tap Lanczos filter.
    void displace(int colour, Point by);

    int width, height;
    std::vector<float> samples; ///< [y][x][colour]
};

#endif
