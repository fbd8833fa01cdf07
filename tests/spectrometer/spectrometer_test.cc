#include <functional>
#include <random>

#include <gmock/gmock.h>

#include "tests/spectrometer/reference.h"
#include "tests/support/backends.h"
#include "tests/support/compare.h"

namespace spectrometer_test
{
namespace
{

using Settings = tp_spectrometer_settings;
using support::relative_l2;

Settings settings_of(int channels, int polarisations, int bits,
                     const std::vector<tp_product> &products)
{
    Settings settings = {channels, polarisations, bits};
    std::copy(products.begin(), products.end(), settings.products);
    settings.product_count = static_cast<int>(products.size());
    return settings;
}

// Over the whole range, the most negative value included.
Recording noise(const Settings &settings, size_t samples, unsigned seed)
{
    Recording input = {settings.channels, settings.polarisations, settings.bits, samples};
    std::mt19937 random(seed);
    input.parts.resize(input.index(input.channels, 0));
    for (int &part : input.parts) {
        part = static_cast<int>(random() % (1U << input.bits)) - (1 << (input.bits - 1));
    }
    return input;
}

// Gathers a spectrometer's deliveries, as [spectrum][plane][channel][bin] in every mode.
class Stream
{
public:
    Stream(const Settings &wanted, const tp_options &options) : settings(wanted)
    {
        settings.user = this;
        settings.before = [](void *user, const tp_delivery *delivery, tp_error *) {
            static_cast<Stream *>(user)->check_untouched(*delivery);
            return TP_OK;
        };
        settings.after = [](void *user, const tp_delivery *delivery, tp_error *reason) {
            auto *stream = static_cast<Stream *>(user);
            stream->gather(*delivery);
            return stream->is_full ? tp_fail(reason, TP_ERR_FILE, "the disk is full") : TP_OK;
        };
        check(tp_context_create_plain(&options, &ctx, &error));
        check(tp_spectrometer_create(ctx, &settings, &spectrometer, &error));
    }

    ~Stream()
    {
        tp_spectrometer_destroy(spectrometer);
        tp_context_destroy(ctx);
    }

    void push(const Recording &input, size_t first, size_t count, bool is_on_device = false)
    {
        std::vector<unsigned char> block = input.block(first, count);
        void *placed = nullptr;
        if (is_on_device) {
            check(tp_buffer_create(ctx, TP_MEMORY_DEVICE, block.size(), &placed, &error));
            check(tp_copy(ctx, placed, block.data(), block.size(), &error));
        }
        check(tp_spectrometer_push(spectrometer, placed ? placed : block.data(), count, &error));
        std::fill(block.begin(), block.end(), 77);
        tp_buffer_destroy(ctx, placed);
    }

    Stream &take_all(const Recording &input)
    {
        push(input, 0, input.samples);
        flush();
        return *this;
    }

    void flush()
    {
        check(tp_spectrometer_flush(spectrometer, &error));
    }

    void expect_spectra_of(const Recording &input) const
    {
        for (int i = 0; i < settings.product_count; i++) {
            const tp_product product = settings.products[i];
            SCOPED_TRACE(testing::Message() << product.fft_length << " x " << product.integration
                                            << " in mode " << product.mode);
            const std::vector<double> expected = expected_spectra(input, settings, product);
            EXPECT_LE(relative_l2(spectra[i], expected), 1e-6);
            if (product.sums_antennas) {
                const auto sum = expected_sum(expected, settings, product.fft_length);
                EXPECT_LE(relative_l2(sums[i], sum), 1e-6);
            }
        }
    }

    Settings settings;
    tp_context *ctx = nullptr;
    tp_spectrometer *spectrometer = nullptr;
    tp_error error = {};
    std::vector<float> spectra[TP_MAX_PRODUCTS], sums[TP_MAX_PRODUCTS];
    bool is_full = false;

private:
    void check(tp_status status) const
    {
        if (status != TP_OK) {
            throw std::runtime_error(error.message);
        }
    }

    std::vector<float> fetch(const float *from, size_t count)
    {
        std::vector<float> values(count);
        if (settings.delivers_on_device) {
            check(tp_copy(ctx, values.data(), from, count * sizeof(float), &error));
        } else {
            std::copy_n(from, count, values.begin());
        }
        return values;
    }

    void check_untouched(const tp_delivery &delivery)
    {
        const std::vector<float> &last = last_[delivery.product];
        EXPECT_TRUE(last.empty() || fetch(delivery.spectra, last.size()) == last);
        EXPECT_FALSE(std::exchange(is_announced_[delivery.product], true));
    }

    std::vector<float> append(const tp_delivery &delivery, const float *from, size_t channels,
                              std::vector<float> &all)
    {
        const tp_product product = settings.products[delivery.product];
        const size_t bins = channels * product.fft_length;
        const size_t planes = tp_spectrum_planes(product.mode, settings.polarisations);
        const size_t rows = delivery.count * planes;
        EXPECT_EQ(all.size(), delivery.first * planes * bins);
        std::vector<float> values = fetch(from, rows * bins);
        for (size_t i = 0; i < values.size(); i++) {
            all.push_back(values[product.mode >= TP_MODE_VOLTAGE ? i % bins * rows + i / bins : i]);
        }
        return values;
    }

    void gather(const tp_delivery &delivery)
    {
        const int i = delivery.product;
        EXPECT_TRUE(std::exchange(is_announced_[i], false));
        last_[i] = append(delivery, delivery.spectra, settings.channels, spectra[i]);
        if (delivery.antenna_sum) {
            append(delivery, delivery.antenna_sum, settings.channels / settings.antennas, sums[i]);
        }
    }

    std::vector<float> last_[TP_MAX_PRODUCTS];
    bool is_announced_[TP_MAX_PRODUCTS] = {};
};

class Spectrometer : public support::BackendTest
{
protected:
    static void expect_right(const Settings &settings, const Recording &input)
    {
        Stream(settings, GetParam().options).take_all(input).expect_spectra_of(input);
    }
};
ON_EVERY_BACKEND(Spectrometer);

const float weights[] = {0.5F, 2, 0.25F};

Settings random_settings(std::mt19937 &random)
{
    const int lengths[] = {1, 2, 3, 8, 11, 16, 35, 64, 100, 127, 256, 360};
    const auto flip = [&] { return random() % 2 == 1; };
    Settings settings = {};
    settings.antennas = 1 + random() % 3;
    settings.channels = settings.antennas * (1 + random() % 2);
    settings.polarisations = random() % 3 ? 2 : 1;
    settings.bits = 4 << random() % 3;
    settings.product_count = 1 + random() % TP_MAX_PRODUCTS;
    for (tp_product &product : settings.products) {
        product.fft_length = lengths[random() % std::size(lengths)];
        product.integration = random() % 3 ? 1 + random() % (700 / product.fft_length) : 1;
        product.mode = static_cast<tp_spectrum_mode>(random() % 5);
        product.sums_antennas = flip();
    }
    settings.weight_count = flip() ? settings.antennas : random() % 2;
    settings.weights = weights;
    settings.is_inverse = flip();
    settings.is_conjugated = flip();
    settings.matches_rawspec = flip();
    settings.buffer_samples = 2000;
    return settings;
}

TEST_P(Spectrometer, MatchesFloat64InRandomCases)
{
    for (unsigned seed = 0; seed < 24; seed++) {
        SCOPED_TRACE(seed);
        std::mt19937 random(seed);
        const Settings settings = random_settings(random);
        expect_right(settings, noise(settings, 700 + random() % 900, seed));
    }
}

// One sweep or two, every radix, and large prime factors in one sweep or two.
TEST_P(Spectrometer, MatchesFloat64AtLongAndAwkwardLengths)
{
    int turn = 0;
    for (const int length :
         {512, 1009, 1024, 2048, 2187, 4096, 4200, 61 * 128, 8192, 15625, 1100, 1531, 1601, 2039}) {
        Settings settings = settings_of(1, turn % 4 == 3 ? 1 : 2, 4 << turn % 3,
                                        {{length, 2, static_cast<tp_spectrum_mode>(turn % 5)}});
        settings.is_inverse = turn++ % 2 == 1;
        settings.buffer_samples = 1;
        expect_right(settings, noise(settings, 2 * length + 5, length));
    }
    const Settings settings = settings_of(2, 2, 8, {{13 * 320, 1, TP_MODE_VOLTAGE}});
    expect_right(settings, noise(settings, 13 * 640, 1));
    // Enough columns for a GPU to put several in each tile.
    const Settings wide = settings_of(9, 2, 8, {{8192, 1, TP_MODE_FULL_POL}, {512, 1}});
    expect_right(wide, noise(wide, 8192, 2));
}

void expect_same_when_cut(Settings settings, const tp_options &options, size_t samples,
                          std::mt19937 &random)
{
    const Recording input = noise(settings, samples, random());
    Stream whole(settings, options);
    whole.take_all(input);
    settings.buffer_samples = 1 + random() % (samples / 4);
    settings.batch_channels = 1 + random() % 4;
    settings.delivers_on_device = random() % 2 == 1;
    tp_options other = options;
    other.threads = 3;
    Stream cut(settings, other);
    for (size_t first = 0, count = 0; first < samples; first += count) {
        count = std::min<size_t>(random() % (random() % 3 ? samples / 40 : samples / 2),
                                 samples - first);
        cut.push(input, first, count, random() % 2 == 1);
        if (random() % 5 == 0) {
            cut.flush();
        }
    }
    cut.flush();
    for (int i = 0; i < settings.product_count; i++) {
        EXPECT_FALSE(whole.spectra[i].empty());
        EXPECT_TRUE(cut.spectra[i] == whole.spectra[i]) << "product " << i;
        EXPECT_TRUE(cut.sums[i] == whole.sums[i]) << "product " << i;
    }
}

TEST_P(Spectrometer, GivesTheSameBitsHoweverTheStreamIsCut)
{
    for (unsigned seed = 100; seed < 124; seed++) {
        SCOPED_TRACE(seed);
        std::mt19937 random(seed);
        expect_same_when_cut(random_settings(random), GetParam().options, 3000, random);
    }
    std::mt19937 random(1);
    const Settings long_sums = settings_of(
        3, 2, 8, {{8192, 3, TP_MODE_STOKES}, {1024, 37}, {4099, 2, TP_MODE_VOLTAGE}, {8, 5000}});
    expect_same_when_cut(long_sums, GetParam().options, 81000, random);
}

TEST_P(Spectrometer, KeepsItsAccuracyOverALongIntegration)
{
    const Settings settings = settings_of(1, 1, 8, {{1, 1 << 21}});
    const std::vector<int8_t> block(1 << 18, 100);
    Stream stream(settings, GetParam().options);
    for (int i = 0; i < 16; i++) {
        ASSERT_EQ(tp_spectrometer_push(stream.spectrometer, block.data(), 1 << 17, nullptr), TP_OK);
    }
    stream.flush();
    EXPECT_LE(relative_l2(stream.spectra[0], std::vector{2e4 / 127 / 127 * (1 << 21)}), 1e-6);
}

TEST_P(Spectrometer, ClipsTheMostNegativeSampleOnlyForRawspec)
{
    for (const auto &[bits, plain, clipped] : {std::tuple{4, -8 / 127.0F, -8 / 127.0F},
                                               {8, -128 / 127.0F, -1},
                                               {16, -32768 / 32767.0F, -1}}) {
        for (const bool matches_rawspec : {false, true}) {
            Settings settings = settings_of(1, 1, bits, {{1, 1, TP_MODE_VOLTAGE}});
            settings.matches_rawspec = matches_rawspec;
            settings.buffer_samples = 1;
            Stream stream(settings, GetParam().options);
            stream.take_all({1, 1, bits, 1, {-(1 << (bits - 1)), 0}});
            EXPECT_THAT(
                stream.spectra[0],
                testing::ElementsAre(testing::FloatEq(matches_rawspec ? clipped : plain), 0));
        }
    }
}

TEST_P(Spectrometer, GivesVEqualToIWhereXLeadsYByAQuarterTurn)
{
    Stream stream(settings_of(1, 2, 8, {{1, 1, TP_MODE_STOKES}}), GetParam().options);
    stream.take_all({1, 2, 8, 1, {0, 127, 127, 0}});
    EXPECT_LE(relative_l2(stream.spectra[0], std::vector{2, 0, 0, 2}), 1e-6);
}

TEST_P(Spectrometer, CountsAMissingBlockAsZeros)
{
    Settings settings = settings_of(2, 2, 8, {{16, 200, TP_MODE_FULL_POL}, {50, 1}});
    settings.buffer_samples = 100;
    Recording input = noise(settings, 13000, 1);
    for (int channel = 0; channel < 2; channel++) {
        std::fill(&input.parts[input.index(channel, 5001)],
                  &input.parts[input.index(channel, 9000)], 0);
    }
    Stream stream(settings, GetParam().options);
    stream.push(input, 0, 5001);
    ASSERT_EQ(tp_spectrometer_push(stream.spectrometer, nullptr, 3999, nullptr), TP_OK);
    stream.push(input, 9000, 4000);
    stream.flush();
    stream.expect_spectra_of(input);
}

TEST_P(Spectrometer, ForgetsPartialIntegrationsWhenReset)
{
    Settings settings =
        settings_of(3, 2, 16, {{4, 600, TP_MODE_STOKES}, {5, 450, TP_MODE_VOLTAGE}});
    settings.batch_channels = 2;
    Stream stream(settings, GetParam().options);
    stream.take_all(noise(settings, 2000, 1));
    tp_spectrometer_reset(stream.spectrometer);
    const Recording input = noise(settings, 2500, 2);
    stream.take_all(input).expect_spectra_of(input);
}

TEST_P(Spectrometer, SharesNothingWithAnother)
{
    const Settings settings = settings_of(2, 2, 4, {{32, 20}});
    const Recording inputs[] = {noise(settings, 1400, 1), noise(settings, 1400, 2)};
    Stream streams[] = {{settings, GetParam().options}, {settings, GetParam().options}};
    for (int i = 0; i < 4; i++) {
        streams[i % 2].push(inputs[i % 2], i / 2 * 700, 700);
    }
    for (int i = 0; i < 2; i++) {
        streams[i].flush();
        streams[i].expect_spectra_of(inputs[i]);
    }
}

TEST_P(Spectrometer, TakesLessMemoryInBatches)
{
    Settings settings = settings_of(16, 2, 8, {{8192, 1}});
    settings.buffer_samples = 8192;
    const size_t whole = tp_spectrometer_bytes(Stream(settings, GetParam().options).spectrometer);
    settings.batch_channels = 1;
    EXPECT_EQ(tp_spectrometer_bytes(Stream(settings, GetParam().options).spectrometer),
              whole - 15 * 8192 * 4 * sizeof(float));
}

TEST_P(Spectrometer, PassesOnACallbacksFailure)
{
    const Settings settings = settings_of(1, 1, 8, {{8, 1}});
    Stream stream(settings, GetParam().options);
    stream.is_full = true;
    stream.push(noise(settings, 8, 1), 0, 8);
    EXPECT_EQ(tp_spectrometer_flush(stream.spectrometer, &stream.error), TP_ERR_FILE);
    EXPECT_STREQ(stream.error.message, "the disk is full");
}

TEST(SpectrometerSettings, AreRefusedWithTheirCause)
{
    static const float bad_weight = NAN;
    const std::pair<std::function<void(Settings &)>, const char *> faults[] = {
        {[](Settings &s) { s.channels = 0; }, "channels is 0"},
        {[](Settings &s) { s.polarisations = 4; }, "polarisations is 4"},
        {[](Settings &s) { s.bits = 2; }, "have 2 bits"},
        {[](Settings &s) { s.product_count = 5; }, "products is 5"},
        {[](Settings &s) { s.products[1].fft_length = 1 << 24; }, "product 1: the FFT length"},
        {[](Settings &s) { s.products[0].integration = 0; }, "product 0: the integration is 0"},
        {[](Settings &s) { s.channels = s.products[0].fft_length = 1 << 20; },
         "times the channels"},
        {[](Settings &s) { s.antennas = 4; }, "4 antennas cannot share 6 channels"},
        {[](Settings &s) { s.weight_count = 2; }, "there are 2 weights"},
        {[](Settings &s) { s.weight_count = 1; }, "weights are NULL"},
        {[](Settings &s) { s.weight_count = 1, s.weights = &bad_weight; }, "weight 0 is nan"},
        {[](Settings &s) { s.buffer_samples = SIZE_MAX; }, "buffer's length"},
        {[](Settings &s) { s.batch_channels = -1; }, "in a batch is -1"},
    };
    for (const auto &[spoil, cause] : faults) {
        Settings settings = settings_of(6, 2, 0, {{8, 1}, {16, 2}});
        ASSERT_EQ(tp_spectrometer_settings_check(&settings, nullptr), TP_OK);
        spoil(settings);
        tp_error error = {};
        EXPECT_EQ(tp_spectrometer_settings_check(&settings, &error), TP_ERR_ARGUMENT);
        EXPECT_THAT(error.message, testing::HasSubstr(cause));
    }
}

} // namespace
} // namespace spectrometer_test
