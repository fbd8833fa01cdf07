/* The output `cameras`: each camera's corrected image. */
#ifndef APP_RUN_CAMERAS_H
#define APP_RUN_CAMERAS_H

#include "app/run/state.h"

/** Fills in the results' `cameras`, without the white balance. Call it before the cameras are
 *  balanced.
 *  @param tile_disparity_px  Lines the images up in the reference view; with NULL each keeps its
 *                            own pixels. */
tp_status cameras_correct(run_state *run, const float *tile_disparity_px, tp_error *error);

#endif
