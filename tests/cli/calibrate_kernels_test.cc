// `tileproc calibrate kernels`, from its inputs to a run with its rig.
#include <cmath>
#include <cstdio>

#include "tests/cli/run_fixture.h"

namespace run_test
{
namespace
{

class CalibrateKernels : public testing::Test, public Workspace
{
protected:
    Outcome tileproc(const Arguments &arguments) const
    {
        return run_tileproc(arguments, "cd '" + folder.path().string() + "'");
    }

    Outcome calibrate(const Arguments &arguments, const std::string &output = "kernels") const
    {
        return tileproc(Arguments{"calibrate", "kernels", "-o", output} + arguments);
    }

    // 3x2 cells, whose spots lie half a pixel to the right of the middle sample.
    void write_grid(const std::string &name, int side, int channels = 1) const
    {
        const auto spot = [&](int x, int y, int) {
            const int middle = side / 2;
            return std::exp(
                -(std::pow(x % side - middle - 0.5, 2) + std::pow(y % side - middle, 2)) / 2);
        };
        write_float_tiff(name, draw(channels, spot, 3 * side, 2 * side));
    }

    Scores run_with(const std::string &label, const Arguments &arguments) const
    {
        EXPECT_TRUE(succeeded(run(Arguments{"scene", "--outputs", "disparity"} + arguments)));
        Scores found = scores({"out", "scene"});
        std::printf("%-14s disparity: median error %.3f px, bad-0.5 %.2f%%\n", label.c_str(),
                    found.at("median_px"), found.at("bad_0.5_percent"));
        return found;
    }
};

TEST_F(CalibrateKernels, LowersTheDisparityError)
{
    write_json("lens.json", "synth", R"("base": "quad", "positions": [[0, 0], [1, 0]],
        "lens": {"centre_blur": 0.6, "corner_blur": 1.3, "lateral_colour": [0.8, 0, -0.8]},
        "board": {"corners": [11, 8], "square": 0.04, "poses": 8})");
    const Arguments synth = {"synth", "lens.json", "--size", "640x480", "-o"};
    ASSERT_TRUE(succeeded(tileproc(synth + Arguments{"scene"})));
    ASSERT_TRUE(succeeded(tileproc(synth + Arguments{"boards", "--boards"})));
    const Scores plain = run_with("no kernels", {"--no-kernels"});
    const auto expect_gain = [&](const std::string &label) {
        const Scores found = run_with(label, {"--rig", "kernels/rig.json"});
        EXPECT_LT(found.at("median_px"), 0.85 * plain.at("median_px"));
        EXPECT_LT(found.at("bad_0.5_percent"), plain.at("bad_0.5_percent"));
    };

    ASSERT_TRUE(succeeded(calibrate({"scene", "--no-kernels"})));
    expect_gain("from the scene");

    const Outcome boards = calibrate({"--board", "11x8", "boards/camera-0", "boards/camera-1",
                                      "--rig", "boards/rig.json", "--no-kernels"});
    ASSERT_TRUE(succeeded(boards));
    EXPECT_NE(boards.err.find("extrapolated"), std::string::npos);
    expect_gain("from boards");
    const std::string page = support::read_file(folder / "kernels/report.html");
    for (const char *section : {"Sharpness (MTF50)", "Lateral colour", "Noise gain"}) {
        EXPECT_NE(page.find(section), std::string::npos) << section;
    }

    EXPECT_TRUE(
        failed_with(calibrate({"scene", "--rig", "kernels/rig.json"}), 1, {"rig.json", "input"}));
}

TEST_F(CalibrateKernels, LowersTheDisparityErrorOfNoisyMonoImages)
{
    write_json("lens.json", "synth", R"("base": "quad", "positions": [[0, 0], [1, 0]], "seed": 7,
        "sensor": "mono", "pixels": "u8", "black": 0, "white": 235, "read_noise": 1.5,
        "shot_noise": 0.02, "lens": {"centre_blur": 0.6, "corner_blur": 1.3},
        "board": {"corners": [11, 8], "square": 0.04, "poses": 8})");
    const Arguments synth = {"synth", "lens.json", "--size", "640x480", "-o"};
    ASSERT_TRUE(succeeded(tileproc(synth + Arguments{"scene"})));
    ASSERT_TRUE(succeeded(tileproc(synth + Arguments{"boards", "--boards"})));
    const Arguments rig = {"--board", "11x8", "--rig", "boards/rig.json", "--no-kernels"};
    ASSERT_TRUE(succeeded(calibrate(rig + Arguments{"boards"})));
    const Scores plain = run_with("no kernels", {"--no-kernels"});
    const Scores found = run_with("from boards", {"--rig", "kernels/rig.json"});
    EXPECT_LT(found.at("median_px"), plain.at("median_px"));
    EXPECT_LT(found.at("bad_0.5_percent"), plain.at("bad_0.5_percent"));

    EXPECT_TRUE(failed_with(
        calibrate(rig + Arguments{"boards/camera-1/00[01].tif", "boards/camera-0/00[01].tif"}), 1,
        {"cameras 0 and 1", "order"}));
}

TEST_F(CalibrateKernels, TakesALoneImage)
{
    const auto scene = [](double red_px) {
        return draw(3, [=](int x, int y, int channel) {
            return pattern(x - (channel == 0 ? red_px : 0), y, 0);
        });
    };
    write_float_tiff("lone.tif", scene(0.6));
    const Outcome outcome = calibrate({"lone.tif"}, "out");
    ASSERT_TRUE(succeeded(outcome));
    EXPECT_NE(outcome.out.find("rig.json rig-kernels-N.tif report.html"), std::string::npos);
    EXPECT_NEAR(100 * figure("/fit/least_coverage"), figure("/tables/kernels/rows/0/values/0"),
                1e-6);
    std::filesystem::rename(folder / "out", folder / "kernels");
    ASSERT_TRUE(succeeded(run({"lone.tif", "--rig", "kernels/rig.json", "--outputs", "cameras"})));
    EXPECT_LT(percentile(differences(map("camera-0"), scene(0), 8), 99),
              0.05 * percentile(differences(scene(0.6), scene(0), 8), 99));
}

TEST_F(CalibrateKernels, TakesPointSpreads)
{
    write_grid("odd.tif", 11);
    write_grid("even.tif", 12);
    write_float_tiff("moved.tif", wall(-0.5));
    const Arguments frame = {"--psf", "3x2", "--size", "157x99", "--sensor", "mono"};
    for (const Arguments &grid : {Arguments{"odd.tif"}, {"even.tif", "--origin", "6"}}) {
        ASSERT_TRUE(succeeded(calibrate(frame + grid)));
        ASSERT_TRUE(
            succeeded(run({"moved.tif", "--rig", "kernels/rig.json", "--outputs", "cameras"})));
        EXPECT_LT(percentile(differences(map("camera-0"), wall(0), 8), 99),
                  0.05 * percentile(differences(wall(-0.5), wall(0), 8), 99));
    }
    EXPECT_TRUE(
        failed_with(calibrate(frame + Arguments{"even.tif"}), 1, {"--origin 6", "--origin 5.5"}));
    EXPECT_TRUE(failed_with(calibrate({"--psf", "3x2", "odd.tif"}), 1, {"--size"}));

    write_json("pair.json", "rig", R"("cameras": [{"position": [0, 0]}, {"position": [1, 0]}])");
    const Arguments pair = {"--psf", "3x2", "--rig", "pair.json", "--size", "64x48", "odd.tif"};
    EXPECT_TRUE(failed_with(calibrate(pair), 1, {"--sensor"}));
    EXPECT_TRUE(succeeded(calibrate(pair + Arguments{"--sensor", "RGGB"}, "pair")));
    EXPECT_TRUE(std::filesystem::exists(folder / "pair/rig-kernels-1.tif"));
    EXPECT_TRUE(failed_with(calibrate(pair + Arguments{"odd.tif", "odd.tif", "--sensor", "mono"}),
                            1, {"found 3 grids", "2 cameras"}));
}

TEST_F(CalibrateKernels, TakesAStackAsColours)
{
    const Raster colours = draw(
        3,
        [](int x, int y, int channel) {
            return std::exp(-(std::pow(x - 5 - 0.3 * channel, 2) + std::pow(y - 5, 2)) /
                            (2 + channel));
        },
        11, 11);
    write_float_tiff("rgb.tif", colours);
    write_pages("stack.tif",
                {channel_of(colours, 0), channel_of(colours, 1), channel_of(colours, 2)});
    write_pages("two.tif", {channel_of(colours, 0), channel_of(colours, 1)});
    const Arguments frame = {"--psf", "1x1", "--size", "64x48", "--sensor", "RGB"};
    ASSERT_TRUE(succeeded(calibrate(frame + Arguments{"rgb.tif"}, "a")));
    ASSERT_TRUE(succeeded(calibrate(frame + Arguments{"stack.tif"}, "b")));
    EXPECT_TRUE(support::read_file(folder / "a/rig-kernels-0.tif") ==
                support::read_file(folder / "b/rig-kernels-0.tif"));
    EXPECT_TRUE(failed_with(calibrate(frame + Arguments{"two.tif"}), 1, {"two.tif", "2 pages"}));
}

TEST_F(CalibrateKernels, TakesRealBoards)
{
    SKIP_WITHOUT_DATA("data/calib/opencv_chessboard");
    const Outcome outcome =
        calibrate({"--board", "9x6", data("calib/opencv_chessboard") / "left*.jpg"});
    ASSERT_TRUE(succeeded(outcome));
    EXPECT_NE(outcome.out.find("corner MTF50"), std::string::npos);
}

TEST_F(CalibrateKernels, SaysWhatIsWrong)
{
    write_pnm("grey.pgm", wall(0));
    write_pnm("blank.ppm", draw(3, [](int, int, int) { return 100; }));
    EXPECT_TRUE(failed_with(calibrate({"grey.pgm"}), 1, {"mono", "--bayer", "--board"}));
    EXPECT_TRUE(failed_with(calibrate({"blank.ppm"}), 1, {"camera 0", "lateral colour", "detail"}));
    EXPECT_TRUE(failed_with(calibrate({}), 2, {"no input"}));
    EXPECT_TRUE(failed_with(calibrate({"blank.ppm", "--blur", "1"}), 2, {"--blur", "--board"}));
    EXPECT_TRUE(failed_with(calibrate({"blank.ppm", "--origin", "1"}), 2, {"--origin", "--psf"}));
    EXPECT_TRUE(failed_with(calibrate({"blank.ppm", "--psf", "1x1", "--board", "9x6"}), 2,
                            {"--psf", "--board"}));
    EXPECT_FALSE(std::filesystem::exists(folder / "kernels"));
}

} // namespace
} // namespace run_test
