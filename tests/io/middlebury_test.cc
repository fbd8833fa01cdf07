#include <regex>

#include "tests/io/fixture.h"

namespace
{

const std::string calibration = "cam0=[999.5 0 294.25; 0 999.5 252; 0 0 1]\n"
                                "cam1=[999.5 0 327; 0 999.5 252; 0 0 1]\n"
                                "doffs=32.75\nbaseline=193\nwidth=741\nheight=497\nndisp=70\n"
                                "isint=0\nvmin=7\ndyavg=0.23";

std::string edited(const std::string &from, const std::string &to)
{
    return std::regex_replace(calibration, std::regex(from), to);
}

class Middlebury : public FileTest
{
protected:
    // The names of the pair and of the truth, once these files have been added.
    std::string found_after_adding(const std::vector<std::string> &names)
    {
        for (const std::string &name : names) {
            put(name, "");
        }
        tp_middlebury files;
        EXPECT_EQ(tp_find_middlebury(temp.path().c_str(), &files, &error), TP_OK);
        std::string found;
        for (const char *file : {files.image_paths[0], files.image_paths[1], files.truth_path}) {
            found += file ? std::filesystem::path(file).filename().string() + " " : "- ";
        }
        tp_middlebury_free(&files);
        return found;
    }
};

TEST_F(Middlebury, FindsThePairThatTheTruthBelongsTo)
{
    EXPECT_EQ(found_after_adding({"im0.png", "im6.ppm"}), "- - - ");
    EXPECT_EQ(found_after_adding({"im1.png"}), "im0.png im1.png - ");
    EXPECT_EQ(found_after_adding({"view1.png", "view5.png", "disp1.png"}),
              "view1.png view5.png disp1.png ");
    EXPECT_EQ(found_after_adding({"im2.ppm", "disp2.pgm"}), "im2.ppm im6.ppm disp2.pgm ");
}

TEST_F(Middlebury, ReadsACalibrationHoweverItWasSaved)
{
    for (const std::string &text : {calibration, "\xEF\xBB\xBF" + edited("\n", "\r\n"),
                                    edited("[\n=;[\\]]", " $& "), edited("\n", "\n\n\t")}) {
        const std::string file = put("calib.txt", text);
        const char *const paths[] = {file.c_str()};
        tp_rig_file read;
        tp_import_report report;
        ASSERT_OK(tp_import_rig(paths, 1, nullptr, &read, &report, &error));
        tp_view view = {};
        EXPECT_EQ(tp_rig_view(&read.rig, &view, &error), TP_OK);
        tp_rig_file_free(&read);
        EXPECT_THAT((std::vector{view.lens.focal_px[0], view.baseline_m, view.lens.principal_px[0],
                                 view.lens.principal_px[1], view.disparity_offset_px}),
                    testing::ElementsAre(999.5, 0.193, 294.75, 252.5, 32.75));
        EXPECT_THAT((std::vector<double>{1.0 * view.width, 1.0 * view.height, report.range.min_px,
                                         report.range.max_px}),
                    testing::ElementsAre(741, 497, 0, 70));
    }
}

TEST_F(Middlebury, SaysWhatIsWrongWithACalibration)
{
    const char *const faults[][3] = {
        {"doffs=32.75", "", "found no doffs"},    {"32.75", "32,75", "doffs: found '32,75'"},
        {"193", "-193", "baseline: found -193"},  {"193", "nan", "baseline: found 'nan'"},
        {"; 0 0 1", "", "cam0: found 6 numbers"}, {"isint=0", "ndisp=9", "ndisp: given twice"},
    };
    for (const auto &fault : faults) {
        const std::string file = put("calib.txt", edited(fault[0], fault[1]));
        const char *const paths[] = {file.c_str()};
        tp_rig_file read;
        EXPECT_TRUE(
            refused(tp_import_rig(paths, 1, nullptr, &read, nullptr, &error), file, fault[2]));
    }
}

} // namespace
