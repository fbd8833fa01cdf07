// Overlap-add on frames with more tiles than a GPU has in hand at once, where blocks must take
// turns.
#include <cmath>

#include "tests/stages/runner.h"

namespace
{

class Overlap : public support::BackendTest
{
protected:
    // A list of every tile is added to cleared frames, and so needs no order.
    static void expect_like_a_list(int width, int height, tp_sensor sensor, int cameras)
    {
        SCOPED_TRACE(std::to_string(cameras) + " x " + std::to_string(width) + "x" +
                     std::to_string(height));
        std::vector<Point> layout(cameras);
        for (int c = 0; c < cameras; c++) {
            layout[c] = {0.1 * c, 0.2 * (c % 2)};
        }
        Random random(1);
        Case whole(width, height, sensor, layout);
        whole.type = TP_PIXEL_U8;
        whole.disparity_px = 1.3f;
        whole.expose([&](int, int, int, int) { return random.integer(100, 140); });
        Case listed = whole;
        listed.tiles = whole.listed_tiles();

        const std::vector<tp_output> frames = {TP_OUTPUT_IMAGES, TP_OUTPUT_TEXTURE};
        const Outputs expected = Runner(GetParam().options, listed).process(frames);
        Runner runner(GetParam().options, whole, Memory::device);
        // Each call must leave the context ready for the next, whatever its outputs.
        for (const auto &wanted : {frames, {TP_OUTPUT_IMAGES}, frames}) {
            const Outputs actual = runner.process(wanted);
            for (const tp_output output : wanted) {
                ASSERT_EQ(actual[output].size(), expected[output].size());
                size_t wrong = 0;
                for (size_t i = 0; i < actual[output].size(); i++) {
                    wrong += !(std::abs(actual[output][i] - expected[output][i]) < 0.01f);
                }
                EXPECT_EQ(wrong, 0U) << "output " << output;
            }
        }
    }
};

ON_BOTH_BACKENDS(Overlap);

TEST_P(Overlap, OfALargeFrameLosesNoPixel)
{
    expect_like_a_list(1210, 900, TP_SENSOR_GRBG, 4);
    expect_like_a_list(1401, 1333, TP_SENSOR_MONO, 2);
}

TEST_P(Overlap, OfTheWidestAndTallestFramesLosesNoPixel)
{
    expect_like_a_list(TP_MAX_SIDE, 50, TP_SENSOR_MONO, 16);
    expect_like_a_list(17, TP_MAX_SIDE, TP_SENSOR_MONO, 3);
}

} // namespace
