// Comparisons that NaN cannot pass.
#ifndef TILEPROC_TESTS_SUPPORT_COMPARE_H
#define TILEPROC_TESTS_SUPPORT_COMPARE_H

#include <cmath>
#include <cstddef>
#include <limits>

namespace support
{

/// |actual - expected| / |expected| of two arrays, for EXPECT_LE. It is infinite if they are empty,
/// differ in length or hold a value that is not finite, and 0 if both are all zeros.
template <typename Actual, typename Expected>
double relative_l2(const Actual &actual, const Expected &expected)
{
    constexpr double failed = std::numeric_limits<double>::infinity();
    if (actual.empty() || actual.size() != expected.size()) {
        return failed;
    }
    double error = 0;
    double norm = 0;
    for (size_t i = 0; i < actual.size(); i++) {
        const double wanted = expected[i];
        error += (actual[i] - wanted) * (actual[i] - wanted);
        norm += wanted * wanted;
    }
    if (!std::isfinite(error)) {
        return failed;
    }
    return error == 0 ? 0 : std::sqrt(error / norm);
}

} // namespace support

#endif
