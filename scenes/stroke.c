#include "scenes/stroke.h"

#include <string.h>

#include "scenes/random.h"

enum { ROUGH_OCTAVES = 4, PATCH_OCTAVES = 4 };

int synth_copy_count(const synth_stroke *stroke)
{
    return stroke->scatter_count ? stroke->scatter_count
                                 : stroke->repeats[0].count * stroke->repeats[1].count;
}

static synth_point place(const synth_placement *placement, synth_point point)
{
    return (synth_point){placement->origin.x + placement->scale.x * point.x,
                         placement->origin.y + placement->scale.y * point.y};
}

synth_placement synth_place_copy(const synth_stroke *stroke, int copy, uint64_t seed,
                                 const synth_placement *drawing)
{
    if (!stroke->scatter_count) {
        const synth_repeat *along = &stroke->repeats[0], *across = &stroke->repeats[1];
        const int column = copy % along->count, row = copy / along->count;
        const synth_point start = synth_step((synth_point){0, 0}, across->step, row);
        return (synth_placement){place(drawing, synth_step(start, along->step, column)),
                                 drawing->scale};
    }
    /* Copies go from the top down, so that the nearer ones cover the farther. The places depend on
     * the count and not on the stroke, which lets several strokes make up one scattered thing. */
    seed = synth_hash(synth_hash(seed, stroke->scatter_count), copy);
    const synth_box area = stroke->scatter_area;
    const double right = (1 + synth_uniform(seed, 0)) / 2;
    const double down = (copy + (1 + synth_uniform(seed, 1)) / 2) / stroke->scatter_count;
    const double *sizes = stroke->scatter_sizes;
    const double size =
        (sizes[0] + down * (sizes[1] - sizes[0])) * (1 + synth_uniform(seed, 2) / 4);
    const synth_point at = {area.min.x + right * (area.max.x - area.min.x),
                            area.min.y + down * (area.max.y - area.min.y)};
    return (synth_placement){place(drawing, at),
                             {size * drawing->scale.x, size * drawing->scale.y}};
}

double synth_stroke_reach(const synth_stroke *stroke)
{
    return stroke->rough_depth + stroke->softness / 2;
}

synth_box synth_stroke_bounds(const synth_stroke *stroke, const synth_placement *placement)
{
    const synth_box bounds = synth_widen(stroke->bounds, synth_stroke_reach(stroke));
    return synth_include(synth_include(SYNTH_NOWHERE, place(placement, bounds.min)),
                         place(placement, bounds.max));
}

static double squared_distance_to_segment(synth_point point, synth_point from, synth_point to)
{
    const synth_point along = synth_step(to, from, -1), offset = synth_step(point, from, -1);
    const double share = synth_dot(offset, along) / synth_max(synth_dot(along, along), 1e-30);
    const synth_point gap = synth_step(offset, along, -synth_clamp(share, 0, 1));
    return synth_dot(gap, gap);
}

static double distance_to_line(const synth_stroke *stroke, synth_point point)
{
    double nearest = INFINITY;
    for (int i = 1; i < stroke->point_count; i++) {
        nearest = synth_min(
            nearest, squared_distance_to_segment(point, stroke->points[i - 1], stroke->points[i]));
    }
    return sqrt(nearest);
}

/* By the even-odd rule. A polygon's last point repeats its first. */
static bool is_inside_polygon(const synth_stroke *stroke, synth_point point)
{
    bool inside = false;
    for (int i = 1; i < stroke->point_count; i++) {
        const synth_point a = stroke->points[i - 1], b = stroke->points[i];
        if ((a.y > point.y) != (b.y > point.y)) {
            inside ^= point.x < a.x + (point.y - a.y) * (b.x - a.x) / (b.y - a.y);
        }
    }
    return inside;
}

/* The distance in units of the radii, over its gradient. */
static double distance_to_ellipse(synth_point offset, synth_point radii)
{
    const synth_point unit = {offset.x / radii.x, offset.y / radii.y};
    const synth_point gradient = {unit.x / radii.x, unit.y / radii.y};
    const double radius = sqrt(synth_dot(unit, unit));
    return radius < 1e-9 ? -synth_min(radii.x, radii.y)
                         : radius * (radius - 1) / sqrt(synth_dot(gradient, gradient));
}

double synth_edge_distance(const synth_stroke *stroke, synth_point point)
{
    switch (stroke->shape) {
    case SYNTH_POLYGON:
        return (is_inside_polygon(stroke, point) ? -1 : 1) * distance_to_line(stroke, point);
    case SYNTH_LINE:
        return distance_to_line(stroke, point) - stroke->line_width / 2;
    case SYNTH_ELLIPSE:
        return distance_to_ellipse(synth_step(point, stroke->points[0], -1), stroke->points[1]);
    default:
        return -INFINITY;
    }
}

float synth_coverage(const synth_stroke *stroke, synth_point point, double edge_distance,
                     double texel_size, uint64_t seed)
{
    if (stroke->rough_depth > 0 && fabs(edge_distance) < synth_stroke_reach(stroke) + texel_size) {
        const synth_point at = {point.x / stroke->rough_size, point.y / stroke->rough_size};
        const double bump = synth_fractal(seed, at, ROUGH_OCTAVES, 0.55f) / 2.5;
        edge_distance += stroke->rough_depth * synth_clamp(bump, -1, 1);
    }
    double coverage = stroke->softness > texel_size
                          ? synth_smooth_step(-edge_distance / stroke->softness)
                          : synth_clamp(0.5 - edge_distance / texel_size, 0, 1);
    if (coverage > 0 && stroke->patch_size.x > 0) {
        const synth_point at = {point.x / stroke->patch_size.x, point.y / stroke->patch_size.y};
        const double height = synth_fractal(~seed, at, PATCH_OCTAVES, 0.55f);
        coverage *= synth_smooth_step((height - stroke->patch_threshold) / stroke->patch_fade);
    }
    return (float)(coverage * stroke->opacity);
}

void synth_stroke_colour(const synth_stroke *stroke, synth_point point, float colour[3])
{
    if (stroke->stop_count == 1) {
        memcpy(colour, stroke->stops[0], sizeof stroke->stops[0]);
        return;
    }
    const synth_point along = synth_step(stroke->gradient_to, stroke->gradient_from, -1);
    const double share =
        synth_dot(synth_step(point, stroke->gradient_from, -1), along) / synth_dot(along, along);
    const double position = synth_clamp(share, 0, 1 - 1e-9) * (stroke->stop_count - 1);
    const int stop = (int)position;
    const float *before = stroke->stops[stop], *after = stroke->stops[stop + 1];
    for (int c = 0; c < 3; c++) {
        colour[c] = before[c] + (float)(position - stop) * (after[c] - before[c]);
    }
}
