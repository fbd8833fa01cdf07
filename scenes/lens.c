#include "scenes/lens.h"

#include "scenes/random.h"

/* How the copies of a lens differ, as shares of the design's values and of the frame's radius. */
static const double blur_spread = 0.1, colour_spread = 0.2, axis_spread = 0.03;

enum { AXIS_X, AXIS_Y, BLUR, COLOUR = BLUR + 3, DISTORTION = COLOUR + 3 };

synth_lens synth_camera_lens(const synth_description *description, int camera, int colour)
{
    const synth_lens_design *design = &description->lens;
    const uint64_t seed = synth_hash(~description->seed, camera);
    const tp_camera *frame = &description->rig.cameras[camera];
    const synth_point centre = {frame->width / 2.0, frame->height / 2.0};
    const double radius = hypot(centre.x, centre.y);
    const synth_point off_centre = {synth_uniform(seed, AXIS_X), synth_uniform(seed, AXIS_Y)};
    const double blur = 1 + blur_spread * synth_uniform(seed, BLUR + colour);
    const double centre_variance = pow(blur * design->centre_blur_px[colour], 2);
    const double corner_variance = pow(blur * design->corner_blur_px[colour], 2);
    synth_lens lens = {
        .axis = synth_step(centre, off_centre, axis_spread * radius),
        .per_radius = 1 / radius,
        .centre_variance = (float)centre_variance,
        .variance_growth = (float)(corner_variance - centre_variance),
        .displaces = design->lateral_colour_px[colour] != 0 || design->distortion_px != 0,
        .lateral_colour_px = design->lateral_colour_px[colour] *
                             (1 + colour_spread * synth_uniform(seed, COLOUR + colour)),
    };
    for (int i = 0; i < SYNTH_DISTORTION_TERMS; i++) {
        lens.distortion_px[i] =
            (synth_point){design->distortion_px * synth_uniform(seed, DISTORTION + 2 * i),
                          design->distortion_px * synth_uniform(seed, DISTORTION + 2 * i + 1)};
    }
    return lens;
}
