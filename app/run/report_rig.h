/* The part of report.json that describes the files and the cameras. */
#ifndef APP_RUN_REPORT_RIG_H
#define APP_RUN_REPORT_RIG_H

#include "app/input/scene.h"
#include "app/json_node.h"

/** @param settings  For the cameras' balance. */
void report_rig(node root, const input_scene *inputs, const tp_settings *settings);

#endif
