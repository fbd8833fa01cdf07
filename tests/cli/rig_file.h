// A rig.json that a command wrote.
#ifndef TESTS_CLI_RIG_FILE_H
#define TESTS_CLI_RIG_FILE_H

#include <array>
#include <filesystem>
#include <stdexcept>

#include "tileproc/io.h"

namespace run_test
{

struct RigFile : tp_rig_file {
    explicit RigFile(const std::filesystem::path &path) : tp_rig_file{}
    {
        tp_error error;
        if (tp_read_rig(path.c_str(), this, &error) != TP_OK) {
            throw std::runtime_error(error.message);
        }
    }
    ~RigFile()
    {
        tp_rig_file_free(this);
    }
    RigFile(const RigFile &) = delete;
    RigFile &operator=(const RigFile &) = delete;

    // Where the second camera sees the point that the first has at a pixel and a depth.
    std::array<double, 2> transfer(double x, double y, double depth_m) const
    {
        std::array<double, 2> at = {x, y};
        double point[3];
        tp_unproject(&rig.cameras[0].lens, at.data(), point);
        for (double &coordinate : point) {
            coordinate *= depth_m / point[2];
        }
        const tp_pose second_from_rig = tp_pose_inverse(&rig.cameras[1].pose);
        tp_pose_apply(&rig.cameras[0].pose, point, point);
        tp_pose_apply(&second_from_rig, point, point);
        tp_project(&rig.cameras[1].lens, point, at.data());
        return at;
    }
};

} // namespace run_test

#endif
