// Mosaics, levels, noise and repeatability.
#include <cmath>
#include <numeric>

#include <gtest/gtest.h>
#include <omp.h>

#include "tests/scenes/rendered.h"
#include "tests/support/compare.h"

namespace
{

Rendered flat(const std::string &members, const std::string &colour)
{
    return Rendered::describe(R"("width": 301, "height": 203, "positions": [[0, 0], [1, 0]], )" +
                              members + R"(, "surfaces": [{"disparity": 3, "draw": [{"fill": )" +
                              colour + "}]}]");
}

double mean_product(const Plane &a, const Plane &b, double level)
{
    double sum = 0;
    for (size_t i = 0; i < a.values.size(); i++) {
        sum += (a.values[i] - level) * (b.values[i] - level);
    }
    return sum / static_cast<double>(a.values.size());
}

TEST(Sensor, BayerPhasesSampleTheRgbImage)
{
    const std::string members = R"("pixels": "u16", "lens": {"centre_blur": [0.4, 0.5, 0.9],
        "lateral_colour": [1, 0, -1]}, "sensor": )";
    const Rendered rgb = flat(members + R"("RGB")", R"("#e08040")");
    const Plane colours[] = {rgb.camera(1, 0), rgb.camera(1, 1), rgb.camera(1, 2)};
    for (const std::string phase : {"RGGB", "GRBG", "GBRG", "BGGR"}) {
        std::string sensor = members;
        const Plane mosaic = flat(sensor.append('"' + phase + '"'), R"("#e08040")").camera(1);
        std::vector<double> expected;
        for (int y = 0; y < mosaic.height; y++) {
            for (int x = 0; x < mosaic.width; x++) {
                expected.push_back(
                    colours[std::string("RGB").find(phase[y % 2 * 2 + x % 2])].at(x, y));
            }
        }
        EXPECT_EQ(support::relative_l2(mosaic.values, expected), 0) << phase;
    }
}

TEST(Sensor, MapsLinearLightOntoItsCounts)
{
    const Rendered rgb = flat(R"("sensor": "rgb", "pixels": "u16", "grain": 0)", R"("#ff8000")");
    EXPECT_EQ(rgb.camera(0, 0).at(7, 9), 65535);
    EXPECT_NEAR(rgb.camera(0, 1).at(7, 9), 0.21586 * 65535, 1);
    EXPECT_EQ(rgb.camera(0, 2).at(7, 9), 0);
    EXPECT_EQ(flat(R"("grain": 0)", R"("#00ff00")").camera(0).at(7, 9), 182);
    const std::string thermal = R"("pixels": "u16", "black": 21900, "white": 22100, "grain": 0)";
    EXPECT_EQ(flat(thermal, "0.25").camera(1).at(300, 202), 21950);
}

TEST(Sensor, SaturatesWithoutWrapping)
{
    for (const double value :
         flat(R"("grain": 0, "read_noise": 5)", "1").camera(0, 0, {1, 1}).values) {
        ASSERT_GT(value, 220);
    }
    for (const double value :
         flat(R"("grain": 0, "read_noise": 5)", "0").camera(0, 0, {1, 1}).values) {
        ASSERT_LT(value, 35);
    }
}

TEST(Sensor, NoiseHasTheStatedVarianceAndIsIndependent)
{
    const Rendered scene = flat(R"("pixels": "float", "black": 100, "white": 1100, "grain": 0,
                                   "read_noise": 10, "shot_noise": 0.5)",
                                "0.6");
    const double level = 700, variance = 10 * 10 + 0.5 * 600;
    const Plane view = scene.camera(0, 0, {1, 1}), doubled = scene.camera(0, 0, {2, 1});
    EXPECT_NEAR(std::accumulate(view.values.begin(), view.values.end(), 0.0) / (301 * 203), level,
                0.3);
    EXPECT_NEAR(mean_product(view, view, level) / variance, 1, 0.02);
    EXPECT_NEAR(mean_product(doubled, doubled, level) / variance, 4, 0.08);
    EXPECT_NEAR(mean_product(view, scene.camera(1, 0, {1, 1}), level) / variance, 0, 0.02);
    EXPECT_NEAR(mean_product(view, scene.camera(0, 0, {1, 2}), level) / variance, 0, 0.02);
}

TEST(Sensor, GrainHasTheStatedContrast)
{
    const Plane view = flat(R"("pixels": "float", "grain": 0.2)", "0.5").camera(0);
    EXPECT_NEAR(std::sqrt(mean_product(view, view, 0.5)) / 0.5, 0.2, 0.01);
}

TEST(Rendering, DoesNotDependOnTheNumberOfThreads)
{
    const auto render = [](int threads) {
        const int before = omp_get_max_threads();
        omp_set_num_threads(threads);
        const Rendered scene("quad", {0.1, 0, 0});
        const Kernels kernels(scene.get(), 3);
        const int taps = kernels.rows * kernels.columns * 3 * kernels.side * kernels.side;
        std::vector<std::vector<double>> all = {scene.camera(3, 0, {1, 7}).values,
                                                scene.ideal(2).values,
                                                scene.truth().visible.values,
                                                {kernels.taps, kernels.taps + taps}};
        omp_set_num_threads(before);
        return all;
    };
    EXPECT_TRUE(render(1) == render(3));
}

} // namespace
