#include "app/run/diagnosis.h"

/* Less may be false matches. */
static const float max_outside_share = 0.03f;
/* A calibration that has only aged leaves less. */
static const float max_residual_px = 1.0f;

static bool is_nearly_all_below(const value_map *tiles, double limit_px)
{
    const size_t count = value_map_count(tiles);
    size_t below = 0;
    for (size_t i = 0; i < count; i++) {
        below += tiles->values[i] < limit_px;
    }
    return below > 0.9 * (1.0 - value_map_unknown_share(tiles)) * count;
}

bool diagnose_is_beyond_infinity(const tp_view *view, const value_map *tiles)
{
    return is_nearly_all_below(tiles, -view->disparity_offset_px - 1);
}

static const char calibration_advice[] =
    "check that they are in its cameras' order, and whether they are rectified";

static void diagnose_calibration(run_state *run)
{
    const float residual_px = run->results.match.residual_before_px;
    const value_map *tiles = &run->results.tiles[RUN_PAGE_DISPARITY];
    if (residual_px > max_residual_px) {
        input_warn(&run->warnings,
                   "the images do not fit the calibration, by a median of %.2f px across the "
                   "baselines, so depth may be wrong: %s",
                   residual_px, calibration_advice);
    } else if (diagnose_is_beyond_infinity(&run->inputs.view, tiles)) {
        input_warn(
            &run->warnings,
            "the images do not fit the calibration, which puts nearly all of the scene beyond "
            "infinity: %s",
            calibration_advice);
    }
}

void diagnose_search(run_state *run)
{
    const input_scene *inputs = &run->inputs;
    const value_map *tiles = &run->results.tiles[RUN_PAGE_DISPARITY];
    const tp_match_report *match = &run->results.match;
    const bool is_calibrated = tp_rig_is_calibrated(&inputs->rig);
    if (match->outside_share > max_outside_share) {
        input_warn(
            &run->warnings,
            "%.0f%% of the scene lies outside the range %g:%g and is unknown: give a wider --range",
            100 * match->outside_share, match->searched.min_px, match->searched.max_px);
    }
    if (value_map_unknown_share(tiles) - match->outside_share > 0.5) {
        input_warn(&run->warnings,
                   "most tiles are unknown: the scene may lack detail or lie outside the range, or "
                   "the images may not fit %s%s",
                   is_calibrated ? "the calibration: " : "the cameras' positions",
                   is_calibrated ? calibration_advice : "");
    }
    const bool is_plain_pair = !inputs->rig_path_count && !run->request.input.position_count;
    if (is_calibrated) {
        diagnose_calibration(run);
    } else if (is_plain_pair && !inputs->scene.has_range && is_nearly_all_below(tiles, -1)) {
        input_warn(&run->warnings,
                   "nearly all disparities are negative: the left image should come first");
    }
}
