/* A camera's flat field and mask, from picture files. Of `frame`, only the size and the sensor are
 * used. The pixels that come back are for free(). */
#ifndef TILEPROC_IO_RIG_PICTURES_H
#define TILEPROC_IO_RIG_PICTURES_H

#include "tileproc/rig.h"

/** Whether a file of these finite floats would be used as it is, as a response near 1. */
bool tp_is_response(const float *samples, size_t count);

/** Sets the flat of `conditioning`, whose levels apply to a photograph that tells none. */
tp_status tp_read_flat(const char *path, const tp_rig *frame, tp_conditioning *conditioning,
                       tp_error *error);

tp_status tp_read_mask(const char *path, const tp_rig *frame, tp_image *mask, tp_error *error);

#endif
