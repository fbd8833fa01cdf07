// The files here are put together from the PNG specification and zlib, without libpng.
#include <cstdint>
#include <set>

#include <omp.h>
#include <zlib.h>

#include "tests/io/fixture.h"

namespace
{

enum ColourType { GREY = 0, RGB = 2, PALETTE = 3, GREY_ALPHA = 4, RGBA = 6 };

std::string big_endian(uint32_t value)
{
    return {char(value >> 24), char(value >> 16), char(value >> 8), char(value)};
}

std::string chunk(const std::string &type, const std::string &data)
{
    const std::string body = type + data;
    return big_endian(data.size()) + body +
           big_endian(crc32_z(0, reinterpret_cast<const Bytef *>(body.data()), body.size()));
}

struct Pass {
    int left, top, step_x, step_y;
};

std::string scanlines(const Pixels &pixels, int depth, Pass pass)
{
    std::string lines;
    for (int y = pass.top; y < pixels.height && pass.left < pixels.width; y += pass.step_y) {
        lines += '\0';
        int bits = 0;
        for (int x = pass.left; x < pixels.width; x += pass.step_x) {
            for (int i = 0; i < pixels.channels * depth; i++, bits++) {
                const int sample =
                    int(pixels.samples[(y * pixels.width + x) * pixels.channels + i / depth]);
                lines.append(bits % 8 == 0, '\0');
                lines.back() =
                    char(lines.back() | (sample >> (depth - 1 - i % depth) & 1) << (7 - bits % 8));
            }
        }
    }
    return lines;
}

std::string png(const Pixels &pixels, ColourType type, int depth, bool interlaced = false,
                const std::string &chunks = "")
{
    const std::vector<Pass> adam7 = {{0, 0, 8, 8}, {4, 0, 8, 8}, {0, 4, 4, 8}, {2, 0, 4, 4},
                                     {0, 2, 2, 4}, {1, 0, 2, 2}, {0, 1, 1, 2}};
    std::string lines;
    for (const Pass pass : interlaced ? adam7 : std::vector<Pass>{{0, 0, 1, 1}}) {
        lines += pixels.samples.empty() ? "" : scanlines(pixels, depth, pass);
    }
    uLongf size = compressBound(lines.size());
    std::string packed(size, '\0');
    compress(reinterpret_cast<Bytef *>(packed.data()), &size,
             reinterpret_cast<const Bytef *>(lines.data()), lines.size());
    const std::string header = big_endian(pixels.width) + big_endian(pixels.height) +
                               std::string{char(depth), char(type), 0, 0, char(interlaced)};
    return "\x89PNG\r\n\x1a\n" + chunk("IHDR", header) + chunks +
           chunk("IDAT", packed.substr(0, size)) + chunk("IEND", "");
}

using Png = FileTest;

TEST_F(Png, KeepsValuesAsStoredAndDropsAlpha)
{
    const std::string gamma = chunk("gAMA", big_endian(35000));
    for (const auto &[type, channels] :
         {std::pair{GREY, 1}, {GREY_ALPHA, 2}, {RGB, 3}, {RGBA, 4}}) {
        for (const int depth : {8, 16}) {
            for (const bool interlaced : {false, true}) {
                const auto pixels = Pixels::random(
                    13, 11, channels, depth == 8 ? TP_PIXEL_U8 : TP_PIXEL_U16, (1 << depth) - 1);
                EXPECT_EQ(
                    read_picture(put("named.tif", png(pixels, type, depth, interlaced, gamma))),
                    pixels.first_channels(channels < 3 ? 1 : 3));
            }
        }
    }
}

TEST_F(Png, WidensLowBitDepthsToEightBits)
{
    for (const int depth : {1, 2, 4}) {
        auto pixels = Pixels::random(13, 11, 1, TP_PIXEL_U8, (1 << depth) - 1);
        const std::string file = put("low.png", png(pixels, GREY, depth, depth == 2));
        for (float &sample : pixels.samples) {
            sample *= 255.0F / float((1 << depth) - 1);
        }
        EXPECT_EQ(read_picture(file), pixels);
    }
}

TEST_F(Png, ExpandsAPaletteToRgbOrIfItIsGreyToMono)
{
    for (const int depth : {1, 2, 4, 8}) {
        for (const int channels : {1, 3}) {
            const auto colours = Pixels::random(1 << depth, 1, channels, TP_PIXEL_U8, 255);
            std::string palette;
            for (const char byte : colours.bytes()) {
                palette.append(3 / channels, byte);
            }
            const auto indices = Pixels::random(13, 11, 1, TP_PIXEL_U8, (1 << depth) - 1);
            Pixels expected{13, 11, channels, TP_PIXEL_U8, {}};
            for (const float index : indices.samples) {
                const auto colour = colours.samples.begin() + int(index) * channels;
                expected.samples.insert(expected.samples.end(), colour, colour + channels);
            }
            const std::string chunks =
                chunk("gAMA", big_endian(35000)) + chunk("PLTE", palette) + chunk("tRNS", "\x10");
            EXPECT_EQ(
                read_picture(put("palette.png", png(indices, PALETTE, depth, depth == 4, chunks))),
                expected);
        }
    }
}

TEST_F(Png, RefusesEveryTruncation)
{
    const std::string whole = png(Pixels::random(5, 4, 3, TP_PIXEL_U8, 255), RGB, 8);
    for (size_t size = 1; size < whole.size(); size++) {
        EXPECT_TRUE(picture_refused(whole.substr(0, size), "truncated")) << size;
    }
}

TEST_F(Png, RefusesEveryFlippedByte)
{
    const std::string whole = png(Pixels::random(5, 4, 3, TP_PIXEL_U8, 255), RGB, 8);
    // The last four bytes are the checksum of an empty chunk, which newer libpng does not mind.
    for (size_t at = 0; at < whole.size() - 4; at++) {
        std::string damaged = whole;
        damaged[at] ^= 1;
        EXPECT_TRUE(picture_refused(damaged, "")) << at;
    }
}

TEST_F(Png, RefusesAnAbsurdSize)
{
    EXPECT_TRUE(picture_refused(png({2000000000, 16385, 3, TP_PIXEL_U8, {}}, RGB, 8),
                                "2000000000x16385, expected 1 to 16384"));
}

TEST_F(Png, WritesWhatItReads)
{
    for (const int channels : {1, 3, 4}) {
        for (const tp_pixel_type type : {TP_PIXEL_U8, TP_PIXEL_U16}) {
            const auto wide =
                Pixels::random(40, 9, channels, type, type == TP_PIXEL_U8 ? 255 : 65535);
            const std::string bytes = wide.bytes();
            const tp_image image{bytes.data(), 37, 9, channels, type, bytes.size() / 9};
            ASSERT_OK(write([&](tp_folder *folder) {
                return tp_write_png(folder, "out.png", &image, &error);
            }));
            EXPECT_EQ(read_picture(path("out.png")),
                      Pixels::of(image).first_channels(channels == 1 ? 1 : 3));
            EXPECT_EQ(support::read_file(path("out.png"))[25], channels == 1   ? GREY
                                                               : channels == 3 ? RGB
                                                                               : RGBA);
        }
    }
}

// Noise is stored as it is, and few levels are compressed.
TEST_F(Png, JoinsManyStripsAlikeOnAnyNumberOfThreads)
{
    const int own_threads = omp_get_max_threads();
    for (const int most : {3, 65535}) {
        const auto pixels = Pixels::random(1001, 150, 3, TP_PIXEL_U16, most);
        const std::string bytes = pixels.bytes();
        const tp_image image{bytes.data(), 1001, 150, 3, TP_PIXEL_U16, 0};
        std::string files[2];
        for (const int i : {0, 1}) {
            omp_set_num_threads(1 + 2 * i);
            ASSERT_OK(write([&](tp_folder *folder) {
                return tp_write_png(folder, "out.png", &image, &error);
            }));
            files[i] = support::read_file(path("out.png"));
        }
        EXPECT_TRUE(files[0] == files[1]);
        EXPECT_TRUE(read_picture(path("out.png")) == pixels);
        EXPECT_EQ(files[0].size() < bytes.size() / 2, most == 3);
    }
    omp_set_num_threads(own_threads);
}

TEST_F(Png, WritesTheSameBytesWhereverTheHeapPutsItsEncoder)
{
    std::string bytes; // steps, which ISA-L alone deflates in another way at 1 address in 1000
    for (int i = 0; i < 64 * 48; i++) {
        bytes += static_cast<char>(i % 64 / 8 * 9 + i / 64);
    }
    const tp_image image{bytes.data(), 64, 48, 1, TP_PIXEL_U8, 0};
    std::vector<std::string> ballast(4000);
    std::set<std::string> files;
    for (std::string &held : ballast) {
        held.reserve(1 << 16);
        ASSERT_OK(write(
            [&](tp_folder *folder) { return tp_write_png(folder, "out.png", &image, &error); }));
        files.insert(support::read_file(path("out.png")));
    }
    EXPECT_EQ(files.size(), 1U);
}

TEST_F(Png, DoesNotWriteFloats)
{
    const float pixel = 1;
    const tp_image image{&pixel, 1, 1, 1, TP_PIXEL_F32, 0};
    EXPECT_TRUE(refused(
        write([&](tp_folder *folder) { return tp_write_png(folder, "out.png", &image, &error); }),
        path("out.png"), "8 or 16 bits"));
    EXPECT_THAT(listing(), testing::IsEmpty());
}

} // namespace
