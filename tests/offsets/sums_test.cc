// tp_correlate_chips() against plain loops.
#include <gmock/gmock.h>

#include "tests/offsets/fixture.h"
#include "tests/support/compare.h"

namespace offsets_test
{
namespace
{

struct Shape {
    int count, chip_x, chip_y, window_x, window_y;
};

// NaN before and after the values spoils any sum that strays, and shows any write that does.
constexpr size_t guard = 64;

std::vector<float> guarded_noise(int width, int height, unsigned seed)
{
    std::vector<float> values(guard, NAN);
    for (const Complex z : noise(width, height, false, seed).values) {
        values.push_back(static_cast<float>(z.real() + 0.5));
    }
    values.resize(values.size() + guard, NAN);
    return values;
}

std::vector<double> plain_sums(const Shape &shape, const float *chips, const float *windows)
{
    std::vector<double> sums;
    for (int i = 0; i < shape.count; i++) {
        for (int v = 0; v + shape.chip_y <= shape.window_y; v++) {
            for (int u = 0; u + shape.chip_x <= shape.window_x; u++) {
                double sum = 0;
                for (int y = 0; y < shape.chip_y; y++) {
                    for (int x = 0; x < shape.chip_x; x++) {
                        sum +=
                            static_cast<double>(chips[(i * shape.chip_y + y) * shape.chip_x + x]) *
                            windows[(i * shape.window_y + y + v) * shape.window_x + x + u];
                    }
                }
                sums.push_back(sum);
            }
        }
    }
    return sums;
}

class Sums : public OffsetsTest
{
protected:
    void check(const Shape &shape)
    {
        SCOPED_TRACE(testing::Message() << shape.chip_x << "x" << shape.chip_y << " in "
                                        << shape.window_x << "x" << shape.window_y);
        auto chips = guarded_noise(shape.chip_x, shape.count * shape.chip_y, 1);
        auto windows = guarded_noise(shape.window_x, shape.count * shape.window_y, 2);
        const auto expected = plain_sums(shape, &chips[guard], &windows[guard]);
        for (int variant = 0; variant < 6; variant++) {
            const auto placed = [&](std::vector<float> &values) {
                return static_cast<float *>(
                    place(values.data(), values.size() * sizeof(float), variant % 2));
            };
            std::vector<float> sums(expected.size() + 2 * guard, NAN);
            float *const output = placed(sums);
            const tp_sums_job job = {static_cast<size_t>(shape.count),
                                     {shape.chip_x, shape.chip_y},
                                     {shape.window_x, shape.window_y},
                                     static_cast<tp_sum_method>(variant / 2),
                                     placed(chips) + guard,
                                     placed(windows) + guard,
                                     output + guard};
            ASSERT_EQ(tp_correlate_chips(ctx, &job, &error), TP_OK) << error.message;
            fetch(sums.data(), output, sums.size() * sizeof(float));
            const std::vector<float> inner(sums.begin() + guard, sums.end() - guard);
            EXPECT_LE(support::relative_l2(inner, expected), 2e-5) << "variant " << variant;
            sums.erase(sums.begin() + guard, sums.end() - guard);
            EXPECT_THAT(sums, testing::Each(testing::IsNan()));
        }
    }
};
ON_EVERY_BACKEND(Sums);

TEST_P(Sums, OfTheUsualSizes)
{
    check({5, 32, 32, 48, 48});
    check({2, 64, 64, 104, 104});
}

TEST_P(Sums, FillEveryRowOfATallResult)
{
    check({3, 7, 5, 9, 150});
    check({2, 16, 33, 16, 301});
}

TEST_P(Sums, TakeWindowsOver1024Wide)
{
    check({2, 5, 4, 1031, 6});
    check({1, 1024, 4, 1100, 5});
    check({1, 4, 4, TP_MAX_WINDOW_SIDE, 4});
}

TEST_P(Sums, GiveOneValueForAWindowOfTheChipsSize)
{
    check({9, 4, 4, 4, 4});
    check({7, 37, 21, 37, 21});
}

TEST_P(Sums, StayInsideOddSizesAndCounts)
{
    check({131, 5, 7, 11, 13});
    check({1, 31, 17, 67, 23});
    check({1, 130, 129, 133, 137});
}

TEST_P(Sums, RefuseAWindowSmallerThanItsChip)
{
    float values[64] = {};
    const tp_sums_job job = {1, {8, 8}, {8, 7}, TP_SUM_FASTEST, values, values, values};
    EXPECT_EQ(tp_correlate_chips(ctx, &job, &error), TP_ERR_ARGUMENT);
}

} // namespace
} // namespace offsets_test
