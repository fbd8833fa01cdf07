/* A scene that is ready to render. */
#ifndef SCENES_SCENE_H
#define SCENES_SCENE_H

#include "scenes/sheet.h"
#include "scenes/synth.h"

struct synth_scene {
    synth_description description; /**< Scaled to the frame. */
    synth_sheet sheets[SYNTH_MAX_SURFACES];
};

#endif
