// Headerless frames, and telemetry rows.
#include <tiff.h>

#include "tests/io/frames.h"

namespace
{

using testing::ElementsAre;

tp_frame_source laid_out(const tp_raw_layout &layout)
{
    return {nullptr, 0, layout};
}

std::string bytes_of(const std::vector<int64_t> &bytes)
{
    return bit_stream(bytes, 8);
}

using Headerless = FrameTest;

TEST_F(Headerless, UnpacksEveryPacking)
{
    const std::vector<float> ten = {0x3FF, 0x001, 0x2A6, 0x154};
    const std::vector<float> twelve = {0xABC, 0x123, 0xFFF, 0x00E};
    const std::vector<float> fourteen = {0x3FFF, 0x0001, 0x2AAA, 0x1234};
    const std::tuple<tp_sample_format, std::vector<int64_t>, std::vector<float>> cases[] = {
        {TP_SAMPLES_MSB10, {0xFF, 0xC0, 0x1A, 0x99, 0x54}, ten},
        {TP_SAMPLES_LSB10, {0xFF, 0x07, 0x60, 0x2A, 0x55}, ten},
        {TP_SAMPLES_MIPI10, {0xFF, 0x00, 0xA9, 0x55, 0x27}, ten},
        {TP_SAMPLES_GIGE10, {0xFF, 0x13, 0x00, 0xA9, 0x02, 0x55}, ten},
        {TP_SAMPLES_MSB12, {0xAB, 0xC1, 0x23, 0xFF, 0xF0, 0x0E}, twelve},
        {TP_SAMPLES_LSB12, {0xBC, 0x3A, 0x12, 0xFF, 0xEF, 0x00}, twelve},
        {TP_SAMPLES_MIPI12, {0xAB, 0x12, 0x3C, 0xFF, 0x00, 0xEF}, twelve},
        {TP_SAMPLES_GIGE12, {0xAB, 0x3C, 0x12, 0xFF, 0xEF, 0x00}, twelve},
        {TP_SAMPLES_MSB14, {0xFF, 0xFC, 0x00, 0x1A, 0xAA, 0x92, 0x34}, fourteen},
        {TP_SAMPLES_LSB14, {0xFF, 0x7F, 0x00, 0xA0, 0xAA, 0xD2, 0x48}, fourteen},
        {TP_SAMPLES_MIPI14, {0xFF, 0x00, 0xAA, 0x48, 0x7F, 0xA0, 0xD2}, fourteen},
    };
    for (const auto &[format, group, values] : cases) {
        std::vector<float> twice = values;
        twice.insert(twice.end(), values.begin(), values.end());
        const Frame frame =
            read_frame(bytes_of(group) + bytes_of(group), laid_out({8, 1, 1, format}));
        EXPECT_EQ(frame.pixels, (Pixels{8, 1, 1, TP_PIXEL_U16, twice})) << format;
    }
}

TEST_F(Headerless, PadsARowToItsLastGroup)
{
    EXPECT_THAT(
        read_frame(bytes_of({1, 0, 0, 0, 2, 2, 0, 0, 0, 3}), laid_out({1, 2, 1, TP_SAMPLES_MIPI10}))
            .pixels.samples,
        ElementsAre(6, 11));
}

TEST_F(Headerless, ReadsWholeBytesInEitherOrder)
{
    const std::tuple<tp_sample_format, int, int64_t, float> cases[] = {
        {TP_SAMPLES_U8, 8, 200, 200},          {TP_SAMPLES_U16, 16, 0xFE01, 65025},
        {TP_SAMPLES_I16, 16, -300, -300},      {TP_SAMPLES_U32, 32, 0x80000100, 2147483904.0F},
        {TP_SAMPLES_I32, 32, -70000, -70000},  {TP_SAMPLES_F16, 16, 0xC100, -2.5},
        {TP_SAMPLES_F32, 32, 0x3FC00000, 1.5}, {TP_SAMPLES_F64, 64, 0x4004000000000000, 2.5}};
    for (const auto &[format, bits, code, value] : cases) {
        const std::string big = bit_stream({code}, bits), little(big.rbegin(), big.rend());
        EXPECT_THAT(read_frame(big, laid_out({1, 1, 1, format, true})).pixels.samples,
                    ElementsAre(value));
        EXPECT_THAT(read_frame(little, laid_out({1, 1, 1, format})).pixels.samples,
                    ElementsAre(value));
    }
}

TEST_F(Headerless, PassesOverTheHeaderThePaddingAndTheFooter)
{
    const tp_frame_source source = laid_out({1, 2, 3, TP_SAMPLES_U8, false, 2, 1, 5});
    const Pixels expected{1, 2, 3, TP_PIXEL_U8, {'a', 'b', 'c', 'd', 'e', 'f'}};
    EXPECT_EQ(read_frame("IIabc..def..F", source).pixels, expected);
    EXPECT_EQ(read_frame("IIabc..defF", source).pixels, expected);
    for (const char *bytes : {"IIabc..def", "IIabc..def.F", "IIabc..def..FF"}) {
        EXPECT_TRUE(frame_refused(bytes, source, "expected 13: a header of 2, 2 rows of 5"));
    }
}

TEST_F(Headerless, RefusesALayoutThatMakesNoSense)
{
    const std::pair<tp_raw_layout, const char *> faults[] = {
        {{0, 4, 1}, "the layout is 0x4"},
        {{16384, 16384, 3, TP_SAMPLES_F64}, "found 4 bytes, expected 6442450944"},
        {{2, 1, 2}, "2 channels"},
        {{2, 1, 1, TP_SAMPLES_LSB12, true}, "cannot be big-endian"},
        {{2, 1, 1, TP_SAMPLES_U16, false, 0, 0, 3}, "stride is 3 bytes, expected 4"},
        {{2, 1, 1, TP_SAMPLES_U8, false, SIZE_MAX, 3}, "header, footer or stride is over"},
    };
    for (const auto &[layout, cause] : faults) {
        EXPECT_TRUE(frame_refused("data", laid_out(layout), cause));
    }
}

class Telemetry : public FrameTest
{
protected:
    // A noisy scene between rows of zeros.
    static Pixels thermal(int width, int height, int top, int bottom)
    {
        Pixels pixels = Pixels::random(width, height, 1, TP_PIXEL_U16, 40);
        for (float &sample : pixels.samples) {
            sample += 8000;
        }
        pixels.samples.insert(pixels.samples.begin(), size_t(width) * top, 0);
        pixels.samples.insert(pixels.samples.end(), size_t(width) * bottom, 0);
        pixels.height += top + bottom;
        return pixels;
    }

    static std::string as_tiff(const Pixels &pixels, int bits = 16)
    {
        const std::vector<int64_t> samples(pixels.samples.begin(), pixels.samples.end());
        return tiff_bytes({Directory::of(pixels.width, pixels.height, bits, PHOTOMETRIC_MINISBLACK,
                                         bit_stream(samples, bits))});
    }
};

TEST_F(Telemetry, IsCutFromTheEndThatShowsIt)
{
    const int frames[][3] = {
        {640, 512, 1}, {640, 512, 2}, {320, 256, 2}, {160, 120, 2}, {80, 60, 3}};
    for (const auto &[width, height, rows] : frames) {
        for (const int top : {0, rows}) {
            const Frame frame = read_frame(as_tiff(thermal(width, height, top, rows - top)));
            EXPECT_TRUE(frame.pixels == thermal(width, height, 0, 0)) << width << "x" << height;
            EXPECT_THAT(frame.raw.telemetry_rows, ElementsAre(top, rows - top));
        }
    }
}

TEST_F(Telemetry, IsCutUnseenOnlyWhereItsEndIsKnown)
{
    EXPECT_THAT(read_frame(as_tiff(thermal(640, 513, 0, 0))).raw.telemetry_rows, ElementsAre(1, 0));
    EXPECT_THAT(read_frame(as_tiff(thermal(160, 122, 0, 0))).raw.telemetry_rows, ElementsAre(0, 2));
    EXPECT_EQ(read_frame(as_tiff(thermal(80, 63, 0, 0))).pixels.height, 63);
}

TEST_F(Telemetry, StaysInOtherPicturesAndForPlainReaders)
{
    const Pixels whole = thermal(160, 120, 0, 2);
    EXPECT_EQ(read_frame(as_tiff(whole, 8)).pixels.height, 122);
    const std::string file = put("map.tif", as_tiff(whole));
    EXPECT_EQ(read_picture(file).height, 122);
    tp_picture map;
    ASSERT_OK(tp_read_float_page(file.c_str(), nullptr, &map, &error));
    EXPECT_EQ(map.image.height, 122);
    tp_picture_free(&map);
}

TEST_F(Telemetry, FollowsTheSource)
{
    const auto cutting = [](int top, int bottom) {
        return tp_frame_source{nullptr, 0, {}, true, {top, bottom}};
    };
    EXPECT_EQ(read_frame(as_tiff(thermal(160, 120, 0, 2)), cutting(0, 0)).pixels.height, 122);
    const std::string file = as_tiff(thermal(5, 4, 1, 2));
    EXPECT_EQ(read_frame(file, cutting(1, 2)).pixels, thermal(5, 4, 0, 0));
    EXPECT_TRUE(frame_refused(file, cutting(3, 4), "found 7 rows, expected more than the 7"));
    EXPECT_TRUE(frame_refused(file, cutting(-1, 0), "-1 and 0 rows"));

    const Directory rggb = Directory::of(2, 3, 8, PHOTOMETRIC_CFA, "rggbrg")
                               .with(TIFFTAG_CFAPATTERN, Tag::BYTE, {0, 1, 1, 2});
    EXPECT_EQ(read_frame(tiff_bytes({rggb}), cutting(1, 0)).raw.mosaic, TP_SENSOR_GBRG);
}

} // namespace
