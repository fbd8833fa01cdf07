// JPEG, and Elphel's JP4 and JP46.
#include <algorithm>
#include <cstdio>

#include <jpeglib.h>

#include "tests/io/frames.h"

namespace
{

using testing::ElementsAre;
using testing::FloatNear;
using testing::Pointwise;
using Tuning = std::function<void(jpeg_compress_struct *)>;

std::string jpeg_bytes(
    const Pixels &pixels, const Tuning &tune = [](jpeg_compress_struct *) {})
{
    jpeg_compress_struct codec;
    jpeg_error_mgr messages;
    codec.err = jpeg_std_error(&messages);
    jpeg_create_compress(&codec);
    unsigned char *data = nullptr;
    unsigned long size = 0;
    jpeg_mem_dest(&codec, &data, &size);
    codec.image_width = pixels.width;
    codec.image_height = pixels.height;
    codec.input_components = pixels.channels;
    codec.in_color_space = pixels.channels == 1   ? JCS_GRAYSCALE
                           : pixels.channels == 3 ? JCS_RGB
                                                  : JCS_CMYK;
    jpeg_set_defaults(&codec);
    jpeg_set_quality(&codec, 100, TRUE);
    tune(&codec);
    jpeg_start_compress(&codec, TRUE);
    std::vector<JSAMPLE> samples(pixels.samples.begin(), pixels.samples.end());
    for (int y = 0; y < pixels.height; y++) {
        JSAMPROW row = &samples[size_t(y) * pixels.width * pixels.channels];
        jpeg_write_scanlines(&codec, &row, 1);
    }
    jpeg_finish_compress(&codec);
    jpeg_destroy_compress(&codec);
    std::string bytes(data, data + size);
    free(data);
    return bytes;
}

std::string with_exif(std::string jpeg, const std::string &directories)
{
    const std::string exif = std::string("Exif\0\0MM\0*\0\0\0\x08", 14) + directories;
    return jpeg.insert(2, bit_stream({0xFFE1, int64_t(exif.size()) + 2}, 16) + exif);
}

Pixels ramps(int channels)
{
    Pixels pixels{21, 19, channels, TP_PIXEL_U8, {}};
    for (int i = 0; i < 21 * 19 * channels; i++) {
        const int x = i / channels % 21, y = i / channels / 21;
        pixels.samples.push_back(float(x + 2 * y + 60 * (i % channels)));
    }
    return pixels;
}

using Jpeg = FrameTest;

TEST_F(Jpeg, ReadsGreyAndColourInEveryCoding)
{
    for (const int channels : {1, 3}) {
        const Pixels original = ramps(channels), plain = read_frame(jpeg_bytes(original)).pixels;
        EXPECT_EQ(plain.channels, channels);
        EXPECT_THAT(plain.samples, Pointwise(FloatNear(2), original.samples));
        for (const Tuning &tune : {Tuning(jpeg_simple_progression),
                                   Tuning([](auto *codec) { codec->arith_code = TRUE; }),
                                   Tuning([](auto *codec) { codec->restart_interval = 1; })}) {
            EXPECT_EQ(read_frame(jpeg_bytes(original, tune)).pixels, plain);
        }
    }
}

TEST_F(Jpeg, RefusesEveryTruncation)
{
    for (const std::string &whole :
         {jpeg_bytes(ramps(3)), jpeg_bytes(ramps(3), jpeg_simple_progression)}) {
        for (size_t size = 1; size < whole.size(); size++) {
            EXPECT_TRUE(picture_refused(whole.substr(0, size), "truncated")) << size;
        }
    }
    const std::string whole = jpeg_bytes(ramps(3));
    EXPECT_TRUE(picture_refused(whole.substr(0, whole.size() - 20) + "\xFF\xD9", "premature end"));
}

TEST_F(Jpeg, AcceptsAWebcamsPadding)
{
    std::string bytes = jpeg_bytes(ramps(3));
    const Frame clean = read_frame(bytes + "trailer");
    const Frame padded = read_frame(bytes.insert(bytes.size() - 2, 40, '\0'));
    EXPECT_EQ(padded.pixels, clean.pixels);
    EXPECT_EQ(clean.raw.warning, nullptr);
    EXPECT_THAT(padded.raw.warning, testing::HasSubstr("stray bytes"));
}

TEST_F(Jpeg, StaysAsStoredAndWarnsOfAnOrientationTag)
{
    const std::string plain = jpeg_bytes(ramps(3));
    for (const int orientation : {1, 6}) {
        const Frame frame =
            read_frame(with_exif(plain, bit_stream({1, 0x112, 3, 0, 1, orientation, 0, 0, 0}, 16)));
        EXPECT_EQ(frame.pixels, read_frame(plain).pixels);
        EXPECT_EQ(frame.raw.warning != nullptr, orientation != 1);
    }
}

TEST_F(Jpeg, NamesWhatItDoesNotRead)
{
    EXPECT_TRUE(picture_refused(jpeg_bytes(ramps(4)), "CMYK"));
    std::string bytes = jpeg_bytes(ramps(1));
    const size_t sides = bytes.find("\xFF\xC0") + 5;
    EXPECT_TRUE(picture_refused(bytes.replace(sides, 4, bit_stream({20000, 9}, 16)), "9x20000"));
    EXPECT_TRUE(picture_refused(bytes.replace(sides, 4, bit_stream({16384, 16384}, 16)), "need"));

    std::vector<jpeg_scan_info> scans(192);
    for (int i = 0; i < 192; i++) {
        scans[i] = {1, {i / 64}, i % 64, i % 64, 0, 0};
    }
    EXPECT_TRUE(picture_refused(jpeg_bytes(ramps(3),
                                           [&](auto *codec) {
                                               codec->scan_info = scans.data();
                                               codec->num_scans = int(scans.size());
                                           }),
                                "more than the 100 scans"));
}

enum { MONO = 0x00, COLOUR = 0x10, JP46 = 0x20, JP4 = 0x50, RAW = 0xF0 };
constexpr int64_t unit_gain = 65536, straight_curve = 0x00640400;

// With these gains and curves, code c stands for c + 0.5.
std::vector<int64_t> note(int64_t settings, int64_t curve = straight_curve)
{
    return {unit_gain, unit_gain, unit_gain, unit_gain, curve,    curve,
            curve,     curve,     0,         0,         settings, 0};
}

std::string with_note(const std::string &jpeg, const std::vector<int64_t> &words)
{
    return with_exif(jpeg,
                     bit_stream({1, 0x8769, 4, 0, 1, 0, 26, 0, 0}, 16) +
                         bit_stream({1, 0x927C, 4, 0, int64_t(words.size()), 0, 44, 0, 0}, 16) +
                         bit_stream(words, 32));
}

std::string flat_jpeg(float code)
{
    return jpeg_bytes({16, 16, 1, TP_PIXEL_U8, std::vector(256, code)});
}

std::vector<float> corner(const Pixels &pixels)
{
    const auto &at = pixels.samples;
    return {at[0], at[1], at[pixels.width], at[pixels.width + 1]};
}

class Jp4 : public FrameTest
{
protected:
    const std::string noise = jpeg_bytes(Pixels::random(48, 32, 1, TP_PIXEL_U8, 255));

    std::vector<float> mosaic_of_noise(int mode)
    {
        const Pixels luma = read_frame(noise).pixels;
        std::vector<float> mosaic(luma.samples.size());
        for (int i = 0; i < 48 * 32; i++) {
            const int c = i % 8, r = i / 8 % 8, n = i / 64 % 4, mx = i / 256 % 3, my = i / 768;
            const int x = 16 * mx + 2 * c + n % 2, y = 16 * my + 2 * r + n / 2;
            const int left = mode == JP4 ? 8 * ((4 * mx + n) % 6) : 16 * mx + 8 * (n % 2);
            const int top = 16 * my + 8 * (mode == JP4 ? (4 * mx + n) / 6 : n / 2);
            const bool in_blocks = mode == JP4 || mode == JP46;
            mosaic[48 * y + x] =
                luma.samples[in_blocks ? 48 * (top + r) + left + c : 48 * y + x] + 0.5F;
        }
        return mosaic;
    }
};

TEST_F(Jp4, PutsTheBlocksBackInOrder)
{
    for (const int mode : {MONO, JP46, JP4, RAW}) {
        const Frame frame = read_frame(with_note(noise, note(mode)));
        EXPECT_THAT(frame.pixels.samples, Pointwise(FloatNear(0.01), mosaic_of_noise(mode)));
        EXPECT_EQ(frame.raw.mosaic, mode == MONO ? TP_SENSOR_MONO : TP_SENSOR_GRBG);
        EXPECT_EQ(frame.raw.warning, nullptr);
    }
    EXPECT_EQ(read_frame(with_note(noise, note(COLOUR))).pixels, read_frame(noise).pixels);
}

TEST_F(Jp4, TakesLumaAloneFromThreeComponents)
{
    const Pixels grey{16, 16, 3, TP_PIXEL_U8, std::vector(768, 70.0F)};
    EXPECT_THAT(read_frame(with_note(jpeg_bytes(grey), note(JP46))).pixels.samples,
                Pointwise(FloatNear(0.01), std::vector(256, 70.5)));
}

TEST_F(Jp4, LinearisesAsElphelsWorkedExample)
{
    const double gain = 1 - 10 / 256.0;
    for (const auto &[code, above_black] :
         {std::pair{0.0F, 0.045}, {64, 21.910}, {128, 73.418}, {255, 245.165}}) {
        const Frame frame = read_frame(with_note(flat_jpeg(code), note(JP4, 0x0A390400)));
        EXPECT_NEAR(frame.pixels.samples[0] / gain, above_black, 1e-3);
        EXPECT_NEAR(frame.raw.white / gain, 245.165, 1e-3);
    }
}

TEST_F(Jp4, TurnsItsGainsIntoAWhiteBalanceInEveryPhase)
{
    const std::tuple<tp_sensor, std::vector<double>> phases[] = {
        {TP_SENSOR_GRBG, {100.5, 50.25, 25.125, 100.5}},
        {TP_SENSOR_RGGB, {50.25, 100.5, 100.5, 25.125}},
        {TP_SENSOR_BGGR, {25.125, 100.5, 100.5, 50.25}},
        {TP_SENSOR_GBRG, {100.5, 25.125, 50.25, 100.5}}};
    for (int flips_and_phase = 0; flips_and_phase < 16; flips_and_phase++) {
        std::vector<int64_t> words = note(JP4 | flips_and_phase);
        words[0] *= 2;
        words[3] *= 4;
        const Frame frame = read_frame(with_note(flat_jpeg(100), words));
        const auto &[sensor, values] = phases[flips_and_phase / 4];
        EXPECT_EQ(frame.raw.mosaic, sensor);
        EXPECT_THAT(corner(frame.pixels), Pointwise(FloatNear(0.01), values));
        EXPECT_THAT(frame.raw.white_balance, ElementsAre(2, 1, 4));
        EXPECT_NEAR(frame.raw.white, 255.5, 0.01);
        EXPECT_EQ(frame.raw.warning != nullptr, flips_and_phase != 0);
    }
}

TEST_F(Jp4, UndoesTheFlips)
{
    std::vector<float> expected = mosaic_of_noise(JP4);
    for (auto row = expected.begin(); row != expected.end(); row += 48) {
        std::reverse(row, row + 48);
    }
    EXPECT_THAT(read_frame(with_note(noise, note(JP4 | 1))).pixels.samples,
                Pointwise(FloatNear(0.01), expected));
    std::reverse(expected.begin(), expected.end());
    EXPECT_THAT(read_frame(with_note(noise, note(JP4 | 2))).pixels.samples,
                Pointwise(FloatNear(0.01), expected));
}

TEST_F(Jp4, TellsWhereItsWindowIs)
{
    std::vector<int64_t> words = note(JP4 | 0x2200);
    words[8] = 48 << 16 | 320;
    words[9] = 32 << 16 | 64;
    const tp_raw_info raw = read_frame(with_note(noise, words)).raw;
    EXPECT_THAT((std::vector{raw.left, raw.top}), ElementsAre(320, 64));
    EXPECT_THAT(raw.warning, testing::HasSubstr("decimated"));
}

TEST_F(Jp4, TakesTheOrderFromTheExtensionOnlyIfTheNoteLacksIt)
{
    std::vector<int64_t> oldest = note(0);
    oldest.resize(8);
    EXPECT_THAT(read_frame(with_note(noise, oldest), {}, "a.JP46").pixels.samples,
                Pointwise(FloatNear(0.01), mosaic_of_noise(JP46)));
    EXPECT_EQ(read_frame(with_note(noise, oldest), {}, "a.jpg").pixels, read_frame(noise).pixels);
    EXPECT_THAT(read_frame(with_note(noise, note(JP46)), {}, "a.jp4").pixels.samples,
                Pointwise(FloatNear(0.01), mosaic_of_noise(JP46)));
    EXPECT_TRUE(frame_refused(noise, {}, "no Elphel MakerNote", "a.jp4"));
}

TEST_F(Jp4, NamesWhatItDoesNotRead)
{
    EXPECT_TRUE(picture_refused(with_note(noise, note(0x70)), "colour mode 7"));
    EXPECT_TRUE(picture_refused(with_note(noise, note(JP4 | 1 << 30)), "composite"));
    EXPECT_TRUE(picture_refused(with_note(noise, note(JP4, 0)), "gain of 0"));
    EXPECT_TRUE(picture_refused(with_note(jpeg_bytes(ramps(1)), note(JP4)), "multiples of 16"));
}

// In order, a pixel is much nearer to its like across a macroblock's edge than to one a macroblock
// away.
TEST_F(Jp4, ReadsACamerasFrameWithoutSeams)
{
    const std::string name = "data/bayer/elphel_jp4/test.jp4";
    SKIP_WITHOUT_DATA(name);
    const Frame frame = read_frame(support::read_file(support::data_path(name)));
    const std::vector<float> &at = frame.pixels.samples;
    ASSERT_EQ(at.size(), 2592 * 1936);
    constexpr size_t row = 2592;
    double across = 0, away = 0;
    for (size_t first = 16 * row; first < at.size(); first += 16 * row) {
        for (size_t i = first; i < first + row; i++) {
            across += std::abs(at[i] - at[i - 2 * row]);
            away += std::abs(at[i] - at[i - 16 * row]);
        }
    }
    EXPECT_LT(across, 0.5 * away);
    EXPECT_EQ(frame.raw.mosaic, TP_SENSOR_GRBG);
    EXPECT_THAT(frame.raw.white_balance, Pointwise(FloatNear(1e-3), {1.378, 1.0, 1.467}));
}

} // namespace
