// The four stages in float64, written from their definitions as plain sums. It shares no code with
// the library, and makes no use of the folds and symmetries that the library relies on.
#ifndef TILEPROC_TESTS_STAGES_REFERENCE_H
#define TILEPROC_TESTS_STAGES_REFERENCE_H

#include <array>
#include <complex>
#include <valarray>
#include <vector>

#include "tests/stages/case.h"

namespace reference
{

/// The windowed DFT, [+ky, -ky][ky][kx].
using Spectrum = std::valarray<std::complex<double>>;

/// A square of values, row by row.
using Square = std::valarray<double>;

/* reference_transform.cc */

Spectrum zero_spectrum();
Spectrum from_quadrants(const float *quadrants);
Square to_quadrants(const Spectrum &spectrum);

/// Of 16x16 pixels whose first lies `shift` past where a centred window's first would.
Spectrum transform(const Square &pixels, Point shift);

/// 16x16 pixels, with the window removed.
Square invert(const Spectrum &spectrum);

/// The window that analysis and synthesis apply together, at pixel n of an axis.
double window_squared(int n);

Spectrum kernel_spectrum(const std::vector<float> &taps, int side);
Spectrum gaussian(double variance);

Square correlate(const Spectrum &cross, const tp_settings &settings, int radius);

/* reference_mosaic.cc */

/// Gains on the red, green and blue spectra of a mosaic.
using Mix = std::array<Spectrum, 3>;

struct MosaicFilters {
    std::array<Mix, 3> colours;
    Mix luma;
};

/// From a sample of tiles, each with the places where its red, green and blue are read.
MosaicFilters mosaic_filters(const std::vector<std::array<Point, 3>> &places);

/* reference_texture.cc */

struct CameraTile {
    Point position;
    std::vector<Square> colours; ///< From invert().
    std::array<bool, 256> sees;
};

/// Planes with the window removed. They are NaN at the few pixels where two cameras tie for a rank
/// so closely that rounding decides the result.
struct Fused {
    std::vector<Square> texture; ///< Colours, then alpha.
    std::vector<Square> weights;
};

Fused fuse(const std::vector<CameraTile> &cameras, const tp_settings &settings);

/* reference_job.cc */

using Outputs = std::array<std::vector<double>, TP_OUTPUT_COUNT>;

/// Every output, laid out as the library's. The case must have settings.
Outputs process(const Case &job);

/// Whether rounding could change a tile's kernel node, or which of its pixels lie in the frame.
bool has_rounding_tie(const Case &job);

} // namespace reference

#endif
