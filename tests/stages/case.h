// One job's inputs as plain values, read both by the library and by the reference.
#ifndef TILEPROC_TESTS_STAGES_CASE_H
#define TILEPROC_TESTS_STAGES_CASE_H

#include <array>
#include <functional>
#include <optional>
#include <random>
#include <vector>

#include "tileproc/tileproc.h"

constexpr std::array<tp_sensor, 4> bayer_sensors = {TP_SENSOR_RGGB, TP_SENSOR_GRBG, TP_SENSOR_GBRG,
                                                    TP_SENSOR_BGGR};
constexpr std::array<tp_sensor, 6> all_sensors = {TP_SENSOR_MONO, TP_SENSOR_RGB,  TP_SENSOR_RGGB,
                                                  TP_SENSOR_GRBG, TP_SENSOR_GBRG, TP_SENSOR_BGGR};

struct Point {
    double x, y;
};

/// Four cameras on the corners of a unit square.
std::vector<Point> quad_layout();

/// Reflects an index into 0 .. size - 1 without repeating the edge.
int mirror(int index, int size);

struct Kernels {
    int columns = 0, rows = 0;
    float pitch_px = 0;
    std::vector<float> spectra;
    std::vector<tp_kernel_offset> offsets;
};

struct Camera {
    float u = 0, v = 0;
    Kernels kernels;
    std::vector<float> frame; ///< [y][x][channel]; whole numbers unless the pixels are floats.
    tp_conditioning conditioning{};
    tp_lens lens{};
    tp_pose pose{};
    double line_time_s = 0, delay_s = 0;
};

/// The light that reaches a camera's pixel (x, y).
using Light = std::function<double(int camera, int x, int y, int colour)>;

/// Members are named as in tp_rig and tp_job; an empty list stands for NULL.
struct Case {
    Case(int width_px, int height_px, tp_sensor kind, const std::vector<Point> &positions);

    int width, height;
    tp_sensor sensor;
    std::vector<Camera> cameras;
    std::array<float, 3> white_balance{};
    tp_pixel_type type = TP_PIXEL_F32;
    int row_padding = 0; ///< In samples.
    std::optional<tp_settings> settings;
    std::vector<tp_tile> tiles;
    float disparity_px = 0;
    std::vector<float> tile_disparity_px;
    std::vector<float> centres_px;
    std::optional<tp_alignment> alignment;
    std::vector<tp_pair> pairs;
    int radius = 0;

    int camera_count() const;
    int colours() const;
    int channels() const;
    bool is_bayer() const;
    int bayer_colour(int x, int y) const;
    int tiles_x() const;
    int tiles_y() const;
    std::vector<tp_tile> listed_tiles() const;
    std::vector<tp_pair> listed_pairs() const;
    int effective_radius() const;

    /// Those that the library allows with this many cameras and this list of tiles.
    std::vector<tp_output> possible_outputs() const;

    /// How far from `expected` a camera with this alignment sees a point.
    Point misalignment(const tp_camera_alignment &field, Point expected) const;

    /// Borrows the kernels.
    tp_rig rig() const;

    /// Fills every frame.
    void expose(const Light &light);

    /// Gives a camera one kernel, `taps` squared, and one offset a colour. Either may be empty.
    void set_uniform_kernel(int camera, const std::vector<float> &taps,
                            const std::vector<Point> &offsets);
};

/// Built on the engine's raw output, so that a seed means the same with every standard library.
class Random
{
public:
    explicit Random(unsigned seed);
    double real(double low, double high);
    int integer(int low, int high); ///< Both included.
    bool one_in(int count);

private:
    std::mt19937 engine_;
};

/// A band-limited texture with mean 0 and deviation 1, known exactly at every position.
class Pattern
{
public:
    Pattern(Random &random, int wave_count, double max_radians_per_px);
    double operator()(double x, double y) const;

private:
    struct Wave {
        double along_x, along_y, phase;
    };
    std::vector<Wave> waves_;
};

#endif
