// Writes Elphel's calibration files, and follows its formulas, with none of the library's code.
#ifndef TILEPROC_TESTS_IO_ELPHEL_FIXTURE_H
#define TILEPROC_TESTS_IO_ELPHEL_FIXTURE_H

#include <array>
#include <map>

#include "tests/io/rig_fixture.h"

namespace elphel
{

using Properties = std::map<std::string, std::string>;
using Floats = std::vector<float>;
using Pixel = std::array<double, 2>;

std::string text_of(double number);
std::string bytes_of(const Floats &floats, bool big_endian = false);

/// An ImageJ stack as ImageJ lays it out, with labels before the properties.
std::string stack(int width, int height, const std::vector<Floats> &slices,
                  const Properties &properties, bool big_endian = true);

std::string corr_xml(const Properties &entries);

struct Sensor {
    double rx = 0, ry = 0, azimuth = 0, tilt = 0, roll = 0, zoom = 0, x0 = 1300, y0 = 960;
};

/// Where a sensor with the optics of sensor_keys() sees an undistorted point of the virtual view.
Pixel to_sensor(const Sensor &sensor, double u, double v, double disparity);

/// The optics of the worked example, for a sensor of a square of side 200 mm.
Properties sensor_keys(int channel);

/// The entries of a correction vector for all of `sensors`.
Properties vector_keys(const std::string &prefix, const std::vector<Sensor> &sensors);

/// The floats of the two dumps, with the same optics.
Floats geometry_dump(const std::vector<Sensor> &sensors, int slots, int width = 2592,
                     int height = 1936);
Floats vector_dump(const std::vector<Sensor> &sensors, int slots);

class ImportTest : public RigTest
{
protected:
    /// Without `slices`, they are zero residuals, an open mask and an even flat.
    void put_sensor(const Properties &keys, std::vector<Floats> slices = {},
                    bool big_endian = true);
    void put_quad(const Properties &changes = {});

    /// Imports the named files, or the whole folder.
    tp_status import(const std::vector<std::string> &names = {""});
    testing::AssertionResult import_refused(const std::string &cause);
    std::string notes() const;

    /// The same as to_sensor(), through the imported pose and lens.
    Pixel project(int camera, double u, double v, double disparity) const;
    void expect_sensors(const std::vector<Sensor> &sensors, double tolerance_px) const;

    tp_import_options options{};
    tp_import_report report{};
};

} // namespace elphel

#endif
