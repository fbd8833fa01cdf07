#include "tileproc/rig/warp.h"

#include <stdlib.h>

#define FAR_PX 1e5

static float bounded(double position_px)
{
    return (float)(position_px > FAR_PX ? FAR_PX : position_px > -FAR_PX ? position_px : -FAR_PX);
}

tp_status tp_upload_warp(tp_context *ctx, tp_slot slot, tp_warp_source source, tp_warp *warp,
                         tp_error *error)
{
    /* Interpolating errs by about the pitch squared over eight focal lengths. */
    const int pitch_px = source.focal_px >= 1000 ? 8 : 4;
    const int columns = source.width / pitch_px + 3, rows = source.height / pitch_px + 3;
    const size_t plane = (size_t)columns * rows;
    float *nodes = malloc(TP_WARP_PLANES * plane * sizeof *nodes);
    if (!nodes) {
        return tp_fail(error, TP_ERR_MEMORY, "out of memory for the lenses' tables");
    }
#pragma omp parallel for num_threads(ctx->host_threads) schedule(dynamic, 8)
    for (int row = 0; row < rows; row++) {
        for (int column = 0; column < columns; column++) {
            const tp_xyz found =
                source.function(source.context, (tp_xy){column * pitch_px, row * pitch_px});
            float *node = nodes + (size_t)row * columns + column;
            node[TP_WARP_X * plane] = bounded(found.x);
            node[TP_WARP_Y * plane] = bounded(found.y);
            node[TP_WARP_EXTRA * plane] = (float)found.z;
        }
    }
    const void *uploaded = NULL;
    const tp_status status =
        tp_upload(ctx, slot, nodes, TP_WARP_PLANES * plane * sizeof *nodes, &uploaded, error);
    *warp = (tp_warp){uploaded, columns, rows, 1.0f / (float)pitch_px};
    free(nodes);
    return status;
}
