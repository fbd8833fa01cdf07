/* Strokes: the shapes and colours that a surface is drawn with, in the drawing's own units. */
#ifndef SCENES_STROKE_H
#define SCENES_STROKE_H

#include <stdint.h>

#include "io/json.h"
#include "scenes/geometry.h"

enum { SYNTH_MAX_POINTS = 256, SYNTH_MAX_STOPS = 8, SYNTH_MAX_COORDINATE = 1000000 };

typedef enum synth_shape {
    SYNTH_WHOLE_PLANE,
    SYNTH_POLYGON,
    SYNTH_LINE,
    SYNTH_ELLIPSE, /**< Its points are the centre and the radii. */
} synth_shape;

typedef struct synth_repeat {
    int count;
    synth_point step;
} synth_repeat;

typedef struct synth_stroke {
    synth_shape shape;
    int point_count;
    synth_point points[SYNTH_MAX_POINTS];
    double line_width;
    double rough_depth, rough_size;
    synth_box bounds; /**< Of the shape before it is roughened or softened. */

    bool fills; /**< A fill is opaque and extends the surface; a tint only colours it. */
    int stop_count;
    float stops[SYNTH_MAX_STOPS][3]; /**< Square roots of linear light, which blend evenly. */
    synth_point gradient_from, gradient_to;
    double opacity, softness;
    synth_point patch_size; /**< Zero for an even tint. */
    double patch_threshold, patch_fade;

    synth_repeat repeats[2];
    int scatter_count; /**< 0 where the copies are `repeats`. */
    synth_box scatter_area;
    double scatter_sizes[2]; /**< At the top of the area and at its bottom. */
} synth_stroke;

typedef struct synth_drawing {
    int stroke_count;
    synth_stroke *strokes; /**< For free(). */
} synth_drawing;

/** A point p of a drawing or a shape lands on `origin` + p times `scale`, axis by axis. */
typedef struct synth_placement {
    synth_point origin, scale;
} synth_placement;

void synth_read_drawing(tp_json *json, const cJSON *strokes, synth_drawing *drawing);

synth_point synth_read_point(tp_json *json, const cJSON *value, double min, double max);

int synth_copy_count(const synth_stroke *stroke);

/** Where one copy of a stroke lands, given where its drawing does. */
synth_placement synth_place_copy(const synth_stroke *stroke, int copy, uint64_t seed,
                                 const synth_placement *drawing);

/** How far outside its plain shape a stroke may leave paint. */
double synth_stroke_reach(const synth_stroke *stroke);

/** Holds all the paint of a placed stroke. */
synth_box synth_stroke_bounds(const synth_stroke *stroke, const synth_placement *placement);

/** To the edge of the plain shape, negative inside. Far from the edge it may be too small. */
double synth_edge_distance(const synth_stroke *stroke, synth_point point);

/** The share of a texel that the stroke paints, given its distance from the edge. */
float synth_coverage(const synth_stroke *stroke, synth_point point, double edge_distance,
                     double texel_size, uint64_t seed);

void synth_stroke_colour(const synth_stroke *stroke, synth_point point, float colour[3]);

#endif
