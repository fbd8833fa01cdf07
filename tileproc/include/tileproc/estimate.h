/* What nothing told of a rig, from one scene's images; and whether they suit it. Images are in host
 * memory. */
#ifndef TILEPROC_ESTIMATE_H
#define TILEPROC_ESTIMATE_H

#include <stdbool.h>
#include <stddef.h>

#include "tileproc/rig.h"

typedef struct tp_stuck_pixels {
    tp_pixel *pixels;
    size_t count;
} tp_stuck_pixels;

typedef struct tp_estimates {
    bool has_white_balance;
    tp_stuck_pixels stuck[TP_MAX_CAMERAS]; /**< The rig borrows them as its defects. */
} tp_estimates;

/** Gives a rig what it lacks of these: the white level, if the images clip; a mosaic's white
 *  balance; and with `finds_defects` the hot and dead pixels of raw or thermal images. 8-bit images
 *  are read only if they are mosaics, and may otherwise be in device memory.
 *  @param estimates  Receives what needs tp_estimates_free(), after a failure too.
 *  @return TP_OK, TP_ERR_ARGUMENT or TP_ERR_MEMORY. */
TP_API tp_status tp_estimate_conditioning(tp_rig *rig, const tp_image *views, bool finds_defects,
                                          tp_estimates *estimates, tp_error *error);

/** Frees the lists and zeroes the struct. Accepts one that is all zeros. */
TP_API void tp_estimates_free(tp_estimates *estimates);

/** Camera 0 for a pair, and TP_REFERENCE_CENTRE for more. */
TP_API int tp_default_reference(int camera_count);

/** Whether a one-channel image has the chequer pattern that a mosaic's greens make. */
TP_API bool tp_looks_like_mosaic(const tp_image *view);

/** Whether a calibration that names no size can be for this one, by its principal point. */
TP_API bool tp_lens_suits_frame(const tp_lens *lens, int width, int height);

/** Checks that float pixels are finite and within +-1e9, as the stages need. Others are not read.
 *  @return TP_OK or TP_ERR_ARGUMENT. */
TP_API tp_status tp_check_pixels(const tp_image *image, tp_error *error);

#endif
