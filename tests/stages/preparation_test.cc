// What a real rig adds before the tiles: their centres, conditioning, masks and resampling. Each
// is compared with a plain rig that is given the result, worked out here in double precision.
#include <cmath>
#include <utility>

#include <gmock/gmock.h>

#include "tests/stages/runner.h"
#include "tests/support/compare.h"

namespace
{

using support::relative_l2;

class Preparation : public support::BackendTest
{
protected:
    static std::vector<float> process(const Case &inputs, tp_output output)
    {
        return Runner(GetParam().options, inputs, Memory::mixed).process(output);
    }
};
ON_EVERY_BACKEND(Preparation);

constexpr double focal_px = 150, barrel = -0.08, baseline_m = 0.1;

void give_lenses(Case &inputs, double distortion = barrel)
{
    for (Camera &camera : inputs.cameras) {
        camera.lens = {TP_LENS_PINHOLE,
                       {focal_px, focal_px},
                       {inputs.width / 2.0, inputs.height / 2.0},
                       0,
                       {distortion}};
        camera.pose = tp_pose_identity();
        camera.pose.position_m[0] = camera.u * baseline_m;
        camera.pose.position_m[1] = camera.v * baseline_m;
    }
}

void roll(Camera &camera, double angle_rad)
{
    const double c = std::cos(angle_rad), s = std::sin(angle_rad);
    camera.pose.rotation[0][0] = camera.pose.rotation[1][1] = c;
    camera.pose.rotation[1][0] = s;
    camera.pose.rotation[0][1] = -s;
}

Point undistorted(const tp_lens &lens, Point pixel)
{
    const Point bent = {(pixel.x - lens.principal_px[0]) / lens.focal_px[0],
                        (pixel.y - lens.principal_px[1]) / lens.focal_px[1]};
    Point at = bent;
    for (int i = 0; i < 50; i++) {
        const double factor = 1 + lens.distortion[0] * (at.x * at.x + at.y * at.y);
        at = {bent.x / factor, bent.y / factor};
    }
    return at;
}

/// Of a point in the rig's frame, for a camera that is only rolled.
Point pixel_of(const Camera &camera, double x, double y, double z)
{
    const tp_pose &pose = camera.pose;
    const double dx = x - pose.position_m[0], dy = y - pose.position_m[1];
    const double c = pose.rotation[0][0], s = pose.rotation[1][0], depth = z - pose.position_m[2];
    const Point at = {(c * dx + s * dy) / depth, (c * dy - s * dx) / depth};
    const double factor = 1 + camera.lens.distortion[0] * (at.x * at.x + at.y * at.y);
    return {camera.lens.principal_px[0] + camera.lens.focal_px[0] * factor * at.x,
            camera.lens.principal_px[1] + camera.lens.focal_px[1] * factor * at.y};
}

void expose_noise(Case &inputs, int least = 20, int most = 235)
{
    Random random(5);
    inputs.expose([&](int, int, int, int) { return random.integer(least, most); });
}

TEST_P(Preparation, TilesLieWhereTheLensesAndTheShuttersPutThem)
{
    Case real(93, 70, TP_SENSOR_MONO, {{0, 0}, {1, 0}, {0, 1}});
    expose_noise(real);
    Case plain = real;
    give_lenses(real);
    roll(real.cameras[1], 0.004);
    real.cameras[1].lens.principal_px[1] += 1.7;
    real.cameras[2].pose.position_m[2] = 0.003;
    const double line_time_s = 1e-4, delays_s[] = {0, 0.002, -0.001};
    for (int c = 0; c < 3; c++) {
        real.cameras[c].line_time_s = line_time_s;
        real.cameras[c].delay_s = delays_s[c];
    }
    const tp_motion motion = {{3, -2, 0}, {0, 1.5, 0}};
    Random random(1);
    real.tiles = plain.tiles = {{1, 1}, {10, 2}, {5, 4}, {3, 7}, {11, 8}};
    for (size_t i = 0; i < real.tiles.size(); i++) {
        real.tile_disparity_px.push_back(static_cast<float>(random.real(1, 9)));
    }
    for (const Camera &camera : real.cameras) {
        for (size_t i = 0; i < real.tiles.size(); i++) {
            const Point centre = {8.0 * real.tiles[i].x + 4, 8.0 * real.tiles[i].y + 4};
            const Point ray = undistorted(real.cameras[0].lens, centre);
            const double z = focal_px * baseline_m / real.tile_disparity_px[i];
            Point seen = centre;
            for (int round = 0; round < 20; round++) {
                const double t = camera.delay_s + line_time_s * (seen.y - centre.y);
                seen = pixel_of(camera, ray.x * z - t * (3 + 1.5 * z), ray.y * z + 2 * t,
                                z + t * 1.5 * ray.x * z);
            }
            plain.centres_px.insert(plain.centres_px.end(),
                                    {static_cast<float>(seen.x), static_cast<float>(seen.y)});
        }
    }
    Runner runner(GetParam().options, real, Memory::mixed);
    const std::vector<float> expected = process(plain, TP_OUTPUT_SPECTRA);
    EXPECT_GE(relative_l2(runner.process(TP_OUTPUT_SPECTRA), expected), 0.05);
    runner.job.motion = &motion;
    EXPECT_LE(relative_l2(runner.process(TP_OUTPUT_SPECTRA), expected), 1e-4);
}

int colour_of_sample(const Case &inputs, size_t index)
{
    const int pixel = static_cast<int>(index) / inputs.channels();
    return inputs.is_bayer() ? inputs.bayer_colour(pixel % inputs.width, pixel / inputs.width)
                             : static_cast<int>(index) % inputs.channels();
}

/// `responses` is one for each sample, or empty.
Case conditioned_by_hand(const Case &real, const std::vector<float> &responses)
{
    const auto counts = [&](const tp_conditioning &c, int k, double light) {
        return (real.colours() == 3 ? real.white_balance[k] : 1) *
               (c.gain * (light + c.curvature * light * light) + c.offset);
    };
    Case plain = real;
    plain.type = TP_PIXEL_F32;
    plain.white_balance = {};
    for (Camera &camera : plain.cameras) {
        const tp_conditioning c = std::exchange(camera.conditioning, {});
        double ceiling = INFINITY;
        for (int k = 0; k < real.colours(); k++) {
            ceiling = std::min(ceiling, counts(c, k, c.white - c.black[k]));
        }
        for (size_t i = 0; i < camera.frame.size(); i++) {
            const int k = colour_of_sample(real, i);
            const double light =
                (camera.frame[i] - c.black[k]) / (c.flat.pixels ? responses[i] : 1.0);
            camera.frame[i] = static_cast<float>(
                camera.frame[i] >= c.white ? ceiling : std::min(counts(c, k, light), ceiling));
        }
    }
    return plain;
}

TEST_P(Preparation, LevelsFlatsAndCurvatureFollowTheirDefinition)
{
    for (const tp_sensor sensor : all_sensors) {
        for (const tp_pixel_type type : {TP_PIXEL_U8, TP_PIXEL_U16, TP_PIXEL_F32}) {
            Case real(45, 35, sensor, {{0, 0}, {1, 0}, {-1, 0}});
            real.type = type;
            real.row_padding = 3;
            real.disparity_px = 21.3f;
            real.white_balance = {1.6f, 1, 1.3f};
            expose_noise(real);
            Random random(sensor);
            std::vector<float> responses(real.cameras[0].frame.size());
            for (float &response : responses) {
                response = static_cast<float>(random.real(0.6, 1.2));
            }
            real.cameras[0].conditioning = {{8, 10, 12}, 220, 1.1f, 4};
            real.cameras[1].conditioning = {{15, 14, 13}, 225, 0.9f, -3};
            real.cameras[1].conditioning.flat = {responses.data(), 45, 35, real.channels(),
                                                 TP_PIXEL_F32};
            real.cameras[2].conditioning = {{5, 5, 5}, 230, 1, 0, 4e-4f};
            EXPECT_LE(relative_l2(process(real, TP_OUTPUT_SPECTRA),
                                  process(conditioned_by_hand(real, responses), TP_OUTPUT_SPECTRA)),
                      3e-5)
                << tp_sensor_name(sensor) << ", type " << type;
        }
    }
}

TEST_P(Preparation, ASmallFlatIsStretchedAndDefectsAreMended)
{
    for (const tp_sensor sensor : {TP_SENSOR_MONO, TP_SENSOR_RGB, TP_SENSOR_GBRG}) {
        Case plain(64, 40, sensor, {{0, 0}});
        const auto light = [](int x, int y, int k) { return 100 + 30 * k + 0.5 * x - 0.3 * y; };
        plain.expose([&](int, int x, int y, int k) { return light(x, y, k); });
        Case real = plain;
        const float flat[2] = {0.5f, 1.0f};
        real.expose([&](int, int x, int y, int k) {
            return light(x, y, k) * (0.5 + 0.5 * std::clamp((x + 0.5 - 16) / 32, 0.0, 1.0));
        });
        std::vector<tp_pixel> defects = {{9, 9}, {10, 9}, {11, 9}, {12, 10}, {50, 31}};
        for (int y = 4; y < 36; y++) {
            defects.push_back({30, y});
        }
        for (const tp_pixel at : defects) {
            std::fill_n(real.cameras[0].frame.begin() + (at.y * 64L + at.x) * real.channels(),
                        real.channels(), 9999.0f);
        }
        tp_conditioning &conditioning = real.cameras[0].conditioning;
        conditioning.flat = {flat, 2, 1, 1, TP_PIXEL_F32};
        conditioning.defects = defects.data();
        conditioning.defect_count = defects.size();
        EXPECT_LE(relative_l2(process(real, TP_OUTPUT_IMAGES), process(plain, TP_OUTPUT_IMAGES)),
                  1e-4)
            << tp_sensor_name(sensor);
    }
}

/// The largest difference between two cameras' images, away from the frame's rim.
double difference_in_middle(const Case &inputs, const std::vector<float> &images, int rim_px)
{
    const size_t per_camera = images.size() / inputs.cameras.size();
    double largest = 0;
    for (size_t i = 0; i < per_camera; i++) {
        const int x = static_cast<int>(i) % inputs.width,
                  y = static_cast<int>(i) / inputs.width % inputs.height;
        if (std::min({x, y, inputs.width - 1 - x, inputs.height - 1 - y}) >= rim_px) {
            const double difference = std::abs(images[i] - images[per_camera + i]);
            largest = difference > largest || std::isnan(difference) ? difference : largest;
        }
    }
    return largest;
}

TEST_P(Preparation, AResampledCameraShowsWhatTheReferenceDoes)
{
    Random random(3);
    const Pattern pattern(random, 40, 0.9);
    for (const tp_sensor sensor : all_sensors) {
        Case real(99, 90, sensor, {{0, 0}, {1, 0}});
        give_lenses(real);
        const double angle_rad = sensor % 2 ? 0.2 : 2.9;
        roll(real.cameras[1], angle_rad);
        real.cameras[1].lens.focal_px[0] = 158;
        real.cameras[1].lens.distortion[0] = 0.05;
        real.expose([&](int camera, int x, int y, int k) {
            const Point at = undistorted(real.cameras[camera].lens, {x + 0.5, y + 0.5});
            const double c = std::cos(camera * angle_rad), s = std::sin(camera * angle_rad);
            return (1 - 0.2 * k) * (200 + 20 * pattern(focal_px * (c * at.x - s * at.y),
                                                       focal_px * (s * at.x + c * at.y)));
        });
        // A shift of 0.05 px would give about 2 counts.
        EXPECT_LE(difference_in_middle(real, process(real, TP_OUTPUT_IMAGES), 20),
                  real.is_bayer() ? 1.0 : 0.3)
            << tp_sensor_name(sensor);
    }
}

TEST_P(Preparation, KernelsTurnWithTheirCamera)
{
    for (int turns = 1; turns < 4; turns++) {
        Case real(64, 64, TP_SENSOR_MONO, {{0, 0}, {1, 0}});
        expose_noise(real);
        give_lenses(real, 0);
        roll(real.cameras[1], turns * M_PI / 2);
        // The rolled camera's pixel (x, y) is the other's (-y, x), about their centres.
        const auto turn = [turns](std::vector<float> values, int side) {
            for (int turned = 0; turned < turns; turned++) {
                const std::vector<float> before = values;
                for (int i = 0; i < side * side; i++) {
                    values[i] = before[i % side * side + side - 1 - i / side];
                }
            }
            return values;
        };
        const std::vector<float> taps = {0.2f, -0.1f, 0, 0.15f, 0.7f, 0, 0, 0.1f, -0.05f};
        const double c = std::cos(turns * M_PI / 2), s = std::sin(turns * M_PI / 2);
        real.cameras[1].frame = turn(real.cameras[0].frame, 64);
        real.set_uniform_kernel(0, taps, {{0.3, -0.7}});
        real.set_uniform_kernel(1, turn(taps, 3), {{0.3 * c - 0.7 * s, -0.7 * c - 0.3 * s}});
        EXPECT_LE(difference_in_middle(real, process(real, TP_OUTPUT_IMAGES), 0), 0.05) << turns;
    }
}

TEST_P(Preparation, AMaskedCameraLeavesTheTextureToTheOthers)
{
    Case clean(96, 64, TP_SENSOR_MONO, {{0, 0}, {1, 0}});
    clean.expose([](int, int x, int y, int) { return 100 + 20 * std::sin(0.4 * x + 0.3 * y); });
    Case masked = clean;
    std::vector<uint8_t> mask(96L * 64, 255);
    for (int i = 0; i < 96 * 64; i++) {
        if (i % 96 >= 41 && i % 96 < 55 && i / 96 >= 21 && i / 96 < 38) {
            mask[i] = 0;
            masked.cameras[0].frame[i] = 900;
        }
    }
    masked.cameras[0].conditioning.mask = {mask.data(), 96, 64, 1, TP_PIXEL_U8};
    std::vector<float> texture = process(masked, TP_OUTPUT_TEXTURE);
    EXPECT_NEAR(texture[96L * 64 + 96L * 30 + 48], 0.5, 0.01) << "alpha";
    EXPECT_NEAR(texture[96L * 64 + 96L * 30 + 8], 1, 0.01) << "alpha";
    texture.resize(mask.size());
    EXPECT_LE(relative_l2(texture, clean.cameras[0].frame), 1e-3);
}

TEST_P(Preparation, HighlightsComeFromTheCameraThatStillSeesThem)
{
    for (const tp_sensor sensor : {TP_SENSOR_MONO, TP_SENSOR_RGB}) {
        for (const std::vector<Point> &layout :
             {std::vector<Point>{{0, 0}, {1, 0}}, quad_layout()}) {
            Case inputs(96, 64, sensor, layout);
            const auto light = [](int x, int y) { return 130 + 110 * std::sin(0.1 * x + 0.2 * y); };
            inputs.expose([&](int c, int x, int y, int) {
                return std::min((c == 1 ? 1 : 2) * light(x, y), 255.0);
            });
            for (int c = 0; c < inputs.camera_count(); c++) {
                inputs.cameras[c].conditioning = {{}, 255, c == 1 ? 1 : 0.5f};
            }
            std::vector<float> expected(96L * 64 * (inputs.colours() + 1), 1);
            for (int i = 0; i < 96 * 64 * inputs.colours(); i++) {
                expected[i] = static_cast<float>(light(i % 96, i / 96 % 64));
            }
            const std::vector<float> texture = process(inputs, TP_OUTPUT_TEXTURE);
            EXPECT_LE(relative_l2(texture, expected), 2e-3);
            EXPECT_GE(*std::min_element(texture.end() - 96L * 64, texture.end()), 0.95) << "alpha";
        }
    }
}

TEST_P(Preparation, BalancingFindsGainsAndOffsets)
{
    Random random(4);
    const Pattern pattern(random, 30, 0.25);
    for (const tp_sensor sensor : {TP_SENSOR_MONO, TP_SENSOR_GRBG}) {
        Case inputs(160, 120, sensor, {{0, 0}, {1, 0}});
        inputs.disparity_px = 7;
        inputs.expose([&](int c, int x, int y, int k) {
            const double light = 3000 + 300 * pattern(x + 7 * c, y), glint = c && x < 30 ? 900 : 0;
            return random.real(-3, 3) + glint + (c ? (light - 250) / (1.4 + 0.1 * k) : light);
        });
        const Runner runner(GetParam().options, inputs, Memory::mixed);
        tp_settings settings;
        ASSERT_EQ(tp_measure_settings(runner.context(), runner.job.views, &settings, nullptr),
                  TP_OK);
        const float unbalanced_sigma = settings.diff_sigma;
        ASSERT_EQ(tp_balance_cameras(runner.context(), &runner.job, &settings, nullptr), TP_OK);
        for (int k = 0; k < inputs.colours(); k++) {
            EXPECT_EQ(settings.balance[0].gain[k], 1);
            EXPECT_NEAR(settings.balance[1].gain[k], 1.4 + 0.1 * k, 0.002);
            EXPECT_NEAR(settings.balance[1].offset[k], 250, 4);
        }
        EXPECT_LE(settings.diff_sigma, unbalanced_sigma / 5);
    }
}

} // namespace
