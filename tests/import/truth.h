// A rig whose geometry is known, in arithmetic that shares nothing with the library's.
#ifndef TILEPROC_TESTS_IMPORT_TRUTH_H
#define TILEPROC_TESTS_IMPORT_TRUTH_H

#include <array>
#include <vector>

using Point = std::array<double, 3>;
using Numbers = std::vector<double>;

/// A rigid transform as a unit quaternion (w, x, y, z) and a translation.
struct Motion {
    std::array<double, 4> q{1, 0, 0, 0};
    Point t{};

    /// The quaternion (1, x, y, z), scaled to unit length.
    static Motion of(const Point &turn, const Point &shift);
    Point operator()(const Point &point) const;
    Motion operator*(const Motion &first) const;
    Motion inverse() const;
    /// Row by row.
    Numbers rotation() const;
    Numbers matrix() const;
};

/// In OpenCV's conventions: the first pixel's centre is (0, 0).
struct Camera {
    double fx, fy, cx, cy;
    Numbers distortion;
    bool is_fisheye = false;
    Motion from_body;

    Numbers matrix() const;
    /// Where a point of the body's frame appears.
    std::array<double, 2> project(const Point &point) const;
};

struct Pair {
    static constexpr int width = 640, height = 480;
    std::array<Camera, 2> cameras;

    /// Two cameras 0.12 m apart and turned a little against each other. The first terms of the
    /// lenses' distortion are the same whatever their number.
    explicit Pair(int terms = 4, bool is_fisheye = false);
    double baseline() const;
    Motion second_from_first() const;
    /// The same cameras as pinholes that look one way, with the baseline along their X.
    Pair rectified() const;
    /// Of a rectified camera.
    Numbers projection(int camera) const;
    /// Rectified from raw.
    Numbers rectification(int camera) const;
};

#endif
