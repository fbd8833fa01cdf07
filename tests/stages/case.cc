#include "tests/stages/case.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>
#include <stdexcept>
#include <string_view>

std::vector<Point> quad_layout()
{
    return {{-0.5, -0.5}, {0.5, -0.5}, {-0.5, 0.5}, {0.5, 0.5}};
}

int mirror(int index, int size)
{
    return index < size ? std::abs(index) : 2 * (size - 1) - index;
}

Case::Case(int width_px, int height_px, tp_sensor kind, const std::vector<Point> &positions)
    : width(width_px), height(height_px), sensor(kind)
{
    for (const Point &position : positions) {
        cameras.push_back({float(position.x), float(position.y), {}, {}});
    }
}

int Case::camera_count() const
{
    return int(cameras.size());
}

int Case::colours() const
{
    return sensor == TP_SENSOR_MONO ? 1 : 3;
}

int Case::channels() const
{
    return sensor == TP_SENSOR_RGB ? 3 : 1;
}

bool Case::is_bayer() const
{
    return colours() != channels();
}

int Case::bayer_colour(int x, int y) const
{
    const char letter = tp_sensor_name(sensor)[2 * (y % 2) + x % 2];
    return int(std::string_view("RGB").find(letter));
}

int Case::tiles_x() const
{
    return (width + 7) / 8;
}

int Case::tiles_y() const
{
    return (height + 7) / 8;
}

std::vector<tp_tile> Case::listed_tiles() const
{
    std::vector<tp_tile> list = tiles;
    for (int i = 0; tiles.empty() && i < tiles_x() * tiles_y(); i++) {
        list.push_back({i % tiles_x(), i / tiles_x()});
    }
    return list;
}

std::vector<tp_pair> Case::listed_pairs() const
{
    std::vector<tp_pair> list = pairs;
    for (int first = 0; pairs.empty() && first < camera_count(); first++) {
        for (int second = first + 1; second < camera_count(); second++) {
            list.push_back({first, second});
        }
    }
    return list;
}

int Case::effective_radius() const
{
    return radius ? radius : TP_DEFAULT_RADIUS;
}

std::vector<tp_output> Case::possible_outputs() const
{
    std::vector<tp_output> outputs = {TP_OUTPUT_SPECTRA, TP_OUTPUT_TEXTURE_TILES,
                                      TP_OUTPUT_WEIGHT_TILES};
    if (camera_count() > 1) {
        outputs.insert(outputs.end(), {TP_OUTPUT_CORRELATION, TP_OUTPUT_CROSS_SPECTRA});
    }
    std::set<int> distinct;
    for (const tp_tile &tile : tiles) {
        distinct.insert(tile.y * tiles_x() + tile.x);
    }
    if (distinct.size() == tiles.size()) {
        outputs.insert(outputs.end(), {TP_OUTPUT_IMAGES, TP_OUTPUT_TEXTURE, TP_OUTPUT_WEIGHTS});
    }
    return outputs;
}

tp_rig Case::rig() const
{
    tp_rig result{width, height, sensor, camera_count()};
    std::copy(white_balance.begin(), white_balance.end(), result.white_balance);
    for (int c = 0; c < camera_count(); c++) {
        const Kernels &kernels = cameras[c].kernels;
        result.cameras[c].u = cameras[c].u;
        result.cameras[c].v = cameras[c].v;
        result.cameras[c].conditioning = cameras[c].conditioning;
        result.cameras[c].lens = cameras[c].lens;
        result.cameras[c].pose = cameras[c].pose;
        result.cameras[c].line_time_s = cameras[c].line_time_s;
        result.cameras[c].delay_s = cameras[c].delay_s;
        result.cameras[c].kernels = {kernels.columns, kernels.rows, kernels.pitch_px,
                                     kernels.spectra.empty() ? nullptr : kernels.spectra.data(),
                                     kernels.offsets.empty() ? nullptr : kernels.offsets.data()};
    }
    return result;
}

Point Case::misalignment(const tp_camera_alignment &field, Point expected) const
{
    const double x = 2 * expected.x / width - 1;
    const double y = 2 * expected.y / height - 1;
    const std::array<double, TP_ALIGNMENT_TERMS> terms = {1, x, y, x * x, x * y, y * y};
    return {std::inner_product(terms.begin(), terms.end(), std::begin(field.x), 0.0),
            std::inner_product(terms.begin(), terms.end(), std::begin(field.y), 0.0)};
}

void Case::expose(const Light &light)
{
    const double full_scale = type == TP_PIXEL_U8 ? 255 : 65535;
    for (int c = 0; c < camera_count(); c++) {
        std::vector<float> &frame = cameras[c].frame;
        frame.resize(size_t(width) * height * channels());
        for (int i = 0; i < int(frame.size()); i++) {
            const int x = i / channels() % width;
            const int y = i / channels() / width;
            const double value = light(c, x, y, is_bayer() ? bayer_colour(x, y) : i % channels());
            frame[i] =
                type == TP_PIXEL_F32 ? value : std::clamp(std::round(value), 0.0, full_scale);
        }
    }
}

void Case::set_uniform_kernel(int camera, const std::vector<float> &taps,
                              const std::vector<Point> &offsets)
{
    Kernels &kernels = cameras[camera].kernels;
    kernels = {1, 1, 16, {}, {}};
    for (const Point &offset : offsets) {
        kernels.offsets.push_back({float(offset.x), float(offset.y), 0, 0, 0, 0});
    }
    kernels.spectra.resize(taps.empty() ? 0 : colours() * TP_TILE_FLOATS);
    for (size_t at = 0; at < kernels.spectra.size(); at += TP_TILE_FLOATS) {
        tp_error error{};
        const int side = int(std::lround(std::sqrt(taps.size())));
        if (tp_kernel_spectrum(taps.data(), side, &kernels.spectra[at], &error) != TP_OK) {
            throw std::runtime_error(error.message);
        }
    }
}

Random::Random(unsigned seed) : engine_(seed)
{
}

double Random::real(double low, double high)
{
    return low + (high - low) * std::ldexp(engine_(), -32);
}

int Random::integer(int low, int high)
{
    return int(std::floor(real(low, high + 1)));
}

bool Random::one_in(int count)
{
    return integer(1, count) == 1;
}

Pattern::Pattern(Random &random, int wave_count, double max_radians_per_px)
{
    for (int i = 0; i < wave_count; i++) {
        const double frequency = random.real(0, max_radians_per_px);
        const double direction = random.real(0, M_PI);
        waves_.push_back({frequency * std::cos(direction), frequency * std::sin(direction),
                          random.real(0, 2 * M_PI)});
    }
}

double Pattern::operator()(double x, double y) const
{
    double sum = 0;
    for (const Wave &wave : waves_) {
        sum += std::sin(wave.along_x * x + wave.along_y * y + wave.phase);
    }
    return sum * std::sqrt(2.0 / waves_.size());
}
