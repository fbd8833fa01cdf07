// tileproc calibrate target, on rendered and on real boards.
#include <gmock/gmock.h>

#include <cmath>
#include <cstdio>

#include "tests/cli/rig_file.h"
#include "tests/cli/run_fixture.h"
#include "tileproc/io.h"

namespace
{

using namespace run_test;
using testing::HasSubstr;
namespace fs = std::filesystem;

double baseline_mm(const tp_rig &rig)
{
    const double *a = rig.cameras[0].pose.position_m, *b = rig.cameras[1].pose.position_m;
    return 1000 * std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
}

class CalibrateTarget : public testing::Test, public Workspace
{
protected:
    Outcome tileproc(const Arguments &arguments) const
    {
        return run_tileproc(arguments, "cd '" + folder.path().string() + "'");
    }

    // Into "boards". The description also has a wall 1 m away, for the rig to measure.
    void render(const std::string &members, const std::string &board = R"("poses": 12)") const
    {
        write_json("made.json", "synth",
                   R"("width": 400, "height": 300, "focal": 350, "baseline": 0.06,
                      "positions": [[0, 0], [1, 0]], "read_noise": 1,
                      "surfaces": [{"disparity": 21, "grain": 0.3, "draw": [{"fill": 0.4}]}],
                      "board": {"corners": [9, 6], "square": 0.04, )" +
                       board + "}, " + members);
        ASSERT_TRUE(succeeded(tileproc({"synth", "made.json", "--boards", "-o", "boards"})));
    }

    Outcome calibrate(const Arguments &arguments, const std::string &output = "out") const
    {
        return tileproc(
            Arguments{"calibrate", "target", "--board", "9x6", "--square", "40mm", "-o", output} +
            arguments);
    }

    // Between the solved pair and the true one, over the frame, for points 1 m away.
    double error_px() const
    {
        const RigFile truth(folder / "boards/rig.json"), found(folder / "out/rig.json");
        double squares = 0;
        for (int i = 0; i < 63; i++) {
            const int column = i % 9, row = i / 9;
            const double x = 40 + 40.0 * column, y = 30 + 40.0 * row;
            const auto a = truth.transfer(x, y, 1), b = found.transfer(x, y, 1);
            squares += std::pow(a[0] - b[0], 2) + std::pow(a[1] - b[1], 2);
        }
        return std::sqrt(squares / 63);
    }

    const std::string pair = R"("lens": {"centre_blur": 0.6}, "cameras": [
        {"distortion": [-0.2, 0.05]}, {"distortion": [-0.17], "turn": [0.5, -1, 2], "off_centre": [5, -4]}])";
};

TEST_F(CalibrateTarget, RenderedBoardsGiveARigThatMeasuresDepth)
{
    render(pair, R"("poses": 20, "partial": 0, "bow": [0.001, 0])");
    fs::remove(folder / "boards/camera-0/003.tif");
    const Outcome outcome = calibrate({"boards"});
    ASSERT_TRUE(succeeded(outcome));
    EXPECT_THAT(outcome.out, HasSubstr("19/19"));
    EXPECT_THAT(outcome.out, HasSubstr("report.json corners.csv board.csv\n"));
    std::printf("%s%.4f px from the true rig\n", outcome.out.c_str(), error_px());
    EXPECT_LE(figure("/fit/rms_after_px"), 0.03);
    EXPECT_LE(error_px(), 0.03);
    EXPECT_NEAR(figure("/facts/bow_x_mm/value"), 1, 0.05);
    EXPECT_STREQ(RigFile(folder / "out/rig.json").camera_names[1], "camera-1");
    EXPECT_THAT(support::read_file(folder / "out/corners.csv"), HasSubstr("\n19,1,8,5,"));

    fs::rename(folder / "out", folder / "rig");
    ASSERT_TRUE(succeeded(tileproc({"synth", "made.json", "-o", "scene"})));
    ASSERT_TRUE(succeeded(run({"scene", "--rig", "rig/rig.json"})));
    EXPECT_LE(percentile(differences(map("depth"), 1.0, 40), 90), 0.005);
}

TEST_F(CalibrateTarget, PartsOfACharucoBoardOnMosaicsOfTwoSizes)
{
    render(R"("sensor": "GRBG", "lens": {"centre_blur": 0.6}, "cameras": [
                  {"distortion": [-0.1]}, {"size": [480, 320], "focal": 400, "turn": [0, 0, 180]}])",
           R"("poses": 12, "markers": 4, "partial": 0.5, "span": [0.7, 0.9])");
    const Outcome outcome =
        calibrate({"boards/camera-0", "boards/camera-1/*.tif", "--charuco", "--bayer", "GRBG"});
    ASSERT_TRUE(succeeded(outcome));
    std::printf("%s%.4f px from the true rig\n", outcome.out.c_str(), error_px());
    EXPECT_LE(error_px(), 0.03);
    const RigFile found(folder / "out/rig.json");
    EXPECT_EQ(found.rig.sensor, TP_SENSOR_GRBG);
    EXPECT_EQ(found.rig.cameras[1].width, 480);
}

TEST_F(CalibrateTarget, ScenesAndAGivenRigWhoseOtherContentIsKept)
{
    render(R"("lens": {"centre_blur": 0.6, "distortion": 0.5},
              "every_camera": {"vignetting": 0.2, "readout": 0.03})",
           R"("poses": 12, "partial": 0)");
    Arguments scenes;
    for (int shot = 0; shot < 12; shot++) {
        char images[128];
        std::snprintf(images, sizeof images,
                      R"("images": ["../boards/camera-0/%03d.tif", "../boards/camera-1/%03d.tif"])",
                      shot, shot);
        scenes.push_back("shot" + std::to_string(shot));
        fs::create_directory(folder / scenes.back());
        write_json(scenes.back() + "/scene.json", "scene", images);
    }
    ASSERT_TRUE(
        succeeded(calibrate(scenes + Arguments{"--rig", "boards/rig.json", "--terms", "0"})));
    EXPECT_LE(error_px(), 0.03);
    const RigFile found(folder / "out/rig.json");
    EXPECT_NEAR(found.rig.cameras[1].line_time_s, 1e-4, 1e-12);
    EXPECT_TRUE(found.kernel_paths[1] && found.flat_paths[1]);

    ASSERT_TRUE(succeeded(calibrate({scenes[0], "--rig", "boards/rig.json", "--keep-lenses"})));
    EXPECT_EQ(RigFile(folder / "out/rig.json").rig.cameras[1].lens.focal_px[0], 350);

    const std::string before = support::read_file(folder / "out/rig.json");
    EXPECT_TRUE(failed_with(calibrate({"boards/camera-1/000.tif", "boards/camera-0/000.tif",
                                       "--rig", "boards/rig.json", "--keep-lenses"}),
                            1, {"cameras 0 and 1 have changed places"}));
    EXPECT_TRUE(
        failed_with(calibrate({"boards", "--rig", "out/rig.json"}), 1, {"rig.json", "input"}));
    EXPECT_EQ(support::read_file(folder / "out/rig.json"), before);
}

TEST_F(CalibrateTarget, FailuresSayWhyAndWriteNothing)
{
    render(pair, R"("poses": 4, "partial": 0, "tilt": 0, "span": [0.8, 0.8])");
    EXPECT_TRUE(
        failed_with(calibrate({"boards", "--board", "10x7"}), 1, {"10x7", "a grid of 9x6"}));
    EXPECT_TRUE(failed_with(calibrate({"boards/camera-0", "absent"}), 1,
                            {"absent: found no images", "no such file"}));
    EXPECT_TRUE(failed_with(calibrate({"boards/camera-0/000.tif", "boards/camera-0/001.tif"}), 1,
                            {"in quotes"}));
    EXPECT_TRUE(failed_with(calibrate({"boards/camera-0/00[01].tif", "boards/camera-1"}), 1,
                            {"camera 0 has 2 usable views"}));
    write_pnm("boards/camera-1/004.pgm", wall(0));
    EXPECT_TRUE(failed_with(calibrate({"boards"}), 1, {"004.pgm", "157x99", "400x300"}));
    support::write_file(folder / "boards/camera-1/004.pgm", "P5 400");
    EXPECT_TRUE(failed_with(calibrate({"boards"}), 1, {"004.pgm"}));
    EXPECT_FALSE(fs::exists(folder / "out"));
}

TEST_F(CalibrateTarget, WrongUsage)
{
    const std::pair<Arguments, std::string> cases[] = {
        {{}, "found no input"},
        {{"a", "--square", "25"}, "such as 25mm"},
        {{"a", "--board", "9"}, "such as 9x6"},
        {{"a", "--board", "65x6"}, "from 3 to 64"},
        {{"a", "--keep-lenses"}, "give --rig"},
        {{"a", "--keep-lenses", "--rig", "r.json", "--terms", "2"}, "--terms describes new lenses"},
        {{"a", "--lens", "fisheye", "--terms", "5"}, "at most 4"},
        {{"a", "rig.json"}, "after --rig"},
        {Arguments(17, "left.jpg"), "in quotes"}};
    for (const auto &[arguments, words] : cases) {
        EXPECT_TRUE(failed_with(calibrate(arguments), 2, {words}));
    }
    EXPECT_TRUE(failed_with(tileproc({"calibrate", "target", "a", "-o", "out"}), 2, {"--board"}));
    EXPECT_TRUE(failed_with(tileproc({"calibrate", "target", "a", "--board", "9x6", "-o", "out"}),
                            2, {"--square"}));
}

TEST_F(CalibrateTarget, OpenCvsPairs)
{
    SKIP_WITHOUT_DATA("data/calib/opencv_chessboard");
    const std::string from = fs::absolute(support::data_path("data/calib/opencv_chessboard"));
    const Outcome outcome =
        calibrate({from + "/left*.jpg", from + "/right*.jpg", "--square", "25mm"}, "rig");
    ASSERT_TRUE(succeeded(outcome));
    EXPECT_THAT(outcome.out, testing::ContainsRegex("0  13/13 .*\n +1  13/13 "));
    EXPECT_THAT(outcome.err, testing::Not(HasSubstr("warning")));
    EXPECT_NEAR(baseline_mm(RigFile(folder / "rig/rig.json").rig), 83.2, 0.5);
    ASSERT_TRUE(
        succeeded(run({from + "/left01.jpg", from + "/right01.jpg", "--rig", "rig/rig.json"})));

    // Both cameras' images are in that one folder.
    ASSERT_TRUE(succeeded(calibrate({from, "--square", "25mm"})));
    EXPECT_EQ(baseline_mm(RigFile(folder / "out/rig.json").rig),
              baseline_mm(RigFile(folder / "rig/rig.json").rig));
    EXPECT_TRUE(failed_with(calibrate({from + "/left*.jpg", "--board", "8x6"}), 1,
                            {"a grid of 9x6", "8x6 in only"}));
}

} // namespace
