// The checks of the depth workloads pass the truth, and each of them can fail.
#include <cmath>
#include <functional>
#include <string>
#include <vector>

#include <gtest/gtest.h>

extern "C" {
#include "app/bench/depth_checks.h"
}

namespace
{

constexpr int width = 1000;
using Row = std::vector<float>;
using Fault = std::function<void(Row &disparity, Row &weight, Row &sigma)>;

// A pole before a wall.
std::string verdict(bool is_per_pixel, const Fault &fault)
{
    Row truth(width, 10), weight(width, 0.5), sigma(width, 0.01);
    std::fill_n(&truth[500], 12, 160);
    Row disparity = truth;
    fault(disparity, weight, sigma);
    value_map maps[] = {{width, 1, disparity.data()},
                        {width, 1, weight.data()},
                        {width, 1, sigma.data()},
                        {width, 1, truth.data()}};
    bench_result result{};
    EXPECT_EQ(is_per_pixel
                  ? bench_check_pixels(&maps[0], &maps[1], &maps[3], 1, true, &result, nullptr)
                  : bench_check_tiles(&maps[0], &maps[2], &maps[1], &maps[3], 1, &result, nullptr),
              TP_OK);
    const bench_check *failed = bench_failed_check(&result);
    return failed ? failed->name : "passed";
}

TEST(DepthChecks, CatchHolesAndABias)
{
    const Fault holes = [](Row &disparity, Row &weight, Row &) {
        std::fill_n(disparity.begin(), 150, NAN);
        std::fill_n(weight.begin(), 150, 0);
    };
    const Fault bias = [](Row &disparity, Row &, Row &) {
        for (float &value : disparity) {
            value += 0.2F;
        }
    };
    for (const bool is_per_pixel : {false, true}) {
        EXPECT_EQ(verdict(is_per_pixel, [](Row &, Row &, Row &) {}), "passed");
        EXPECT_EQ(verdict(is_per_pixel, holes), "disparity_bad_1.0_percent");
        EXPECT_EQ(verdict(is_per_pixel, bias), "disparity_median_error_px");
    }
}

TEST(DepthChecks, CatchALostPoleAndOneUnwrittenValue)
{
    EXPECT_EQ(verdict(true, [](Row &disparity, Row &, Row &) { disparity.assign(width, 10); }),
              "pole_found_percent");
    const Fault weightless = [](Row &, Row &weight, Row &) { weight[7] = NAN; };
    EXPECT_EQ(verdict(true, weightless), "confidence_invalid_values");
    EXPECT_EQ(verdict(false, weightless), "strength_invalid_values");
    EXPECT_EQ(verdict(false, [](Row &, Row &, Row &sigma) { sigma[7] = NAN; }),
              "sigma_invalid_values");
}

} // namespace
