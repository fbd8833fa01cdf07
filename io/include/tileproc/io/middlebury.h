/* A scene folder of the Middlebury stereo data sets. */
#ifndef TILEPROC_IO_MIDDLEBURY_H
#define TILEPROC_IO_MIDDLEBURY_H

#include "tileproc/status.h"

/** The paths are ready to open, and NULL where the folder has no such file. */
typedef struct tp_middlebury {
    const char *image_paths[2];   /**< Left and right: both or neither. */
    const char *calibration_path; /**< For tp_import_rig(). */
    const char *truth_path;       /**< The left view's disparity. */
    const char *mask_path;        /**< 255 where the right view sees the point too. */
} tp_middlebury;

/** Looks for the files by their usual names, and opens none.
 *  @return TP_OK, even if there are none, or TP_ERR_MEMORY. */
TP_API tp_status tp_find_middlebury(const char *folder, tp_middlebury *files, tp_error *error);

/** Frees what tp_find_middlebury() gave and zeroes the struct. Accepts one that is all zeros. */
TP_API void tp_middlebury_free(tp_middlebury *files);

#endif
