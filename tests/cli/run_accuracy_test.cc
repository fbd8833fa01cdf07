// `tileproc run` against the truth of rendered and public scenes.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <iostream>
#include <sstream>

#include "tests/cli/run_fixture.h"

namespace run_test
{
namespace
{

// Little-endian and grey, with the rows stored bottom to top.
Raster read_pfm(const std::filesystem::path &path)
{
    const std::string file = support::read_file(path);
    std::string magic;
    int width = 0, height = 0;
    std::istringstream(file.substr(0, 64)) >> magic >> width >> height;
    const Shader pixel = [&](int x, int y, int) {
        float value = 0;
        std::memcpy(&value, &file.at(file.size() - 4 * ((y + 1) * width - x)), sizeof value);
        return value;
    };
    return draw(1, pixel, width, height);
}

class RunAccuracy : public BackendWorkspace
{
protected:
    // Over every tile whose centre has a truth. An unknown tile counts as infinitely wrong.
    double median_error_px(const Raster &truth) const
    {
        const Raster measured = tiles();
        std::vector<double> errors;
        for (int y = 4; y < truth.height; y += 8) {
            for (int x = 4; x < truth.width; x += 8) {
                const double centre = (truth.at(x - 1, y - 1) + truth.at(x, y - 1) +
                                       truth.at(x - 1, y) + truth.at(x, y)) /
                                      4;
                const double value = measured.at(x / 8, y / 8);
                if (std::isfinite(centre)) {
                    errors.push_back(std::isnan(value) ? INFINITY : std::abs(value - centre));
                }
            }
        }
        const double median = percentile(errors, 50);
        std::cout << "median error " << median << " px over " << errors.size()
                  << " tiles; unknown share " << reported("/tiles/unknown_share") << '\n';
        return median;
    }

    // Returns the median error of a run on a built-in scene, which is left in "scene".
    double run_rendered(const std::string &name, const std::string &size) const
    {
        EXPECT_TRUE(
            succeeded(run_tileproc({"synth", name, "--size", size, "-o", folder / "scene"})));
        EXPECT_TRUE(succeeded(run({"scene"})));
        return median_error_px(read_image(folder / "scene/truth-disparity.tif"));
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
    EXPECT_GT(median_error_px(read_image(folder / "scene/truth-disparity.tif")), error_px);
}

TEST_P(RunAccuracy, Motorcycle)
{
    SKIP_WITHOUT_DATA("data/stereo/Motorcycle");
    const auto scene = std::filesystem::absolute(support::data_path("data/stereo/Motorcycle"));
    ASSERT_TRUE(succeeded(run({scene / "im0.png", scene / "im1.png", "--outputs", "tiles"})));
    EXPECT_LT(median_error_px(read_pfm(scene / "disp0GT.pfm")), 0.3);
}

TEST_P(RunAccuracy, CottonsWideQuad)
{
    SKIP_WITHOUT_DATA("data/multiview/cotton");
    const auto scene = std::filesystem::absolute(support::data_path("data/multiview/cotton"));
    ASSERT_TRUE(succeeded(run({scene / "input_Cam010.png", scene / "input_Cam016.png",
                               scene / "input_Cam064.png", scene / "input_Cam070.png",
                               "--positions", "-3,-3 3,-3 -3,3 3,3", "--outputs", "tiles"})));
    EXPECT_LT(median_error_px(read_pfm(scene / "gt_disp_lowres.pfm")), 0.012);
}

} // namespace
} // namespace run_test
