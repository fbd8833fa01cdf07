// A rig's flats, masks and kernels.
#include <array>
#include <cmath>
#include <filesystem>

#include "tests/io/rig_fixture.h"

namespace
{

using testing::FloatNear;
using testing::Pointwise;

class RigSideFiles : public RigTest
{
protected:
    // Loads `pixels` as the flat or the mask of a 16x16 camera.
    tp_status load(const std::string &key, const Pixels &pixels, tp_sensor sensor)
    {
        const std::string bytes = pixels.bytes();
        const tp_tiff_page page = {
            {bytes.data(), pixels.width, pixels.height, pixels.channels, pixels.type, 0},
            false,
            nullptr};
        EXPECT_EQ(
            write([&](tp_folder *out) { return tp_write_tiff(out, "p.tif", &page, 1, &error); }),
            TP_OK);
        EXPECT_EQ(read_keys(R"("width": 16, "height": 16, "black_level": [100, 200, 300],
                               "white_level": 4000, "cameras": [{"position": [0, 0], ")" +
                            key + R"(": "p.tif"}])"),
                  TP_OK);
        return tp_rig_file_complete(&file, nullptr, sensor, true, &error);
    }

    std::vector<float> flat() const
    {
        return Pixels::of(rig.cameras[0].conditioning.flat).samples;
    }
};

TEST_F(RigSideFiles, NormalisesAPhotographForEachColour)
{
    for (const tp_pixel_type type : {TP_PIXEL_U16, TP_PIXEL_F32}) {
        Pixels photograph{16, 16, 1, type, {}};
        std::vector<float> response;
        for (int i = 0; i < 256; i++) {
            const int colour = std::array{1, 0, 2, 1}[2 * (i / 16 % 2) + i % 2];
            response.push_back(i < 128 ? 0.75F : 1.25F);
            photograph.samples.push_back((100 + 400 * response.back()) * float(colour + 1));
        }
        ASSERT_OK(load("flat", photograph, TP_SENSOR_GRBG));
        EXPECT_THAT(flat(), Pointwise(FloatNear(1e-6F), response));
    }
    ASSERT_OK(load("flat", {3, 1, 3, TP_PIXEL_U16, {150, 500, 400, 250, 300, 400, 9, 9, 9}},
                   TP_SENSOR_RGB));
    EXPECT_THAT(flat(), testing::ElementsAre(0.5, 1.5, 1, 1.5, 0.5, 1, 0, 0, 0));
}

TEST_F(RigSideFiles, UsesAResponseAsItIs)
{
    ASSERT_OK(load("flat", {3, 1, 1, TP_PIXEL_F32, {0.5, 0.9F, NAN}}, TP_SENSOR_MONO));
    EXPECT_THAT(flat(), testing::ElementsAre(0.5, 0.9F, 0));
}

TEST_F(RigSideFiles, TakesAMaskInColour)
{
    ASSERT_OK(load("mask", {2, 1, 3, TP_PIXEL_U8, {0, 0, 0, 0, 1, 0}}, TP_SENSOR_MONO));
    EXPECT_THAT(Pixels::of(rig.cameras[0].conditioning.mask).samples, testing::ElementsAre(0, 255));
}

TEST_F(RigSideFiles, RefusesUselessPictures)
{
    const auto fails = [&](const char *key, const Pixels &pixels, const char *cause) {
        return refused(load(key, pixels, TP_SENSOR_MONO), path("p.tif"), cause);
    };
    EXPECT_TRUE(fails("flat", {2, 1, 1, TP_PIXEL_U16, {900, 4000}}, "50.0% of the flat is satur"));
    EXPECT_TRUE(fails("flat", {2, 1, 1, TP_PIXEL_U16, {90, 100}}, "nowhere above the black"));
    EXPECT_TRUE(fails("flat", {1, 1, 1, TP_PIXEL_F32, {0.001F}}, "the flat's mean is 0.001"));
    EXPECT_TRUE(fails("flat", {1, 1, 3, TP_PIXEL_F32, {1, 1, 1}}, "the sensor is mono"));
    EXPECT_TRUE(fails("mask", {2, 1, 1, TP_PIXEL_U8, {0, 0}}, "hides the whole frame"));
    EXPECT_TRUE(fails("mask", Pixels::random(17, 16, 1, TP_PIXEL_U8, 9), "the picture is 17x16"));
}

TEST_F(RigSideFiles, WritesWhatIsOnlyInMemory)
{
    constexpr size_t count = size_t{3} * 2 * 3;
    std::vector<float> taps = Pixels::random(count, 225, 1, TP_PIXEL_F32, 1000).samples;
    for (float &tap : taps) {
        tap = (tap - 500) / 20000;
    }
    std::vector<tp_kernel_offset> offsets(count, {1, 2, 3, 4, 5, 6});
    const tp_kernel_taps grid{3, 2, 16, 3, 15, taps.data(), offsets.data()};
    tp_kernels kernels;
    ASSERT_OK(tp_kernels_from_taps(&grid, &kernels, &error));
    const std::vector<float> spectra(kernels.spectra, kernels.spectra + count * TP_TILE_FLOATS);
    tp_kernels_free(&kernels);

    const float response[2] = {0.8F, 1.1F};
    const uint8_t seen[2] = {0, 255};
    tp_rig_file held{};
    held.rig.width = 32;
    held.rig.height = 16;
    held.rig.sensor = TP_SENSOR_RGGB;
    held.rig.camera_count = 2;
    held.rig.cameras[0].kernels = {3, 2, 16, spectra.data(), nullptr};
    held.rig.cameras[0].conditioning.flat = {response, 2, 1, 1, TP_PIXEL_F32, 0};
    held.rig.cameras[1].u = 1;
    held.rig.cameras[1].kernels = {3, 2, 16, nullptr, offsets.data()};
    held.rig.cameras[1].conditioning.mask = {seen, 2, 1, 1, TP_PIXEL_U8, 0};
    ASSERT_OK(write(
        [&](tp_folder *out) { return tp_write_rig_with_files(out, "a.json", &held, &error); }));
    EXPECT_THAT(listing(), testing::IsSupersetOf({"a-kernels-0.tif", "a-kernels-1.tif",
                                                  "a-flat-0.tif", "a-mask-1.tif"}));

    // A copy elsewhere refers to the same files.
    ASSERT_OK(read("a.json"));
    tp_folder *other = nullptr;
    ASSERT_OK(tp_folder_open(path("other").c_str(), &other, &error));
    EXPECT_EQ(tp_write_rig_with_files(other, "b.json", &file, &error), TP_OK);
    EXPECT_EQ(tp_folder_commit(other, &error), TP_OK);
    tp_folder_close(other);
    ASSERT_OK(read("other/b.json"));
    EXPECT_TRUE(std::filesystem::equivalent(file.flat_paths[0], path("a-flat-0.tif")));

    ASSERT_OK(tp_rig_file_complete(&file, nullptr, TP_SENSOR_MONO, true, &error));
    const float *found = rig.cameras[0].kernels.spectra;
    EXPECT_THAT(std::vector(found, found + spectra.size()), Pointwise(FloatNear(1e-5F), spectra));
    EXPECT_EQ(rig.cameras[1].kernels.spectra, nullptr);
    EXPECT_EQ(rig.cameras[1].kernels.offsets[count - 1].dy_dx, 5);
    EXPECT_THAT(flat(), testing::ElementsAreArray(response));
    EXPECT_THAT(Pixels::of(rig.cameras[1].conditioning.mask).samples, testing::ElementsAre(0, 255));
}

} // namespace
