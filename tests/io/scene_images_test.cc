// What scene.json says about its images.
#include <cmath>

#include "tests/io/fixture.h"

namespace
{

using testing::ElementsAre;

std::string scene_with(const std::string &members)
{
    return R"({"format": "tileproc-scene", "version": 1, )" + members + "}";
}

const char everything[] = R"(
"layout": {"width": 6, "height": 4, "samples": "MIPI10", "stride_bytes": 32},
"telemetry_rows": [1, 0],
"images": ["a.raw", {"path": "b.raw", "telemetry_rows": [0, 0],
  "layout": {"width": 2, "height": 3, "samples": "f32", "channels": 3, "byte_order": "big",
             "header_bytes": 5000000000, "footer_bytes": 7}}],
"sensor": "gbrg", "black_level": [60, 64.5, 61], "white_level": 1000, "white_balance": [1.9, 1, 1.4],
"motion": {"velocity_m_s": [0.1, 0, 12], "turn_rad_s": [0, -0.25, 0]})";

std::vector<size_t> numbers_of(const tp_raw_layout &layout)
{
    return {size_t(layout.width), size_t(layout.height), size_t(layout.channels),
            layout.samples,       layout.is_big_endian,  layout.header_bytes,
            layout.footer_bytes,  layout.stride_bytes};
}

class SceneImages : public FileTest
{
protected:
    tp_scene_file scene{};

    void TearDown() override
    {
        tp_scene_file_free(&scene);
        FileTest::TearDown();
    }

    tp_status read(const std::string &members)
    {
        tp_scene_file_free(&scene);
        return tp_read_scene(put("scene.json", scene_with(members)).c_str(), &scene, &error);
    }

    tp_status write_copy(const tp_scene_file &file)
    {
        return write(
            [&](tp_folder *folder) { return tp_write_scene(folder, "copy", &file, &error); });
    }

    tp_status write_and_read_again()
    {
        const tp_status status = write_copy(scene);
        tp_scene_file_free(&scene);
        return status ? status : tp_read_scene(path("copy").c_str(), &scene, &error);
    }

    void expect_everything() const
    {
        const tp_frame_source &a = scene.images[0], &b = scene.images[1];
        EXPECT_EQ(b.path, path("b.raw"));
        EXPECT_THAT(numbers_of(a.layout), ElementsAre(6, 4, 1, TP_SAMPLES_MIPI10, 0, 0, 0, 32));
        EXPECT_THAT(numbers_of(b.layout),
                    ElementsAre(2, 3, 3, TP_SAMPLES_F32, 1, 5000000000, 7, 0));
        EXPECT_TRUE(a.has_telemetry_rows && b.has_telemetry_rows);
        EXPECT_THAT(a.telemetry_rows, ElementsAre(1, 0));
        EXPECT_THAT(b.telemetry_rows, ElementsAre(0, 0));
        EXPECT_TRUE(scene.has_sensor && scene.has_black && scene.has_motion);
        EXPECT_EQ(scene.sensor, TP_SENSOR_GBRG);
        EXPECT_THAT(scene.black, ElementsAre(60, 64.5, 61));
        EXPECT_EQ(scene.white, 1000);
        EXPECT_THAT(scene.white_balance, ElementsAre(1.9F, 1, 1.4F));
        EXPECT_THAT(scene.motion.velocity_m_s, ElementsAre(0.1, 0, 12));
        EXPECT_THAT(scene.motion.turn_rad_s, ElementsAre(0, -0.25, 0));
    }
};

TEST_F(SceneImages, KeepsEverythingThroughACopy)
{
    ASSERT_OK(read(everything));
    expect_everything();
    ASSERT_OK(write_and_read_again());
    expect_everything();
}

TEST_F(SceneImages, SaysNoMoreThanItIsTold)
{
    ASSERT_OK(read(R"("images": ["a.tif", {"path": "a.tif", "page": 3}])"));
    ASSERT_OK(write_and_read_again());
    EXPECT_THAT((std::vector{scene.images[0].page, scene.images[1].page}), ElementsAre(0, 3));
    EXPECT_EQ(scene.images[1].layout.width, 0);
    EXPECT_FALSE(scene.images[1].has_telemetry_rows || scene.has_sensor || scene.has_black ||
                 scene.has_motion);
    EXPECT_EQ(scene.white, 0);
    EXPECT_THAT(scene.white_balance, testing::Each(0));
}

TEST_F(SceneImages, TakesOneBlackLevelForAllColours)
{
    ASSERT_OK(read(R"("images": ["a"], "black_level": 16)"));
    EXPECT_THAT(scene.black, testing::Each(16));
}

TEST_F(SceneImages, SaysWhereItIsWrong)
{
    const char *const faults[][3] = {
        {"\"path\"", "\"file\"", "images[1]: unknown key \"file\""},
        {"stride_bytes", "stride", "layout: unknown key \"stride\""},
        {"turn_rad_s", "turn", "motion: unknown key \"turn\""},
        {"\"width\": 6, ", "", "layout: \"width\" is missing"},
        {"MIPI10", "raw10", "layout.samples: found \"raw10\", expected one of u8, u16"},
        {"32}", "9}", "layout: the stride is 9 bytes, expected 10 or more"},
        {": 7", ": 7.5", "images[1].layout.footer_bytes: found 7.5, expected a whole number"},
        {"f32", "lsb12", "images[1].layout: lsb12 samples have an order of their own"},
        {"[1, 0]", "[1]", "telemetry_rows: found 1 entry, expected 2"},
        {"gbrg", "bayer", "sensor: found \"bayer\", expected"},
        {"1000", "62", "white_level: found 62, expected more than the black level of 64.5"},
        {"1.9", "0", "white_balance[0]: found 0"},
    };
    for (const auto &[from, to, cause] : faults) {
        std::string text = everything;
        text.replace(text.find(from), std::string(from).size(), to);
        EXPECT_TRUE(refused(read(text), path("scene.json"), cause));
    }
}

TEST_F(SceneImages, DoesNotWriteWhatItCouldNotRead)
{
    ASSERT_OK(read(everything));
    const std::pair<void (*)(tp_scene_file &), const char *> faults[] = {
        {[](tp_scene_file &file) { file.black[2] = NAN; }, "black level"},
        {[](tp_scene_file &file) { file.white = 61; }, "white level"},
        {[](tp_scene_file &file) { file.white_balance[1] = 0; }, "white balance"},
        {[](tp_scene_file &file) { file.motion.turn_rad_s[0] = INFINITY; }, "motion"},
        {[](tp_scene_file &file) { file.images[1].layout.channels = 0; }, "image 1: the layout"},
    };
    for (const auto &[spoil, cause] : faults) {
        tp_scene_file spoilt = scene;
        spoil(spoilt);
        EXPECT_TRUE(refused(write_copy(spoilt), path("copy"), cause));
    }
}

} // namespace
