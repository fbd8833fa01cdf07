/* Merges what is said about the pixels. The scene, which holds the options, comes first; then each
 * image's own file; then the rig. */
#ifndef APP_RUN_CONDITIONING_H
#define APP_RUN_CONDITIONING_H

#include "app/run/inputs.h"
#include "app/run/window.h"

/** Settles the sensor of `inputs->rig_file`.
 *  @param windows  Of each camera's picture. */
tp_status conditioning_merge_sensor(const run_request *request, const window *windows,
                                    run_inputs *inputs, tp_error *error);

/** Then its cameras' black and white levels, and its white balance if any source gives one. */
tp_status conditioning_merge_levels(const run_request *request, run_inputs *inputs,
                                    tp_error *error);

#endif
