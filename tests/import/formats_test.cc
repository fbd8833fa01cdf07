// What is particular to each format but OpenCV's.
#include "tests/import/fixture.h"

namespace
{

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

const Pair pair;
const Motion first = pair.cameras[0].from_body, body;
const Motion rectified = pair.rectified().cameras[0].from_body;

TEST_F(Import, RosKeepsTheOrderOfAListAndSortsAFolder)
{
    const File left{"b.yaml", ros_file(Pair(8), 0)}, right{"a.yaml", ros_file(Pair(8), 1)};
    ASSERT_TRUE(imports({right, left}));
    EXPECT_TRUE(is(Pair(8), rectified, {1, 0}));
    EXPECT_THAT(notes(), HasSubstr("the right one, so give its image first"));
    ASSERT_TRUE(imports_paths({temp.path()}));
    EXPECT_TRUE(is(Pair(8), rectified));
    EXPECT_THAT(notes(), Not(HasSubstr("image first")));
    EXPECT_STREQ(file.camera_names[0], "b.yaml");
    options.camera_count = 2;
    options.cameras[1] = 1;
    ASSERT_TRUE(imports({right, left}));
    EXPECT_TRUE(is(Pair(8), rectified));
}

TEST_F(Import, RosRefusesFilesThatAreNoPair)
{
    const File left{"left.yaml", ros_file(pair, 0)};
    const auto with_right = [&](const std::string &from, const std::string &to) {
        return Files{left, {"right.yaml", replaced(ros_file(pair, 1), from, to)}};
    };
    const std::string shift = joined({pair.projection(1)[3]});
    EXPECT_TRUE(refuses(with_right(shift, "0"), "found no extrinsics"));
    EXPECT_TRUE(refuses(with_right(shift, "-68400"), "120, too long for metres; give --unit"));
    EXPECT_TRUE(refuses(with_right("570", "580"), "not of one stereo calibration"));
    EXPECT_TRUE(refuses(with_right("570", "0"), "has not been calibrated"));
    EXPECT_TRUE(refuses(with_right("plumb_bob", "double_sphere"), "'double_sphere', which is not"));
}

TEST_F(Import, RosAppliesAMessagesWindowAndBinning)
{
    std::string text = replaced(ros_message(pair, 0, false), "binning_x: 0", "binning_x: 2");
    text = replaced(replaced(text, "x_offset: 0", "x_offset: 40"), " width: 0", " width: 400");
    ASSERT_TRUE(imports({{"info.txt", text}}));
    const tp_lens &lens = file.rig.cameras[0].lens;
    EXPECT_THAT(lens.focal_px, ElementsAre(601.5 / 2, 603.25));
    EXPECT_THAT(lens.principal_px, ElementsAre((332.25 - 40) / 2, 237));
    EXPECT_EQ(file.rig.width, 200);
    EXPECT_TRUE(refuses({{"info.txt", ros_message(pair, 0, true) + ros_message(pair, 1, true)}},
                        "given twice, with different values"));
}

TEST_F(Import, KalibrFollowsALongerChain)
{
    const std::string chain = kalibr_chain(Pair(0), "T_cn_cnm1");
    const std::string third = replaced(chain.substr(chain.find("cam1:")), "cam1:", "cam2:");
    Pair truth(0);
    truth.cameras[1].from_body = pair.second_from_first() * truth.cameras[1].from_body;
    const Files files = {{"chain.yaml", chain + third + "  line_delay: 3.5e-05\n"}};
    ASSERT_TRUE(imports(files));
    EXPECT_EQ(file.rig.reference, TP_REFERENCE_CENTRE);
    choose({0, 2});
    ASSERT_TRUE(imports(files));
    EXPECT_TRUE(is(truth, first));
    EXPECT_EQ(file.rig.cameras[1].line_time_s, 3.5e-5);
}

TEST_F(Import, KalibrNamesWhatItCannotUse)
{
    const std::string chain = kalibr_chain(pair, "T_cn_cnm1");
    const char *const faults[][3] = {
        {"pinhole", "omni", "cam0.camera_model: found 'omni', which is not supported"},
        {"radtan", "fov", "cam0.distortion_model: found 'fov', which is not supported"},
        {"T_cn_cnm1", "T", "cam1: found no extrinsics"},
        {"[0, 0, 0, 1]", "[0.1, 0, 0, 1]", "expected [0 0 0 1]"},
        {"640", "640.5", "expected a whole number"},
    };
    for (const auto &[from, to, cause] : faults) {
        EXPECT_TRUE(refuses({{"chain.yaml", replaced(chain, from, to)}}, cause));
    }
    ASSERT_TRUE(imports({{"chain.yaml", chain + "  timeshift_cam_imu: 0.004\n"}}));
    EXPECT_THAT(notes(), HasSubstr("differ by 4.0 ms"));
    const std::string both = kalibr_chain(pair, "T_cn_cnm1 T_cam_imu");
    const std::string shift = joined({pair.cameras[1].from_body.t[0]});
    ASSERT_TRUE(imports({{"chain.yaml", replaced(both, shift, "0.5")}}));
    EXPECT_TRUE(is(pair, body));
    EXPECT_THAT(notes(), HasSubstr("its pose by the IMU disagrees"));
    options.rectified = true;
    EXPECT_TRUE(refuses({{"chain.yaml", chain}}, "found no rectification"));
}

TEST_F(Import, EurocFindsTheCamerasOfAFolder)
{
    const std::vector<std::string> paths =
        put({{"set/mav0/cam0/sensor.yaml", euroc_sensor(pair, 0)},
             {"set/mav0/CAM1/SENSOR.YAML", euroc_sensor(pair, 1)},
             {"set/mav0/imu0/sensor.yaml", "sensor_type: imu\n"}});
    for (const auto &given : {paths, {temp / "set"}, {temp / "set/mav0/"}}) {
        ASSERT_TRUE(imports_paths(given));
        EXPECT_TRUE(is(pair, body));
    }
    put({{"set/mav0/CAM1/SENSOR.YAML", euroc_sensor(pair, 1) + "]"}});
    EXPECT_FALSE(imports_paths({temp / "set"}));
    EXPECT_THAT(error.message, HasSubstr("SENSOR.YAML: line"));
}

TEST_F(Import, EurocSortsAFolderOnlyIfItsCamerasAreNumbered)
{
    Files files = {{"a.yaml", euroc_sensor(pair, 1)}, {"b.yaml", euroc_sensor(pair, 0)}};
    put(files);
    ASSERT_TRUE(imports_paths({temp.path()}));
    EXPECT_TRUE(is(pair, body));
    files[0].text = replaced(files[0].text, "bench cam1", "bench");
    put(files);
    ASSERT_TRUE(imports_paths({temp.path()}));
    EXPECT_TRUE(is(pair, body, {1, 0}));
    EXPECT_THAT(notes(), HasSubstr("keep their order"));
}

TEST_F(Import, KittiTellsRawFromRectifiedByTheSize)
{
    const Files files = {{"calib.txt", kitti_file(Pair(5))}};
    ASSERT_TRUE(imports(files));
    EXPECT_TRUE(is(pair.rectified(), rectified));
    EXPECT_THAT(notes(), HasSubstr("for raw ones give --size 640x480"));
    options.height = 480;
    options.width = 624;
    ASSERT_TRUE(imports(files));
    EXPECT_TRUE(is(pair.rectified(), rectified));
    options.width = 600;
    EXPECT_TRUE(refuses(files, "raw images of 640x480 or rectified ones of 624x480"));
}

TEST_F(Import, KittiReadsABenchmarksProjections)
{
    Pair truth = pair.rectified();
    Numbers moved = pair.projection(1);
    const Camera &lens = truth.cameras[1];
    moved[3] += lens.cx * 0.003;
    moved[7] = lens.fy * 0.002 + lens.cy * 0.003;
    moved[11] = 0.003;
    truth.cameras[1].from_body = Motion::of({}, {0, 0.002, 0.003}) * lens.from_body;
    ASSERT_TRUE(imports({{"000001.txt", "P0: " + joined(pair.projection(0)) +
                                            "\nP1: " + joined(moved) + "\nR0_rect: 1 0 0\n"}}));
    EXPECT_TRUE(is(truth, rectified));
    EXPECT_EQ(file.rig.width, 0);
}

TEST_F(Import, MiddleburyGivesItsOffsetAndRange)
{
    const std::string text = middlebury_file(pair);
    ASSERT_TRUE(imports({{"calib.txt", " " + replaced(replaced(text, "=", " = "), "\n", "\n\t")}}));
    tp_view view;
    ASSERT_EQ(tp_rig_view(&file.rig, &view, &error), TP_OK);
    EXPECT_TRUE(view.is_rectified);
    EXPECT_NEAR(view.disparity_offset_px, 12, 1e-9);
    EXPECT_TRUE(report.has_range);
    EXPECT_EQ(report.range.max_px, 70);
    const char *const faults[][3] = {
        {"doffs=12", "", "found no doffs"},
        {"doffs=12", "doffs=12,5", "doffs: found '12,5'"},
        {"=120", "=-120", "baseline: found -120"},
        {"=120", "=nan", "baseline: found 'nan'"},
        {"; 0 0 1", "", "cam0: found 6 numbers, expected 9"},
        {"isint=0", "ndisp=9", "ndisp: given twice"},
    };
    for (const auto &[from, to, cause] : faults) {
        EXPECT_TRUE(refuses({{"calib.txt", replaced(text, from, to)}}, cause));
    }
}

TEST_F(Import, ColmapReadsEachModelThatIsOneOfOurs)
{
    const std::pair<std::string, Camera> models[] = {
        {"SIMPLE_PINHOLE 640 480 600 320 240", {600, 600}},
        {"PINHOLE 640 480 600 610 320 240", {600, 610}},
        {"SIMPLE_RADIAL 640 480 600 320 240 0.1", {600, 600, 0, 0, {0.1}}},
        {"RADIAL 640 480 600 320 240 0.1 0.02", {600, 600, 0, 0, {0.1, 0.02}}},
        {"FULL_OPENCV 640 480 600 610 320 240 " + joined(Pair(8).cameras[0].distortion),
         {600, 610, 0, 0, Pair(8).cameras[0].distortion}},
        {"SIMPLE_FISHEYE 640 480 600 320 240", {600, 600, 0, 0, {}, true}},
        {"FISHEYE 640 480 600 610 320 240", {600, 610, 0, 0, {}, true}},
        {"SIMPLE_RADIAL_FISHEYE 640 480 600 320 240 0.1", {600, 600, 0, 0, {0.1}, true}},
        {"RADIAL_FISHEYE 640 480 600 320 240 0.1 0.02", {600, 600, 0, 0, {0.1, 0.02}, true}},
    };
    for (const auto &[line, camera] : models) {
        Pair truth;
        truth.cameras[0] = camera;
        truth.cameras[0].cx = 319.5;
        truth.cameras[0].cy = 239.5;
        ASSERT_TRUE(imports({{"cameras.txt", "1 " + line}}));
        EXPECT_TRUE(is(truth, body, {0})) << line;
    }
    EXPECT_TRUE(
        refuses({{"cameras.txt", "1 FOV 640 480 600 600 320 240 0.9"}}, "model FOV is not"));
    EXPECT_TRUE(refuses({{"cameras.txt", "#\n1 PINHOLE 640 480 600 320 240"}}, "line 2: the line"));
    EXPECT_TRUE(refuses({{"cameras.txt", "1 SIMPLE_PINHOLE 640 480 6 6 3 2"}}, "the 3 parameters"));
}

TEST_F(Import, ColmapHasNoScaleButTheBaselineGiven)
{
    put({{"sparse/0/cameras.txt", colmap_cameras(pair)},
         {"sparse/0/images.txt", colmap_images(pair, 31)},
         {"sparse/0/rigs.txt", "1 1 CAMERA 3\n2 1 CAMERA 7\n"}});
    ASSERT_TRUE(imports_paths({temp.path()}));
    EXPECT_THAT(notes(), HasSubstr("the scale is arbitrary"));
    EXPECT_STREQ(file.camera_names[1], "the right view.png");
    options.baseline_m = 0.12;
    ASSERT_TRUE(imports_paths({temp.path()}));
    EXPECT_TRUE(is(pair, body));
    EXPECT_THAT(notes(), Not(HasSubstr("arbitrary")));
}

TEST_F(Import, ColmapTakesPosesFromFramesOrAsksForThem)
{
    const File cameras{"cameras.txt", colmap_cameras(pair)};
    ASSERT_TRUE(imports({{"frames.txt", colmap_frames(pair)}, cameras}));
    EXPECT_TRUE(is(pair, body, {1, 0}));
    EXPECT_TRUE(refuses({cameras}, "give rigs.txt, images.txt or frames.txt too"));
    EXPECT_TRUE(refuses({{"images.txt", colmap_images(pair)}}, "give cameras.txt too"));
    EXPECT_TRUE(refuses({cameras, {"rigs.txt", "1 2 CAMERA 3 CAMERA 7 0"}}, "camera 7 in the rig"));
    EXPECT_TRUE(refuses({cameras, {"rigs.txt", "1 2 CAMERA 3 CAMERA 8 1 1 0 0 0 1 0 0"}},
                        "found no camera 8"));
    EXPECT_TRUE(refuses({cameras, {"rigs.txt", "1 2 CAMERA 3 CAMERA 7 1 2 0 0 0 1 0 0"}},
                        "the quaternion has the length 2"));
    const Files two_rigs = {cameras, {"rigs.txt", "2 2 CAMERA 1 CAMERA 2 0\n" + colmap_rigs(pair)}};
    EXPECT_TRUE(refuses(two_rigs, "found a second rig"));
    choose({3, 7});
    ASSERT_TRUE(imports(two_rigs));
    EXPECT_TRUE(is(pair, first));
}

TEST_F(Import, ColmapReadsImagesPastTheLimitOfOtherFiles)
{
    std::string points;
    for (int i = 0; i < 1000000; i++) {
        points += "100.25 200.25 -1 ";
    }
    ASSERT_TRUE(
        imports({{"cameras.txt", colmap_cameras(pair)},
                 {"images.txt", replaced(colmap_images(pair), "10.5 ", points + "10.5 ")}}));
    EXPECT_TRUE(is(pair, body));
}

TEST_F(Import, ChoosesAmongTheCamerasOfARigJson)
{
    ASSERT_TRUE(imports({{"chain.yaml", kalibr_chain(pair, "T_cam_imu")}}));
    EXPECT_TRUE(file.lacks_sensor);
    tp_folder *folder = nullptr;
    ASSERT_EQ(tp_folder_open(temp.path().c_str(), &folder, &error), TP_OK);
    EXPECT_EQ(tp_write_rig(folder, "rig.json", &file, &error), TP_OK);
    EXPECT_EQ(tp_folder_commit(folder, &error), TP_OK);
    tp_folder_close(folder);

    choose({1, 0});
    options.has_sensor = true;
    options.sensor = TP_SENSOR_GRBG;
    ASSERT_TRUE(imports_paths({temp / "rig.json"}));
    EXPECT_TRUE(is(pair, body, {1, 0}));
    EXPECT_STREQ(file.camera_names[0], "cam1");
    EXPECT_EQ(file.rig.sensor, TP_SENSOR_GRBG);
    EXPECT_EQ(notes(), "");
}

} // namespace
