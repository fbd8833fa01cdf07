/* Signs in a search's results that its inputs were wrong. */
#ifndef APP_RUN_DIAGNOSIS_H
#define APP_RUN_DIAGNOSIS_H

#include "app/run/state.h"

/** Adds a warning for each. */
void diagnose_search(run_state *run);

/** Whether nearly all known tiles have a disparity that no range gives, as swapped images do. */
bool diagnose_is_beyond_infinity(const tp_view *view, const value_map *tiles);

#endif
