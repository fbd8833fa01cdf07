#include "app/run/colour_map.h"

#include <math.h>

#include "app/run/tone.h"

static float cube(float value)
{
    return value * value * value;
}

/* The Oklab colour space (Ottosson, 2020), in which distance is close to perceived difference. */
static rgb from_oklab(float lightness, float a, float b)
{
    const float l = cube(lightness + 0.396338f * a + 0.215804f * b);
    const float m = cube(lightness - 0.105561f * a - 0.063854f * b);
    const float s = cube(lightness - 0.089484f * a - 1.291486f * b);
    return (rgb){tone_srgb_code(4.076742f * l - 3.307712f * m + 0.230970f * s),
                 tone_srgb_code(-1.268438f * l + 2.609757f * m - 0.341319f * s),
                 tone_srgb_code(-0.004196f * l - 0.703419f * m + 1.707615f * s)};
}

/* A helix, as wide as sRGB can show. */
void colour_map_make(rgb colours[COLOUR_MAP_STEPS])
{
    const float chroma = 0.148f;
    for (int i = 0; i < COLOUR_MAP_STEPS; i++) {
        const float along = (float)i / (COLOUR_MAP_STEPS - 1);
        const float hue = (268.0f + 202.0f * along) * (float)M_PI / 180.0f;
        colours[i] = from_oklab(0.30f + 0.64f * along, chroma * cosf(hue), chroma * sinf(hue));
    }
}
