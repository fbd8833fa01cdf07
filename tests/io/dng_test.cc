#include <tiff.h>

#include "tests/io/frames.h"

namespace
{

using testing::Each;
using testing::ElementsAre;
using testing::FloatNear;
using testing::Pointwise;

constexpr int linear_raw = 34892;

Directory as_dng(const Directory &directory)
{
    return directory.with(TIFFTAG_DNGVERSION, Tag::BYTE, {1, 4, 0, 0});
}

Directory thumbnail()
{
    return Directory::of(1, 1, 8, PHOTOMETRIC_MINISBLACK, "t")
        .with(TIFFTAG_SUBFILETYPE, Tag::LONG, {FILETYPE_REDUCEDIMAGE});
}

// GRBG, 4 pixels wide.
Directory mosaic(const std::vector<int64_t> &samples = std::vector<int64_t>(8, 100), int bits = 12)
{
    return Directory::of(4, int(samples.size()) / 4, bits, PHOTOMETRIC_CFA,
                         bit_stream(samples, bits))
        .with(TIFFTAG_CFAREPEATPATTERNDIM, Tag::SHORT, {2, 2})
        .with(TIFFTAG_CFAPATTERN, Tag::BYTE, {1, 0, 2, 1});
}

std::vector<float> matrix_of(const tp_raw_info &raw)
{
    std::vector<float> entries;
    for (const auto &row : raw.srgb_from_camera) {
        entries.insert(entries.end(), row, row + 3);
    }
    return entries;
}

// sRGB's own matrix from XYZ, with the red row scaled.
std::vector<double> srgb_camera(double red)
{
    return {3.2406 * red, -1.5372 * red, -0.4986 * red, -0.9689, 1.8758,
            0.0415,       0.0557,        -0.2040,       1.0570};
}

class Dng : public FrameTest
{
protected:
    Frame read(const Directory &directory)
    {
        return read_frame(tiff_bytes({as_dng(directory)}));
    }

    testing::AssertionResult dng_refused(const Directory &directory, const std::string &cause)
    {
        return picture_refused(tiff_bytes({as_dng(directory)}), cause);
    }
};

TEST_F(Dng, FindsTheRawImageWhereverItIs)
{
    const Directory raw = mosaic({1, 2, 3, 4, 5, 6, 7, 4095});
    const Directory first =
        as_dng(thumbnail()).with(TIFFTAG_ASSHOTNEUTRAL, Tag::RATIONAL, {0.25, 0.5, 0.4});
    for (const bool nested : {false, true}) {
        const std::string file = tiff_bytes({first, thumbnail(), raw}, nested);
        const Frame frame = read_frame(file);
        EXPECT_EQ(frame.pixels, (Pixels{4, 2, 1, TP_PIXEL_U16, {1, 2, 3, 4, 5, 6, 7, 4095}}));
        EXPECT_EQ(frame.raw.mosaic, TP_SENSOR_GRBG);
        EXPECT_EQ(frame.raw.white, 4095);
        EXPECT_THAT(frame.raw.white_balance, ElementsAre(2, 1, 1.25));
        EXPECT_THAT(matrix_of(frame.raw), Each(0));
        int count = 0;
        ASSERT_OK(tp_count_pages(path("frame").c_str(), &count, &error));
        EXPECT_EQ(count, 1);
    }
    EXPECT_EQ(read_frame(tiff_bytes({raw})).raw.mosaic, TP_SENSOR_GRBG);
    EXPECT_TRUE(dng_refused(thumbnail(), "no raw image"));
    EXPECT_TRUE(picture_refused(tiff_bytes(std::vector(70, first), true), "first 64 directories"));
}

TEST_F(Dng, ReadsAPageOfAStackOfMosaics)
{
    const Directory page = mosaic().with(TIFFTAG_SUBFILETYPE, Tag::LONG, {FILETYPE_PAGE});
    const std::string stack =
        tiff_bytes({page, page.with(TIFFTAG_CFAPATTERN, Tag::BYTE, {2, 1, 1, 0})});
    EXPECT_EQ(read_frame(stack, {nullptr, 1}).raw.mosaic, TP_SENSOR_BGGR);
}

TEST_F(Dng, StartsItsPatternsAtTheActiveArea)
{
    const Frame frame = read(mosaic({0, 0, 0, 0, 0, 51, 52, 0, 0, 53, 54, 0})
                                 .with(TIFFTAG_ACTIVEAREA, Tag::SHORT, {1, 1, 3, 3})
                                 .with(TIFFTAG_BLACKLEVELREPEATDIM, Tag::SHORT, {2, 2})
                                 .with(TIFFTAG_BLACKLEVEL, Tag::RATIONAL, {20, 10.5, 30, 20})
                                 .with(TIFFTAG_WHITELEVEL, Tag::SHORT, {4000}));
    EXPECT_EQ(frame.pixels, (Pixels{2, 2, 1, TP_PIXEL_U16, {51, 52, 53, 54}}));
    EXPECT_EQ(frame.raw.mosaic, TP_SENSOR_GRBG);
    EXPECT_THAT(frame.raw.black, ElementsAre(10.5, 20, 30));
    EXPECT_EQ(frame.raw.white, 4000);
}

TEST_F(Dng, EvensOutABlackLevelThatVaries)
{
    // Every pixel is 100 above its own black level, but for a saturated one.
    const Frame frame = read(mosaic({120, 111, 122, 113, 126, 120, 128, 4095})
                                 .with(TIFFTAG_BLACKLEVELREPEATDIM, Tag::SHORT, {2, 2})
                                 .with(TIFFTAG_BLACKLEVEL, Tag::SHORT, {20, 10, 30, 23})
                                 .with(TIFFTAG_BLACKLEVELDELTAH, Tag::SRATIONAL, {0, 1, 2, 3})
                                 .with(TIFFTAG_BLACKLEVELDELTAV, Tag::SRATIONAL, {0, -4}));
    const float red = frame.raw.black[0] + 100, green = frame.raw.black[1] + 100;
    const float blue = frame.raw.black[2] + 100;
    EXPECT_THAT(frame.raw.black, ElementsAre(9.5, 21, 29.5));
    EXPECT_THAT(frame.pixels.samples, ElementsAre(green, red, green, red, blue, green, blue, 4095));
}

TEST_F(Dng, AppliesTheLinearisationTable)
{
    const Frame frame = read(mosaic({0, 1, 2, 3, 255, 2, 1, 0}, 8)
                                 .with(TIFFTAG_LINEARIZATIONTABLE, Tag::SHORT, {7, 300, 9000})
                                 .with(TIFFTAG_BLACKLEVEL, Tag::SHORT, {7})
                                 .with(TIFFTAG_WHITELEVEL, Tag::SHORT, {9000}));
    EXPECT_EQ(frame.pixels,
              (Pixels{4, 2, 1, TP_PIXEL_U16, {7, 300, 9000, 9000, 9000, 9000, 300, 7}}));
    EXPECT_THAT(frame.raw.black, Each(7));
}

TEST_F(Dng, ReadsLinearColourAndMono)
{
    const std::string samples = bit_stream({100, 200, 300}, 16);
    const Frame colour = read(Directory::of(1, 1, 16, linear_raw, samples)
                                  .with(TIFFTAG_SAMPLESPERPIXEL, Tag::SHORT, {3})
                                  .with(TIFFTAG_BLACKLEVEL, Tag::SHORT, {1, 2, 3})
                                  .with(TIFFTAG_WHITELEVEL, Tag::SHORT, {900, 800, 700}));
    EXPECT_EQ(colour.pixels, (Pixels{1, 1, 3, TP_PIXEL_U16, {100, 200, 300}}));
    EXPECT_THAT(colour.raw.black, ElementsAre(1, 2, 3));
    EXPECT_EQ(colour.raw.white, 700);
    const Frame mono = read(Directory::of(1, 1, 16, linear_raw, bit_stream({0x3800}, 16))
                                .with(TIFFTAG_SAMPLEFORMAT, Tag::SHORT, {SAMPLEFORMAT_IEEEFP}));
    EXPECT_EQ(mono.pixels, (Pixels{1, 1, 1, TP_PIXEL_F32, {0.5}}));
    EXPECT_EQ(mono.raw.mosaic, TP_SENSOR_MONO);
    EXPECT_EQ(mono.raw.white, 1);
}

TEST_F(Dng, UndoesTheCamerasColourMixing)
{
    // The camera's red is half of sRGB's red and half of its green, at a gain of 0.5.
    std::vector<double> response = srgb_camera(0.25);
    for (int i = 0; i < 3; i++) {
        response[i] += 0.25 * response[3 + i];
    }
    const Frame frame = read(mosaic()
                                 .with(TIFFTAG_COLORMATRIX1, Tag::SRATIONAL, response)
                                 .with(TIFFTAG_ASSHOTNEUTRAL, Tag::RATIONAL, {0.5, 1, 1}));
    EXPECT_THAT(matrix_of(frame.raw), Pointwise(FloatNear(1e-3), {2, -1, 0, 0, 1, 0, 0, 0, 1}));
}

TEST_F(Dng, BlendsItsTwoMatricesByTheWhitesTemperature)
{
    const Directory shot = mosaic().with(TIFFTAG_ASSHOTWHITEXY, Tag::RATIONAL, {0.3457, 0.3585});
    const Frame plain = read(shot.with(TIFFTAG_COLORMATRIX1, Tag::SRATIONAL, srgb_camera(1)));
    const Frame blend = read(shot.with(TIFFTAG_COLORMATRIX1, Tag::SRATIONAL, srgb_camera(2))
                                 .with(TIFFTAG_COLORMATRIX2, Tag::SRATIONAL, srgb_camera(1))
                                 .with(TIFFTAG_CALIBRATIONILLUMINANT1, Tag::SHORT, {17})
                                 .with(TIFFTAG_CALIBRATIONILLUMINANT2, Tag::SHORT, {21}));
    // D50 is (1.176, 0.976, 0.722) in linear sRGB, and 0.235 of the way from D65 to A in 1/K.
    EXPECT_THAT(plain.raw.white_balance, Pointwise(FloatNear(2e-3), {0.830, 1.0, 1.352}));
    EXPECT_NEAR(plain.raw.white_balance[0] / blend.raw.white_balance[0], 1.235, 2e-3);
}

TEST_F(Dng, WarnsOfWhatItLeavesOut)
{
    EXPECT_EQ(read(mosaic()).raw.warning, nullptr);
    EXPECT_THAT(read(mosaic().with(51009, Tag::BYTE, {0, 0, 0, 1, 0, 0, 0, 9})).raw.warning,
                testing::HasSubstr("opcodes"));
    const Frame frame = read(mosaic()
                                 .with(TIFFTAG_COLORMATRIX1, Tag::SRATIONAL, std::vector(9, 0.0))
                                 .with(TIFFTAG_ASSHOTNEUTRAL, Tag::RATIONAL, {0, 1, 1}));
    EXPECT_THAT(frame.raw.warning, testing::HasSubstr("is ignored"));
    EXPECT_THAT(frame.raw.white_balance, Each(0));
    EXPECT_THAT(matrix_of(frame.raw), Each(0));
}

TEST_F(Dng, NamesWhatItDoesNotRead)
{
    const std::tuple<int, Tag, const char *> faults[] = {
        {TIFFTAG_COMPRESSION, {Tag::SHORT, {COMPRESSION_JPEG}}, "compressed by lossless JPEG"},
        {TIFFTAG_COMPRESSION, {Tag::SHORT, {52546}}, "compressed by JPEG XL"},
        {TIFFTAG_CFAREPEATPATTERNDIM, {Tag::SHORT, {6, 6}}, "6x6 mosaic"},
        {TIFFTAG_CFALAYOUT, {Tag::SHORT, {2}}, "staggered"},
        {TIFFTAG_CFAPLANECOLOR, {Tag::BYTE, {3, 4, 5}}, "mosaic MCYM"},
        {TIFFTAG_CFAPATTERN, {Tag::BYTE, {0, 1, 2, 1}}, "mosaic RGBG"},
        {TIFFTAG_ACTIVEAREA, {Tag::LONG, {0, 0, 3, 4}}, "rows 0 to 3, expected it inside 4x2"},
        {TIFFTAG_BLACKLEVEL, {Tag::SHORT, {1, 2}}, "BlackLevel has 2 entries, expected 1"},
        {TIFFTAG_BLACKLEVEL, {Tag::SHORT, {5000}}, "white level is 4095"},
        {TIFFTAG_BLACKLEVELREPEATDIM, {Tag::SHORT, {0, 2}}, "repeats every 2x0"},
        {50975, {Tag::SHORT, {2}}, "interleaved"},
    };
    for (const auto &[code, tag, cause] : faults) {
        EXPECT_TRUE(dng_refused(mosaic().with(code, tag.type, tag.values), cause));
    }
}

TEST_F(Dng, ReadsACanonsFrame)
{
    const std::string name = "data/bayer/colorchart_dng/colorchart.dng";
    SKIP_WITHOUT_DATA(name);
    const Frame frame = read_frame(support::read_file(support::data_path(name)));
    EXPECT_THAT((std::vector{frame.pixels.width, frame.pixels.height}), ElementsAre(1734, 1156));
    EXPECT_EQ(frame.raw.mosaic, TP_SENSOR_RGGB);
    EXPECT_THAT(frame.raw.black, Each(2056));
    EXPECT_EQ(frame.raw.white, 15000);
    EXPECT_THAT(frame.raw.white_balance, Pointwise(FloatNear(1e-3), {2.477, 1.0, 1.694}));
}

} // namespace
