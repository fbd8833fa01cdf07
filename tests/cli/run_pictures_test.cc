// `tileproc run`: how texture.png and preview.png look.
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

#include "tests/cli/run_fixture.h"

namespace run_test
{
namespace
{

class RunTexture : public BackendWorkspace
{
};
ON_BOTH_BACKENDS(RunTexture);

TEST_P(RunTexture, OnePhotographComesBackAsItIs)
{
    write_pnm("photo.ppm", wall(0, 0, 3));
    ASSERT_TRUE(succeeded(run({"photo.ppm"})));
    EXPECT_THAT(outputs(),
                testing::ElementsAre(testing::Key("report.json"), testing::Key("texture.png")));
    const Raster photo = read_image(folder / "photo.ppm");
    const Raster opaque =
        draw(4, [&](int x, int y, int c) { return c == 3 ? 255 : photo.at(x, y, c); });
    EXPECT_EQ(percentile(differences(rgba("texture.png"), opaque), 100), 0);
    EXPECT_EQ(reported("/texture"), R"({"black":0,"white":255,"curve":"linear"})");
    EXPECT_EQ(reported("/tiles"), "absent");
}

TEST_P(RunTexture, AMosaicOfAnyPhaseIsScaledToWhiteAndSrgbEncoded)
{
    const std::map<char, double> levels = {{'R', 3000}, {'G', 1200}, {'B', 300}};
    for (const std::string phase : {"RGGB", "GRBG", "GBRG", "BGGR"}) {
        const Shader mosaic = [&](int x, int y, int) {
            return x == 40 && y == 40 ? 65535 : levels.at(phase[2 * (y % 2) + x % 2]);
        };
        write_pnm("raw.pgm", draw(1, mosaic), 65535);
        ASSERT_TRUE(succeeded(run({"raw.pgm", "--bayer", phase, "--white-balance=1,1,1",
                                   "--outputs", "texture,cameras"})));
        const Raster texture = rgba("texture.png");
        const Raster camera = read_image(folder / "out/camera-0.tif");
        // The hot pixel, 22 times white, rings faintly through the tiles that hold it.
        const double white = std::stod(reported("/texture/white"));
        EXPECT_NEAR(white, 3000, 90) << phase;
        for (int c = 0; c < 3; c++) {
            const double level = levels.at("RGB"[c]);
            EXPECT_NEAR(texture.at(100, 60, c), srgb_code(level / white), 1) << phase;
            EXPECT_NEAR(camera.at(100, 60, c), level, level * 1e-3) << phase;
        }
        EXPECT_EQ(reported("/texture/curve"), R"("sRGB")");
    }
}

TEST_P(RunTexture, AThermalFrameIsStretchedPastItsDeadAndHotPixels)
{
    const Shader thermal = [](int x, int y, int) {
        return y == 50 && x < 20 ? 65535 * (x % 2) : 22000 + x;
    };
    write_pnm("thermal.pgm", draw(1, thermal), 65535);
    ASSERT_TRUE(succeeded(run({"thermal.pgm"})));
    EXPECT_NEAR(std::stod(reported("/texture/black")), 22000, 2);
    EXPECT_NEAR(std::stod(reported("/texture/white")), 22156, 2);
    const Raster texture = rgba("texture.png");
    for (int c = 0; c < 3; c++) {
        EXPECT_NEAR(texture.at(39, 10, c), 255 / 4.0, 2);
    }
}

TEST_P(RunTexture, AFlatFloatFrameIsNotStretchedIntoNoise)
{
    for (const double level : {0.0, 0.37, -21000.0}) {
        write_float_tiff("flat.tif", draw(1, [&](int, int, int) { return level; }));
        ASSERT_TRUE(succeeded(run({"flat.tif"})));
        const Raster grey = channel_of(rgba("texture.png"), 0);
        EXPECT_LE(percentile(differences(grey, level == 0 ? 0 : 127.5), 100), 4) << level;
    }
}

TEST_P(RunTexture, AlphaFallsWhereTheCamerasDisagree)
{
    write_pnm("left.pgm", wall(0));
    write_pnm("right.pgm",
              draw(1, [](int x, int y, int) { return x > 100 ? 255 : pattern(x + 3, y, 0); }));
    ASSERT_TRUE(succeeded(run({"left.pgm", "right.pgm", "--disparity", "3"})));
    EXPECT_GE(rgba("texture.png").at(50, 50, 3), 250);
    EXPECT_LE(rgba("texture.png").at(130, 50, 3), 200);
}

class RunPreview : public testing::Test, public Workspace
{
protected:
    Raster preview_of(int width, int height, const Shader &tile_disparity) const
    {
        const Shader blank = [](int, int, int) { return 0; };
        write_pnm("blank.pgm", draw(1, blank, width, height));
        write_float_tiff("given.tif", draw(1, tile_disparity, (width + 7) / 8, (height + 7) / 8));
        EXPECT_TRUE(succeeded(
            run({"blank.pgm", "blank.pgm", "--disparity", "given.tif", "--outputs", "preview"})));
        return rgba("preview.png");
    }

    static std::vector<float> colour(const Raster &picture, int x, int y)
    {
        return {picture.at(x, y, 0), picture.at(x, y, 1), picture.at(x, y, 2)};
    }

    // The columns in which the legend's last lines, which hold the numbers, have ink.
    static std::vector<int> inked_columns(const Raster &picture)
    {
        std::vector<int> columns;
        for (int x = 0; x < picture.width; x++) {
            for (int y = picture.height - 22; y < picture.height; y++) {
                if (picture.at(x, y, 1) < 100) {
                    columns.push_back(x);
                    break;
                }
            }
        }
        return columns;
    }
};

TEST_F(RunPreview, NearerIsLighterAndOnlyUnknownIsGrey)
{
    const Raster preview = preview_of(403, 85, [](int x, int y, int) {
        return x == 7 && y == 5 ? NAN : x == 9 && y == 5 ? 900 : x - 10.0;
    });
    ASSERT_EQ(preview.width, 403);
    ASSERT_GT(preview.height, 85);
    EXPECT_EQ(reported("/preview/scale_px"), "[-10,40]") << "one false match must not set it";
    double last_luma = 0;
    for (int x = 0; x < 403; x += 8) {
        const std::vector<float> rgb = colour(preview, x, 84);
        const double luma = 0.2126 * std::pow(rgb[0], 2.2) + 0.7152 * std::pow(rgb[1], 2.2) +
                            0.0722 * std::pow(rgb[2], 2.2);
        EXPECT_GT(luma, last_luma) << x;
        last_luma = luma;
        const auto [least, most] = std::minmax_element(rgb.begin(), rgb.end());
        EXPECT_GE(*most - *least, 60) << x;
    }
    EXPECT_THAT(colour(preview, 56, 40), testing::Each(128));
    EXPECT_THAT(colour(preview, 63, 47), testing::Each(128));
    EXPECT_EQ(colour(preview, 64, 47), colour(preview, 64, 0));
}

TEST_F(RunPreview, TheSmallestFrameHasAScaleForAnyValues)
{
    for (const double level : {0.0, 0.002, -37.5, 123456.0, double{NAN}}) {
        const Raster preview = preview_of(16, 16, [&](int, int, int) { return level; });
        const std::vector<int> ink = inked_columns(preview);
        ASSERT_FALSE(ink.empty()) << level;
        EXPECT_GT(ink.front(), 0) << level;
        EXPECT_LT(ink.back(), preview.width - 1) << level;
        EXPECT_GT(ink.back() - ink.front(), preview.width / 2) << "two numbers for " << level;
    }
}

} // namespace
} // namespace run_test
