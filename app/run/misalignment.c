#include "app/run/misalignment.h"

#include <math.h>

enum { STEPS = 64 };

static double evaluate(const float terms[TP_ALIGNMENT_TERMS], double x, double y)
{
    return terms[0] + terms[1] * x + terms[2] * y + terms[3] * x * x + terms[4] * x * y +
           terms[5] * y * y;
}

/* The grid takes in the frame's edges, where the largest mostly is; the trapezoid rule halves their
 * weight in the mean. */
misalignment misalignment_measure(const tp_camera_alignment *camera)
{
    double sum = 0, largest = 0;
    for (int row = 0; row <= STEPS; row++) {
        for (int column = 0; column <= STEPS; column++) {
            const double x = 2.0 * column / STEPS - 1, y = 2.0 * row / STEPS - 1;
            const double length = hypot(evaluate(camera->x, x, y), evaluate(camera->y, x, y));
            sum += (row % STEPS ? 1 : 0.5) * (column % STEPS ? 1 : 0.5) * length * length;
            largest = fmax(largest, length);
        }
    }
    return (misalignment){(float)(sqrt(sum) / STEPS), (float)largest};
}
