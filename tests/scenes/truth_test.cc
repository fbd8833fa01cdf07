// The truth agrees with the images, and with geometry worked out here.
#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include <gtest/gtest.h>

#include "tests/scenes/rendered.h"

namespace
{

struct Match {
    double shift_x, shift_y, relative_rms;
};

// Warps a camera to the reference view by the truth, and fits the shift that is left.
Match match_to_reference(const Rendered &scene, int camera, int margin)
{
    const Plane reference = scene.ideal(), view = scene.camera(camera);
    const Plane disparity = scene.truth().disparity;
    const tp_camera &position = scene.rig().cameras[camera];
    double xx = 0, yy = 0, xe = 0, ye = 0, ee = 0, contrast = 0;
    for (int y = margin; y < view.height - margin; y++) {
        for (int x = margin; x < view.width - margin; x++) {
            const double d = disparity.at(x, y);
            const double error =
                view.interpolate(x + 0.5 - position.u * d, y + 0.5 - position.v * d) -
                reference.at(x, y);
            const double dx = (reference.at(x + 1, y) - reference.at(x - 1, y)) / 2;
            const double dy = (reference.at(x, y + 1) - reference.at(x, y - 1)) / 2;
            xx += dx * dx, yy += dy * dy, xe += dx * error, ye += dy * error;
            ee += error * error, contrast += std::pow(reference.at(x, y) - 0.5, 2);
        }
    }
    return {xe / xx, ye / yy, std::sqrt(ee / contrast)};
}

std::string wall(const std::string &positions, const std::string &plane)
{
    return R"("width": 96, "height": 88, "pixels": "float", "positions": )" + positions +
           R"(, "surfaces": [{"draw": [{"fill": 0.5}], )" + plane + "}]";
}

TEST(Truth, HasNoBiasAtAnyFractionOfAPixel)
{
    for (int eighths = 0; eighths < 8; eighths++) {
        const std::string plane = "\"disparity\": " + std::to_string(3 + eighths / 8.0);
        const Match match =
            match_to_reference(Rendered::describe(wall("[[0, 0], [1, 0]]", plane)), 1, 16);
        EXPECT_LE(std::abs(match.shift_x), 0.0005) << plane;
        EXPECT_LE(match.relative_rms, 0.03) << plane;
    }
}

TEST(Truth, WarpsEveryCameraOntoASlantedPlane)
{
    const Rendered scene =
        Rendered::describe(wall("[[0, 0], [1.3, 0.2], [-0.4, 1], [0.3, -2]]",
                                R"("at": [40, 50], "disparity": -2.3, "slant": [0.04, -0.07])"));
    EXPECT_NEAR(scene.truth().disparity.at(10, 20), -2.3 + 0.04 * -29.5 - 0.07 * -29.5, 1e-6);
    for (int camera = 0; camera < 4; camera++) {
        const Match match = match_to_reference(scene, camera, 22);
        EXPECT_LE(std::hypot(match.shift_x, match.shift_y), 0.001) << camera;
        EXPECT_LE(match.relative_rms, 0.04) << camera;
    }
}

TEST(Truth, IsSeenFromCameraZeroOfAPairAndElseFromTheMeanPosition)
{
    const Rendered pair = Rendered::describe(wall("[[2, 1], [3, 1]]", R"("disparity": 5)"));
    EXPECT_EQ(pair.rig().cameras[1].u, 1);
    EXPECT_EQ(pair.camera(0).values, pair.ideal().values);
    const Rendered row = Rendered::describe(wall("[[0, 0], [1, 0], [2, 0]]", R"("disparity": 5)"));
    EXPECT_EQ(row.rig().cameras[0].u, -1);
    EXPECT_EQ(row.camera(1).values, row.ideal().values);
}

// A white card of disparity 12 over x = 40..70, y = 20..50, before a black wall of disparity 2.
const char *const card = R"(
    "width": 100, "height": 70, "pixels": "float", "grain": 0,
    "positions": [[1, 0], [-1, 0], [0, 0.5], [0, -0.5]],
    "surfaces": [{"disparity": 12, "at": [40, 20], "draw": [{"box": [0, 0, 30, 30], "fill": 1}]},
                 {"disparity": 2, "draw": [{"fill": 0}]}])";

bool on_card(double x, double y)
{
    return x > 40 && x < 70 && y > 20 && y < 50;
}

TEST(Occlusion, HidesTheWallBesideACardAndPastTheFrame)
{
    const Rendered scene = Rendered::describe(card);
    const Truth truth = scene.truth();
    int wrong_surfaces = 0, wrong_visible = 0, hidden = 0;
    for (int y = 0; y < 70; y++) {
        for (int x = 0; x < 100; x++) {
            const double d = on_card(x + 0.5, y + 0.5) ? 12 : 2;
            bool visible = true;
            for (int i = 0; i < 4; i++) {
                const double u = scene.rig().cameras[i].u, v = scene.rig().cameras[i].v;
                const double seen_x = x + 0.5 - u * d, seen_y = y + 0.5 - v * d;
                visible &= seen_x > 0 && seen_x < 100 && seen_y > 0 && seen_y < 70 &&
                           (d == 12 || !on_card(seen_x + u * 12, seen_y + v * 12));
            }
            wrong_surfaces +=
                truth.disparity.at(x, y) != d || truth.surface.at(x, y) != (d == 12 ? 1 : 2);
            wrong_visible += truth.visible.at(x, y) != (visible ? 255 : 0);
            hidden += !visible;
        }
    }
    EXPECT_GT(hidden, 1000);
    // The spline rounds a pixel off each corner of the card, and of its four shadows.
    EXPECT_LE(wrong_surfaces, 4);
    EXPECT_LE(wrong_visible, 20);
}

TEST(Occlusion, PutsSmoothEdgesWhereEachCameraSeesThem)
{
    const Rendered scene = Rendered::describe(card);
    for (int camera = 0; camera < 2; camera++) {
        const Plane view = scene.camera(camera);
        const auto row = view.values.begin() + 35 * view.width;
        const double left_edge = 55 - std::accumulate(row, row + 55, 0.0);
        EXPECT_NEAR(left_edge, camera == 0 ? 40 - 12 : 40 + 12, 0.02);
        EXPECT_NEAR(std::accumulate(row, row + 100, 0.0), 30, 0.02);
        EXPECT_GE(std::count_if(row, row + 100, [](double v) { return v > 0.1 && v < 0.9; }), 4);
    }
}

TEST(Occlusion, ShowsTheNearerOfTwoPlanesThatCut)
{
    const Rendered scene = Rendered::describe(R"(
        "width": 64, "height": 16, "pixels": "float", "grain": 0, "positions": [[0, 0], [1, 0]],
        "surfaces": [{"at": [31, 0], "disparity": 6, "slant": [0.05, 0], "draw": [{"fill": 1}]},
                     {"disparity": 6, "draw": [{"fill": 0}]}])");
    EXPECT_EQ(scene.truth().surface.at(30, 5), 2);
    EXPECT_EQ(scene.truth().surface.at(31, 5), 1);
    const Plane view = scene.camera(1);
    EXPECT_NEAR(64 - std::accumulate(view.values.begin(), view.values.begin() + 64, 0.0), 25, 0.01);
    EXPECT_GT(view.at(24, 5), 0.1);
    EXPECT_LT(view.at(25, 5), 0.9);
}

TEST(Occlusion, PutsTheLaterSurfaceOnTopInOnePlaneAndLeavesEmptySpaceUnknown)
{
    const Rendered scene = Rendered::describe(R"(
        "width": 200, "height": 100, "pixels": "float", "grain": 0, "positions": [[0, 0]],
        "surfaces": [{"disparity": 1, "draw": [{"box": [-9, -9, 160, 120], "fill": 0.2}]},
                     {"disparity": 1, "draw": [{"box": [-9, -9, 80, 120], "fill": 0.7}]}])");
    const Truth truth = scene.truth();
    const Plane view = scene.camera(0);
    for (const int x : {5, 75}) {
        EXPECT_EQ(truth.surface.at(x, 40), 2);
        EXPECT_NEAR(view.at(x, 40), 0.7, 1e-5);
    }
    EXPECT_NEAR(view.at(120, 40), 0.2, 1e-5);
    EXPECT_TRUE(std::isnan(truth.disparity.at(180, 40)));
    EXPECT_EQ(truth.surface.at(180, 40), 0);
    EXPECT_EQ(truth.visible.at(180, 40), 0);
    EXPECT_EQ(view.at(180, 40), 0);
}

TEST(Truth, OfATileIsThatOfItsCentre)
{
    const Rendered scene = Rendered::describe(
        wall("[[0, 0]]", R"("disparity": 1, "slant": [0.1, 0.01])"), {0, 99, 91});
    std::array<float, 13 * 12> tiles{};
    synth_tile_disparities(scene.get(), tiles.data());
    const Plane disparity = scene.truth().disparity;
    EXPECT_NEAR(tiles[2 * 13 + 5], (disparity.at(43, 19) + disparity.at(44, 20)) / 2, 1e-5);
    EXPECT_NEAR(tiles.back() - tiles.front(), 12 * 0.8 + 11 * 0.08, 1e-5);
}

TEST(Frame, ScalesShapesAndDisparitiesAndCropsAboutTheCentre)
{
    for (const synth_frame &frame : {synth_frame{2, 0, 0}, synth_frame{0, 120, 140}}) {
        const Truth truth = Rendered::describe(card, frame).truth();
        const int left_edge = frame.width ? 40 : 80;
        EXPECT_EQ(truth.disparity.width, frame.width ? 120 : 200);
        EXPECT_EQ(truth.disparity.at(left_edge - 1, 70), 4);
        EXPECT_EQ(truth.disparity.at(left_edge, 70), 24);
    }
}

} // namespace
