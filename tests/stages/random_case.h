// Seeded jobs that between them use every feature of the four stages.
#ifndef TILEPROC_TESTS_STAGES_RANDOM_CASE_H
#define TILEPROC_TESTS_STAGES_RANDOM_CASE_H

#include <string>

#include "tests/stages/case.h"

/// Seeds 0 to 47 meet every sensor with 1, 2, 3, 4, 5, 9, 16 and some other number of cameras.
/// Frames are small, except from `first_long_seed` on: wide, tall and both, in turn.
Case random_case(unsigned seed);

constexpr unsigned first_long_seed = 1000;

/// From here on, the jobs most likely to have a fast path: 4 Bayer, 16 mono or 2 cameras in turn,
/// with every tile and pair, the default radius, and settings like the defaults.
constexpr unsigned first_usual_seed = 2000;

/// Random taps, [side][side], that sum to 1 and mostly lie in the middle.
std::vector<float> random_taps(Random &random, int side);

/// One line, for a failure's message.
std::string describe(const Case &job);

#endif
