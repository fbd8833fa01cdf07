/* rig.json: the cameras. */
#ifndef TILEPROC_IO_RIG_FILE_H
#define TILEPROC_IO_RIG_FILE_H

#include "tileproc/io/folder.h"
#include "tileproc/rig.h"

enum { TP_METRIC_MAX = 1000000000 }; /**< Of the size of each value below. */

/** The pinhole camera at position (0, 0), and what turns disparity d into depth along its axis:
 *  Z = focal_length_px baseline_m / (d + disparity_offset_px). All zeros if the rig has none. */
typedef struct tp_metric {
    double focal_length_px;
    double baseline_m;            /**< The unit of the cameras' positions. */
    double principal_point_px[2]; /**< The frame's centre is (width / 2, height / 2). */
    double disparity_offset_px;
} tp_metric;

typedef struct tp_rig_file {
    /** A calibration may leave the frame size, which is then 0, and the sensor to the images. */
    tp_rig rig;
    bool lacks_sensor;
    const char *camera_names[TP_MAX_CAMERAS]; /**< NULL where a camera has none. */
    const char *kernel_paths[TP_MAX_CAMERAS]; /**< NULL where a camera has none. */
    const char *flat_paths[TP_MAX_CAMERAS];   /**< NULL where a camera has none. */
    const char *mask_paths[TP_MAX_CAMERAS];   /**< NULL where a camera has none. */
    tp_metric metric;
} tp_rig_file;

/** Reads a rig and its kernel files. The paths come back ready to open.
 *  @return TP_OK, TP_ERR_FILE, TP_ERR_FORMAT or TP_ERR_MEMORY. */
TP_API tp_status tp_read_rig(const char *path, tp_rig_file *file, tp_error *error);

/** Frees what tp_read_rig() gave and zeroes the struct. Accepts one that is all zeros. */
TP_API void tp_rig_file_free(tp_rig_file *file);

/** Writes the JSON alone, with the paths as given: they are relative to `folder`.
 *  Returns as tp_write_bytes(). */
TP_API tp_status tp_write_rig(tp_folder *folder, const char *name, const tp_rig_file *file,
                              tp_error *error);

#endif
