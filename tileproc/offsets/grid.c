/* Chips in rows and columns. */
#include <math.h>

#include "tileproc/internal.h"
#include "tileproc/offsets.h"

/* A chip fits if it is inside the reference, and its window is inside the secondary. */
static tp_status fit_axis(const tp_offset_settings *settings, int reference, int secondary,
                          int axis, tp_chip_grid *grid, tp_error *error)
{
    const int chip = settings->chip_px[axis], search = settings->search_px[axis];
    const double gross = grid->gross[axis];
    const double last = fmin(reference, (double)secondary - search - gross) - chip;
    const double start = grid->has_start ? grid->start[axis] : fmax(0, search - gross);
    const int step = grid->step[axis] ? grid->step[axis] : chip;
    if (start < 0 || step < 1 || grid->count[axis] < 0) {
        return tp_fail(error, TP_ERR_ARGUMENT,
                       "the grid has a start of %.0f, a step of %d and a count of %d, expected "
                       "none under 0",
                       start, step, grid->count[axis]);
    }
    if (start > last) {
        return tp_fail(error, TP_ERR_ARGUMENT,
                       "no chip fits %s: the images have %d and %d px, and a chip of %d starts at "
                       "%.0f, with a search of %d each way around a gross offset of %.0f",
                       axis ? "down" : "across", reference, secondary, chip, start, search, gross);
    }
    grid->start[axis] = (int)start;
    grid->step[axis] = step;
    if (grid->count[axis] == 0) {
        grid->count[axis] = (int)(last - start) / step + 1;
    }
    const double end = start + (grid->count[axis] - 1.0) * step;
    return end <= TP_MAX_CHIP_PLACE
               ? TP_OK
               : tp_fail(error, TP_ERR_ARGUMENT,
                         "the grid's last chip is at %.0f, expected at most %d", end,
                         TP_MAX_CHIP_PLACE);
}

tp_status tp_fit_chip_grid(const tp_offset_settings *settings, const int reference_px[2],
                           const int secondary_px[2], tp_chip_grid *grid, tp_error *error)
{
    TP_TRY(tp_offset_settings_check(settings, error));
    for (int axis = 0; axis < 2; axis++) {
        TP_TRY(fit_axis(settings, reference_px[axis], secondary_px[axis], axis, grid, error));
    }
    return (size_t)grid->count[0] * grid->count[1] <= TP_MAX_CHIPS
               ? TP_OK
               : tp_fail(error, TP_ERR_ARGUMENT,
                         "the grid has %dx%d chips, expected at most %d in all", grid->count[0],
                         grid->count[1], TP_MAX_CHIPS);
}

void tp_list_chips(const tp_chip_grid *grid, tp_chip *chips)
{
    for (int row = 0; row < grid->count[1]; row++) {
        for (int column = 0; column < grid->count[0]; column++) {
            *chips++ =
                (tp_chip){grid->start[0] + column * grid->step[0],
                          grid->start[1] + row * grid->step[1], grid->gross[0], grid->gross[1]};
        }
    }
}
