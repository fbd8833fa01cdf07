#include "tests/import/writers.h"

#include <sstream>

using std::string;
using std::to_string;

string joined(const Numbers &numbers, const string &separator)
{
    std::ostringstream text;
    text.precision(17);
    for (size_t i = 0; i < numbers.size(); i++) {
        text << (i ? separator : "") << numbers[i];
    }
    return text.str();
}

string listed(const Numbers &numbers)
{
    return "[" + joined(numbers, ", ") + "]";
}

namespace
{

size_t rows_of(const Numbers &numbers)
{
    return numbers.size() == 9 || numbers.size() == 3 ? 3 : 1;
}

Numbers scaled(const Point &point, double factor)
{
    return {point[0] * factor, point[1] * factor, point[2] * factor};
}

string ros_model(const Camera &camera)
{
    if (camera.is_fisheye) {
        return "equidistant";
    }
    return camera.distortion.size() > 5 ? "rational_polynomial" : "plumb_bob";
}

string ros_matrix(const string &key, size_t rows, const Numbers &numbers)
{
    return key + ":\n  rows: " + to_string(rows) + "\n  cols: " + to_string(numbers.size() / rows) +
           "\n  data: " + listed(numbers) + "\n";
}

string kalibr_transform(const string &key, const Motion &motion)
{
    const Numbers matrix = motion.matrix();
    string text = "  " + key + ":\n";
    for (auto row = matrix.begin(); row != matrix.end(); row += 4) {
        text += "  - " + listed({row, row + 4}) + "\n";
    }
    return text;
}

string colmap_pose(const Motion &motion, double per_metre)
{
    return joined({motion.q.begin(), motion.q.end()}) + " " + joined(scaled(motion.t, per_metre));
}

} // namespace

string opencv_yaml(const Entries &entries)
{
    std::ostringstream text;
    text << "%YAML:1.0\n---\n";
    for (const auto &[key, numbers] : entries) {
        if (numbers.size() == 1) {
            text << key << ": " << joined(numbers) << "\n";
        } else {
            text << key << ": !!opencv-matrix\n   rows: " << rows_of(numbers)
                 << "\n   cols: " << numbers.size() / rows_of(numbers) << "\n   dt: d\n   data: [ "
                 << joined(numbers, ",\n       ") << " ]\n";
        }
    }
    return text.str();
}

string opencv_xml(const Entries &entries)
{
    std::ostringstream text;
    text << "<?xml version=\"1.0\"?>\n<opencv_storage>\n";
    for (const auto &[key, numbers] : entries) {
        if (numbers.size() <= 2) {
            text << "<" << key << ">" << joined(numbers) << "</" << key << ">\n";
        } else {
            text << "<" << key << " type_id=\"opencv-matrix\">\n  <rows>" << rows_of(numbers)
                 << "</rows>\n  <cols>" << numbers.size() / rows_of(numbers)
                 << "</cols>\n  <dt>d</dt>\n  <data>\n    " << joined(numbers) << "</data></" << key
                 << ">\n";
        }
    }
    return text.str() + "</opencv_storage>\n";
}

Entries opencv_intrinsics(const Pair &pair)
{
    const auto &[first, second] = pair.cameras;
    return {{"M1", first.matrix()},         {"D1", first.distortion},
            {"M2", second.matrix()},        {"D2", second.distortion},
            {"image_width", {Pair::width}}, {"image_height", {Pair::height}}};
}

Entries opencv_extrinsics(const Pair &pair, double per_metre)
{
    const Motion motion = pair.second_from_first();
    return {{"R", motion.rotation()}, {"T", scaled(motion.t, per_metre)}};
}

Entries opencv_rectification(const Pair &pair)
{
    return {{"R1", pair.rectification(0)},
            {"R2", pair.rectification(1)},
            {"P1", pair.projection(0)},
            {"P2", pair.projection(1)}};
}

Entries operator+(Entries first, const Entries &second)
{
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

string ros_file(const Pair &pair, int camera)
{
    const Camera &own = pair.cameras.at(camera);
    return "image_width: 640\nimage_height: 480\ncamera_name: narrow_stereo\n" +
           ros_matrix("camera_matrix", 3, own.matrix()) + "distortion_model: " + ros_model(own) +
           "\n" + ros_matrix("distortion_coefficients", 1, own.distortion) +
           ros_matrix("rectification_matrix", 3, pair.rectification(camera)) +
           ros_matrix("projection_matrix", 3, pair.projection(camera));
}

string ros_message(const Pair &pair, int camera, bool is_ros2)
{
    const Camera &own = pair.cameras.at(camera);
    const Numbers values[] = {own.distortion, own.matrix(), pair.rectification(camera),
                              pair.projection(camera)};
    std::ostringstream text;
    for (int message = 0; message < 2; message++) {
        text << "header: \n  seq: " << message << "\n  frame_id: \"stereo\"\n"
             << "height: 480\nwidth: 640\ndistortion_model: \"" << ros_model(own) << "\"\n";
        for (int i = 0; i < 4; i++) {
            text << (is_ros2 ? "dkrp" : "DKRP")[i]
                 << (is_ros2 ? ":\n- " + joined(values[i], "\n- ") : ": " + listed(values[i]))
                 << "\n";
        }
        text << "binning_x: 0\nbinning_y: 0\nroi: \n  x_offset: 0\n  y_offset: 0\n  height: 0\n"
                "  width: 0\n  do_rectify: False\n---\n";
    }
    return text.str();
}

string kalibr_chain(const Pair &pair, const string &poses)
{
    std::ostringstream text;
    for (int i = 0; i < 2; i++) {
        const Camera &own = pair.cameras.at(i);
        const std::pair<string, Motion> transforms[] = {{"T_cam_imu", own.from_body},
                                                        {"T_imu_cam", own.from_body.inverse()},
                                                        {"T_cn_cnm1", pair.second_from_first()}};
        text << "cam" << i << ":\n";
        for (const auto &[key, motion] : transforms) {
            if (poses.find(key) != string::npos && (i > 0 || key != "T_cn_cnm1")) {
                text << kalibr_transform(key, motion);
            }
        }
        const char *model = own.is_fisheye ? "equidistant" : "radtan";
        text << "  camera_model: pinhole\n  distortion_coeffs: " << listed(own.distortion)
             << "\n  distortion_model: " << (own.distortion.empty() ? "none" : model)
             << "\n  intrinsics: " << listed({own.fx, own.fy, own.cx, own.cy})
             << "\n  resolution: [640, 480]\n  rostopic: /cam" << i << "/image_raw\n";
    }
    return text.str();
}

string euroc_sensor(const Pair &pair, int camera)
{
    const Camera &own = pair.cameras.at(camera);
    return "# A sensor.\nsensor_type: camera\ncomment: bench cam" + to_string(camera) + "\n" +
           ros_matrix("T_BS", 4, own.from_body.inverse().matrix()) +
           "rate_hz: 20\nresolution: [640, 480]\ncamera_model: pinhole\nintrinsics: " +
           listed({own.fx, own.fy, own.cx, own.cy}) + " #fu, fv, cu, cv\ndistortion_model: " +
           (own.is_fisheye ? "equidistant" : "radial-tangential") +
           "\ndistortion_coefficients: " + listed(own.distortion) + "\n";
}

string kitti_file(const Pair &pair)
{
    std::ostringstream text;
    text << "calib_time: 01-Feb-2020 10:20:30\ncorner_dist: 1.0e-01\n";
    for (int i = 0; i < 2; i++) {
        const Camera &own = pair.cameras.at(i);
        const Motion motion = i ? pair.second_from_first() : Motion();
        const Entries entries = {{"S", {Pair::width, Pair::height}},
                                 {"K", own.matrix()},
                                 {"D", own.distortion},
                                 {"R", motion.rotation()},
                                 {"T", scaled(motion.t, 1)},
                                 {"S_rect", {Pair::width - 16, Pair::height}},
                                 {"R_rect", pair.rectification(i)},
                                 {"P_rect", pair.projection(i)}};
        for (const auto &[key, numbers] : entries) {
            text << key << "_0" << i << ": " << joined(numbers) << "\n";
        }
    }
    return text.str();
}

string middlebury_file(const Pair &pair)
{
    const std::array<Camera, 2> cameras = pair.rectified().cameras;
    std::ostringstream text;
    for (int i = 0; i < 2; i++) {
        const Camera &own = cameras.at(i);
        text << "cam" << i << "=[" << own.fx << " 0 " << own.cx << "; 0 " << own.fy << " " << own.cy
             << "; 0 0 1]\n";
    }
    text << "doffs=" << cameras[1].cx - cameras[0].cx << "\nbaseline=" << 1000 * pair.baseline()
         << "\nwidth=640\nheight=480\nndisp=70\nisint=0\nvmin=7\ndyavg=0.23";
    return text.str();
}

string colmap_cameras(const Pair &pair)
{
    std::ostringstream text;
    text << "# Camera list with one line of data per camera:\n";
    for (int i = 2; i-- > 0;) {
        const Camera &own = pair.cameras.at(i);
        const char *model = own.distortion.size() == 8 ? "FULL_OPENCV" : "OPENCV";
        text << 3 + 4 * i << " " << model << (own.is_fisheye ? "_FISHEYE" : "") << " 640 480 "
             << joined({own.fx, own.fy, own.cx + 0.5, own.cy + 0.5}) << " "
             << joined(own.distortion) << "\n";
    }
    return text.str();
}

string colmap_rigs(const Pair &pair, double per_metre)
{
    return "1 3 CAMERA 3 IMU 1 0 CAMERA 7 1 " + colmap_pose(pair.second_from_first(), per_metre) +
           "\n";
}

string colmap_images(const Pair &pair, double per_metre)
{
    return "20 " + colmap_pose(pair.cameras[1].from_body, per_metre) + " 7 the right view.png\n" +
           "10.5 20.5 -1 30.5 40.5 12 1 2 3 4 5 6\n21 " +
           colmap_pose(pair.cameras[0].from_body, per_metre) + " 3 left.png\n\n";
}

string colmap_frames(const Pair &pair)
{
    return "1 1 " + colmap_pose(pair.cameras[0].from_body, 1) + " 1 CAMERA 3 21\n2 2 " +
           colmap_pose(pair.cameras[1].from_body, 1) + " 1 CAMERA 7 20\n";
}
