/* Lenses and poses. docs/conventions.md settles the axes, the pixel origin and the units. */
#ifndef TILEPROC_GEOMETRY_H
#define TILEPROC_GEOMETRY_H

#include <stdbool.h>

#include "tileproc/status.h"

enum { TP_LENS_TERMS = 14 };

typedef enum tp_lens_model {
    TP_LENS_NONE,    /**< The camera's images are rectified, and its scale is not known. */
    TP_LENS_PINHOLE, /**< OpenCV's: k1, k2, p1, p2, k3, k4, k5, k6, s1, s2, s3, s4, tau x, tau y. */
    TP_LENS_FISHEYE, /**< Equidistant, as OpenCV's and Kalibr's: k1 to k4. */
    TP_LENS_ELPHEL,  /**< 1 + sum of a_j (r^j - 1), with r in `radius_px`: a_1 to a_7. */
} tp_lens_model;

/** A distorted ray (x, y) lands on (focal[0] x + skew y + principal[0], focal[1] y + principal[1]).
 *  The first pixel's centre is (0.5, 0.5), so add 0.5 to OpenCV's principal point. */
typedef struct tp_lens {
    tp_lens_model model;
    double focal_px[2], principal_px[2], skew_px;
    double distortion[TP_LENS_TERMS]; /**< In the model's order; the rest are 0. */
    double radius_px;                 /**< Of TP_LENS_ELPHEL alone. */
} tp_lens;

/** Rig from camera: a camera's point p is `rotation` p + `position_m` in the rig's frame. A
 *  camera's axes are X right, Y down and Z forward, and they are the rotation's columns. */
typedef struct tp_pose {
    double rotation[3][3];
    double position_m[3];
} tp_pose;

/** How the rig moves while its rows are exposed, along and about its own frame's axes. */
typedef struct tp_motion {
    double velocity_m_s[3];
    double turn_rad_s[3]; /**< By the right-hand rule. */
} tp_motion;

/** "none", "pinhole", "fisheye" or "elphel". */
TP_API const char *tp_lens_model_name(tp_lens_model model);

/** How many entries of `distortion` the model has. */
TP_API int tp_lens_model_terms(tp_lens_model model);

/** Checks that the numbers are finite and in range, and that the lens does not fold over inside a
 *  frame of this size. With a width of 0 it checks the numbers alone.
 *  @return TP_OK or TP_ERR_ARGUMENT. */
TP_API tp_status tp_lens_check(const tp_lens *lens, int width, int height, tp_error *error);

/** Where a point in the camera's own frame appears, inside the image or not.
 *  @return false if the model has no place for it, as behind a pinhole. */
TP_API bool tp_project(const tp_lens *lens, const double point[3], double pixel_px[2]);

/** The reverse, to 1e-9 px.
 *  @param ray  Receives a unit vector in the camera's own frame.
 *  @return false if no ray lands there. */
TP_API bool tp_unproject(const tp_lens *lens, const double pixel_px[2], double ray[3]);

/** No rotation, at the origin. */
TP_API tp_pose tp_pose_identity(void);

/** From a_from_b, b_from_a. */
TP_API tp_pose tp_pose_inverse(const tp_pose *pose);

/** a_from_c. */
TP_API tp_pose tp_pose_compose(const tp_pose *a_from_b, const tp_pose *b_from_c);

/** `moved` may be `point`. */
TP_API void tp_pose_apply(const tp_pose *pose, const double point[3], double moved[3]);

/** Rodrigues' formula: a turn about the vector, by its length in radians. */
TP_API void tp_rotation_from_vector(const double vector_rad[3], double rotation[3][3]);

/** Makes a rotation that was written with few digits exact.
 *  @return TP_OK, or TP_ERR_ARGUMENT if a number is not finite, or the matrix is a reflection or
 *          over 0.01 from a rotation. */
TP_API tp_status tp_pose_normalise(tp_pose *pose, tp_error *error);

#endif
