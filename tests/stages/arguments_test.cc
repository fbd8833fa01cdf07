// Wrong arguments are refused with a message, and leave the context usable.
#include <cmath>

#include "tests/stages/runner.h"

namespace
{

template <typename Function, typename... Values>
testing::AssertionResult refuses(Function function, Values... values)
{
    tp_error error{};
    const tp_status status = function(values..., &error);
    if (status != TP_ERR_ARGUMENT || error.message[0] == '\0') {
        return testing::AssertionFailure() << "status " << status << ", '" << error.message << "'";
    }
    if (function(values..., nullptr) != TP_ERR_ARGUMENT) {
        return testing::AssertionFailure() << "another status without a tp_error";
    }
    return testing::AssertionSuccess();
}

Case noise(const std::vector<Point> &layout)
{
    Random random(1);
    Case inputs(24, 17, TP_SENSOR_RGGB, layout);
    inputs.expose([&](int, int, int, int) { return random.real(0, 255); });
    return inputs;
}

/// A valid call, for a test to spoil.
struct Call {
    explicit Call(Runner &runner) : job(runner.job), views{job.views[0], job.views[1]}, room(20000)
    {
        EXPECT_EQ(tp_measure_settings(runner.context(), job.views, &settings, nullptr), TP_OK);
        job.views = views.data();
        job.settings = &settings;
        job.tiles = tiles.data();
        job.tile_count = tiles.size();
        job.pairs = &pair;
        job.pair_count = 1;
        job.outputs[TP_OUTPUT_CORRELATION] = room.data();
        job.outputs[TP_OUTPUT_TEXTURE] = &room[5000];
    }

    tp_job job;
    std::array<tp_image, 2> views;
    std::vector<float> room;
    tp_settings settings{};
    std::array<tp_tile, 2> tiles = {{{0, 0}, {2, 2}}};
    tp_pair pair = {0, 1};
};

class Arguments : public support::BackendTest
{
protected:
    static testing::AssertionResult refuses_job(const std::function<void(Call &)> &spoil)
    {
        const Case inputs = noise({{0, 0}, {1, 0}});
        Runner runner(GetParam().options, inputs);
        Call spoilt(runner);
        spoil(spoilt);
        const testing::AssertionResult result = refuses(tp_process, runner.context(), &spoilt.job);
        const Call valid(runner);
        EXPECT_EQ(tp_process(runner.context(), &valid.job, nullptr), TP_OK);
        return result;
    }

    static testing::AssertionResult refuses_rig(const std::function<void(tp_rig &)> &spoil)
    {
        Case inputs = noise({{0, 0}, {1, 0}});
        inputs.set_uniform_kernel(1, {1}, {});
        tp_rig rig = inputs.rig();
        spoil(rig);
        tp_context *ctx = nullptr;
        return refuses(tp_context_create, &rig, &GetParam().options, &ctx);
    }
};

ON_BOTH_BACKENDS(Arguments);

TEST_P(Arguments, Rig)
{
    static const std::array<tp_kernel_offset, 3> offsets = {{{}, {}, {0, 0, 0, NAN, 0, 0}}};
    EXPECT_TRUE(refuses_rig([](tp_rig &rig) { rig.width = TP_MIN_SIDE - 1; }));
    EXPECT_TRUE(refuses_rig([](tp_rig &rig) { rig.height = TP_MAX_SIDE + 1; }));
    EXPECT_TRUE(refuses_rig([](tp_rig &rig) { rig.camera_count = 0; }));
    EXPECT_TRUE(refuses_rig([](tp_rig &rig) { rig.camera_count = TP_MAX_CAMERAS + 1; }));
    EXPECT_TRUE(refuses_rig([](tp_rig &rig) { rig.sensor = tp_sensor(6); }));
    EXPECT_TRUE(refuses_rig([](tp_rig &rig) { rig.cameras[1].v = NAN; }));
    EXPECT_TRUE(refuses_rig([](tp_rig &rig) { rig.cameras[1].kernels.rows = 0; }));
    EXPECT_TRUE(refuses_rig([](tp_rig &rig) { rig.cameras[1].kernels.pitch_px = 0; }));
    EXPECT_TRUE(refuses_rig([](tp_rig &rig) { rig.cameras[1].kernels.offsets = offsets.data(); }));
}

TEST_P(Arguments, Source)
{
    EXPECT_TRUE(refuses_job([](Call &call) { call.job.views = nullptr; }));
    EXPECT_TRUE(refuses_job([](Call &call) { call.job.spectra = &call.room[10000]; }));
    EXPECT_TRUE(refuses_job([](Call &call) {
        call.job.views = nullptr;
        call.job.spectra = &call.room[10000];
        call.job.settings = nullptr;
    }));
}

TEST_P(Arguments, Views)
{
    EXPECT_TRUE(refuses_job([](Call &call) { call.views[1].pixels = nullptr; }));
    EXPECT_TRUE(refuses_job([](Call &call) { call.views[1].width--; }));
    EXPECT_TRUE(refuses_job([](Call &call) { call.views[0].height++; }));
    EXPECT_TRUE(refuses_job([](Call &call) { call.views[1].channels = 3; }));
    EXPECT_TRUE(refuses_job([](Call &call) { call.views[1].type = TP_PIXEL_U8; }));
    EXPECT_TRUE(refuses_job(
        [](Call &call) { call.views[0].type = call.views[1].type = tp_pixel_type(3); }));
    EXPECT_TRUE(refuses_job([](Call &call) { call.views[1].stride_bytes = 24; }));
    EXPECT_TRUE(
        refuses_job([](Call &call) { call.views[1].stride_bytes = 24 * sizeof(float) + 1; }));
}

TEST_P(Arguments, TilesPairsAndRadius)
{
    EXPECT_TRUE(refuses_job([](Call &call) { call.tiles[1].x = 3; }));
    EXPECT_TRUE(refuses_job([](Call &call) { call.tiles[1].y = -1; }));
    EXPECT_TRUE(refuses_job([](Call &call) { call.tiles[1] = call.tiles[0]; }));
    EXPECT_TRUE(refuses_job([](Call &call) { call.pair.second = 2; }));
    EXPECT_TRUE(refuses_job([](Call &call) { call.pair.first = -1; }));
    EXPECT_TRUE(refuses_job([](Call &call) { call.job.pair_count = -1; }));
    EXPECT_TRUE(refuses_job([](Call &call) { call.job.pair_count = TP_MAX_PAIRS + 1; }));
    EXPECT_TRUE(refuses_job([](Call &call) { call.job.radius = -1; }));
    EXPECT_TRUE(refuses_job([](Call &call) { call.job.radius = TP_MAX_RADIUS + 1; }));
}

TEST_P(Arguments, Alignment)
{
    tp_alignment alignment{};
    const auto use_it = [&](Call &call) { call.job.alignment = &alignment; };
    alignment.cameras[1].y[5] = NAN;
    EXPECT_TRUE(refuses_job(use_it));
    alignment = {};
    alignment.cameras[0].x[0] = INFINITY;
    EXPECT_TRUE(refuses_job(use_it));
}

TEST_P(Arguments, Settings)
{
    EXPECT_TRUE(refuses_job([](Call &call) { call.settings.fat_zero = NAN; }));
    EXPECT_TRUE(refuses_job([](Call &call) { call.settings.image_variance[2] = -1; }));
    EXPECT_TRUE(refuses_job([](Call &call) { call.settings.correlation_variance = INFINITY; }));
    EXPECT_TRUE(refuses_job([](Call &call) { call.settings.diff_sigma = 0; }));
    EXPECT_TRUE(refuses_job([](Call &call) { call.settings.unit_baseline = 0; }));
}

TEST_P(Arguments, CorrelationNeedsTwoCameras)
{
    const Case inputs = noise({{0, 0}});
    Runner runner(GetParam().options, inputs);
    std::vector<float> room(20000);
    for (const tp_output output : {TP_OUTPUT_CORRELATION, TP_OUTPUT_CROSS_SPECTRA}) {
        tp_job job = runner.job;
        job.outputs[output] = room.data();
        EXPECT_TRUE(refuses(tp_process, runner.context(), &job));
    }
}

TEST_P(Arguments, CrossSpectra)
{
    const Case inputs = noise({{0, 0}, {1, 0}});
    Runner runner(GetParam().options, inputs);
    Call call(runner);
    tp_context *ctx = runner.context();
    const float *in = call.room.data();
    float *out = &call.room[5000];
    EXPECT_TRUE(refuses(tp_correlate_cross_spectra, ctx, nullptr, in, 1, 4, out));
    EXPECT_TRUE(refuses(tp_correlate_cross_spectra, ctx, &call.settings, nullptr, 1, 4, out));
    EXPECT_TRUE(refuses(tp_correlate_cross_spectra, ctx, &call.settings, in, 1, 8, out));
    EXPECT_TRUE(refuses(tp_correlate_cross_spectra, ctx, &call.settings, in, 1, 4, nullptr));
}

TEST_P(Arguments, Match)
{
    const auto refuses_match = [](const std::vector<Point> &layout, tp_range range) {
        const Case inputs = noise(layout);
        Runner runner(GetParam().options, inputs);
        std::vector<float> disparity_px(inputs.listed_tiles().size());
        tp_match_job job{};
        job.views = runner.job.views;
        job.range = &range;
        job.disparity_px = disparity_px.data();
        return refuses(tp_match, runner.context(), &job);
    };
    EXPECT_TRUE(refuses_match({{0, 0}}, {0, 4}));
    EXPECT_TRUE(refuses_match({{1, 1}, {1, 1}}, {0, 4}));
    EXPECT_TRUE(refuses_match({{0, 0}, {1, 0}}, {4, 0}));
    EXPECT_TRUE(refuses_match({{0, 0}, {1, 0}}, {0, NAN}));
}

TEST(Options, OutOfRangeAreRefused)
{
    const tp_rig rig = noise({{0, 0}}).rig();
    for (const tp_options &options :
         {tp_options{tp_backend(3), 0, 0, nullptr, nullptr},
          tp_options{TP_BACKEND_CPU, 0, -1, nullptr, nullptr},
          tp_options{TP_BACKEND_CPU, 0, TP_MAX_THREADS + 1, nullptr, nullptr},
          tp_options{TP_BACKEND_CPU, 0, 0, "mmx", nullptr}}) {
        tp_context *ctx = nullptr;
        EXPECT_TRUE(refuses(tp_context_create, &rig, &options, &ctx));
    }
}

TEST(KernelSpectrum, RefusesEvenAndOversizedKernels)
{
    const std::vector<float> taps(17 * 17);
    std::vector<float> spectrum(TP_TILE_FLOATS);
    for (const int side : {-1, 0, 4, 17}) {
        EXPECT_TRUE(refuses(tp_kernel_spectrum, taps.data(), side, spectrum.data())) << side;
    }
}

} // namespace
