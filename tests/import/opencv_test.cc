// OpenCV's files: their many keys, and what they leave open.
#include <cmath>

#include "tests/import/fixture.h"

namespace
{

using testing::HasSubstr;
using testing::Not;

class OpenCv : public Import
{
protected:
    static Files file_of(const Entries &entries)
    {
        return {{"stereo.yml", opencv_yaml(entries)}};
    }

    static Files file_of(const Pair &cameras, double per_metre = 1)
    {
        return file_of(opencv_intrinsics(cameras) + opencv_extrinsics(cameras, per_metre));
    }

    Files edited(const std::string &from, const std::string &to) const
    {
        return {{"stereo.yml", replaced(file_of(pair)[0].text, from, to)}};
    }

    const Pair pair{5};
    const Motion first = pair.cameras[0].from_body;
};

TEST_F(OpenCv, KnowsTheKeysThatPeopleUse)
{
    const std::vector<std::string> spellings[] = {
        {"K1", "D1", "K2", "D2", "R", "T"},
        {"K0", "D0", "K1", "D1", "R", "t"},
        {"KL", "DL", "KR", "DR", "Rot", "Trans"},
        {"mtxL", "distL", "mtxR", "distR", "Rot", "Trns"},
        {"cameraMatrix1", "distCoeffs1", "cameraMatrix2", "distCoeffs2", "R", "T"},
        {"cameraMatrixL", "distCoeffsL", "cameraMatrixR", "distCoeffsR", "R", "T"},
        {"mtx_l", "dist_l", "mtx_r", "dist_r", "rotation_matrix", "translation_vector"},
        {"left_camera_matrix", "left_distortion_coefficients", "right_camera_matrix",
         "right_distortion_coefficients", "rotation", "translation"},
        {"Camera_Matrix_1", "Distortion_Coefficients_1", "Camera_Matrix_2",
         "Distortion_Coefficients_2", "Rotation_Matrix", "Translation_Vector"},
        {"LEFT.K", "LEFT.D", "RIGHT.K", "RIGHT.D", "Stereo.R", "Stereo.T"},
        {"cam1_intrinsics", "cam1_distortion", "cam2_intrinsics", "cam2_distortion", "R", "T"},
    };
    for (const auto &keys : spellings) {
        Entries entries = opencv_intrinsics(pair);
        entries.resize(4);
        entries = entries + opencv_extrinsics(pair);
        for (size_t i = 0; i < keys.size(); i++) {
            entries[i].first = keys[i];
        }
        const Entries others = {{"E", Numbers(9, 1)}, {"k1", {0.5}}, {"p2", {0.5}}, {"rms", {0.3}}};
        ASSERT_TRUE(imports(file_of(entries + others))) << keys[0];
        EXPECT_TRUE(is(pair, first)) << keys[0];
    }
}

TEST_F(OpenCv, ReadsSectionsListsAliasesAndARotationVector)
{
    const Motion motion = pair.second_from_first();
    const double scale = 2 * std::acos(motion.q[0]) / std::sin(std::acos(motion.q[0]));
    std::ostringstream text;
    text << "%YAML 1.2\n---\n";
    for (int i = 0; i < 2; i++) {
        text << (i ? "right" : "left") << ":\n  K: " << listed(pair.cameras.at(i).matrix())
             << "\n  D: [" << listed(pair.cameras.at(i).distortion)
             << "]\n  image_size: " << (i ? "*size" : "&size [640, 480]") << "\n";
    }
    text << "...\n---\nom: "
         << listed({scale * motion.q[1], scale * motion.q[2], scale * motion.q[3]})
         << "\nT: " << listed({motion.t.begin(), motion.t.end()});
    ASSERT_TRUE(imports({{"stereo.yml", text.str()}}));
    EXPECT_TRUE(is(pair, first));
    EXPECT_EQ(file.rig.height, 480);
}

TEST_F(OpenCv, ReadsAListThatFollowsItsKeyWithoutASpace)
{
    ASSERT_TRUE(imports(edited("data: [", "data:[")));
    EXPECT_TRUE(is(pair, first));
}

TEST_F(OpenCv, TakesTheLensFromTheModelOfDistortion)
{
    const std::string models = "camera_model: pinhole\ndistortion_model: equidistant\n";
    ASSERT_TRUE(imports({{"stereo.yml", file_of(Pair(4))[0].text + models}}));
    EXPECT_TRUE(is(Pair(4, true), first));
}

TEST_F(OpenCv, ReadsEveryNumberOfCoefficients)
{
    for (const int terms : {5, 8, 12, 14}) {
        ASSERT_TRUE(imports(file_of(Pair(terms))));
        EXPECT_TRUE(is(Pair(terms), first)) << terms;
    }
    EXPECT_TRUE(refuses(file_of(Pair(6)), "D1: found 6 coefficients, expected 4, 5, 8, 12 or 14"));
    EXPECT_TRUE(refuses(file_of(Pair(15)), "D1: found 15 numbers, expected at most 14"));
}

TEST_F(OpenCv, TakesFourCoefficientsAsAPinholesOnlyIfNoFisheyeHasThem)
{
    const struct {
        double focal_px;
        Numbers distortion;
        bool is_pinhole;
    } cases[] = {
        {400, {-0.28, 0.07, 2e-4, 2e-5}, true},
        {400, {-0.28, 0.07, 0, 0}, true},
        {600, {-0.1, 0.2, 1e-3, -2e-3}, true},
        {600, {0.05, -0.01, 0.002, -5e-4}, false},
        {240, {-0.1, 0.01, 0, 0}, false},
        {600, {0, 0, 0, 0}, true},
        {240, {0.003, 7e-4, -0.002, 2e-4}, false},
        {240, {0, 0, 0, 0}, false},
        {600, {0.2, 0.1, 0, 0}, false},
        {600, {0.2, 0.1, -0.3, 0.4}, false},
    };
    for (const auto &[focal_px, distortion, is_pinhole] : cases) {
        SCOPED_TRACE(listed(distortion));
        Pair lenses(4);
        for (Camera &camera : lenses.cameras) {
            camera.fx = camera.fy = focal_px;
            camera.distortion = distortion;
        }
        if (is_pinhole) {
            ASSERT_TRUE(imports(file_of(lenses)));
            EXPECT_TRUE(is(lenses, first));
            EXPECT_THAT(notes(), HasSubstr("taken as k1, k2, p1 and p2"));
        } else {
            EXPECT_TRUE(refuses(file_of(lenses), "give --lens pinhole or --lens fisheye"));
        }
    }
}

TEST_F(OpenCv, NamesTheHalfOfTheExtrinsicsThatItLacks)
{
    EXPECT_TRUE(refuses(edited("\nT:", "\nshift:"), "a rotation between the cameras, but no key"));
    EXPECT_TRUE(refuses(edited("\nR:", "\nturn:"), "no key such as R or rotation"));
}

TEST_F(OpenCv, CanBeToldWhatFourCoefficientsAre)
{
    for (const bool is_fisheye : {false, true}) {
        options.lens = is_fisheye ? TP_LENS_FISHEYE : TP_LENS_PINHOLE;
        ASSERT_TRUE(imports(file_of(Pair(4))));
        EXPECT_TRUE(is(Pair(4, is_fisheye), first));
    }
    EXPECT_TRUE(refuses(file_of(pair), "found 5 coefficients, expected 4 for a fisheye"));
    EXPECT_TRUE(
        refuses(edited("---", "---\ndistortion_model: plumb_bob"), "but --lens is fisheye"));
}

TEST_F(OpenCv, TakesMetresOnlyWhereNothingElseIsLikely)
{
    ASSERT_TRUE(imports(file_of(pair)));
    EXPECT_THAT(notes(), HasSubstr("0.12 is taken as metres"));
    for (const double per_metre : {0.01, 40.0, 100.0, 1000.0}) {
        options = {};
        EXPECT_TRUE(refuses(file_of(pair, per_metre), "give --unit"));
        for (const bool by_unit : {false, true}) {
            options.unit_m = by_unit ? 1 / per_metre : 0;
            options.baseline_m = by_unit ? 0 : 0.12;
            ASSERT_TRUE(imports(file_of(pair, per_metre)));
            EXPECT_TRUE(is(pair, first));
            EXPECT_THAT(notes(), Not(HasSubstr("metres")));
        }
    }
}

TEST_F(OpenCv, TellsFilesOfOneCameraApartByTheirNames)
{
    const auto lens = [&](int i) {
        return opencv_xml({{"camera_matrix", pair.cameras.at(i).matrix()},
                           {"distortion_coefficients", pair.cameras.at(i).distortion}});
    };
    const File motion{"pose.yml", opencv_yaml(opencv_extrinsics(pair))};
    for (const auto &[left, right] : {std::pair("bright/left.xml", "bright/right.xml"),
                                      std::pair("cam1/lens.xml", "cam2/lens.xml")}) {
        ASSERT_TRUE(imports({{right, lens(1)}, motion, {left, lens(0)}}));
        EXPECT_TRUE(is(pair, first, {1, 0}));
        ASSERT_TRUE(imports({{left, lens(0)}, motion, {right, lens(1)}}));
        EXPECT_TRUE(is(pair, first));
    }
    EXPECT_TRUE(refuses({{"a.xml", lens(0)}, {"bright.xml", lens(1)}, motion}, "in their names"));
    ASSERT_TRUE(imports({{"a.xml", lens(0)}, motion}));
    EXPECT_TRUE(is(pair, first, {0}));
    EXPECT_THAT(notes(), HasSubstr("the translation is not used"));
}

TEST_F(OpenCv, LeavesASizeThatItCannotTrustToTheImages)
{
    Entries entries = opencv_intrinsics(pair);
    entries.resize(4);
    entries = entries + opencv_extrinsics(pair);
    for (const Entries &size : {Entries{}, Entries{{"imageSize", {480, 640}}},
                                Entries{{"width", {9}}, {"height", {6}}}}) {
        ASSERT_TRUE(imports(file_of(entries + size)));
        EXPECT_EQ(file.rig.width, 0);
        EXPECT_THAT(notes(), HasSubstr("--size"));
    }
    options.width = 656;
    options.height = 492;
    ASSERT_TRUE(imports(file_of(entries)));
    EXPECT_EQ(file.rig.width, 656);
    EXPECT_TRUE(refuses(file_of(pair), "is for images of 640x480, but these are 656x492"));
}

TEST_F(OpenCv, SaysWhenTheFirstCameraIsTheRightOne)
{
    ASSERT_TRUE(imports(file_of(pair)));
    EXPECT_THAT(notes(), Not(HasSubstr("the right one")));
    ASSERT_TRUE(imports(file_of(pair, -1)));
    EXPECT_THAT(notes(), HasSubstr("the first camera is the right one"));
}

TEST_F(OpenCv, SaysWhatIsMissingOrWrong)
{
    EXPECT_TRUE(refuses(file_of(opencv_intrinsics(pair)), "found no extrinsics"));
    EXPECT_TRUE(refuses(file_of(opencv_extrinsics(pair)), "found no camera matrix, such as M1"));
    const char *const faults[][3] = {
        {"D2", "Q2", "found no distortion, such as D2"},
        {"M2", "M3", "M3: found a third camera"},
        {"601.5", ".Nan", "M1.data[0]: found '.Nan', expected a finite number"},
        {"601.5", "601,5", "M1: found 10 numbers, expected 9"},
        {"601.5", "-601.5", "expected [fx 0 cx; 0 fy cy; 0 0 1]"},
        {"-0.20000000000000001", "-2", "folds over"},
        {"---", "---\nxi: 1.2", "omnidirectional"},
        {"---", "---\nK1: [1, 0, 0, 0, 1, 0, 0, 0, 1]", "M1: it differs from K1"},
        {"   rows", "\trows", "line 4, column 1: not valid YAML: found a tab"},
    };
    for (const auto &[from, to, cause] : faults) {
        EXPECT_TRUE(refuses(edited(from, to), cause));
    }
    Entries entries = opencv_intrinsics(pair) + opencv_extrinsics(pair);
    EXPECT_TRUE(refuses({{"a.xml", replaced(opencv_xml(entries), "601.5", "601,5")}},
                        "found '601,5', expected a finite number with a decimal point"));
    entries[6].second[0] *= -1;
    EXPECT_TRUE(refuses(file_of(entries), "R: the rotation has the determinant"));
    entries[0].second = {600, 0, 0, 0, 600, 0, 320, 240, 1};
    EXPECT_TRUE(refuses(file_of(entries), "its transpose"));
    EXPECT_TRUE(refuses(file_of(pair, 0), "in one place"));
    options.rectified = true;
    EXPECT_TRUE(refuses(file_of(pair), "found no projection matrix, such as P1"));
}

} // namespace
