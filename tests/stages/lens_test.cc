// Projection, unprojection, poses and the choice of the reference view.
#include <cmath>

#include <gmock/gmock.h>

#include "tests/stages/case.h"

namespace
{

using testing::HasSubstr;

tp_lens pinhole(int terms)
{
    const double all[] = {-0.28, 0.07, 2e-4,  -3e-4, 0.01, 0.05, 0.01,
                          0.002, 1e-3, -2e-4, 5e-4,  1e-4, 0.02, -0.03};
    tp_lens lens{TP_LENS_PINHOLE, {458.6, 457.3}, {367.7, 248.9}};
    std::copy(all, all + terms, lens.distortion);
    return lens;
}

tp_lens fisheye()
{
    tp_lens lens = pinhole(0);
    lens.model = TP_LENS_FISHEYE;
    lens.skew_px = 0.002 * lens.focal_px[0];
    const double terms[] = {-0.013, 0.021, -0.012, 0.002};
    std::copy(terms, terms + 4, lens.distortion);
    return lens;
}

tp_lens elphel()
{
    return {TP_LENS_ELPHEL, {600, 600}, {380, 235}, 0, {0.01, -0.02, 0.005, -0.004}, 376};
}

TEST(Lens, ProjectsAsOpenCvDoes)
{
    // From cv2.projectPoints and cv2.fisheye.projectPoints, whose pixel centres are whole numbers.
    const double points[2][3] = {{0.9, -0.55, 1.25}, {-0.3, 0.2, 2}};
    const std::pair<tp_lens, std::array<double, 4>> cases[] = {
        {pinhole(4), {642.983428911, 80.348855607, 299.017488789, 293.726155512}},
        {pinhole(5), {644.175237546, 79.622592708, 299.017465175, 293.72617121}},
        {pinhole(8), {633.154656885, 86.338300769, 299.128782639, 293.652169937}},
        {pinhole(12), {633.434683182, 86.524282118, 299.143590259, 293.659649364}},
        {pinhole(14), {636.338577348, 84.960596387, 299.281021941, 293.516324691}},
        {fisheye(), {640.412360419, 81.706447011, 299.258458515, 293.626266103}}};
    for (const auto &[lens, expected] : cases) {
        for (size_t i = 0; i < 2; i++) {
            double pixel[2];
            ASSERT_TRUE(tp_project(&lens, points[i], pixel));
            EXPECT_NEAR(pixel[0] - 0.5, expected[2 * i], 1e-6);
            EXPECT_NEAR(pixel[1] - 0.5, expected[2 * i + 1], 1e-6);
        }
    }
}

TEST(Lens, UnprojectsOutToTheCorners)
{
    tp_lens pincushion = pinhole(0);
    pincushion.distortion[0] = 0.6;
    tp_lens wide = fisheye();
    wide.focal_px[0] = wide.focal_px[1] = 220;
    std::fill_n(wide.distortion, 4, 0.001);
    for (const tp_lens &lens :
         {pinhole(4), pinhole(8), pinhole(14), pincushion, fisheye(), wide, elphel()}) {
        tp_error error;
        ASSERT_EQ(tp_lens_check(&lens, 752, 480, &error), TP_OK) << error.message;
        for (int y = 0; y <= 480; y += 40) {
            for (int x = 0; x <= 752; x += 47) {
                const double pixel[2] = {1.0 * x, 1.0 * y};
                double ray[3] = {}, back[2] = {};
                ASSERT_TRUE(tp_unproject(&lens, pixel, ray) && tp_project(&lens, ray, back));
                EXPECT_LE(std::hypot(back[0] - x, back[1] - y), 1e-8);
                EXPECT_NEAR(std::hypot(ray[0], ray[1], ray[2]), 1, 1e-12);
            }
        }
    }
}

TEST(Lens, HasNoPixelBehindAPinholeAndNoRayBeyondAFold)
{
    tp_lens lens = pinhole(0);
    lens.distortion[0] = -0.3;
    const double behind[3] = {0.1, 0, -1}, far_out[2] = {750, 470};
    double found[3];
    EXPECT_FALSE(tp_project(&lens, behind, found));
    EXPECT_FALSE(tp_unproject(&lens, far_out, found));
}

TEST(Lens, OneThatFoldsOverIsRefused)
{
    tp_lens barrel = pinhole(0), returning = barrel, pole = barrel, tangential = barrel;
    barrel.distortion[0] = -0.3;
    returning.distortion[0] = -1.0;
    returning.distortion[1] = 0.4;
    pole.distortion[0] = -2.05;
    pole.distortion[5] = -2;
    tangential.distortion[2] = 0.4;
    tp_lens folded_fisheye = fisheye(), folded_elphel = elphel();
    folded_fisheye.distortion[0] = -0.4;
    folded_elphel.distortion[3] = -0.4;
    for (const tp_lens &lens :
         {barrel, returning, pole, tangential, folded_fisheye, folded_elphel}) {
        tp_error error;
        ASSERT_EQ(tp_lens_check(&lens, 752, 480, &error), TP_ERR_ARGUMENT);
        EXPECT_THAT(error.message, HasSubstr("folds over"));
    }
    barrel.principal_px[0] = barrel.principal_px[1] = 150;
    EXPECT_EQ(tp_lens_check(&barrel, 300, 300, nullptr), TP_OK);
    // This one turns back at 322.0 px, and the corners are 325.3 px away.
    barrel.principal_px[0] = barrel.principal_px[1] = 230;
    EXPECT_EQ(tp_lens_check(&barrel, 460, 460, nullptr), TP_OK);
    barrel.distortion[1] = NAN;
    EXPECT_EQ(tp_lens_check(&barrel, 0, 0, nullptr), TP_ERR_ARGUMENT);
}

tp_pose pose_of(std::array<double, 3> turn_rad, std::array<double, 3> position_m)
{
    tp_pose pose{{}, {position_m[0], position_m[1], position_m[2]}};
    tp_rotation_from_vector(turn_rad.data(), pose.rotation);
    return pose;
}

TEST(Pose, TurnsByTheRightHandAndComposesFromTheRight)
{
    const tp_pose about_z = pose_of({0, 0, M_PI / 2}, {1, 0, 0});
    const tp_pose about_x = pose_of({M_PI / 2, 0, 0}, {0, 0, 5});
    const tp_pose both = tp_pose_compose(&about_z, &about_x), back = tp_pose_inverse(&both);
    double point[3] = {1, 2, 3};
    tp_pose_apply(&both, point, point);
    EXPECT_THAT(point, testing::Pointwise(testing::DoubleNear(1e-14), {4, 1, 7}));
    tp_pose_apply(&back, point, point);
    EXPECT_THAT(point, testing::Pointwise(testing::DoubleNear(1e-14), {1, 2, 3}));
}

TEST(Pose, RoundedRotationsAreMendedAndOthersRefused)
{
    tp_pose rounded{{{0.866, -0.5, 0}, {0.5, 0.866, 0}, {0, 0, 1}}};
    ASSERT_EQ(tp_pose_normalise(&rounded, nullptr), TP_OK);
    EXPECT_NEAR(rounded.rotation[0][0], 0.866 / std::hypot(0.866, 0.5), 1e-14);
    for (const double corner : {-1.0, 1.2, static_cast<double>(NAN)}) {
        tp_pose bad = rounded;
        bad.rotation[2][2] = corner;
        EXPECT_EQ(tp_pose_normalise(&bad, nullptr), TP_ERR_ARGUMENT) << corner;
    }
}

tp_rig pair_of(const tp_lens &lens)
{
    tp_rig rig{752, 480, TP_SENSOR_MONO, 2};
    for (int i = 0; i < 2; i++) {
        rig.cameras[i].lens = lens;
        rig.cameras[i].pose = pose_of({}, {0.2 * i, 0, 0});
    }
    return rig;
}

tp_view view_of(const tp_rig &rig)
{
    tp_view view;
    tp_error error;
    if (tp_rig_view(&rig, &view, &error) != TP_OK) {
        throw std::runtime_error(error.message);
    }
    return view;
}

TEST(View, RectifiedCamerasKeepTheShiftThatTheirImagesShow)
{
    tp_rig rig = pair_of(pinhole(0));
    rig.cameras[1].lens.principal_px[0] += 31.5;
    for (const int reference : {0, 1, static_cast<int>(TP_REFERENCE_CENTRE)}) {
        ASSERT_EQ(tp_rig_set_reference(&rig, reference, nullptr), TP_OK);
        const tp_view view = view_of(rig);
        EXPECT_TRUE(view.is_rectified);
        EXPECT_NEAR(view.disparity_offset_px, 31.5, 1e-9);
        EXPECT_NEAR(view.baseline_m, 0.2, 1e-15);
        EXPECT_EQ(view.positions[1][0], reference < 0 ? 0.5 : 1 - reference);
    }
    rig.cameras[1].lens.principal_px[1] += 0.1;
    EXPECT_FALSE(view_of(rig).is_rectified);
}

TEST(View, OnlyCamerasThatAShiftCannotMatchAreResampled)
{
    for (const double roll_rad : {0.005, 0.02, M_PI}) {
        tp_rig rig = pair_of(elphel());
        rig.cameras[1].pose = pose_of({0, 0, roll_rad}, {0.2, 0, 0});
        const tp_view view = view_of(rig);
        EXPECT_FALSE(view.is_rectified);
        EXPECT_FALSE(view.is_resampled[0]);
        EXPECT_EQ(view.is_resampled[1], roll_rad > 0.01);
    }
}

TEST(View, CamerasAtNearlyOnePlaceGiveNoBaseline)
{
    tp_rig rig = pair_of(pinhole(4));
    rig.cameras[rig.camera_count++] = rig.cameras[1];
    rig.cameras[2].pose.position_m[0] += 1e-5;
    EXPECT_NEAR(view_of(rig).baseline_m, 0.2, 1e-15);
}

TEST(View, TakesTheReferenceCamerasFrame)
{
    tp_rig rig = pair_of(pinhole(0));
    rig.cameras[1].width = 640;
    rig.cameras[1].height = 400;
    ASSERT_EQ(tp_rig_set_reference(&rig, 1, nullptr), TP_OK);
    const tp_view view = view_of(rig);
    EXPECT_EQ(view.width, 640);
    EXPECT_EQ(rig.cameras[0].width, 752);
    EXPECT_TRUE(view.is_resampled[0]);
    EXPECT_FALSE(view.is_resampled[1]);
}

} // namespace
