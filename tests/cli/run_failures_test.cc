// `tileproc run`: wrong usage, bad input, and a machine that runs short.
#include <gmock/gmock.h>

#include <cfloat>
#include <cmath>
#include <regex>

#include "tests/cli/run_fixture.h"

namespace run_test
{
namespace
{

namespace fs = std::filesystem;

const Arguments pair = {"left.pgm", "right.pgm"};

class RunFailure : public testing::Test, public Workspace
{
protected:
    RunFailure()
    {
        write_pair(3);
    }

    void expect_refusal(int status, const Arguments &arguments, const Arguments &words,
                        const std::string &shell_setup = "") const
    {
        SCOPED_TRACE(testing::PrintToString(arguments));
        const Outcome outcome = run(arguments, shell_setup);
        EXPECT_TRUE(failed_with(outcome, status, words));
        EXPECT_EQ(outcome.out, "");
        EXPECT_FALSE(fs::exists(folder / "out"));
    }

    void truncate(const std::string &name) const
    {
        fs::resize_file(folder / name, fs::file_size(folder / name) / 2);
    }
};

TEST_F(RunFailure, HelpNamesEveryOptionAndNothingIsRun)
{
    const Outcome outcome = run(pair + Arguments{"--help"});
    ASSERT_TRUE(succeeded(outcome));
    for (const char *option : {"--output ",   "--outputs",   "--rig",        "--positions",
                               "--reference", "--bayer",     "--no-kernels", "--no-repair",
                               "--no-align",  "--range",     "--disparity",  "--radius",
                               "--pairs",     "--black",     "--white ",     "--white-balance",
                               "--cameras",   "--rectified", "--unit",       "--baseline",
                               "--lens",      "--sensor",    "--backend",    "--device",
                               "--threads",   "--isa"}) {
        EXPECT_THAT(outcome.out, testing::HasSubstr(option));
    }
    EXPECT_FALSE(fs::exists(folder / "out"));
}

TEST_F(RunFailure, AMalformedValueIsQuotedWithItsOption)
{
    const std::map<std::string, Arguments> values = {
        {"--backend", {"gpu", ""}},
        {"--device", {"-1", "0.5"}},
        {"--threads", {"0", "2x", "", "1025", "99999999999999999999"}},
        {"--isa", {"mmx"}},
        {"--positions", {"", "0,0 1", "0,0 nan,0", "0,0-1,0", "0,5,0 1,0", "0,0 1e9,0"}},
        {"--reference", {"left", "-1", "16"}},
        {"--bayer", {"RGB", "mono", "RGBG"}},
        {"--black", {"", "1,2", "1,2,3,4", "1,,3", "dark", "1e10"}},
        {"--white", {"0", "-1", "1,2,3"}},
        {"--white-balance", {"2", "2,1", "2,0,1", "2,1,1,", "2 1 1"}},
        {"--range", {"5", "5:", "9:1", "2:2", "0:inf", "0:9px", "0,5:9"}},
        {"--disparity", {"1e30"}},
        {"--outputs", {"tile", ""}},
        {"--radius", {"0", "8"}},
        {"--pairs", {"0", "0,1.5"}},
    };
    for (const auto &[option, wrong] : values) {
        for (const std::string &value : wrong) {
            expect_refusal(2, pair + Arguments{option, value},
                           {option, "'" + value + "'", "expected"});
        }
    }
}

TEST_F(RunFailure, WrongUsageSaysWhatToGive)
{
    EXPECT_TRUE(failed_with(run_tileproc({"run", "a.png", "b.png"}), 2, {"-o DIR"}));
    expect_refusal(2, {}, {"no input"});
    expect_refusal(2, {""}, {"input is empty"});
    expect_refusal(2, pair + Arguments{"-o", ""}, {"-o is empty"});
    expect_refusal(2, pair + Arguments{"--colour"}, {"unknown option '--colour'", "run --help"});
    expect_refusal(2, pair + Arguments{"-xy"}, {"unknown option '-x'"});
    expect_refusal(2, pair + Arguments{"--range"}, {"--range needs a value"});
    expect_refusal(2, pair + Arguments{"--rig", "left.yaml", "right.yaml"},
                   {"right.yaml", "--rig before each"});
    expect_refusal(2, pair + Arguments{"--no-kernels=1"}, {"--no-kernels takes no value"});
    expect_refusal(2, pair + pair, {"4 images", "--rig", "--positions"});
    expect_refusal(2, Arguments(17, "left.pgm"), {"17 images", "16"});
    expect_refusal(2, pair + Arguments{"rig.json"}, {"rig.json", "--rig"});
    for (const char *output : {"disparity", "tiles", "correlation", "preview"}) {
        expect_refusal(2, {"left.pgm", "--outputs", output}, {output, "two or more images"});
    }
}

TEST_F(RunFailure, ContradictoryOptionsAreWrongUsage)
{
    write_scene(2);
    expect_refusal(2, pair + Arguments{"--range=0:9", "--disparity=3"}, {"--range", "--disparity"});
    expect_refusal(2, pair + Arguments{"--positions=0,0 1,0 2,0"}, {"3 entries", "expected 2"});
    expect_refusal(2, pair + Arguments{"--reference=2"}, {"camera 2", "0 to 1"});
    expect_refusal(2, pair + Arguments{"--radius=3"}, {"--radius", "correlation"});
    expect_refusal(2, pair + Arguments{"--outputs=correlation", "--pairs=0,2"}, {"camera 2"});
    expect_refusal(2, pair + Arguments{"--backend=cuda", "--isa=scalar"}, {"--isa", "cuda"});
    expect_refusal(2, {"left.pgm", "--range=0:9"}, {"--range", "two or more images"});
    expect_refusal(2, {"scene", "--positions=0,0 1,0"}, {"--positions", "scene/rig.json"});
    expect_refusal(2, pair + Arguments{"--rectified"}, {"--rectified", "--rig"});
    expect_refusal(2, pair + Arguments{"--white-balance=2,1,1"}, {"--white-balance", "grey"});
    expect_refusal(2, pair + Arguments{"--black=2,1,1"}, {"--black", "grey"});
    expect_refusal(1, pair + Arguments{"--black=20", "--white=10"}, {"left.pgm", "10", "20"});
    expect_refusal(2, {"scene", "--bayer=rggb"}, {"--bayer is RGGB", "scene/rig.json", "mono"});
}

TEST_F(RunFailure, AMissingOrDamagedFileIsNamed)
{
    expect_refusal(1, {"left.pgm", "gone.png"}, {"gone.png", "No such file"});
    expect_refusal(1, {"first.png", "second.png"}, {"first.png"});
    expect_refusal(1, {"."}, {"no scene.json", "im0.png"});
    expect_refusal(1, pair + Arguments{"--rig=gone.json"}, {"gone.json", "No such file"});
    expect_refusal(1, pair + Arguments{"--disparity=3,5"}, {"3,5", "No such file"});
    support::write_file(folder / "notes.png", "not a picture");
    expect_refusal(1, {"notes.png"}, {"notes.png", "expected"});
    write_float_tiff("cut.tif", wall(0));
    for (const char *name : {"right.pgm", "cut.tif"}) {
        truncate(name);
        expect_refusal(1, {name}, {name});
    }
}

TEST_F(RunFailure, MismatchedFilesAreBothNamed)
{
    const Shader black = [](int, int, int) { return 0; };
    write_pnm("small.pgm", draw(1, black, 157, 15));
    write_pnm("deep.pgm", wall(0), 65535);
    write_pnm("colour.ppm", wall(0, 0, 3));
    write_float_tiff("given.tif", draw(1, black, 19, 13));
    write_scene(2);
    expect_refusal(1, {"left.pgm", "small.pgm"}, {"left.pgm", "157x99", "small.pgm", "157x15"});
    expect_refusal(1, {"left.pgm", "deep.pgm"}, {"left.pgm", "8-bit", "deep.pgm", "16-bit"});
    expect_refusal(1, {"left.pgm", "colour.ppm"}, {"left.pgm", "grey", "colour.ppm", "RGB"});
    expect_refusal(1, Arguments(2, "small.pgm"), {"small.pgm", "157x15", "16"});
    expect_refusal(1, {"colour.ppm", "--bayer=RGGB"}, {"colour.ppm", "--bayer"});
    expect_refusal(1, pair + Arguments{"--disparity=given.tif"}, {"given.tif", "19x13", "20x13"});
    const Arguments rig = {"--rig=scene/rig.json"};
    expect_refusal(1, Arguments{"left.pgm"} + rig, {"rig.json", "2 cameras"});
    expect_refusal(1, Arguments(2, "small.pgm") + rig, {"small.pgm", "rig.json", "157x99"});
    expect_refusal(1, Arguments(2, "colour.ppm") + rig, {"colour.ppm", "rig.json", "mono"});
}

TEST_F(RunFailure, APixelThatWouldPoisonTheOutputsIsNamed)
{
    const std::map<std::string, float> marks = {
        {"NaN", -NAN}, {"inf", INFINITY}, {"-3.40282e+38", -FLT_MAX}};
    for (const auto &[text, value] : marks) {
        Raster image = wall(0, 0, 3);
        image.values[(98 * frame_width + 156) * 3 + 2] = value;
        write_float_tiff("holed.tif", image);
        expect_refusal(1, {"holed.tif"}, {"holed.tif", "(156, 98) is " + text});
    }
}

TEST_F(RunFailure, ADamagedRigOrKernelFileIsNamed)
{
    write_scene(2, true);
    truncate("scene/kernels.tif");
    expect_refusal(1, {"scene"}, {"scene/kernels.tif"});
    EXPECT_TRUE(succeeded(run({"scene", "--no-kernels"})));
    fs::remove_all(folder / "out");

    const std::string rig = support::read_file(folder / "scene/rig.json");
    const std::string with_nan = std::regex_replace(rig, std::regex(R"(\[\s*2,)"), "[NaN,");
    ASSERT_NE(with_nan, rig);
    support::write_file(folder / "scene/rig.json", with_nan);
    expect_refusal(1, {"scene"}, {"scene/rig.json", "NaN"});
}

TEST_F(RunFailure, CamerasInOnePlaceCannotBeSearched)
{
    expect_refusal(1, pair + Arguments{"--positions=1,1 1,1"}, {"position"});
}

TEST_F(RunFailure, AnAbsentGpuIsNotReplacedByTheCpu)
{
    expect_refusal(1, pair + Arguments{"--backend=cuda", "--device=999"}, {"CUDA"});
}

TEST_F(RunFailure, NoInputOrUnrelatedFileIsOverwritten)
{
    ASSERT_TRUE(succeeded(run(pair)));
    support::write_file(folder / "out/camera-1.tif", "the user's own");
    const auto before = outputs();
    EXPECT_TRUE(failed_with(run(pair + Arguments{"--outputs=tiles,cameras"}), 1, {"camera-1.tif"}));
    EXPECT_TRUE(failed_with(run({"out/texture.png"}), 1, {"texture.png", "input"}));
    EXPECT_TRUE(failed_with(run(pair + Arguments{"--disparity=./out/tiles.tif"}), 1,
                            {"tiles.tif", "input"}));
    EXPECT_TRUE(failed_with(run(pair + Arguments{"-o", "left.pgm"}), 1, {"left.pgm"}));
    EXPECT_TRUE(outputs() == before);
}

TEST_F(RunFailure, AFullDiskLeavesTheFolderAsItWas)
{
    // In blocks of 512 bytes: room for tiles.tif and the report, but for no camera.
    const std::string limit = "ulimit -f 40";
    const Arguments arguments = pair + Arguments{"--outputs=tiles,cameras"};
    expect_refusal(1, arguments, {"out/camera-0.tif", "File too large"}, limit);

    ASSERT_TRUE(succeeded(run(arguments + Arguments{"--disparity=1"})));
    const auto count_entries = [&] {
        return std::distance(fs::directory_iterator(folder / "out"), {});
    };
    const auto before = outputs();
    const auto entries = count_entries();
    EXPECT_TRUE(failed_with(run(arguments, limit), 1, {"out/camera-0.tif"}));
    EXPECT_TRUE(outputs() == before);
    EXPECT_EQ(count_entries(), entries);
}

TEST_F(RunFailure, TooLittleMemoryIsOneMessage)
{
#ifdef __SANITIZE_ADDRESS__
    GTEST_SKIP() << "Skipped: AddressSanitizer cannot start under a limit on address space";
#endif
    const std::string limit = "ulimit -v 400000";
    const auto write_black = [&](const char *name, int side) {
        const std::string header =
            "P5 " + std::to_string(side) + " " + std::to_string(side) + " 65535\n";
        support::write_file(folder / name, header);
        fs::resize_file(folder / name, header.size() + size_t{2} * side * side);
    };
    write_black("huge.pgm", 16384);
    expect_refusal(1, {"huge.pgm", "--threads=2"}, {"huge.pgm", "memory"}, limit);
    write_black("large.pgm", 6000);
    expect_refusal(1, {"large.pgm", "--bayer=RGGB", "--threads=2"}, {"texture", "memory"}, limit);
}

} // namespace
} // namespace run_test
