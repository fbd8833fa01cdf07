/* The kernel TIFF: a page of taps, a page of offsets, and a JSON description of the grid. */
#include "tileproc/io/kernel_file.h"

#include <stdlib.h>
#include <string.h>

#include "io/json.h"
#include "io/json_write.h"
#include "io/kernel_grid.h"
#include "io/output.h"
#include "io/picture_codec.h"
#include "io/tiff_file.h"

static const char format[] = "tileproc-kernels";
enum {
    VERSION = 1,
    OFFSET_FLOATS = sizeof(tp_kernel_offset) / sizeof(float),
    MAX_PAGE_SIDE = TP_MAX_NODES_ALONG * TP_MAX_KERNEL_SIDE,
};
typedef enum page_kind { TAPS_PAGE, OFFSETS_PAGE, PAGE_COUNT } page_kind;
static const char *const page_names[PAGE_COUNT] = {"taps", "offsets"};

static size_t kernel_count(const tp_kernel_taps *grid)
{
    return (size_t)grid->columns * grid->rows * grid->colours;
}

static size_t floats_per_kernel(const tp_kernel_taps *grid, page_kind kind)
{
    return kind == TAPS_PAGE ? (size_t)grid->side * grid->side : OFFSET_FLOATS;
}

static tp_image page_shape(const tp_kernel_taps *grid, page_kind kind)
{
    return (tp_image){.width = grid->columns * (kind == TAPS_PAGE ? grid->side : OFFSET_FLOATS),
                      .height = grid->rows * (kind == TAPS_PAGE ? grid->side : 1),
                      .channels = grid->colours,
                      .type = TP_PIXEL_F32};
}

/* Copies between a page and its array. Taps lie in a square for each node; offsets lie in six maps
 * side by side, so that each shows as a smooth field. */
static void rearrange(const tp_kernel_taps *grid, page_kind kind, bool to_page, const float *from,
                      float *to)
{
    const bool taps = kind == TAPS_PAGE;
    const int cell_side = taps ? grid->side : 1, across = taps ? grid->side : OFFSET_FLOATS;
    const size_t row_floats = (size_t)grid->columns * across * grid->colours;
    const size_t step = (size_t)(taps ? 1 : grid->columns) * grid->colours;
#pragma omp parallel for
    for (int row = 0; row < grid->rows; row++) {
        size_t in_array = row * row_floats * cell_side;
        for (int kernel = 0; kernel < grid->columns * grid->colours; kernel++) {
            const size_t corner = row * row_floats * cell_side + kernel % grid->colours +
                                  (size_t)(kernel / grid->colours) * cell_side * grid->colours;
            for (int y = 0; y < cell_side; y++) {
                for (int x = 0; x < across; x++, in_array++) {
                    const size_t in_page = corner + y * row_floats + x * step;
                    to[to_page ? in_page : in_array] = from[to_page ? in_array : in_page];
                }
            }
        }
    }
}

static const float *page_array(const tp_kernel_taps *grid, page_kind kind)
{
    return kind == TAPS_PAGE ? grid->taps : (const float *)grid->offsets;
}

static tp_status check_taps(const tp_kernel_taps *grid, tp_error *error)
{
    if (grid->columns < 1 || grid->columns > TP_MAX_NODES_ALONG || grid->rows < 1 ||
        grid->rows > TP_MAX_NODES_ALONG ||
        !(grid->pitch_px >= 1 && grid->pitch_px <= TP_MAX_PITCH_PX)) {
        return tp_fail(error, TP_ERR_ARGUMENT,
                       "found %dx%d nodes, %g px apart, expected 1 to %d a side, 1 to %d px apart",
                       grid->columns, grid->rows, grid->pitch_px, TP_MAX_NODES_ALONG,
                       TP_MAX_PITCH_PX);
    }
    if (grid->colours != 1 && grid->colours != 3) {
        return tp_fail(error, TP_ERR_ARGUMENT, "found %d colours, expected 1 or 3", grid->colours);
    }
    if (!grid->taps || grid->side < 1 || grid->side > TP_MAX_KERNEL_SIDE || grid->side % 2 == 0) {
        return tp_fail(error, TP_ERR_ARGUMENT, "found %d taps a side, expected an odd 1 to %d",
                       grid->taps ? grid->side : 0, TP_MAX_KERNEL_SIDE);
    }
    for (page_kind kind = 0; kind < PAGE_COUNT; kind++) {
        const size_t floats = floats_per_kernel(grid, kind);
        const size_t count = page_array(grid, kind) ? kernel_count(grid) * floats : 0;
        const size_t found = tp_find_not_finite(page_array(grid, kind), count);
        if (found < count) {
            const size_t node = found / floats / grid->colours;
            return tp_fail(error, TP_ERR_ARGUMENT, "the %s of node (%zu, %zu) hold NaN or infinity",
                           page_names[kind], node % grid->columns, node / grid->columns);
        }
    }
    return TP_OK;
}

static bool changes_nothing(const tp_kernel_taps *grid)
{
    size_t i = 0;
    while (grid->side == 1 && i < kernel_count(grid) && grid->taps[i] == 1) {
        i++;
    }
    return i == kernel_count(grid);
}

tp_status tp_kernels_from_taps(const tp_kernel_taps *taps, tp_kernels *kernels, tp_error *error)
{
    *kernels = (tp_kernels){0};
    if (check_taps(taps, error) != TP_OK) {
        return TP_ERR_ARGUMENT;
    }
    const size_t count = kernel_count(taps), tap_count = floats_per_kernel(taps, TAPS_PAGE);
    tp_kernel_offset *offsets = calloc(count, sizeof *offsets);
    const size_t spectrum_count = changes_nothing(taps) ? 0 : count;
    float *spectra = spectrum_count ? malloc(count * TP_TILE_FLOATS * sizeof *spectra) : NULL;
    *kernels = (tp_kernels){taps->columns, taps->rows, taps->pitch_px, spectra, offsets};
    if ((spectrum_count && !spectra) || !offsets) {
        tp_kernels_free(kernels);
        return tp_out_of_memory(error);
    }
    if (taps->offsets) {
        memcpy(offsets, taps->offsets, count * sizeof *offsets);
    }
#pragma omp parallel for
    for (size_t i = 0; i < spectrum_count; i++) { /* cannot fail after check_taps() */
        tp_kernel_spectrum(taps->taps + i * tap_count, taps->side, spectra + i * TP_TILE_FLOATS,
                           NULL);
    }
    return TP_OK;
}

void tp_kernels_free(tp_kernels *kernels)
{
    free((void *)kernels->spectra);
    free((void *)kernels->offsets);
    *kernels = (tp_kernels){0};
}

static char *describe(const tp_kernel_taps *grid)
{
    cJSON *root = tp_json_create(format, VERSION);
    const bool complete =
        cJSON_AddNumberToObject(root, "columns", grid->columns) &&
        cJSON_AddNumberToObject(root, "rows", grid->rows) &&
        cJSON_AddNumberToObject(root, "side", grid->side) &&
        cJSON_AddNumberToObject(root, "pitch_px", tp_json_shortest(grid->pitch_px));
    char *text = complete ? tp_json_print(root, false) : NULL;
    cJSON_Delete(root);
    return text;
}

static tp_status encode_kernels(FILE *stream, const void *content, tp_error *error)
{
    const tp_kernel_taps *grid = content;
    if (check_taps(grid, error) != TP_OK) {
        return TP_ERR_ARGUMENT;
    }
    char *description = describe(grid);
    bool complete = description != NULL;
    tp_tiff_page pages[PAGE_COUNT];
    for (page_kind kind = 0; kind < PAGE_COUNT; kind++) {
        float *pixels = calloc(kernel_count(grid) * floats_per_kernel(grid, kind), sizeof *pixels);
        if (pixels && page_array(grid, kind)) {
            rearrange(grid, kind, true, page_array(grid, kind), pixels);
        }
        pages[kind] = (tp_tiff_page){.image = page_shape(grid, kind), .name = page_names[kind]};
        pages[kind].image.pixels = pixels;
        complete = complete && pixels;
    }
    const tp_tiff_content file = {pages, PAGE_COUNT, description};
    const tp_status status =
        complete ? tp_tiff_encode(stream, &file, error) : tp_out_of_memory(error);
    for (page_kind kind = 0; kind < PAGE_COUNT; kind++) {
        free((void *)pages[kind].image.pixels);
    }
    free(description);
    return status;
}

tp_status tp_write_kernels(tp_folder *folder, const char *name, const tp_kernel_taps *taps,
                           tp_error *error)
{
    return tp_folder_encode(folder, name, encode_kernels, taps, error);
}

static tp_status read_description(const tp_tiff *tiff, tp_kernel_taps *grid, tp_error *error)
{
    const char *text = NULL;
    if (!TIFFGetField(tiff->handle, TIFFTAG_IMAGEDESCRIPTION, &text) || !strstr(text, format)) {
        return tp_fail(error, TP_ERR_FORMAT,
                       "not a kernel file: the TIFF's description lacks \"%s\"", format);
    }
    tp_json json = tp_json_parse("description", text, error);
    const cJSON *root = json.root;
    tp_json_check_format(&json, format, VERSION);
    /* tifffile adds "shape" to the metadata that it is given. */
    tp_json_check_keys(&json, root, "format, version, columns, rows, side, pitch_px, shape");
    grid->columns =
        tp_json_integer(&json, tp_json_required(&json, root, "columns"), 1, TP_MAX_NODES_ALONG);
    grid->rows =
        tp_json_integer(&json, tp_json_required(&json, root, "rows"), 1, TP_MAX_NODES_ALONG);
    grid->side =
        tp_json_integer(&json, tp_json_required(&json, root, "side"), 1, TP_MAX_KERNEL_SIDE);
    grid->pitch_px =
        (float)tp_json_number(&json, tp_json_required(&json, root, "pitch_px"), 1, TP_MAX_PITCH_PX);
    return tp_json_close(&json);
}

/* Before the page is read, since a small file can claim a huge one. */
static tp_status check_size(const tp_tiff *tiff, const tp_kernel_taps *grid, page_kind kind,
                            tp_error *error)
{
    const tp_image expected = page_shape(grid, kind);
    uint32_t width = 0, height = 0;
    TIFFGetField(tiff->handle, TIFFTAG_IMAGEWIDTH, &width);
    TIFFGetField(tiff->handle, TIFFTAG_IMAGELENGTH, &height);
    if (width != (uint32_t)expected.width || height != (uint32_t)expected.height) {
        return tp_fail(error, TP_ERR_FORMAT,
                       "the page of %s is %ux%u, expected %dx%d for %dx%d nodes", page_names[kind],
                       width, height, expected.width, expected.height, grid->columns, grid->rows);
    }
    return TP_OK;
}

static tp_status check_page(const tp_image *found, const tp_kernel_taps *grid, page_kind kind,
                            tp_error *error)
{
    const tp_image expected = page_shape(grid, kind);
    if (found->channels != expected.channels) {
        return tp_fail(error, TP_ERR_FORMAT, "the %s are %s, but the sensor has %s",
                       page_names[kind], found->channels == 1 ? "mono" : "RGB",
                       expected.channels == 1 ? "one colour" : "three colours");
    }
    if (found->type != TP_PIXEL_F32) {
        return tp_fail(error, TP_ERR_FORMAT, "the %s are integers, expected floats",
                       page_names[kind]);
    }
    return TP_OK;
}

/* The caller frees `array`, even after a failure. */
static tp_status read_page(tp_tiff *tiff, const tp_kernel_taps *grid, page_kind kind, float **array,
                           tp_error *error)
{
    tp_picture page = {0};
    tp_status status = check_size(tiff, grid, kind, error);
    if (status == TP_OK) {
        status = tp_tiff_read_page(tiff, MAX_PAGE_SIDE, &page, error);
    }
    if (status == TP_OK) {
        status = check_page(&page.image, grid, kind, error);
    }
    if (status == TP_OK) {
        *array = malloc(tp_row_bytes(&page.image) * page.image.height);
        status = *array ? TP_OK : tp_out_of_memory(error);
    }
    if (status == TP_OK) {
        rearrange(grid, kind, false, page.pixels, *array);
    }
    tp_picture_free(&page);
    return status;
}

static tp_status decode_kernels(tp_tiff *tiff, const tp_rig *rig, tp_kernels *kernels,
                                tp_error *error)
{
    tp_kernel_taps grid = {.colours = tp_sensor_colours(rig->sensor)};
    float *taps = NULL, *offsets = NULL;
    tp_status status = read_description(tiff, &grid, error);
    if (status == TP_OK) {
        const tp_kernels nodes = {
            .columns = grid.columns, .rows = grid.rows, .pitch_px = grid.pitch_px};
        status = tp_check_grid_covers(&nodes, rig, error);
    }
    if (status == TP_OK) {
        status = read_page(tiff, &grid, TAPS_PAGE, &taps, error);
    }
    if (status == TP_OK) {
        status = TIFFLastDirectory(tiff->handle)
                     ? tp_fail(error, TP_ERR_FORMAT, "the second page, of offsets, is missing")
                     : tp_tiff_next_page(tiff, error);
    }
    if (status == TP_OK) {
        status = read_page(tiff, &grid, OFFSETS_PAGE, &offsets, error);
    }
    if (status == TP_OK) {
        grid.taps = taps;
        grid.offsets = (const tp_kernel_offset *)offsets;
        status = tp_kernels_from_taps(&grid, kernels, error);
    }
    free(taps);
    free(offsets);
    return status == TP_ERR_ARGUMENT ? TP_ERR_FORMAT : status;
}

tp_status tp_read_kernels(const char *path, const tp_rig *rig, tp_kernels *kernels, tp_error *error)
{
    *kernels = (tp_kernels){0};
    tp_input input;
    tp_tiff tiff = {0};
    tp_status status = tp_input_open(path, &input, error);
    if (status == TP_OK) {
        status = tp_tiff_open_input(&input, &tiff, error);
    }
    if (status == TP_OK) {
        status = decode_kernels(&tiff, rig, kernels, error);
    }
    tp_tiff_close(&tiff);
    tp_input_close(&input);
    return tp_name_file(status, path, error);
}
