// `tileproc run` on cameras with lenses and poses.
#include <gmock/gmock.h>

#include <array>
#include <cmath>
#include <sstream>

#include "tests/cli/run_fixture.h"

namespace run_test
{
namespace
{

using testing::HasSubstr;
using testing::Not;
using Point = std::array<double, 3>;

// A pinhole with radial distortion, at `x_m` on the rig's X axis and rolled about its own Z.
struct Camera {
    int width, height;
    double focal_px, k1, x_m, roll_rad;

    std::array<double, 2> project(const Point &point) const
    {
        const double right = point[0] - x_m, c = std::cos(roll_rad), s = std::sin(roll_rad);
        const double x = (c * right + s * point[1]) / point[2];
        const double y = (c * point[1] - s * right) / point[2];
        const double scale = focal_px * (1 + k1 * (x * x + y * y));
        return {width / 2.0 + scale * x, height / 2.0 + scale * y};
    }

    // Where a pixel's ray meets the wall Z = 2 + X / 4.
    Point wall_at(int column, int row) const
    {
        const double seen_x = (column + 0.5 - width / 2.0) / focal_px;
        const double seen_y = (row + 0.5 - height / 2.0) / focal_px;
        double scale = 1;
        for (int i = 0; i < 30; i++) {
            scale = 1 + k1 * (seen_x * seen_x + seen_y * seen_y) / (scale * scale);
        }
        const double c = std::cos(roll_rad) / scale, s = std::sin(roll_rad) / scale;
        const double x = c * seen_x - s * seen_y, y = s * seen_x + c * seen_y;
        const double z = (2 + x_m / 4) / (1 - x / 4);
        return {x_m + x * z, y * z, z};
    }

    Raster photograph() const
    {
        const Shader paint = [this](int x, int y, int) {
            const Point point = wall_at(x, y);
            return pattern(200 + 100 * point[0], 200 + 100 * point[1], 0);
        };
        return draw(1, paint, width, height);
    }

    Raster depth() const
    {
        return draw(
            1, [this](int x, int y, int) { return wall_at(x, y)[2]; }, width, height);
    }

    std::string json() const
    {
        std::ostringstream text;
        text << R"({"width": )" << width << R"(, "height": )" << height
             << R"(, "lens": {"model": "pinhole", "focal_px": )" << focal_px
             << R"(, "principal_px": [)" << width / 2.0 << ", " << height / 2.0
             << R"(], "distortion": [)" << k1 << R"(]}, "pose": {"position_m": [)" << x_m
             << R"(, 0, 0], "rotation_vector_rad": [0, 0, )" << roll_rad << "]}}";
        return text.str();
    }
};

const Camera left = {240, 176, 220, -0.15, 0, 0};
const Camera right = {264, 192, 250, -0.08, 0.15, 0.06};
const Arguments images = {"left.pgm", "right.pgm"};

std::string opencv_matrix(const std::string &name, int rows, const std::vector<double> &values)
{
    std::ostringstream text;
    text.precision(12);
    text << name << ": !!opencv-matrix\n  rows: " << rows << "\n  cols: " << values.size() / rows
         << "\n  dt: d\n  data: [";
    for (size_t i = 0; i < values.size(); i++) {
        text << (i ? ", " : "") << values[i];
    }
    return text.str() + "]\n";
}

std::string opencv_lens(const std::string &number, const Camera &camera)
{
    const double f = camera.focal_px, x = (camera.width - 1) / 2.0, y = (camera.height - 1) / 2.0;
    return opencv_matrix("M" + number, 3, {f, 0, x, 0, f, y, 0, 0, 1}) +
           opencv_matrix("D" + number, 1, {camera.k1, 0, 0, 0, 0});
}

class RunCalibrated : public BackendWorkspace
{
protected:
    RunCalibrated()
    {
        write_pnm("left.pgm", left.photograph());
        write_pnm("right.pgm", right.photograph());
        write_rig("rig.json", left, right);
    }

    void write_rig(const std::string &name, const Camera &first, const Camera &second) const
    {
        write_json(name, "rig", R"("cameras": [)" + first.json() + ", " + second.json() + "]");
    }

    // As OpenCV's stereo sample saves it: in two files, with no frame size and no unit.
    void write_opencv(const std::string &intrinsics, const std::string &extrinsics) const
    {
        const double c = std::cos(right.roll_rad), s = std::sin(right.roll_rad);
        const std::string start = "%YAML:1.0\n---\n";
        support::write_file(folder / intrinsics,
                            start + opencv_lens("1", left) + opencv_lens("2", right));
        support::write_file(folder / extrinsics,
                            start + opencv_matrix("R", 3, {c, s, 0, -s, c, 0, 0, 0, 1}) +
                                opencv_matrix("T", 3, {-c * right.x_m, s * right.x_m, 0}));
    }

    double depth_error_m(const Camera &camera) const
    {
        return percentile(differences(map("depth"), camera.depth(), 32), 95);
    }
};
ON_BOTH_BACKENDS(RunCalibrated);

TEST_P(RunCalibrated, DepthLiesOnEitherCamerasOwnPixels)
{
    for (const int reference : {0, 1}) {
        const Camera &camera = reference ? right : left;
        const std::string own = std::to_string(reference), other = std::to_string(1 - reference);
        const Outcome outcome = run(images + Arguments{"--rig=rig.json", "--reference", own});
        ASSERT_TRUE(succeeded(outcome));
        EXPECT_LT(depth_error_m(camera), 0.02);
        EXPECT_LE(percentile(
                      differences(channel_of(rgba("texture.png"), 0), camera.photograph(), 32), 95),
                  3);
        EXPECT_EQ(figure("/reference/lens/distortion/0"), camera.k1);
        EXPECT_EQ(figure("/reference/pose/position_m/0"), camera.x_m);
        EXPECT_NEAR(map("depth").at(120, 90),
                    figure("/reference/focal_length_px") * figure("/reference/baseline_m") /
                        (map("disparity").at(120, 90) + figure("/reference/disparity_offset_px")),
                    1e-6);
        EXPECT_EQ(reported("/cameras/" + own + "/resampled"), "false");
        EXPECT_EQ(reported("/cameras/" + other + "/resampled"), "true");
        EXPECT_THAT(outcome.out, HasSubstr("resampled: camera " + other + "\n"));
        EXPECT_THAT(outcome.out, HasSubstr("median residual across the baselines: 0.0"));
        EXPECT_LT(figure("/residual_px/before"), 0.1);
        EXPECT_EQ(reported("/warnings"), "[]");
    }
}

TEST_P(RunCalibrated, AKnownPointIsAtOnePlaceWithTheCamerasInEitherOrder)
{
    const Point known = {0.6, -0.35, 2.15};
    write_rig("reversed.json", right, left);
    const std::vector<std::pair<Arguments, Camera>> runs = {
        {{"left.pgm", "right.pgm", "--rig=rig.json"}, left},
        {{"right.pgm", "left.pgm", "--rig=reversed.json"}, right},
        {{"right.pgm", "left.pgm", "--rig=rig.json", "--cameras=1,0", "--reference=1"}, left}};
    for (const auto &[arguments, camera] : runs) {
        ASSERT_TRUE(succeeded(run(arguments + Arguments{"--outputs=depth,points"})));
        const auto [x, y] = camera.project(known);
        const Vertex found = vertex_at(x, y);
        // A pixel is 10 mm wide there, and 0.1 px of disparity is 14 mm of depth.
        EXPECT_NEAR(found.x, known[0], 0.01);
        EXPECT_NEAR(found.y, known[1], 0.01);
        EXPECT_NEAR(found.z, known[2], 0.014);
        const auto [back_x, back_y] = camera.project({found.x, found.y, found.z});
        EXPECT_NEAR(back_x, std::floor(x) + 0.5, 1e-3);
        EXPECT_NEAR(back_y, std::floor(y) + 0.5, 1e-3);
    }
}

TEST_P(RunCalibrated, TheCentreSeesTheSameWall)
{
    ASSERT_TRUE(succeeded(
        run(images + Arguments{"--rig=rig.json", "--reference=centre", "--outputs=depth,points"})));
    EXPECT_EQ(figure("/reference/pose/position_m/0"), 0.075);
    for (const int x : {50, 120, 190}) {
        const Vertex found = vertex_at(x, 60);
        EXPECT_NEAR(found.z, 2 + found.x / 4, 0.02);
        EXPECT_NEAR(found.colour[0], pattern(200 + 100 * found.x, 200 + 100 * found.y, 0), 5);
    }
}

TEST_P(RunCalibrated, CamerasKeepTheirOwnFrames)
{
    ASSERT_TRUE(succeeded(run(images + Arguments{"--rig=rig.json", "--outputs=cameras,texture"})));
    EXPECT_LE(percentile(differences(map("camera-0"), left.photograph()), 100), 0.6);
    EXPECT_LE(percentile(differences(map("camera-1"), right.photograph()), 100), 0.6);
}

TEST_P(RunCalibrated, AnotherToolsFilesGiveOneResultHoweverTheyAreNamed)
{
    write_opencv("intrinsics.yml", "extrinsics.yml");
    const Outcome outcome = run(images + Arguments{"--rig=intrinsics.yml", "--rig=extrinsics.yml"});
    ASSERT_TRUE(succeeded(outcome));
    EXPECT_LT(depth_error_m(left), 0.02);
    EXPECT_THAT(outcome.err, HasSubstr("note: no unit is stated"));
    EXPECT_THAT(outcome.err, Not(HasSubstr("--size")));
    EXPECT_THAT(reported("/notes"), HasSubstr("no unit is stated"));
    EXPECT_EQ(reported("/inputs/rig"), R"(["intrinsics.yml","extrinsics.yml"])");
    const std::string depth = outputs().at("depth.tif");

    std::filesystem::create_directory(folder / "mon étalonnage");
    write_opencv("mon étalonnage/INTRINSICS.YML", "mon étalonnage/Extrinsics 2.YAML");
    std::filesystem::rename(folder / "left.pgm", folder / "à gauche.PGM");
    write_json("SCÈNE 1.JSON", "scene",
               R"("images": ["à gauche.PGM", "right.pgm"], "rig": "mon étalonnage")");
    support::write_file(
        folder / "comma.txt",
        "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \"\"\ngrouping -1\nEND LC_NUMERIC\n");
    // localedef fails, since the other categories are missing; `locale` shows that it was made.
    const std::string comma_locale = "localedef -c -i comma.txt ./comma >/dev/null 2>&1 || true\n"
                                     "export LOCPATH=\"$PWD\" LC_ALL= LC_NUMERIC=comma\n"
                                     "test \"$(locale decimal_point 2>/dev/null)\" = ,";
    ASSERT_TRUE(succeeded(run({"SCÈNE 1.JSON", "--unit=1.0"}, comma_locale)));
    EXPECT_TRUE(outputs().at("depth.tif") == depth);
    EXPECT_NEAR(figure("/reference/baseline_m"), 0.15, 1e-9);
    EXPECT_EQ(reported("/notes"), "[]");

    ASSERT_TRUE(succeeded(run({"SCÈNE 1.JSON", "--baseline=300mm"})));
    EXPECT_NEAR(map("depth").at(120, 90), 2 * left.wall_at(120, 90)[2], 0.04);
}

TEST_P(RunCalibrated, ACalibrationForAnotherSizeIsRefused)
{
    write_pnm("large.pgm", Camera{480, 352, 440, -0.15, 0, 0}.photograph());
    const Arguments large = {"large.pgm", "right.pgm"};
    EXPECT_TRUE(failed_with(run(large + Arguments{"--rig=rig.json"}), 1,
                            {"large.pgm", "480x352", "rig.json", "240x176"}));
    write_opencv("in.yml", "ex.yml");
    EXPECT_TRUE(failed_with(run(large + Arguments{"--rig=in.yml", "--rig=ex.yml"}), 1,
                            {"large.pgm", "480x352", "principal point", "240x176"}));
}

TEST_P(RunCalibrated, SwappedImagesAreWarnedOf)
{
    for (const double roll_rad : {0.0, 0.02}) {
        const Camera twin = {left.width, left.height, left.focal_px, left.k1, 0.15, roll_rad};
        write_pnm("right.pgm", twin.photograph());
        write_rig("rig.json", left, twin);
        const Outcome outcome = run({"right.pgm", "left.pgm", "--rig=rig.json"});
        ASSERT_TRUE(succeeded(outcome));
        EXPECT_THAT(outcome.err, HasSubstr("warning: the images do not fit the calibration"));
    }
}

TEST_P(RunCalibrated, TheScenesMotionUndoesTheRollingShutter)
{
    const std::string description = R"("base": "pair", "every_camera": {"readout": 0.03},
        "cameras": [{}, {"turn": [0, 0, 180]}], "motion": {"turn": [0, 20, 0]})";
    std::vector<double> errors_px;
    for (const std::string withheld : {"", R"(, "withhold": ["motion"])"}) {
        write_json("moving.json", "synth", description + withheld);
        ASSERT_TRUE(succeeded(run_tileproc(
            {"synth", folder / "moving.json", "--size", "323x243", "-o", folder / "scene"})));
        ASSERT_TRUE(succeeded(run({"scene", "--outputs=disparity"})));
        errors_px.push_back(scores({"out", "scene"}).at("median_px"));
    }
    EXPECT_LT(errors_px[0], 0.15);
    EXPECT_GT(errors_px[1], 0.5);
}

} // namespace
} // namespace run_test
