/* The slices of a sensor-NN.calib-tiff: residuals, mask and flat field. */
#include <stdlib.h>

#include "io/import/elphel.h"
#include "io/import/elphel_stack.h"
#include "io/kernel_grid.h"
#include "io/rig_pictures.h"

enum { RESIDUAL_X, RESIDUAL_Y, MASK, RED, GREEN, BLUE, MAX_SLICES };

/* Cell (i, j) stands for the square of `step` pixels whose corner is (i step, j step). */
typedef struct sensor_slices {
    int columns, rows, step, count;
    tp_picture pictures[MAX_SLICES];
} sensor_slices;

static size_t cell_count(const sensor_slices *slices)
{
    return (size_t)slices->columns * slices->rows;
}

static const float *cells_of(const sensor_slices *slices, int slice)
{
    return slices->pictures[slice].pixels;
}

static bool is_everywhere(const sensor_slices *slices, int slice, float value)
{
    size_t i = 0;
    while (i < cell_count(slices) && cells_of(slices, slice)[i] == value) {
        i++;
    }
    return i == cell_count(slices);
}

/* Bilinear, at a place in cells that lies between the outermost ones. */
static double sample(const sensor_slices *slices, int slice, double x, double y)
{
    const int left = (int)x, top = (int)y;
    const int right = left + (left + 1 < slices->columns), bottom = top + (top + 1 < slices->rows);
    const float *upper = cells_of(slices, slice) + (size_t)top * slices->columns;
    const float *lower = cells_of(slices, slice) + (size_t)bottom * slices->columns;
    const double across = x - left, down = y - top;
    return (1 - down) * ((1 - across) * upper[left] + across * upper[right]) +
           down * ((1 - across) * lower[left] + across * lower[right]);
}

/* Along one axis, in cells: a node, the nearest place that has values, and a span around that. */
typedef struct node_span {
    double node, inside, from, to;
} node_span;

static node_span find_span(int node, int pitch_px, int step, int cells)
{
    const double place = (node - 0.5) * pitch_px / step - 0.5, reach = 0.5 * pitch_px / step;
    const double inside = fmin(fmax(place, 0), cells - 1);
    return (node_span){place, inside, fmax(inside - reach, 0), fmin(inside + reach, cells - 1)};
}

/* An offset is subtracted from a tile's place, so it is minus the residual. The ring of nodes
 * outside the frame continues the slopes at its edge. */
static void find_offset(const sensor_slices *slices, int slice, node_span x, node_span y,
                        float *value, float *along_x, float *along_y)
{
    const double across =
        sample(slices, slice, x.to, y.inside) - sample(slices, slice, x.from, y.inside);
    const double down =
        sample(slices, slice, x.inside, y.to) - sample(slices, slice, x.inside, y.from);
    const double slope_x = x.to > x.from ? across / (x.to - x.from) : 0;
    const double slope_y = y.to > y.from ? down / (y.to - y.from) : 0;
    *value = (float)-(sample(slices, slice, x.inside, y.inside) + slope_x * (x.node - x.inside) +
                      slope_y * (y.node - y.inside));
    *along_x = (float)(-slope_x / slices->step);
    *along_y = (float)(-slope_y / slices->step);
}

static tp_status take_residuals(const sensor_slices *slices, const tp_rig *rig, tp_kernels *kernels,
                                tp_error *error)
{
    for (int slice = RESIDUAL_X; slice <= RESIDUAL_Y; slice++) {
        const size_t found = tp_find_not_finite(cells_of(slices, slice), cell_count(slices));
        if (found < cell_count(slices)) {
            return tp_fail(error, TP_ERR_FORMAT, "the residual at (%zu, %zu) is NaN or infinite",
                           found % slices->columns, found / slices->columns);
        }
    }
    if (is_everywhere(slices, RESIDUAL_X, 0) && is_everywhere(slices, RESIDUAL_Y, 0)) {
        return TP_OK;
    }
    /* As in Elphel's own grids. */
    const int pitch = rig->width > 640 ? 16 : 8, colours = tp_sensor_colours(rig->sensor);
    const int columns = (rig->width + pitch - 1) / pitch + 2;
    const int rows = (rig->height + pitch - 1) / pitch + 2;
    tp_kernel_offset *offset = calloc((size_t)columns * rows * colours, sizeof *offset);
    if (!offset) {
        return tp_out_of_memory(error);
    }
    *kernels = (tp_kernels){columns, rows, (float)pitch, NULL, offset};
    for (int node = 0; node < columns * rows; node++) {
        const node_span x = find_span(node % columns, pitch, slices->step, slices->columns);
        const node_span y = find_span(node / columns, pitch, slices->step, slices->rows);
        tp_kernel_offset found;
        find_offset(slices, RESIDUAL_X, x, y, &found.x, &found.dx_dx, &found.dx_dy);
        find_offset(slices, RESIDUAL_Y, x, y, &found.y, &found.dy_dx, &found.dy_dy);
        for (int colour = 0; colour < colours; colour++) {
            *offset++ = found;
        }
    }
    return TP_OK;
}

static tp_status take_mask(tp_import *import, const sensor_slices *slices, tp_image *mask)
{
    uint8_t *pixels = malloc(cell_count(slices));
    if (!pixels) {
        return tp_out_of_memory(import->error);
    }
    size_t seen = 0;
    for (size_t i = 0; i < cell_count(slices); i++) {
        pixels[i] = cells_of(slices, MASK)[i] > 0 ? UINT8_MAX : 0;
        seen += pixels[i] > 0;
    }
    if (seen == 0) {
        tp_import_note(import, "a calib-tiff's mask is 0 everywhere, so it is not used");
    }
    if (seen == 0 || seen == cell_count(slices)) {
        free(pixels);
    } else {
        *mask = (tp_image){pixels, slices->columns, slices->rows, 1, TP_PIXEL_U8, 0};
    }
    return TP_OK;
}

/* A mono sensor takes green, or the only response that there is. */
static tp_status take_flat(tp_import *import, const sensor_slices *slices, tp_image *flat)
{
    const bool has_colours = slices->count == MAX_SLICES;
    const int channels = has_colours ? tp_sensor_colours(import->file->rig.sensor) : 1;
    const int first = has_colours && channels == 1 ? GREEN : RED;
    const size_t count = cell_count(slices) * channels;
    float *responses = malloc(count * sizeof *responses);
    if (!responses) {
        return tp_out_of_memory(import->error);
    }
    bool is_even = true;
    for (size_t i = 0; i < count; i++) {
        const float response = cells_of(slices, first + (int)(i % channels))[i / channels];
        responses[i] = isfinite(response) ? response : 0;
        is_even = is_even && response == 1;
    }
    const bool is_response = tp_is_response(responses, count);
    if (!is_response) {
        tp_import_note(import, "a calib-tiff's flat field is far from 1, so it is not used");
    }
    if (is_even || !is_response) {
        free(responses);
    } else {
        *flat = (tp_image){responses, slices->columns, slices->rows, channels, TP_PIXEL_F32, 0};
    }
    return TP_OK;
}

static tp_status load(const char *path, sensor_slices *slices, tp_error *error)
{
    tp_stack stack;
    tp_status status = tp_stack_open(path, &stack, error);
    if (status == TP_OK &&
        (stack.width != (uint32_t)slices->columns || stack.height != (uint32_t)slices->rows)) {
        status = tp_fail(error, TP_ERR_FORMAT,
                         "the slices are %ux%u, expected %dx%d for a decimation of %d", stack.width,
                         stack.height, slices->columns, slices->rows, slices->step);
    }
    while (status == TP_OK && slices->count < MAX_SLICES && tp_stack_has_more(&stack)) {
        status = tp_stack_read(&stack, &slices->pictures[slices->count++], error);
    }
    tp_stack_close(&stack);
    if (status == TP_OK && (slices->count == 1 || slices->count == MAX_SLICES - 1)) {
        return tp_fail(error, TP_ERR_FORMAT,
                       "found %d slice%s, expected X and Y residuals, a mask, red, green and blue",
                       slices->count, slices->count == 1 ? "" : "s");
    }
    return status;
}

tp_status tp_elphel_read_slices(tp_import *import, tp_source *source, tp_camera *camera)
{
    const tp_rig *rig = &import->file->rig;
    tp_json *tree = &source->tree;
    const int step = tp_elphel_integer(tree, "pixelCorrectionDecimation", 1, TP_MAX_SIDE);
    if (tree->status != TP_OK) {
        return tree->status;
    }
    sensor_slices slices = {
        .columns = (rig->width - 1) / step + 1, .rows = (rig->height - 1) / step + 1, .step = step};
    tp_status status = load(source->path, &slices, import->error);
    if (status == TP_OK && !camera->kernels.offsets) {
        status = take_residuals(&slices, rig, &camera->kernels, import->error);
    }
    if (status == TP_OK && slices.count > MASK) {
        status = take_mask(import, &slices, &camera->conditioning.mask);
    }
    if (status == TP_OK && slices.count > RED) {
        status = take_flat(import, &slices, &camera->conditioning.flat);
    } else if (status == TP_OK) {
        tp_import_note(import, "a calib-tiff has no flat field");
    }
    for (int i = 0; i < slices.count; i++) {
        tp_picture_free(&slices.pictures[i]);
    }
    return tp_name_file(status, source->path, import->error);
}
