// Tile disparities of scenes whose disparity is known.
#include <algorithm>
#include <cmath>

#include "tests/stages/photograph.h"
#include "tests/stages/runner.h"
#include "tests/support/paths.h"

namespace
{

/// A surface whose disparity is `disparity_px` in the reference view's first column.
Case surface(tp_sensor sensor, const std::vector<Point> &layout, double disparity_px, double slope)
{
    Random random(1);
    const Pattern pattern(random, 80, 1.5);
    Case inputs(157, 123, sensor, layout);
    inputs.type = TP_PIXEL_U8;
    inputs.expose([&](int c, int x, int y, int colour) {
        const double disparity = (disparity_px + slope * x) / (1 - slope * layout[c].x);
        return 140 - 20 * colour + random.real(-2, 2) +
               25 * pattern(x + layout[c].x * disparity, y + layout[c].y * disparity);
    });
    return inputs;
}

bool seen_whole_by_all(const Case &inputs, tp_tile tile, double disparity_px)
{
    return std::all_of(inputs.cameras.begin(), inputs.cameras.end(), [&](const Camera &camera) {
        const double x = 8 * tile.x + 4 - camera.u * disparity_px;
        const double y = 8 * tile.y + 4 - camera.v * disparity_px;
        return std::min({x, y, inputs.width - x, inputs.height - y}) >= 8;
    });
}

class Match : public support::BackendTest
{
protected:
    static std::vector<float> match(const Case &inputs, const tp_range *range = nullptr)
    {
        return Runner(GetParam().options, inputs).match(range);
    }

    static void expect_found(tp_sensor sensor, const std::vector<Point> &layout, float disparity_px)
    {
        const Case inputs = surface(sensor, layout, disparity_px, 0);
        const std::vector<tp_tile> tiles = inputs.listed_tiles();
        const tp_range given = {disparity_px - 7, disparity_px + 12};
        for (const tp_range *range : {&given, static_cast<const tp_range *>(nullptr)}) {
            const std::vector<float> found = match(inputs, range);
            std::vector<double> errors;
            for (size_t i = 0; i < tiles.size(); i++) {
                if (seen_whole_by_all(inputs, tiles[i], disparity_px)) {
                    errors.push_back(std::isnan(found[i]) ? INFINITY
                                                          : std::abs(found[i] - disparity_px));
                }
            }
            ASSERT_GT(errors.size(), 100U);
            std::sort(errors.begin(), errors.end());
            const double median = errors[errors.size() / 2];
            const double nearly_worst = errors[errors.size() * 99 / 100];
            std::printf("%zu x %s at %g px, range %s: median error %.4f px, 99%% within %.4f px\n",
                        layout.size(), tp_sensor_name(sensor), disparity_px,
                        range ? "given" : "found", median, nearly_worst);
            EXPECT_LE(median, 0.03);
            EXPECT_LE(nearly_worst, 0.15);
        }
    }

    static void expect_unmoved(const char *name, const Case &inputs, float gain, float offset)
    {
        Case changed = inputs;
        changed.type = TP_PIXEL_U16;
        for (Camera &camera : changed.cameras) {
            for (float &value : camera.frame) {
                value = gain * value + offset;
            }
        }
        const std::vector<float> before = match(inputs);
        const std::vector<float> after = match(changed);
        size_t matched = 0;
        size_t unmoved = 0;
        for (size_t i = 0; i < before.size(); i++) {
            matched += !std::isnan(before[i]) || !std::isnan(after[i]);
            unmoved += std::abs(after[i] - before[i]) < 0.005;
        }
        std::printf("%s, %s, times %g plus %g: %zu of %zu tiles move by under 0.005 px\n", name,
                    tp_sensor_name(inputs.sensor), gain, offset, unmoved, matched);
        EXPECT_GT(matched, before.size() / 2);
        EXPECT_GE(unmoved, 0.99 * matched);
    }
};

ON_BOTH_BACKENDS(Match);

TEST_P(Match, FindsAPairsShift)
{
    expect_found(TP_SENSOR_MONO, {{0, 0}, {1, 0}}, 11.3F);
    expect_found(TP_SENSOR_RGB, {{0, 0}, {1, 0}}, 0);
    expect_found(TP_SENSOR_BGGR, {{0, 0}, {1, 0}}, 5.6F);
}

TEST_P(Match, FindsANegativeShift)
{
    expect_found(TP_SENSOR_MONO, {{0, 0}, {1, 0}}, -6.75F);
}

TEST_P(Match, FollowsVerticalAndDiagonalBaselines)
{
    expect_found(TP_SENSOR_MONO, {{0, 0}, {0, 1}}, 9.4F);
    expect_found(TP_SENSOR_MONO, {{0, 0}, {0.8, -0.6}}, 7.2F);
    expect_found(TP_SENSOR_MONO, {{0, 0}, {-1, -1}}, -4.1F);
}

TEST_P(Match, UsesAnyNumberOfCameras)
{
    expect_found(TP_SENSOR_GRBG, quad_layout(), 13.45F);
    expect_found(TP_SENSOR_MONO, {{-2, 0}, {-1, 0}, {0, 0}, {1, 0}, {2, 0}}, 3.2F);
}

TEST_P(Match, GivesNaNForFlatImages)
{
    for (const tp_sensor sensor : {TP_SENSOR_MONO, TP_SENSOR_RGB, TP_SENSOR_RGGB}) {
        for (const double level : {0.0, 22000.0}) {
            Case inputs(77, 60, sensor, quad_layout());
            inputs.expose([&](int, int, int, int colour) { return level / (1 + colour); });
            const std::vector<float> found = match(inputs);
            EXPECT_EQ(
                std::count_if(found.begin(), found.end(), [](float d) { return !std::isnan(d); }),
                0)
                << tp_sensor_name(sensor) << " at level " << level;
        }
    }
}

TEST_P(Match, GivesNaNForUnrelatedNoise)
{
    Random random(1);
    Case inputs(300, 200, TP_SENSOR_MONO, {{0, 0}, {1, 0}});
    inputs.expose([&](int, int, int, int) { return random.real(90, 110); });
    const std::vector<float> found = match(inputs);
    EXPECT_GE(std::count_if(found.begin(), found.end(), [](float d) { return std::isnan(d); }),
              0.85 * found.size());
}

// On one strong colour, the aliases of a mosaic's colours do not cancel each other.
TEST_P(Match, HoldsOnASaturatedColour)
{
    for (const float disparity_px : {4.4F, 5.0F}) {
        Random random(1);
        const Pattern pattern(random, 80, 1.5);
        Case inputs(157, 123, TP_SENSOR_GRBG, {{0, 0}, {1, 0}});
        inputs.expose([&](int c, int x, int y, int colour) {
            return (colour == 0 ? 1 : 0.15) * (140 + 25 * pattern(x + c * disparity_px, y)) +
                   random.real(-0.5, 0.5);
        });
        std::vector<float> found = match(inputs);
        std::replace_if(
            found.begin(), found.end(), [](float d) { return std::isnan(d); }, 0);
        std::sort(found.begin(), found.end());
        std::printf("%g px is measured as %.3f px\n", disparity_px, found[found.size() / 2]);
        EXPECT_NEAR(found[found.size() / 2], disparity_px, 0.05);
    }
}

TEST_P(Match, IgnoresTheInputsScaleAndLevel)
{
    const Case mono = surface(TP_SENSOR_MONO, {{0, 0}, {1, 0}}, 2, 0.03);
    expect_unmoved("pair", mono, 256, 0);
    expect_unmoved("pair", mono, 1, 20000);
    expect_unmoved("quad", surface(TP_SENSOR_GBRG, quad_layout(), 2, 0.03), 256, 0);
}

TEST_P(Match, IgnoresAPhotographsScaleAndLevel)
{
    const std::string folder = "data/stereo/Motorcycle";
    SKIP_WITHOUT_DATA(folder);
    const std::array views = {Photograph(folder + "/im0.png"), Photograph(folder + "/im1.png")};
    for (const tp_sensor sensor : {TP_SENSOR_MONO, TP_SENSOR_RGB}) {
        Case inputs(views[0].width, views[0].height, sensor, {{0, 0}, {1, 0}});
        inputs.type = TP_PIXEL_U8;
        inputs.expose([&](int c, int x, int y, int colour) { return views[c].at(x, y, colour); });
        expect_unmoved("Motorcycle", inputs, 256, 0);
        if (sensor == TP_SENSOR_MONO) {
            expect_unmoved("Motorcycle", inputs, 1, 20000);
        }
    }
}

} // namespace
