// `tileproc run`: the numbers that it writes.
#include <gmock/gmock.h>

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstring>

#include "tests/cli/run_fixture.h"

namespace run_test
{
namespace
{

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Key;

const Arguments quad = {"0.ppm", "1.ppm", "2.ppm", "3.ppm", "--positions", "0,0 1,0 0,1 1,1"};

class Run : public BackendWorkspace
{
protected:
    void write_quad(double disparity_px) const
    {
        for (int i = 0; i < 4; i++) {
            write_pnm(quad[i], wall((i & 1) * disparity_px, (i >> 1) * disparity_px, 3));
        }
    }

    // Over the tiles that every camera sees whole.
    double tile_error_px(double truth_px) const
    {
        return percentile(differences(tiles(), truth_px, 2), 95);
    }

    double texture_error(const Raster &truth) const
    {
        const Raster red = channel_of(rgba("texture.png"), 0);
        return percentile(differences(red, channel_of(truth, 0), 16), 99);
    }

    double camera_error(int camera, const Raster &truth, int border) const
    {
        const Raster image = read_image(folder / ("out/camera-" + std::to_string(camera) + ".tif"));
        return percentile(differences(image, truth, border), 100);
    }
};
ON_BOTH_BACKENDS(Run);

TEST_P(Run, MatchesAPairSeenFromTheLeft)
{
    write_pair(5.3);
    const Outcome outcome = run({"left.pgm", "right.pgm"});
    ASSERT_TRUE(succeeded(outcome));
    EXPECT_THAT(outputs(),
                ElementsAre(Key("confidence.tif"), Key("disparity.tif"), Key("preview.png"),
                            Key("report.json"), Key("texture.png"), Key("tiles.tif")));
    const Raster first_page = read_image(folder / "out/tiles.tif");
    ASSERT_EQ(first_page.width, tile_columns);
    ASSERT_EQ(first_page.height, tile_rows);
    EXPECT_EQ(first_page.at(9, 6), tiles().at(9, 6));
    EXPECT_LE(tile_error_px(5.3), 0.05);
    EXPECT_LE(percentile(differences(tiles("strength"), 0.65, 2), 100), 0.35);
    EXPECT_LE(texture_error(wall(0)), 2);

    EXPECT_THAT(outcome.out, HasSubstr("2 images of 157x99, 8-bit mono\n20x13 tiles"));
    const std::string device = reported("/device");
    EXPECT_EQ(outcome.err, "tileproc: using " + device.substr(1, device.size() - 2) + "\n");
}

TEST_P(Run, ReportsWhatItDid)
{
    write_pnm("a \"b\".pgm", wall(0));
    write_pnm("é.pgm", wall(3));
    ASSERT_TRUE(succeeded(run({"a \"b\".pgm", "é.pgm", "--range", "-2:10"})));
    EXPECT_EQ(reported("/format"), R"("tileproc-report")");
    EXPECT_EQ(reported("/version"), "1");
    EXPECT_EQ(reported("/backend"), '"' + backend + '"');
    EXPECT_EQ(reported("/inputs/images"), R"(["a \"b\".pgm","é.pgm"])");
    EXPECT_EQ(reported("/reference"), R"({"view":0,"width":157,"height":99})");
    EXPECT_EQ(reported("/cameras/1/position"), "[1,0]");
    EXPECT_EQ(reported("/tiles/searched_px"), "[-2,10]");
    EXPECT_EQ(reported("/files"),
              R"(["disparity.tif","confidence.tif","tiles.tif","texture.png","preview.png"])");
    EXPECT_EQ(reported("/warnings"), "[]");
    EXPECT_GT(std::stod(reported("/settings/fat_zero")), 0);
    EXPECT_GT(std::stod(reported("/times_ms/match")), 0);
    const std::vector<float> values = tiles().values;
    const double unknown =
        std::count_if(values.begin(), values.end(), [](float value) { return std::isnan(value); });
    EXPECT_NEAR(std::stod(reported("/tiles/unknown_share")), unknown / values.size(), 1e-6);
}

TEST_P(Run, PlacesCamerasByPositionsAsUsersTypeThem)
{
    const double disparity_px = -2.4;
    write_pnm("a.pgm", wall(-disparity_px, 0.5 * disparity_px));
    write_pnm("b.pgm", wall(0, -disparity_px));
    write_pnm("c.pgm", wall(2 * disparity_px, 0));
    ASSERT_TRUE(succeeded(run(
        {"a.pgm", "--positions", "-1, .5 \t0 ,-1  +2,0 ", "b.pgm", "c.pgm", "--range", "-8:-1"})));
    EXPECT_LE(tile_error_px(disparity_px), 0.05);
    EXPECT_LE(texture_error(wall(0)), 2);
    EXPECT_EQ(reported("/reference/view"), R"("origin")");
}

TEST_P(Run, MovesTheReferenceView)
{
    write_quad(6);
    ASSERT_TRUE(succeeded(run(quad + Arguments{"--reference", "centre"})));
    EXPECT_LE(texture_error(wall(3, 3)), 2);
    EXPECT_EQ(reported("/cameras/0/position"), "[-0.5,-0.5]");
    ASSERT_TRUE(succeeded(run(quad + Arguments{"--reference", "2"})));
    EXPECT_LE(texture_error(wall(0, 6)), 2);
    EXPECT_LE(tile_error_px(6), 0.05);
}

TEST_P(Run, ARigsPairIsSeenFromItsFirstCamera)
{
    write_scene(2);
    for (const Arguments &input :
         {Arguments{"scene"}, Arguments{"scene/scene.json"},
          Arguments{"scene/0.pgm", "scene/1.pgm", "--rig=scene/rig.json"}}) {
        ASSERT_TRUE(succeeded(run(input)));
        EXPECT_LE(tile_error_px(3), 0.05);
        EXPECT_LE(texture_error(wall(3)), 2);
        EXPECT_EQ(reported("/inputs/rig"), R"(["scene/rig.json"])");
    }
}

TEST_P(Run, ALargerRigIsSeenFromItsCentreAndOptionsOverrideTheScene)
{
    write_scene(3);
    ASSERT_TRUE(succeeded(run({"scene/"})));
    EXPECT_LE(texture_error(wall(6)), 2);
    EXPECT_EQ(reported("/inputs/scene"), R"("scene/scene.json")");
    EXPECT_EQ(reported("/tiles/searched_px"), "[1,6]");
    ASSERT_TRUE(succeeded(run({"scene", "--range", "0:8", "--reference", "2"})));
    EXPECT_LE(texture_error(wall(9)), 2);
    EXPECT_EQ(reported("/tiles/searched_px"), "[0,8]");
}

TEST_P(Run, AppliesTheRigsKernelsUnlessToldNotTo)
{
    write_scene(2, true);
    ASSERT_TRUE(succeeded(run({"scene", "--outputs", "cameras"})));
    const Shader halved = [](int x, int y, int) { return pattern(x + 6, y, 0) / 2; };
    EXPECT_LE(camera_error(1, draw(1, halved), 0), 0.3);
    EXPECT_EQ(reported("/cameras/1/kernels"), R"("scene/kernels.tif")");
    ASSERT_TRUE(succeeded(run({"scene", "--outputs", "cameras", "--no-kernels"})));
    EXPECT_LE(camera_error(1, wall(6), 0), 0.6);
    EXPECT_EQ(reported("/cameras/1/kernels"), "null");
}

TEST_P(Run, TakesSixteenCameras)
{
    Arguments arguments = {"--outputs", "tiles,cameras", "--range", "0:4", "--positions", ""};
    for (int i = 0; i < 16; i++) {
        arguments[5] += std::to_string(i & 3) + "," + std::to_string(i >> 2) + " ";
        arguments.push_back(std::to_string(i) + ".pgm");
        write_pnm(arguments.back(), wall(1.7 * (i & 3), 1.7 * (i >> 2)));
    }
    ASSERT_TRUE(succeeded(run(arguments)));
    EXPECT_LE(tile_error_px(1.7), 0.02);
    EXPECT_LE(camera_error(15, wall(5.1, 5.1), 0), 0.6);
}

TEST_P(Run, CamerasKeepTheirOwnViewsUnlessADisparityIsGiven)
{
    write_quad(4);
    ASSERT_TRUE(succeeded(run(quad + Arguments{"--outputs", "cameras,texture"})));
    EXPECT_LE(camera_error(0, wall(0, 0, 3), 0), 0.6);
    EXPECT_LE(camera_error(2, wall(0, 4, 3), 0), 0.6);
    ASSERT_TRUE(succeeded(run(quad + Arguments{"--outputs", "cameras", "--disparity", "4"})));
    EXPECT_LE(camera_error(2, wall(0, 0, 3), 16), 0.6);
    EXPECT_EQ(reported("/tiles/given"), "4");
    EXPECT_EQ(reported("/tiles/searched_px"), "null");
}

TEST_P(Run, CorrelationPeaksAtWhatTheDisparityLeavesOver)
{
    write_quad(5);
    ASSERT_TRUE(succeeded(run(quad + Arguments{"--outputs", "correlation", "--disparity", "3",
                                               "--radius", "3", "--pairs", "0,1 2,0 0,3"})));
    EXPECT_EQ(reported("/correlation"), R"({"radius":3,"pairs":[[0,1],[2,0],[0,3]]})");
    const std::string file = outputs().at("correlation.npy");
    const size_t header = file.find('\n') + 1;
    EXPECT_THAT(file.substr(0, header), HasSubstr("(13, 20, 3, 7, 7)"));
    std::vector<float> values(tile_rows * tile_columns * 3 * 49);
    ASSERT_EQ(file.size() - header, values.size() * sizeof(float));
    std::memcpy(values.data(), &file[header], file.size() - header);
    const int expected[3][2] = {{-2, 0}, {0, 2}, {-2, -2}};
    for (int pair = 0; pair < 3; pair++) {
        const float *surface = &values[((5 * tile_columns + 11) * 3 + pair) * 49];
        const auto peak = std::max_element(surface, surface + 49) - surface;
        EXPECT_EQ(peak % 7 - 3, expected[pair][0]);
        EXPECT_EQ(peak / 7 - 3, expected[pair][1]);
    }
}

TEST_P(Run, AnEarlierTilesFileGivesTheSameColoursAndCorrelation)
{
    write_quad(3.6);
    const Arguments arguments =
        quad + Arguments{"--outputs", "tiles,texture,correlation", "--no-align"};
    ASSERT_TRUE(succeeded(run(arguments)));
    const auto searched = outputs();
    const Raster green = channel_of(rgba("texture.png"), 1);
    std::filesystem::rename(folder / "out", folder / "first");
    ASSERT_TRUE(succeeded(run(arguments + Arguments{"--disparity", "first/tiles.tif"})));
    EXPECT_TRUE(channel_of(rgba("texture.png"), 1).values == green.values);
    EXPECT_TRUE(outputs().at("correlation.npy") == searched.at("correlation.npy"));
    EXPECT_EQ(reported("/correlation/pairs"), "[[0,1],[0,2],[0,3],[1,2],[1,3],[2,3]]");
    EXPECT_TRUE(std::isnan(tiles("strength").at(9, 6)));
}

TEST_P(Run, SamplesAPerPixelDisparityAtTheTileCentres)
{
    write_pair(0);
    write_float_tiff("given.tif", draw(1, [](int x, int y, int) {
                         const double step = x >= 84 ? 20 : 0;
                         const double unknown = x < 80 ? INFINITY : -FLT_MAX;
                         return y < 8 ? unknown : 0.1 * (x + 0.5) + 0.02 * (y + 0.5) + step;
                     }));
    ASSERT_TRUE(succeeded(run({"left.pgm", "right.pgm", "--disparity", "given.tif"})));
    EXPECT_NEAR(tiles().at(3, 2), 0.1 * 28 + 0.02 * 20, 1e-5);
    EXPECT_NEAR(tiles().at(10, 2), 0.1 * 84 + 0.02 * 20 + 20, 0.1) << "on the depth edge";
    EXPECT_NEAR(tiles().at(19, 12), 0.1 * 156 + 0.02 * 99 + 20, 0.1) << "centred past the frame";
    EXPECT_TRUE(std::isnan(tiles().at(3, 0)));
    EXPECT_TRUE(std::isnan(tiles().at(13, 0)));
}

TEST_P(Run, UnknownTilesBorrowADisparityForTheTextureOnly)
{
    write_pair(7);
    const Shader holed = [](int x, int y, int) { return x > 3 && x < 16 && y > 1 ? NAN : 7; };
    write_float_tiff("given.tif", draw(1, holed, tile_columns, tile_rows));
    ASSERT_TRUE(succeeded(run({"left.pgm", "right.pgm", "--disparity", "given.tif"})));
    EXPECT_TRUE(std::isnan(tiles().at(9, 8)));
    EXPECT_LE(texture_error(wall(0)), 1);
    EXPECT_LE(percentile(differences(channel_of(rgba("texture.png"), 3), 255, 16), 100), 1);
}

TEST_P(Run, ABlankSceneIsUnknownAndStillHasAPicture)
{
    write_pnm("blank.pgm", draw(1, [](int, int, int) { return 90; }));
    const Outcome outcome = run({"blank.pgm", "blank.pgm"});
    ASSERT_TRUE(succeeded(outcome));
    EXPECT_EQ(reported("/tiles/unknown_share"), "1");
    EXPECT_THAT(reported("/warnings"), HasSubstr("most tiles are unknown"));
    EXPECT_THAT(outcome.err, HasSubstr("warning: most tiles are unknown"));
    EXPECT_EQ(percentile(differences(channel_of(rgba("texture.png"), 0), 90), 100), 0);
}

TEST_P(Run, WarnsOfASwappedPair)
{
    write_pair(5);
    const Outcome outcome = run({"right.pgm", "left.pgm"});
    ASSERT_TRUE(succeeded(outcome));
    EXPECT_LE(tile_error_px(-5), 0.05);
    EXPECT_THAT(outcome.err, HasSubstr("the left image should come first"));
}

TEST_P(Run, GivesTheSameBytesEveryTimeOnAnyNumberOfThreads)
{
    write_quad(4.2);
    const auto run_on = [&](const char *threads) {
        EXPECT_TRUE(succeeded(run(quad + Arguments{"--threads", threads, "--outputs",
                                                   "disparity,confidence,tiles,texture,cameras,"
                                                   "correlation,preview"})));
        auto files = outputs();
        std::string &report = files.at("report.json");
        report.erase(report.find("\"times_ms\""));
        report.erase(report.find(reported("/device")), reported("/device").size());
        return files;
    };
    const auto first = run_on("1");
    ASSERT_EQ(first.size(), 11U);
    for (const char *threads : {"1", "2", "5"}) {
        for (const auto &[name, bytes] : run_on(threads)) {
            EXPECT_TRUE(bytes == first.at(name)) << name << " on " << threads << " threads";
        }
    }
}

} // namespace
} // namespace run_test
