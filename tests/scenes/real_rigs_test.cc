// The library on real rigs, end to end: each must do about as well as a perfect rectified rig.
#include <algorithm>
#include <cmath>
#include <iostream>
#include <map>

#include <gtest/gtest.h>

#include "tests/scenes/measured.h"

namespace
{

const std::string mono_pair = R"("positions": [[0, 0], [1, 0]])";
const std::string upright_pair = R"("positions": [[0, 0], [0, 1]])";
const std::string bayer_pair = mono_pair + R"(, "sensor": "GRBG")";
const std::string mono_quad = R"("positions": [[0, 0], [1, 0], [0, 1], [1, 1]])";
const std::string bayer_quad = mono_quad + R"(, "sensor": "GRBG",
    "lens": {"centre_blur": 0.5, "corner_blur": 0.7, "lateral_colour": [0.6, 0, -0.5]})";

// Two cards on a floor before a wall, which fills any frame.
Rendered room(const std::string &cameras, const std::string &more = "")
{
    return Rendered::describe(cameras + (more.empty() ? "" : ", " + more) + R"(,
        "width": 384, "height": 288, "pixels": "u16", "white": 4000, "read_noise": 2,
        "shot_noise": 0.1, "grain": 0.15, "surfaces": [
            {"disparity": 3, "slant": [0.004, 0], "draw": [
                {"fill": "#90a8c0"}, {"patches": [50, 30], "tint": "#c8b890"}]},
            {"at": [0, 180], "disparity": 4, "slant": [0, 0.06], "draw": [{"fill": "#80a060"}]},
            {"disparity": 13.3, "draw": [{"box": [70, 70, 160, 190], "fill": "#c08070"}]},
            {"at": [270, 120], "disparity": 20, "slant": [-0.02, 0.01], "draw": [
                {"ellipse": [0, 0, 55, 50], "fill": "#d8d0c8"}]}])");
}

// All but the last hundredths of a pixel in the tiles.
void expect_as_right(const Errors &real, const Errors &perfect, double texture_factor = 1.3)
{
    std::cout << "real    " << real << "\nperfect " << perfect << "\n";
    EXPECT_LE(real.bad_tiles_percent, perfect.bad_tiles_percent + 0.5);
    // Perfect rigs differ by as much among themselves, with the fractions of their disparities.
    EXPECT_LE(real.pixel_median_px, perfect.pixel_median_px + 0.015);
    EXPECT_LE(real.wrong_pixels_percent, perfect.wrong_pixels_percent + 0.3);
    EXPECT_LE(real.holes_percent, perfect.holes_percent + 0.3);
    EXPECT_LE(real.texture_rms, texture_factor * perfect.texture_rms);
    // The alignment would hide a fault in the geometry.
    EXPECT_LE(real.misalignment_px, perfect.misalignment_px + 0.01);
}

void expect_as_good(const Errors &real, const Errors &perfect)
{
    expect_as_right(real, perfect);
    EXPECT_LE(real.tile_rms_px, 1.3 * perfect.tile_rms_px);
}

int count_resampled(const Rendered &scene)
{
    const bool *is_resampled = synth_view(scene.get())->is_resampled;
    return std::count(is_resampled, is_resampled + scene.rig().camera_count, true);
}

class RealRigs : public support::BackendTest
{
protected:
    static Errors errors_of(const Rendered &scene)
    {
        return Measured(scene, GetParam().options).errors();
    }

    static Errors perfect(const std::string &cameras, const std::string &more = "")
    {
        static std::map<std::string, Errors> known;
        const std::string key = GetParam().name + cameras + more;
        return known.count(key) ? known[key] : known[key] = errors_of(room(cameras, more));
    }

    static void compare(const std::string &cameras, const std::string &real, int resampled)
    {
        const Rendered scene = room(cameras, real);
        EXPECT_EQ(count_resampled(scene), resampled);
        expect_as_good(errors_of(scene), perfect(cameras));
    }
};
ON_BOTH_BACKENDS(RealRigs);

TEST_P(RealRigs, PerfectRigsSetAHighBar)
{
    for (const std::string &cameras :
         {mono_pair, upright_pair, bayer_pair, mono_quad, bayer_quad}) {
        const Errors errors = perfect(cameras);
        std::cout << errors << "\n";
        EXPECT_LE(errors.tile_rms_px, 0.025);
        EXPECT_LE(errors.bad_tiles_percent, 0.1);
        EXPECT_LE(errors.pixel_median_px, 0.03);
        EXPECT_LE(errors.wrong_pixels_percent + errors.holes_percent, 0.5);
        EXPECT_LE(errors.texture_rms, room(cameras).rig().sensor == TP_SENSOR_MONO ? 0.07 : 0.3);
        EXPECT_LE(errors.misalignment_px, 0.01);
    }
}

TEST_P(RealRigs, RectifiedPinholesWithADisparityOffset)
{
    compare(mono_pair, R"("cameras": [{}, {"off_centre": [6, 0]}])", 0);
}

const std::string distorted = R"(
    "every_camera": {"model": "elphel", "distortion": [0.004, -0.03, 0.002]},
    "cameras": [{"turn": [0.1, -0.12, 0.14], "off_centre": [2, -1]}, {"turn": [-0.14, 0.08, -0.1]},
                {"turn": [0.12, 0.15, -0.16]}, {"turn": [-0.08, -0.11, 0.12], "off_centre": [-1, 2]}])";

TEST_P(RealRigs, DistortedQuad)
{
    compare(bayer_quad, distorted, 0);
}

TEST_P(RealRigs, PairWithOneStrongLens)
{
    compare(mono_pair, R"("every_camera": {"distortion": [-0.28, 0.07]})", 0);
}

const std::string toed_in = R"("cameras": [
    {"turn": [0, 3, 1], "focal": 390, "distortion": [-0.2, 0.05, 0.001, -0.002]},
    {"turn": [1, -3, -2], "focal": [410, 405], "distortion": [0.06], "off_centre": [7, -5]}])";

TEST_P(RealRigs, ToedInPairWithDifferentLenses)
{
    compare(mono_pair, toed_in, 1);
}

const std::string fisheyes = R"("focal": 220, "every_camera": {"model": "fisheye"}, "cameras": [
    {"focal": 260, "distortion": [-0.02, 0.004]},
    {"focal": 265, "distortion": [0.01], "turn": [1, -1, 2]}])";

TEST_P(RealRigs, FisheyePair)
{
    const Errors errors = errors_of(room(mono_pair, fisheyes));
    expect_as_right(errors, perfect(mono_pair));
    // A fisheye has less parallax away from its axis, so half as much error again is its due.
    EXPECT_LE(errors.tile_rms_px, 1.3 * 1.5 * perfect(mono_pair).tile_rms_px);
}

TEST_P(RealRigs, UpsideDownBayerCamera)
{
    compare(bayer_pair, R"("cameras": [{}, {"turn": [0, 0, 180]}])", 1);
}

TEST_P(RealRigs, CameraOnItsSide)
{
    compare(mono_quad, R"("cameras": [{}, {"turn": [0, 0, 90], "size": [288, 384]}, {}, {}])", 1);
}

TEST_P(RealRigs, CamerasOfDifferentSizes)
{
    compare(mono_pair, R"("cameras": [{}, {"size": [640, 400], "focal": 600}])", 1);
    compare(mono_pair, R"("cameras": [{}, {"size": [331, 251], "focal": 340}])", 1);
}

TEST_P(RealRigs, RigOffThePlane)
{
    expect_as_good(
        errors_of(room(R"("positions": [[0, 0, 0.2], [1, 0, -0.3], [0, 1, -0.1], [1, 1, 0.3]])")),
        perfect(mono_quad));
    expect_as_good(errors_of(room(R"("positions": [[0, 0], [1, 0, 0.3]])")), perfect(mono_pair));
}

TEST_P(RealRigs, EachReferenceView)
{
    for (const std::string view : {"0", "1", "2", "3", R"("centre")"}) {
        SCOPED_TRACE(view);
        const std::string reference = R"("reference": )" + view;
        // Interpolation softens the finest grain, which shows beside four cameras' low noise.
        expect_as_right(errors_of(room(mono_quad, reference + R"(, "cameras": [
                {"turn": [0, 2, 3], "distortion": [-0.15]},
                {"turn": [1, -2, -2], "model": "fisheye", "focal": 400},
                {"turn": [0, 0, 180], "focal": 395},
                {"turn": [-1, 0, 1], "size": [400, 310], "distortion": [0.05]}])")),
                        perfect(mono_quad, reference), 1.7);
    }
}

const std::string rolling = R"("every_camera": {"readout": 0.03},
    "motion": {"velocity": [1.5, 0.5, 1], "turn": [25, -30, 10]})";

TEST_P(RealRigs, RollingShutterWithItsMotion)
{
    compare(upright_pair, rolling, 0);
    compare(mono_quad, rolling, 0);
}

TEST_P(RealRigs, RollingShutterWithoutItsMotion)
{
    const Errors told = errors_of(room(upright_pair, rolling));
    const Errors untold = errors_of(room(upright_pair, rolling + R"(, "withhold": ["motion"])"));
    std::cout << "told   " << told << "\nuntold " << untold << "\n";
    EXPECT_GE(untold.tile_rms_px, 5 * told.tile_rms_px);
    EXPECT_LE(untold.wrong_pixels_percent + untold.holes_percent, 1);
}

TEST_P(RealRigs, LevelsAndWhiteBalance)
{
    compare(bayer_quad, R"("white_balance": [1.8, 1, 1.5],
        "every_camera": {"black_level": [500, 512, 530]},
        "cameras": [{}, {"gain": 1.3, "offset": -80}, {"gain": 0.7}, {"offset": 60}])",
            0);
}

const std::string vignetted = R"("every_camera": {"black_level": 256},
    "cameras": [{"vignetting": 0.5}, {"vignetting": 0.2}])";

TEST_P(RealRigs, Vignetting)
{
    compare(mono_pair, vignetted, 0);
    compare(bayer_pair, vignetted, 0);
}

TEST_P(RealRigs, Defects)
{
    const std::string defects = R"("every_camera": {"defects": 200, "saturation": 16000})";
    compare(mono_pair, defects, 0);
    compare(bayer_quad, defects, 0);
}

TEST_P(RealRigs, FlawsOfAResampledCamera)
{
    const std::string flaws = R"(, "white_balance": [1.5, 1, 1.3], "every_camera":
        {"black_level": 256, "saturation": 16000, "vignetting": 0.4, "defects": 200})";
    expect_as_good(errors_of(room(bayer_pair, toed_in + flaws)),
                   errors_of(room(bayer_pair, toed_in)));
}

// Where one camera of four is masked, the other three still give the answer.
TEST_P(RealRigs, MaskInOneCameraOfFour)
{
    const Rendered clear = room(mono_quad);
    const Rendered masked =
        room(mono_quad, R"("cameras": [{}, {"mask": [0.3, 0.6, 0.7, 1]}, {}, {}])");
    expect_as_good(Measured(masked, GetParam().options).errors(clear.truth()), perfect(mono_quad));
}

TEST_P(RealRigs, MaskInBothCamerasOfAPair)
{
    const Rendered scene = room(mono_pair, R"("every_camera": {"mask": [0.25, 0.75, 0.75, 1]})");
    const Measured measured(scene, GetParam().options);
    // The texture lacks the tiles next to the mask.
    expect_as_right(measured.errors(), perfect(mono_pair), 1.5);
    int known = 0;
    for (int y = 216; y < 288; y++) {
        for (int x = 96; x < 288; x++) {
            known += !std::isnan(measured.pixel_disparity_px.at(y * 384 + x));
        }
    }
    EXPECT_EQ(known, 0);
}

// The brightest card is mostly clipped, which leaves less to match, and edges that alias.
TEST_P(RealRigs, Saturation)
{
    expect_as_right(errors_of(room(mono_quad, R"("every_camera": {"saturation": 2250})")),
                    perfect(mono_quad), 2);
}

// Green clips before red and blue, which the white balance would turn to magenta.
TEST_P(RealRigs, SaturatedColourStaysNeutral)
{
    const Rendered scene =
        room(bayer_pair, R"("white_balance": [2, 1, 1.8], "every_camera": {"saturation": 1500})");
    const Measured measured(scene, GetParam().options);
    double sums[3] = {};
    for (int colour = 0; colour < 3; colour++) {
        for (int i = 0; i < 40 * 40; i++) {
            sums[colour] += measured.texture.at((colour * 288 + 100 + i / 40) * 384 + 250 + i % 40);
        }
    }
    // The card itself has 1.09 and 0.92.
    EXPECT_NEAR(sums[0] / sums[1], 1, 0.1);
    EXPECT_NEAR(sums[2] / sums[1], 1, 0.1);
}

TEST_P(RealRigs, BalanceRecoversGainsAndOffsets)
{
    const double gains[] = {1, 1.3, 0.75, 1.1}, offsets[] = {0, -100, 60, 0};
    for (const std::string &cameras : {mono_quad, bayer_quad}) {
        const std::string reference = R"("reference": 0)";
        const Rendered scene = room(cameras, reference + R"(, "withhold": ["gain"], "cameras": [{},
            {"gain": 1.3, "offset": -100}, {"gain": 0.75, "offset": 60},
            {"gain": 1.1, "turn": [0, 0, 180]}])");
        const Measured measured(scene, GetParam().options);
        ASSERT_TRUE(measured.settings.is_balanced);
        for (int camera = 0; camera < 4; camera++) {
            const tp_balance &found = measured.settings.balance[camera];
            for (int c = 0; c < tp_sensor_colours(scene.rig().sensor); c++) {
                EXPECT_NEAR(found.gain[c], gains[camera], 0.01) << camera << ", colour " << c;
                EXPECT_NEAR(found.offset[c], offsets[camera], 10) << camera << ", colour " << c;
            }
        }
        expect_as_good(measured.errors(), perfect(cameras, reference));
    }
}

TEST_P(RealRigs, PinholeBesideADistortedReference)
{
    compare(mono_pair, R"("cameras": [{"distortion": [-0.2, 0.05]}, {}])", 1);
}

TEST_P(RealRigs, CamerasExposedAtDifferentTimes)
{
    compare(mono_pair, R"("cameras": [{}, {"delay": 0.005}], "motion": {"turn": [0, 30, 0]})", 0);
    compare(mono_pair, R"("cameras": [{"readout": 0.03}, {"readout": 0.03, "turn": [0, 0, 180]}],
        "motion": {"velocity": [0.5, 0, 1], "turn": [5, -8, 3]})",
            1);
}

TEST_P(RealRigs, RolledBayerCamera)
{
    // A mosaic is undersampled, so resampling it by fractions of a pixel has a price.
    const Errors errors = errors_of(room(bayer_pair, R"("cameras": [{}, {"turn": [0, 0, 2]}])"));
    expect_as_right(errors, perfect(bayer_pair));
    EXPECT_LE(errors.tile_rms_px, 1.5 * perfect(bayer_pair).tile_rms_px);
    compare(bayer_quad, R"("cameras": [{}, {"turn": [0, 0, 90], "size": [288, 384]}, {}, {}])", 1);
}

TEST_P(RealRigs, RolledMonoCamera)
{
    compare(mono_pair, R"("cameras": [{}, {"turn": [0, 0, 2]}])", 1);
}

TEST_P(RealRigs, SaturationInOneCameraOfFour)
{
    compare(mono_quad, R"("every_camera": {"saturation": 4095},
        "cameras": [{}, {"gain": 0.55}, {}, {}])",
            0);
}

} // namespace
