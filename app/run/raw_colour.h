/* What a sample of the images tells about their colour. */
#ifndef APP_RUN_RAW_COLOUR_H
#define APP_RUN_RAW_COLOUR_H

#include "tileproc/tileproc.h"

/** Estimates the white balance of a rig's mosaics, with green's gain at 1. `gains` is left as it
 *  is if too little of the scene is exposed well. */
tp_status raw_colour_estimate_balance(const tp_rig *rig, const tp_image *views, float gains[3],
                                      tp_error *error);

/** Finds the lowest level, in conditioned counts, at which a colour of a camera saturates: brighter
 *  pixels have a false tint. It is infinity for images that show no such level.
 *  @param settings  For the cameras' balance. */
tp_status raw_colour_find_ceiling(const tp_rig *rig, const tp_image *views,
                                  const tp_settings *settings, float *ceiling, tp_error *error);

#endif
