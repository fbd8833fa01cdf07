// Random jobs against the float64 reference, and against each other.
//
// TILEPROC_SEED=N runs that case alone. --gtest_filter='*FewCases*' is short enough for
// compute-sanitizer.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>
#include <numeric>

#include "tests/stages/random_case.h"
#include "tests/stages/reference.h"
#include "tests/stages/runner.h"
#include "tests/support/compare.h"

namespace
{

struct Limit {
    const char *name;
    double relative_l2;
};

constexpr std::array<Limit, TP_OUTPUT_COUNT> limits = {{{"spectra", 1e-4},
                                                        {"images", 1e-4},
                                                        {"correlation", 5e-4},
                                                        {"cross-spectra", 1e-4},
                                                        {"texture", 5e-4},
                                                        {"weights", 5e-4},
                                                        {"texture tiles", 5e-4},
                                                        {"weight tiles", 5e-4}}};

/// The reference leaves out pixels that rounding decides. Were they many, little would be tested.
constexpr double max_undecided_share = 0.05;

struct Solved {
    Case inputs;
    reference::Outputs expected;
};

/// The reference is the slow part, so all tests and back ends share its results.
const Solved &solved(unsigned seed)
{
    static std::map<unsigned, Solved> cache;
    if (!cache.count(seed)) {
        const Case inputs = random_case(seed);
        cache.emplace(seed, Solved{inputs, reference::process(inputs)});
    }
    return cache.at(seed);
}

std::vector<unsigned> seeds(unsigned small_count, unsigned long_count, unsigned usual_count)
{
    std::vector<unsigned> list(small_count + long_count + usual_count);
    std::iota(list.begin(), list.end(), 0);
    std::iota(list.begin() + small_count, list.end(), first_long_seed);
    std::iota(list.end() - usual_count, list.end(), first_usual_seed);
    return list;
}

/// A texture's alpha is small beside its colour, and would be lost in one sum with it.
bool is_alpha(const Case &inputs, tp_output output, size_t index)
{
    const size_t plane = output == TP_OUTPUT_TEXTURE ? inputs.width * inputs.height : 256;
    return (output == TP_OUTPUT_TEXTURE || output == TP_OUTPUT_TEXTURE_TILES) &&
           int(index / plane % (inputs.colours() + 1)) == inputs.colours();
}

/// Relative L2 error over the values that the reference decides. The others must be finite.
template <typename Value>
double error_of(const Solved &job, tp_output output, const std::vector<float> &actual,
                const std::vector<Value> &expected)
{
    if (actual.size() != expected.size()) {
        return INFINITY;
    }
    std::array<std::vector<double>, 2> found;
    std::array<std::vector<double>, 2> wanted;
    for (size_t i = 0; i < actual.size(); i++) {
        const bool alpha = is_alpha(job.inputs, output, i);
        found[alpha].push_back(actual[i]);
        wanted[alpha].push_back(std::isnan(job.expected[output][i]) ? actual[i] : expected[i]);
    }
    const double alpha_error = found[1].empty() ? 0 : support::relative_l2(found[1], wanted[1]);
    return std::max(support::relative_l2(found[0], wanted[0]), alpha_error);
}

void expect_same_bytes(const Outputs &actual, const Outputs &expected)
{
    for (size_t output = 0; output < actual.size(); output++) {
        ASSERT_EQ(actual[output].size(), expected[output].size());
        EXPECT_TRUE(actual[output].empty() ||
                    !std::memcmp(actual[output].data(), expected[output].data(),
                                 sizeof(float) * actual[output].size()))
            << limits[output].name << " differ";
    }
}

/// Stops at the first case that fails, and names it.
void for_each_case(std::vector<unsigned> list, const std::function<void(const Solved &)> &check)
{
    if (const char *only = std::getenv("TILEPROC_SEED")) {
        list = {unsigned(std::stoul(only))};
    }
    for (const unsigned seed : list) {
        const Solved &job = solved(seed);
        SCOPED_TRACE("TILEPROC_SEED=" + std::to_string(seed) + ": " + describe(job.inputs));
        EXPECT_NO_THROW(check(job));
        if (testing::Test::HasFailure()) {
            return;
        }
    }
}

class Properties : public support::BackendTest
{
protected:
    static void expect_reference(const std::vector<unsigned> &list, Memory memory)
    {
        std::array<double, TP_OUTPUT_COUNT> worst{};
        for_each_case(list, [&](const Solved &job) {
            const std::vector<tp_output> wanted = job.inputs.possible_outputs();
            const Outputs actual = Runner(GetParam().options, job.inputs, memory).process(wanted);
            for (const tp_output output : wanted) {
                const double error = error_of(job, output, actual[output], job.expected[output]);
                EXPECT_LE(error, limits[output].relative_l2) << limits[output].name;
                worst[output] = std::max(worst[output], error);
            }
        });
        std::printf("worst relative L2 error:");
        for (size_t output = 0; output < worst.size(); output++) {
            std::printf("%s %s %.1e", output ? "," : "", limits[output].name, worst[output]);
        }
        std::printf("\n");
    }

    static void expect_like_fused(const Solved &job, Runner &runner,
                                  const std::vector<tp_output> &wanted, const Outputs &fused)
    {
        const Outputs actual = runner.process(wanted);
        for (const tp_output output : wanted) {
            EXPECT_LE(error_of(job, output, actual[output], fused[output]),
                      limits[output].relative_l2)
                << limits[output].name << " among outputs " << testing::PrintToString(wanted);
        }
    }
};

ON_EVERY_BACKEND(Properties);

TEST(RandomCases, LeaveFewPixelsToRounding)
{
    double undecided = 0;
    double total = 0;
    for (const unsigned seed : seeds(96, 12, 12)) {
        const std::vector<double> &weights = solved(seed).expected[TP_OUTPUT_WEIGHTS];
        undecided += std::count_if(weights.begin(), weights.end(),
                                   [](double value) { return std::isnan(value); });
        total += weights.size();
    }
    std::printf("rounding decides %.1f%% of the texture's weights\n", 100 * undecided / total);
    EXPECT_LE(undecided / total, max_undecided_share);
}

TEST_P(Properties, FewCasesMatchTheReference)
{
    expect_reference({0, 1, 3, 6, 10, 11, 12, 13, 14, 27, first_long_seed + 1, first_long_seed + 2,
                      first_usual_seed, first_usual_seed + 1},
                     Memory::device);
}

TEST_P(Properties, SmallFramesMatchTheReference)
{
    expect_reference(seeds(96, 0, 0), Memory::host);
}

TEST_P(Properties, LongFramesMatchTheReference)
{
    expect_reference(seeds(0, 12, 12), Memory::device);
}

TEST_P(Properties, AnyChoiceOfOutputsEqualsTheFusedRun)
{
    Random random(1);
    for_each_case(seeds(48, 3, 3), [&](const Solved &job) {
        Runner runner(GetParam().options, job.inputs);
        const Outputs fused = runner.process(job.inputs.possible_outputs());
        std::vector<tp_output> some;
        for (const tp_output output : job.inputs.possible_outputs()) {
            expect_like_fused(job, runner, {output}, fused);
            if (random.one_in(2)) {
                some.push_back(output);
            }
        }
        if (some.size() > 1) {
            expect_like_fused(job, runner, some, fused);
        }
        if (!fused[TP_OUTPUT_IMAGES].empty() && !fused[TP_OUTPUT_CORRELATION].empty()) {
            expect_like_fused(job, runner,
                              {TP_OUTPUT_IMAGES, TP_OUTPUT_CORRELATION, TP_OUTPUT_TEXTURE}, fused);
        }
    });
}

TEST_P(Properties, StoredSpectraGiveTheFusedResult)
{
    for_each_case(seeds(48, 3, 3), [](const Solved &job) {
        Runner runner(GetParam().options, job.inputs, Memory::mixed);
        std::vector<tp_output> wanted = job.inputs.possible_outputs();
        const Outputs fused = runner.process(wanted);
        runner.use_spectra(fused[TP_OUTPUT_SPECTRA]);
        wanted.erase(std::find(wanted.begin(), wanted.end(), TP_OUTPUT_SPECTRA));
        expect_like_fused(job, runner, wanted, fused);
        expect_like_fused(job, runner, {wanted[job.inputs.width % wanted.size()]}, fused);
    });
}

TEST_P(Properties, SummedCrossSpectraCorrelateAsInTheReference)
{
    for_each_case(seeds(24, 0, 0), [](const Solved &job) {
        const size_t pairs = job.inputs.listed_pairs().size();
        if (pairs == 0) {
            return;
        }
        Runner runner(GetParam().options, job.inputs, Memory::mixed);
        const std::vector<float> cross = runner.process(TP_OUTPUT_CROSS_SPECTRA);
        std::vector<float> sums(cross.size() / pairs);
        for (size_t i = 0; i < cross.size(); i++) {
            sums[i / (256 * pairs) * 256 + i % 256] += cross[i];
        }
        std::vector<double> expected;
        for (size_t at = 0; at < sums.size(); at += 256) {
            const reference::Square surface =
                reference::correlate(reference::from_quadrants(&sums[at]), *job.inputs.settings,
                                     job.inputs.effective_radius());
            expected.insert(expected.end(), std::begin(surface), std::end(surface));
        }
        const double limit = limits[TP_OUTPUT_CORRELATION].relative_l2;
        EXPECT_LE(support::relative_l2(runner.correlate(sums), expected), limit);
        EXPECT_LE(
            support::relative_l2(runner.correlate(cross), job.expected[TP_OUTPUT_CORRELATION]),
            limit);
    });
}

TEST_P(Properties, EveryKindOfMemoryGivesTheSameBytes)
{
    for_each_case(seeds(16, 0, 3), [](const Solved &job) {
        const std::vector<tp_output> wanted = job.inputs.possible_outputs();
        const Outputs first = Runner(GetParam().options, job.inputs).process(wanted);
        for (const Memory memory : {Memory::pinned, Memory::device, Memory::mixed}) {
            expect_same_bytes(Runner(GetParam().options, job.inputs, memory).process(wanted),
                              first);
        }
    });
}

TEST_P(Properties, RepeatsAndThreadCountsGiveTheSameBytes)
{
    for_each_case(seeds(8, 4, 3), [](const Solved &job) {
        const std::vector<tp_output> wanted = job.inputs.possible_outputs();
        Runner runner(GetParam().options, job.inputs);
        const Outputs first = runner.process(wanted);
        expect_same_bytes(runner.process(wanted), first);
        for (const int threads : {1, 3, 7}) {
            tp_options options = GetParam().options;
            options.threads = threads;
            expect_same_bytes(Runner(options, job.inputs).process(wanted), first);
        }
    });
}

TEST(KernelSpectrum, MatchesTheReferenceAtEverySize)
{
    Random random(1);
    for (int side = 1; side <= TP_MAX_KERNEL_SIDE; side += 2) {
        const std::vector<float> taps = random_taps(random, side);
        std::vector<float> actual(TP_TILE_FLOATS, NAN);
        ASSERT_EQ(tp_kernel_spectrum(taps.data(), side, actual.data(), nullptr), TP_OK);
        const reference::Square expected =
            reference::to_quadrants(reference::kernel_spectrum(taps, side));
        EXPECT_LE(support::relative_l2(actual, expected), 1e-6) << "side " << side;
    }
}

} // namespace
