#include "io/kernel_grid.h"

#include <math.h>

/* Any frame may have this many nodes, and a large one may have one for each square of this side. */
enum { FREE_NODES = 65536, FINEST_PITCH_PX = 4 };

static bool covers(int nodes, float pitch_px, int side_px)
{
    return nodes == 1 || (nodes - 1) * pitch_px >= side_px - 0.5f;
}

tp_status tp_check_grid_covers(const tp_kernels *grid, const tp_rig *rig, tp_error *error)
{
    const int finest = (rig->width / FINEST_PITCH_PX + 3) * (rig->height / FINEST_PITCH_PX + 3);
    const int most = finest > FREE_NODES ? finest : FREE_NODES;
    if (grid->columns * grid->rows > most) {
        return tp_fail(error, TP_ERR_FORMAT,
                       "found %dx%d nodes, expected at most %d for the %dx%d frame", grid->columns,
                       grid->rows, most, rig->width, rig->height);
    }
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
