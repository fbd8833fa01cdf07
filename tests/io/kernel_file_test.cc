#include <cmath>
#include <cstring>

#include <tiffio.h>

#include "tests/io/fixture.h"
#include "tests/support/compare.h"

namespace
{

struct Grid {
    Grid(int columns, int rows, int colours, int side)
        : taps(Pixels::random(columns * rows, side * side, colours, TP_PIXEL_F32, 1000).samples),
          offsets(Pixels::random(columns * rows, 6, colours, TP_PIXEL_F32, 1000).samples),
          view{columns,
               rows,
               16,
               colours,
               side,
               taps.data(),
               reinterpret_cast<const tp_kernel_offset *>(offsets.data())}
    {
    }

    std::vector<float> taps, offsets;
    tp_kernel_taps view;
};

class KernelFile : public FileTest
{
protected:
    void TearDown() override
    {
        tp_kernels_free(&kernels);
        FileTest::TearDown();
    }

    tp_status write_grid(const tp_kernel_taps &taps)
    {
        return write(
            [&](tp_folder *folder) { return tp_write_kernels(folder, "k.tif", &taps, &error); });
    }

    tp_status read(const std::string &from, tp_sensor sensor, int width = 48, int height = 32)
    {
        const tp_rig rig{width, height, sensor, 1, {}, {}, 0, 0};
        tp_kernels_free(&kernels);
        return tp_read_kernels(from.c_str(), &rig, &kernels, &error);
    }

    // Reads a copy of the mono file with some bytes replaced.
    testing::AssertionResult edit_refused(const std::string &from, const std::string &to,
                                          const std::string &cause)
    {
        std::string bytes = support::read_file(file);
        const std::string edited =
            put("edited.tif", bytes.replace(bytes.find(from), from.size(), to));
        return refused(read(edited, TP_SENSOR_MONO), edited, cause);
    }

    const std::string file = path("k.tif");
    tp_kernels kernels{};
};

TEST_F(KernelFile, ReadsBackTheSpectraOfItsTaps)
{
    for (const auto &[colours, side] : {std::pair{1, 1}, {1, 15}, {3, 5}}) {
        const Grid grid(4, 3, colours, side);
        ASSERT_OK(write_grid(grid.view));
        ASSERT_OK(read(file, colours == 1 ? TP_SENSOR_MONO : TP_SENSOR_RGGB));
        EXPECT_THAT(
            (std::vector<float>{float(kernels.columns), float(kernels.rows), kernels.pitch_px}),
            testing::ElementsAre(4, 3, 16));
        std::vector<float> expected(size_t(12) * colours * TP_TILE_FLOATS);
        for (int i = 0; i < 12 * colours; i++) {
            ASSERT_OK(tp_kernel_spectrum(&grid.taps[i * side * side], side,
                                         &expected[i * TP_TILE_FLOATS], &error));
        }
        EXPECT_EQ(std::vector(kernels.spectra, kernels.spectra + expected.size()), expected);
        const auto *offsets = reinterpret_cast<const float *>(kernels.offsets);
        EXPECT_EQ(std::vector(offsets, offsets + grid.offsets.size()), grid.offsets);
    }
}

TEST_F(KernelFile, HasTheDocumentedLayout)
{
    const Grid grid(4, 3, 3, 5);
    ASSERT_OK(write_grid(grid.view));
    const int column = 2, row = 1, colour = 2, kernel = (row * 4 + column) * 3 + colour;
    const Pixels mosaic = read_picture(file);
    ASSERT_EQ(mosaic.samples.size(), 20 * 15 * 3);
    for (int tap = 0; tap < 25; tap++) {
        const int x = column * 5 + tap % 5, y = row * 5 + tap / 5;
        EXPECT_EQ(mosaic.samples[(y * 20 + x) * 3 + colour], grid.taps[kernel * 25 + tap]);
    }
    TIFF *tiff = TIFFOpen(file.c_str(), "r");
    const char *description = nullptr;
    TIFFGetField(tiff, TIFFTAG_IMAGEDESCRIPTION, &description);
    EXPECT_STREQ(
        description,
        R"({"format": "tileproc-kernels", "version": 1, "columns": 4, "rows": 3, "side": 5, "pitch_px": 16})");
    float maps[3][6][4][3] = {};
    TIFFReadDirectory(tiff);
    EXPECT_EQ(TIFFReadEncodedStrip(tiff, 0, maps, sizeof maps), sizeof maps);
    TIFFClose(tiff);
    for (int field = 0; field < 6; field++) {
        EXPECT_EQ(maps[row][field][column][colour], grid.offsets[kernel * 6 + field]);
    }
}

TEST_F(KernelFile, OneTapIsAFlatSpectrumForAnyFrame)
{
    const float one = 1, half = 0.5;
    ASSERT_OK(write_grid({1, 1, 16, 1, 1, &one, nullptr}));
    ASSERT_OK(read(file, TP_SENSOR_MONO, 5000, 4000));
    EXPECT_EQ(kernels.spectra, nullptr); // since it changes nothing
    ASSERT_OK(write_grid({1, 1, 16, 1, 1, &half, nullptr}));
    ASSERT_OK(read(file, TP_SENSOR_MONO, 5000, 4000));
    std::vector<float> flat(64, half);
    flat.resize(TP_TILE_FLOATS);
    EXPECT_LE(
        support::relative_l2(std::vector(kernels.spectra, kernels.spectra + TP_TILE_FLOATS), flat),
        1e-6);
    EXPECT_EQ(kernels.offsets[0].x, 0);
}

TEST_F(KernelFile, RefusesFarMoreNodesThanTheFrameCanUse)
{
    ASSERT_OK(write_grid(Grid(300, 300, 1, 1).view));
    EXPECT_TRUE(refused(read(file, TP_SENSOR_MONO), file, "300x300 nodes, expected at most 65536"));
    EXPECT_EQ(read(file, TP_SENSOR_MONO, 1200, 1200), TP_OK);
}

TEST_F(KernelFile, MustSuitTheRig)
{
    ASSERT_OK(write_grid(Grid(4, 3, 1, 3).view));
    EXPECT_TRUE(refused(read(file, TP_SENSOR_GRBG), file,
                        "the taps are mono, but the sensor has three colours"));
    EXPECT_TRUE(refused(read(file, TP_SENSOR_MONO, 49, 32), file,
                        "4x3 nodes, 16 px apart, do not cover the 49x32 frame, which needs 5x3"));
    EXPECT_TRUE(refused(read(file, TP_SENSOR_MONO, 48, 33), file, "needs 4x4"));
}

TEST_F(KernelFile, NamesWhatIsWrongInIt)
{
    Grid grid(4, 3, 1, 3);
    grid.taps[6 * 9 + 1] = 0.123F;
    grid.offsets[11 * 6 + 5] = 0.456F;
    ASSERT_OK(write_grid(grid.view));
    const auto bytes = [](float value) { return Pixels{1, 1, 1, TP_PIXEL_F32, {value}}.bytes(); };
    EXPECT_TRUE(edit_refused(bytes(0.123F), bytes(NAN), "the taps of node (2, 1) hold NaN"));
    EXPECT_TRUE(edit_refused(bytes(0.456F), bytes(INFINITY),
                             "the offsets of node (3, 2) hold NaN or infinity"));
    EXPECT_TRUE(
        edit_refused("\"rows\": 3", "\"rows\": 4", "the page of taps is 12x9, expected 12x12"));
    EXPECT_TRUE(edit_refused("\"version\": 1", "\"version\": 2", "needs a newer tileproc"));
    EXPECT_TRUE(edit_refused("tileproc-kernels", "a holiday photo.", "not a kernel file"));
}

TEST_F(KernelFile, RefusesEveryTruncationThatLosesData)
{
    ASSERT_OK(write_grid(Grid(1, 1, 1, 3).view));
    const std::string whole = support::read_file(file);
    const size_t last_page_name = whole.rfind("offsets");
    ASSERT_NE(last_page_name, std::string::npos);
    for (size_t size = 0; size < last_page_name - sizeof(uint32_t); size++) {
        EXPECT_TRUE(refused(read(put("cut.tif", whole.substr(0, size)), TP_SENSOR_MONO),
                            path("cut.tif"), ""))
            << size;
    }
}

TEST_F(KernelFile, DoesNotWriteBadTaps)
{
    EXPECT_TRUE(
        refused(write_grid(Grid(1, 1, 1, 4).view), file, "4 taps a side, expected an odd 1 to 15"));
    EXPECT_TRUE(refused(write_grid(Grid(1, 1, 2, 3).view), file, "2 colours"));
    EXPECT_THAT(listing(), testing::IsEmpty());
}

TEST_F(KernelFile, IsFoundFromTheRigsFolder)
{
    const Grid grid(4, 3, 1, 3);
    ASSERT_OK(write_grid(grid.view));
    tp_rig_file written{};
    written.rig.width = 48;
    written.rig.height = 32;
    written.rig.camera_count = 2;
    written.kernel_paths[1] = "k.tif";
    ASSERT_OK(write(
        [&](tp_folder *folder) { return tp_write_rig(folder, "rig.json", &written, &error); }));
    tp_rig_file rig;
    ASSERT_OK(tp_read_rig(path("rig.json").c_str(), &rig, &error));
    ASSERT_OK(tp_rig_file_complete(&rig, nullptr, TP_SENSOR_MONO, true, &error));
    EXPECT_EQ(rig.kernel_paths[1], file);
    EXPECT_EQ(rig.rig.cameras[0].kernels.offsets, nullptr);
    EXPECT_EQ(rig.rig.cameras[1].kernels.offsets[1].y, grid.offsets[7]);
    tp_rig_file_free(&rig);
    std::filesystem::remove(file);
    ASSERT_OK(tp_read_rig(path("rig.json").c_str(), &rig, &error));
    EXPECT_EQ(tp_rig_file_complete(&rig, nullptr, TP_SENSOR_MONO, false, &error), TP_OK);
    EXPECT_TRUE(refused(tp_rig_file_complete(&rig, nullptr, TP_SENSOR_MONO, true, &error), file,
                        "No such file"));
    tp_rig_file_free(&rig);
}

} // namespace
