// `tileproc run` on raw frames and calibrations as their makers published them.
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

#include "tests/cli/run_fixture.h"

namespace run_test
{
namespace
{

using testing::HasSubstr;
using testing::Key;

struct Box {
    int left, top, right, bottom;
};

// Of the known values; NaN if there are none.
double median(const Raster &raster, const Box &box, int channel = 0)
{
    std::vector<double> known;
    for (int y = box.top; y < box.bottom; y++) {
        for (int x = box.left; x < box.right; x++) {
            if (!std::isnan(raster.at(x, y, channel))) {
                known.push_back(raster.at(x, y, channel));
            }
        }
    }
    return known.empty() ? NAN : percentile(known, 50);
}

std::vector<double> median_colour(const Raster &raster, const Box &box)
{
    return {median(raster, box, 0), median(raster, box, 1), median(raster, box, 2)};
}

auto is_near(const std::vector<double> &colour, double codes)
{
    return testing::Pointwise(testing::DoubleNear(codes), colour);
}

Arguments euroc_pair()
{
    const std::string name = "/data/1403715273262142976.png";
    return {data("calib/euroc/mav0/cam0" + name), data("calib/euroc/mav0/cam1" + name)};
}

class RunReal : public BackendWorkspace
{
};
ON_BOTH_BACKENDS(RunReal);

// The colours are LibRaw's, with the camera's white balance and the sRGB curve, at this exposure.
TEST_P(RunReal, ADngLooksAsAnotherConverterShowsIt)
{
    SKIP_WITHOUT_DATA("data/bayer/colorchart_dng");
    const std::string file = data("bayer/colorchart_dng/colorchart.dng");
    ASSERT_TRUE(succeeded(run({file})));
    EXPECT_THAT(outputs(), testing::ElementsAre(Key("report.json"), Key("texture.png")));
    const Raster texture = rgba("texture.png");
    EXPECT_THAT(median_colour(texture, {685, 802, 725, 842}), is_near({31, 29, 63}, 6)) << "blue";
    EXPECT_THAT(median_colour(texture, {795, 802, 835, 842}), is_near({73, 84, 35}, 6)) << "green";
    EXPECT_THAT(median_colour(texture, {905, 802, 945, 842}), is_near({132, 22, 15}, 6)) << "red";
    EXPECT_THAT(median_colour(texture, {1015, 798, 1055, 838}), is_near({180, 111, 0}, 6))
        << "yellow";
    EXPECT_THAT(median_colour(texture, {685, 908, 725, 948}), is_near({195, 133, 106}, 6))
        << "white";
    EXPECT_THAT(median_colour(texture, {500, 380, 520, 400}), is_near({255, 255, 255}, 0))
        << "lamp";

    write_json("rig.json", "rig", R"("sensor": "GRBG", "black_level": 7, "white_balance": [1, 1, 1],
        "cameras": [{"position": [0, 0]}])");
    const std::string picture = outputs().at("texture.png");
    const Outcome outcome = run({file, "--rig=rig.json"});
    ASSERT_TRUE(succeeded(outcome));
    EXPECT_TRUE(outputs().at("texture.png") == picture) << "the file comes before the rig";
    EXPECT_THAT(outcome.err, HasSubstr("warning: the sensor is taken as RGGB"));
    ASSERT_TRUE(succeeded(run({file, "--bayer=BGGR", "--black=2000"})));
    EXPECT_EQ(reported("/sensor"), R"("BGGR")");
    EXPECT_EQ(reported("/cameras/0/black_level"), "[2000,2000,2000]");
    EXPECT_EQ(reported("/cameras/0/white_level"), "15000");
}

TEST_P(RunReal, AJp4HasWhiteCloudsBlueHillsAndDryGrass)
{
    SKIP_WITHOUT_DATA("data/bayer/elphel_jp4");
    ASSERT_TRUE(succeeded(run({data("bayer/elphel_jp4/test.jp4")})));
    const Raster texture = rgba("texture.png");
    const std::vector<double> hills = median_colour(texture, {600, 250, 1000, 350});
    const std::vector<double> grass = median_colour(texture, {1500, 850, 1700, 880});
    EXPECT_THAT(median_colour(texture, {100, 60, 300, 120}), is_near({247, 247, 247}, 8));
    EXPECT_GT(hills[2], hills[0] + 15);
    EXPECT_GT(grass[1], grass[2] + 8);
}

TEST_P(RunReal, AWindowedJp4IsPutWhereItLiesOnTheSensor)
{
    SKIP_WITHOUT_DATA("data/bayer/elphel_jp4");
    std::string bytes = support::read_file(data("bayer/elphel_jp4/test.jp4"));
    write_json("rig.json", "rig",
               R"("width": 2700, "height": 2000, "cameras": [{"position": [0, 0]}])");
    support::write_file(folder / "whole.jp4", bytes);
    EXPECT_TRUE(failed_with(run({"whole.jp4", "--rig=rig.json"}), 1, {"2592x1936", "2700x2000"}));
    ASSERT_TRUE(succeeded(run({"whole.jp4", "--outputs=cameras"})));
    const Raster whole = map("camera-0");

    // The MakerNote's width, left, height and top.
    const size_t words = bytes.find(std::string("\x0A\x20\0\0\x07\x90\0\0", 8));
    bytes.at(words + 3) = 65;
    bytes.at(words + 7) = 32;
    support::write_file(folder / "window.jp4", bytes);
    const Outcome outcome = run({"window.jp4", "--rig=rig.json", "--outputs=cameras,texture"});
    ASSERT_TRUE(succeeded(outcome));
    EXPECT_THAT(outcome.err, HasSubstr("2592x1936 window at (65, 32)"));
    const Raster placed = map("camera-0"), texture = rgba("texture.png");
    const Shader moved = [&](int x, int y, int c) { return placed.at(x + 65, y + 32, c); };
    const Shader kept = [&](int x, int y, int c) { return whole.at(x, y, c); };
    EXPECT_LT(percentile(differences(draw(3, moved, 600, 600), draw(3, kept, 600, 600)), 90), 1);
    EXPECT_EQ(texture.at(20, 500, 3), 0);
    EXPECT_EQ(texture.at(500, 1990, 3), 0);
    EXPECT_EQ(texture.at(100, 500, 3), 255);
}

TEST_P(RunReal, AThermalFrameHasADarkSkyAndAWarmRoad)
{
    SKIP_WITHOUT_DATA("data/thermal/fieldscale");
    ASSERT_TRUE(succeeded(run({data("thermal/fieldscale/0000.tiff")})));
    const Raster texture = rgba("texture.png");
    EXPECT_LT(median(texture, {150, 10, 350, 80}), 20);
    EXPECT_NEAR(median(texture, {480, 150, 600, 250}), 128, 30) << "trees";
    EXPECT_NEAR(median(texture, {20, 400, 150, 480}), 200, 30);
}

TEST_P(RunReal, AThermalPairOrdersTheStreetByDistance)
{
    SKIP_WITHOUT_DATA("data/thermal/ms2_000011");
    ASSERT_TRUE(succeeded(run({data("thermal/ms2_000011/left/000011_thr.png"),
                               data("thermal/ms2_000011/right/000011_thr.png")})));
    const Raster disparity = map("disparity");
    const double horizon = median(disparity, {300, 105, 345, 125});
    const double van = median(disparity, {252, 110, 282, 138});
    const double pole = median(disparity, {428, 60, 436, 150});
    const double wheel = median(disparity, {50, 210, 90, 250});
    EXPECT_GT(horizon, 0);
    EXPECT_GT(van, horizon + 2);
    EXPECT_GT(pole, van + 2);
    EXPECT_GT(wheel, 2 * pole);
    EXPECT_LT(figure("/residual_px/after"), 0.2);
    EXPECT_GE(median(rgba("texture.png"), {100, 0, 600, 256}, 3), 240) << "balanced, so opaque";
}

// tools/compare_calibrated compares every pixel with OpenCV, which gave these depths.
TEST_P(RunReal, EurocsTwoCalibrationsGiveOneDepth)
{
    SKIP_WITHOUT_DATA("data/calib/euroc");
    std::vector<Raster> depths;
    for (const char *rig : {"mav0", "kalibr_imucam_chain.yaml"}) {
        ASSERT_TRUE(succeeded(run(euroc_pair() + Arguments{"--rig", data("calib/euroc") / rig})));
        EXPECT_LT(figure("/residual_px/before"), 0.2);
        EXPECT_EQ(reported("/warnings"), "[]");
        depths.push_back(map("depth"));
        EXPECT_NEAR(median(depths.back(), {300, 120, 360, 180}), 2.507, 0.05);
        EXPECT_NEAR(median(depths.back(), {150, 330, 210, 390}), 1.476, 0.03);
        EXPECT_NEAR(median(depths.back(), {630, 100, 690, 160}), 2.213, 0.04);
        EXPECT_EQ(median(rgba("texture.png"), {300, 10, 450, 60}, 3), 255) << "saturated in both";
    }
    EXPECT_LT(percentile(differences(depths[0], depths[1]), 70), 1e-4);
}

TEST_P(RunReal, EurocsImagesInTheWrongOrderAreWarnedOf)
{
    SKIP_WITHOUT_DATA("data/calib/euroc");
    const Outcome outcome =
        run({euroc_pair()[1], euroc_pair()[0], "--rig", data("calib/euroc/mav0")});
    ASSERT_TRUE(succeeded(outcome));
    EXPECT_THAT(outcome.err, HasSubstr("check that they are in its cameras' order"));
}

TEST_P(RunReal, KittisFileGivesTheLidarsDepth)
{
    SKIP_WITHOUT_DATA("data/calib/kitti_raw");
    SKIP_WITHOUT_DATA("data/stereo/kitti2015_000046");
    const auto file = [](const std::string &kind) {
        return data("stereo/kitti2015_000046/" + kind + "/000046_10.png");
    };
    const Arguments input = {file("image_2"), file("image_3"), "--outputs=depth", "--rig",
                             data("calib/kitti_raw/calib_cam_to_cam.txt")};
    EXPECT_TRUE(failed_with(run(input), 1, {"4 cameras", "--cameras"}));
    ASSERT_TRUE(succeeded(run(input + Arguments{"--cameras=2,3"})));
    const double focal_times_baseline = 44.85728 + 339.5242; // from P_rect_02 and P_rect_03
    const Raster truth = read_image(file("disp_occ_0")), depth = map("depth");
    std::vector<double> errors;
    for (size_t i = 0; i < truth.values.size(); i++) {
        if (truth.values[i] > 0) {
            const double ratio = depth.values.at(i) * truth.values[i] / 256 / focal_times_baseline;
            errors.push_back(std::isnan(ratio) ? INFINITY : std::abs(ratio - 1));
        }
    }
    EXPECT_LT(percentile(errors, 50), 0.02);
}

} // namespace
} // namespace run_test
