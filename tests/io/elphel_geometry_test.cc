// The geometry of Elphel's calib-tiff, corr-xml and dumps.
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <sstream>

#include "tests/io/elphel_fixture.h"

namespace
{

using namespace elphel;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;
using ElphelGeometry = ImportTest;

constexpr double degree = M_PI / 180;
const char main_rig[] = "EYESIS_DCT.", aux_rig[] = "EYESIS_DCT_AUX.";

// The first is the worked example's. Azimuths, tilts and zooms each sum to 0.
std::vector<Sensor> quad()
{
    return {{-0.5, -0.5, 0.001, -0.002, 0.003, 0.0005},
            {0.5, -0.5, -0.02, 0.01, -0.03, 0.002},
            {-0.5, 0.5, 0.004, 0.02, 0.01, -0.001},
            {0.5, 0.5, 0.015, -0.028, 0.02, -0.0015}};
}

TEST_F(ElphelGeometry, ReproducesTheWorkedExample)
{
    put_quad();
    put("a.corr-xml", corr_xml(vector_keys(main_rig, quad())));
    ASSERT_OK(import());
    ASSERT_OK(write(
        [&](tp_folder *out) { return tp_write_rig_with_files(out, "rig.json", &file, &error); }));
    ASSERT_OK(read("rig.json"));
    EXPECT_NEAR(rig.baseline_m, 0.2, 1e-15);
    EXPECT_EQ(rig.sensor, TP_SENSOR_GRBG);
    EXPECT_EQ(rig.cameras[3].line_time_s, 36.38e-6);

    // The virtual view has the mean focal length, and its principal point in the frame's centre.
    tp_view view;
    ASSERT_OK(tp_rig_view(&rig, &view, &error));
    view.lens.principal_px[0] = 1296;
    view.lens.principal_px[1] = 968;
    double ray[3];
    ASSERT_TRUE(tp_unproject(&view.lens, Pixel{2004, 404}.data(), ray));
    const double u = view.lens.focal_px[0] * ray[0] / ray[2];
    const double v = view.lens.focal_px[1] * ray[1] / ray[2];
    EXPECT_THAT((Pixel{u, v}),
                ElementsAre(DoubleNear(705.2069, 1e-4), DoubleNear(-561.7750, 1e-4)));
    EXPECT_THAT(project(0, u, v, 10),
                ElementsAre(DoubleNear(2009.7561, 1e-4), DoubleNear(394.3974, 1e-4)));
    expect_sensors(quad(), 1e-8);
}

TEST_F(ElphelGeometry, StartsFromTheSensorsUntilAVectorReplacesThat)
{
    std::vector<Sensor> start = quad();
    for (int i = 0; i < 4; i++) {
        // The rig looks 30 degrees right, and one heading is written a whole turn on.
        Properties keys = sensor_keys(4 + i);
        keys["right"] = text_of(200 * start[i].rx * std::cos(30 * degree));
        keys["forward"] = text_of(-200 * start[i].rx * std::sin(30 * degree));
        keys["aheading"] = text_of(30 + start[i].azimuth / degree + (i == 2 ? 360 : 0));
        keys["elevation"] = text_of(start[i].tilt / degree);
        keys["roll"] = text_of(start[i].roll / degree);
        keys["focalLength"] = text_of(4.5 * (1 + start[i].zoom));
        keys["px0"] = text_of(start[i].x0 += i);
        put_sensor(keys);
    }
    ASSERT_OK(import({"sensor-06.calib-tiff", "sensor-04.calib-tiff", "sensor-07.calib-tiff",
                      "sensor-05.calib-tiff"}));
    expect_sensors(start, 1e-8);
    EXPECT_STREQ(file.camera_names[0], "sensor-04");
    EXPECT_THAT(notes(), HasSubstr("there is no correction vector"));

    std::vector<Sensor> vector(4), corrected = start;
    vector[1].roll = 0.005;
    for (int i = 0; i < 4; i++) {
        corrected[i].azimuth = corrected[i].tilt = corrected[i].zoom = 0;
        corrected[i].roll += vector[i].roll;
    }
    put("a.corr-xml", corr_xml(vector_keys(aux_rig, vector)));
    options.camera_count = 2;
    options.cameras[0] = 7;
    options.cameras[1] = 5;
    ASSERT_OK(import());
    expect_sensors({corrected[3], corrected[1]}, 1e-8);
}

TEST_F(ElphelGeometry, TakesCylindricalPlacesAndARing)
{
    std::vector<Sensor> ring;
    for (int i = 0; i < 6; i++) {
        const double x = std::sin(60 * i * degree), y = -std::cos(60 * i * degree);
        ring.push_back({x / std::sqrt(2), y / std::sqrt(2)});
        Properties keys = sensor_keys(i);
        keys["cartesian"] = "false";
        keys["azimuth"] = text_of(std::atan2(110 * x, 40) / degree);
        keys["radius"] = text_of(std::hypot(110 * x, 40));
        keys["heading"] = text_of(-std::atan2(110 * x, 40) / degree);
        keys["height"] = text_of(-110 * y);
        put_sensor(keys);
    }
    ASSERT_OK(import());
    EXPECT_NEAR(rig.baseline_m, 0.22 / std::sqrt(2), 1e-12);
    expect_sensors(ring, 1e-8);
}

TEST_F(ElphelGeometry, ReadsDumpsOfEitherSizeAndByteOrder)
{
    for (const int slots : {16, 4}) {
        const bool big_endian = slots == 4;
        put("aux.geometry_correction", bytes_of(geometry_dump(quad(), slots), big_endian));
        put("aux.correction_vector", bytes_of(vector_dump(quad(), slots), big_endian));
        ASSERT_OK(import());
        expect_sensors(quad(), 1e-3);
        EXPECT_NEAR(rig.cameras[2].delay_s, -20 * 3e-5, 1e-10);
    }
    // Unlike a dump's, a corr-xml's roll is added to the calibrated one.
    std::filesystem::remove(path("aux.correction_vector"));
    EXPECT_TRUE(import_refused("found no directions of the sensors"));
    Properties entries = vector_keys(main_rig, std::vector<Sensor>(4));
    entries.merge(vector_keys(aux_rig, quad()));
    put("a.corr-xml", corr_xml(entries));
    std::vector<Sensor> rolled = quad();
    for (Sensor &sensor : rolled) {
        sensor.roll += degree;
    }
    ASSERT_OK(import());
    expect_sensors(rolled, 1e-3);
}

TEST_F(ElphelGeometry, AsksWhichRigWhereBothFit)
{
    put_quad();
    Properties entries = vector_keys(main_rig, std::vector<Sensor>(4));
    entries.merge(vector_keys(aux_rig, quad()));
    put("a.corr-xml", corr_xml(entries));
    EXPECT_TRUE(import_refused("both have 4 sensors; choose with --prefix"));
    options.elphel_prefix = "aux";
    ASSERT_OK(import());
    expect_sensors(quad(), 1e-8);

    options.elphel_prefix = nullptr;
    entries.merge(vector_keys(main_rig, std::vector<Sensor>(16)));
    put("a.corr-xml", corr_xml(entries));
    ASSERT_OK(import());
    expect_sensors(quad(), 1e-8);
}

// By Elphel's image velocity, the rates below move a point as this motion of the rig does.
TEST_F(ElphelGeometry, GivesTheRatesAsAScenesMotion)
{
    const double rates[6] = {0.1, 0.2, 0.3, 4, 5, 6}, time = 1e-6, u = 500, v = -300, d = 20;
    Floats vector = vector_dump({{}}, 16);
    std::copy(rates, rates + 6, vector.end() - 6);
    put("main.geometry_correction", bytes_of(geometry_dump({{}}, 16)));
    put("main.correction_vector", bytes_of(vector));
    ASSERT_OK(import());
    const std::string all = notes();
    const size_t start = all.find("\"motion\"");
    ASSERT_NE(start, std::string::npos);
    put("scene.json", R"({"format": "tileproc-scene", "version": 1, "images": ["a"], )" +
                          all.substr(start, all.find('\n', start) - start) + "}");
    tp_scene_file scene;
    ASSERT_OK(tp_read_scene(path("scene.json").c_str(), &scene, &error));
    const Pixel still = project(0, u, v, d);
    double turn[3];
    for (int i = 0; i < 3; i++) {
        turn[i] = scene.motion.turn_rad_s[i] * time;
        rig.cameras[0].pose.position_m[i] = scene.motion.velocity_m_s[i] * time;
    }
    tp_scene_file_free(&scene);
    tp_rotation_from_vector(turn, rig.cameras[0].pose.rotation);
    const Pixel moved = project(0, u, v, d), before = to_sensor({}, u, v, d);

    const double f = 4500 / 2.2, step = time * d / 0.2;
    const Pixel after = to_sensor({0, 0, rates[1] * time, rates[0] * time, rates[2] * time},
                                  u + step * (u * rates[5] / f - rates[3]),
                                  v + step * (v * rates[5] / f + rates[4]), d);
    for (int axis = 0; axis < 2; axis++) {
        EXPECT_NEAR((moved[axis] - still[axis]) / time, (after[axis] - before[axis]) / time, 0.01);
    }
}

TEST_F(ElphelGeometry, ReadsAStackThatTifffileWrote)
{
    if (std::system("/usr/bin/python3 -c 'import tifffile' 2>/dev/null") != 0) {
        GTEST_SKIP() << "Skipped: /usr/bin/python3 has no tifffile";
    }
    const std::string script = put("write.py", R"(import sys, numpy, tifffile
info = open(sys.argv[1], encoding="latin-1").read()
slices = numpy.float32([0, 0, 1, 0.5, 1, 2])[:, None, None] * numpy.ones((8, 11), "f4")
tifffile.imwrite(sys.argv[1], slices, imagej=True, byteorder=sys.argv[2],
                 metadata={"axes": "ZYX", "Labels": list("XYMRGB"), "Info": info})
)");
    for (int channel = 0; channel < 4; channel++) {
        std::ostringstream info, command;
        for (const auto &[key, value] : sensor_keys(channel)) {
            info << '<' << key << '>' << value << "</" << key << '>';
        }
        command << "/usr/bin/python3 '" << script << "' '"
                << put(std::to_string(channel) + ".CALIB-TIFF",
                       "<properties>" + info.str() + "</properties>")
                << (channel % 2 ? "' '<'" : "' '>'");
        ASSERT_EQ(std::system(command.str().c_str()), 0);
    }
    ASSERT_OK(import());
    expect_sensors({{-0.5, -0.5}, {0.5, -0.5}, {-0.5, 0.5}, {0.5, 0.5}}, 1e-8);
    for (int i = 0; i < 4; i++) {
        const Pixels flat = Pixels::of(rig.cameras[i].conditioning.flat);
        EXPECT_THAT(Floats(flat.samples.end() - 3, flat.samples.end()), ElementsAre(0.5, 1, 2));
    }
}

TEST_F(ElphelGeometry, NamesWhatIsWrongInASensor)
{
    const char *const faults[][3] = {
        {"px0", nullptr, "sensor-02.calib-tiff: found no px0"},
        {"focalLength", "4,5", "focalLength: found '4,5'"},
        {"pixelSize", "NaN", "pixelSize: found 'NaN'"},
        {"cartesian", "maybe", "expected true or false"},
        {"cartesian", nullptr, "found no azimuth"},
        {"distortionB", "-0.03", "distortionB is -0.03, expected -0.02 as in"},
        {"lwir", "true", "monochrome is 1, expected 0"},
        {"defects", "1:2:0.5 3;4", "defects: found '3;4', expected x:y:deviation"},
        {"defects", "2592:0:1", "outside the 2592x1936 frame"},
    };
    put_quad();
    for (const auto &fault : faults) {
        Properties keys = sensor_keys(2);
        keys.erase(fault[0]);
        if (fault[1]) {
            keys[fault[0]] = fault[1];
        }
        put_sensor(keys);
        EXPECT_TRUE(import_refused(fault[2])) << fault[0];
    }
    const Floats cells(size_t{11} * 8);
    put("sensor-02.calib-tiff", stack(8, 11, {cells, cells}, sensor_keys(2)));
    EXPECT_TRUE(import_refused("the slices are 8x11, expected 11x8"));
    put("sensor-02.calib-tiff", stack(16000, 16000, {cells}, sensor_keys(2)));
    EXPECT_TRUE(import_refused("truncated"));
    put("sensor-02.calib-tiff", stack(11, 8, {cells, cells}, sensor_keys(1)));
    EXPECT_TRUE(import_refused("sensor-01.calib-tiff describes the same"));
    put("sensor-02.calib-tiff", stack(11, 8, {cells, cells}, {}));
    EXPECT_TRUE(import_refused("found no properties"));
    const std::string whole = stack(11, 8, std::vector(6, cells), sensor_keys(2));
    for (size_t size = 1; size < whole.size() - 4; size += 61) {
        put("sensor-02.calib-tiff", whole.substr(0, size));
        EXPECT_TRUE(import_refused("sensor-02.calib-tiff")) << size;
    }
}

TEST_F(ElphelGeometry, NamesWhatIsMissingOrAtOdds)
{
    Properties entries = vector_keys(main_rig, quad());
    put("a.corr-xml", corr_xml(entries));
    EXPECT_TRUE(import_refused("found no lenses"));
    put_quad();
    put("main.correction_vector", bytes_of(vector_dump(quad(), 16)));
    EXPECT_TRUE(import_refused("expected the dumps' .geometry_correction"));
    put("main.geometry_correction", bytes_of(Floats(164)));
    EXPECT_TRUE(import_refused("found 656 bytes, expected 660, or 228"));
    put("main.geometry_correction", bytes_of(geometry_dump({{}, {}}, 16)));
    EXPECT_TRUE(import_refused("found 2 sensors of 2592x1936, expected the calib-tiffs' 4"));
    put("main.geometry_correction", bytes_of(geometry_dump(quad(), 16)));
    EXPECT_TRUE(import_refused("has a correction vector too"));
    entries.erase("EYESIS_DCT.extrinsic_corr_zoom1");
    put("a.corr-xml", corr_xml(entries));
    EXPECT_TRUE(import_refused("found no EYESIS_DCT.extrinsic_corr_zoom1"));
    put("a.corr-xml", corr_xml(vector_keys(aux_rig, std::vector<Sensor>(16))));
    EXPECT_TRUE(import_refused("the main rig has 0 sensors and the aux rig 16, expected 4"));
    put("a.corr-xml", corr_xml({{"other", "1"}}));
    EXPECT_TRUE(import_refused("found no correction vector"));
    put("aux.geometry_correction", bytes_of(geometry_dump(quad(), 16)));
    EXPECT_TRUE(import_refused("found main and aux dumps"));
}

} // namespace
