/* Signs in a search's results that its inputs were wrong. */
#ifndef APP_RUN_DIAGNOSIS_H
#define APP_RUN_DIAGNOSIS_H

#include "app/run/state.h"

/** Adds a warning for each. */
void diagnose_search(run_state *run);

#endif
