// Misalignment across the baselines is measured, removed and reported.
#include <algorithm>
#include <cmath>
#include <fstream>

#include "tests/stages/photograph.h"
#include "tests/stages/tile_depth.h"
#include "tests/support/backends.h"
#include "tests/support/paths.h"

namespace
{

constexpr double disparity_px = 6.3;

/// Up to about 1.5 px. Each layout has its first camera, or else its centre, at (0, 0).
tp_alignment random_alignment(const std::vector<Point> &layout)
{
    Random random(layout.size());
    const bool first_is_reference = layout[0].x == 0 && layout[0].y == 0;
    tp_alignment alignment{};
    for (int k = 0; k < TP_ALIGNMENT_TERMS; k++) {
        const double size_px = k == 0 ? 0.9 : 0.25;
        std::vector<Point> terms(layout.size());
        Point mean = {0, 0};
        double along = 0;
        double length = 0;
        for (size_t c = first_is_reference; c < layout.size(); c++) {
            terms[c] = {random.real(-size_px, size_px), random.real(-size_px, size_px)};
            const double share = first_is_reference ? 0 : 1.0 / layout.size();
            mean = {mean.x + share * terms[c].x, mean.y + share * terms[c].y};
            along += terms[c].x * layout[c].x + terms[c].y * layout[c].y;
            length += layout[c].x * layout[c].x + layout[c].y * layout[c].y;
        }
        for (size_t c = 0; c < layout.size(); c++) {
            alignment.cameras[c].x[k] = terms[c].x - mean.x - layout[c].x * along / length;
            alignment.cameras[c].y[k] = terms[c].y - mean.y - layout[c].y * along / length;
        }
    }
    return alignment;
}

using Picture = std::function<double(int camera, double x, double y)>;

Case wall(tp_sensor sensor, const std::vector<Point> &layout, const tp_alignment &alignment,
          const Picture &picture)
{
    Random random(2);
    Case inputs(240, 184, sensor, layout);
    inputs.expose([&](int c, int x, int y, int) {
        const Point off = inputs.misalignment(alignment.cameras[c], {x + 0.5, y + 0.5});
        return 128 + random.real(-3, 3) +
               25 * picture(c, x - off.x + layout[c].x * disparity_px,
                            y - off.y + layout[c].y * disparity_px);
    });
    return inputs;
}

Picture texture()
{
    Random random(1);
    return [pattern = Pattern(random, 40, 1.5)](int, double x, double y) { return pattern(x, y); };
}

/// The RMS distance of two alignments, over the cameras and their frames.
double distance(const Case &inputs, const tp_alignment &a, const tp_alignment &b)
{
    const std::vector<tp_tile> tiles = inputs.listed_tiles();
    double squares = 0;
    for (int c = 0; c < inputs.camera_count(); c++) {
        for (const tp_tile tile : tiles) {
            const Point at = {8.0 * tile.x + 4, 8.0 * tile.y + 4};
            const Point first = inputs.misalignment(a.cameras[c], at);
            const Point second = inputs.misalignment(b.cameras[c], at);
            squares += std::pow(first.x - second.x, 2) + std::pow(first.y - second.y, 2);
        }
    }
    return std::sqrt(squares / (tiles.size() * inputs.camera_count()));
}

/// A little-endian PFM of one channel; its rows run bottom to top.
std::vector<float> read_pfm(const std::string &path, size_t count)
{
    std::ifstream file(path, std::ios::binary);
    std::vector<float> values(count, NAN);
    const auto bytes = std::streamsize(sizeof(float) * count);
    file.seekg(-bytes, std::ios::end).read(reinterpret_cast<char *>(values.data()), bytes);
    return values;
}

class Alignment : public support::BackendTest
{
protected:
    static void expect_removed(tp_sensor sensor, const std::vector<Point> &layout,
                               const Picture &picture = texture())
    {
        const tp_alignment truth = random_alignment(layout);
        const Case inputs = wall(sensor, layout, truth, picture);
        const TileDepth found(GetParam().options, inputs, disparity_px);
        const double error_px = distance(inputs, found.report.alignment, truth);
        std::printf("%zu x %s: %.3f px of misalignment is measured to %.4f px\n", layout.size(),
                    tp_sensor_name(sensor), distance(inputs, {}, truth), error_px);
        EXPECT_LE(error_px, 0.02);
        const auto exact =
            std::count_if(found.interior.begin(), found.interior.end(), [&](size_t i) {
                return std::abs(found.disparity_px[i] - disparity_px) < 0.1;
            });
        EXPECT_GE(exact, 0.7 * found.interior.size());
    }

    static void expect_none(const Case &inputs)
    {
        const TileDepth found(GetParam().options, inputs, disparity_px);
        EXPECT_LE(distance(inputs, found.report.alignment, {}), 0.005);
    }
};

ON_BOTH_BACKENDS(Alignment);

TEST_P(Alignment, OfAPairInAnyDirection)
{
    expect_removed(TP_SENSOR_MONO, {{0, 0}, {1, 0}});
    expect_removed(TP_SENSOR_RGB, {{0, 0}, {0, -1}});
    expect_removed(TP_SENSOR_MONO, {{0, 0}, {0.8, -0.6}});
    expect_removed(TP_SENSOR_MONO, {{-0.5, 0}, {0.5, 0}});
}

TEST_P(Alignment, OfMoreCameras)
{
    expect_removed(TP_SENSOR_GRBG, quad_layout());
    expect_removed(TP_SENSOR_MONO, {{0, 0}, {-2, 0}, {-1, 0}, {1, 0}, {2, 0}});
    expect_removed(TP_SENSOR_MONO,
                   {{0, 0}, {-1, -1}, {0, -1}, {1, -1}, {-1, 0}, {1, 0}, {-1, 1}, {0, 1}, {1, 1}});
}

TEST_P(Alignment, IgnoresAnObjectThatMoved)
{
    expect_removed(TP_SENSOR_MONO, {{0, 0}, {1, 0}},
                   [still = texture()](int camera, double x, double y) {
                       const bool moved = camera == 1 && x > 120 && x < 190 && y > 50 && y < 130;
                       return still(camera, x, moved ? y + 1 : y);
                   });
}

TEST_P(Alignment, IsZeroWithoutEvidence)
{
    for (const auto &layout : {std::vector<Point>{{0, 0}, {1, 0}}, quad_layout()}) {
        expect_none(wall(TP_SENSOR_MONO, layout, {}, texture()));
        expect_none(wall(TP_SENSOR_MONO, layout, {}, [](int, double, double) { return 0; }));
        expect_none(wall(TP_SENSOR_MONO, layout, {}, [](int, double x, double) { return x / 60; }));
        expect_none(wall(TP_SENSOR_MONO, layout, {},
                         [](int, double x, double y) { return 2 * std::sin((x + y) / 2); }));
        Case tiny(16, 16, TP_SENSOR_MONO, layout);
        tiny.expose(
            [picture = texture()](int c, int x, int y, int) { return picture(c, x, y + c); });
        expect_none(tiny);
    }
}

TEST_P(Alignment, CanBeKept)
{
    const Case inputs =
        wall(TP_SENSOR_MONO, quad_layout(), random_alignment(quad_layout()), texture());
    const TileDepth kept(GetParam().options, inputs, disparity_px, true);
    const TileDepth removed(GetParam().options, inputs, disparity_px);
    EXPECT_EQ(distance(inputs, kept.report.alignment, {}), 0);
    EXPECT_LE(removed.rms_error(disparity_px), 0.015);
    EXPECT_FALSE(kept.rms_error(disparity_px) <= 0.03);
}

TEST_P(Alignment, OfAPhotographedPair)
{
    const std::string folder = "data/stereo/Motorcycle";
    SKIP_WITHOUT_DATA(folder);
    const std::array views = {Photograph(folder + "/im0.png"), Photograph(folder + "/im1.png")};
    Case inputs(views[0].width, views[0].height, TP_SENSOR_RGB, {{0, 0}, {1, 0}});
    inputs.type = TP_PIXEL_U8;
    inputs.expose([&](int c, int x, int y, int colour) { return views[c].at(x, y, colour); });
    const TileDepth found(GetParam().options, inputs, 35, false, 35);

    const size_t pixels = size_t(inputs.width) * inputs.height;
    const std::vector<float> across =
        read_pfm(support::data_path(folder + "/disp0GTy.pfm"), pixels);
    const std::vector<float> along = read_pfm(support::data_path(folder + "/disp0GT.pfm"), pixels);
    double before = 0;
    double after = 0;
    size_t count = 0;
    for (size_t i = 0; i < pixels; i++) {
        if (std::isfinite(across[i] + along[i])) {
            const size_t row = i / inputs.width;
            const Point at = {i % inputs.width + 0.5 - along[i], inputs.height - 0.5 - row};
            const Point off = inputs.misalignment(found.report.alignment.cameras[1], at);
            before += across[i] * across[i];
            after += std::pow(across[i] - off.y, 2) + off.x * off.x;
            count++;
        }
    }
    std::printf("Motorcycle: %.3f px of misalignment is measured to %.3f px\n",
                std::sqrt(before / count), std::sqrt(after / count));
    EXPECT_LE(std::sqrt(after / count), 0.07);
}

} // namespace
