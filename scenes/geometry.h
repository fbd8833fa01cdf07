/* Points, boxes and planes of disparity. */
#ifndef SCENES_GEOMETRY_H
#define SCENES_GEOMETRY_H

#include <math.h>
#include <stdbool.h>

typedef struct synth_point {
    double x, y;
} synth_point;

typedef struct synth_box {
    synth_point min, max;
} synth_box;

/** The disparity at (x, y) is `at_origin` + `slant` . (x, y). */
typedef struct synth_plane {
    double at_origin;
    synth_point slant;
} synth_plane;

#define SYNTH_NOWHERE ((synth_box){{INFINITY, INFINITY}, {-INFINITY, -INFINITY}})
#define SYNTH_EVERYWHERE ((synth_box){{-INFINITY, -INFINITY}, {INFINITY, INFINITY}})

/* Unlike fmin() and fmax(), these compile to one instruction. */
static inline double synth_min(double a, double b)
{
    return a < b ? a : b;
}

static inline double synth_max(double a, double b)
{
    return a > b ? a : b;
}

static inline double synth_clamp(double value, double min, double max)
{
    return synth_min(synth_max(value, min), max);
}

/** Rises smoothly from 0 to 1 as `t` goes from -1/2 to 1/2. */
static inline double synth_smooth_step(double t)
{
    const double ramp = synth_clamp(t + 0.5, 0, 1);
    return ramp * ramp * (3 - 2 * ramp);
}

/** `from` + `times` `step` */
static inline synth_point synth_step(synth_point from, synth_point step, double times)
{
    return (synth_point){from.x + times * step.x, from.y + times * step.y};
}

static inline double synth_dot(synth_point a, synth_point b)
{
    return a.x * b.x + a.y * b.y;
}

static inline synth_point synth_corner(synth_box box, int corner)
{
    return (synth_point){corner % 2 ? box.max.x : box.min.x, corner / 2 ? box.max.y : box.min.y};
}

static inline synth_box synth_include(synth_box box, synth_point point)
{
    return (synth_box){{synth_min(box.min.x, point.x), synth_min(box.min.y, point.y)},
                       {synth_max(box.max.x, point.x), synth_max(box.max.y, point.y)}};
}

static inline synth_box synth_widen(synth_box box, double margin)
{
    return (synth_box){{box.min.x - margin, box.min.y - margin},
                       {box.max.x + margin, box.max.y + margin}};
}

static inline synth_box synth_overlap(synth_box a, synth_box b)
{
    return (synth_box){{synth_max(a.min.x, b.min.x), synth_max(a.min.y, b.min.y)},
                       {synth_min(a.max.x, b.max.x), synth_min(a.max.y, b.max.y)}};
}

static inline bool synth_is_empty(synth_box box)
{
    return !(box.min.x <= box.max.x && box.min.y <= box.max.y);
}

static inline double synth_disparity(const synth_plane *plane, synth_point point)
{
    return plane->at_origin + synth_dot(plane->slant, point);
}

/** The area of a patch of the plane in the camera at `position`, over that in the reference. */
static inline double synth_foreshortening(const synth_plane *plane, synth_point position)
{
    return 1 - synth_dot(plane->slant, position);
}

/** The same plane over the pixels of the camera at `position`. */
static inline synth_plane synth_plane_from(const synth_plane *plane, synth_point position)
{
    const double gain = 1 / synth_foreshortening(plane, position);
    return (synth_plane){gain * plane->at_origin, {gain * plane->slant.x, gain * plane->slant.y}};
}

/** The bounds of `box` once each point has moved by `per_disparity` times its disparity. */
static inline synth_box synth_shift_box(synth_box box, const synth_plane *plane,
                                        synth_point per_disparity)
{
    synth_box shifted = SYNTH_NOWHERE;
    for (int i = 0; i < 4; i++) {
        const synth_point corner = synth_corner(box, i);
        shifted = synth_include(shifted,
                                synth_step(corner, per_disparity, synth_disparity(plane, corner)));
    }
    return shifted;
}

#endif
