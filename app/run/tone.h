/* From the texture's counts to an 8-bit picture. */
#ifndef APP_RUN_TONE_H
#define APP_RUN_TONE_H

#include <stdint.h>

#include "tileproc/tileproc.h"

/** `black` becomes 0 and `white` 255, along a straight line or the sRGB curve. */
typedef struct tone_map {
    float black, white;
    bool srgb;
    float srgb_from_camera[3][3]; /**< Applied before the curve; all zeros for none. */
} tone_map;

bool tone_has_matrix(const tone_map *tone);

/** Stretches a TP_OUTPUT_TEXTURE of raw pixels over the codes. */
tone_map tone_measure(const tp_rig *rig, const float *texture);

/** @param rgba  Receives [height][width][4]. */
void tone_apply(const tone_map *tone, const tp_rig *rig, const float *texture, uint8_t *rgba);

/** The sRGB code of a linear intensity, which is clamped to 0..1. */
uint8_t tone_srgb_code(float intensity);

#endif
