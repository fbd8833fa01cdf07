// `tileproc run`: levels, white balance, exposure, and files of several pages.
#include <gmock/gmock.h>

#include <cmath>

#include "tests/cli/run_fixture.h"

namespace run_test
{
namespace
{

using testing::ElementsAre;
using testing::FloatNear;
using testing::HasSubstr;

// What an RGGB sensor reads, if it needs the gains 2, 1 and 1.6, adds 256 and clips at 4095.
Raster photograph(const Shader &light)
{
    return draw(1, [&](int x, int y, int) {
        const int colour = x % 2 + y % 2;
        const double gains[] = {2, 1, 1.6};
        return std::min(4095.0, 256 + light(x, y, colour) / gains[colour]);
    });
}

// A grey wall, with a red board on a sixth of it and a lamp.
double room(int x, int y, int colour)
{
    if (x > 110 && y < 40) {
        return 20000;
    }
    return x < 50 && y > 50 ? (colour == 0 ? 1500 : 200) : 2000 + 6 * y;
}

class RunConditioning : public BackendWorkspace
{
protected:
    std::vector<float> colour_at(int x, int y) const
    {
        const Raster texture = rgba("texture.png");
        return {texture.at(x, y, 0), texture.at(x, y, 1), texture.at(x, y, 2)};
    }
};
ON_BOTH_BACKENDS(RunConditioning);

TEST_P(RunConditioning, OptionsOverrideTheSceneAndTheSceneTheRig)
{
    write_pnm("raw.pgm", photograph([](int, int, int) { return 1600; }), 65535);
    write_json("rig.json", "rig", R"("sensor": "RGGB", "black_level": 100, "white_level": 4000,
        "white_balance": [3, 1, 3], "cameras": [{"position": [0, 0]}])");
    write_json("scene.json", "scene", R"("images": ["raw.pgm"], "rig": "rig.json",
        "black_level": 200, "white_balance": [1.5, 1, 1.5])");
    const auto expect = [&](const Arguments &arguments, double black, double white, double red) {
        ASSERT_TRUE(succeeded(run(arguments + Arguments{"--outputs=texture,cameras"})));
        EXPECT_EQ(figure("/cameras/0/black_level/0"), black);
        EXPECT_EQ(figure("/cameras/0/white_level"), white);
        EXPECT_EQ(figure("/white_balance/gains/0"), red);
        EXPECT_EQ(reported("/white_balance/estimated"), "false");
        EXPECT_NEAR(map("camera-0").at(80, 50, 0), 800 + 256 - black, 1) << "not white-balanced";
    };
    expect({"raw.pgm", "--rig=rig.json"}, 100, 4000, 3);
    expect({"scene.json"}, 200, 4000, 1.5);
    expect({"scene.json", "--black=256", "--white=4095", "--white-balance=2,1,1.6"}, 256, 4095, 2);
    EXPECT_THAT(colour_at(80, 50), testing::Each(FloatNear(255, 1)));
}

TEST_P(RunConditioning, AnUnknownWhiteBalanceIsEstimatedAndHighlightsStayWhite)
{
    write_pnm("raw.pgm", photograph(room), 65535);
    for (const Arguments &white : {Arguments{}, Arguments{"--white=4095"}}) {
        ASSERT_TRUE(succeeded(run(Arguments{"raw.pgm", "--bayer=RGGB", "--black=256"} + white)));
        EXPECT_EQ(reported("/white_balance/estimated"), "true");
        EXPECT_NEAR(figure("/white_balance/gains/0"), 2, 0.05);
        EXPECT_NEAR(figure("/white_balance/gains/2"), 1.6, 0.05);
        EXPECT_THAT(colour_at(80, 50), testing::Each(FloatNear(srgb_code(2300 / 3839.0), 3)));
        EXPECT_THAT(colour_at(135, 20), testing::Each(255));
        EXPECT_GT(colour_at(20, 80)[0], colour_at(20, 80)[1] + 80);
    }
}

TEST_P(RunConditioning, AMosaicThatIsTakenAsGreyIsWarnedOf)
{
    write_pnm("raw.pgm", photograph(room), 65535);
    write_pnm("grey.pgm", wall(0));
    EXPECT_THAT(run({"raw.pgm"}).err, HasSubstr("raw.pgm looks like a Bayer mosaic"));
    for (const Arguments &plain : {Arguments{"raw.pgm", "--sensor=mono"}, Arguments{"grey.pgm"}}) {
        ASSERT_TRUE(succeeded(run(plain)));
        EXPECT_EQ(reported("/warnings"), "[]");
    }
}

TEST_P(RunConditioning, GivenLevelsStretchAnEightBitPicture)
{
    write_pnm("video.pgm", draw(1, [](int x, int, int) { return x < 80 ? 16 : 235; }));
    ASSERT_TRUE(succeeded(run({"video.pgm", "--black=16", "--white=235"})));
    EXPECT_THAT(colour_at(20, 50), testing::Each(0));
    EXPECT_THAT(colour_at(140, 50), testing::Each(255));
}

TEST_P(RunConditioning, UnequalExposuresMatchAndAreBalancedInTheTextureAlone)
{
    const auto exposed = [](double shift_px, double gain, double offset) {
        return draw(1, [=](int x, int y, int) {
            const double light = std::min(170.0, pattern(x + shift_px, y, 0));
            return std::round(gain * (3000 + 4 * light) + offset);
        });
    };
    for (const auto &[gain, offset] : {std::pair{2.0, 0.0}, {1.0, 20000.0}, {0.5, 9000.0}}) {
        SCOPED_TRACE(gain);
        write_pnm("left.pgm", exposed(0, 1, 0), 65535);
        write_pnm("right.pgm", exposed(5, gain, offset), 65535);
        ASSERT_TRUE(succeeded(run({"left.pgm", "right.pgm", "--outputs=tiles,texture,cameras"})));
        EXPECT_LE(percentile(differences(tiles(), 5, 2), 95), 0.05);
        const auto balanced = [&](const std::string &camera, double reading) {
            const std::string key = "/cameras/" + camera + "/balance/";
            return figure(key + "gain/0") * reading + figure(key + "offset/0");
        };
        for (const double level : {3300, 3650}) {
            EXPECT_NEAR(balanced("1", gain * level + offset), balanced("0", level), 6);
        }
        const double black = figure("/texture/black"), white = figure("/texture/white");
        const double scale = balanced("0", 1) - balanced("0", 0), zero = balanced("0", 0);
        const Raster first = exposed(0, 1, 0);
        const Raster truth = draw(1, [&](int x, int y, int) {
            return 255 * (scale * first.at(x, y) + zero - black) / (white - black);
        });
        EXPECT_LE(percentile(differences(channel_of(rgba("texture.png"), 0), truth), 97), 3);
        EXPECT_LE(percentile(differences(channel_of(rgba("texture.png"), 3), 255, 16), 99), 5);
        EXPECT_LE(percentile(differences(map("camera-1"), exposed(5, gain, offset)), 100), 0.5);
    }
}

TEST_P(RunConditioning, WhatOneCameraOverexposesComesFromTheOther)
{
    const auto light = [](int x, int y) { return y < 24 ? 220 : pattern(x, y, 0) / 2; };
    write_pnm("left.pgm", draw(1, [&](int x, int y, int) { return light(x, y); }));
    write_pnm("right.pgm",
              draw(1, [&](int x, int y, int) { return std::min(255.0, 2 * light(x + 5, y)); }));
    ASSERT_TRUE(succeeded(run({"left.pgm", "right.pgm"})));
    EXPECT_NEAR(figure("/cameras/1/balance/gain/0"), 0.5, 0.02);
    EXPECT_THAT(colour_at(80, 6), testing::Each(FloatNear(220, 3)));
    EXPECT_EQ(rgba("texture.png").at(80, 6, 3), 255);
    EXPECT_NEAR(colour_at(80, 60)[0], light(80, 60), 2);
}

TEST_P(RunConditioning, StuckPixelsAreRepairedButPointsOfLightAndWiresAreNot)
{
    const auto thermal = [](double shift_px, bool has_stuck) {
        return draw(1, [=](int x, int y, int) {
            if (has_stuck && (x + 31 * y + static_cast<int>(shift_px)) % 397 == 0) {
                return x % 2 ? 65535.0 : 0.0;
            }
            return std::round(22000 + pattern(x + shift_px, y, 0));
        });
    };
    const auto texture_of = [&](bool has_stuck, const Arguments &options) {
        write_pnm("left.pgm", thermal(0, has_stuck), 65535);
        write_pnm("right.pgm", thermal(5.5, has_stuck), 65535);
        EXPECT_TRUE(succeeded(
            run(Arguments{"left.pgm", "right.pgm", "--outputs=texture,cameras"} + options)));
        return channel_of(rgba("texture.png"), 0);
    };
    const Raster clean = texture_of(false, {});
    EXPECT_EQ(figure("/cameras/0/stuck_pixels"), 0);
    EXPECT_GT(percentile(differences(texture_of(true, {"--no-repair"}), clean), 99), 20);
    EXPECT_LE(percentile(differences(texture_of(true, {}), clean), 99), 3);
    EXPECT_GT(figure("/cameras/0/stuck_pixels"), 30);
    EXPECT_LE(percentile(differences(map("camera-0"), thermal(0, true)), 100), 0.5);

    write_pnm("sky.pgm",
              draw(1,
                   [](int x, int y, int) {
                       const double point =
                           9000 * std::pow(0.1, std::pow(std::hypot(x - 40, y - 30), 2));
                       return 22000 + pattern(x, y, 0) + point + (x == 100 ? 9000 : 0);
                   }),
              65535);
    ASSERT_TRUE(succeeded(run({"sky.pgm"})));
    EXPECT_EQ(figure("/cameras/0/stuck_pixels"), 0);
}

TEST_P(RunConditioning, ALoneImageOfAnySizeComesBack)
{
    const Shader shader = [](int x, int y, int colour) { return 5 * x + 3 * y + 20 * colour; };
    for (const auto &[width, height] : {std::pair{1, 1}, {5, 3}, {33, 2}, {15, 17}}) {
        const Raster picture = draw(3, shader, width, height);
        write_pnm("tiny.ppm", picture);
        ASSERT_TRUE(succeeded(run({"tiny.ppm", "--outputs=texture,cameras"})));
        ASSERT_EQ(map("camera-0").width, width);
        ASSERT_EQ(rgba("texture.png").height, height);
        EXPECT_EQ(figure("/reference/width"), width);
        EXPECT_LE(percentile(differences(map("camera-0"), picture), 100), 1e-3);
        EXPECT_EQ(channel_of(rgba("texture.png"), 2).values, channel_of(picture, 2).values);
    }
}

TEST_P(RunConditioning, OneTiffHoldsTheCameras)
{
    write_pages("pair.tif", {wall(0), wall(4)});
    ASSERT_TRUE(succeeded(run({"pair.tif"})));
    EXPECT_LE(percentile(differences(tiles(), 4, 2), 95), 0.05);
    EXPECT_EQ(reported("/cameras/1/page"), "1");

    write_pages("three.tif", {wall(2), wall(4), wall(2, 2)});
    EXPECT_TRUE(failed_with(run({"three.tif"}), 2, {"3 images", "--positions"}));
    ASSERT_TRUE(succeeded(run({"three.tif", "--positions=0,0 1,0 0,1"})));
    EXPECT_LE(percentile(differences(tiles(), 2, 2), 95), 0.05);

    const Outcome outcome = run({"pair.tif", "three.tif"});
    ASSERT_TRUE(succeeded(outcome));
    EXPECT_THAT(outcome.err, HasSubstr("three.tif: only the first of its 3 pages is used"));
    write_pages("film.tif", std::vector<Raster>(17, wall(0)));
    EXPECT_TRUE(failed_with(run({"film.tif"}), 1, {"film.tif", "17 pages", "16"}));
}

TEST_P(RunConditioning, ARigsFlatMaskAndDefectsAreApplied)
{
    const Shader response = [](int x, int, int) { return 1 - x / 400.0; };
    write_float_tiff("flat.tif", draw(1, response));
    write_pnm("mask.pgm", draw(1, [](int x, int, int) { return x < 120 ? 255 : 0; }));
    write_pnm("raw.pgm", draw(1, [&](int x, int y, int) {
                  return x == 30 && y == 40 ? 255 : 10 + 200 * response(x, y, 0);
              }));
    write_json("rig.json", "rig", R"("black_level": 10, "cameras": [{"position": [0, 0],
        "flat": "flat.tif", "mask": "mask.pgm", "defects": [[30, 40]]}])");
    ASSERT_TRUE(succeeded(run({"raw.pgm", "--rig=rig.json", "--outputs=texture,cameras"})));
    EXPECT_LE(percentile(differences(map("camera-0"), 200), 100), 1);
    const Raster alpha = channel_of(rgba("texture.png"), 3);
    EXPECT_THAT((std::vector{alpha.at(60, 50), alpha.at(145, 50)}), ElementsAre(255, 0));
}

} // namespace
} // namespace run_test
