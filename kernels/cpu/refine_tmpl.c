/* Refine and track: a tile is converted again and again, while it is in cache, until it settles.
 * Accumulate: it is converted once, and added to its sums. */
#include "kernels/math/accumulated.h"
#include "kernels/math/tracking.h"

static void convert_to_luma(tp_cpu_tile *tile)
{
    TP_FOR_ISA(tp_convert)(tile);
    TP_FOR_ISA(tp_prepare_planes)(tile);
}

static unsigned find_members(const tp_cpu_tile *tile)
{
    unsigned members = 0;
    for (int camera = 0; camera < tile->pass->cameras; camera++) {
        members |= (unsigned)tp_sees_enough(tile->pass, tile->placements[camera], tile->index)
                   << camera;
    }
    return members;
}

void TP_FOR_ISA(tp_refine)(tp_cpu_tile *tile)
{
    const float start_px = tile->pass->refinement.disparity_px[tile->index];
    if (isnan(start_px)) {
        tp_reject_tile(tile->pass, tile->index);
        return;
    }
    tp_refiner refiner = tp_start_refining(start_px, tile->pass->cameras);
    do {
        for (int camera = 0; camera < tile->pass->cameras; camera++) {
            if (tp_must_convert(tile->pass, &refiner, camera, tile->index)) {
                TP_FOR_ISA(tp_convert_camera)(tile, camera);
            }
        }
        TP_FOR_ISA(tp_prepare_planes)(tile);
    } while (tp_refine_tile(tile->pass, tile, find_members(tile), tile->index, &refiner));
}

void TP_FOR_ISA(tp_follow)(tp_cpu_tile *tile)
{
    tp_tracker tracker = {0};
    do {
        convert_to_luma(tile);
    } while (tp_track_tile(tile->pass, tile, tile->index, &tracker));
}

void TP_FOR_ISA(tp_accumulate)(tp_cpu_tile *tile)
{
    if (tile->pass->accumulation.phase >= TP_CLEAR_SUMS) {
        tp_tend_sums(tile->pass, tile, tile->index);
    } else if (tp_is_accumulated(tile->pass, tile->index)) {
        convert_to_luma(tile);
        tp_accumulate_tile(tile->pass, tile, find_members(tile), tile->index);
    }
}
