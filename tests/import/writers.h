// A pair of cameras as each tool would save it.
#ifndef TILEPROC_TESTS_IMPORT_WRITERS_H
#define TILEPROC_TESTS_IMPORT_WRITERS_H

#include <string>

#include "tests/import/truth.h"

struct File {
    std::string name, text;
};
using Files = std::vector<File>;

/// OpenCV's keys, and their matrices.
using Entries = std::vector<std::pair<std::string, Numbers>>;

std::string joined(const Numbers &numbers, const std::string &separator = " ");
/// In brackets, with commas.
std::string listed(const Numbers &numbers);

std::string opencv_yaml(const Entries &entries);
std::string opencv_xml(const Entries &entries);
/// M1, D1, M2, D2 and the image size.
Entries opencv_intrinsics(const Pair &pair);
/// R and T, with `per_metre` units in a metre.
Entries opencv_extrinsics(const Pair &pair, double per_metre = 1);
/// R1, R2, P1 and P2.
Entries opencv_rectification(const Pair &pair);
Entries operator+(Entries first, const Entries &second);

std::string ros_file(const Pair &pair, int camera);
/// As `rostopic echo` prints it or, with `is_ros2`, `ros2 topic echo`.
std::string ros_message(const Pair &pair, int camera, bool is_ros2);

/// `poses` names the keys to write, among T_cn_cnm1, T_cam_imu and T_imu_cam.
std::string kalibr_chain(const Pair &pair, const std::string &poses);
std::string euroc_sensor(const Pair &pair, int camera);
/// Its rectified images are 16 px narrower.
std::string kitti_file(const Pair &pair);
std::string middlebury_file(const Pair &pair);

/// The cameras have the ids 3 and 7, and the images 21 and 20. The model has `per_metre` units in a
/// metre.
std::string colmap_cameras(const Pair &pair);
std::string colmap_rigs(const Pair &pair, double per_metre = 1);
std::string colmap_images(const Pair &pair, double per_metre = 1);
std::string colmap_frames(const Pair &pair);

#endif
