// Calibration reports. The page is read by html5lib, which parses as browsers do.
#include <cmath>

#include "tests/io/rig_fixture.h"

namespace
{

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

// Fails on any parse error or active content. Prints the text, and then the JSON's leaves.
const char reader[] = R"(import html5lib, json, sys
page = html5lib.HTMLParser(strict=True, namespaceHTMLElements=False).parse(open(sys.argv[1], "rb"))
open(sys.argv[1], encoding="utf-8").read()
tags = """html head meta title style body header section h1 h2 h3 p div strong small span bdi ul li
    dl dt dd details summary figure figcaption table thead tbody tr th td svg path text""".split()
keys = "lang charset name content http-equiv class id open viewBox aria-hidden role d x y transform"
for element in page.iter():
    assert element.tag.split("}")[-1] in tags, element.tag
    assert set(element.attrib) <= set(keys.split()), element.attrib
    assert "nan" not in element.get("d", "") and "inf" not in element.get("d", "")
    if element.tag == "style":
        assert "url(" not in element.text and "@import" not in element.text
    if element.tag in ("td", "th", "dt", "dd"):
        element.tail = "|"
print("".join(page.find("body").itertext()))
def leaves(path, value):
    if not isinstance(value, (dict, list)):
        return print(path, "=", "%.4g" % value if isinstance(value, float) else value)
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
        leaves(f"{path}/{key}", inner)
leaves("", json.load(open(sys.argv[2], encoding="utf-8"), parse_constant=sys.exit))
)";

class Report : public RigTest
{
protected:
    void SetUp() override
    {
        RigTest::SetUp();
        if (std::system("/usr/bin/python3 -c 'import html5lib' 2>/dev/null") != 0) {
            GTEST_SKIP() << "Skipped: /usr/bin/python3 has no html5lib";
        }
        ASSERT_OK(tp_report_create("A title", &report, &error));
        place_cameras(2);
    }

    void TearDown() override
    {
        tp_report_destroy(report);
        RigTest::TearDown();
    }

    void place_cameras(int count)
    {
        rig = tp_rig{1200, 900, TP_SENSOR_MONO, count};
        for (int i = 0; i < count; i++) {
            rig.cameras[i].lens = {TP_LENS_PINHOLE, {1000, 1000}, {600, 450}};
            rig.cameras[i].pose = tp_pose_identity();
            rig.cameras[i].pose.position_m[0] = 0.1 * i;
        }
    }

    std::string finish(const tp_rig *before = nullptr)
    {
        outcome.residuals = residuals.data();
        outcome.residual_count = residuals.size();
        EXPECT_EQ(tp_report_calibration(report, before, &file, &outcome, &error), TP_OK);
        EXPECT_EQ(write([&](tp_folder *folder) {
                      const tp_status status = tp_write_report_page(folder, "page", report, &error);
                      return status ? status : tp_write_report_json(folder, "json", report, &error);
                  }),
                  TP_OK);
        const std::string command = "/usr/bin/python3 -X utf8 '" + put("read.py", reader) + "' '" +
                                    path("page") + "' '" + path("json") + "' >'" + path("text") +
                                    "' 2>&1";
        EXPECT_EQ(std::system(command.c_str()), 0) << support::read_file(path("text"));
        return support::read_file(path("text"));
    }

    tp_report *report = nullptr;
    tp_outcome outcome{{}, nullptr, 0, NAN, NAN, 3, NAN, NAN};
    std::vector<tp_residual> residuals;
};

TEST_F(Report, BinsResidualsAndLeavesOutliersOut)
{
    residuals = {{1, {150, 50}, {3, 0}, {0.3F, 0}, false},
                 {1, {199, 99}, {0, 4}, {-0.3F, 0}, false},
                 {1, {1200, 900}, {5, 0}, {0, 0.1F}, false},
                 {1, {650, 450}, {70, 0}, {60, 0}, true}};
    outcome.rms_before_px = 4.08;
    outcome.rms_after_px = 0.252;
    const std::string text = finish();
    EXPECT_THAT(text, HasSubstr("ready. The residuals fell from 4.08 to 0.252 px RMS"));
    EXPECT_THAT(text, HasSubstr("\n1|4|1|4.08|0.252|2|"));
    for (const char *leaf : {"before/maps/0/camera = 1", "before/maps/0/values/1 = 3.536",
                             "before/maps/0/arrows/2 = 1.5", "before/maps/0/arrows/3 = 2",
                             "after/maps/0/arrows/2 = 0\n", "after/maps/0/values/107 = 0.1",
                             "after/maps/0/values/54 = None", "coverage/maps/0/values/1 = 2",
                             "/fit/least_coverage = 0.01852"}) {
        EXPECT_THAT(text, HasSubstr(leaf));
    }
}

TEST_F(Report, GivesRangeErrorsDeviationsAndChanges)
{
    const tp_rig before = rig;
    const double turn_rad[3] = {0, 0.001, 0}, upside_down_rad[3] = {0, 0, -3.1};
    tp_rotation_from_vector(turn_rad, rig.cameras[1].pose.rotation);
    tp_rotation_from_vector(upside_down_rad, rig.cameras[0].pose.rotation);
    rig.cameras[1].lens.focal_px[1] = 998.76543;
    file.deviations[1].focal_px[1] = 0.0234;
    file.deviations[1].rotation_rad[1] = 1e-5;
    outcome.disparity_noise_px = 0.05;
    outcome.disparity_bias_px = 0.02;
    const std::string text = finish(&before);
    // f B is 100, so at 10 m a pixel is a metre.
    EXPECT_THAT(text, HasSubstr("\n10|10.0|50.0|20.0|100|"));
    EXPECT_THAT(text, HasSubstr("Focal y, px|998.765|± 0.023|−1.235|"));
    EXPECT_THAT(text, HasSubstr("Azimuth, °|0.05730|± 0.00057|+0.05730|"));
    EXPECT_THAT(text, HasSubstr("Roll, °|−177.617|–|−177.617|"));
    EXPECT_THAT(text, HasSubstr("X, mm|100.000|–|0|"));
}

TEST_F(Report, KeepsUsersNamesAsText)
{
    const char *name = "</title></style><script>alert('&amp;')</script><img src=\"x\">\xe9\x01é";
    file.camera_names[0] = strdup(name);
    const char *const headings[] = {name, name, nullptr};
    const double number = 1.5;
    const float cell = 2;
    tp_report_text(report, name, name, name);
    tp_report_number(report, "number", name, NAN, name);
    tp_report_remark(report, true, name);
    tp_report_remark(report, false, name);
    tp_report_input(report, name);
    tp_report_table(report, name, name, headings);
    tp_report_row(report, name, &number);
    const tp_field_map map = {name, name, name, 0, name, 1, 1, &cell, nullptr};
    tp_report_map(report, &map);
    const std::string text = finish();
    const std::string shown = "</title></style><script>alert('&amp;')</script><img src=\"x\">��é";
    int count = 0;
    for (size_t at = text.find(shown); at != std::string::npos; at = text.find(shown, at + 1)) {
        count++;
    }
    EXPECT_EQ(count, 16);
    EXPECT_THAT(text, HasSubstr("ready, with a warning."));
}

TEST_F(Report, ServesARigWithoutLensesOrResiduals)
{
    rig.cameras[0] = rig.cameras[1] = {};
    rig.cameras[1].u = 1;
    const std::string text = finish();
    EXPECT_THAT(text, HasSubstr("This rig measures no range"));
    EXPECT_THAT(text, Not(ContainsRegex("nan|Residuals across")));
}

TEST_F(Report, StaysSmallForSixteenCameras)
{
    place_cameras(16);
    std::mt19937 random(1);
    std::uniform_real_distribution<float> share;
    for (int i = 0; i < 200000; i++) {
        const float x = share(random), y = share(random);
        residuals.push_back({i % 16, {1200 * x, 900 * y}, {9 * y, -x}, {share(random), y}, false});
    }
    EXPECT_THAT(finish(), HasSubstr("Coverage|100%"));
    EXPECT_LE(std::filesystem::file_size(path("page")), 200000U);
    EXPECT_LE(std::filesystem::file_size(path("json")), 200000U);
}

using Deviations = RigTest;

TEST_F(Deviations, AreReadAndWrittenWhereTheyAreKnown)
{
    ASSERT_OK(read_keys(R"("cameras": [{"position": [0, 0]}, {"position": [1, 0], "deviations": {
        "focal_px": [0.1, 0], "principal_px": [0.3, 0.4], "distortion": [0, 1e-5],
        "rotation_rad": [1e-6, 2e-6, 3e-6], "position_m": [0, 0, 4e-6], "colour_px": [0.01, 0.02],
        "blur_px": 0.03}}])"));
    free(const_cast<char *>(file.camera_names[0]));
    file.camera_names[0] = strdup("caf\xe9");
    ASSERT_OK(
        write([&](tp_folder *folder) { return tp_write_rig(folder, "copy", &file, &error); }));
    ASSERT_OK(read("copy"));
    const tp_deviations &found = file.deviations[1];
    EXPECT_THAT(found.focal_px, testing::ElementsAre(0.1, 0));
    EXPECT_THAT(found.principal_px, testing::ElementsAre(0.3, 0.4));
    EXPECT_EQ(found.distortion[1], 1e-5);
    EXPECT_THAT(found.rotation_rad, testing::ElementsAre(1e-6, 2e-6, 3e-6));
    EXPECT_THAT(found.position_m, testing::ElementsAre(0, 0, 4e-6));
    EXPECT_THAT(found.colour_px, testing::ElementsAre(0.01, 0.02));
    EXPECT_EQ(found.blur_px, 0.03);
    EXPECT_STREQ(file.camera_names[0], "caf�");
    const std::string text = support::read_file(path("copy"));
    EXPECT_EQ(text.find("deviations"), text.rfind("deviations"));

    EXPECT_TRUE(
        refused(read_keys(R"("cameras": [{"position": [0, 0], "deviations": {"blur_px": -1}}])"),
                path("rig.json"), "deviations.blur_px"));
}

} // namespace
