// One rig, written as each tool would write it, and saved as people save text.
#include <clocale>
#include <functional>

#include "tests/import/fixture.h"

namespace
{

struct Case {
    std::string name;
    Files files;
    Pair truth;
    Motion rig_from_body;
    std::vector<int> numbers{0, 1};
    bool is_rectified = false;
    int width = Pair::width;
};

std::vector<Case> cases_with_lenses(const Pair &pair, const std::string &kind)
{
    const Motion first = pair.cameras[0].from_body, body;
    const Motion rectified = pair.rectified().cameras[0].from_body;
    const Entries lenses =
        opencv_intrinsics(pair) + Entries{{"fisheye_model", {1.0 * pair.cameras[0].is_fisheye}}};
    const File cameras{"cameras.txt", colmap_cameras(pair)};
    std::vector<Case> cases = {
        {"OpenCvYaml",
         {{"in.yml", opencv_yaml(lenses)}, {"ex.yml", opencv_yaml(opencv_extrinsics(pair))}},
         pair,
         first},
        {"OpenCvXml", {{"a.xml", opencv_xml(lenses + opencv_extrinsics(pair))}}, pair, first},
        {"OpenCvByRectification",
         {{"a.yml", opencv_yaml(lenses + opencv_rectification(pair))}},
         pair,
         first},
        {"Ros", {{"b.yaml", ros_file(pair, 0)}, {"a.yaml", ros_file(pair, 1)}}, pair, rectified},
        {"RosMessages",
         {{"b.txt", ros_message(pair, 0, false)}, {"a.txt", ros_message(pair, 1, true)}},
         pair,
         rectified},
        {"Kalibr", {{"a.yaml", kalibr_chain(pair, "T_cn_cnm1")}}, pair, first},
        {"KalibrWithImu", {{"a.yaml", kalibr_chain(pair, "T_cn_cnm1 T_cam_imu")}}, pair, body},
        {"KalibrByImu", {{"a.yaml", kalibr_chain(pair, "T_imu_cam")}}, pair, body},
        {"Euroc",
         {{"cam0/sensor.yaml", euroc_sensor(pair, 0)}, {"cam1/sensor.yaml", euroc_sensor(pair, 1)}},
         pair,
         body},
        {"ColmapRig", {cameras, {"rigs.txt", colmap_rigs(pair)}}, pair, first, {3, 7}},
        {"ColmapImages", {cameras, {"images.txt", colmap_images(pair)}}, pair, body, {21, 20}},
    };
    for (Case &each : cases) {
        each.name += kind;
    }
    return cases;
}

std::vector<Case> all_cases()
{
    const Pair pair(5), flat = pair.rectified();
    const Motion first = pair.cameras[0].from_body, rectified = flat.cameras[0].from_body;
    const Entries whole =
        opencv_intrinsics(pair) + opencv_extrinsics(pair) + opencv_rectification(pair);
    const Files ros = {{"b.yaml", ros_file(pair, 0)}, {"a.yaml", ros_file(pair, 1)}};
    const Files kitti = {{"calib_cam_to_cam.txt", kitti_file(pair)}};
    std::vector<Case> cases = {
        {"OpenCvRectified", {{"a.yml", opencv_yaml(whole)}}, flat, rectified, {0, 1}, true},
        {"RosRectified", ros, flat, rectified, {0, 1}, true},
        {"Kitti", kitti, pair, first},
        {"KittiRectified", kitti, flat, rectified, {0, 1}, true, Pair::width - 16},
        {"Middlebury", {{"calib.txt", middlebury_file(pair)}}, flat, rectified},
    };
    for (const bool is_fisheye : {false, true}) {
        const auto more = cases_with_lenses(Pair(4, is_fisheye), is_fisheye ? "Fisheye" : "");
        cases.insert(cases.end(), more.begin(), more.end());
    }
    return cases;
}

std::ostream &operator<<(std::ostream &out, const Case &given)
{
    return out << given.name;
}

class Conventions : public Import, public testing::WithParamInterface<Case>
{
protected:
    void SetUp() override
    {
        options.rectified = given.is_rectified;
        options.width = given.width;
        options.height = Pair::height;
    }

    const Case &given = GetParam();
};

TEST_P(Conventions, GiveTheSameGeometryWithTheFilesInEitherOrder)
{
    const bool has_file_each = given.name.rfind("Ros", 0) == 0 || given.name.rfind("Euroc", 0) == 0;
    for (const bool is_reversed : {false, true}) {
        const Files &files = given.files;
        const int first = is_reversed && has_file_each;
        ASSERT_TRUE(imports(is_reversed ? Files(files.rbegin(), files.rend()) : files));
        EXPECT_TRUE(is(given.truth, given.rig_from_body, {first, 1 - first}));
        EXPECT_NEAR(baseline_m(), 0.12, 1e-12);
        EXPECT_EQ(file.rig.width, given.width);
        EXPECT_EQ(file.rig.reference, 0);
    }
}

TEST_P(Conventions, KeepTheFrameWhicheverCamerasAreChosen)
{
    choose({given.numbers[1], given.numbers[0]});
    ASSERT_TRUE(imports(given.files));
    EXPECT_TRUE(is(given.truth, given.rig_from_body, {1, 0}));
    choose({given.numbers[1]});
    ASSERT_TRUE(imports(given.files));
    EXPECT_TRUE(is(given.truth, given.rig_from_body, {1}));
}

std::string utf16(const std::string &ascii, bool is_big_endian)
{
    std::string text = is_big_endian ? "\xFE\xFF" : "\xFF\xFE";
    for (const char letter : ascii) {
        text += is_big_endian ? std::string{'\0', letter} : std::string{letter, '\0'};
    }
    return text;
}

TEST_P(Conventions, AreReadHoweverTheTextWasSaved)
{
    using Text = const std::string &;
    const std::function<std::string(Text)> savers[] = {
        [](Text text) { return "\xEF\xBB\xBF" + replaced(text, "\n", "\r\n"); },
        [](Text text) { return utf16(replaced(text, "\n", "\r\n"), false); },
        [](Text text) { return utf16(text, true); },
        [](Text text) { return "\n" + replaced(text, "\n", "  \n\n"); },
        [](Text text) { return replaced(text, " ", "  "); },
    };
    for (const auto &save : savers) {
        Files files = given.files;
        for (File &each : files) {
            each.text = save(each.text);
            std::transform(each.name.begin(), each.name.end(), each.name.begin(), toupper);
            each.name = "caméra n° 2/" + each.name;
        }
        ASSERT_TRUE(imports(files)) << "saver " << &save - savers;
        EXPECT_TRUE(is(given.truth, given.rig_from_body)) << "saver " << &save - savers;
    }
}

TEST_P(Conventions, AreReadInALocaleWithADecimalComma)
{
    const std::vector<std::string> paths = put(given.files);
    put({{"comma.def", "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \"\"\ngrouping -1\n"
                       "END LC_NUMERIC\n"}});
    const std::string command =
        "cd '" + temp.path().string() + "' && localedef -c -i ./comma.def ./comma >/dev/null 2>&1";
    const int exit_status = std::system(command.c_str());
    setenv("LOCPATH", temp.path().c_str(), 1);
    const bool has_comma = std::setlocale(LC_NUMERIC, "comma") != nullptr;
    unsetenv("LOCPATH");
    if (!has_comma) {
        GTEST_SKIP() << "Skipped: localedef made no locale, with status " << exit_status;
    }
    EXPECT_TRUE(imports_paths(paths));
    EXPECT_EQ(std::to_string(0.5), "0,500000");
    std::setlocale(LC_NUMERIC, "C");
    EXPECT_TRUE(is(given.truth, given.rig_from_body));
}

INSTANTIATE_TEST_SUITE_P(Import, Conventions, testing::ValuesIn(all_cases()),
                         [](const auto &each) { return each.param.name; });

} // namespace
