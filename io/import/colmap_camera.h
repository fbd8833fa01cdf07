/* COLMAP's cameras.txt. */
#ifndef TILEPROC_IO_IMPORT_COLMAP_CAMERA_H
#define TILEPROC_IO_IMPORT_COLMAP_CAMERA_H

#include "io/import/source.h"
#include "tileproc/rig.h"

/** The lens and the frame size of the camera with this CAMERA_ID. */
tp_status tp_read_colmap_camera(const tp_source *cameras, int id, tp_camera *camera,
                                tp_error *error);

#endif
