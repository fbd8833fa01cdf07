// The kinds of sample and of page that a TIFF may hold.
#include <cmath>

#include <tiff.h>

#include "tests/io/frames.h"

namespace
{

using testing::ElementsAre;

class TiffSamples : public FrameTest
{
protected:
    Frame read_row(const std::vector<int64_t> &codes, int bits, int format)
    {
        return read_frame(
            tiff_bytes({Directory::of(int(codes.size()), 1, bits, PHOTOMETRIC_MINISBLACK,
                                      bit_stream(codes, bits))
                            .with(TIFFTAG_SAMPLEFORMAT, Tag::SHORT, {double(format)})}));
    }
};

Directory one_pixel(char value)
{
    return Directory::of(1, 1, 8, PHOTOMETRIC_MINISBLACK, {value});
}

TEST_F(TiffSamples, UnpacksEveryWidthWithRowsThatStartOnAByte)
{
    for (int bits = 1; bits <= 24; bits++) {
        const int64_t top = (1 << bits) - 1;
        const std::string rows =
            bit_stream({top, 0, top / 3}, bits) + bit_stream({1, top, 0}, bits);
        const Frame frame =
            read_frame(tiff_bytes({Directory::of(3, 2, bits, PHOTOMETRIC_MINISBLACK, rows)}));
        const int64_t third = top / 3, scale = bits == 1 || bits == 2 || bits == 4 ? 255 / top : 1;
        EXPECT_THAT(frame.pixels.samples,
                    ElementsAre(top * scale, 0, third * scale, scale, top * scale, 0))
            << bits;
        EXPECT_EQ(frame.pixels.type, bits <= 8    ? TP_PIXEL_U8
                                     : bits <= 16 ? TP_PIXEL_U16
                                                  : TP_PIXEL_F32);
        EXPECT_EQ(frame.raw.white, 0);
    }
}

TEST_F(TiffSamples, KeepsTheSign)
{
    for (const int bits : {8, 12, 16, 32, 64}) {
        const int64_t least = INT64_MIN >> (64 - bits);
        const Frame frame = read_row({-1, 127, least}, bits, SAMPLEFORMAT_INT);
        EXPECT_THAT(frame.pixels.samples, ElementsAre(-1, 127, float(least))) << bits;
        EXPECT_EQ(frame.raw.warning, nullptr);
    }
}

TEST_F(TiffSamples, WarnsOnlyIfAWholeNumberIsRounded)
{
    EXPECT_EQ(read_row({1 << 24, 0xFFFF0000}, 32, SAMPLEFORMAT_UINT).raw.warning, nullptr);
    const Frame frame = read_row({(1 << 24) + 1}, 32, SAMPLEFORMAT_UINT);
    EXPECT_THAT(frame.pixels.samples, ElementsAre(1 << 24));
    EXPECT_THAT(frame.raw.warning, testing::HasSubstr("rounded"));
    EXPECT_NE(read_row({-1}, 64, SAMPLEFORMAT_UINT).raw.warning, nullptr);
    EXPECT_NE(read_row({INT64_MAX}, 64, SAMPLEFORMAT_INT).raw.warning, nullptr);
}

TEST_F(TiffSamples, WidensSmallFloatsExactly)
{
    EXPECT_THAT(read_row({0x3C00, 0xC100, 0x7BFF, 1, 0xFC00, 0x7E00}, 16, SAMPLEFORMAT_IEEEFP)
                    .pixels.samples,
                ElementsAre(1, -2.5, 65504, 0x1p-24, -INFINITY, testing::IsNan()));
    EXPECT_THAT(read_row({0x3F0001, 0xC04000, 1}, 24, SAMPLEFORMAT_IEEEFP).pixels.samples,
                ElementsAre(1 + 0x1p-16, -2.5, 0x1p-78));
}

TEST_F(TiffSamples, LooksUpAPaletteAtTheDepthThatItHas)
{
    const auto looked_up = [&](const std::vector<double> &palette) {
        return read_frame(tiff_bytes({Directory::of(2, 1, 1, PHOTOMETRIC_PALETTE, "\x80")
                                          .with(TIFFTAG_COLORMAP, Tag::SHORT, palette)}))
            .pixels;
    };
    for (const double unit : {1, 256, 257}) {
        EXPECT_EQ(looked_up({unit, 2 * unit, 0, 255 * unit, 5 * unit, 6 * unit}),
                  (Pixels{2, 1, 3, TP_PIXEL_U8, {2, 255, 6, 1, 0, 5}}));
    }
    EXPECT_EQ(looked_up({1, 1000, 1, 1000, 1, 1000}), (Pixels{2, 1, 1, TP_PIXEL_U16, {1000, 1}}));
}

TEST_F(TiffSamples, ConvertsSubsampledYcbcrAndIgnoresItsOrientation)
{
    const Directory page =
        Directory::of(2, 2, 8, PHOTOMETRIC_YCBCR, bit_stream({100, 110, 120, 130, 128, 178}, 8))
            .with(TIFFTAG_SAMPLESPERPIXEL, Tag::SHORT, {3})
            .with(TIFFTAG_ORIENTATION, Tag::SHORT, {ORIENTATION_BOTRIGHT});
    const std::vector<float> rgb = {170, 64, 100, 180, 74, 110, 190, 84, 120, 200, 94, 130};
    EXPECT_THAT(read_frame(tiff_bytes({page})).pixels.samples,
                testing::Pointwise(testing::FloatNear(1), rgb));
    EXPECT_THAT(read_frame(tiff_bytes({page})).raw.warning, testing::HasSubstr("orientation"));
}

TEST_F(TiffSamples, CountsAndChoosesPagesPastThumbnails)
{
    const Directory thumbnail =
        one_pixel(9).with(TIFFTAG_SUBFILETYPE, Tag::LONG, {FILETYPE_REDUCEDIMAGE});
    const std::string stack = tiff_bytes({thumbnail, one_pixel(1), thumbnail, one_pixel(2)});
    int count = 0;
    ASSERT_OK(tp_count_pages(put("stack", stack).c_str(), &count, &error));
    EXPECT_EQ(count, 2);
    EXPECT_THAT(read_frame(stack).pixels.samples, ElementsAre(1));
    EXPECT_THAT(read_frame(stack, {nullptr, 1}).pixels.samples, ElementsAre(2));
    EXPECT_TRUE(frame_refused(stack, {nullptr, 2}, "page 2 was asked for, but the last is page 1"));
    EXPECT_TRUE(frame_refused(stack, {nullptr, -1}, "the page is -1"));

    ASSERT_OK(tp_count_pages(put("other", "P2 1 1 9 5\n").c_str(), &count, &error));
    EXPECT_EQ(count, 1);
    EXPECT_TRUE(frame_refused("P2 1 1 9 5\n", {nullptr, 1}, "only a TIFF has pages"));
}

TEST_F(TiffSamples, RefusesClaimsThatTheFileCannotBack)
{
    const Directory huge = Directory::of(16384, 16384, 32, PHOTOMETRIC_MINISBLACK, "data");
    EXPECT_TRUE(picture_refused(tiff_bytes({huge}), "pixels need 1073741824 or more"));
    EXPECT_TRUE(
        picture_refused(tiff_bytes({huge.with(TIFFTAG_COMPRESSION, Tag::SHORT, {COMPRESSION_LZW})}),
                        "the page claims 1073741824 bytes"));
    EXPECT_TRUE(picture_refused(tiff_bytes({one_pixel(1)
                                                .with(TIFFTAG_TILEWIDTH, Tag::LONG, {16384})
                                                .with(TIFFTAG_TILELENGTH, Tag::LONG, {16})}),
                                "tiles are 16384x16"));
    const std::string endless = tiff_bytes(std::vector(TP_MAX_PAGES + 1, one_pixel(1)));
    int count = 0;
    EXPECT_TRUE(refused(tp_count_pages(put("long", endless).c_str(), &count, &error), path("long"),
                        "more than the 65536 pages"));
}

} // namespace
