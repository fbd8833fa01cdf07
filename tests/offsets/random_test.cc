// tp_find_offsets() against the float64 reference, on seeded random cases.
#include <algorithm>
#include <random>

#include "tests/offsets/fixture.h"

namespace offsets_test
{
namespace
{

struct Case {
    Images images;
    tp_offset_settings settings;
    Storage storage;
    std::vector<tp_chip> chips;
    std::vector<Expected> expected;
};

class Dice
{
public:
    explicit Dice(unsigned seed) : random_(seed)
    {
    }

    int roll(int min, int max)
    {
        return std::uniform_int_distribution<int>(min, max)(random_);
    }

    double within(double reach)
    {
        return std::uniform_real_distribution<double>(-reach, reach)(random_);
    }

private:
    std::mt19937 random_;
};

// Of the seed, these bits run through every deramp mode at every oversampling, real and complex.
tp_offset_settings random_settings(unsigned seed, Dice &dice)
{
    tp_offset_settings settings = tp_default_offset_settings();
    settings.oversampling = static_cast<int>(1 + seed % 4);
    settings.deramp = static_cast<tp_deramp>(seed / 4 % 4);
    settings.is_one_stage = seed / 32 % 3 == 2;
    for (int axis = 0; axis < 2; axis++) {
        settings.chip_px[axis] = dice.roll(9, 40 - 6 * settings.oversampling);
        settings.search_px[axis] = dice.roll(2, settings.is_one_stage ? 5 : 11);
    }
    settings.method = static_cast<tp_sum_method>(dice.roll(0, 2));
    settings.zoom_side = 2 * settings.oversampling * dice.roll(2, 4);
    settings.zoom_factor = dice.roll(1, 24);
    settings.zoom = static_cast<tp_zoom>(dice.roll(0, 2));
    settings.snr_radius = dice.roll(1, 12);
    return settings;
}

Case random_case(unsigned seed)
{
    Dice dice(seed);
    Case made{{}, random_settings(seed, dice), {}, {}, {}};
    const int *size = made.settings.chip_px, *search = made.settings.search_px;
    const int gross[] = {dice.roll(-5, 5), dice.roll(-5, 5)}, spare = 7;
    Scene scene;
    scene.seed = seed;
    scene.is_complex = seed / 16 % 2;
    scene.width = size[0] + 2 * (search[0] + spare);
    scene.height = size[1] + 2 * (search[1] + spare);
    scene.dx = gross[0] + dice.within(search[0] - 1);
    scene.dy = gross[1] + dice.within(search[1] - 1);
    scene.band = 0.7 + dice.within(0.2);
    Storage &storage = made.storage;
    if (scene.is_complex) {
        scene.ramp_x = made.settings.ramp_rad_px[0] = static_cast<float>(dice.within(M_PI));
        scene.ramp_y = made.settings.ramp_rad_px[1] = static_cast<float>(dice.within(M_PI));
    } else {
        storage.type = static_cast<tp_pixel_type>(dice.roll(0, 2));
        storage.is_rgb = dice.roll(0, 2) == 0;
    }
    storage.padding = dice.roll(0, 3);
    storage.is_on_device = dice.roll(0, 1);
    made.images = speckle(scene);
    if (storage.type != TP_PIXEL_F32) {
        const double scale = storage.type == TP_PIXEL_U8 ? 1 : 250;
        made.images = made.images.transformed([&](const Plane &plane) {
            return redraw(plane, [&](int x, int y) {
                return std::round(scale *
                                  std::clamp(128 + 30 * plane.at(x, y).real(), 10.0, 245.0));
            });
        });
    }
    const Plane whole = made.images.reference;
    made.images.reference = draw(whole.width - dice.roll(0, 3), whole.height - dice.roll(0, 3),
                                 whole.is_complex, [&](int x, int y) { return whole.at(x, y); });
    for (int i = 0; i < 2; i++) {
        made.chips.push_back({search[0] + spare + dice.roll(-1, 1),
                              search[1] + spare + dice.roll(-1, 1), gross[0] + i, gross[1] - i});
        made.expected.push_back(expected_offset(made.images.reference, made.images.secondary,
                                                made.chips.back(), made.settings));
    }
    return made;
}

const std::vector<Case> &random_cases()
{
    static const std::vector<Case> cases = [] {
        std::vector<Case> made(96);
        for (unsigned seed = 0; seed < made.size(); seed++) {
            made[seed] = random_case(seed);
        }
        return made;
    }();
    return cases;
}

class RandomOffsets : public OffsetsTest
{
};
ON_EVERY_BACKEND(RandomOffsets);

TEST_P(RandomOffsets, AgreeWithTheReference)
{
    size_t seed = 0, good = 0;
    for (const Case &made : random_cases()) {
        const auto found = measure(made.images, made.chips, made.settings, made.storage);
        for (size_t i = 0; i < found.size(); i++) {
            EXPECT_TRUE(agrees(found[i], made.expected[i])) << "seed " << seed << ", chip " << i;
            good += found[i].status == TP_OFFSET_GOOD;
        }
        seed++;
    }
    EXPECT_GE(good, seed * 3 / 2);
}

// The GPU may have kernels of its own for these.
TEST_P(RandomOffsets, AgreeAtTheUsualSizes)
{
    static const auto cases = [] {
        std::vector<Case> made;
        for (const bool is_complex : {false, true}) {
            const Images images = speckle({110, 110, is_complex, 7.3, -12.6, 0.8, 0.5});
            const tp_chip chip = {21, 23, 1, -2};
            for (const auto &settings :
                 {tp_default_offset_settings(), settings_of(32, 32, 16, 16)}) {
                made.push_back(
                    {images,
                     settings,
                     {},
                     {chip},
                     {expected_offset(images.reference, images.secondary, chip, settings)}});
            }
        }
        return made;
    }();
    for (Case made : cases) {
        for (const tp_sum_method method : {TP_SUM_FASTEST, TP_SUM_DIRECT, TP_SUM_FFT}) {
            made.settings.method = method;
            EXPECT_TRUE(
                agrees(measure(made.images, made.chips, made.settings)[0], made.expected[0]))
                << "method " << method;
        }
    }
}

// The CPU takes a window's columns 256 at a time.
TEST_P(RandomOffsets, AgreeInAWideWindow)
{
    const Images images = speckle({300, 24, false, 125.4, -0.7});
    const tp_chip chip = {140, 6, 0, 0};
    const tp_offset_settings settings = settings_of(20, 12, 135, 3);
    EXPECT_TRUE(agrees(measure(images, {chip}, settings)[0],
                       expected_offset(images.reference, images.secondary, chip, settings)));
}

TEST_P(RandomOffsets, KeepTheirOrderOverManyBatches)
{
    const Images images = speckle({40, 40, true, 0.4, -0.7});
    tp_offset_settings settings = settings_of(8, 8, 2, 2);
    settings.zoom_factor = 2;
    std::vector<tp_chip> kinds = {{-1, 5, 0, 0}};
    for (int i = 0; i < 22; i++) {
        kinds.push_back({3 + i, 25 - i, i % 2, 0});
    }
    std::vector<tp_chip> chips(GetParam().options.backend == TP_BACKEND_CUDA ? 300000 : 1500);
    for (size_t i = 0; i < chips.size(); i++) {
        chips[i] = kinds[i % kinds.size()];
    }
    for (const tp_sum_method method : {TP_SUM_DIRECT, TP_SUM_FFT}) {
        settings.method = method;
        const auto alone = measure(images, kinds, settings),
                   together = measure(images, chips, settings);
        for (size_t i = 0; i < chips.size(); i++) {
            const tp_offset &wanted = alone[i % kinds.size()];
            ASSERT_EQ(together[i].status, wanted.status) << i;
            if (wanted.status != TP_OFFSET_OUTSIDE) {
                ASSERT_NEAR(together[i].peak, wanted.peak, 1e-5) << i;
                ASSERT_EQ(together[i].dx_px, wanted.dx_px) << i;
            }
        }
    }
}

} // namespace
} // namespace offsets_test
