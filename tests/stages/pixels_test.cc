// Disparity per pixel and the tiles' layers, on scenes whose truth is a formula.
#include <algorithm>
#include <cmath>

#include "tests/stages/runner.h"

namespace
{

/// Random values on a lattice two pixels apart, smoothly interpolated: about 0 +- 1.
double grain(double x, double y, unsigned seed)
{
    const auto node = [seed](double i, double j) {
        unsigned hash = unsigned(int(i)) * 0x9e3779b1U + unsigned(int(j)) * 0x85ebca6bU + seed;
        hash = (hash ^ hash >> 15) * 0x2c1b3c6dU;
        hash = (hash ^ hash >> 12) * 0x297a2d39U;
        return (hash >> 8) / 8388608.0 - 1;
    };
    double sum = 0;
    for (const double pitch : {2.3, 7.1}) {
        const double i = std::floor(x / pitch);
        const double j = std::floor(y / pitch);
        const auto ease = [](double t) { return t * t * (3 - 2 * t); };
        const double s = ease(x / pitch - i);
        const double t = ease(y / pitch - j);
        sum += (1 - t) * ((1 - s) * node(i, j) + s * node(i + 1, j)) +
               t * ((1 - s) * node(i, j + 1) + s * node(i + 1, j + 1));
    }
    return sum;
}

/// A box in front of a wall that slants from top to bottom.
struct BoxScene {
    int width = 203, height = 150;
    double wall_px = 4, wall_slope = 0.02, box_px = 16;
    double left = 68, right = 140, top = 44, bottom = 108;

    bool in_box(double x, double y) const
    {
        return x >= left && x < right && y >= top && y < bottom;
    }

    double truth_px(int x, int y) const
    {
        return in_box(x + 0.5, y + 0.5) ? box_px : wall_px + wall_slope * (y + 0.5);
    }

    bool sees(Point camera, int x, int y) const
    {
        const double d = truth_px(x, y);
        const double at_x = x + 0.5 - camera.x * d;
        const double at_y = y + 0.5 - camera.y * d;
        return at_x > 0 && at_x < width && at_y > 0 && at_y < height &&
               (d == box_px || !in_box(at_x + camera.x * box_px, at_y + camera.y * box_px));
    }

    Case photograph(tp_sensor sensor, const std::vector<Point> &layout) const
    {
        Random random(1);
        Case inputs(width, height, sensor, layout);
        inputs.type = TP_PIXEL_U8;
        inputs.expose([&](int c, int column, int row, int colour) {
            const auto [u, v] = layout[c];
            const double x = column + 0.5;
            const double y = row + 0.5;
            const double d = (wall_px + wall_slope * y) / (1 - wall_slope * v);
            const double light = in_box(x + u * box_px, y + v * box_px)
                                     ? 160 + 20 * grain(x + u * box_px, y + v * box_px, 1)
                                     : 90 + 20 * grain(x + u * d, y + v * d, 2);
            return light - 10 * colour + random.real(-1.5, 1.5);
        });
        return inputs;
    }
};

struct Depth {
    std::vector<float> pixels, confidence, tiles, foreground, background;
    tp_match_report report;

    Depth(const tp_options &options, const Case &inputs, const tp_range *range = nullptr)
        : pixels(size_t(inputs.width) * inputs.height, INFINITY), confidence(pixels),
          tiles(size_t(inputs.tiles_x()) * inputs.tiles_y(), INFINITY), foreground(tiles),
          background(tiles), report()
    {
        const Runner runner(options, inputs);
        tp_match_job job{};
        job.views = runner.job.views;
        job.range = range;
        job.disparity_px = tiles.data();
        job.foreground_px = foreground.data();
        job.background_px = background.data();
        job.pixel_disparity_px = pixels.data();
        job.pixel_confidence = confidence.data();
        job.report = &report;
        tp_error error{};
        EXPECT_EQ(tp_match(runner.context(), &job, &error), TP_OK) << error.message;
        for (size_t i = 0; i < pixels.size(); i++) {
            const bool is_consistent =
                std::isnan(pixels[i])
                    ? confidence[i] == 0
                    : std::isfinite(pixels[i]) && confidence[i] > 0 && confidence[i] <= 1;
            if (!is_consistent) {
                ADD_FAILURE() << "pixel " << i << " is " << pixels[i] << " at " << confidence[i];
                break;
            }
        }
    }

    /// Of the pixels that `counts`, the share for which `holds`.
    template <typename Counts, typename Holds>
    double share(int width, Counts counts, Holds holds) const
    {
        double counted = 0;
        double held = 0;
        for (int i = 0; i < int(pixels.size()); i++) {
            if (counts(i % width, i / width)) {
                counted++;
                held += holds(i % width, i / width, pixels[i]);
            }
        }
        return held / counted;
    }

    double share_further_than(double tolerance_px, double truth_px) const
    {
        return share(
            1, [](int, int) { return true; },
            [&](int, int, float d) { return std::abs(d - truth_px) > tolerance_px; });
    }
};

const std::vector<Point> pair_layout = {{0, 0}, {1, 0}};

class Pixels : public support::BackendTest
{
protected:
    static void expect_box(const BoxScene &scene, tp_sensor sensor,
                           const std::vector<Point> &layout)
    {
        const Depth depth(GetParam().options, scene.photograph(sensor, layout));
        const double right = depth.share(
            scene.width,
            [&](int x, int y) {
                return std::all_of(layout.begin(), layout.end(),
                                   [&](Point camera) { return scene.sees(camera, x, y); });
            },
            [&](int x, int y, float d) { return std::abs(d - scene.truth_px(x, y)) < 0.5; });
        std::printf("%zu x %s: %.1f%% within 0.5 px\n", layout.size(), tp_sensor_name(sensor),
                    100 * right);
        EXPECT_GE(right, 0.96);
    }
};

ON_BOTH_BACKENDS(Pixels);

TEST_P(Pixels, FollowEdgesAndSlantsInAnyLayout)
{
    expect_box({}, TP_SENSOR_MONO, pair_layout);
    expect_box({}, TP_SENSOR_RGB, {{0, 0}, {0, -1}});
    expect_box({}, TP_SENSOR_MONO, {{0.8, -0.6}, {0, 0}});
    expect_box({}, TP_SENSOR_GRBG, quad_layout());
    expect_box({}, TP_SENSOR_MONO, {{-1, 0}, {-0.5, 0}, {0, 0}, {0.5, 0}, {1, 0}});
    expect_box({}, TP_SENSOR_MONO, {{0, -0.6}, {0.5, 0.3}, {-0.5, 0.3}});
}

TEST_P(Pixels, MayBeNegative)
{
    BoxScene scene;
    scene.wall_px = -15;
    scene.box_px = -3;
    expect_box(scene, TP_SENSOR_MONO, pair_layout);
}

TEST_P(Pixels, HiddenFromOneOfAPairAreUnknown)
{
    const BoxScene scene;
    const Depth depth(GetParam().options, scene.photograph(TP_SENSOR_MONO, pair_layout));
    EXPECT_GE(depth.share(
                  scene.width, [&](int x, int y) { return !scene.sees(pair_layout[1], x, y); },
                  [&](int x, int y, float d) { return !(std::abs(d - scene.truth_px(x, y)) > 1); }),
              0.9);
    EXPECT_TRUE(std::isnan(depth.pixels[75 * scene.width + 63]));
}

TEST_P(Pixels, HiddenFromSomeCamerasAreMeasuredByTheRest)
{
    const BoxScene scene;
    const std::vector<Point> layout = {{0, 0}, {1, 0}, {-1, 0}};
    const Depth depth(GetParam().options, scene.photograph(TP_SENSOR_MONO, layout));
    EXPECT_GE(depth.share(
                  scene.width,
                  [&](int x, int y) {
                      return !scene.sees(layout[1], x, y) || !scene.sees(layout[2], x, y);
                  },
                  [&](int x, int y, float d) { return std::abs(d - scene.truth_px(x, y)) < 1; }),
              0.8);
}

TEST_P(Pixels, OfAReducedSearchKeepAThinPole)
{
    const BoxScene scene = {1100, 700, 10, 0.02, 120, 500, 508, 100, 600};
    const tp_range range = {0, 128};
    const Depth depth(GetParam().options, scene.photograph(TP_SENSOR_MONO, pair_layout), &range);
    const auto is_near = [&](double tolerance_px) {
        return [&scene, tolerance_px](int x, int y, float d) {
            return std::abs(d - scene.truth_px(x, y)) < tolerance_px;
        };
    };
    EXPECT_GE(depth.share(
                  scene.width, [&](int x, int y) { return scene.in_box(x, y); }, is_near(1)),
              0.7);
    EXPECT_GE(depth.share(
                  scene.width, [&](int x, int y) { return scene.sees(pair_layout[1], x, y); },
                  is_near(0.15)),
              0.95);
}

TEST_P(Pixels, GiveATileOnAnEdgeTwoLayers)
{
    const BoxScene scene;
    const Case inputs = scene.photograph(TP_SENSOR_MONO, pair_layout);
    const Depth depth(GetParam().options, inputs);
    for (int x = 10; x < 16; x++) {
        const int on_edge = 5 * inputs.tiles_x() + x;
        EXPECT_NEAR(depth.foreground[on_edge], scene.box_px, 0.5) << x;
        EXPECT_NEAR(depth.background[on_edge], scene.truth_px(8 * x, 41), 0.5) << x;
        for (const int y : {2, 9}) {
            const int inside = y * inputs.tiles_x() + x;
            EXPECT_NEAR(depth.tiles[inside], scene.truth_px(8 * x + 4, 8 * y + 4), 0.1);
            EXPECT_TRUE(std::isnan(depth.foreground[inside]) &&
                        std::isnan(depth.background[inside]));
        }
    }
}

TEST_P(Pixels, OutsideAGivenRangeAreUnknown)
{
    const BoxScene scene;
    const Case inputs = scene.photograph(TP_SENSOR_MONO, pair_layout);
    const tp_range beyond = {30, 50};
    const Depth missed(GetParam().options, inputs, &beyond);
    EXPECT_GE(missed.report.outside_share, 0.5);
    EXPECT_EQ(missed.share_further_than(-1, 0), 0);

    const tp_range wall = {0, 10};
    const Depth partly(GetParam().options, inputs, &wall);
    EXPECT_NEAR(partly.report.outside_share, 0.15, 0.05);
    EXPECT_GE(partly.share(
                  scene.width, [&](int x, int y) { return scene.in_box(x, y); },
                  [](int, int, float d) { return std::isnan(d); }),
              0.9);
    EXPECT_NEAR(partly.pixels[20 * scene.width + 100], scene.truth_px(100, 20), 0.2);
}

TEST_P(Pixels, OfABlankWallOrARepeatingPatternAreRightOrUnknown)
{
    const tp_range range = {0, 40};
    const double truth_px = 17.3;
    for (const double amplitude : {0.0, 40.0}) {
        Random random(1);
        Case inputs(300, 120, TP_SENSOR_MONO, pair_layout);
        inputs.expose([&](int c, int x, int y, int) {
            return 120 +
                   amplitude * std::sin((x + c * truth_px) * 2 * M_PI / 11) * std::cos(y / 3.0) +
                   random.real(-3, 3);
        });
        for (const tp_range *searched : {&range, static_cast<const tp_range *>(nullptr)}) {
            const Depth depth(GetParam().options, inputs, searched);
            EXPECT_LE(depth.share_further_than(1, truth_px), 0.02)
                << "amplitude " << amplitude << (searched ? ", range given" : "");
        }
    }
}

TEST_P(Pixels, AreAllWrittenOnTheSmallestFrames)
{
    for (const int width : {16, 17, 33}) {
        const BoxScene scene = {width, 16, 1, 0, 1, 0, 0, 0, 0};
        const Depth depth(GetParam().options, scene.photograph(TP_SENSOR_RGB, pair_layout));
        EXPECT_NEAR(depth.pixels[8 * width + 8], 1, 0.2);
    }
}

// Each count of vectors has code of its own, and the width leaves every row a part of one.
TEST_P(Pixels, DoNotDependOnHowTheLabelsFillVectors)
{
    const tp_options baseline = {TP_BACKEND_CPU, 0, 1, "baseline", nullptr};
    const BoxScene scene = {229, 16, 4, 0, 4, 0, 0, 0, 0};
    const Case inputs = scene.photograph(TP_SENSOR_MONO, pair_layout);
    for (const float reach_px : {5.0f, 30.0f, 40.0f, 64.0f, 90.0f, 120.0f, 170.0f, 220.0f}) {
        const tp_range range = {-reach_px, reach_px};
        const Depth ours(GetParam().options, inputs, &range);
        EXPECT_EQ(ours.confidence, Depth(baseline, inputs, &range).confidence) << reach_px;
        EXPECT_GE(ours.share(
                      scene.width, [](int x, int) { return x >= 8; },
                      [](int, int, float d) { return std::abs(d - 4) < 0.5; }),
                  0.98)
            << reach_px;
    }
}

TEST_P(Pixels, DoNotDependOnTheLastCall)
{
    const Case inputs = BoxScene().photograph(TP_SENSOR_MONO, pair_layout);
    const Runner runner(GetParam().options, inputs);
    const auto confidence_in = [&](tp_range range) {
        std::vector<float> confidence(size_t(inputs.width) * inputs.height);
        tp_match_job job{};
        job.views = runner.job.views;
        job.range = &range;
        job.pixel_confidence = confidence.data();
        EXPECT_EQ(tp_match(runner.context(), &job, nullptr), TP_OK);
        return confidence;
    };
    const std::vector<float> first = confidence_in({0, 20});
    EXPECT_NE(confidence_in({-30, 60}), first);
    EXPECT_EQ(confidence_in({0, 20}), first);
}

class PixelsAgree : public support::BackendTest
{
};

ON_EVERY_BACKEND(PixelsAgree);

TEST_P(PixelsAgree, WithAnotherBackEnd)
{
    const tp_options baseline = {TP_BACKEND_CPU, 0, 1, "baseline", nullptr};
    const BoxScene scene;
    for (const Case &inputs : {scene.photograph(TP_SENSOR_MONO, pair_layout),
                               scene.photograph(TP_SENSOR_RGGB, quad_layout())}) {
        const std::vector<float> theirs = Depth(baseline, inputs).pixels;
        const Depth ours(GetParam().options, inputs);
        const auto other = [&](int x, int y) { return theirs[y * scene.width + x]; };
        const double agreeing = ours.share(
            scene.width,
            [&](int x, int y) {
                return !std::isnan(other(x, y) + ours.pixels[y * scene.width + x]);
            },
            [&](int x, int y, float d) { return std::abs(d - other(x, y)) <= 0.01; });
        std::printf("%.2f%% of the pixels agree within 0.01 px\n", 100 * agreeing);
        EXPECT_GE(agreeing, 0.99);
    }
}

} // namespace
