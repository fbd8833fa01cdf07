#include <zlib.h>

#include "tests/io/frames.h"

namespace
{

using Picture = FileTest;

TEST_F(Picture, SaysWhyAFileIsNoPicture)
{
    EXPECT_TRUE(picture_refused("", "empty"));
    EXPECT_TRUE(picture_refused("RIFF1234WEBPVP8 ", "found a WebP file"));
    EXPECT_TRUE(picture_refused({"II*\0\x10\0\0\0CR\x02\0", 12}, "found a Canon raw file"));
    EXPECT_TRUE(picture_refused("hello", "expected a PNG, TIFF, JPEG, JP4, DNG, PNM or PFM"));
    tp_picture picture;
    EXPECT_TRUE(
        refused(tp_read_picture(path("no").c_str(), &picture, &error), path("no"), "No such file"));
    EXPECT_TRUE(refused(tp_read_picture(temp.path().c_str(), &picture, &error), temp.path(),
                        "found a folder"));
    EXPECT_EQ(tp_read_picture(path("no").c_str(), &picture, nullptr), TP_ERR_FILE);
}

TEST_F(Picture, RefusesASizeThatTheFileCannotHold)
{
    EXPECT_TRUE(picture_refused("P6 16384 16384 255\nrgb", "pixels need 805306368 or more"));
    EXPECT_TRUE(picture_refused("Pf 16384 16384 -1\ndata", "pixels need 1073741824 or more"));
    const std::string header("IHDR\0\0\x40\0\0\0\x40\0\x08\0\0\0\0", 17);
    const auto crc = uint32_t(crc32(0, reinterpret_cast<const Bytef *>(header.data()), 17));
    EXPECT_TRUE(picture_refused("\x89PNG\r\n\x1A\n" + bit_stream({13}, 32) + header +
                                    bit_stream({crc, 9}, 32) + "IDAT",
                                "pixels need 260111 or more"));
}

TEST_F(Picture, WritesNpyAsTheFormatDefinesIt)
{
    const auto values = Pixels::random(6, 1, 1, TP_PIXEL_F32, 1000);
    for (const auto &example :
         {std::pair{std::vector<size_t>{1, 2, 3}, "(1, 2, 3)"}, {{6}, "(6,)"}}) {
        const std::vector<size_t> &shape = example.first;
        ASSERT_OK(write([&](tp_folder *folder) {
            return tp_write_npy(folder, "a.npy", values.samples.data(), shape.data(),
                                int(shape.size()), &error);
        }));
        std::string header("\x93NUMPY\x01\x00\x76\x00", 10);
        header += std::string("{'descr': '<f4', 'fortran_order': False, 'shape': ") +
                  example.second + ", }";
        header.resize(127, ' ');
        EXPECT_EQ(support::read_file(path("a.npy")), header + "\n" + values.bytes());
    }
}

// In PngSuite an x starts the name of a damaged file, and the fourth letter marks interlacing.
TEST_F(Picture, ReadsPngSuite)
{
    SKIP_WITHOUT_DATA("data/formats/pngsuite");
    int twins = 0;
    for (const auto &entry :
         std::filesystem::directory_iterator(support::data_path("data/formats/pngsuite"))) {
        std::string name = entry.path().filename();
        if (entry.path().extension() != ".png" || name[0] == 'x') {
            continue;
        }
        const Pixels pixels = read_picture(entry.path());
        const auto twin = entry.path().parent_path() / name.replace(3, 1, "n");
        if (twin != entry.path() && std::filesystem::exists(twin)) {
            EXPECT_EQ(pixels, read_picture(twin)) << name;
            twins++;
        }
    }
    EXPECT_GT(twins, 0);
}

TEST_F(Picture, ReadsLibtiffsSamplesLikeTheirPnmTwins)
{
    SKIP_WITHOUT_DATA("data/formats/libtiff");
    for (const char *name : {"minisblack-1c-8b.pgm", "rgb-3c-8b.ppm", "rgb-3c-16b.ppm"}) {
        auto file = support::data_path("data/formats/libtiff") / name;
        const Pixels pnm = read_picture(file);
        EXPECT_EQ(read_picture(file.replace_extension(".tiff")), pnm) << name;
    }
}

} // namespace
