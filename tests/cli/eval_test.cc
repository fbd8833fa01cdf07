// tileproc eval, on maps whose scores can be worked out by hand.
#include <gmock/gmock.h>

#include <cmath>

#include "tests/cli/run_fixture.h"

namespace run_test
{
namespace
{

Raster row(const std::vector<float> &values)
{
    return {static_cast<int>(values.size()), 1, 1, values};
}

class Eval : public testing::Test, public Workspace
{
protected:
    Scores score(const Raster &result, const Raster &truth, const Arguments &options = {}) const
    {
        write_float_tiff("result.tif", result);
        write_float_tiff("truth.tif", truth);
        return scores(Arguments{"result.tif", "truth.tif"} + options);
    }
};

TEST_F(Eval, GivesEveryFigure)
{
    const Raster result = row({10, 10.125, 9.75, 10.25, 10.5, 9.25, 11, 8.5, 12, 20, 77});
    const Scores found = score(result, row({10, 10, 10, 10, 10, 10, 10, 10, 10, 10, INFINITY}));
    EXPECT_EQ(found.at("scored"), 10);
    EXPECT_EQ(found.at("bad_0.5_percent"), 50);
    EXPECT_EQ(found.at("bad_1.0_percent"), 30);
    EXPECT_EQ(found.at("bad_2.0_percent"), 10);
    EXPECT_EQ(found.at("mean_px"), 1.6375);
    EXPECT_EQ(found.at("median_px"), 0.5);
    EXPECT_NEAR(found.at("rms_px"), std::sqrt(108.203125 / 10), 1e-6);
    EXPECT_NEAR(found.at("trimmed_rms_px"), std::sqrt(8.203125 / 9), 1e-6);
    EXPECT_EQ(found.at("density_percent"), 100);
    EXPECT_THAT(eval({"result.tif", "truth.tif"}).out, testing::ContainsRegex("bad-1.0 +30.00 %"));
}

TEST_F(Eval, FillsHolesWithTheFurtherNeighbourInTheRowUnlessToldNotTo)
{
    const Raster result = row({NAN, 3, NAN, INFINITY, 9, NAN, -2, NAN});
    const Scores filled = score(result, row({3, 3, 3, 3, 9, -2, -2, -2}));
    EXPECT_EQ(filled.at("rms_px"), 0);
    EXPECT_EQ(filled.at("density_percent"), 37.5);
    const Scores sparse = score(result, row({7, 3, 7, 7, 9, 7, 4, 7}), {"--no-fill"});
    EXPECT_EQ(sparse.at("mean_px"), 2);
    EXPECT_NEAR(sparse.at("bad_1.0_percent"), 100.0 / 3, 1e-6);
}

TEST_F(Eval, AnEmptyRowIsBadAndAnEmptyMapHasNoMean)
{
    const Raster truth = {2, 2, 1, {1, 1, 1, 1}};
    EXPECT_EQ(score({2, 2, 1, {NAN, NAN, 1, NAN}}, truth).at("bad_2.0_percent"), 50);
    const Scores empty = score({2, 2, 1, {NAN, NAN, NAN, NAN}}, truth);
    EXPECT_EQ(empty.at("bad_2.0_percent"), 100);
    EXPECT_TRUE(std::isnan(empty.at("mean_px")));
}

TEST_F(Eval, ScalesWholeNumbersAndScoresWhereTheMaskIs255)
{
    write_float_tiff("result.tif", row({50, 2.25, 50, 50}));
    write_pnm("truth.pgm", row({0, 512, 512, 512}), 65535);
    write_pnm("mask.pgm", row({255, 255, 128, 0}));
    const Scores found =
        scores({"result.tif", "truth.pgm", "--truth-scale=256", "--mask=mask.pgm", "--scale=4"});
    EXPECT_EQ(found.at("scored"), 1);
    EXPECT_EQ(found.at("mean_px"), 1);
    write_pnm("grey.ppm", {4, 1, 3, {9, 9, 9, 0, 0, 0, 8, 8, 8, 8, 8, 8}});
    const Scores whole =
        scores({"grey.ppm", "truth.pgm", "--truth-scale=256", "--result-scale=4", "--no-fill"});
    EXPECT_EQ(whole.at("mean_px"), 0);
    EXPECT_NEAR(whole.at("density_percent"), 200.0 / 3, 1e-6);
}

TEST_F(Eval, ComparesTilesAtTheirCentres)
{
    const auto plane = [](double x, double y) { return 0.25 * x + 0.125 * y; };
    const Scores found =
        score(draw(
                  1, [&](int x, int y, int) { return plane(8 * x + 4, 8 * y + 4); }, 5, 3),
              draw(
                  1, [&](int x, int y, int) { return plane(x + 0.5, y + 0.5); }, 37, 24));
    EXPECT_EQ(found.at("scored"), 15);
    EXPECT_EQ(found.at("rms_px"), 0);
}

TEST_F(Eval, DrawsTheErrors)
{
    score(row({5, 6, 50, 5}), row({5, 5, 5, NAN}), {"-o", "out/mine.png"});
    const Raster picture = rgba("mine.png");
    const int left = (picture.width - 4) / 2;
    EXPECT_LT(picture.at(left, 0, 0), picture.at(left + 1, 0, 0));
    EXPECT_LT(picture.at(left + 1, 0, 0), picture.at(left + 2, 0, 0));
    EXPECT_EQ(picture.at(left + 3, 0, 1), 128);
    ASSERT_TRUE(succeeded(eval({"result.tif", "truth.tif", "-o", "out"})));
    EXPECT_TRUE(outputs().at("error.png") == outputs().at("mine.png"));
}

TEST_F(Eval, FindsAMiddleburyFoldersTruthAndMask)
{
    SKIP_WITHOUT_DATA("data/stereo/Motorcycle");
    const auto scene = std::filesystem::absolute(support::data_path("data/stereo/Motorcycle"));
    const Scores masked = scores({scene / "disp0GT.pfm", scene});
    EXPECT_EQ(masked.at("scored"), 319078);
    EXPECT_EQ(masked.at("rms_px"), 0);
    EXPECT_GT(scores({scene / "disp0GT.pfm", scene, "--no-mask"}).at("scored"), 319078);
}

TEST_F(Eval, SaysWhyItCannotScore)
{
    write_float_tiff("a.tif", row({1, 2}));
    write_float_tiff("wide.tif", row({1, 2, 3}));
    write_pnm("whole.pgm", row({1, 2}));
    write_pnm("colour.ppm", {2, 1, 3, {1, 1, 1, 1, 1, 2}});
    const std::vector<std::tuple<int, Arguments, Arguments>> faults = {
        {2, {"a.tif"}, {"expected two"}},
        {2, {"a.tif", "a.tif", "--scale=0"}, {"--scale"}},
        {2, {"a.tif", "a.tif", "--mask=whole.pgm", "--no-mask"}, {"--no-mask"}},
        {1, {"a.tif", "gone.pfm"}, {"gone.pfm", "No such file"}},
        {1, {".", "a.tif"}, {"disparity.tif"}},
        {1, {"a.tif", "."}, {"disp0GT.pfm"}},
        {1, {"a.tif", "wide.tif"}, {"a.tif", "2x1", "wide.tif", "3x1"}},
        {1, {"a.tif", "whole.pgm"}, {"whole.pgm", "--truth-scale"}},
        {1, {"colour.ppm", "a.tif"}, {"colour.ppm", "found colours"}},
        {1, {"wide.tif", "wide.tif", "--mask=whole.pgm"}, {"whole.pgm", "2x1", "3x1"}},
        {1, {"a.tif", "a.tif", "--mask=whole.pgm"}, {"nothing to score", "whole.pgm"}},
    };
    for (const auto &[status, arguments, words] : faults) {
        EXPECT_TRUE(failed_with(eval(arguments), status, words)) << words[0];
    }
    std::filesystem::copy(folder / "a.tif", folder / "a.png");
    EXPECT_TRUE(failed_with(eval({"a.png", "a.tif", "-o", "a.png"}), 1, {"an input"}));
}

} // namespace
} // namespace run_test
