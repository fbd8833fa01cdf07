// Photographs, mosaicked and restored with default settings, against bilinear demosaicing.
#include <cmath>

#include "tests/stages/photograph.h"
#include "tests/stages/runner.h"
#include "tests/support/paths.h"

namespace
{

constexpr std::array photographs = {
    "data/stereo/Motorcycle/im0.png", "data/stereo/Adirondack/im0.png",
    "data/stereo/Playroom/im0.png",   "data/stereo/Playtable/im0.png",
    "data/stereo/Shelves/im0.png",    "data/stereo/venus/im2.ppm",
    "data/multiview/teddy/im2.ppm"};

Case mosaic(const Photograph &photograph, tp_sensor sensor)
{
    Case inputs(photograph.width, photograph.height, sensor, {{0, 0}});
    inputs.expose([&](int, int x, int y, int colour) { return photograph.at(x, y, colour); });
    return inputs;
}

/// Fills in what the sensor lacks with the mean of that colour's samples among the 3x3 around.
Photograph bilinear(const Photograph &photograph, const Case &sensor)
{
    Photograph result = photograph;
    for (int i = 0; i < int(result.samples.size()); i++) {
        const int x = i / 3 % result.width;
        const int y = i / 3 / result.width;
        const int colour = i % 3;
        if (sensor.bayer_colour(x, y) == colour) {
            continue;
        }
        double sum = 0;
        int count = 0;
        for (int near = 0; near < 9; near++) {
            const int nx = mirror(x + near % 3 - 1, result.width);
            const int ny = mirror(y + near / 3 - 1, result.height);
            if (sensor.bayer_colour(nx, ny) == colour) {
                sum += photograph.at(nx, ny, colour);
                count++;
            }
        }
        result.samples[i] = float(sum / count);
    }
    return result;
}

double psnr_db(const Photograph &restored, const Photograph &truth)
{
    double sum = 0;
    for (size_t i = 0; i < truth.samples.size(); i++) {
        sum += std::pow(restored.samples[i] - truth.samples[i], 2);
    }
    return 10 * std::log10(255.0 * 255 * truth.samples.size() / sum);
}

class Demosaic : public support::BackendTest
{
protected:
    /// The lens moves red by `lateral` and blue the opposite way.
    static void expect_gain_db(Point lateral, double min_mean_db, double min_each_db)
    {
        double mean_db = 0;
        const Point opposite = {-lateral.x, -lateral.y};
        for (size_t i = 0; i < photographs.size(); i++) {
            SKIP_WITHOUT_DATA(photographs[i]);
            const Photograph truth(photographs[i]);
            Photograph seen = truth;
            seen.displace(0, lateral);
            seen.displace(2, opposite);
            Case inputs = mosaic(seen, bayer_sensors[i % bayer_sensors.size()]);
            inputs.set_uniform_kernel(0, {}, {opposite, {0, 0}, lateral});

            Photograph plain = bilinear(seen, inputs);
            plain.displace(0, opposite);
            plain.displace(2, lateral);

            const std::vector<float> planes =
                Runner(GetParam().options, inputs).process(TP_OUTPUT_IMAGES);
            Photograph restored = truth;
            for (size_t at = 0; at < planes.size(); at++) {
                restored.samples[at] = planes[at % 3 * (planes.size() / 3) + at / 3];
            }
            const double ours_db = psnr_db(restored, truth);
            const double plain_db = psnr_db(plain, truth);
            std::printf("%s, colours displaced by (%g, %g): %.2f dB, bilinear %.2f dB\n",
                        photographs[i], lateral.x, lateral.y, ours_db, plain_db);
            EXPECT_GE(ours_db - plain_db, min_each_db) << photographs[i];
            mean_db += (ours_db - plain_db) / photographs.size();
        }
        std::printf("mean gain: %.2f dB\n", mean_db);
        EXPECT_GE(mean_db, min_mean_db);
    }
};

ON_BOTH_BACKENDS(Demosaic);

// Playroom and teddy have colour detail as sharp as their luma. No per-bin mix gains 3 dB on them,
// not even one fitted to the picture itself.
TEST_P(Demosaic, BeatsBilinearByThreeDecibelsOnAverage)
{
    expect_gain_db({0, 0}, 3, 2);
}

TEST_P(Demosaic, WithLateralColourIsNoWorseThanBilinearAndShifts)
{
    expect_gain_db({0.4, 0}, 0, 0);
    expect_gain_db({0.4, -0.4}, 0, 0);
}

} // namespace
