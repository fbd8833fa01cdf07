#include "tileproc/rig/upload.h"

#include <assert.h>
#include <stdlib.h>

#include "kernels/math/spectrum.h"

enum { KERNELS_PER_COPY = 1024 };

static_assert((int)TP_MAX_CAMERAS == (int)TP_CAMERA_LIMIT, "one limit on cameras");
static_assert(sizeof(tp_kernel_offset) == TP_OFFSET_SIZE * sizeof(float), "offsets are packed");

static void convert_kernel(const float *restrict quadrants, float *restrict bins)
{
    for (int i = 0; i < TP_BINS; i++) {
        const tp_bin z = tp_bin_from_quadrants((tp_quadrants){quadrants[i], quadrants[TP_BINS + i],
                                                              quadrants[2 * TP_BINS + i],
                                                              quadrants[3 * TP_BINS + i]});
        bins[i] = z.plus.re;
        bins[TP_BINS + i] = z.plus.im;
        bins[2 * TP_BINS + i] = z.minus.re;
        bins[3 * TP_BINS + i] = z.minus.im;
    }
}

static tp_status upload_spectra(tp_context *ctx, const float *spectra, size_t count, float *to,
                                tp_error *error)
{
    const size_t kernel_bytes = sizeof(float) * TP_TILE_SIZE;
    float *bins = malloc(KERNELS_PER_COPY * kernel_bytes);
    tp_status status = bins ? TP_OK : tp_fail(error, TP_ERR_MEMORY, "out of memory for kernels");
    for (size_t first = 0; bins && status == TP_OK && first < count; first += KERNELS_PER_COPY) {
        const size_t batch = count - first < KERNELS_PER_COPY ? count - first : KERNELS_PER_COPY;
        for (size_t i = 0; i < batch; i++) {
            convert_kernel(spectra + (first + i) * TP_TILE_SIZE, bins + i * TP_TILE_SIZE);
        }
        status = tp_copy(ctx, to + first * TP_TILE_SIZE, bins, batch * kernel_bytes, error);
    }
    free(bins);
    return status;
}

static tp_status upload_camera(tp_context *ctx, int index, const tp_camera *camera, tp_error *error)
{
    const tp_kernels *kernels = &camera->kernels;
    const size_t count = (size_t)kernels->columns * kernels->rows * ctx->pass.colours;
    void *bins = NULL, *offsets = NULL;
    if (kernels->spectra) {
        TP_TRY(tp_reserve(ctx, TP_SLOT_KERNELS + index, count * TP_TILE_SIZE * sizeof(float), &bins,
                          error));
        TP_TRY(upload_spectra(ctx, kernels->spectra, count, bins, error));
    }
    if (kernels->offsets) {
        const size_t bytes = count * sizeof(tp_kernel_offset);
        TP_TRY(tp_reserve(ctx, TP_SLOT_OFFSETS + index, bytes, &offsets, error));
        TP_TRY(tp_copy(ctx, offsets, kernels->offsets, bytes, error));
    }
    ctx->pass.sources[index] = (tp_source){.kernel_bins = bins,
                                           .kernel_offsets = offsets,
                                           .node_columns = kernels->columns,
                                           .node_rows = kernels->rows,
                                           .node_pitch_px = kernels->pitch_px,
                                           .u = camera->u,
                                           .v = camera->v};
    return TP_OK;
}

tp_status tp_upload_rig(tp_context *ctx, const tp_rig *rig, tp_error *error)
{
    const tp_sensor sensor = rig->sensor;
    ctx->pass = (tp_pass){
        .width = rig->width,
        .height = rig->height,
        .tiles_x = tp_tiles_along(rig->width),
        .tiles_y = tp_tiles_along(rig->height),
        .tile_count = tp_tiles_along(rig->width) * tp_tiles_along(rig->height),
        .cameras = rig->camera_count,
        .colours = tp_sensor_colours(sensor),
        .layout = sensor == TP_SENSOR_MONO  ? TP_LAYOUT_MONO
                  : sensor == TP_SENSOR_RGB ? TP_LAYOUT_RGB
                                            : TP_LAYOUT_BAYER,
        .red_x = sensor == TP_SENSOR_GRBG || sensor == TP_SENSOR_BGGR,
        .red_y = sensor == TP_SENSOR_GBRG || sensor == TP_SENSOR_BGGR,
    };
    for (int i = 0; i < rig->camera_count; i++) {
        TP_TRY(upload_camera(ctx, i, &rig->cameras[i], error));
    }
    if (ctx->pass.layout == TP_LAYOUT_BAYER) {
        ctx->alias_coherence = tp_find_alias_coherence(rig, &ctx->pass);
    }
    return TP_OK;
}
