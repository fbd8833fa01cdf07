#include "tests/io/elphel_fixture.h"

#include <cmath>
#include <cstring>

namespace elphel
{
namespace
{

constexpr double focal_px = 4500 / 2.2, radius_px = 2851.2 / 2.2;

struct Bytes {
    bool big_endian;
    std::string text;

    void add(size_t number, int size)
    {
        for (int i = 0; i < size; i++) {
            text += char(number >> 8 * (big_endian ? size - 1 - i : i));
        }
    }

    void add_utf16(const std::string &latin1)
    {
        for (const unsigned char letter : latin1) {
            add(letter, 2);
        }
    }

    void add_tag(int tag, int type, size_t count, size_t value)
    {
        add(tag, 2);
        add(type, 2);
        add(count, 4);
        add(value, type == 3 ? 2 : 4);
        add(0, type == 3 ? 2 : 0);
    }
};

} // namespace

std::string text_of(double number)
{
    char text[32];
    std::snprintf(text, sizeof text, "%.17g", number);
    return text;
}

std::string bytes_of(const Floats &floats, bool big_endian)
{
    Bytes out{big_endian, ""};
    for (const float value : floats) {
        uint32_t bits;
        std::memcpy(&bits, &value, 4);
        out.add(bits, 4);
    }
    return out.text;
}

std::string stack(int width, int height, const std::vector<Floats> &slices,
                  const Properties &properties, bool big_endian)
{
    std::string info = "<?xml version=\"1.0\" encoding=\"UTF-8\"?><properties>";
    for (const auto &[key, value] : properties) {
        info.append("<").append(key).append(">").append(value).append("</").append(key) += ">\n";
    }
    info += "</properties>";
    Bytes meta{big_endian, ""};
    for (const size_t word : {0x494A494AU, 0x6C61626CU, 1U, 0x696E666FU, 1U}) {
        meta.add(word, 4);
    }
    meta.add_utf16("X-corr");
    meta.add_utf16(info);

    const size_t slice_bytes = size_t{4} * width * height, sizes_at = 8 + 6 + 12 * 11;
    const size_t pixels_at = sizes_at + 12 + meta.text.size(), later_ifd_bytes = 6 + 12 * 9;
    Bytes out{big_endian, big_endian ? "MM" : "II"};
    out.add(42, 2);
    out.add(8, 4);
    for (size_t i = 0; i < slices.size(); i++) {
        out.add(i == 0 ? 11 : 9, 2);
        out.add_tag(256, 4, 1, width);
        out.add_tag(257, 4, 1, height);
        out.add_tag(258, 3, 1, 32);
        out.add_tag(262, 3, 1, 1);
        out.add_tag(273, 4, 1, pixels_at + i * slice_bytes);
        out.add_tag(277, 3, 1, 1);
        out.add_tag(278, 4, 1, height);
        out.add_tag(279, 4, 1, slice_bytes);
        out.add_tag(339, 3, 1, 3);
        if (i == 0) {
            out.add_tag(50838, 4, 3, sizes_at);
            out.add_tag(50839, 1, meta.text.size(), sizes_at + 12);
        }
        const size_t next = pixels_at + slices.size() * slice_bytes + i * later_ifd_bytes;
        out.add(i + 1 < slices.size() ? next : 0, 4);
        if (i == 0) {
            out.add(20, 4);
            out.add(12, 4);
            out.add(2 * info.size(), 4);
            out.text += meta.text;
            for (const Floats &slice : slices) {
                out.text += bytes_of(slice, big_endian);
            }
        }
    }
    return out.text;
}

std::string corr_xml(const Properties &entries)
{
    std::string text = R"(<?xml version="1.0" encoding="UTF8"?>
<!DOCTYPE properties SYSTEM "properties.dtd">
<properties>
<comment>last updated</comment>
)";
    for (const auto &[key, value] : entries) {
        text.append("<entry key=\"").append(key).append("\">").append(value) += "</entry>\n";
    }
    return text + "</properties>\n";
}

Pixel to_sensor(const Sensor &sensor, double u, double v, double disparity)
{
    using std::cos, std::sin;
    const double x = u - disparity * sensor.rx, y = v - disparity * sensor.ry, z = focal_px;
    const double x1 = cos(sensor.azimuth) * x - sin(sensor.azimuth) * z;
    const double z1 = sin(sensor.azimuth) * x + cos(sensor.azimuth) * z;
    const double y2 = cos(sensor.tilt) * y + sin(sensor.tilt) * z1;
    const double z2 = cos(sensor.tilt) * z1 - sin(sensor.tilt) * y;
    const double scale = (1 + sensor.zoom) * focal_px / z2;
    const double qx = scale * (cos(sensor.roll) * x1 + sin(sensor.roll) * y2);
    const double qy = scale * (cos(sensor.roll) * y2 - sin(sensor.roll) * x1);
    const double r = std::hypot(qx, qy) / radius_px;
    const double k = 1 + 0.01 * (r - 1) - 0.02 * (r * r - 1) + 0.005 * (r * r * r - 1);
    return {k * qx + sensor.x0, k * qy + sensor.y0};
}

Properties sensor_keys(int channel)
{
    return {{"channel", std::to_string(channel)},
            {"comment", "a < b & <c>, 20 \xB0"},
            {"pixelCorrectionWidth", "2592"},
            {"pixelCorrectionHeight", "1936"},
            {"pixelCorrectionDecimation", "256"},
            {"focalLength", "4.5"},
            {"pixelSize", "2.2"},
            {"distortionRadius", "2.8512"},
            {"distortionC", "0.01"},
            {"distortionB", "-0.02"},
            {"distortionA", "5.0E-3"},
            {"distortionA5", "0.0"},
            {"px0", "1300.0"},
            {"py0", "960.0"},
            {"cartesian", "true"},
            {"right", channel % 2 ? "130" : "-70"},
            {"height", channel / 2 % 2 ? "-90" : "110"},
            {"forward", "12"},
            {"aheading", "0"},
            {"elevation", "0"},
            {"roll", "0"}};
}

Properties vector_keys(const std::string &prefix, const std::vector<Sensor> &sensors)
{
    Properties keys;
    for (size_t i = 0; i < sensors.size(); i++) {
        const auto key = [&](const char *part) {
            return prefix + "extrinsic_corr_" + part + std::to_string(i);
        };
        keys[key("roll")] = text_of(sensors[i].roll);
        if (i + 1 < sensors.size()) {
            keys[key("tilt")] = text_of(sensors[i].tilt);
            keys[key("azimuth")] = text_of(sensors[i].azimuth);
            keys[key("zoom")] = text_of(sensors[i].zoom);
        }
    }
    return keys;
}

Floats geometry_dump(const std::vector<Sensor> &sensors, int slots, int width, int height)
{
    Floats all = {float(width), float(height), 3e-5F, 4.5F, 2.2F, 2.8512F, 0.01F, -0.02F, 0.005F};
    all.resize(21 + 9 * slots);
    for (size_t i = 0; i < sensors.size(); i++) {
        all[15 + 3 * slots + i] = 1; // the calibrated roll, in degrees
        all[15 + 4 * slots + 2 * i] = float(sensors[i].x0);
        all[16 + 4 * slots + 2 * i] = float(sensors[i].y0);
        all[19 + 6 * slots + 2 * i] = float(sensors[i].rx);
        all[20 + 6 * slots + 2 * i] = float(sensors[i].ry);
        all[21 + 8 * slots + i] = float(10 * i);
    }
    all[19 + 8 * slots] = 141.42F;
    all[20 + 8 * slots] = 200;
    return all;
}

Floats vector_dump(const std::vector<Sensor> &sensors, int slots)
{
    Floats all(4 * slots + 3);
    for (size_t i = 0; i < sensors.size(); i++) {
        all[2 * slots - 2 + i] = float(sensors[i].roll);
        if (i + 1 < sensors.size()) {
            all[i] = float(sensors[i].tilt);
            all[slots - 1 + i] = float(sensors[i].azimuth);
            all[3 * slots - 2 + i] = float(sensors[i].zoom);
        }
    }
    return all;
}

void ImportTest::put_sensor(const Properties &keys, std::vector<Floats> slices, bool big_endian)
{
    const int step = std::stoi(keys.at("pixelCorrectionDecimation"));
    const int width = (std::stoi(keys.at("pixelCorrectionWidth")) - 1) / step + 1;
    const int height = (std::stoi(keys.at("pixelCorrectionHeight")) - 1) / step + 1;
    if (slices.empty()) {
        slices.assign(2, Floats(size_t(width) * height, 0));
        slices.resize(6, Floats(size_t(width) * height, 1));
    }
    put("sensor-0" + keys.at("channel") + ".calib-tiff",
        stack(width, height, slices, keys, big_endian));
}

void ImportTest::put_quad(const Properties &changes)
{
    for (int channel = 0; channel < 4; channel++) {
        Properties keys = changes;
        keys.merge(sensor_keys(channel));
        put_sensor(keys, {}, channel != 1);
    }
}

tp_status ImportTest::import(const std::vector<std::string> &names)
{
    std::vector<std::string> paths(names.size());
    std::vector<const char *> pointers(names.size());
    for (size_t i = 0; i < names.size(); i++) {
        paths[i] = path(names[i]);
        pointers[i] = paths[i].c_str();
    }
    tp_rig_file_free(&file);
    return tp_import_rig(pointers.data(), int(names.size()), &options, &file, &report, &error);
}

testing::AssertionResult ImportTest::import_refused(const std::string &cause)
{
    const tp_status status = import();
    const std::string message = error.message;
    if (status != TP_OK && message.rfind(path(""), 0) == 0 &&
        message.find(cause) != std::string::npos) {
        return testing::AssertionSuccess();
    }
    return testing::AssertionFailure() << "status " << status << ": " << message;
}

std::string ImportTest::notes() const
{
    std::string all;
    for (int i = 0; i < report.note_count; i++) {
        all.append(report.notes[i]) += "\n";
    }
    return all;
}

Pixel ImportTest::project(int camera, double u, double v, double disparity) const
{
    const double scale = rig.baseline_m / disparity;
    double point[3] = {u * scale, v * scale, focal_px * scale};
    const tp_pose camera_from_rig = tp_pose_inverse(&rig.cameras[camera].pose);
    tp_pose_apply(&camera_from_rig, point, point);
    Pixel pixel = {NAN, NAN};
    EXPECT_TRUE(tp_project(&rig.cameras[camera].lens, point, pixel.data()));
    return pixel;
}

void ImportTest::expect_sensors(const std::vector<Sensor> &sensors, double tolerance_px) const
{
    ASSERT_EQ(rig.camera_count, sensors.size());
    for (int i = 0; i < rig.camera_count; i++) {
        for (const auto &[u, v, d] :
             {std::array{0.0, 0.0, 1.0}, {-1200.0, 900.0, 80.0}, {700.0, 500.0, 10.0}}) {
            EXPECT_THAT(project(i, u, v, d), testing::Pointwise(testing::DoubleNear(tolerance_px),
                                                                to_sensor(sensors[i], u, v, d)))
                << "camera " << i;
        }
    }
}

} // namespace elphel
