/* From the fused counts to the picture that is written. */
#ifndef APP_RUN_TEXTURE_H
#define APP_RUN_TEXTURE_H

#include "app/run/state.h"

/** Marks the occlusions in the results' TP_OUTPUT_TEXTURE, and fills in `tone` and `rgba`. */
tp_status texture_finish(run_state *run, tp_error *error);

#endif
