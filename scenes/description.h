/* A scene description as plain structs, in the description's own pixels. */
#ifndef SCENES_DESCRIPTION_H
#define SCENES_DESCRIPTION_H

#include "scenes/stroke.h"
#include "tileproc/image.h"
#include "tileproc/rig.h"

enum { SYNTH_MAX_SURFACES = 256 };

typedef struct synth_surface {
    synth_plane plane;
    synth_placement placement;
    double grain; /**< Standard deviation of the fine texture, as a share of the light. */
    synth_drawing drawing;
} synth_surface;

/** Arrays are red, green, blue; a mono sensor uses the first entry. A blur is a standard deviation.
 */
typedef struct synth_lens_design {
    double centre_blur_px[3], corner_blur_px[3], target_blur_px;
    double lateral_colour_px[3]; /**< Outwards, at the corner. */
    double distortion_px;
    double kernel_pitch_px; /**< 0 where there is no lens. */
} synth_lens_design;

typedef struct synth_sensor {
    tp_pixel_type type;
    double black, white; /**< In counts. */
    double read_noise;   /**< Standard deviation, in counts. */
    double shot_noise;   /**< Variance per count above black: the counts per electron. */
} synth_sensor;

typedef struct synth_description {
    tp_rig rig;
    synth_sensor sensor;
    synth_lens_design lens;
    uint64_t seed;
    int surface_count;
    synth_surface surfaces[SYNTH_MAX_SURFACES];
} synth_description;

typedef struct synth_built_in {
    const char *name, *text;
} synth_built_in;

/** Ends with a NULL name. */
extern const synth_built_in synth_built_ins[];

/** Fills in a zeroed description, which needs synth_description_free() even after a failure. */
tp_status synth_read_description(const char *source, synth_description *description,
                                 tp_error *error);

void synth_description_free(synth_description *description);

static inline synth_point synth_camera_position(const tp_rig *rig, int camera)
{
    return (synth_point){rig->cameras[camera].u, rig->cameras[camera].v};
}

#endif
