// `tileproc run`: disparity per pixel, metres, points, alignment and occlusions.
#include <gmock/gmock.h>

#include <cmath>

#include "tests/cli/run_fixture.h"

namespace run_test
{
namespace
{

using testing::HasSubstr;

const Arguments pair = {"left.pgm", "right.pgm"};

class RunDepth : public BackendWorkspace
{
protected:
    // A wall of disparity 6, which is 200 * 0.1 / (6 + 4) = 2 m away.
    void write_middlebury(const std::string &offset = "4", const std::string &width = "157") const
    {
        std::filesystem::create_directory(folder / "set");
        write_pnm("set/im0.png", wall(0, 0, 3));
        write_pnm("set/im1.png", wall(6, 0, 3));
        support::write_file(folder / "set/calib.txt",
                            "cam0=[ 200 0 70 ; 0 200 40 ; 0 0 1 ] \r\n doffs= " + offset +
                                " \r\nbaseline= 100\r\n width=" + width +
                                "\r\nheight= 99\r\n ndisp= 20\r\n");
    }

    // A board at disparity 16, over x = 70 to 115, before a wall at 4 that is blank under y = 70.
    void write_board() const
    {
        for (int u = 0; u < 2; u++) {
            write_pnm(pair[u], draw(1, [u](int x, int y, int) {
                          const bool on_board = x + 16 * u >= 70 && x + 16 * u < 116 && y < 60;
                          return on_board ? pattern(x + 16 * u, y + 120, 0)
                                 : y < 70 ? pattern(x + 4 * u, y, 0)
                                          : 128;
                      }));
        }
    }

    double mean_alpha(int left, int top, int right, int bottom) const
    {
        const Raster texture = rgba("texture.png");
        double sum = 0;
        for (int y = top; y < bottom; y++) {
            for (int x = left; x < right; x++) {
                sum += texture.at(x, y, 3);
            }
        }
        return sum / ((right - left) * (bottom - top));
    }
};
ON_BOTH_BACKENDS(RunDepth);

TEST_P(RunDepth, AMiddleburyFolderGivesMetres)
{
    write_middlebury();
    ASSERT_TRUE(succeeded(run({"set"})));
    EXPECT_EQ(reported("/files"), R"(["disparity.tif","depth.tif","confidence.tif","tiles.tif",)"
                                  R"("texture.png","preview.png"])");
    EXPECT_EQ(reported("/reference"),
              R"({"view":0,"width":157,"height":99,"focal_length_px":200,"baseline_m":0.1,)"
              R"("disparity_offset_px":4,"lens":{"model":"pinhole","focal_px":[200,200],)"
              R"("principal_px":[70.5,40.5],"skew_px":0,"distortion":[]},)"
              R"("pose":{"position_m":[0,0,0],"rotation":[[1,0,0],[0,1,0],[0,0,1]]}})");
    EXPECT_EQ(reported("/tiles/searched_px"), "[0,20]");
    EXPECT_LE(percentile(differences(map("disparity"), 6, 16), 99), 0.2);
    EXPECT_LE(percentile(differences(map("depth"), 2, 16), 99), 0.04);
    EXPECT_LE(percentile(differences(map("confidence"), 0.75, 16), 95), 0.25);
    EXPECT_LE(percentile(differences(tiles("sigma"), 0.025, 2), 95), 0.025);
    EXPECT_TRUE(std::isnan(tiles("foreground").at(9, 6)));
}

TEST_P(RunDepth, PointsLieInTheRigsFrameFromEitherView)
{
    write_middlebury();
    for (const int camera : {0, 1}) {
        ASSERT_TRUE(succeeded(
            run({"set", "--outputs", "depth,points", "--reference", std::to_string(camera)})));
        const Vertex vertex = vertex_at(120 - 6 * camera, 60);
        EXPECT_NEAR(vertex.z, 2, 0.04);
        EXPECT_NEAR(vertex.x, (120 - 70) * vertex.z / 200, camera ? 0.002 : 1e-6);
        EXPECT_NEAR(vertex.y, (60 - 40) * vertex.z / 200, 1e-6);
        for (int c = 0; c < 3; c++) {
            EXPECT_NEAR(vertex.colour[c], pattern(120, 60, c), 2);
        }
    }
}

TEST_P(RunDepth, WhatLiesBeyondInfinityHasNoDepth)
{
    write_middlebury("-30");
    ASSERT_TRUE(succeeded(run({"set", "--outputs", "depth,points"})));
    EXPECT_THAT(map("depth").values, testing::Each(testing::IsNan()));
    EXPECT_THAT(outputs().at("points.ply"), HasSubstr("element vertex 0\n"));
}

TEST_P(RunDepth, RefusesOutputsThatTheInputCannotGive)
{
    write_pair(3);
    write_middlebury();
    for (const char *output : {"depth", "points"}) {
        EXPECT_TRUE(failed_with(run(pair + Arguments{"--outputs", output}), 2, {output, "metric"}));
    }
    for (const char *output : {"disparity", "depth", "confidence", "points"}) {
        EXPECT_TRUE(failed_with(run({"set", "--disparity=6", "--outputs", output}), 2,
                                {output, "--disparity"}));
    }
    ASSERT_TRUE(succeeded(run({"set", "--disparity=6"})));
    EXPECT_EQ(reported("/files"), R"(["tiles.tif","texture.png","preview.png"])");
    write_middlebury("4", "628");
    EXPECT_TRUE(failed_with(run({"set"}), 1, {"im0.png", "157x99", "calib.txt", "628x99"}));
}

TEST_P(RunDepth, AnEdgeIsSharpHasTwoLayersAndItsOcclusionIsTransparent)
{
    write_board();
    ASSERT_TRUE(succeeded(run(pair)));
    const Raster disparity = map("disparity");
    EXPECT_NEAR(disparity.at(112, 30), 16, 0.5);
    EXPECT_NEAR(disparity.at(119, 30), 4, 0.5);
    EXPECT_NEAR(tiles("foreground").at(14, 3), 16, 0.5);
    EXPECT_NEAR(tiles("background").at(14, 3), 4, 0.5);
    const Raster preview = rgba("preview.png");
    const int left = (preview.width - frame_width) / 2;
    EXPECT_GT(preview.at(left + 112, 30, 1), preview.at(left + 119, 30, 1) + 100);

    EXPECT_LE(mean_alpha(60, 8, 68, 52), 64) << "hidden from the right camera";
    EXPECT_GE(mean_alpha(20, 8, 44, 52), 245) << "the wall";
    EXPECT_GE(mean_alpha(82, 8, 104, 48), 245) << "the board";
    EXPECT_GE(mean_alpha(32, 80, 140, 99), 245) << "blank";

    const double unknown = std::count_if(disparity.values.begin(), disparity.values.end(),
                                         [](float value) { return std::isnan(value); });
    EXPECT_NEAR(std::stod(reported("/pixels/unknown_share")), unknown / disparity.values.size(),
                1e-6);
}

TEST_P(RunDepth, MisalignmentIsReportedAndRemovedUnlessToldNotTo)
{
    write_pnm("left.pgm", wall(0));
    write_pnm("right.pgm", wall(5, 0.6));
    const auto texture_error = [&] {
        const double first_px = std::strtod(reported("/misalignment/0/y_px/0").c_str(), nullptr);
        return percentile(differences(channel_of(rgba("texture.png"), 0), wall(0, first_px), 16),
                          95);
    };
    ASSERT_TRUE(succeeded(run(pair)));
    EXPECT_NEAR(figure("/misalignment/1/y_px/0") - figure("/misalignment/0/y_px/0"), -0.6, 0.05);
    EXPECT_NEAR(figure("/misalignment/1/rms_px") + figure("/misalignment/0/rms_px"), 0.6, 0.05);
    EXPECT_GE(figure("/misalignment/1/largest_px"), figure("/misalignment/1/rms_px"));
    EXPECT_NEAR(figure("/residual_px/before"), 0.6, 0.05);
    EXPECT_LT(figure("/residual_px/after"), 0.05);
    EXPECT_LE(texture_error(), 1.5);
    ASSERT_TRUE(succeeded(run(pair + Arguments{"--no-align"})));
    EXPECT_EQ(reported("/misalignment"), "absent");
    EXPECT_GT(texture_error(), 3);
}

TEST_P(RunDepth, ASceneOutsideTheRangeIsUnknownWithAWarning)
{
    write_pair(24);
    const Outcome outcome = run(pair + Arguments{"--range", "0:10"});
    ASSERT_TRUE(succeeded(outcome));
    EXPECT_THAT(outcome.err, HasSubstr("of the scene lies outside the range 0:10"));
    EXPECT_THAT(reported("/warnings"), HasSubstr("outside the range 0:10"));
    EXPECT_GT(std::stod(reported("/pixels/unknown_share")), 0.9);
}

} // namespace
} // namespace run_test
