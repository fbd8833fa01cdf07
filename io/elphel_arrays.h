/* Elphel's arrays of floats, and their kernels in this library's order. */
#ifndef TILEPROC_IO_ELPHEL_ARRAYS_H
#define TILEPROC_IO_ELPHEL_ARRAYS_H

#include "io/input.h"
#include "tileproc/rig.h"

enum { TP_ELPHEL_OFFSET_FLOATS = 8 };

/** Elphel's colours run red, blue, green, so this maps an index either way. Alpha stays last. */
static inline int tp_elphel_colour(int colour, int colours)
{
    return colours == 3 && (colour == 1 || colour == 2) ? 3 - colour : colour;
}

/** Reads a whole dump. The message gives the cause alone.
 *  @param values  Receives an array for free(), even after a failure. */
tp_status tp_elphel_read_floats(const tp_input *input, bool is_big_endian, float **values,
                                tp_error *error);

/** The same, but NaN and infinity are refused. */
tp_status tp_elphel_read_finite(const tp_input *input, bool is_big_endian, float **values,
                                tp_error *error);

void tp_elphel_swap_bytes(float *values, size_t count);

/** Puts the colours of [nodes][colours][TP_TILE_FLOATS] in our order. */
void tp_elphel_order_spectra(float *spectra, size_t nodes, int colours);

/** For ordered colour kernels that carry a mosaic's gains of 4, 2 and 4, which the convert stage
 * applies itself. */
void tp_elphel_remove_bayer_gains(float *spectra, size_t nodes);

/** From [nodes][colours][TP_ELPHEL_OFFSET_FLOATS], an array for free(); NULL if memory runs out. */
tp_kernel_offset *tp_elphel_offsets(const float *records, size_t nodes, int colours);

#endif
