/* report.json: what a run read, chose and found. */
#ifndef APP_RUN_REPORT_H
#define APP_RUN_REPORT_H

#include "app/run/state.h"

#define RUN_REPORT_NAME "report.json"

tp_status run_write_report(const run_state *run, tp_error *error);

#endif
