#include "tests/import/truth.h"

#include <cmath>

namespace
{

using Quaternion = std::array<double, 4>;

Quaternion product(const Quaternion &a, const Quaternion &b)
{
    return {a[0] * b[0] - a[1] * b[1] - a[2] * b[2] - a[3] * b[3],
            a[0] * b[1] + a[1] * b[0] + a[2] * b[3] - a[3] * b[2],
            a[0] * b[2] - a[1] * b[3] + a[2] * b[0] + a[3] * b[1],
            a[0] * b[3] + a[1] * b[2] - a[2] * b[1] + a[3] * b[0]};
}

Quaternion conjugate(const Quaternion &q)
{
    return {q[0], -q[1], -q[2], -q[3]};
}

} // namespace

Motion Motion::of(const Point &turn, const Point &shift)
{
    const double length = std::hypot(1, std::hypot(turn[0], turn[1], turn[2]));
    return {{1 / length, turn[0] / length, turn[1] / length, turn[2] / length}, shift};
}

Point Motion::operator()(const Point &point) const
{
    const Quaternion turned = product(product(q, {0, point[0], point[1], point[2]}), conjugate(q));
    return {turned[1] + t[0], turned[2] + t[1], turned[3] + t[2]};
}

Motion Motion::operator*(const Motion &first) const
{
    return {product(q, first.q), (*this)(first.t)};
}

Motion Motion::inverse() const
{
    const Motion back{conjugate(q)};
    return {back.q, back({-t[0], -t[1], -t[2]})};
}

Numbers Motion::rotation() const
{
    const Point x = Motion{q}({1, 0, 0}), y = Motion{q}({0, 1, 0}), z = Motion{q}({0, 0, 1});
    return {x[0], y[0], z[0], x[1], y[1], z[1], x[2], y[2], z[2]};
}

Numbers Motion::matrix() const
{
    const Numbers r = rotation();
    return {r[0], r[1], r[2], t[0], r[3], r[4], r[5], t[1], r[6], r[7], r[8], t[2], 0, 0, 0, 1};
}

Numbers Camera::matrix() const
{
    return {fx, 0, cx, 0, fy, cy, 0, 0, 1};
}

std::array<double, 2> Camera::project(const Point &point) const
{
    const Point own = from_body(point);
    const double x = own[0] / own[2], y = own[1] / own[2], r2 = x * x + y * y;
    Numbers k = distortion;
    k.resize(12);
    if (is_fisheye) {
        const double r = std::sqrt(r2), angle = std::atan(r), a2 = angle * angle;
        const double scale = angle * (1 + a2 * (k[0] + a2 * (k[1] + a2 * (k[2] + a2 * k[3])))) / r;
        return {fx * scale * x + cx, fy * scale * y + cy};
    }
    const double radial =
        (1 + r2 * (k[0] + r2 * (k[1] + r2 * k[4]))) / (1 + r2 * (k[5] + r2 * (k[6] + r2 * k[7])));
    const double u = x * radial + 2 * k[2] * x * y + k[3] * (r2 + 2 * x * x);
    const double v = y * radial + k[2] * (r2 + 2 * y * y) + 2 * k[3] * x * y;
    return {fx * (u + r2 * (k[8] + r2 * k[9])) + cx, fy * (v + r2 * (k[10] + r2 * k[11])) + cy};
}

namespace
{

constexpr double baseline_m = 0.12;

Motion rectified_from_body(int camera)
{
    return Motion{{1, 0, 0, 0}, {-baseline_m * camera, 0, 0}} *
           Motion::of({0.4, -0.7, 0.9}, {0.03, -0.06, 0.01});
}

} // namespace

Pair::Pair(int terms, bool is_fisheye)
    : cameras{Camera{601.5, 603.25, 331.75, 236.5}, Camera{609.25, 607.5, 314.5, 245.25}}
{
    const Numbers all{-0.2, 0.05, 1e-3, -6e-4, 0.01, 0.02, 0.01, 0.005, 1e-3, -1e-3, 2e-3, 1e-3};
    const Point turns[] = {{0.01, -0.02, 0.005}, {-0.008, 0.015, -0.012}};
    for (int i = 0; i < 2; i++) {
        for (int term = 0; term < terms; term++) {
            cameras[i].distortion.push_back(term < 12 ? all[term] * (1 - 0.1 * i) : 0);
        }
        cameras[i].is_fisheye = is_fisheye;
        cameras[i].from_body = Motion::of(turns[i], {}) * rectified_from_body(i);
    }
}

double Pair::baseline() const
{
    const Point t = second_from_first().t;
    return std::hypot(t[0], t[1], t[2]);
}

Motion Pair::second_from_first() const
{
    return cameras[1].from_body * cameras[0].from_body.inverse();
}

Pair Pair::rectified() const
{
    Pair pair = *this;
    for (int i = 0; i < 2; i++) {
        pair.cameras[i] = {570, 570, 320.25 + 12 * i, 241.5, {}, false, rectified_from_body(i)};
    }
    return pair;
}

Numbers Pair::projection(int camera) const
{
    const Camera c = rectified().cameras.at(camera);
    return {c.fx, 0, c.cx, -c.fx * baseline_m * camera, 0, c.fy, c.cy, 0, 0, 0, 1, 0};
}

Numbers Pair::rectification(int camera) const
{
    return (rectified_from_body(camera) * cameras.at(camera).from_body.inverse()).rotation();
}
