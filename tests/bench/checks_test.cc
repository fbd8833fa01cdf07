// The benchmark's checks pass right results, and each of them can fail.
#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "tests/support/backends.h"

extern "C" {
#include "app/bench/stage_checks.h"
}

namespace
{

class BenchChecks : public testing::TestWithParam<const char *>
{
protected:
    void SetUp() override
    {
        ASSERT_EQ(bench_scene_render(GetParam(), 0.1, BENCH_TRUE_PICTURE, &scene, nullptr), TP_OK);
        ASSERT_EQ(bench_reference_compute(&scene, ~0, &reference, nullptr), TP_OK);
    }

    void TearDown() override
    {
        bench_reference_free(&reference);
        bench_scene_free(&scene);
    }

    std::vector<float> compute(tp_output output) const
    {
        tp_options options{};
        options.backend = TP_BACKEND_CPU;
        const auto ctx = support::create_context(scene.rig, options);
        tp_image views[TP_MAX_CAMERAS];
        bench_scene_views(&scene, scene.pixels, TP_PIXEL_F32, views);
        tp_job job{};
        job.views = views;
        job.settings = &reference.settings;
        job.tile_disparity_px = scene.tile_disparity_px;
        std::vector<float> values(tp_output_floats(ctx.get(), &job, output));
        EXPECT_EQ(bench_poison(ctx.get(), values.data(), values.size(), nullptr), TP_OK);
        EXPECT_TRUE(
            std::all_of(values.begin(), values.end(), [](float v) { return std::isnan(v); }));
        job.outputs[output] = values.data();
        EXPECT_EQ(tp_process(ctx.get(), &job, nullptr), TP_OK);
        return values;
    }

    std::string verdict(tp_output output, const std::vector<float> &values) const
    {
        bench_result result{};
        EXPECT_EQ(bench_check_output(&scene, &reference, output, values.data(), &result, nullptr),
                  TP_OK);
        const bench_check *failed = bench_failed_check(&result);
        return failed ? failed->name : "passed";
    }

    bench_scene scene{};
    bench_reference reference{};
};

INSTANTIATE_TEST_SUITE_P(, BenchChecks, testing::Values("quad", "ring16"),
                         [](const auto &test) { return test.param; });

TEST_P(BenchChecks, CatchOneNanAndAGainOfOneInAThousand)
{
    const std::pair<tp_output, std::string> outputs[] = {{TP_OUTPUT_SPECTRA, "spectra"},
                                                         {TP_OUTPUT_IMAGES, "images"},
                                                         {TP_OUTPUT_CORRELATION, "correlation"},
                                                         {TP_OUTPUT_TEXTURE, "texture"}};
    for (const auto &[output, name] : outputs) {
        std::vector<float> values = compute(output);
        EXPECT_EQ(verdict(output, values), "passed");
        for (float &value : values) {
            value *= 1.001f;
        }
        EXPECT_EQ(verdict(output, values), name + "_vs_scalar");
        values.back() = NAN;
        EXPECT_EQ(verdict(output, values), name + "_non_finite");
    }
}

TEST_P(BenchChecks, CatchHalfACountOfThermalLevelAndAWrongAlpha)
{
    std::vector<float> values = compute(TP_OUTPUT_TEXTURE);
    const auto alpha = values.end() - scene.rig.width * scene.rig.height;
    std::for_each(alpha, values.end(), [](float &value) { value *= 0.999f; });
    EXPECT_EQ(verdict(TP_OUTPUT_TEXTURE, values), "alpha_vs_scalar");
    if (scene.rig.sensor == TP_SENSOR_MONO) {
        std::for_each(values.begin(), alpha, [](float &value) { value += 0.5f; });
        EXPECT_EQ(verdict(TP_OUTPUT_TEXTURE, values), "texture_vs_scalar");
    }
}

TEST_P(BenchChecks, CatchAFaultThatTheScalarBackEndShares)
{
    std::for_each(scene.tile_disparity_px, scene.tile_disparity_px + scene.tile_count,
                  [](float &disparity) { disparity += 3; });
    bench_reference_free(&reference);
    reference = {};
    ASSERT_EQ(bench_reference_compute(&scene, ~0, &reference, nullptr), TP_OK);
    EXPECT_EQ(verdict(TP_OUTPUT_CORRELATION, compute(TP_OUTPUT_CORRELATION)),
              "correlation_centred_peaks");
    EXPECT_EQ(verdict(TP_OUTPUT_IMAGES, compute(TP_OUTPUT_IMAGES)), "images_vs_truth");
    EXPECT_EQ(verdict(TP_OUTPUT_TEXTURE, compute(TP_OUTPUT_TEXTURE)), "texture_vs_truth");
}

} // namespace
