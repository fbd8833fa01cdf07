// Calibrations that other people made with the tools themselves.
#include <cmath>

#include "tests/import/fixture.h"

namespace
{

using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pointwise;

class Samples : public Import
{
protected:
    void SetUp() override
    {
        SKIP_WITHOUT_DATA("data/calib");
    }

    testing::AssertionResult imports_sample(const std::string &name)
    {
        return imports_paths({support::data_path("data/calib/" + name)});
    }

    /// Where each camera sees a point of the rig's frame.
    Numbers pixels_of(const Point &point) const
    {
        Numbers pixels(2 * static_cast<size_t>(file.rig.camera_count), NAN);
        for (int i = 0; i < file.rig.camera_count; i++) {
            const tp_pose camera_from_rig = tp_pose_inverse(&file.rig.cameras[i].pose);
            double own[3];
            tp_pose_apply(&camera_from_rig, point.data(), own);
            tp_project(&file.rig.cameras[i].lens, own, &pixels.at(2 * i));
        }
        return pixels;
    }
};

TEST_F(Samples, EurocsTwoFormsAgree)
{
    ASSERT_TRUE(imports_sample("euroc/mav0"));
    EXPECT_NEAR(baseline_m(), 0.110, 1e-4);
    const Numbers by_sensors = pixels_of({0.4, -0.7, 2});
    ASSERT_TRUE(imports_sample("euroc/kalibr_imucam_chain.yaml"));
    EXPECT_THAT(pixels_of({0.4, -0.7, 2}), Pointwise(DoubleNear(1e-9), by_sensors));
}

TEST_F(Samples, KalibrsChainAgreesWithItsImuPoses)
{
    ASSERT_TRUE(imports_sample("kalibr_uzhfpv"));
    EXPECT_EQ(file.rig.cameras[1].lens.model, TP_LENS_FISHEYE);
    const Numbers by_chain = pixels_of({2, 0.5, -0.4});
    const std::string text =
        support::read_file(support::data_path("data/calib/kalibr_uzhfpv/kalibr_imucam_chain.yaml"));
    ASSERT_TRUE(imports({{"chain.yaml", replaced(text, "T_cn_cnm1", "unused")}}));
    EXPECT_THAT(pixels_of({2, 0.5, -0.4}), Pointwise(DoubleNear(1e-6), by_chain));
}

TEST_F(Samples, OpenCvsMotionAgreesWithItsRectification)
{
    EXPECT_FALSE(imports_sample("opencv_stereo_yml"));
    EXPECT_THAT(error.message, HasSubstr("the baseline is 5.05871, in a unit that is not stated"));
    options.unit_m = 0.025;
    ASSERT_TRUE(imports_sample("opencv_stereo_yml"));
    const Numbers by_motion = pixels_of({0.3, -0.2, 1});
    const auto folder = support::data_path("data/calib/opencv_stereo_yml");
    const std::string text =
        replaced(support::read_file(folder / "extrinsics.yml"), "\nT:", "\nU:");
    ASSERT_TRUE(imports_paths({folder / "intrinsics.yml", put({{"ex.yml", text}})[0]}));
    EXPECT_THAT(pixels_of({0.3, -0.2, 1}), Pointwise(DoubleNear(1e-6), by_motion));
}

TEST_F(Samples, OpenCvsChessboardHasNoExtrinsics)
{
    EXPECT_FALSE(imports_sample("opencv_chessboard/intrinsics.yml"));
    EXPECT_THAT(error.message, HasSubstr("found no extrinsics"));
    EXPECT_FALSE(imports_sample("opencv_chessboard/stereo_calib.xml"));
    EXPECT_THAT(error.message, HasSubstr("found no calibration"));
    ASSERT_TRUE(imports_sample("opencv_chessboard/left_intrinsics.yml"));
    EXPECT_EQ(file.rig.width, 640);
    EXPECT_THAT(pixels_of({0, 0, 1}), Pointwise(DoubleNear(1e-5), {342.78315, 236.07083}));
}

TEST_F(Samples, RosHasTheBaselineOfItsProjection)
{
    ASSERT_TRUE(imports_sample("ros_camera_info"));
    EXPECT_NEAR(baseline_m(), 24.11787 / 380.57128, 1e-12);
    EXPECT_THAT(file.rig.cameras[1].lens.focal_px, ElementsAre(421.2142, 420.31994));
}

TEST_F(Samples, KittisRawAndRectifiedCamerasAreInTheSamePlaces)
{
    for (const int width : {1242, 1392}) {
        options.width = width;
        options.height = width == 1242 ? 375 : 512;
        ASSERT_TRUE(imports_sample("kitti_raw"));
        EXPECT_NEAR(baseline_m(0, 1), 0.5372, 1e-4);
        EXPECT_NEAR(baseline_m(0, 2), 0.0598, 3e-4);
        EXPECT_EQ(file.rig.cameras[1].lens.focal_px[0], width == 1242 ? 721.5377 : 989.5267);
    }
}

TEST_F(Samples, ColmapsImagesMustBeChosen)
{
    EXPECT_FALSE(imports_sample("colmap"));
    EXPECT_THAT(error.message, HasSubstr("found 52 cameras, so choose at most 16 with --cameras"));
    choose({5, 9});
    options.baseline_m = 0.5;
    ASSERT_TRUE(imports_sample("colmap"));
    EXPECT_NEAR(baseline_m(), 0.5, 1e-12);
    EXPECT_THAT(file.rig.cameras[1].lens.principal_px, ElementsAre(960, 540));
}

TEST_F(Samples, MiddleburysShiftFollowsItsFormula)
{
    SKIP_WITHOUT_DATA("data/stereo/Playroom");
    ASSERT_TRUE(imports_sample("../stereo/Playroom"));
    const Numbers pixels = pixels_of({0.2, 0.1, 3});
    EXPECT_NEAR(0.342789 * 1004.821 / (pixels[0] - pixels[2] + 69.796), 3, 1e-9);
    EXPECT_EQ(report.range.max_px, 83);
}

} // namespace
