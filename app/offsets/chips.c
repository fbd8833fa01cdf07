/* Where the chips lie. */
#include <stdlib.h>

#include "app/offsets/state.h"

static tp_status lay_grid(offsets_state *run, tp_error *error)
{
    const tp_raster_info *reference = run->sources[0].info, *secondary = run->sources[1].info;
    run->grid = run->request.grid;
    const tp_status status =
        tp_fit_chip_grid(&run->request.settings, (const int[]){reference->width, reference->height},
                         (const int[]){secondary->width, secondary->height}, &run->grid, error);
    if (status != TP_OK) {
        return status;
    }
    const int columns = run->grid.count[0], rows = run->grid.count[1];
    run->chip_count = (size_t)columns * rows;
    run->chips = calloc(run->chip_count, sizeof *run->chips);
    if (!run->chips) {
        return tp_fail(error, TP_ERR_MEMORY, "out of memory for %dx%d chips", columns, rows);
    }
    tp_list_chips(&run->grid, run->chips);
    const char *path = run->request.gross_path;
    return path ? tp_add_gross_offsets(path, columns, rows, run->chips, error) : TP_OK;
}

tp_status offsets_place_chips(offsets_state *run, tp_error *error)
{
    const offsets_request *request = &run->request;
    if (!request->list_path) {
        return lay_grid(run, error);
    }
    const tp_status status =
        tp_read_chip_list(request->list_path, &run->chips, &run->chip_count, error);
    run->grid = (tp_chip_grid){.count = {1, (int)run->chip_count}};
    for (size_t i = 0; status == TP_OK && i < run->chip_count; i++) {
        run->chips[i].gross_x += request->grid.gross[0];
        run->chips[i].gross_y += request->grid.gross[1];
    }
    return status;
}
