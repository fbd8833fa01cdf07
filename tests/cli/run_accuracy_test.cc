// `tileproc run` against the truth of rendered and public scenes.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <iostream>
#include <numeric>

#include "tests/cli/run_fixture.h"

namespace run_test
{
namespace
{

namespace fs = std::filesystem;

Arguments scaled_truth(const fs::path &folder, const std::string &file, const std::string &scale)
{
    return {folder / file, "--truth-scale", scale, "--mask", folder / "scored.png"};
}

class RunAccuracy : public BackendWorkspace
{
protected:
    Scores print_scores(const std::string &label, const Arguments &arguments) const
    {
        Scores found = scores(arguments);
        std::printf("%-26s bad-0.5 %5.2f%%, bad-1.0 %5.2f%%, median %.3f px, density %.1f%%\n",
                    label.c_str(), found.at("bad_0.5_percent"), found.at("bad_1.0_percent"),
                    found.at("median_px"), found.at("density_percent"));
        return found;
    }

    Scores run_and_score(const std::string &label, const Arguments &input,
                         const Arguments &truth) const
    {
        EXPECT_TRUE(succeeded(run(input + Arguments{"--outputs", "disparity"})));
        return print_scores(label, Arguments{"out"} + truth);
    }

    double tile_median_px(const std::string &label) const
    {
        return print_scores(label + ", tiles", {"out/tiles.tif", "scene"}).at("median_px");
    }

    // Returns the tiles' median error in a run on a built-in scene, which is left in "scene".
    double run_rendered(const std::string &name, const std::string &size) const
    {
        EXPECT_TRUE(
            succeeded(run_tileproc({"synth", name, "--size", size, "-o", folder / "scene"})));
        EXPECT_TRUE(succeeded(run({"scene"})));
        EXPECT_LT(print_scores(name, {"out", "scene"}).at("bad_1.0_percent"), 8);
        return tile_median_px(name);
    }

    // The truth is per grid step, and the figures are for a pair that is four steps long.
    double cotton_bad_percent(const std::string &label, const std::vector<int> &steps) const
    {
        const fs::path scene = data("multiview/cotton");
        Arguments input = {"--positions", ""};
        for (const int v : steps) {
            for (const int u : steps) {
                input[1] += std::to_string(u) + "," + std::to_string(v) + " ";
                input.push_back(scene /
                                ("input_Cam0" + std::to_string(9 * (v + 4) + u + 4) + ".png"));
            }
        }
        const Arguments truth = scaled_truth(scene, "gt_disp_lowres.pfm", "1");
        return run_and_score(label, input, truth + Arguments{"--scale", "4"}).at("bad_0.5_percent");
    }

    // In 8-bit codes, against the true picture under the mapping that the report states.
    double mean_texture_error() const
    {
        const Raster truth = read_image(folder / "scene/truth-image.tif");
        const Raster texture = rgba("texture.png");
        const double black = std::stod(reported("/texture/black"));
        const double white = std::stod(reported("/texture/white"));
        const bool is_srgb = reported("/texture/curve") == R"("sRGB")";
        double sum = 0;
        for (size_t i = 0; i < truth.values.size(); i++) {
            const double level = std::clamp((truth.values[i] - black) / (white - black), 0.0, 1.0);
            const float code = texture.values.at(i / truth.channels * 4 + i % truth.channels);
            sum += std::abs(code - (is_srgb ? srgb_code(level) : 255 * level));
        }
        std::cout << "mean texture error " << sum / truth.values.size() << " of 255\n";
        return sum / truth.values.size();
    }
};
ON_BOTH_BACKENDS(RunAccuracy);

TEST_P(RunAccuracy, RenderedPair)
{
    EXPECT_LT(run_rendered("pair", "515x389"), 0.1);
    EXPECT_LT(mean_texture_error(), 4);
}

TEST_P(RunAccuracy, RenderedThermalRing)
{
    EXPECT_LT(run_rendered("ring16", "243x197"), 0.05);
    EXPECT_LT(mean_texture_error(), 4);
}

TEST_P(RunAccuracy, RenderedBayerQuadMatchesBetterWithItsKernels)
{
    const double error_px = run_rendered("quad", "515x389");
    EXPECT_LT(error_px, 0.05);
    EXPECT_LT(mean_texture_error(), 4);
    ASSERT_TRUE(succeeded(run({"scene", "--no-kernels"})));
    EXPECT_GT(tile_median_px("quad, no kernels"), error_px);
}

TEST_P(RunAccuracy, TilesOfMotorcycleAndOfCottonsWideQuad)
{
    SKIP_WITHOUT_DATA("data/stereo/Motorcycle");
    SKIP_WITHOUT_DATA("data/multiview/cotton");
    const auto median_px = [&](const char *label, const Arguments &input, const fs::path &truth) {
        EXPECT_TRUE(succeeded(run(input + Arguments{"--outputs", "tiles"})));
        return print_scores(label, {"out/tiles.tif", truth}).at("median_px");
    };
    const fs::path pair = data("stereo/Motorcycle"), quad = data("multiview/cotton");
    EXPECT_LT(
        median_px("Motorcycle, tiles", {pair / "im0.png", pair / "im1.png"}, pair / "disp0GT.pfm"),
        0.3);
    EXPECT_LT(
        median_px("cotton, tiles",
                  {quad / "input_Cam010.png", quad / "input_Cam016.png", quad / "input_Cam064.png",
                   quad / "input_Cam070.png", "--positions", "-3,-3 3,-3 -3,3 3,3"},
                  quad / "gt_disp_lowres.pfm"),
        0.012);
}

// The limits are the bad-1.0 of OpenCV 4.6's SGBM in MODE_HH, as tools/compare_sgbm measures it.
TEST_P(RunAccuracy, EveryPublicPairBeatsSemiGlobalMatching)
{
    SKIP_WITHOUT_DATA("data/stereo");
    std::vector<double> bad_percent;
    const auto check = [&](const std::string &name, const Arguments &input, const Arguments &truth,
                           double limit) {
        bad_percent.push_back(run_and_score(name, input, truth).at("bad_1.0_percent"));
        EXPECT_LE(bad_percent.back(), limit) << name;
    };
    const Scores limits = {{"Adirondack", 8.92},
                           {"Motorcycle", 7.10},
                           {"Playroom", 16.02},
                           {"Playtable", 15.64},
                           {"Shelves", 37.03}};
    for (const auto &[name, limit] : limits) {
        check(name, {data("stereo/" + name)}, {data("stereo/" + name)}, limit);
    }
    const fs::path kitti = data("stereo/kitti2015_000046"), venus = data("stereo/venus");
    check("KITTI", {kitti / "image_2/000046_10.png", kitti / "image_3/000046_10.png"},
          scaled_truth(kitti, "disp_occ_0/000046_10.png", "256"), 22.31);
    check("venus", {venus}, scaled_truth(venus, ".", "8"), 2.43);

    const double mean =
        std::accumulate(bad_percent.begin(), bad_percent.end(), 0.0) / bad_percent.size();
    std::printf("mean bad-1.0 %.2f%%\n", mean);
    EXPECT_LE(mean, 10.2);
}

TEST_P(RunAccuracy, TeddysNineViewsHalveTheErrorsOfSemiGlobalMatching)
{
    SKIP_WITHOUT_DATA("data/multiview/teddy");
    const fs::path scene = data("multiview/teddy");
    Arguments input = {"--positions", "-.5,0 -.25,0 0,0 .25,0 .5,0 .75,0 1,0 1.25,0 1.5,0"};
    for (int i = 0; i < 9; i++) {
        input.push_back(scene / ("im" + std::to_string(i) + ".ppm"));
    }
    const Scores found = run_and_score("teddy, 9 views", input, scaled_truth(scene, ".", "4"));
    EXPECT_LE(found.at("bad_0.5_percent"), 8.1);
}

TEST_P(RunAccuracy, CottonsArrayAndWideQuadHalveThemToo)
{
    SKIP_WITHOUT_DATA("data/multiview/cotton");
    EXPECT_LE(cotton_bad_percent("cotton, 16 views", {-3, -1, 1, 3}), 1.4);
    EXPECT_LE(cotton_bad_percent("cotton, wide quad", {-3, 3}), 1.7);
}

} // namespace
} // namespace run_test
