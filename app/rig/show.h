/* A rig, described for a person. */
#ifndef APP_RIG_SHOW_H
#define APP_RIG_SHOW_H

#include "tileproc/io/rig_file.h"

/** Prints the cameras and the baselines and, `in_full`, the reference view and the resolution. */
tp_status rig_show(const tp_rig_file *file, const char *format, bool in_full, tp_error *error);

#endif
