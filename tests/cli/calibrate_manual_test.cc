// The commands of docs/calibrate.md, as they stand there, and what all three calibrations share.
#include <cjson/cJSON.h>
#include <gmock/gmock.h>

#include <cmath>
#include <memory>

#include "tests/cli/program.h"
#include "tests/cli/rig_file.h"
#include "tests/support/paths.h"
#include "tileproc/io.h"
#include "tileproc/quantile.h"

namespace
{

namespace fs = std::filesystem;
using support::read_file;
using testing::HasSubstr;

std::string commands_of(const fs::path &page)
{
    std::istringstream lines(read_file(page));
    std::string commands;
    bool is_command = false;
    for (std::string line; std::getline(lines, line);) {
        if (line.rfind("```", 0) == 0) {
            is_command = line == "```sh";
        } else if (is_command) {
            commands += line + "\n";
        }
    }
    return commands;
}

std::vector<float> read_depth(const fs::path &path)
{
    tp_picture picture{};
    tp_error error;
    if (tp_read_picture(path.c_str(), &picture, &error) != TP_OK) {
        throw std::runtime_error(error.message);
    }
    const auto *first = static_cast<const float *>(picture.pixels);
    std::vector<float> depth(first, first + picture.image.width * picture.image.height);
    tp_picture_free(&picture);
    return depth;
}

// The `share` quantile of the depth's signed relative error, over the pixels nearer than 15 m.
// There the disparity is 5 px, so 2% is 0.1 px.
float depth_error(const fs::path &result, const fs::path &scene, double share)
{
    const std::vector<float> found = read_depth(result / "depth.tif");
    const std::vector<float> truth = read_depth(scene / "truth-depth.tif");
    std::vector<float> errors;
    for (size_t i = 0; i < truth.size(); i++) {
        if (truth[i] < 15) {
            errors.push_back(std::isnan(found.at(i)) ? INFINITY : found[i] / truth[i] - 1);
        }
    }
    return tp_quantile(errors.data(), errors.size(), share);
}

class CalibrationManual : public testing::Test
{
protected:
    static void SetUpTestSuite()
    {
        temp = std::make_unique<support::TempFolder>();
        support::write_file(*temp / "walk.sh",
                            "tileproc() { '" + fs::absolute(support::program_path()).string() +
                                "' \"$@\"; }\n" +
                                commands_of(support::source_path("docs/calibrate.md")));
        const std::string command = "cd '" + temp->path().string() + "' && sh -e walk.sh >log 2>&1";
        exit_status = std::system(command.c_str());
    }

    static void TearDownTestSuite()
    {
        temp.reset();
    }

    void SetUp() override
    {
        ASSERT_EQ(exit_status, 0) << read_file(*temp / "log");
    }

    static Outcome calibrate(std::vector<std::string> words)
    {
        words.insert(words.begin(), "calibrate");
        return run_tileproc(words, "cd '" + temp->path().string() + "'");
    }

    static double fit_figure(const std::string &folder, const char *key)
    {
        cJSON *root = cJSON_Parse(read_file(*temp / folder / "report.json").c_str());
        const double figure =
            cJSON_GetNumberValue(cJSON_GetObjectItem(cJSON_GetObjectItem(root, "fit"), key));
        cJSON_Delete(root);
        return figure;
    }

    static inline std::unique_ptr<support::TempFolder> temp;
    static inline int exit_status = -1;
};

TEST_F(CalibrationManual, EndsInTheRightDepthBeforeAndAfterTheKnock)
{
    EXPECT_THAT(read_file(*temp / "log"), testing::Not(HasSubstr("warning")));
    EXPECT_GE(fit_figure("aligned", "rms_before_px"), 2);
    for (const auto &[result, scene] : {std::pair{"depth", "valley"}, {"depth-later", "later"}}) {
        EXPECT_NEAR(depth_error(*temp / result, *temp / scene, 0.5), 0, 0.002) << result;
        EXPECT_GE(depth_error(*temp / result, *temp / scene, 0.1), -0.02) << result;
        EXPECT_LE(depth_error(*temp / result, *temp / scene, 0.9), 0.02) << result;
    }
    EXPECT_THAT(read_file(*temp / "rig.yml"), HasSubstr("T1_4"));
}

TEST_F(CalibrationManual, EachReportHasEveryPart)
{
    for (const char *folder : {"lenses", "kernels", "aligned"}) {
        EXPECT_LE(fit_figure(folder, "rms_after_px"), 0.1 * fit_figure(folder, "rms_before_px"));
        for (const char *part : {"residuals", "coverage", "range", "cameras", "inputs"}) {
            EXPECT_THAT(read_file(*temp / folder / "report.html"),
                        HasSubstr(std::string("<section id=\"") + part));
        }
    }
}

TEST_F(CalibrationManual, TheLastRigStandsAloneWithEveryStepsDeviations)
{
    const support::TempFolder elsewhere;
    fs::copy(*temp / "aligned", elsewhere.path());
    run_test::RigFile first(*temp / "lenses/rig.json"), last(elsewhere / "rig.json");
    for (tp_rig_file *file : {&first, &last}) {
        tp_error error;
        ASSERT_EQ(tp_rig_file_complete(file, nullptr, file->rig.sensor, true, &error), TP_OK)
            << error.message;
    }
    ASSERT_NE(last.kernel_paths[3], nullptr);
    EXPECT_EQ(fs::path(last.kernel_paths[3]), elsewhere / "rig-kernels-3.tif");
    const tp_deviations &before = first.deviations[3], &after = last.deviations[3];
    EXPECT_GT(before.position_m[0], 0);
    EXPECT_EQ(after.position_m[0], before.position_m[0]);
    EXPECT_GT(after.colour_px[0], 0);
    EXPECT_GT(after.blur_px, 0);
    EXPECT_GT(after.rotation_rad[0], 0);
    EXPECT_NE(after.rotation_rad[0], before.rotation_rad[0]);
}

TEST_F(CalibrationManual, NoCommandReplacesItsRigOrTheRigsKernels)
{
    const std::string rig = read_file(*temp / "kernels/rig.json");
    fs::copy_file(*temp / "kernels/rig.json", *temp / "kernels/copy.json");
    const std::vector<std::string> commands[] = {
        {"target", "boards", "--board", "7x6", "--square", "120mm", "--charuco"},
        {"kernels", "boards", "--board", "7x6", "--charuco"},
        {"kernels", "later"},
        {"align", "later"}};
    for (std::vector<std::string> words : commands) {
        words.insert(words.end(), {"-o", "kernels", "--rig", "kernels/rig.json"});
        EXPECT_TRUE(failed_with(calibrate(words), 1, {"kernels/rig", "it is an input"}))
            << words[0];
        words.back() = "kernels/copy.json";
        EXPECT_TRUE(failed_with(calibrate(words), 1, {"rig-kernels-0.tif", "it is an input"}))
            << words[0];
    }
    EXPECT_EQ(read_file(*temp / "kernels/rig.json"), rig);
}

} // namespace
