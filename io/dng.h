/* Adobe's Digital Negative, and the TIFF/EP mosaics that it grew from. Messages give the cause
 * alone. */
#ifndef TILEPROC_IO_DNG_H
#define TILEPROC_IO_DNG_H

#include "io/tiff_page.h"

/** Whether the current page is a DNG's first, or itself holds raw samples. */
bool tp_is_dng(const tp_tiff *tiff);

/** Starts at such a page. The caller frees the picture, even after a failure. */
tp_status tp_decode_dng(tp_tiff *tiff, tp_picture *picture, tp_error *error);

/** Fills in the white balance and the colour matrix, as far as the current page gives them. */
void tp_dng_read_colour(const tp_tiff *tiff, tp_raw_info *raw);

/** Linearises the active area, and fills in its black and white level. Needs `raw.mosaic`. */
tp_status tp_dng_apply_levels(const tp_tiff *tiff, tp_sample_coding coding, tp_picture *picture,
                              tp_error *error);

#endif
