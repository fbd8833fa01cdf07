// rig.json and scene.json.
#include <clocale>
#include <cmath>
#include <cstdlib>
#include <regex>

#include "tests/io/fixture.h"

namespace
{

const char rig_text[] = R"({
  "format": "tileproc-rig", "version": 1,
  "width": 640, "height": 480, "sensor": "GRBG",
  "cameras": [
    {"name": "links \"é\"", "position": [-0.5, 0.1]},
    {"position": [1e-3, 2]}
  ]
}
)";

const char scene_text[] = R"({"format": "tileproc-scene", "version": 1,
"images": ["größe.png", "/data/b.png"], "rig": "../rig.json", "disparity_range": [-1.5, 64]})";

std::string replaced(std::string text, const std::string &from, const std::string &to)
{
    return text.replace(text.find(from), from.size(), to);
}

class JsonFiles : public FileTest
{
protected:
    void expect_the_rig(const std::string &path)
    {
        tp_rig_file file;
        ASSERT_OK(tp_read_rig(path.c_str(), &file, &error));
        const tp_rig &rig = file.rig;
        EXPECT_THAT((std::vector<int>{rig.width, rig.height, rig.sensor, rig.camera_count}),
                    testing::ElementsAre(640, 480, TP_SENSOR_GRBG, 2));
        EXPECT_THAT(
            (std::vector{rig.cameras[0].u, rig.cameras[0].v, rig.cameras[1].u, rig.cameras[1].v}),
            testing::ElementsAre(-0.5F, 0.1F, 0.001F, 2.0F));
        EXPECT_STREQ(file.camera_names[0], "links \"é\"");
        EXPECT_EQ(file.camera_names[1], nullptr);
        EXPECT_EQ(rig.cameras[0].kernels.spectra, nullptr);
        tp_rig_file_free(&file);
    }

    void expect_a_round_trip()
    {
        tp_rig_file file;
        ASSERT_OK(tp_read_rig(put("rig.json", rig_text).c_str(), &file, &error));
        ASSERT_OK(write(
            [&](tp_folder *folder) { return tp_write_rig(folder, "copy.json", &file, &error); }));
        tp_rig_file_free(&file);
        EXPECT_THAT(support::read_file(path("copy.json")), testing::HasSubstr("[-0.5, 0.1]"));
        expect_the_rig(path("copy.json"));
    }

    testing::AssertionResult rig_refused(const std::string &text, const std::string &cause)
    {
        tp_rig_file file;
        const tp_status status = tp_read_rig(put("rig.json", text).c_str(), &file, &error);
        tp_rig_file_free(&file);
        return refused(status, path("rig.json"), cause);
    }
};

TEST_F(JsonFiles, ReadsARigHoweverItWasSaved)
{
    expect_the_rig(put("rig.json", rig_text));
    expect_the_rig(
        put("ríg.json", "\xEF\xBB\xBF" + std::regex_replace(rig_text, std::regex("\n"), "\r\n")));
    expect_the_rig(put("rig.json", replaced(rig_text, "é", "\\u00e9")));
    expect_the_rig(put("rig.json", replaced(rig_text, "640", "640.0")));
    expect_the_rig(put("rig.json", replaced(rig_text, "GRBG", "grbg")));
    expect_the_rig(
        put("rig.json", replaced(rig_text, "2]", "2], \"kernels\": null, \"name\": \"\"")));
}

TEST_F(JsonFiles, WritesTheRigThatItRead)
{
    expect_a_round_trip();
}

TEST_F(JsonFiles, IgnoresTheHostsDecimalComma)
{
    const std::string source =
        put("comma.txt",
            "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \"\"\ngrouping -1\nEND LC_NUMERIC\n");
    const std::string command =
        "localedef -c -i '" + source + "' '" + path("comma") + "' >/dev/null 2>&1";
    const int exit_status =
        std::system(command.c_str()); // not 0, since the other categories are missing
    setenv("LOCPATH", temp.path().c_str(), 1);
    const bool has_comma = std::setlocale(LC_NUMERIC, "comma") != nullptr;
    unsetenv("LOCPATH");
    if (!has_comma) {
        GTEST_SKIP() << "Skipped: localedef made no locale, with status " << exit_status;
    }
    expect_a_round_trip();
    EXPECT_EQ(std::to_string(0.5), "0,500000");
    std::setlocale(LC_NUMERIC, "C");
}

TEST_F(JsonFiles, SaysWhereARigIsWrong)
{
    const char *const faults[][3] = {
        {"\"version\": 1", "\"version\": 2, \"poses\": 1", "version: found 2, which needs a newer"},
        {"\"version\": 1,", "", "\"version\" is missing"},
        {"\"format\": \"tileproc-rig\",", "", "\"format\" is missing, expected \"tileproc-rig\""},
        {"-rig", "-scene", "format: found \"tileproc-scene\", expected \"tileproc-rig\""},
        {"\"width\"", "\"Width\"", "unknown key \"Width\", expected one of format, version, width"},
        {"\"width\"", "\"wi\\ndth\"", "unknown key"},
        {"\"height\"", "\"width\"", "\"width\" is given twice"},
        {"640", "\"640\"", "width: found a string, expected a number"},
        {"640", "640.5", "width: found 640.5, expected a whole number"},
        {"640", "null", "width: found null"},
        {"480", "1e12", "height: found 1e+12, expected 16 to 16384"},
        {"GRBG", "bayer", "sensor: found \"bayer\", expected mono"},
        {"GRBG", "GRBG\\u0000x", "line 3, column 47: a string holds a null"},
        {"{\"position\": [1e-3, 2]}", "7", "cameras[1]: found a number, expected an object"},
        {"\"position\": [1e-3, 2]", "", "cameras[1]: \"position\" is missing"},
        {"\"name\"", "\"nmae\"", "cameras[0]: unknown key \"nmae\""},
        {"0.1]", "0,1]", "cameras[0].position: found 3 entries, expected 2"},
        {"1e-3", "1e999", "cameras[1].position[0]: the number overflows"},
        {"1e-3", "1e30", "camera 1: the position is (1e+30, 2)"},
        {"1e-3", "NaN",
         "line 6, column 19: \"position\" holds NaN or Infinity: {\"position\": [NaN"},
        {"1e-3", "\n-Infinity", "line 7, column 1: \"position\" holds NaN or Infinity"},
        {"2]}", "2]},", "line 6, column 28: JSON has no comma after the last entry"},
        {"2]}", "2],}", "line 6, column 27: JSON has no comma after the last entry"},
        {"]\n}", "],\n}", "line 7, column 4: JSON has no comma after the last entry"},
        {"480,", "480", "line 3, column 31: not valid JSON"},
        {"2]}", "2]} // right", "line 6, column 29: JSON has no comments"},
        {"]\n}\n", "]\n}\n}", "line 9, column 1: text follows the end"},
        {"]\n}\n", "]", "ends too early"},
    };
    for (const auto &fault : faults) {
        EXPECT_TRUE(rig_refused(replaced(rig_text, fault[0], fault[1]), fault[2])) << fault[1];
    }
    EXPECT_TRUE(rig_refused("[]", "expected an object"));
    EXPECT_TRUE(rig_refused(std::string("\xff\xfe{\0}\0", 6), "UTF-16"));
    EXPECT_TRUE(rig_refused(std::string(100000, '['), "column 33: found over 32 levels"));
    EXPECT_TRUE(rig_refused(R"({"\")" + std::string(40, '[') + "\": 1}", "\"format\" is missing"));
    EXPECT_TRUE(rig_refused(std::string((16 << 20) + 1, ' '), "JSON of at most 16777216"));
    std::string cameras;
    for (int i = 0; i < 15; i++) {
        cameras += "{\"position\": [0, 0]},";
    }
    EXPECT_TRUE(rig_refused(replaced(rig_text, "{\"name", cameras + "{\"name"),
                            "cameras: found 17 entries, expected 1 to 16"));
}

TEST_F(JsonFiles, RefusesEveryTruncation)
{
    const std::string whole = rig_text;
    for (size_t size = 0; size < whole.size() - 1; size++) {
        EXPECT_TRUE(rig_refused(whole.substr(0, size), size ? "line " : "empty")) << size;
    }
}

TEST_F(JsonFiles, ResolvesAScenesPathsFromItsFolder)
{
    tp_scene_file scene;
    ASSERT_OK(tp_read_scene(put("scene.json", scene_text).c_str(), &scene, &error));
    ASSERT_EQ(scene.image_count, 2);
    EXPECT_EQ(scene.images[0].path, path("größe.png"));
    EXPECT_STREQ(scene.images[1].path, "/data/b.png");
    EXPECT_EQ(scene.rig_path, path("../rig.json"));
    EXPECT_TRUE(scene.has_range);
    EXPECT_EQ(scene.range.min_px, -1.5F);
    EXPECT_EQ(scene.range.max_px, 64);
    tp_scene_file_free(&scene);
}

TEST_F(JsonFiles, WritesAScenesOptionalPartsOnlyIfGiven)
{
    for (const bool full : {false, true}) {
        const tp_scene_file written{
            1, {{"a\\\".png"}}, full ? "rig.json" : nullptr, full, {0.1F, 3}};
        ASSERT_OK(write([&](tp_folder *folder) {
            return tp_write_scene(folder, "scene.json", &written, &error);
        }));
        tp_scene_file scene;
        ASSERT_OK(tp_read_scene(path("scene.json").c_str(), &scene, &error));
        EXPECT_EQ(scene.images[0].path, path("a\\\".png"));
        EXPECT_EQ(scene.rig_path != nullptr, full);
        EXPECT_EQ(scene.has_range, full);
        EXPECT_EQ(scene.range.min_px, full ? 0.1F : 0);
        tp_scene_file_free(&scene);
    }
}

TEST_F(JsonFiles, SaysWhereASceneIsWrong)
{
    const char *const faults[][3] = {
        {"-1.5", "65", "disparity_range: found [65, 64], expected the smaller first"},
        {"\"/data/b.png\"", "2", "images[1]: found a number, expected a string"},
        {"/data/b.png", "", "images[1]: the string is empty"},
        {"/data/b.png", "images\\right.png", "images[1]: the path holds a control character"},
        {"\"größe.png\", \"/data/b.png\"", "", "images: found 0 entries"},
    };
    for (const auto &fault : faults) {
        const std::string file = put("scene.json", replaced(scene_text, fault[0], fault[1]));
        tp_scene_file scene;
        EXPECT_TRUE(refused(tp_read_scene(file.c_str(), &scene, &error), file, fault[2]));
    }
}

TEST_F(JsonFiles, DoesNotWriteWhatItCouldNotRead)
{
    const auto scene_refused = [&](const tp_scene_file &scene, const char *cause) {
        return refused(
            write([&](tp_folder *folder) { return tp_write_scene(folder, "a", &scene, &error); }),
            path("a"), cause);
    };
    EXPECT_TRUE(scene_refused({1, {{"a.png"}}, nullptr, true, {NAN, 3}}, "the range is"));
    EXPECT_TRUE(scene_refused({2, {{"a.png"}}, nullptr, false, {}}, "image 1 has no path"));
    EXPECT_TRUE(scene_refused({1, {{"caf\xe9.png"}}, nullptr, false, {}}, "not UTF-8"));
    tp_rig_file file{};
    file.rig.camera_count = 1;
    file.rig.cameras[0].u = NAN;
    EXPECT_TRUE(
        refused(write([&](tp_folder *folder) { return tp_write_rig(folder, "a", &file, &error); }),
                path("a"), "position"));
    EXPECT_THAT(listing(), testing::IsEmpty());
}

} // namespace
