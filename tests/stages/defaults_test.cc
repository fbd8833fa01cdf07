// What the four stages do with default settings, judged against the scene and not a formula.
#include <algorithm>
#include <cmath>

#include "tests/stages/random_case.h"
#include "tests/stages/runner.h"

namespace
{

class Defaults : public support::BackendTest
{
protected:
    static std::vector<float> process(const Case &inputs, tp_output output)
    {
        return Runner(GetParam().options, inputs).process(output);
    }
};

ON_EVERY_BACKEND(Defaults);

/// NaN in, NaN out.
struct Errors {
    double worst = 0, sum_of_squares = 0;
    int count = 0;

    void add(double error)
    {
        worst = std::isnan(worst) || worst > std::abs(error) ? worst : std::abs(error);
        sum_of_squares += error * error;
        count++;
    }

    double rms() const
    {
        return std::sqrt(sum_of_squares / count);
    }
};

/// Calls `visit` with each value of the first `count` planes of a frame-sized output.
void for_each_pixel(const Case &inputs, const std::vector<float> &planes, int count,
                    const std::function<void(int plane, int x, int y, double value)> &visit)
{
    for (int i = 0; i < count * inputs.height * inputs.width; i++) {
        visit(i / inputs.width / inputs.height, i % inputs.width, i / inputs.width % inputs.height,
              planes.at(i));
    }
}

/// A tinted surface at one disparity, under noise.
struct Surface {
    static constexpr double contrast = 200, noise = 4;
    Random random{1};
    Pattern pattern{random, 24, 0.6};

    double truth(double x, double y, int colour) const
    {
        return 1500 - 200 * colour + contrast * pattern(x, y);
    }

    double seen(const Case &inputs, int c, int x, int y, int colour)
    {
        return truth(x + inputs.cameras[c].u * inputs.disparity_px,
                     y + inputs.cameras[c].v * inputs.disparity_px, colour) +
               noise * std::sqrt(3) * random.real(-1, 1);
    }
};

TEST_P(Defaults, UnitKernelsGiveTheImageBackToItsLastPixel)
{
    Random random(1);
    Errors errors;
    for (const tp_sensor sensor : {TP_SENSOR_MONO, TP_SENSOR_RGB}) {
        for (int width = 16; width <= 25; width++) {
            Case inputs(width, 41 - width, sensor, {{0, 0}, {1, 0}});
            inputs.set_uniform_kernel(1, {1}, {});
            inputs.expose([&](int, int, int, int) { return random.real(0, 255); });
            const int colours = inputs.colours();
            for_each_pixel(
                inputs, process(inputs, TP_OUTPUT_IMAGES), 2 * colours,
                [&](int plane, int x, int y, double value) {
                    const std::vector<float> &frame = inputs.cameras[plane / colours].frame;
                    errors.add(value - frame[(y * width + x) * colours + plane % colours]);
                });
        }
    }
    std::printf("worst error: %.1e of full scale\n", errors.worst / 255);
    EXPECT_LE(errors.worst / 255, 1e-4);
}

TEST_P(Defaults, FlatColourStaysFlatAndAtItsLevel)
{
    constexpr std::array<double, 3> levels = {900, 2000, 300};
    Random random(1);
    Errors errors;
    for (const tp_sensor sensor : all_sensors) {
        Case inputs(random.integer(33, 48), random.integer(33, 48), sensor, quad_layout());
        inputs.disparity_px = random.real(0.5, 3);
        inputs.expose([&](int, int, int, int colour) { return levels[colour]; });
        for (int c = 1; c < 4; c++) {
            std::vector<Point> offsets(inputs.colours());
            for (Point &offset : offsets) {
                offset = {random.real(-1, 1), random.real(-1, 1)};
            }
            inputs.set_uniform_kernel(c, random_taps(random, 2 * c + 1), offsets);
        }
        const auto compare = [&](int plane, int, int, double value) {
            errors.add(value / levels[plane % inputs.colours()] - 1);
        };
        for_each_pixel(inputs, process(inputs, TP_OUTPUT_IMAGES), 4 * inputs.colours(), compare);
        for_each_pixel(inputs, process(inputs, TP_OUTPUT_TEXTURE), inputs.colours(), compare);
        ASSERT_LE(errors.worst, 1e-3) << tp_sensor_name(sensor);
    }
    std::printf("worst error: %.1e of the level\n", errors.worst);
}

TEST_P(Defaults, AKernelActsAsTheConvolutionItDescribes)
{
    // No flip or transposition leaves these taps nearly the same.
    const std::vector<float> taps = {0.1, -0.3, 0, -0.2, 1.1, 0.4, 0, 0.1, -0.2};
    Random random(1);
    Case inputs(64, 56, TP_SENSOR_MONO, {{0, 0}});
    inputs.set_uniform_kernel(0, taps, {});
    inputs.expose([&](int, int, int, int) { return 100 + std::sqrt(3) * random.real(-1, 1); });
    Errors errors;
    for_each_pixel(
        inputs, process(inputs, TP_OUTPUT_IMAGES), 1, [&](int, int x, int y, double value) {
            if (x < 4 || y < 4 || x >= inputs.width - 4 || y >= inputs.height - 4) {
                return;
            }
            for (int i = 0; i < 9; i++) {
                value -=
                    taps[i] *
                    inputs.cameras[0].frame[(y - (i / 3 - 1)) * inputs.width + x - (i % 3 - 1)];
            }
            errors.add(value);
        });
    // Not exact: the window varies under the kernel, and taps wrap round the tile.
    std::printf("RMS error: %.3f of the contrast\n", errors.rms());
    EXPECT_LE(errors.rms(), 0.03);
}

TEST_P(Defaults, CorrelationPeaksAtTheSecondPositionLessTheFirst)
{
    Random random(1);
    const Pattern pattern(random, 60, 2);
    for (const tp_sensor sensor : all_sensors) {
        Case inputs(48, 48, sensor, {{0, 0}, {1, 0}});
        inputs.expose(
            [&](int c, int x, int y, int) { return 500 + 80 * pattern(x - 2 * c, y + c); });
        inputs.tiles = {{2, 3}};
        inputs.pairs = {{0, 1}, {1, 0}};
        const std::vector<float> surfaces = process(inputs, TP_OUTPUT_CORRELATION);
        ASSERT_EQ(surfaces.size(), 2U * 81);
        const auto peak = [&](int pair) {
            const auto first = surfaces.begin() + 81 * pair;
            const int at = int(std::max_element(first, first + 81) - first);
            return std::pair(at % 9 - 4, at / 9 - 4);
        };
        EXPECT_EQ(peak(0), std::pair(2, -1)) << tp_sensor_name(sensor);
        EXPECT_EQ(peak(1), std::pair(-2, 1)) << tp_sensor_name(sensor);
    }
}

TEST_P(Defaults, TextureRejectsWhatHidesTheSceneFromOneCamera)
{
    constexpr double occluder_level = 300;
    for (const tp_sensor sensor : {TP_SENSOR_MONO, TP_SENSOR_RGB, TP_SENSOR_GRBG}) {
        Surface surface;
        Case inputs(96, 80, sensor, quad_layout());
        inputs.disparity_px = 1.3F;
        const auto within = [](int reach, int x, int y) {
            return std::abs(x - 45) <= reach && std::abs(y - 38) <= reach;
        };
        inputs.expose([&](int c, int x, int y, int colour) {
            return c == 2 && within(12, x, y) ? occluder_level
                                              : surface.seen(inputs, c, x, y, colour);
        });
        Errors leak;
        for_each_pixel(inputs, process(inputs, TP_OUTPUT_TEXTURE), inputs.colours(),
                       [&](int colour, int x, int y, double value) {
                           const double truth = surface.truth(x, y, colour);
                           if (within(10, x, y)) {
                               leak.add((value - truth) / (1500 - 200 * colour - occluder_level));
                           }
                       });
        std::printf("%s: %.4f of the occluder shows; a mean shows 0.25\n", tp_sensor_name(sensor),
                    leak.rms());
        EXPECT_LE(leak.rms(), 0.02) << tp_sensor_name(sensor);
    }
}

TEST_P(Defaults, TextureIsRightWhereOnlySomeCamerasSee)
{
    for (const tp_sensor sensor : {TP_SENSOR_MONO, TP_SENSOR_RGB, TP_SENSOR_GRBG}) {
        Surface surface;
        Case inputs(93, 76, sensor, quad_layout());
        inputs.disparity_px = 21.3F;
        inputs.expose(
            [&](int c, int x, int y, int colour) { return surface.seen(inputs, c, x, y, colour); });
        Errors border;
        for_each_pixel(inputs, process(inputs, TP_OUTPUT_TEXTURE), inputs.colours(),
                       [&](int colour, int x, int y, double value) {
                           if (std::min({x, y, inputs.width - 1 - x, inputs.height - 1 - y}) < 12) {
                               border.add((value - surface.truth(x, y, colour)) / Surface::noise);
                           }
                       });
        std::printf("%s: border error %.2f RMS, %.1f at worst, in units of one camera's noise\n",
                    tp_sensor_name(sensor), border.rms(), border.worst);
        EXPECT_LE(border.rms(), 1.5) << tp_sensor_name(sensor);
        EXPECT_LE(border.worst * Surface::noise, Surface::contrast / 4) << tp_sensor_name(sensor);
    }
}

// The rows that are sampled overlap in the lowest frame, touch in the next, and lie apart above.
TEST_P(Defaults, AreTheSameFromTheBackEndsMemoryWithAnyStride)
{
    constexpr int width = 40;
    Random random(1);
    for (const int height : {16, 159, 160, 333}) {
        tp_rig rig{width, height, TP_SENSOR_GBRG, 2};
        rig.cameras[1].u = 1;
        const auto ctx = create_context(rig);
        for (const size_t stride : {width, width + 3}) {
            std::vector<uint16_t> pixels(2 * stride * height);
            std::generate(pixels.begin(), pixels.end(), [&] { return random.real(0, 4000); });
            const size_t bytes = pixels.size() * sizeof pixels[0];
            void *copy = nullptr;
            ASSERT_EQ(tp_buffer_create(ctx.get(), TP_MEMORY_DEVICE, bytes, &copy, nullptr), TP_OK);
            EXPECT_EQ(tp_copy(ctx.get(), copy, pixels.data(), bytes, nullptr), TP_OK);
            const auto measure = [&](const void *first) {
                tp_image views[2];
                for (const size_t i : {0, 1}) {
                    const uint16_t *own =
                        static_cast<const uint16_t *>(first) + i * stride * height;
                    views[i] = {own, width, height, 1, TP_PIXEL_U16, 2 * stride};
                }
                tp_settings found{};
                EXPECT_EQ(tp_measure_settings(ctx.get(), views, &found, nullptr), TP_OK);
                EXPECT_NEAR(found.contrast, 4000 / std::sqrt(6), 150);
                return std::vector{found.noise, found.contrast, found.diff_sigma};
            };
            EXPECT_EQ(measure(copy), measure(pixels.data())) << height << " rows of " << stride;
            tp_buffer_destroy(ctx.get(), copy);
        }
    }
}

} // namespace
