// What descriptions draw, what they may not say, and the built-in ones.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>

#include <gmock/gmock.h>

#include "tests/scenes/rendered.h"

namespace
{

using testing::AllOf;
using testing::HasSubstr;

const char *const frame = R"("width": 200, "height": 160, "pixels": "float", "grain": 0, )";

std::string with_surfaces(const std::string &surfaces, const std::string &more = "")
{
    return frame + more + R"("positions": [[0, 0], [1, 0]], "surfaces": [)" + surfaces + "]";
}

std::string with_strokes(const std::string &strokes)
{
    return with_surfaces(R"({"disparity": 1, "draw": [)" + strokes + "]}");
}

double total_light(const std::string &strokes)
{
    const Plane image = Rendered::describe(with_strokes(strokes)).ideal();
    return std::accumulate(image.values.begin(), image.values.end(), 0.0);
}

// To about 0.02 px times the length of the edge.
TEST(Strokes, CoverTheAreaOfTheirShape)
{
    EXPECT_NEAR(total_light(R"({"ellipse": [90, 80, 70, 30], "fill": 1})"), M_PI * 70 * 30, 3);
    EXPECT_NEAR(total_light(R"({"polygon": [20,20, 180,20, 100,60, 20,140], "fill": 1})"), 8000,
                10);
    EXPECT_NEAR(total_light(R"({"line": [30,30, 150,120], "width": 10, "fill": 1})"),
                1500 + M_PI * 25, 3);
    // Smoothed for ever, a square keeps 5/6 of its area.
    EXPECT_NEAR(total_light(R"({"polygon": [20,20, 140,20, 140,140, 20,140], "smooth": true,
                                "fill": 1})"),
                12000, 50);
    EXPECT_NEAR(total_light(R"({"box": [9, 9, 29, 19], "repeat": [[4, 30, 0], [3, 5, 40]],
                                "fill": 1})"),
                12 * 200, 12);
}

TEST(Strokes, TintsStayOnTheFillsAndFillsThatTouchLeaveNoSeam)
{
    const Rendered scene = Rendered::describe(with_strokes(R"(
        {"box": [20, 20, 60.3, 60], "fill": 0}, {"box": [60.3, 20, 90, 60], "fill": 0}, {"tint": 1})"));
    const Plane image = scene.ideal();
    for (int x = 25; x < 85; x++) {
        EXPECT_NEAR(image.at(x, 40), 1, 1e-5) << x;
    }
    EXPECT_EQ(image.at(100, 40), 0);
    EXPECT_EQ(scene.truth().surface.at(100, 40), 0);
}

TEST(Strokes, PatchesCoverTheirShareAndGradientsRunTheirWay)
{
    EXPECT_NEAR(
        total_light(R"({"fill": 0}, {"patches": [8, 8], "cover": 0.3, "fade": 0, "tint": 1})") /
            (200 * 160),
        0.3, 0.04);
    const Plane image =
        Rendered::describe(with_strokes(R"({"fill": [0, 1], "gradient": [50.5, 0, 150.5, 0]})"))
            .ideal();
    EXPECT_EQ(image.at(40, 9), 0);
    EXPECT_NEAR(image.at(100, 9), 0.25, 0.001);
    EXPECT_NEAR(image.at(160, 9), 1, 0.001);
}

TEST(Surfaces, PlaceScaleAndMirrorADrawingAndStandOnEachOther)
{
    const Truth truth =
        Rendered::describe(
            with_surfaces(
                R"({"name": "floor", "disparity": 0, "slant": [0, 0.1], "draw": [{"fill": 1}]},
                             {"on": "floor", "at": [100, 90], "draw": "slab", "scale": 2, "mirror": true})",
                R"("drawings": {"slab": [{"box": [0, -10, 20, 10], "fill": 1}]}, )"))
            .truth();
    EXPECT_EQ(truth.disparity.at(61, 71), 9);
    EXPECT_EQ(truth.surface.at(58, 80), 1);
    EXPECT_EQ(truth.surface.at(101, 80), 1);
    EXPECT_EQ(truth.surface.at(80, 91), 1);
}

std::string refusal(const std::string &members, const synth_frame &size = {})
{
    try {
        Rendered::describe(members, size);
    } catch (const std::runtime_error &error) {
        return error.what();
    }
    return "accepted";
}

TEST(BadDescriptions, NameTheFileThePlaceAndTheCause)
{
    const std::string wall = R"({"disparity": 1, "draw": [{"fill": 1}]})";
    const std::pair<std::string, const char *> cases[] = {
        {with_surfaces(""), "surfaces"},
        {with_surfaces(wall, R"("colour": 1, )"), "colour"},
        {with_surfaces(wall, R"("sensor": "RGBG", )"), "GRBG"},
        {with_surfaces(wall, R"("black": 2, )"), "more than \"black\""},
        {with_surfaces(wall, R"("lens": {"corner_blur": 2}, )"), "lens.corner_blur"},
        {with_surfaces(wall, R"("lens": {"centre_blur": [1, 1, 1]}, )"), "lens.centre_blur"},
        {with_surfaces(wall, R"("drawings": {"unused": [{"fil": 1}]}, )"), "drawings.unused[0]"},
        {with_surfaces(wall, R"("drawings": {"a": [{"fill": 1}], "a": [{"fill": 0}]}, )"),
         "drawings.a"},
        {with_surfaces(R"({"draw": [{"fill": 1}]})"), "disparity"},
        {with_surfaces(R"({"disparity": 1e999, "draw": [{"fill": 1}]})"), "surfaces[0].disparity"},
        {with_surfaces(R"({"disparity": 1, "draw": "tree"})"), "\"tree\""},
        {with_surfaces(R"({"on": "floor", "draw": [{"fill": 1}]})"), "earlier surface"},
        {with_surfaces(R"({"disparity": 1, "slant": [0.6, 0], "draw": [{"fill": 1}]})"),
         "camera 1"},
        {with_surfaces(R"({"disparity": 900000, "draw": [{"fill": 1}]})"), "frames"},
        {with_strokes(R"({"box": [-9, -9, 300, 300], "repeat": [[10000, 0, 0]], "fill": 1})"),
         "frames"},
        {with_strokes(R"({"box": [0, 0, 1, 1], "repeat": [[200, 1, 0], [200, 0, 1]], "fill": 1})"),
         "repeat[1]"},
        {with_strokes(R"({"fill": "red"})"), "#rrggbb"},
        {with_strokes(R"({"tint": 1})"), "first stroke"},
        {with_strokes(R"({"box": [0, 0, 9, 9]})"), "no colour"},
        {with_strokes(R"({"fill": 1, "opacity": 0.5})"), "without \"tint\""},
        {with_strokes(R"({"fill": [0, 1]})"), "gradient"},
        {with_strokes(R"({"fill": 1, "box": [9, 0, 0, 9]})"), "swapped"},
        {with_strokes(R"({"fill": 1, "ellipse": [9, 9, 0, 9]})"), "radii"},
        {with_strokes(R"({"fill": 1, "polygon": [0,0, 9,0, 9,9, 4]})"), "7 numbers"},
        {with_strokes(R"({"fill": 1, "line": [0,0, 9,9]})"), "width"},
        {with_strokes(R"({"fill": 1, "box": [0, 0, 9, 9], "ellipse": [0, 0, 9, 9]})"),
         "one of the two"},
    };
    for (const auto &[members, cause] : cases) {
        EXPECT_THAT(refusal(members), AllOf(HasSubstr("description.json: "), HasSubstr(cause)))
            << members;
    }
    EXPECT_THAT(refusal(with_surfaces(wall), {0.05, 0, 0}), HasSubstr("10x8"));
    EXPECT_THAT(refusal(with_surfaces(wall, R"("lens": {"distortion": 2}, )"), {0.1, 0, 0}),
                HasSubstr("displaces by 2 px"));
}

// Judged over the tile's whole window of 16x16.
double share_of_plain_tiles(const Truth &truth)
{
    const int width = truth.surface.width, height = truth.surface.height;
    int plain = 0;
    for (int top = -4; top + 4 < height; top += 8) {
        for (int left = -4; left + 4 < width; left += 8) {
            bool same = true;
            for (int i = 0; same && i < 256; i++) {
                const int x = std::clamp(left + i % 16, 0, width - 1);
                const int y = std::clamp(top + i / 16, 0, height - 1);
                same = truth.visible.at(x, y) > 0 &&
                       truth.surface.at(x, y) == truth.surface.at(left + 4, top + 4);
            }
            plain += same;
        }
    }
    return 1.0 * plain / (tp_tiles_along(width) * tp_tiles_along(height));
}

testing::AssertionResult spans(const Plane &disparity, double most_at_least, double most)
{
    const std::vector<double> &values = disparity.values;
    const bool within = std::all_of(values.begin(), values.end(),
                                    [most](double value) { return value >= 0 && value <= most; });
    const double largest = *std::max_element(values.begin(), values.end());
    return testing::AssertionResult(within && largest >= most_at_least) << "up to " << largest;
}

TEST(BuiltIn, QuadIsMostlyPlainTiles)
{
    const Rendered scene("quad");
    EXPECT_EQ(scene.rig().camera_count, 4);
    EXPECT_EQ(scene.rig().sensor, TP_SENSOR_GRBG);
    const Kernels kernels(scene.get(), 0);
    EXPECT_EQ(kernels.columns, 164);
    EXPECT_EQ(kernels.rows, 123);
    const Truth truth = scene.truth();
    EXPECT_TRUE(spans(truth.disparity, 190, 200));
    EXPECT_GE(share_of_plain_tiles(truth), 0.8);
}

TEST(BuiltIn, PairStaysWithin256Disparities)
{
    const Rendered scene("pair", {0.125, 0, 0});
    EXPECT_EQ(scene.rig().width * 8, 2592);
    EXPECT_EQ(scene.rig().height * 8, 1936);
    EXPECT_FALSE(synth_has_lens(scene.get()));
    EXPECT_TRUE(spans(scene.truth().disparity, 230 / 8.0, 255 / 8.0));
}

TEST(BuiltIn, Ring16IsThermalAndRunsClockwiseFromTheTop)
{
    const Rendered scene("ring16");
    ASSERT_EQ(scene.rig().camera_count, 16);
    for (int i = 0; i < 16; i++) {
        EXPECT_NEAR(scene.rig().cameras[i].u, 0.7071 * std::sin(i * M_PI / 8), 1e-4);
        EXPECT_NEAR(scene.rig().cameras[i].v, -0.7071 * std::cos(i * M_PI / 8), 1e-4);
    }
    const Kernels kernels(scene.get(), 15);
    EXPECT_EQ(kernels.columns, 82);
    EXPECT_EQ(kernels.rows, 66);
    EXPECT_THAT(scene.camera(15, 0, {1, 1}).values, testing::Each(testing::DoubleNear(22100, 450)));
}

} // namespace
