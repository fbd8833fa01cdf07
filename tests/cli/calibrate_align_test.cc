// tileproc calibrate align
#include <array>
#include <cmath>

#include <gmock/gmock.h>

#include "tests/cli/rig_file.h"
#include "tests/cli/run_fixture.h"
#include "tileproc/io.h"

namespace
{

using namespace run_test;
using testing::AllOf;
using testing::HasSubstr;

double rms_between(const RigFile &a, const RigFile &b, double depth_m)
{
    double squares = 0;
    for (int i = 0; i < 81; i++) {
        const int column = i % 9, row = i / 9;
        const double x = (column + 0.5) * a.rig.width / 9, y = (row + 0.5) * a.rig.height / 9;
        const auto one = a.transfer(x, y, depth_m), other = b.transfer(x, y, depth_m);
        squares += std::pow(std::hypot(one[0] - other[0], one[1] - other[1]), 2);
    }
    return std::sqrt(squares / 81);
}

class Aligning : public Workspace
{
public:
    Outcome tileproc(const Arguments &arguments) const
    {
        return run_tileproc(arguments, "cd '" + folder.path().string() + "'");
    }

    Outcome align(const Arguments &arguments, const std::string &output = "out") const
    {
        return tileproc(Arguments{"calibrate", "align", "-o", output, "--backend", backend} +
                        arguments);
    }

    // A pair's scene with a far sky over a meadow.
    void render(const std::string &name, const std::string &members) const
    {
        write_json(name + ".json", "synth", members + R"("width": 320, "height": 240,
            "positions": [[0, 0], [1, 0]], "read_noise": 1, "surfaces": [
            {"disparity": 0, "draw": [{"fill": 0.5}, {"patches": [20, 14], "tint": 0.8}]},
            {"at": [160, 90], "disparity": 3, "slant": [0.03, 0.1], "draw": [
                {"box": [-400, 0, 400, 400], "fill": 0.3}, {"patches": [9, 9], "tint": 0.6}]}])");
        ASSERT_TRUE(succeeded(tileproc({"synth", name + ".json", "-o", name})));
    }

    // Turns and zooms a rig's second camera, by about 20 px in EuRoC's frame.
    void knock(const std::string &from, const std::string &to) const
    {
        RigFile file(folder / from);
        tp_camera &camera = file.rig.cameras[1];
        tp_pose turn{};
        tp_rotation_from_vector(std::array{0.04, 0.0, 0.02}.data(), turn.rotation);
        camera.pose = tp_pose_compose(&camera.pose, &turn);
        camera.lens.focal_px[0] *= 1.01;
        camera.lens.focal_px[1] *= 1.01;
        tp_folder *place = nullptr;
        ASSERT_EQ(tp_folder_open(folder.path().c_str(), &place, nullptr), TP_OK);
        EXPECT_EQ(tp_write_rig(place, to.c_str(), &file, nullptr), TP_OK);
        EXPECT_EQ(tp_folder_commit(place, nullptr), TP_OK);
        tp_folder_close(place);
    }
};

class CalibrateAlign : public support::BackendTest, public Aligning
{
protected:
    CalibrateAlign()
    {
        backend = GetParam().name;
    }
};
ON_BOTH_BACKENDS(CalibrateAlign);

TEST_P(CalibrateAlign, CorrectsAKnockedPairAndKeepsTheRestOfItsRig)
{
    const std::string lens = R"("lens": {"centre_blur": 0.6, "distortion": 0.4},
        "every_camera": {"vignetting": 0.2, "readout": 0.01, "defects": 3}, )";
    const std::string knocked = R"("cameras": [{}, {"turn": [2.5, -1.5, 1], "focal": 324}], )";
    render("before", lens);
    render("street", lens + knocked);
    const Outcome outcome =
        align({"street", "--rig", "before/rig.json", "--infinity", "0,0,320,70"});
    ASSERT_TRUE(succeeded(outcome));
    EXPECT_THAT(outcome.out, AllOf(HasSubstr("held as the gauge: the cameras' positions"),
                                   HasSubstr("left alone: nothing"), HasSubstr("region 0")));

    const RigFile given(folder / "before/rig.json"), truth(folder / "street/rig.json");
    const RigFile solved(folder / "out/rig.json");
    EXPECT_GT(rms_between(truth, given, 5), 15);
    EXPECT_LE(rms_between(truth, solved, 5), 0.04);
    EXPECT_GT(solved.deviations[1].rotation_rad[1], 0);
    for (int i = 0; i < 2; i++) {
        const tp_camera &old = given.rig.cameras[i], &camera = solved.rig.cameras[i];
        EXPECT_NE(solved.kernel_paths[i], nullptr);
        EXPECT_NE(solved.flat_paths[i], nullptr);
        EXPECT_EQ(camera.line_time_s, old.line_time_s);
        EXPECT_EQ(camera.conditioning.defect_count, 3U);
        EXPECT_EQ(camera.conditioning.white, old.conditioning.white);
        EXPECT_EQ(camera.pose.position_m[0], old.pose.position_m[0]);
    }
    const Outcome rerun = tileproc({"run", "street", "--rig", "out/rig.json", "-o", "result",
                                    "--outputs", "tiles", "--range", "-2:24"});
    ASSERT_TRUE(succeeded(rerun));
    EXPECT_THAT(rerun.out, HasSubstr("removed a misalignment of up to 0.0"));
    EXPECT_TRUE(failed_with(align({"street", "--rig", "out/rig.json"}), 1, {"rig.json", "input"}));
}

TEST_P(CalibrateAlign, TakesManyScenesByFolderOrByCamera)
{
    const std::string knocked = R"("cameras": [{}, {"turn": [1, 0, 0.5]}], )";
    render("before", "");
    render("a", knocked);
    render("b", knocked + R"("seed": 2, )");
    for (const std::string camera : {"0", "1"}) {
        std::filesystem::create_directory(folder / ("cam" + camera));
        std::filesystem::copy(folder / ("a/view-" + camera + ".tif"),
                              folder / ("cam" + camera + "/2.tif"));
        std::filesystem::copy(folder / ("b/view-" + camera + ".tif"),
                              folder / ("cam" + camera + "/3.tif"));
    }
    std::filesystem::copy(folder / "a/view-0.tif", folder / "cam0/1.tif");
    const Arguments rest = {"--rig", "before/rig.json", "--disparity", "1:0,0,320,70=0"};
    const Outcome by_scene = align(Arguments{"a", "b/scene.json"} + rest);
    ASSERT_TRUE(succeeded(by_scene));
    EXPECT_THAT(by_scene.out, HasSubstr("of 2 scenes"));
    const Outcome by_camera = align(Arguments{"cam0", "cam1"} + rest, "again");
    ASSERT_TRUE(succeeded(by_camera));
    EXPECT_THAT(by_camera.err, HasSubstr("1 of 3 moments"));
    const RigFile truth(folder / "a/rig.json"), first(folder / "out/rig.json");
    EXPECT_LE(rms_between(truth, first, 5), 0.03);
    EXPECT_LE(rms_between(first, RigFile(folder / "again/rig.json"), 5), 0.002);
    EXPECT_TRUE(failed_with(align({"a", "before"}, "mixed"), 1, {"before", "calibration differs"}));
}

TEST_P(CalibrateAlign, RecoversMotorcyclesVerticalOffset)
{
    SKIP_WITHOUT_DATA("data/stereo/Motorcycle");
    const std::filesystem::path scene = data("stereo/Motorcycle");
    const Outcome outcome = align({scene});
    ASSERT_TRUE(succeeded(outcome));
    EXPECT_THAT(outcome.out, HasSubstr("left alone: camera 1's azimuth"));
    EXPECT_THAT(support::read_file(folder / "out/report.html"), HasSubstr("s azimuth"));
    const RigFile solved(folder / "out/rig.json");
    EXPECT_STREQ(solved.camera_names[1], "im1");
    const Raster along = read_image(scene / "disp0GT.pfm"),
                 across = read_image(scene / "disp0GTy.pfm");
    const Raster mask = read_image(scene / "mask0nocc.png");
    // Of every pixel with a truth, and of those that the right camera sees too.
    double squares[2] = {}, counts[2] = {};
    for (int i = 0; i < along.width * along.height; i++) {
        const int x = i % along.width, y = i / along.width;
        if (std::isfinite(along.at(x, y) + across.at(x, y))) {
            const double depth_m = 0.193001 * 999.421 / (along.at(x, y) + 32.778); // calib.txt
            const double offset_px = solved.transfer(x + 0.5, y + 0.5, depth_m)[1] - (y + 0.5);
            for (int set = 0; set <= (mask.at(x, y) == 255); set++) {
                squares[set] += std::pow(offset_px - across.at(x, y), 2);
                counts[set]++;
            }
        }
    }
    const double all_px = std::sqrt(squares[0] / counts[0]);
    const double seen_px = std::sqrt(squares[1] / counts[1]);
    std::printf("Motorcycle: recovered to %.4f px where both cameras see, %.4f px everywhere\n",
                seen_px, all_px);
    EXPECT_LE(seen_px, 0.08);
    EXPECT_LE(all_px, 0.081);
    EXPECT_THAT(outcome.err, testing::Not(HasSubstr("beyond infinity")));
    EXPECT_THAT(align({scene / "im1.png", scene / "im0.png", "--rig", scene / "calib.txt"}).err,
                HasSubstr("not in the rig's order"));
}

TEST_P(CalibrateAlign, GivesEurocOneRigKnockedOrNot)
{
    SKIP_WITHOUT_DATA("data/calib/euroc");
    const std::filesystem::path set = data("calib/euroc/mav0");
    ASSERT_TRUE(succeeded(tileproc({"rig", "import", set, "-o", "given.json"})));
    knock("given.json", "knocked.json");
    const Arguments images = {set / "cam0/data", set / "cam1/data", "--rig"};
    ASSERT_TRUE(succeeded(align(images + Arguments{"given.json"}, "kept")));
    ASSERT_TRUE(succeeded(align(images + Arguments{"knocked.json"})));
    const RigFile given(folder / "given.json"), kept(folder / "kept/rig.json");
    const double knock_px = rms_between(given, RigFile(folder / "knocked.json"), 3);
    const double apart_px = rms_between(kept, RigFile(folder / "out/rig.json"), 3);
    std::printf("EuRoC: changed by %.3f px; knocked by %.1f px, it comes to %.3f px of that\n",
                rms_between(given, kept, 3), knock_px, apart_px);
    EXPECT_LE(rms_between(given, kept, 3), 0.1);
    EXPECT_GT(knock_px, 15);
    EXPECT_LE(apart_px, 0.3);
    EXPECT_TRUE(failed_with(align({set / "cam1/data", set / "cam0/data", "--rig", "given.json"}), 1,
                            {"beyond infinity", "order"}));
}

TEST_P(CalibrateAlign, GivesLensesToARealThermalPair)
{
    SKIP_WITHOUT_DATA("data/thermal/ms2_000011");
    const std::filesystem::path set = data("thermal/ms2_000011");
    const Outcome outcome = align({set / "left/000011_thr.png", set / "right/000011_thr.png"});
    ASSERT_TRUE(succeeded(outcome));
    EXPECT_THAT(outcome.err, HasSubstr("not to scale"));
    EXPECT_THAT(outcome.out, HasSubstr("left alone: camera 1's azimuth"));
    std::printf("Thermal: residuals of %.3f px become %.3f px\n", figure("/fit/rms_before_px"),
                figure("/fit/rms_after_px"));
    EXPECT_LT(figure("/fit/rms_after_px"), 0.4 * figure("/fit/rms_before_px"));
}

TEST_P(CalibrateAlign, FailsOnALevelPairThatIsSaidToBeUpright)
{
    SKIP_WITHOUT_DATA("data/stereo/venus");
    EXPECT_TRUE(failed_with(align({data("stereo/venus"), "--positions", "0,0 0,1"}), 1,
                            {"positions may be wrong"}));
}

TEST(CalibrateAlignUsage, NamesWhatIsWrong)
{
    const Aligning place;
    place.write_pair(3);
    const Arguments pair = {"left.pgm", "right.pgm"};
    EXPECT_TRUE(failed_with(place.align({}), 2, {"no input"}));
    for (const char *box : {"1,2,3", "1,2,3,4,5", "1,2,3,4.5", "-1:1,2,3,4", "1,2,3,4=5", ""}) {
        EXPECT_TRUE(failed_with(place.align(pair + Arguments{"--infinity", box}), 2,
                                {"--infinity", "X,Y,WIDTH,HEIGHT"}));
    }
    EXPECT_TRUE(failed_with(place.align(pair + Arguments{"--depth", "1,2,3,4"}), 2, {"=METRES"}));
    EXPECT_TRUE(failed_with(place.align(pair + Arguments{"--no-kernels"}), 2, {"--no-kernels"}));
    EXPECT_TRUE(failed_with(place.align(pair + Arguments{"--depth", "0,0,9,9=5"}), 1,
                            {"region 0", "no lenses"}));
    EXPECT_TRUE(failed_with(place.align({"left.pgm"}), 1, {"two cameras"}));
    EXPECT_TRUE(failed_with(place.align({"."}), 1, {"no scene.json"}));
    place.write_pnm("blank.pgm", draw(1, [](int, int, int) { return 90; }));
    EXPECT_TRUE(failed_with(place.align({"left.pgm", "blank.pgm"}), 1, {"tiles of detail"}));
    EXPECT_FALSE(std::filesystem::exists(place.folder / "out"));
}

} // namespace
