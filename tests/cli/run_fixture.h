// Inputs with known answers for `tileproc run`, and readers of what it writes.
#ifndef TESTS_CLI_RUN_FIXTURE_H
#define TESTS_CLI_RUN_FIXTURE_H

#include <functional>
#include <map>

#include "tests/cli/program.h"
#include "tests/support/backends.h"
#include "tests/support/paths.h"

namespace run_test
{

using Arguments = std::vector<std::string>;
using Shader = std::function<double(int x, int y, int channel)>;
using Scores = std::map<std::string, double>;

Arguments operator+(Arguments first, const Arguments &second);

struct Raster {
    int width = 0, height = 0, channels = 1;
    std::vector<float> values; // [height][width][channels]

    float at(int x, int y, int channel = 0) const;
};

struct Vertex {
    float x, y, z;
    unsigned char colour[3];
};

// Neither side is a multiple of the tile's.
constexpr int frame_width = 157, frame_height = 99, tile_columns = 20, tile_rows = 13;

Raster draw(int channels, const Shader &shader, int width = frame_width, int height = frame_height);

// A smooth random pattern, 0 to 255, that is defined between pixels too.
double pattern(double x, double y, int channel);

// The pattern on a wall, as seen by a camera in which it lies further left and up by these shifts.
Raster wall(double shift_x, double shift_y = 0, int channels = 1);

// |a - b| for each value that is at least `border` from the edge. NaN gives infinity.
std::vector<double> differences(const Raster &a, const Raster &b, int border = 0);
std::vector<double> differences(const Raster &a, double b, int border = 0);
double percentile(std::vector<double> values, double percent);

// 0 to 255, not rounded.
double srgb_code(double intensity);

Raster channel_of(const Raster &raster, int channel);
// A public file or folder, by a path that holds in any working folder.
std::filesystem::path data(const std::string &relative);
Raster read_image(const std::filesystem::path &path);

// A folder in which the program runs, so that tests name files as a user would.
class Workspace
{
public:
    void write_pnm(const std::string &name, const Raster &raster, int max_value = 255) const;
    void write_float_tiff(const std::string &name, const Raster &raster) const;
    void write_pages(const std::string &name, const std::vector<Raster> &rasters) const;
    // One of the project's files: `format` is "rig", "scene" or "synth".
    void write_json(const std::string &name, const std::string &format,
                    const std::string &members) const;
    // "left.pgm" and "right.pgm".
    void write_pair(double disparity_px) const;

    // "scene/", with a rig of cameras in a row at u = 1, 2, ... and their views of the wall, which
    // has disparity 3 and is seen unshifted from u = 0. The kernels halve the level.
    void write_scene(int camera_count, bool with_kernels = false) const;

    // `tileproc run ARGUMENTS -o out`.
    Outcome run(Arguments arguments, const std::string &shell_setup = "") const;

    // `tileproc eval ARGUMENTS`, and the numbers that it prints with --json.
    Outcome eval(const Arguments &arguments) const;
    Scores scores(const Arguments &arguments) const;

    Raster tiles(const std::string &page = "disparity") const;
    // An output such as "depth" or "camera-0".
    Raster map(const std::string &name) const;
    // A pixel's point, which needs the outputs depth and points.
    Vertex vertex_at(int x, int y) const;
    Raster rgba(const std::string &name) const;
    // A value of the report as compact JSON, by a path such as "/cameras/1/position".
    std::string reported(const std::string &pointer) const;
    double figure(const std::string &pointer) const;
    // The content of each file in "out" that is not hidden.
    std::map<std::string, std::string> outputs() const;

    support::TempFolder folder;
    std::string backend = "cpu";
};

class BackendWorkspace : public support::BackendTest, public Workspace
{
protected:
    BackendWorkspace();
};

} // namespace run_test

#endif
