/* From a point to its pixel. These are scalar and in double precision, for the host and the GPU. */
#ifndef TP_MATH_LENS_H
#define TP_MATH_LENS_H

#include "kernels/geometry.h"
#include "kernels/math/lanes.h"

typedef struct tp_xy {
    double x, y;
} tp_xy;

typedef struct tp_xyz {
    double x, y, z;
} tp_xyz;

/* The image that a lens without distortion would make, in focal lengths: the tangent of the angle
 * from the axis or, for a fisheye, the angle itself. NaN where there is none. */
TP_HOST_INLINE tp_xy tp_ideal_image(const tp_optics *optics, tp_xyz point)
{
    double scale = point.z > 0 ? 1 / point.z : (double)NAN;
    if (optics->projection == TP_FISHEYE && (point.x != 0 || point.y != 0)) {
        const double aside = sqrt(point.x * point.x + point.y * point.y);
        scale = atan2(aside, point.z) / aside;
    }
    const tp_xy ideal = {point.x * scale, point.y * scale};
    return ideal;
}

/* A sensor that is turned about x and then y, seen along the axis (Scheimpflug). */
TP_HOST_INLINE tp_xy tp_tilt_sensor(tp_xy at, double about_x, double about_y)
{
    const double cos_x = cos(about_x), sin_x = sin(about_x);
    const double cos_y = cos(about_y), sin_y = sin(about_y);
    const double depth = sin_y * at.x - cos_y * sin_x * at.y + cos_y * cos_x;
    const tp_xy tilted = {cos_x * at.x / depth, (cos_y * at.y - sin_x * sin_y * at.x) / depth};
    return tilted;
}

TP_HOST_INLINE tp_xy tp_distort_pinhole(const double *k, tp_xy at)
{
    const double r2 = at.x * at.x + at.y * at.y, xy = 2 * at.x * at.y;
    const double radial =
        (1 + r2 * (k[0] + r2 * (k[1] + r2 * k[4]))) / (1 + r2 * (k[5] + r2 * (k[6] + r2 * k[7])));
    const tp_xy bent = {
        at.x * radial + k[2] * xy + k[3] * (r2 + 2 * at.x * at.x) + r2 * (k[8] + r2 * k[9]),
        at.y * radial + k[3] * xy + k[2] * (r2 + 2 * at.y * at.y) + r2 * (k[10] + r2 * k[11])};
    return k[12] != 0 || k[13] != 0 ? tp_tilt_sensor(bent, k[12], k[13]) : bent;
}

TP_HOST_INLINE double tp_radial_factor(const tp_optics *optics, tp_xy at)
{
    const double *k = optics->terms;
    if (optics->projection == TP_FISHEYE) {
        const double r2 = at.x * at.x + at.y * at.y;
        return 1 + r2 * (k[0] + r2 * (k[1] + r2 * (k[2] + r2 * k[3])));
    }
    const double x_px = optics->focal_px[0] * at.x, y_px = optics->focal_px[1] * at.y;
    const double r = sqrt(x_px * x_px + y_px * y_px) / optics->radius_px;
    double series = 0, at_one = 0;
    for (int j = 6; j >= 0; j--) {
        series = (series + k[j]) * r;
        at_one += k[j];
    }
    return 1 + series - at_one;
}

TP_HOST_INLINE tp_xy tp_pixel_of_ideal(const tp_optics *optics, tp_xy at)
{
    if (optics->projection == TP_PINHOLE) {
        at = tp_distort_pinhole(optics->terms, at);
    } else {
        const double factor = tp_radial_factor(optics, at);
        at.x *= factor;
        at.y *= factor;
    }
    const tp_xy pixel = {optics->focal_px[0] * at.x + optics->skew_px * at.y +
                             optics->principal_px[0],
                         optics->focal_px[1] * at.y + optics->principal_px[1]};
    return pixel;
}

TP_HOST_INLINE tp_xyz tp_turn(const double rotation[3][3], tp_xyz v)
{
    const tp_xyz turned = {rotation[0][0] * v.x + rotation[0][1] * v.y + rotation[0][2] * v.z,
                           rotation[1][0] * v.x + rotation[1][1] * v.y + rotation[1][2] * v.z,
                           rotation[2][0] * v.x + rotation[2][1] * v.y + rotation[2][2] * v.z};
    return turned;
}

/* Where an eye sees the point `ray` / `nearness`, which may be at infinity. NaN beyond its reach.
 */
TP_HOST_INLINE tp_xy tp_look(const tp_eye *eye, tp_xyz ray, double nearness)
{
    const tp_xyz from_eye = {ray.x - nearness * eye->position[0],
                             ray.y - nearness * eye->position[1],
                             ray.z - nearness * eye->position[2]};
    tp_xy ideal = tp_ideal_image(&eye->optics, tp_turn(eye->rotation, from_eye));
    if (!(ideal.x * ideal.x + ideal.y * ideal.y <= eye->optics.reach * eye->optics.reach)) {
        ideal.x = ideal.y = NAN;
    }
    return tp_pixel_of_ideal(&eye->optics, ideal);
}

#endif
