/* The surfaces that a camera may see in a small box of its image, and what it sees of them. */
#ifndef SCENES_LAYERS_H
#define SCENES_LAYERS_H

#include "scenes/scene.h"

/** Pixels along the side of such a box. */
enum { SYNTH_BLOCK = 32 };

typedef struct synth_layer {
    const synth_sheet *sheet;
    synth_plane plane; /**< Over the camera's pixels. */
    bool opaque;       /**< Throughout the box. */
} synth_layer;

typedef struct synth_layers {
    synth_point position; /**< Of the camera. */
    int count;
    synth_layer layers[SYNTH_MAX_SURFACES]; /**< In the description's order. */
} synth_layers;

void synth_find_layers(const synth_scene *scene, synth_point position, synth_box box,
                       synth_layers *layers);

/** Where the camera's `point` meets a layer, in the reference view. */
static inline synth_point synth_hit(const synth_layers *layers, const synth_layer *layer,
                                    synth_point point)
{
    return synth_step(point, layers->position, synth_disparity(&layer->plane, point));
}

/** The light of one colour at `count` points of the box, with smooth edges: 1 is white. */
void synth_shade(const synth_layers *layers, int colour, const synth_point *points, int count,
                 float *light);

/** The nearest layer that covers at least half of a point, or NULL. */
const synth_layer *synth_nearest_layer(const synth_layers *layers, synth_point point);

#endif
