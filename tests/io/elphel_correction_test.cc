// Elphel's flat fields, masks, thermal levels, residuals and kernels.
#include <cmath>
#include <filesystem>

#include "tests/io/elphel_fixture.h"

namespace
{

using namespace elphel;
using testing::ElementsAre;
using testing::FloatNear;
using testing::HasSubstr;
using testing::Pointwise;

// A frame of 64x48 has 6x5 nodes, 16 px apart.
constexpr int columns = 6, rows = 5;
constexpr size_t kernel_count = size_t{3} * columns * rows;

Properties small_sensor(int channel)
{
    Properties keys = sensor_keys(channel);
    keys["pixelCorrectionWidth"] = "64";
    keys["pixelCorrectionHeight"] = "48";
    keys["pixelCorrectionDecimation"] = "4";
    return keys;
}

// A slice of small_sensor(), from a function of the place of each cell's middle.
Floats slice(const std::function<double(double, double)> &value)
{
    Floats cells;
    for (int y = 2; y < 48; y += 4) {
        for (int x = 2; x < 64; x += 4) {
            cells.push_back(float(value(x, y)));
        }
    }
    return cells;
}

Floats even(double value)
{
    return slice([=](double, double) { return value; });
}

// Lopsided kernels that keep the level, in both conventions.
struct Kernels {
    Floats taps;             // ours: [node][red, green, blue][15][15]
    Floats spectra, records; // theirs: [node][red, blue, green][4][ky][kx], and [8] of each

    Kernels()
        : taps(Pixels::random(kernel_count, 225, 1, TP_PIXEL_F32, 100).samples),
          spectra(kernel_count * 256), records(kernel_count * 8)
    {
        for (size_t ours = 0; ours < kernel_count; ours++) {
            const size_t theirs = ours - ours % 3 + std::array{0, 2, 1}[ours % 3];
            for (int i = 0; i < 225; i++) {
                const int x = i % 15 - 7, y = i / 15 - 7;
                float &tap = taps[ours * 225 + i];
                tap = x == 0 && y == 0 ? 1 : (tap - 50) / 20000;
                add_tap(tap, x, y, &spectra[theirs * 256]);
            }
            for (int i = 0; i < 8; i++) {
                records[theirs * 8 + i] = float(ours) + float(i) / 8;
            }
        }
    }

    // Elphel's taps are ours before the window weakens them.
    static void add_tap(double tap, int x, int y, float *spectrum)
    {
        const double theirs = tap / std::cos(M_PI * x / 16) / std::cos(M_PI * y / 16);
        for (int bin = 0; bin < 256; bin++) {
            const int kx = bin % 8, ky = bin / 8 % 8, quadrant = bin / 64;
            const double across = M_PI * (2 * kx + 1) * x / 16, down = M_PI * (2 * ky + 1) * y / 16;
            spectrum[bin] += float(theirs * (quadrant % 2 ? std::sin(across) : std::cos(across)) *
                                   (quadrant / 2 ? std::sin(down) : std::cos(down)));
        }
    }

    std::vector<Floats> slices() const
    {
        std::vector<Floats> all(3, Floats(size_t{16} * 17 * columns * rows));
        for (size_t kernel = 0; kernel < kernel_count; kernel++) {
            const size_t node = kernel / 3, width = size_t{16} * columns;
            float *cell = &all[kernel % 3][node / columns * 17 * width + node % columns * 16];
            for (size_t y = 0; y < 16; y++) {
                for (size_t x = 0; x < 16; x++) {
                    cell[y * width + x] =
                        spectra[kernel * 256 + (y / 8 * 2 + x / 8) * 64 + x % 8 * 8 + y % 8];
                }
            }
            std::copy_n(&records[kernel * 8], 8, cell + 16 * width);
        }
        return all;
    }
};

class ElphelCorrection : public ImportTest
{
protected:
    void write_and_read()
    {
        ASSERT_OK(write([&](tp_folder *out) {
            return tp_write_rig_with_files(out, "rig.json", &file, &error);
        }));
        ASSERT_OK(read("rig.json"));
        ASSERT_OK(tp_rig_file_complete(&file, nullptr, TP_SENSOR_MONO, true, &error));
    }

    void expect_kernels(int camera, const Kernels &written)
    {
        const tp_kernels &found = rig.cameras[camera].kernels;
        ASSERT_THAT((std::array{found.columns, found.rows, int(found.pitch_px)}),
                    ElementsAre(columns, rows, 16));
        for (size_t i = 0; i < kernel_count; i++) {
            Floats expected(256);
            ASSERT_OK(tp_kernel_spectrum(&written.taps[i * 225], 15, expected.data(), &error));
            ASSERT_THAT(Floats(found.spectra + i * 256, found.spectra + (i + 1) * 256),
                        Pointwise(FloatNear(1e-4F), expected));
            const tp_kernel_offset &o = found.offsets[i];
            const auto n = float(i);
            ASSERT_THAT((Floats{o.x, o.y, o.dx_dx, o.dx_dy, o.dy_dx, o.dy_dy}),
                        ElementsAre(n, n + 0.125F, n + 0.5F, n + 0.625F, n + 0.75F, n + 0.875F));
        }
    }
};

TEST_F(ElphelCorrection, KeepsTheSlicesAndTheDefects)
{
    const auto residual_x = [](double x, double y) { return 0.3 + 0.01 * x - 0.02 * y; };
    const auto residual_y = [](double x, double y) { return -0.1 + 0.004 * x + 0.03 * y; };
    Properties keys = small_sensor(0);
    keys["defects"] = " 3:4:0.5 63:47:-1.0E2 ";
    keys["lineTime"] = "2.0E-5";
    put_sensor(keys, {slice(residual_x), slice(residual_y),
                      slice([](double x, double) { return x < 4 ? 0 : 0.4; }), even(0.7),
                      slice([](double x, double) { return 1 - x / 128; }), even(1.2)});
    ASSERT_OK(import());
    ASSERT_NO_FATAL_FAILURE(write_and_read());
    const tp_camera &camera = rig.cameras[0];
    EXPECT_EQ(camera.line_time_s, 2e-5);
    ASSERT_EQ(camera.conditioning.defect_count, 2);
    EXPECT_EQ(camera.conditioning.defects[1].x, 63);
    EXPECT_EQ(camera.conditioning.defects[1].y, 47);
    EXPECT_EQ(Pixels::of(camera.conditioning.mask).samples,
              slice([](double x, double) { return x < 4 ? 0 : 255; }));
    Floats flat = Pixels::of(camera.conditioning.flat).samples;
    EXPECT_EQ(flat.size(), 3 * 16 * 12);
    flat.resize(6);
    EXPECT_THAT(flat, ElementsAre(0.7F, 1 - 2 / 128.0F, 1.2F, 0.7F, 1 - 6 / 128.0F, 1.2F));

    // A tile is read where the lens really put it: at the model's place plus the residual.
    const tp_kernels &grid = camera.kernels;
    for (const auto &[x, y] : {Pixel{1, 2}, {30, 21}, {63, 47}}) {
        const int i = int(x / grid.pitch_px) + 1, j = int(y / grid.pitch_px) + 1;
        const double dx = x - (i - 0.5) * grid.pitch_px, dy = y - (j - 0.5) * grid.pitch_px;
        const tp_kernel_offset &o = grid.offsets[(j * grid.columns + i) * 3 + 2];
        EXPECT_NEAR(-(o.x + o.dx_dx * dx + o.dx_dy * dy), residual_x(x, y), 1e-5);
        EXPECT_NEAR(-(o.y + o.dy_dx * dx + o.dy_dy * dy), residual_y(x, y), 1e-5);
    }
}

TEST_F(ElphelCorrection, TakesThermalLevels)
{
    put_quad({{"pixelSize", "12"},
              {"pixelCorrectionWidth", "640"},
              {"pixelCorrectionHeight", "512"},
              {"px0", "320"},
              {"py0", "256"}});
    Properties entries = vector_keys("EYESIS_DCT_AUX.", std::vector<Sensor>(4));
    entries["EYESIS_DCT_AUX.lwir_offsets"] = "21000.0,21100.5, 20900,-3";
    entries["EYESIS_DCT_AUX.lwir_scales"] = "1.0,1.25,0.9,1";
    entries["EYESIS_DCT_AUX.lwir_scales2"] = "0,2.0E-5,0,0";
    entries["EYESIS_DCT_AUX.fine_corr_0_x_A"] = "0.1";
    put("a.corr-xml", corr_xml(entries));
    ASSERT_OK(import());
    EXPECT_EQ(rig.sensor, TP_SENSOR_MONO);
    EXPECT_EQ(rig.cameras[1].line_time_s, 27.778e-6);
    const tp_conditioning &levels = rig.cameras[1].conditioning;
    const double a = 22100.5 - levels.black[0];
    EXPECT_NEAR(levels.gain * (a + levels.curvature * a * a) + levels.offset, 1250 + 20, 1e-3);
    EXPECT_THAT(notes(), HasSubstr("fine_corr_*, are not used"));

    entries["EYESIS_DCT_AUX._line_time"] = "3.0E-5";
    put("a.corr-xml", corr_xml(entries));
    ASSERT_OK(import());
    EXPECT_EQ(rig.cameras[1].line_time_s, 3e-5);
    entries["EYESIS_DCT_AUX.lwir_scales"] = "1,0,1,25,0,9,1";
    put("a.corr-xml", corr_xml(entries));
    EXPECT_TRUE(import_refused("lwir_scales: found 7 numbers, expected 4"));
    entries["EYESIS_DCT_AUX.lwir_scales"] = "1,NaN,1,1";
    put("a.corr-xml", corr_xml(entries));
    EXPECT_TRUE(import_refused("lwir_scales: found 'NaN'"));
}

TEST_F(ElphelCorrection, ReadsKernelsFromAStack)
{
    const Kernels kernels;
    for (const int channel : {4, 5}) {
        put_sensor(small_sensor(channel), {even(0.25), even(0)});
    }
    put("clt-05.clt-tiff", stack(16 * columns, 17 * rows, kernels.slices(), {}));
    ASSERT_OK(import());
    expect_kernels(1, kernels); // whose offsets carry the residuals already
    EXPECT_EQ(rig.cameras[0].kernels.offsets[0].x, -0.25);
    EXPECT_THAT(notes(), HasSubstr("no kernels for sensor 4,"));
    EXPECT_THAT(notes(), testing::Not(testing::ContainsRegex("kernels (scale|reach)")));
    ASSERT_NO_FATAL_FAILURE(write_and_read());
    expect_kernels(1, kernels);

    std::vector<Floats> slices = kernels.slices();
    slices[2][8] += 1;
    put("clt-05.clt-tiff", stack(16 * columns, 17 * rows, slices, {}));
    ASSERT_OK(import());
    EXPECT_THAT(notes(), HasSubstr("kernels reach past 15x15 taps"));
    slices[2][16] = NAN;
    put("clt-05.clt-tiff", stack(16 * columns, 17 * rows, slices, {}));
    EXPECT_TRUE(import_refused("node (1, 0) holds NaN"));
    put("clt-05.clt-tiff", stack(16 * columns, 17 * rows, {slices[0]}, {}));
    EXPECT_TRUE(import_refused("found fewer slices, expected 3"));
    put("clt-05.clt-tiff", stack(16 * 10, 17 * 3, kernels.slices(), {}));
    EXPECT_TRUE(import_refused("do not cover the 64x48 frame"));
    std::filesystem::rename(path("clt-05.clt-tiff"), path("clt-01.clt-tiff"));
    EXPECT_TRUE(import_refused("it is for sensor 1, which the rig does not have"));
}

TEST_F(ElphelCorrection, ReadsKernelsFromDumps)
{
    const Kernels kernels;
    const std::vector<Sensor> pair = {{-0.7, 0, 0, 0, 0, 0, 32, 24}, {0.7, 0, 0, 0, 0, 0, 32, 24}};
    for (const bool big_endian : {true, false}) {
        put("main.geometry_correction", bytes_of(geometry_dump(pair, 16, 64, 48), big_endian));
        put("main.correction_vector", bytes_of(vector_dump(pair, 16), big_endian));
        put("main_chn1_transposed.kernel", bytes_of(kernels.spectra, big_endian));
        put("main_chn1_transposed.kernel_offsets", bytes_of(kernels.records, big_endian));
        ASSERT_OK(import());
        expect_kernels(1, kernels);
    }
    Floats with_gains = kernels.spectra;
    for (size_t i = 0; i < with_gains.size(); i++) {
        with_gains[i] *= i / 256 % 3 == 2 ? 2 : 4;
    }
    put("main_chn1_transposed.kernel", bytes_of(with_gains));
    ASSERT_OK(import());
    expect_kernels(1, kernels);
    put("main_chn1_transposed.kernel_offsets", bytes_of(Floats(8)));
    EXPECT_TRUE(import_refused("found 32 bytes, expected 2880"));
    put("main_chn1_transposed.kernel", bytes_of(Floats(256)));
    EXPECT_TRUE(import_refused("which is no grid of colour kernels"));
    std::filesystem::remove(path("main_chn1_transposed.kernel_offsets"));
    EXPECT_TRUE(import_refused("expected its .kernel_offsets"));
}

} // namespace
