/* Rigid transforms. */
#include <math.h>

#include "tileproc/geometry.h"

#define ROTATION_TOLERANCE 0.01
#define FURTHEST_M 1e9

tp_pose tp_pose_identity(void)
{
    return (tp_pose){.rotation = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
}

tp_pose tp_pose_inverse(const tp_pose *pose)
{
    tp_pose inverse = {0};
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++) {
            inverse.rotation[i][j] = pose->rotation[j][i];
            inverse.position_m[i] -= pose->rotation[j][i] * pose->position_m[j];
        }
    }
    return inverse;
}

void tp_pose_apply(const tp_pose *pose, const double point[3], double moved[3])
{
    const double x = point[0], y = point[1], z = point[2];
    for (int i = 0; i < 3; i++) {
        const double *row = pose->rotation[i];
        moved[i] = row[0] * x + row[1] * y + row[2] * z + pose->position_m[i];
    }
}

tp_pose tp_pose_compose(const tp_pose *a_from_b, const tp_pose *b_from_c)
{
    tp_pose a_from_c = {0};
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++) {
            for (int k = 0; k < 3; k++) {
                a_from_c.rotation[i][j] += a_from_b->rotation[i][k] * b_from_c->rotation[k][j];
            }
        }
    }
    tp_pose_apply(a_from_b, b_from_c->position_m, a_from_c.position_m);
    return a_from_c;
}

void tp_rotation_from_vector(const double vector_rad[3], double rotation[3][3])
{
    const double *v = vector_rad, angle = sqrt(v[0] * v[0] + v[1] * v[1] + v[2] * v[2]);
    const double sine = angle > 0 ? sin(angle) / angle : 1;
    const double half_sine = angle > 0 ? sin(angle / 2) / angle : 0.5;
    const double cross[3][3] = {{0, -v[2], v[1]}, {v[2], 0, -v[0]}, {-v[1], v[0], 0}};
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++) {
            rotation[i][j] = (i == j ? cos(angle) : 0) + sine * cross[i][j] +
                             2 * half_sine * half_sine * v[i] * v[j];
        }
    }
}

/* Returns the determinant. */
static double find_cofactors(const tp_pose *pose, double cofactors[3][3])
{
    for (int i = 0; i < 3; i++) {
        const double *next = pose->rotation[(i + 1) % 3], *last = pose->rotation[(i + 2) % 3];
        for (int j = 0; j < 3; j++) {
            cofactors[i][j] =
                next[(j + 1) % 3] * last[(j + 2) % 3] - next[(j + 2) % 3] * last[(j + 1) % 3];
        }
    }
    const double *first = pose->rotation[0];
    return first[0] * cofactors[0][0] + first[1] * cofactors[0][1] + first[2] * cofactors[0][2];
}

/* A rotation is its own matrix of cofactors. NaN if a number is not finite. */
static double distance_from_rotation(const tp_pose *pose)
{
    double cofactors[3][3];
    double distance = fabs(find_cofactors(pose, cofactors) - 1) / 3;
    for (int i = 0; i < 9; i++) {
        const double off = fabs(cofactors[i / 3][i % 3] - pose->rotation[i / 3][i % 3]) / 2;
        distance = off > distance || isnan(off) ? off : distance;
    }
    return distance;
}

/* Averaging a matrix with its inverse transpose converges on the nearest rotation. One that is
 * exact already keeps its bits, so a rig that is written and read again is the same. */
tp_status tp_pose_normalise(tp_pose *pose, tp_error *error)
{
    const double *at = pose->position_m;
    if (!(fabs(at[0]) <= FURTHEST_M && fabs(at[1]) <= FURTHEST_M && fabs(at[2]) <= FURTHEST_M)) {
        return tp_fail(error, TP_ERR_ARGUMENT,
                       "the position is (%g, %g, %g) m, expected numbers within +-%g", at[0], at[1],
                       at[2], FURTHEST_M);
    }
    double cofactors[3][3];
    if (!(distance_from_rotation(pose) <= ROTATION_TOLERANCE)) {
        return tp_fail(error, TP_ERR_ARGUMENT,
                       "the rotation has the determinant %.4g, expected 1, with rows that are unit "
                       "vectors at right angles",
                       find_cofactors(pose, cofactors));
    }
    for (int round = 0; round < 8 && distance_from_rotation(pose) > 1e-14; round++) {
        const double determinant = find_cofactors(pose, cofactors);
        for (int i = 0; i < 9; i++) {
            double *entry = &pose->rotation[i / 3][i % 3];
            *entry = (*entry + cofactors[i / 3][i % 3] / determinant) / 2;
        }
    }
    return TP_OK;
}
