#include <algorithm>
#include <cmath>
#include <cstring>

#include <tiffio.h>

#include "tests/io/fixture.h"

namespace
{

struct Storage {
    bool tiled = false, planar = false;
    int compression = COMPRESSION_NONE;
    const char *mode = "w";
    std::function<void(TIFF *)> set_more_tags = [](TIFF *) {};
};

constexpr int block_side = 16;

void set_tags(TIFF *tiff, const Pixels &pixels, const Storage &storage)
{
    TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, pixels.width);
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, pixels.height);
    TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, pixels.channels);
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, 8 * int(tp_sample_bytes(pixels.type)));
    TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT,
                 pixels.type == TP_PIXEL_F32 ? SAMPLEFORMAT_IEEEFP : SAMPLEFORMAT_UINT);
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC,
                 pixels.channels < 3 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB);
    TIFFSetField(tiff, TIFFTAG_PLANARCONFIG,
                 storage.planar ? PLANARCONFIG_SEPARATE : PLANARCONFIG_CONTIG);
    TIFFSetField(tiff, TIFFTAG_COMPRESSION, storage.compression);
    TIFFSetField(tiff, storage.tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, block_side);
    if (storage.tiled) {
        TIFFSetField(tiff, TIFFTAG_TILEWIDTH, block_side);
    }
    storage.set_more_tags(tiff);
}

// The strip or tile at (left, top). A tile repeats the last pixel past the picture's edge.
Pixels cut_block(const Pixels &pixels, const Storage &storage, int left, int top, int plane)
{
    Pixels block{storage.tiled ? block_side : pixels.width,
                 storage.tiled ? block_side : std::min(block_side, pixels.height - top),
                 storage.planar ? 1 : pixels.channels,
                 pixels.type,
                 {}};
    for (int i = 0; i < block.width * block.height; i++) {
        const int x = std::min(left + i % block.width, pixels.width - 1);
        const int y = std::min(top + i / block.width, pixels.height - 1);
        const auto first =
            pixels.samples.begin() + (y * pixels.width + x) * pixels.channels + plane;
        block.samples.insert(block.samples.end(), first, first + block.channels);
    }
    return block;
}

class Tiff : public FileTest
{
protected:
    std::string make(const Pixels &pixels, const Storage &storage = {})
    {
        std::string file = put("made.tif", "");
        TIFF *tiff = TIFFOpen(file.c_str(), storage.mode);
        set_tags(tiff, pixels, storage);
        const auto write_block = storage.tiled ? TIFFWriteEncodedTile : TIFFWriteEncodedStrip;
        uint32_t index = 0;
        for (int plane = 0; plane < (storage.planar ? pixels.channels : 1); plane++) {
            for (int top = 0; top < pixels.height; top += block_side) {
                for (int left = 0; left < (storage.tiled ? pixels.width : 1); left += block_side) {
                    std::string bytes = cut_block(pixels, storage, left, top, plane).bytes();
                    EXPECT_GT(write_block(tiff, index++, bytes.data(), tmsize_t(bytes.size())), 0);
                }
            }
        }
        TIFFClose(tiff);
        return file;
    }

    std::string make_with_tag(const Pixels &pixels, int tag, int value)
    {
        Storage storage;
        storage.set_more_tags = [=](TIFF *tiff) { TIFFSetField(tiff, tag, value); };
        return make(pixels, storage);
    }

    tp_status write_pages(const std::vector<tp_tiff_page> &pages)
    {
        return write([&](tp_folder *folder) {
            return tp_write_tiff(folder, "out.tif", pages.data(), int(pages.size()), &error);
        });
    }
};

TEST_F(Tiff, ReadsEveryLayout)
{
    std::mt19937 random(1);
    const int compressions[] = {COMPRESSION_NONE, COMPRESSION_LZW, COMPRESSION_ADOBE_DEFLATE,
                                COMPRESSION_PACKBITS};
    const char *const modes[] = {"wl", "wb", "wl8", "wb8"};
    for (const tp_pixel_type type : {TP_PIXEL_U8, TP_PIXEL_U16, TP_PIXEL_F32}) {
        for (int channels = 1; channels <= 4; channels++) {
            for (int layout = 0; layout < 4; layout++) {
                const auto pixels =
                    Pixels::random(37, 35, channels, type, type == TP_PIXEL_U8 ? 255 : 65535);
                const Storage storage{layout % 2 == 1, layout / 2 == 1, compressions[random() % 4],
                                      modes[random() % 4]};
                EXPECT_EQ(read_picture(make(pixels, storage)),
                          pixels.first_channels(channels < 3 ? 1 : 3))
                    << "layout " << layout;
            }
        }
    }
}

TEST_F(Tiff, TurnsMinIsWhiteOver)
{
    EXPECT_THAT(read_picture(make_with_tag({2, 1, 1, TP_PIXEL_U16, {0, 1000}}, TIFFTAG_PHOTOMETRIC,
                                           PHOTOMETRIC_MINISWHITE))
                    .samples,
                testing::ElementsAre(65535, 64535));
}

TEST_F(Tiff, TakesUntypedSamplesAsUnsigned)
{
    const auto pixels = Pixels::random(4, 4, 1, TP_PIXEL_U8, 255);
    EXPECT_EQ(read_picture(make_with_tag(pixels, TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_VOID)), pixels);
}

TEST_F(Tiff, DecodesJpegToRgb)
{
    Pixels flat{20, 20, 3, TP_PIXEL_U8, {}};
    for (int i = 0; i < 20 * 20; i++) {
        flat.samples.insert(flat.samples.end(), {200, 100, 30});
    }
    const Storage storage{false, false, COMPRESSION_JPEG, "w", [](TIFF *tiff) {
                              TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_YCBCR);
                              TIFFSetField(tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
                          }};
    EXPECT_THAT(read_picture(make(flat, storage)).samples,
                testing::Pointwise(testing::FloatNear(2), flat.samples));
}

TEST_F(Tiff, NamesWhatItDoesNotRead)
{
    const auto with_tag = [&](int channels, int tag, int value) {
        return support::read_file(
            make_with_tag(Pixels::random(4, 4, channels, TP_PIXEL_U16, 9), tag, value));
    };
    EXPECT_TRUE(
        picture_refused(with_tag(1, TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_COMPLEXINT), "complex"));
    EXPECT_TRUE(picture_refused(with_tag(1, TIFFTAG_BITSPERSAMPLE, 48), "48-bit samples"));
    EXPECT_TRUE(picture_refused(with_tag(4, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_SEPARATED), "CMYK"));
    EXPECT_TRUE(picture_refused(with_tag(3, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK),
                                "3 samples a pixel"));
    EXPECT_TRUE(
        picture_refused(with_tag(3, TIFFTAG_SUBFILETYPE, FILETYPE_REDUCEDIMAGE), "thumbnail"));
    EXPECT_TRUE(
        picture_refused(with_tag(1, TIFFTAG_IMAGEWIDTH, 100000), "100000x4, expected 1 to 16384"));
}

TEST_F(Tiff, RefusesStripsThatWereNeverWritten)
{
    EXPECT_TRUE(
        picture_refused(support::read_file(make_with_tag(Pixels::random(4, 16, 1, TP_PIXEL_U8, 9),
                                                         TIFFTAG_IMAGELENGTH, 32)),
                        "missing"));
}

// Cameras put the tags first, so that a cut takes only pixels.
TEST_F(Tiff, RefusesEveryTruncation)
{
    const std::vector<std::pair<uint16_t, uint16_t>> tags = {
        {TIFFTAG_IMAGEWIDTH, 3},  {TIFFTAG_IMAGELENGTH, 2},   {TIFFTAG_BITSPERSAMPLE, 8},
        {TIFFTAG_PHOTOMETRIC, 1}, {TIFFTAG_STRIPOFFSETS, 86}, {TIFFTAG_STRIPBYTECOUNTS, 6}};
    std::vector<uint16_t> words = {0x4949, 42, 8, 0, 6};
    for (const auto &[tag, value] : tags) {
        words.insert(words.end(), {tag, TIFF_SHORT, 1, 0, value, 0});
    }
    words.insert(words.end(), {0, 0, 0x0201, 0x0403, 0x0605});
    const std::string whole(reinterpret_cast<const char *>(words.data()), 2 * words.size());
    EXPECT_EQ(read_picture(put("whole", whole)),
              (Pixels{3, 2, 1, TP_PIXEL_U8, {1, 2, 3, 4, 5, 6}}));
    for (size_t size = 1; size < whole.size(); size++) {
        EXPECT_TRUE(picture_refused(whole.substr(0, size), "truncated")) << size;
    }
}

TEST_F(Tiff, SurvivesRandomDamage)
{
    std::mt19937 random(2);
    int refusals = 0;
    for (const bool tiled : {false, true}) {
        const std::string whole = support::read_file(
            make(Pixels::random(17, 17, 3, TP_PIXEL_U8, 1), {tiled, tiled, COMPRESSION_LZW}));
        for (int trial = 0; trial < 300; trial++) {
            std::string damaged = whole;
            damaged[whole.size() - 1 - random() % 250] = char(random());
            tp_picture picture;
            const tp_status status = tp_read_picture(put("bad", damaged).c_str(), &picture, &error);
            EXPECT_TRUE(status == TP_OK || refused(status, path("bad"), ""));
            refusals += status != TP_OK;
            tp_picture_free(&picture);
        }
    }
    EXPECT_GT(refusals, 0);
}

TEST_F(Tiff, WritesInterleavedAndPlanarPixelsAlike)
{
    for (const tp_pixel_type type : {TP_PIXEL_U8, TP_PIXEL_U16, TP_PIXEL_F32}) {
        for (const int channels : {1, 3}) {
            const auto pixels = Pixels::random(301, 150, channels, type, 255);
            Pixels planes = pixels;
            for (size_t i = 0; i < pixels.samples.size(); i++) {
                planes.samples[i % channels * 301 * 150 + i / channels] = pixels.samples[i];
            }
            std::set<std::string> files;
            for (const bool planar : {false, true}) {
                const std::string bytes = (planar ? planes : pixels).bytes();
                ASSERT_OK(
                    write_pages({{{bytes.data(), 301, 150, channels, type, 0}, planar, nullptr}}));
                files.insert(support::read_file(path("out.tif")));
            }
            EXPECT_EQ(files.size(), 1);
            EXPECT_EQ(read_picture(path("out.tif")), pixels);
        }
    }
}

TEST_F(Tiff, FindsAFloatPageByName)
{
    const float disparity[] = {1.5F, NAN};
    const uint16_t counts[] = {1, 2, 60000};
    ASSERT_OK(write_pages({{{disparity, 2, 1, 1, TP_PIXEL_F32, 0}, false, "disparity"},
                           {{counts, 1, 3, 1, TP_PIXEL_U16, 0}, false, "counts"},
                           {{counts, 1, 1, 3, TP_PIXEL_U16, 0}, false, "colour"}}));
    const std::string file = path("out.tif");
    tp_picture page;
    ASSERT_OK(tp_read_float_page(file.c_str(), nullptr, &page, &error));
    EXPECT_THAT(Pixels::of(page.image).samples, testing::ElementsAre(1.5F, testing::IsNan()));
    tp_picture_free(&page);
    ASSERT_OK(tp_read_float_page(file.c_str(), "counts", &page, &error));
    EXPECT_EQ(Pixels::of(page.image), (Pixels{1, 3, 1, TP_PIXEL_F32, {1, 2, 60000}}));
    tp_picture_free(&page);
    EXPECT_TRUE(
        refused(tp_read_float_page(file.c_str(), "colour", &page, &error), file, "found RGB"));
    EXPECT_TRUE(refused(tp_read_float_page(file.c_str(), "depth", &page, &error), file,
                        "no page is named \"depth\""));
}

TEST_F(Tiff, NarrowsDoubles)
{
    const std::string file = path("doubles.tif");
    TIFF *tiff = TIFFOpen(file.c_str(), "w");
    set_tags(tiff, {2, 1, 1, TP_PIXEL_F32, {}}, {});
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, 64);
    double values[] = {0.1, -7};
    TIFFWriteEncodedStrip(tiff, 0, values, sizeof values);
    TIFFClose(tiff);
    EXPECT_EQ(read_picture(file), (Pixels{2, 1, 1, TP_PIXEL_F32, {0.1F, -7}}));
}

} // namespace
