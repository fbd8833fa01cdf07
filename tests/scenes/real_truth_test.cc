// Real rigs and flawed sensors: the images, the truth and the rig that is told all agree.
#include <cmath>
#include <stdexcept>

#include <gmock/gmock.h>

#include "tests/scenes/rendered.h"

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wpedantic" // for C's compound literals
extern "C" {
#include "scenes/optics.h"
}
#pragma GCC diagnostic pop

namespace
{

using testing::HasSubstr;

// The first two answers are those of OpenCV's projectPoints().
TEST(Optics, ProjectsAsTheModelsAreDefinedAndBack)
{
    const struct {
        tp_lens lens;
        synth_point tangent, pixel;
    } cases[] = {
        {{TP_LENS_PINHOLE,
          {500, 510},
          {320.5, 240.25},
          0,
          {-.2, .05, .001, -.002, .01, .03, -.01, .004, .003, -.001, .002, .0005, .02, -.03}},
         {0.5, -0.3},
         {554.43123370, 97.88673646}},
        {{TP_LENS_FISHEYE, {500, 510}, {320.5, 240.25}, 0, {-.03, .01, -.004, .001}},
         {1.5, -0.9},
         {760.11038880, -28.79155794}},
        // r = 1/2, so the factor is 1 - 0.02 / 2 + 0.04 * 3 / 4 = 1.02.
        {{TP_LENS_ELPHEL, {500, 500}, {300, 200}, 10, {0.02, -0.04}, 500},
         {0.3, 0.4},
         {300 + 153 + 4.08, 200 + 204}},
    };
    for (const auto &[lens, tangent, pixel] : cases) {
        const synth_point found = synth_project(&lens, tangent);
        EXPECT_LE(std::hypot(found.x - pixel.x, found.y - pixel.y), 1e-6) << lens.model;
        const synth_inverse near = synth_invert(&lens, {pixel.x - 20, pixel.y + 15});
        const synth_point back = synth_unproject(&lens, &near, pixel);
        EXPECT_LE(500 * std::hypot(back.x - tangent.x, back.y - tangent.y), 1e-4) << lens.model;
    }
}

// The camera's pose while its height `y` is exposed.
tp_pose exposed_pose(const Rendered &scene, const tp_camera &camera, double y)
{
    tp_pose moved = tp_pose_identity();
    if (const tp_motion *motion = synth_motion(scene.get())) {
        double turn[3];
        for (int i = 0; i < 3; i++) {
            const double time_s = camera.delay_s + y * camera.line_time_s;
            turn[i] = time_s * motion->turn_rad_s[i];
            moved.position_m[i] = time_s * motion->velocity_m_s[i];
        }
        tp_rotation_from_vector(turn, moved.rotation);
    }
    return tp_pose_compose(&moved, &camera.pose);
}

// Where a camera sees a pixel of the reference view, by the library's formulas.
synth_point transfer(const Rendered &scene, int camera, int x, int y, double disparity)
{
    const tp_view &view = *synth_view(scene.get());
    tp_camera reference = scene.rig().cameras[std::max(scene.rig().reference, 0)];
    reference.pose = view.pose;
    double pixel[2] = {x + 0.5, y + 0.5}, point[3];
    EXPECT_TRUE(tp_unproject(&view.lens, pixel, point));
    const double depth_m =
        view.lens.focal_px[0] * view.baseline_m / (disparity + view.disparity_offset_px);
    for (double &coordinate : point) {
        coordinate *= depth_m / point[2];
    }
    const tp_pose rig_from_view = exposed_pose(scene, reference, pixel[1]);
    tp_pose_apply(&rig_from_view, point, point);
    const tp_camera &own = scene.rig().cameras[camera];
    for (int i = 0; i < 8; i++) {
        const tp_pose rig_from_camera = exposed_pose(scene, own, pixel[1]);
        const tp_pose camera_from_rig = tp_pose_inverse(&rig_from_camera);
        double local[3];
        tp_pose_apply(&camera_from_rig, point, local);
        EXPECT_TRUE(tp_project(&own.lens, local, pixel));
    }
    return {pixel[0], pixel[1]};
}

bool is_inside(const Plane &image, synth_point at, double margin)
{
    return at.x > margin && at.y > margin && at.x < image.width - margin &&
           at.y < image.height - margin;
}

const std::pair<const char *, const char *> real_rigs[] = {
    {"lenses", R"("positions": [[0, 0], [1, 0], [0, 1]], "cameras": [
        {"distortion": [-0.2, 0.05, 0.002, -0.003], "skew": 1},
        {"model": "fisheye", "focal": [130, 135], "distortion": [0.02], "off_centre": [3, -2]},
        {"model": "elphel", "distortion": [0.01, -0.04], "size": [100, 110]}])"},
    {"poses", R"("positions": [[0, 0, 0.2], [1, 0.1, -0.5], [0, 1, 0.8]], "reference": 1,
        "cameras": [{"turn": [0, 0, 90]}, {"turn": [2, -5, 3]}, {"turn": [0, 0, 180]}])"},
    {"offset", R"("positions": [[0, 0], [1, 0]], "cameras": [{}, {"off_centre": [4, 0]}])"},
    {"shutter", R"("positions": [[0, 0], [0.5, 1]],
        "cameras": [{"readout": 0.03}, {"readout": -0.02, "delay": 0.04}],
        "motion": {"velocity": [1, -0.5, 2], "turn": [20, -30, 25]})"},
};

std::string real_scene(const char *rig, const std::string &surfaces)
{
    return R"("width": 120, "height": 96, "pixels": "float", "surfaces": [)" + surfaces + "], " +
           rig;
}

TEST(RealTruth, WarpsEveryCameraOntoASlantedPlane)
{
    for (const auto &[name, rig] : real_rigs) {
        const Rendered scene = Rendered::describe(
            real_scene(rig, R"({"disparity": 6, "slant": [0.02, 0.03], "draw": [{"fill": 0.5}]})"));
        const Plane ideal = scene.ideal(), disparity = scene.truth().disparity;
        for (int camera = 0; camera < scene.rig().camera_count; camera++) {
            const Plane view = scene.camera(camera);
            double squared_error = 0, squared_step = 0;
            int count = 0;
            for (int y = 0; y < ideal.height; y += 2) {
                for (int x = 1; x < ideal.width; x += 2) {
                    const synth_point at = transfer(scene, camera, x, y, disparity.at(x, y));
                    if (is_inside(view, at, Plane::reach + 1)) {
                        squared_error += std::pow(view.interpolate(at.x, at.y) - ideal.at(x, y), 2);
                        squared_step += std::pow(ideal.at(x, y) - ideal.at(x - 1, y), 2);
                        count++;
                    }
                }
            }
            EXPECT_GT(count, 1000) << name << camera;
            // A shift of one pixel would score 1. What is left is the interpolator's aliasing.
            EXPECT_LE(std::sqrt(squared_error / squared_step), 0.025) << name << camera;
        }
    }
}

TEST(RealTruth, IsVisibleWhereEveryCameraShowsThatSurface)
{
    for (const auto &[name, rig] : real_rigs) {
        const Rendered scene = Rendered::describe(real_scene(rig, R"(
            {"disparity": 2, "grain": 0, "draw": [{"fill": 0}]},
            {"disparity": 14, "grain": 0, "draw": [{"ellipse": [55, 45, 25, 20], "fill": 1}]})"));
        const Truth truth = scene.truth();
        std::vector<Plane> views;
        views.reserve(scene.rig().camera_count);
        for (int camera = 0; camera < scene.rig().camera_count; camera++) {
            views.push_back(scene.camera(camera));
        }
        int wrong = 0, hidden = 0;
        for (int y = 0; y < truth.surface.height; y++) {
            for (int x = 0; x < truth.surface.width; x++) {
                double most_unlike = 0;
                bool in_frames = true;
                for (size_t i = 0; in_frames && i < views.size(); i++) {
                    const synth_point at = transfer(scene, i, x, y, truth.disparity.at(x, y));
                    in_frames = is_inside(views[i], at, 0);
                    const double light = in_frames ? views[i].at(at.x, at.y) : 0;
                    most_unlike =
                        std::max(most_unlike, std::abs(light - (truth.surface.at(x, y) - 1)));
                }
                hidden += in_frames && most_unlike > 0.9;
                wrong += truth.visible.at(x, y) ? !in_frames || most_unlike > 0.9
                                                : in_frames && most_unlike < 0.1;
            }
        }
        EXPECT_GT(hidden, 200) << name;
        EXPECT_EQ(wrong, 0) << name;
    }
}

const std::string flawed = R"("width": 80, "height": 60, "pixels": "float", "sensor": "RGB",
    "white": 1000, "positions": [[0, 0], [0, 0]], "white_balance": [2, 1, 1.5],
    "surfaces": [{"disparity": 1, "draw": [{"fill": [0.1, 1], "gradient": [0, 0, 80, 0]}]}],
    "every_camera": {"black_level": [60, 64, 70], "saturation": 700, "gain": 2},
    "cameras": [{}, {"gain": 1.1, "offset": -20, "vignetting": 0.4, "defects": 10,
                     "mask": [0, 0.5, 0.25, 1]}])";

TEST(Flaws, AreUndoneByTheConditioningThatIsTold)
{
    const Rendered scene = Rendered::describe(flawed);
    const CompleteRig rig(scene);
    const tp_conditioning &told = rig.cameras[1].conditioning;
    const auto *flat = static_cast<const float *>(told.flat.pixels);
    const auto *mask = static_cast<const uint8_t *>(told.mask.pixels);
    EXPECT_NEAR(flat[0], 0.6, 0.01);
    ASSERT_EQ(told.defect_count, 10);
    const Plane visible = scene.truth().visible;
    int saturated = 0;
    for (int colour = 0; colour < 3; colour++) {
        Plane readings = scene.camera(1, colour);
        const Plane ideal = scene.ideal(colour);
        for (int i = 0; i < 10; i++) {
            double &reading = readings.values[told.defects[i].y * 80 + told.defects[i].x];
            EXPECT_EQ(reading, i % 2 ? 0 : 700);
            reading = -1;
        }
        for (int i = 0; i < 80 * 60; i++) {
            const double reading = readings.values[i], above = reading - told.black[colour];
            ASSERT_EQ(mask[i] == 0, i % 80 < 20 && i / 80 >= 30);
            ASSERT_EQ(visible.values[i], mask[i]);
            ASSERT_LE(reading, 700);
            saturated += reading == 700;
            if (reading >= 0 && reading < 700) {
                const double counts =
                    rig.white_balance[colour] * (told.gain * above / flat[i] + told.offset);
                ASSERT_NEAR(mask[i] ? counts - ideal.values[i] : above, 0, 1e-3);
            }
        }
    }
    EXPECT_GT(saturated, 100);
}

TEST(Flaws, ThatAreWithheldStayInTheImagesAlone)
{
    const Rendered scene = Rendered::describe(flawed + R"(, "withhold": ["black_level",
        "saturation", "white_balance", "gain", "vignetting", "defects", "mask"])");
    EXPECT_EQ(scene.camera(1).values, Rendered::describe(flawed).camera(1).values);
    const CompleteRig rig(scene);
    const tp_conditioning &told = rig.cameras[1].conditioning;
    EXPECT_THAT(
        (std::vector{told.black[2], told.white, told.gain, told.offset, rig.white_balance[0]}),
        testing::Each(0));
    EXPECT_FALSE(told.flat.pixels || told.mask.pixels || told.defects);
}

TEST(BuiltIn, RealQuadsAreResampledAsTheirNamesSay)
{
    for (const std::string name : {"quad.distorted", "quad.resampled"}) {
        const Rendered scene(name, {0.1});
        const tp_view &view = *synth_view(scene.get());
        EXPECT_FALSE(view.is_rectified);
        EXPECT_THAT(std::vector(view.is_resampled, view.is_resampled + 4),
                    testing::Each(name == "quad.resampled"));
    }
}

TEST(BadRigs, NameThePlaceAndTheCause)
{
    const std::pair<const char *, const char *> cases[] = {
        {R"("base": "qaud")", "base: found \"qaud\""},
        {R"("cameras": [{}])", "cameras: found 1 entry, expected 2"},
        {R"("cameras": [{}, {"roll": 3}])", "cameras[1]: unknown key \"roll\""},
        {R"("every_camera": {"model": "fisheye", "distortion": [0, 0, 0, 0, 0]})", "0 to 4"},
        {R"("every_camera": {"radius": 50})", "elphel"},
        {R"("every_camera": {"distortion": [-2]})", "fold"},
        {R"("every_camera": {"black_level": 9, "saturation": 5})", "more than \"black_level\""},
        {R"("every_camera": {"mask": [0.5, 0, 0.2, 1]})", "swapped"},
        {R"("cameras": [{}, {"turn": [0, 60, 0]}])", "80 degrees"},
        {R"("motion": {"velocity": [0, 0, 9]}, "every_camera": {"delay": 1})", "behind camera 0"},
        {R"("reference": 2)", "reference"},
        {R"("white_balance": [1, 1, 1])", "colour sensor"},
        {R"("withhold": ["lens"])", "withhold[0]"},
    };
    for (const auto &[members, cause] : cases) {
        const std::string description =
            real_scene(members, R"({"disparity": 6, "draw": [{"fill": 0.5}]})") +
            R"(, "positions": [[0, 0], [1, 0]])";
        EXPECT_THAT([&description] { Rendered::describe(description); },
                    testing::ThrowsMessage<std::runtime_error>(HasSubstr(cause)));
    }
}

} // namespace
