#include "tests/import/fixture.h"

#include <cmath>

using testing::AssertionFailure;
using testing::AssertionResult;
using testing::AssertionSuccess;

std::string replaced(std::string text, const std::string &from, const std::string &to)
{
    if (text.find(from) == std::string::npos) {
        throw std::invalid_argument("the text has no " + from);
    }
    for (size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
        text.replace(at, from.size(), to);
    }
    return text;
}

void Import::TearDown()
{
    tp_rig_file_free(&file);
}

std::vector<std::string> Import::put(const Files &files) const
{
    std::vector<std::string> paths;
    for (const File &each : files) {
        std::filesystem::create_directories((temp / each.name).parent_path());
        support::write_file(temp / each.name, each.text);
        paths.push_back(temp / each.name);
    }
    return paths;
}

AssertionResult Import::imports_paths(const std::vector<std::string> &paths)
{
    std::vector<const char *> pointers;
    pointers.reserve(paths.size());
    for (const std::string &path : paths) {
        pointers.push_back(path.c_str());
    }
    tp_rig_file_free(&file);
    const tp_status status = tp_import_rig(pointers.data(), static_cast<int>(pointers.size()),
                                           &options, &file, &report, &error);
    return status == TP_OK ? AssertionSuccess() : AssertionFailure() << error.message;
}

AssertionResult Import::imports(const Files &files)
{
    return imports_paths(put(files));
}

AssertionResult Import::refuses(const Files &files, const std::string &cause)
{
    if (imports(files)) {
        return AssertionFailure() << "it was imported, expected: " << cause;
    }
    const std::string message = error.message;
    if (message.rfind(temp.path().string(), 0) != 0 || message.find(cause) == std::string::npos ||
        message.find('\n') != std::string::npos || file.rig.camera_count != 0) {
        return AssertionFailure() << "found: " << message << "\nexpected: " << cause;
    }
    return AssertionSuccess();
}

AssertionResult Import::is(const Pair &truth, const Motion &rig_from_body,
                           const std::vector<int> &order) const
{
    if (file.rig.camera_count != static_cast<int>(order.size())) {
        return AssertionFailure() << "found " << file.rig.camera_count << " cameras";
    }
    const Point seen[] = {{-0.4, -0.3, 1}, {0.9, -0.5, 2}, {0.1, 0.15, 0.5}, {-3, 2.5, 8}};
    for (size_t i = 0; i < order.size(); i++) {
        const tp_camera &camera = file.rig.cameras[i];
        const tp_pose camera_from_rig = tp_pose_inverse(&camera.pose);
        for (const Point &point : seen) {
            const Point in_body = truth.cameras[0].from_body.inverse()(point);
            const auto [x, y] = truth.cameras.at(order[i]).project(in_body);
            double own[3], pixel[2] = {NAN, NAN};
            tp_pose_apply(&camera_from_rig, rig_from_body(in_body).data(), own);
            tp_project(&camera.lens, own, pixel);
            if (!(std::hypot(pixel[0] - x - 0.5, pixel[1] - y - 0.5) <= 1e-7)) {
                return AssertionFailure() << "camera " << i << " has (" << pixel[0] << ", "
                                          << pixel[1] << "), expected 0.5 past " << x << ", " << y;
            }
        }
    }
    return AssertionSuccess();
}

void Import::choose(const std::vector<int> &cameras)
{
    options.camera_count = static_cast<int>(cameras.size());
    std::copy(cameras.begin(), cameras.end(), options.cameras);
}

std::string Import::notes() const
{
    std::string text;
    for (int i = 0; i < report.note_count; i++) {
        text += std::string(report.notes[i]) + "\n";
    }
    return text;
}

double Import::baseline_m(int first, int second) const
{
    const double *a = file.rig.cameras[first].pose.position_m;
    const double *b = file.rig.cameras[second].pose.position_m;
    return std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
}
