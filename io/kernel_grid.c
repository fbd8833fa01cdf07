#include "io/kernel_grid.h"

#include <math.h>

static bool covers(int nodes, float pitch_px, int side_px)
{
    return nodes == 1 || (nodes - 1) * pitch_px >= side_px - 0.5f;
}

tp_status tp_check_grid_covers(const tp_kernels *grid, const tp_rig *rig, tp_error *error)
{
    if (covers(grid->columns, grid->pitch_px, rig->width) &&
        covers(grid->rows, grid->pitch_px, rig->height)) {
        return TP_OK;
    }
    return tp_fail(error, TP_ERR_FORMAT,
                   "%dx%d nodes, %g px apart, do not cover the %dx%d frame, which needs %gx%g",
                   grid->columns, grid->rows, grid->pitch_px, rig->width, rig->height,
                   ceilf((rig->width - 0.5f) / grid->pitch_px) + 1,
                   ceilf((rig->height - 0.5f) / grid->pitch_px) + 1);
}

size_t tp_find_not_finite(const float *values, size_t count)
{
    size_t i = 0;
    while (i < count && isfinite(values[i])) {
        i++;
    }
    return i;
}
