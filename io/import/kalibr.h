/* EuRoC's files describe a camera as Kalibr's do. */
#ifndef TILEPROC_IO_IMPORT_KALIBR_H
#define TILEPROC_IO_IMPORT_KALIBR_H

#include "io/import/camera.h"

/** All but the pose. */
void tp_read_kalibr_camera(tp_json *tree, const cJSON *object, const char *coefficients_key,
                           tp_camera *camera);

#endif
