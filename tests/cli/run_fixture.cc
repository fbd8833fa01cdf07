#include "tests/cli/run_fixture.h"

#include <cjson/cJSON.h>
#include <png.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <random>
#include <sstream>

#include "tileproc/io.h"

namespace run_test
{
namespace
{

void check(tp_status status, const tp_error &error)
{
    if (status != TP_OK) {
        throw std::runtime_error(error.message);
    }
}

using Json = std::unique_ptr<cJSON, decltype(&cJSON_Delete)>;
using Folder = std::unique_ptr<tp_folder, decltype(&tp_folder_close)>;

Folder open_folder(const std::filesystem::path &path)
{
    tp_folder *folder = nullptr;
    tp_error error;
    check(tp_folder_open(path.c_str(), &folder, &error), error);
    return {folder, tp_folder_close};
}

Raster take_raster(tp_picture &picture)
{
    const tp_image &image = picture.image;
    const size_t row = static_cast<size_t>(image.width) * image.channels;
    Raster raster{image.width, image.height, image.channels,
                  std::vector<float>(row * image.height)};
    for (int y = 0; y < image.height; y++) {
        tp_image_read_row(&image, y, &raster.values[y * row]);
    }
    tp_picture_free(&picture);
    return raster;
}

double cubic_b_spline(double distance)
{
    const auto cube = [](double value) { return value > 0 ? value * value * value : 0; };
    return (cube(2 - std::abs(distance)) - 4 * cube(1 - std::abs(distance))) / 6;
}

double value_noise(double x, double y)
{
    constexpr int side = 256;
    static const std::vector<double> lattice = [] {
        std::mt19937 random(1);
        std::vector<double> values(side * side);
        std::generate(values.begin(), values.end(), [&] { return random() % 256; });
        return values;
    }();
    const int left = static_cast<int>(std::floor(x)) - 1;
    const int top = static_cast<int>(std::floor(y)) - 1;
    double sum = 0;
    for (int j = top; j < top + 4; j++) {
        for (int i = left; i < left + 4; i++) {
            sum += cubic_b_spline(x - i) * cubic_b_spline(y - j) *
                   lattice[(j & (side - 1)) * side + (i & (side - 1))];
        }
    }
    return sum;
}

} // namespace

Arguments operator+(Arguments first, const Arguments &second)
{
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

float Raster::at(int x, int y, int channel) const
{
    return values.at((static_cast<size_t>(y) * width + x) * channels + channel);
}

Raster draw(int channels, const Shader &shader, int width, int height)
{
    Raster raster{width, height, channels, {}};
    for (int y = 0; y < height; y++) {
        for (int i = 0; i < width * channels; i++) {
            raster.values.push_back(static_cast<float>(shader(i / channels, y, i % channels)));
        }
    }
    return raster;
}

double pattern(double x, double y, int channel)
{
    return 0.6 * value_noise(x / 1.7, y / 1.7) + 0.4 * value_noise(x / 9, y / 9 + 60 * channel);
}

Raster wall(double shift_x, double shift_y, int channels)
{
    return draw(channels,
                [=](int x, int y, int c) { return pattern(x + shift_x, y + shift_y, c); });
}

std::vector<double> differences(const Raster &a, const Raster &b, int border)
{
    if (a.width != b.width || a.height != b.height || a.channels != b.channels) {
        throw std::runtime_error("the rasters differ in shape");
    }
    std::vector<double> result;
    for (int y = border; y < a.height - border; y++) {
        for (int x = border; x < a.width - border; x++) {
            for (int c = 0; c < a.channels; c++) {
                const double difference = std::abs(a.at(x, y, c) - b.at(x, y, c));
                result.push_back(std::isnan(difference) ? INFINITY : difference);
            }
        }
    }
    return result;
}

std::vector<double> differences(const Raster &a, double b, int border)
{
    Raster flat = a;
    std::fill(flat.values.begin(), flat.values.end(), b);
    return differences(a, flat, border);
}

double percentile(std::vector<double> values, double percent)
{
    std::sort(values.begin(), values.end());
    return values.at(std::lround(percent / 100 * (values.size() - 1.0)));
}

double srgb_code(double intensity)
{
    return 255 * (intensity <= 0.0031308 ? 12.92 * intensity
                                         : 1.055 * std::pow(intensity, 1 / 2.4) - 0.055);
}

Raster channel_of(const Raster &raster, int channel)
{
    const Shader pick = [&](int x, int y, int) { return raster.at(x, y, channel); };
    return draw(1, pick, raster.width, raster.height);
}

std::filesystem::path data(const std::string &relative)
{
    return std::filesystem::absolute(support::data_path("data/" + relative));
}

Raster read_image(const std::filesystem::path &path)
{
    tp_picture picture;
    tp_error error;
    check(tp_read_picture(path.c_str(), &picture, &error), error);
    return take_raster(picture);
}

void Workspace::write_pnm(const std::string &name, const Raster &raster, int max_value) const
{
    std::ostringstream file;
    file << (raster.channels == 1 ? "P5 " : "P6 ") << raster.width << ' ' << raster.height << ' '
         << max_value << '\n';
    for (const float value : raster.values) {
        const long code = std::lround(value);
        if (max_value > 255) {
            file.put(static_cast<char>(code >> 8));
        }
        file.put(static_cast<char>(code & 255));
    }
    support::write_file(folder / name, file.str());
}

void Workspace::write_float_tiff(const std::string &name, const Raster &raster) const
{
    write_pages(name, {raster});
}

void Workspace::write_pages(const std::string &name, const std::vector<Raster> &rasters) const
{
    std::vector<tp_tiff_page> pages(rasters.size());
    std::transform(rasters.begin(), rasters.end(), pages.begin(), [](const Raster &raster) {
        return tp_tiff_page{
            {raster.values.data(), raster.width, raster.height, raster.channels, TP_PIXEL_F32, 0}};
    });
    const Folder files = open_folder(folder.path());
    tp_error error;
    check(tp_write_tiff(files.get(), name.c_str(), pages.data(), pages.size(), &error), error);
    check(tp_folder_commit(files.get(), &error), error);
}

void Workspace::write_json(const std::string &name, const std::string &format,
                           const std::string &members) const
{
    support::write_file(folder / name, R"({"format": "tileproc-)" + format +
                                           R"(", "version": 1, )" + members + "}");
}

void Workspace::write_pair(double disparity_px) const
{
    write_pnm("left.pgm", wall(0));
    write_pnm("right.pgm", wall(disparity_px));
}

void Workspace::write_scene(int camera_count, bool with_kernels) const
{
    static const char *const images[] = {"0.pgm", "1.pgm", "2.pgm"};
    tp_rig_file rig = {{frame_width, frame_height, TP_SENSOR_MONO, camera_count, {}}, {}, {}, {}};
    tp_scene_file scene = {camera_count, {}, "rig.json", true, {1, 6}};
    std::filesystem::create_directory(folder / "scene");
    for (int i = 0; i < camera_count; i++) {
        rig.rig.cameras[i].u = i + 1;
        rig.kernel_paths[i] = with_kernels ? "kernels.tif" : nullptr;
        scene.images[i].path = images[i];
        write_pnm(std::string("scene/") + images[i], wall(3 * (i + 1)));
    }
    const std::vector<float> half(4 * 3, 0.5f);
    const tp_kernel_taps taps = {4, 3, 100, 1, 1, half.data(), nullptr};

    const Folder files = open_folder(folder / "scene");
    tp_error error;
    check(tp_write_kernels(files.get(), "kernels.tif", &taps, &error), error);
    check(tp_write_rig(files.get(), "rig.json", &rig, &error), error);
    check(tp_write_scene(files.get(), "scene.json", &scene, &error), error);
    check(tp_folder_commit(files.get(), &error), error);
}

Outcome Workspace::run(Arguments arguments, const std::string &shell_setup) const
{
    arguments.insert(arguments.begin(), {"run", "-o", "out", "--backend", backend});
    return run_tileproc(arguments, "cd '" + folder.path().string() + "'\n" + shell_setup);
}

Outcome Workspace::eval(const Arguments &arguments) const
{
    return run_tileproc(Arguments{"eval"} + arguments, "cd '" + folder.path().string() + "'");
}

Scores Workspace::scores(const Arguments &arguments) const
{
    const Outcome outcome = eval(arguments + Arguments{"--json"});
    const Json root(cJSON_Parse(outcome.out.c_str()), cJSON_Delete);
    if (outcome.status != 0 || !root) {
        throw std::runtime_error(outcome.err + outcome.out);
    }
    Scores numbers;
    for (const cJSON *item = root->child; item; item = item->next) {
        numbers[item->string] = cJSON_GetNumberValue(item);
    }
    return numbers;
}

Raster Workspace::tiles(const std::string &page) const
{
    tp_picture picture;
    tp_error error;
    check(tp_read_float_page((folder / "out/tiles.tif").c_str(), page.c_str(), &picture, &error),
          error);
    return take_raster(picture);
}

Raster Workspace::map(const std::string &name) const
{
    return read_image(folder / "out" / (name + ".tif"));
}

// They are listed row by row, without the unknown ones.
Vertex Workspace::vertex_at(int x, int y) const
{
    const Raster depth = map("depth");
    const auto known = [&](size_t end) {
        return std::count_if(depth.values.begin(), depth.values.begin() + end,
                             [](float z) { return !std::isnan(z); });
    };
    const std::string header = "ply\nformat binary_little_endian 1.0\nelement vertex " +
                               std::to_string(known(depth.values.size())) +
                               "\nproperty float x\nproperty float y\nproperty float z\n"
                               "property uchar red\nproperty uchar green\n"
                               "property uchar blue\nend_header\n";
    const std::string file = outputs().at("points.ply");
    EXPECT_EQ(file.substr(0, header.size()), header);
    EXPECT_EQ(file.size(), header.size() + 15 * known(depth.values.size()));
    Vertex vertex{};
    std::memcpy(&vertex, &file.at(header.size() + 15 * known(y * depth.width + x)), 15);
    return vertex;
}

Raster Workspace::rgba(const std::string &name) const
{
    png_image image = {};
    image.version = PNG_IMAGE_VERSION;
    if (!png_image_begin_read_from_file(&image, (folder / "out" / name).c_str())) {
        throw std::runtime_error(image.message);
    }
    image.format = PNG_FORMAT_RGBA;
    std::vector<png_byte> bytes(static_cast<size_t>(image.width) * image.height * 4);
    if (!png_image_finish_read(&image, nullptr, bytes.data(), 0, nullptr)) {
        throw std::runtime_error(image.message);
    }
    return {static_cast<int>(image.width),
            static_cast<int>(image.height),
            4,
            {bytes.begin(), bytes.end()}};
}

std::string Workspace::reported(const std::string &pointer) const
{
    const Json root(cJSON_Parse(support::read_file(folder / "out/report.json").c_str()),
                    cJSON_Delete);
    cJSON *value = root.get();
    std::istringstream steps(pointer.substr(1));
    for (std::string step; std::getline(steps, step, '/');) {
        value = cJSON_IsArray(value) ? cJSON_GetArrayItem(value, std::stoi(step))
                                     : cJSON_GetObjectItemCaseSensitive(value, step.c_str());
    }
    std::array<char, 4096> text = {};
    return cJSON_PrintPreallocated(value, text.data(), text.size(), 0) ? text.data() : "absent";
}

double Workspace::figure(const std::string &pointer) const
{
    return std::stod(reported(pointer));
}

std::map<std::string, std::string> Workspace::outputs() const
{
    std::map<std::string, std::string> files;
    for (const auto &entry : std::filesystem::directory_iterator(folder / "out")) {
        const std::string name = entry.path().filename();
        if (name[0] != '.') {
            files[name] = support::read_file(entry.path());
        }
    }
    return files;
}

BackendWorkspace::BackendWorkspace()
{
    backend = GetParam().name;
}

} // namespace run_test
