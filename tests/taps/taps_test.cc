// The multi-tap correlator, against its definition in double precision.
#include "tileproc/taps.h"

#include <cstring>
#include <functional>
#include <random>
#include <stdexcept>

#include <gmock/gmock.h>

#include "tests/support/backends.h"
#include "tests/support/compare.h"
#include "tests/support/paths.h"
#include "tests/taps/gps.h"

namespace
{

using Floats = std::vector<float>;
using Complex = std::complex<double>;
using support::relative_l2;

struct Case {
    std::vector<Floats> codes; // [chip][re, im]
    std::vector<double> shifts = {-0.5, 0, 0.5};
    Floats samples; // [sample][re, im]
    std::vector<tp_epoch> epochs;
};

std::vector<double> reference(const Case &job)
{
    std::vector<double> sums;
    for (const tp_epoch &epoch : job.epochs) {
        const Floats &code = job.codes[epoch.code];
        const auto length = static_cast<int64_t>(code.size() / 2);
        std::vector<Complex> taps(job.shifts.size());
        for (int n = 0; n < epoch.sample_count; n++) {
            const float *sample = &job.samples[2 * (epoch.first_sample + n)];
            const Complex wiped =
                Complex(sample[0], sample[1]) *
                std::polar(1.0, -(epoch.carrier_phase_rad + epoch.carrier_step_rad * n));
            const volatile double travel = epoch.code_step_chips * n; // so that it is not fused
            for (size_t k = 0; k < taps.size(); k++) {
                const double chip = std::floor(travel + job.shifts[k] - epoch.code_phase_chips);
                const int64_t at = (static_cast<int64_t>(chip) % length + length) % length;
                taps[k] += wiped * Complex(code[2 * at], code[2 * at + 1]);
            }
        }
        for (const Complex &tap : taps) {
            sums.insert(sums.end(), {tap.real(), tap.imag()});
        }
    }
    return sums;
}

void require(tp_status status, const tp_error &error)
{
    if (status != TP_OK) {
        throw std::runtime_error(error.message);
    }
}

class Taps : public support::BackendTest
{
protected:
    void SetUp() override
    {
        BackendTest::SetUp();
        if (!IsSkipped() && !HasFatalFailure()) {
            open(GetParam().options);
        }
    }

    void open(const tp_options &options)
    {
        correlator.reset();
        tp_context *made = nullptr;
        require(tp_context_create_plain(&options, &made, &error), error);
        ctx.reset(made);
    }

    void set_codes(const Case &job)
    {
        std::vector<tp_code> codes;
        codes.reserve(job.codes.size());
        for (const Floats &code : job.codes) {
            codes.push_back({code.data(), static_cast<int>(code.size() / 2)});
        }
        const tp_correlator_settings settings = {codes.data(), static_cast<int>(codes.size()),
                                                 job.shifts.data(),
                                                 static_cast<int>(job.shifts.size())};
        tp_correlator *made = nullptr;
        require(tp_correlator_create(ctx.get(), &settings, &made, &error), error);
        correlator.reset(made);
    }

    // `stored` stands in for the case's samples.
    Floats call(const Case &job, const void *stored = nullptr, tp_iq_type type = TP_IQ_F32)
    {
        Floats sums(2 * job.epochs.size() * job.shifts.size(), NAN);
        const tp_taps_job work = {stored ? stored : job.samples.data(),
                                  job.samples.size() / 2,
                                  type,
                                  job.epochs.data(),
                                  job.epochs.size(),
                                  sums.data()};
        require(tp_correlate_taps(correlator.get(), &work, &error), error);
        return sums;
    }

    Floats run(const Case &job)
    {
        set_codes(job);
        return call(job);
    }

    double uniform(double least, double most)
    {
        return std::uniform_real_distribution<double>(least, most)(random);
    }

    Floats noise(size_t count, bool is_complex = true)
    {
        Floats values(2 * count);
        for (size_t i = 0; i < values.size(); i += is_complex ? 1 : 2) {
            values[i] = static_cast<float>(random()) * 0x1p-31F - 1;
        }
        return values;
    }

    tp_epoch any_epoch(int count, int code, double code_step)
    {
        return {static_cast<int64_t>(random() % 100),
                count,
                code,
                uniform(-50, 50),
                uniform(-4, 4),
                uniform(-3e4, 3e4),
                code_step};
    }

    Case small_case(int epochs, int most_samples)
    {
        Case job;
        job.codes = {noise(1023, false), noise(31)};
        job.samples = noise(most_samples + 100);
        for (int i = 0; i < epochs; i++) {
            const int count = 1 + static_cast<int>(random() % most_samples);
            job.epochs.push_back(any_epoch(count, i % 2, uniform(0, 1.2)));
        }
        return job;
    }

    // NOLINTNEXTLINE(cert-msc32-c,cert-msc51-cpp): the cases are to be the same each time
    std::mt19937 random{7};
    tp_error error{};
    support::Context ctx{nullptr, tp_context_destroy};
    std::unique_ptr<tp_correlator, decltype(&tp_correlator_destroy)> correlator{
        nullptr, tp_correlator_destroy};
};
ON_EVERY_BACKEND(Taps);

TEST_P(Taps, FindFourGpsSatellites)
{
    SKIP_WITHOUT_DATA(gps::capture);
    const std::string bytes = support::read_file(support::data_path(gps::capture));
    Case job;
    job.samples.resize(bytes.size() / sizeof(float));
    std::memcpy(job.samples.data(), bytes.data(), bytes.size());
    for (const gps::Satellite &satellite : gps::satellites) {
        const tp_steady_channel channel = {static_cast<int>(job.codes.size()),
                                           1023,
                                           4e6,
                                           1.023e6,
                                           satellite.frequency_hz,
                                           satellite.delay_samples};
        job.epochs.push_back(tp_steady_epoch(&channel, 0, 4000));
        Floats &code = job.codes.emplace_back();
        for (const int bit : gps::code_bits(satellite)) {
            code.insert(code.end(), {bit ? -1.0F : 1.0F, 0});
        }
    }
    const Floats sums = run(job);
    const float *taps = sums.data();
    for (const gps::Satellite &satellite : gps::satellites) {
        EXPECT_LE(std::abs(Complex(taps[2], taps[3]) / satellite.prompt - 1.0), 1e-4);
        for (const double magnitude : satellite.magnitudes) {
            EXPECT_NEAR(std::hypot(taps[0], taps[1]) / magnitude, 1, 1e-4) << satellite.prn;
            taps += 2;
        }
    }
}

TEST_P(Taps, MatchTheDefinitionAtAwkwardLengthsAndRates)
{
    Case job;
    job.codes = {noise(1, false), noise(7), noise(1023, false), noise(10230)};
    job.samples = noise(7000);
    job.shifts = {-1e4, -0.37, -0.0, 2.5, 1023};
    for (const int count : {1, 7, 63, 65, 2047, 2048, 2049, 6151}) {
        SCOPED_TRACE(count);
        job.epochs.clear();
        for (const double step : {0.0, 0.04092, 0.5115, 0.989, 1.0, 1.7, 1024.0, -0.3, -5.115}) {
            job.epochs.push_back(any_epoch(count, static_cast<int>(random() % 4), step));
        }
        EXPECT_LE(relative_l2(run(job), reference(job)), 1e-5);
    }
}

TEST_P(Taps, TakeHundredsOfTaps)
{
    Case job = small_case(3, 3000);
    job.shifts.resize(301);
    for (double &shift : job.shifts) {
        shift = uniform(-2000, 2000);
    }
    const Floats sums = run(job);
    EXPECT_LE(relative_l2(sums, reference(job)), 1e-5);

    job.shifts = {job.shifts[300]};
    const Floats alone = run(job);
    EXPECT_EQ(Floats(&sums[600], &sums[602]), Floats(alone.data(), &alone[2]));
}

// One wrong chip in an epoch is an error of about a hundredth.
TEST_P(Taps, PickChipsAtExactEdgesAsDoublesDo)
{
    Case job = small_case(0, 9000);
    job.shifts = {-0.5, -0.1, -0.0, 0.3, 1};
    for (const double step : {0.1, 0.25, 1 / 3.0, 1023 / 4000.0, 0.7, 1.0, -0.1}) {
        for (const double phase : {0.0, 1e-20, step * 3705, -step * 7, 1023.0, 1e12}) {
            job.epochs.push_back({0, 8200, 0, 0, 0, phase, step});
        }
    }
    EXPECT_LE(relative_l2(run(job), reference(job)), 1e-5);
}

TEST_P(Taps, ReadEveryIntegerType)
{
    Case job = small_case(4, 3000);
    set_codes(job);
    const auto check = [&](auto lowest, tp_iq_type type, float zero) {
        std::vector<decltype(lowest)> stored(job.samples.size());
        for (size_t i = 0; i < stored.size(); i++) {
            stored[i] = i % 7 ? static_cast<decltype(lowest)>(random()) : lowest;
            job.samples[i] = static_cast<float>(stored[i]) - zero;
        }
        EXPECT_LE(relative_l2(call(job, stored.data(), type), reference(job)), 1e-5) << type;
    };
    check(int16_t{-32768}, TP_IQ_I16, 0);
    check(int8_t{-128}, TP_IQ_I8, 0);
    check(uint8_t{0}, TP_IQ_U8, 127.5F);
}

TEST_P(Taps, FollowInputsThatChangeBetweenQueuedCalls)
{
    constexpr size_t calls = 4, epochs = 20, floats = epochs * 6;
    Case job = small_case(epochs, 2500);
    set_codes(job);
    const size_t sample_bytes = job.samples.size() * sizeof(float);
    void *samples = nullptr, *sums = nullptr;
    require(tp_buffer_create(ctx.get(), TP_MEMORY_DEVICE, sample_bytes, &samples, &error), error);
    require(tp_buffer_create(ctx.get(), TP_MEMORY_DEVICE, calls * floats * 4, &sums, &error),
            error);
    std::vector<double> expected;
    for (size_t i = 0; i < calls; i++) {
        if (i % 2 == 0) {
            job.samples = noise(job.samples.size() / 2);
            require(tp_copy(ctx.get(), samples, job.samples.data(), sample_bytes, &error), error);
        }
        const std::vector<tp_epoch> next = small_case(epochs, 2500).epochs;
        std::copy(next.begin(), next.end(), job.epochs.begin());
        const tp_taps_job work = {samples,           job.samples.size() / 2,
                                  TP_IQ_F32,         job.epochs.data(),
                                  job.epochs.size(), static_cast<float *>(sums) + i * floats};
        require(tp_correlate_taps(correlator.get(), &work, &error), error);
        const std::vector<double> more = reference(job);
        expected.insert(expected.end(), more.begin(), more.end());
    }
    Floats found(calls * floats);
    require(tp_copy(ctx.get(), found.data(), sums, calls * floats * 4, &error), error);
    EXPECT_LE(relative_l2(found, expected), 1e-5);
    tp_buffer_destroy(ctx.get(), samples);
    tp_buffer_destroy(ctx.get(), sums);
}

TEST_P(Taps, DependOnNeitherBatchesNorThreads)
{
    Case job = small_case(9000, 20); // more than one batch
    job.samples = noise(40000);
    job.epochs[5].sample_count = 39000;
    job.epochs[6].sample_count = 0;
    const Floats whole = run(job);
    EXPECT_LE(relative_l2(whole, reference(job)), 1e-5);

    tp_options options = GetParam().options;
    options.threads = 3;
    open(options);
    set_codes(job);
    const std::vector<tp_epoch> all = job.epochs;
    Floats cut;
    for (size_t done = 0, count = 1; done < all.size(); done += count, count += count / 2 + 1) {
        count = std::min(count, all.size() - done);
        job.epochs.assign(&all[done], &all[done] + count);
        const Floats sums = call(job);
        cut.insert(cut.end(), sums.begin(), sums.end());
    }
    EXPECT_TRUE(cut == whole);
}

TEST_P(Taps, GiveZerosForAnEmptyEpoch)
{
    Case job = small_case(1, 10);
    job.epochs[0].sample_count = 0;
    EXPECT_EQ(run(job), Floats(6, 0));
}

// Long enough that parts take a second turn at the pieces.
TEST_P(Taps, KeepPhaseOverALongEpochWhoseCutsAddUp)
{
    constexpr int count = 2200001, cut = 1234567;
    Case job;
    job.codes = {noise(1023, false)};
    job.shifts = {0.25};
    job.samples = noise(count);
    job.epochs = {{0, count, 0, 1, 2 * M_PI * 0.24, 1022.9, 0.04092013}};
    const std::vector<double> expected = reference(job);
    EXPECT_LE(relative_l2(run(job), expected), 1e-5);

    job.epochs.push_back(tp_advance_epoch(job.epochs.data(), cut, 1023));
    job.epochs[0].sample_count = cut;
    job.epochs[1].sample_count = count - cut;
    const Floats halves = call(job);
    EXPECT_LE(relative_l2(Floats{halves[0] + halves[2], halves[1] + halves[3]}, expected), 1e-5);
}

TEST_P(Taps, RefuseWhatIsOutOfRange)
{
    const Case good = small_case(2, 100);
    const auto refuses = [&](const char *words, const std::function<void(Case &)> &spoil) {
        Case job = good;
        spoil(job);
        try {
            run(job);
            ADD_FAILURE() << "accepted: " << words;
        } catch (const std::runtime_error &failure) {
            EXPECT_THAT(failure.what(), testing::HasSubstr(words));
        }
    };
    refuses("0 taps", [](Case &job) { job.shifts.clear(); });
    refuses("65537 taps", [](Case &job) { job.shifts.resize(TP_MAX_TAPS + 1); });
    refuses("tap 1", [](Case &job) { job.shifts[1] = NAN; });
    refuses("0 chips", [](Case &job) { job.codes[1].clear(); });
    refuses("chip 2 of code 1", [](Case &job) { job.codes[1][5] = INFINITY; });
    refuses("epoch 1 has 201 samples", [](Case &job) { job.epochs[1].sample_count = 201; });
    refuses("from -1 on", [](Case &job) { job.epochs[1].first_sample = -1; });
    refuses("among the 200", [](Case &job) { job.epochs[1].first_sample = INT64_MAX; });
    refuses("code 2", [](Case &job) { job.epochs[0].code = 2; });
    refuses("carrier step", [](Case &job) { job.epochs[0].carrier_step_rad = NAN; });
    refuses("code step of 1025", [](Case &job) { job.epochs[0].code_step_chips = 1025; });
    EXPECT_LE(relative_l2(run(good), reference(good)), 1e-5);
}

double wrapped(double value, double period)
{
    return std::abs(std::remainder(value, period));
}

TEST(TapPhases, OfASteadyChannelMatchWholeNumbersAfterYears)
{
    constexpr int64_t rate = 25000000, frequency = 6004321, chip_rate = 1023003;
    constexpr int64_t seconds = 100000007, more = 12345677;
    const tp_steady_channel channel = {0, 1023, rate, chip_rate, frequency, 0, 0.5};
    const tp_epoch epoch = tp_steady_epoch(&channel, seconds * rate + more, 25000);
    const double turns = static_cast<double>(frequency * more % rate) / rate;
    const double chips = static_cast<double>(chip_rate * seconds % 1023) +
                         static_cast<double>(chip_rate * more % (1023 * rate)) / rate;
    EXPECT_LE(wrapped(epoch.carrier_phase_rad - 0.5 - 2 * M_PI * turns, 2 * M_PI), 1e-14);
    EXPECT_LE(wrapped(epoch.code_phase_chips + chips, 1023), 1e-12);
}

TEST(TapPhases, AdvanceAlikeInAMillionStepsAndInOne)
{
    const tp_epoch start = {0, 25000, 0, 0.3, 1.5, 17.25, 0.04092013};
    tp_epoch stepped = start;
    for (int i = 0; i < 1000000; i++) {
        stepped = tp_advance_epoch(&stepped, 25000, 1023);
    }
    const tp_epoch leapt = tp_advance_epoch(&start, 25000000000, 1023);
    EXPECT_EQ(stepped.first_sample, leapt.first_sample);
    EXPECT_LE(wrapped(stepped.carrier_phase_rad - leapt.carrier_phase_rad, 2 * M_PI), 1e-9);
    EXPECT_LE(wrapped(stepped.code_phase_chips - leapt.code_phase_chips, 1023), 1e-6);
    // The product is exact, and the C library reduces a sine's argument exactly.
    const Complex expected = std::polar(1.0, 0.3) * std::polar(1.0, 1.5 * 25000000000);
    EXPECT_LE(std::abs(std::polar(1.0, leapt.carrier_phase_rad) - expected), 1e-14);
}

} // namespace
