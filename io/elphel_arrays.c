#include "io/elphel_arrays.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "io/kernel_grid.h"

void tp_elphel_swap_bytes(float *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t bits;
        memcpy(&bits, &values[i], sizeof bits);
        bits = __builtin_bswap32(bits);
        memcpy(&values[i], &bits, sizeof bits);
    }
}

tp_status tp_elphel_read_floats(const tp_input *input, bool is_big_endian, float **values,
                                tp_error *error)
{
    *values = malloc(input->bytes);
    if (!*values) {
        return tp_out_of_memory(error);
    }
    const tp_status status = tp_input_read(input, *values, input->bytes, error);
    if (status == TP_OK && is_big_endian) {
        tp_elphel_swap_bytes(*values, input->bytes / sizeof(float));
    }
    return status;
}

tp_status tp_elphel_read_finite(const tp_input *input, bool is_big_endian, float **values,
                                tp_error *error)
{
    const size_t count = input->bytes / sizeof(float);
    const tp_status status = tp_elphel_read_floats(input, is_big_endian, values, error);
    const size_t found = status == TP_OK ? tp_find_not_finite(*values, count) : count;
    if (found < count) {
        return tp_fail(error, TP_ERR_FORMAT,
                       "found NaN or infinity at byte %zu, expected finite %s-endian floats",
                       found * sizeof(float), is_big_endian ? "big" : "little");
    }
    return status;
}

void tp_elphel_order_spectra(float *spectra, size_t nodes, int colours)
{
    for (size_t node = 0; colours == 3 && node < nodes; node++) {
        float(*kernels)[TP_TILE_FLOATS] = (float(*)[TP_TILE_FLOATS])spectra + 3 * node;
        float blue[TP_TILE_FLOATS];
        memcpy(blue, kernels[1], sizeof blue);
        memcpy(kernels[1], kernels[2], sizeof blue);
        memcpy(kernels[2], blue, sizeof blue);
    }
}

tp_kernel_offset *tp_elphel_offsets(const float *records, size_t nodes, int colours)
{
    tp_kernel_offset *offsets = malloc(nodes * colours * sizeof *offsets);
    for (size_t i = 0; offsets && i < nodes * colours; i++) {
        const int colour = (int)(i % colours);
        const float *r =
            records + (i - colour + tp_elphel_colour(colour, colours)) * TP_ELPHEL_OFFSET_FLOATS;
        /* The third and fourth only served to derive the slopes. */
        offsets[i] = (tp_kernel_offset){r[0], r[1], r[4], r[5], r[6], r[7]};
    }
    return offsets;
}

void tp_elphel_remove_bayer_gains(float *spectra, size_t nodes)
{
    for (size_t i = 0; i < nodes * 3 * TP_TILE_FLOATS; i++) {
        spectra[i] /= i / TP_TILE_FLOATS % 3 == 1 ? 2.0f : 4.0f;
    }
}
