// tileproc reconstruct, from rendered and real recordings to its files. The disabled tests measure
// the manual's figures.
#include <array>
#include <cmath>
#include <iostream>
#include <sstream>

#include "scenes/synth.h"
#include "tests/cli/run_fixture.h"

namespace fs = std::filesystem;
using namespace run_test;

namespace
{

using Vector = std::array<double, 3>;
using Quaternion = std::array<double, 4>; // x, y, z, w

struct Pose {
    double time_s;
    Vector position;
    Quaternion turn;
};

Quaternion operator*(const Quaternion &a, const Quaternion &b)
{
    return {a[3] * b[0] + a[0] * b[3] + a[1] * b[2] - a[2] * b[1],
            a[3] * b[1] + a[1] * b[3] + a[2] * b[0] - a[0] * b[2],
            a[3] * b[2] + a[2] * b[3] + a[0] * b[1] - a[1] * b[0],
            a[3] * b[3] - a[0] * b[0] - a[1] * b[1] - a[2] * b[2]};
}

// `pose` in the frame of `origin`.
Pose seen_from(const Pose &origin, const Pose &pose)
{
    const Quaternion back = {-origin.turn[0], -origin.turn[1], -origin.turn[2], origin.turn[3]};
    Quaternion step{};
    for (int i = 0; i < 3; i++) {
        step[i] = pose.position[i] - origin.position[i];
    }
    step = back * step * origin.turn;
    return {pose.time_s, {step[0], step[1], step[2]}, back * pose.turn};
}

double distance(const Pose &a, const Pose &b)
{
    const Vector step = seen_from(a, b).position;
    return std::hypot(step[0], step[1], step[2]);
}

double degrees_between(const Pose &a, const Pose &b)
{
    const Quaternion turn = seen_from(a, b).turn;
    return 2 * std::asin(std::hypot(turn[0], turn[1], turn[2])) * 180 / M_PI;
}

std::vector<Pose> read_poses(const fs::path &path)
{
    std::vector<Pose> poses;
    std::istringstream lines(support::read_file(path));
    for (std::string line; std::getline(lines, line);) {
        Pose p{};
        if (std::istringstream(line) >> p.time_s >> p.position[0] >> p.position[1] >>
            p.position[2] >> p.turn[0] >> p.turn[1] >> p.turn[2] >> p.turn[3]) {
            poses.push_back(p);
        }
    }
    return poses;
}

// The worst of any scene, with the first poses laid on each other and nothing fitted.
struct Drift {
    double percent_of_path = 0, degrees = 0;
};

Drift drift_of(const std::vector<Pose> &found, const std::vector<Pose> &truth)
{
    const double period_s = truth.at(1).time_s;
    const auto true_one = [&](const Pose &pose) {
        return truth.at(std::lround(pose.time_s / period_s));
    };
    double path = 0;
    for (size_t i = 1; i < truth.size(); i++) {
        path += distance(truth[i - 1], truth[i]);
    }
    Drift drift;
    for (const Pose &pose : found) {
        const Pose own = seen_from(found[0], pose);
        const Pose expected = seen_from(true_one(found[0]), true_one(pose));
        drift.percent_of_path =
            std::max(drift.percent_of_path, 100 * distance(own, expected) / path);
        drift.degrees = std::max(drift.degrees, degrees_between(own, expected));
    }
    std::cout << found.size() << " poses: within " << drift.percent_of_path << "% of the path and "
              << drift.degrees << " degrees\n";
    return drift;
}

struct Recording : Workspace {
    Outcome tileproc(const Arguments &arguments) const
    {
        return run_tileproc(arguments, "cd '" + folder.path().string() + "'");
    }

    // Into "in/", from a built-in scene with some keys replaced.
    void render(const std::string &members, const Arguments &options) const
    {
        write_json("made.json", "synth", members);
        ASSERT_TRUE(succeeded(tileproc(Arguments{"synth", "made.json", "-o", "in"} + options)));
    }

    // The first scenes of the flight, small and in mono.
    void render_few(const char *count) const
    {
        render(R"("base": "flight", "sensor": "mono")", {"--scale", "0.2", "--scenes", count});
    }

    Outcome reconstruct(const Arguments &options) const
    {
        return tileproc(Arguments{"reconstruct", "in", "--rig", "in/rig.json", "-o", "out",
                                  "--backend", backend} +
                        options);
    }

    std::vector<Pose> poses() const
    {
        return read_poses(folder / "out/trajectory.txt");
    }

    Drift drift() const
    {
        return drift_of(poses(), read_poses(folder / "in/truth-trajectory.txt"));
    }

    // Of the first key, over the tiles that lie in one plane with their neighbours and are known.
    // A `lone` scene's tiles limit that to those that it knows too, and give the gain over it.
    double key_error_px(const synth_frame &frame, const std::vector<float> &lone = {}) const
    {
        synth_scene *scene = nullptr;
        tp_picture key{};
        EXPECT_EQ(synth_open((folder / "made.json").c_str(), &frame, &scene, nullptr), TP_OK);
        EXPECT_EQ(
            tp_read_float_page((folder / "out/key-000.tif").c_str(), "disparity", &key, nullptr),
            TP_OK);
        const int columns = key.image.width, rows = key.image.height;
        std::vector<float> truth(static_cast<size_t>(columns) * rows);
        double sum = 0, count = 0, known = 0, shared_sum = 0, lone_sum = 0, shared = 0;
        if (scene && key.pixels) {
            synth_flight_tiles(scene, 0, truth.data());
        }
        for (int i = columns; key.pixels && i < columns * (rows - 1); i++) {
            bool is_flat = i % columns > 0 && i % columns < columns - 1;
            for (const int step : {1, columns - 1, columns, columns + 1}) {
                is_flat =
                    is_flat && std::abs(truth[i - step] - 2 * truth[i] + truth[i + step]) < 0.01;
            }
            const double error = static_cast<const float *>(key.pixels)[i] - truth[i];
            if (is_flat && !std::isnan(error)) {
                sum += error * error;
                known++;
                if (!lone.empty() && !std::isnan(lone[i])) {
                    shared_sum += error * error;
                    lone_sum += std::pow(lone[i] - truth[i], 2);
                    shared++;
                }
            }
            count += is_flat;
        }
        tp_picture_free(&key);
        synth_close(scene);
        EXPECT_GE(known / count, 0.9);
        std::cout << std::sqrt(sum / known) << " px RMS, with " << known << " of " << count
                  << " tiles known\n";
        if (lone.empty()) {
            return std::sqrt(sum / known);
        }
        const double lone_px = std::sqrt(lone_sum / shared);
        std::cout << "One scene knows " << shared << " of those, to " << lone_px << " px against "
                  << std::sqrt(shared_sum / shared) << "\n";
        EXPECT_NEAR(lone_px, 0.3, 0.02);
        return std::sqrt(shared_sum / shared);
    }

    // The first scene's tiles by themselves, from the match that leaves the fewest holes in noise.
    std::vector<float> match_first_of_ring() const
    {
        synth_scene *scene = nullptr;
        EXPECT_EQ(synth_open("ring16.flight", nullptr, &scene, nullptr), TP_OK);
        const tp_motion motion = synth_waypoint(scene, 0).motion;
        synth_close(scene);
        tp_rig_file file{};
        EXPECT_EQ(tp_read_rig((folder / "in/rig.json").c_str(), &file, nullptr), TP_OK);
        EXPECT_EQ(tp_rig_file_complete(&file, nullptr, TP_SENSOR_MONO, true, nullptr), TP_OK);
        const tp_rig &rig = file.rig;
        std::array<tp_picture, TP_MAX_CAMERAS> pictures{};
        std::array<tp_image, TP_MAX_CAMERAS> views{};
        for (int i = 0; i < rig.camera_count; i++) {
            const fs::path path = folder / ("in/camera-" + std::to_string(i)) / "000.tif";
            EXPECT_EQ(tp_read_picture(path.c_str(), &pictures[i], nullptr), TP_OK);
            views[i] = pictures[i].image;
        }
        std::vector<float> tiles(size_t(tp_tiles_along(rig.width)) * tp_tiles_along(rig.height));
        const tp_range range = {0, 24};
        tp_match_job job{};
        job.views = views.data();
        job.range = &range;
        job.is_quick = true;
        job.motion = &motion;
        job.disparity_px = tiles.data();
        EXPECT_EQ(tp_match(support::create_context(rig, {}).get(), &job, nullptr), TP_OK);
        for (tp_picture &picture : pictures) {
            tp_picture_free(&picture);
        }
        tp_rig_file_free(&file);
        return tiles;
    }

    // The thermal ring, in strong noise and a fixed pattern as strong.
    void accumulate_ring(const Arguments &rendering, const Arguments &options) const
    {
        render(R"("base": "ring16.flight")", rendering);
        EXPECT_TRUE(succeeded(reconstruct(
            Arguments{"--rate", "60", "--outputs", "keys,trajectory", "--key-step", "99"} +
            options)));
        EXPECT_EQ(figure("/poses/posed"), 32);
        EXPECT_EQ(figure("/model/accumulated"), 32);
    }
};

class Reconstruct : public support::BackendTest, public Recording
{
protected:
    Reconstruct()
    {
        backend = GetParam().name;
    }
};

TEST_P(Reconstruct, FollowsTheFlightAndLeavesTheVanOut)
{
    render(R"("base": "flight", "sensor": "mono")", {"--scale", "0.25"});
    const Outcome outcome = reconstruct({"--rate", "20"});
    ASSERT_TRUE(succeeded(outcome));
    ASSERT_EQ(poses().size(), 50U);
    const Drift found = drift();
    EXPECT_LT(found.percent_of_path, 0.2);
    EXPECT_LT(found.degrees, 0.02 / 0.25); // As many pixels as 0.02 degrees are at full size.
    EXPECT_NE(outcome.out.find("50 scenes: 50 with a pose, 0 lost, 0 failed"), std::string::npos);
    EXPECT_GT(figure("/scenes/49/moving_share"), 0.005);
    EXPECT_LT(figure("/scenes/49/moving_share"), 0.1);
    EXPECT_GT(figure("/model/triangles"), 5000);
    EXPECT_EQ(reported("/model/accumulated"), "1");
    EXPECT_EQ(reported("/model/image_path"), "\"in/\"");
    EXPECT_NE(outputs().at("images.txt").find(" camera-1/049.tif\n"), std::string::npos);
    EXPECT_EQ(outputs().at("mesh.glb").substr(0, 4), "glTF");
    EXPECT_NE(outputs().at("cloud.ply").find("element vertex " + reported("/model/points") + "\n"),
              std::string::npos);
}

TEST_P(Reconstruct, DISABLED_TheFlightAtFullSize)
{
    render(R"("base": "flight")", {});
    const Outcome outcome = reconstruct({"--rate", "20"});
    ASSERT_TRUE(succeeded(outcome));
    std::cout << outcome.out << reported("/times_ms") << "\n";
    ASSERT_EQ(poses().size(), 50U);
    const Drift found = drift();
    EXPECT_LT(found.percent_of_path, 0.2);
    EXPECT_LT(found.degrees, 0.02);
}

TEST_P(Reconstruct, TeddysStepsAreEqual)
{
    SKIP_WITHOUT_DATA("data/multiview/teddy");
    for (int i = 0; i < 10; i++) {
        const fs::path camera = folder / (i < 5 ? "left" : "right");
        fs::create_directory(camera);
        fs::copy_file(data("multiview/teddy/im" + std::to_string(i - i / 5) + ".ppm"),
                      camera / (std::to_string(i % 5) + ".ppm"));
    }
    ASSERT_TRUE(
        succeeded(tileproc({"reconstruct", "left", "right", "--focal", "500", "--baseline", "160mm",
                            "--outputs", "trajectory", "--backend", backend, "-o", "out"})));
    const std::vector<Pose> found = poses();
    ASSERT_EQ(found.size(), 5U);
    for (int i = 1; i < 5; i++) {
        const double step_m = distance(found[i - 1], found[i]);
        std::cout << "a step of " << 1e3 * step_m << " mm\n";
        EXPECT_NEAR(step_m, 0.04, 0.01 * 0.04); // So that any two are within 2%.
        EXPECT_NEAR(found[i].position[0], 0.04 * i, 0.001);
        EXPECT_LT(degrees_between(found[0], found[i]), 0.1);
    }
}

TEST_P(Reconstruct, ANoisyRingIsAccumulatedAlongAGivenTrajectory)
{
    accumulate_ring({"--scale", "0.15", "--noise", "19"},
                    {"--trajectory", "in/truth-trajectory.txt"});
    EXPECT_LT(key_error_px({0.15, 0, 0, 0}), 0.1);
    EXPECT_LT(drift().degrees, 1e-6);
}

TEST_P(Reconstruct, DISABLED_TheRingAlongItsTrueTrajectory)
{
    accumulate_ring({"--noise", "15"}, {"--trajectory", "in/truth-trajectory.txt"});
    EXPECT_LT(key_error_px({}, match_first_of_ring()), 0.3 / 4);
}

TEST_P(Reconstruct, DISABLED_TheRingWithTrackedPoses)
{
    accumulate_ring({"--noise", "15"}, {});
    EXPECT_LT(key_error_px({}, match_first_of_ring()), 0.3 / 4);
    std::cout << reported("/times_ms") << "\n";
    drift();
}

TEST_P(Reconstruct, GoesOnPastLostBadAndDroppedScenes)
{
    render_few("12");
    for (const std::string camera : {"in/camera-0/", "in/camera-1/"}) {
        for (const std::string name : {"004", "005"}) { // A hand over the lenses.
            fs::remove(folder / (camera + name + ".tif"));
            write_pnm(camera + name + ".pgm",
                      draw(
                          1, [](int, int, int) { return 900; }, 192, 144),
                      65535);
        }
        fs::remove(folder / (camera + "008.tif"));
    }
    fs::resize_file(folder / "in/camera-1/000.tif", 100);
    fs::remove(folder / "in/camera-1/010.tif");
    const Outcome outcome = reconstruct({"--rate", "20"});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_NE(outcome.out.find("11 scenes: 7 with a pose, 2 lost, 2 failed"), std::string::npos)
        << outcome.out;
    for (const char *words : {"scene 000 failed: in/camera-1/000.tif", "scene 010 failed: camera 1",
                              "tracking was lost from scene 004 to 005"}) {
        EXPECT_NE(outcome.err.find(words), std::string::npos) << outcome.err;
    }
    EXPECT_EQ(reported("/scenes/0/state"), "\"failed\"");
    EXPECT_EQ(reported("/scenes/4/state"), "\"lost\"");
    ASSERT_EQ(poses().size(), 7U);
    EXPECT_NEAR(poses().back().time_s, 0.55, 1e-9);
    EXPECT_LT(drift().degrees, 0.1);
    EXPECT_EQ(outputs().at("images.txt").find("004.pgm"), std::string::npos);
}

ON_BOTH_BACKENDS(Reconstruct);

TEST(ReconstructOptions, TheResultDoesNotDependOnTheThreads)
{
    const Recording one;
    one.render_few("2");
    ASSERT_TRUE(succeeded(one.reconstruct({"--rate", "20", "--threads", "1"})));
    auto expected = one.outputs();
    ASSERT_TRUE(succeeded(one.reconstruct({"--rate", "20", "--threads", "3"})));
    expected["report.json"] = one.outputs().at("report.json");
    EXPECT_TRUE(one.outputs() == expected);
}

TEST(ReconstructOptions, ATrajectoryIsTakenAtTheScenesTimes)
{
    const Recording one;
    one.render_few("4");
    support::write_file(one.folder / "path.txt", "100 0 0 0 0 0 0 1\n100.1 2 0 0 0 0 0 1\n");
    const Arguments options = {"--trajectory", "path.txt", "--outputs", "trajectory"};
    EXPECT_TRUE(failed_with(one.reconstruct(options), 2, {"2 poses", "4 scenes", "--rate"}));
    EXPECT_TRUE(failed_with(one.reconstruct(options + Arguments{"--rate", "40", "--start", "7"}), 2,
                            {"100.000 to 100.100", "7.000 to 7.075"}));
    ASSERT_TRUE(succeeded(one.reconstruct(options + Arguments{"--rate", "40"})));
    ASSERT_EQ(one.poses().size(), 4U);
    EXPECT_NEAR(one.poses()[1].time_s, 100.025, 1e-9);
    EXPECT_NEAR(one.poses()[1].position[0], 0.5, 1e-6);
    const Outcome cut_short = one.reconstruct(options + Arguments{"--rate", "16"});
    EXPECT_NE(cut_short.err.find("the trajectory has no pose at scene 003"), std::string::npos)
        << cut_short.err;
    EXPECT_NE(cut_short.out.find(" in 0.125 s"), std::string::npos) << cut_short.out;
    EXPECT_TRUE(failed_with(one.reconstruct({"--trajectory", "out/trajectory.txt", "--rate", "20"}),
                            1, {"trajectory.txt", "input"}));
}

TEST(ReconstructOptions, WhatIsMissingIsNamedBeforeAnyWork)
{
    const Recording one;
    one.render_few("2");
    EXPECT_TRUE(failed_with(one.reconstruct({}), 2, {"rolling shutter", "--rate"}));
    EXPECT_TRUE(failed_with(one.reconstruct({"--focal", "500"}), 2, {"--focal", "has lenses"}));
    EXPECT_TRUE(
        failed_with(one.tileproc({"reconstruct", "in", "-o", "out"}), 2, {"--rig", "--focal"}));
    EXPECT_TRUE(
        failed_with(one.tileproc({"reconstruct", "in/camera-0", "--focal", "500", "-o", "out"}), 2,
                    {"one camera"}));
    EXPECT_TRUE(failed_with(one.tileproc({"reconstruct", "in/camera-1", "in/camera-0", "--rig",
                                          "in/rig.json", "--rate", "20", "-o", "out"}),
                            1, {"beyond infinity", "order"}));
    EXPECT_FALSE(fs::exists(one.folder / "out"));
}

} // namespace
