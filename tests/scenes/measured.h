// What the library makes of a rendered scene, and how far that is from the truth.
#ifndef TESTS_SCENES_MEASURED_H
#define TESTS_SCENES_MEASURED_H

#include <ostream>

#include "tests/scenes/rendered.h"
#include "tests/support/backends.h"
#include "tileproc/tileproc.h"

// A tile is scored if its whole window holds one surface that every camera sees, and a pixel if
// every camera sees it.
struct Errors {
    double tile_rms_px;       // Of those that are not bad.
    double bad_tiles_percent; // Unknown, or off by more than 0.5 px.
    double pixel_median_px;
    double wrong_pixels_percent; // Off by more than 1 px.
    double holes_percent;        // Unknown, though every camera sees 12 px to each side of them.
    // Over the scored tiles, relative to the true image's step from one pixel to the next.
    double texture_rms;
    double misalignment_px; // The largest term of the alignment that was measured.
};

std::ostream &operator<<(std::ostream &out, const Errors &errors);

// Matches, balances the cameras, and fuses the texture. Throws the library's message on failure.
class Measured
{
public:
    Measured(const Rendered &scene, tp_options options);

    Errors errors() const;
    Errors errors(const Truth &truth) const;

    tp_settings settings{};
    tp_match_report report{};
    std::vector<float> tile_disparity_px, pixel_disparity_px, texture;

private:
    void score_tiles(const Truth &truth, Errors &errors) const;
    void score_pixels(const Truth &truth, Errors &errors) const;

    Rendered scene_;
};

#endif
