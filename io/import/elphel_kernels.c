/* Kernels and their offsets, from a clt-NN.clt-tiff or from two dumps. */
#include <stdlib.h>
#include <string.h>

#include "io/elphel_arrays.h"
#include "io/import/elphel.h"
#include "io/import/elphel_stack.h"
#include "io/kernel_grid.h"

enum { CELL_WIDTH = 16, CELL_HEIGHT = 17, BINS = 64, LEAST_PITCH = 4 };

static const double most_unnoted_level_error = 0.1, most_unnoted_excess = 1e-3;

/* Elphel's grid has a ring of nodes outside the frame. */
static tp_status set_grid(const tp_rig *rig, size_t columns, size_t rows, tp_kernels *kernels,
                          tp_error *error)
{
    const size_t pitch_px = columns > 2 ? rig->width / (columns - 2) : 0;
    if (pitch_px < 1 || columns > TP_MAX_NODES_ALONG || rows < 3 || rows > TP_MAX_NODES_ALONG ||
        (rows - 2) * pitch_px >= rig->height + 2 * pitch_px) {
        return tp_fail(error, TP_ERR_FORMAT, "%zux%zu nodes are no grid for a frame of %dx%d",
                       columns, rows, rig->width, rig->height);
    }
    *kernels =
        (tp_kernels){.columns = (int)columns, .rows = (int)rows, .pitch_px = (float)pitch_px};
    return tp_check_grid_covers(kernels, rig, error);
}

/* What a spectrum holds of taps at distance 8, whose sines are 1, -1, 1 and so on. */
static double excess_power(const float *spectrum)
{
    double power = 0;
    for (int line = 0; line < 16; line++) {
        const float *row = spectrum + (line < 8 ? 1 : 3) * BINS + line % 8 * 8;
        const float *column = spectrum + (line < 8 ? 2 : 3) * BINS + line % 8;
        double across = 0, down = 0;
        for (int k = 0; k < 8; k++) {
            across += k % 2 ? -row[k] : row[k];
            down += k % 2 ? -column[8 * k] : column[8 * k];
        }
        power += (across * across + down * down) / 8;
    }
    return power;
}

/* Calibrated kernels keep the level, as ours do, but those for Elphel's GPU may carry 4, 2, 4. */
static bool has_bayer_gains(const float *spectra, size_t nodes)
{
    double red = 0, green = 0;
    for (size_t i = 0; i < nodes; i++) {
        red += spectra[3 * i * TP_TILE_FLOATS] / (double)nodes;
        green += spectra[(3 * i + 1) * TP_TILE_FLOATS] / (double)nodes;
    }
    return red > 3 && red < 5 && green > 1.5 && green < 2.5;
}

/* Takes spectra and records in Elphel's order of colours. */
static tp_status adopt(tp_import *import, float *spectra, const float *records, tp_kernels *kernels)
{
    const int colours = tp_sensor_colours(import->file->rig.sensor);
    const size_t nodes = (size_t)kernels->columns * kernels->rows, count = nodes * colours;
    double level = 0, excess = 0;
    tp_elphel_order_spectra(spectra, nodes, colours);
    if (colours == 3 && has_bayer_gains(spectra, nodes)) {
        tp_elphel_remove_bayer_gains(spectra, nodes);
    }
    for (float *spectrum = spectra; spectrum < spectra + count * TP_TILE_FLOATS;
         spectrum += TP_TILE_FLOATS) {
        level += spectrum[0] / (double)count;
        excess += excess_power(spectrum) / BINS / (double)count;
        /* As tp_kernel_spectrum() does. */
        spectrum[BINS] = spectrum[2 * BINS] = spectrum[3 * BINS] = 0;
    }
    if (fabs(level - 1) > most_unnoted_level_error) {
        tp_import_note(import, "kernels scale the level by %.2g, where Elphel's keep it", level);
    }
    if (sqrt(excess) > most_unnoted_excess * fabs(level)) {
        tp_import_note(import, "kernels reach past 15x15 taps, which a kernel file does not keep");
    }
    kernels->offsets = tp_elphel_offsets(records, nodes, colours);
    return kernels->offsets ? TP_OK : tp_out_of_memory(import->error);
}

/* A cell has the quadrants two by two, each with kx down and ky across, and then the offsets. */
static void unpack_cell(const float *cell, size_t row_floats, float *spectrum, float *record)
{
    for (int i = 0; i < TP_TILE_FLOATS; i++) {
        const int quadrant = i / BINS, ky = i / 8 % 8, kx = i % 8;
        spectrum[i] = cell[(quadrant / 2 * 8 + kx) * row_floats + quadrant % 2 * 8 + ky];
    }
    memcpy(record, cell + 16 * row_floats, TP_ELPHEL_OFFSET_FLOATS * sizeof *record);
}

static tp_status read_colour(tp_stack *stack, const tp_kernels *grid, int colours, float *spectra,
                             float *records, tp_error *error)
{
    const int colour = stack->slices_read;
    tp_picture slice;
    tp_status status = tp_stack_read(stack, &slice, error);
    for (int node = 0; status == TP_OK && node < grid->columns * grid->rows; node++) {
        const size_t x = node % grid->columns, y = node / grid->columns;
        const size_t kernel = (size_t)node * colours + colour;
        float *spectrum = spectra + kernel * TP_TILE_FLOATS;
        float *record = records + kernel * TP_ELPHEL_OFFSET_FLOATS;
        unpack_cell((const float *)slice.pixels + y * CELL_HEIGHT * stack->width + x * CELL_WIDTH,
                    stack->width, spectrum, record);
        if (tp_find_not_finite(spectrum, TP_TILE_FLOATS) < TP_TILE_FLOATS ||
            tp_find_not_finite(record, TP_ELPHEL_OFFSET_FLOATS) < TP_ELPHEL_OFFSET_FLOATS) {
            status = tp_fail(error, TP_ERR_FORMAT, "node (%zu, %zu) holds NaN or infinity", x, y);
        }
    }
    tp_picture_free(&slice);
    return status;
}

static tp_status decode_clt(tp_import *import, tp_stack *stack, tp_kernels *kernels)
{
    const tp_rig *rig = &import->file->rig;
    const int colours = tp_sensor_colours(rig->sensor);
    tp_error *error = import->error;
    if (stack->width % CELL_WIDTH || stack->height % CELL_HEIGHT) {
        return tp_fail(error, TP_ERR_FORMAT, "the slices are %ux%u, expected cells of %dx%d",
                       stack->width, stack->height, CELL_WIDTH, CELL_HEIGHT);
    }
    tp_status status =
        set_grid(rig, stack->width / CELL_WIDTH, stack->height / CELL_HEIGHT, kernels, error);
    if (status != TP_OK) {
        return status;
    }
    const size_t count = (size_t)kernels->columns * kernels->rows * colours;
    float *spectra = calloc(count, TP_TILE_FLOATS * sizeof *spectra);
    float *records = calloc(count, TP_ELPHEL_OFFSET_FLOATS * sizeof *records);
    kernels->spectra = spectra;
    status = spectra && records ? TP_OK : tp_out_of_memory(error);
    while (status == TP_OK && stack->slices_read < colours && tp_stack_has_more(stack)) {
        status = read_colour(stack, kernels, colours, spectra, records, error);
    }
    if (status == TP_OK && (stack->slices_read < colours || tp_stack_has_more(stack))) {
        status = tp_fail(error, TP_ERR_FORMAT, "found %s slices, expected %d for a %s sensor",
                         stack->slices_read < colours ? "fewer" : "more", colours,
                         colours == 1 ? "mono" : "colour");
    }
    status = status ? status : adopt(import, spectra, records, kernels);
    free(records);
    return status;
}

tp_status tp_elphel_read_clt(tp_import *import, const tp_source *source, tp_kernels *kernels)
{
    tp_stack stack;
    tp_status status = tp_stack_open(source->path, &stack, import->error);
    status = status ? status : decode_clt(import, &stack, kernels);
    tp_stack_close(&stack);
    return tp_name_file(status, source->path, import->error);
}

/* A dump does not give its grid, but only one pitch makes a grid of its size. */
static tp_status find_grid(const tp_rig *rig, size_t bytes, tp_kernels *kernels, tp_error *error)
{
    const int colours = tp_sensor_colours(rig->sensor);
    for (size_t pitch = LEAST_PITCH; pitch <= (size_t)rig->width; pitch++) {
        const size_t columns = rig->width / pitch + 2;
        const size_t row_bytes = columns * colours * TP_TILE_FLOATS * sizeof(float);
        const size_t rows = bytes / row_bytes;
        if (bytes % row_bytes == 0 &&
            (rows == rig->height / pitch + 2 || rows == (rig->height + pitch - 1) / pitch + 2)) {
            return set_grid(rig, columns, rows, kernels, error);
        }
    }
    return tp_fail(error, TP_ERR_FORMAT,
                   "found %zu bytes, which is no grid of %s kernels for a frame of %dx%d", bytes,
                   colours == 1 ? "mono" : "colour", rig->width, rig->height);
}

static tp_status load(const tp_source *source, size_t floats, bool is_big_endian, float **values,
                      tp_error *error)
{
    tp_input input;
    tp_status status = tp_input_open(source->path, &input, error);
    if (status == TP_OK && input.bytes != floats * sizeof(float)) {
        tp_fail(error, TP_ERR_FORMAT, "found %zu bytes, expected %zu for the kernels' grid",
                input.bytes, floats * sizeof(float));
        status = TP_ERR_FORMAT;
    }
    status = status ? status : tp_elphel_read_finite(&input, is_big_endian, values, error);
    tp_input_close(&input);
    return tp_name_file(status, source->path, error);
}

tp_status tp_elphel_read_kernel_dumps(tp_import *import, const tp_source *spectra,
                                      const tp_source *offsets, bool is_big_endian,
                                      tp_kernels *kernels)
{
    const tp_rig *rig = &import->file->rig;
    tp_error *error = import->error;
    float *values = NULL, *records = NULL;
    tp_status status =
        tp_name_file(find_grid(rig, spectra->bytes, kernels, error), spectra->path, error);
    const size_t count = (size_t)kernels->columns * kernels->rows * tp_sensor_colours(rig->sensor);
    if (status == TP_OK) {
        status = load(offsets, count * TP_ELPHEL_OFFSET_FLOATS, is_big_endian, &records, error);
    }
    if (status == TP_OK) {
        status = load(spectra, count * TP_TILE_FLOATS, is_big_endian, &values, error);
        kernels->spectra = values;
    }
    if (status == TP_OK) {
        status = tp_name_file(adopt(import, values, records, kernels), spectra->path, error);
    }
    free(records);
    return status;
}
