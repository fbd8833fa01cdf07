#include "scenes/layers.h"

/* The line where two planes cut is smoothed over this width, like the edge of a sheet. */
static const double crease_width_px = 3.5;

/* Planes closer than this are one plane, on which the later surface lies on top. */
static const double same_disparity_px = 1e-6;

static bool is_in_front(const synth_layer *layer, const synth_layer *other, synth_point point)
{
    const double lead =
        synth_disparity(&layer->plane, point) - synth_disparity(&other->plane, point);
    return lead > (layer->sheet > other->sheet ? -same_disparity_px : same_disparity_px);
}

static bool is_hidden(const synth_layers *layers, const synth_layer *layer, synth_box box)
{
    for (const synth_layer *other = layers->layers; other < layers->layers + layers->count;
         other++) {
        bool hides = other->opaque && other != layer;
        for (int corner = 0; hides && corner < 4; corner++) {
            hides = is_in_front(other, layer, synth_corner(box, corner));
        }
        if (hides) {
            return true;
        }
    }
    return false;
}

void synth_find_layers(const synth_scene *scene, synth_point position, synth_box box,
                       synth_layers *layers)
{
    layers->position = position;
    layers->count = 0;
    for (int i = 0; i < scene->description.surface_count; i++) {
        const synth_sheet *sheet = &scene->sheets[i];
        const synth_plane plane = synth_plane_from(&sheet->plane, position);
        const int summary = synth_sheet_summary(sheet, synth_shift_box(box, &plane, position));
        if (summary & SYNTH_HAS_PAINT) {
            layers->layers[layers->count++] =
                (synth_layer){sheet, plane, .opaque = !(summary & SYNTH_HAS_GAPS)};
        }
    }
    const int found = layers->count;
    bool hidden[SYNTH_MAX_SURFACES];
    for (int i = 0; i < found; i++) {
        hidden[i] = is_hidden(layers, &layers->layers[i], synth_widen(box, crease_width_px / 2));
    }
    layers->count = 0;
    for (int i = 0; i < found; i++) {
        if (!hidden[i]) {
            layers->layers[layers->count++] = layers->layers[i];
        }
    }
}

static float alpha_at(const synth_layers *layers, const synth_layer *layer, synth_point point)
{
    return layer->opaque ? 1 : synth_sample(layer->sheet, 0, synth_hit(layers, layer, point));
}

/* 1 where `layer` is in front of `other`, 0 where it is behind, and between them at a crease. */
static float share_in_front(const synth_layer *layer, const synth_layer *other, synth_point point)
{
    const double lead =
        synth_disparity(&layer->plane, point) - synth_disparity(&other->plane, point);
    const synth_point gradient = synth_step(layer->plane.slant, other->plane.slant, -1);
    const double width_squared = crease_width_px * crease_width_px * synth_dot(gradient, gradient);
    if (4 * lead * lead >= width_squared) {
        return is_in_front(layer, other, point);
    }
    return (float)synth_smooth_step(lead / sqrt(width_squared));
}

static float blend_layers(const synth_layers *layers, int colour, synth_point point)
{
    const synth_layer *hits[SYNTH_MAX_SURFACES];
    float alphas[SYNTH_MAX_SURFACES];
    int count = 0;
    for (int i = 0; i < layers->count; i++) {
        hits[count] = &layers->layers[i];
        alphas[count] = alpha_at(layers, hits[count], point);
        count += alphas[count] > 0;
    }
    float light = 0;
    for (int i = 0; i < count; i++) {
        float uncovered = 1;
        for (int j = 0; j < count; j++) {
            uncovered *= j == i ? 1 : 1 - alphas[j] * share_in_front(hits[j], hits[i], point);
        }
        if (uncovered > 1e-6f) {
            light += uncovered *
                     synth_sample(hits[i]->sheet, 1 + colour, synth_hit(layers, hits[i], point));
        }
    }
    return light;
}

void synth_shade(const synth_layers *layers, int colour, const synth_point *points, int count,
                 float *light)
{
    if (layers->count == 1) {
        const synth_layer *only = layers->layers;
        for (int i = 0; i < count; i++) {
            light[i] = synth_sample(only->sheet, 1 + colour, synth_hit(layers, only, points[i]));
        }
        return;
    }
    for (int i = 0; i < count; i++) {
        light[i] = blend_layers(layers, colour, points[i]);
    }
}

const synth_layer *synth_nearest_layer(const synth_layers *layers, synth_point point)
{
    const synth_layer *nearest = NULL;
    for (const synth_layer *layer = layers->layers; layer < layers->layers + layers->count;
         layer++) {
        if ((!nearest || is_in_front(layer, nearest, point)) &&
            alpha_at(layers, layer, point) >= 0.5f) {
            nearest = layer;
        }
    }
    return nearest;
}
