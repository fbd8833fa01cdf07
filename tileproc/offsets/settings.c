#include <math.h>

#include "tileproc/internal.h"
#include "tileproc/offsets/sums.h"
#include "tileproc/within.h"

tp_offset_settings tp_default_offset_settings(void)
{
    return (tp_offset_settings){.chip_px = {64, 64},
                                .search_px = {20, 20},
                                .oversampling = 2,
                                .zoom_side = 16,
                                .zoom_factor = 32,
                                .snr_radius = 10,
                                .max_variance_px2 = 0.1f};
}

tp_status tp_offset_settings_check(const tp_offset_settings *settings, tp_error *error)
{
    if (!settings) {
        return tp_fail(error, TP_ERR_ARGUMENT, "the settings are NULL");
    }
    const tp_offset_settings s = *settings;
    for (int axis = 0; axis < 2; axis++) {
        TP_TRY(tp_check_within(axis ? "the chip's height" : "the chip's width", s.chip_px[axis],
                               TP_MIN_CHIP_SIDE, TP_MAX_CHIP_SIDE, error));
        TP_TRY(tp_check_within(axis ? "the search down" : "the search across", s.search_px[axis], 1,
                               TP_MAX_SEARCH_PX, error));
        TP_TRY(tp_check_within("the ramp", s.ramp_rad_px[axis], -2 * M_PI, 2 * M_PI, error));
    }
    TP_TRY(tp_check_sum_method(s.method, error));
    if ((unsigned)s.deramp > TP_DERAMP_AMPLITUDE) {
        return tp_fail(error, TP_ERR_ARGUMENT, "%d is not a tp_deramp", (int)s.deramp);
    }
    if ((unsigned)s.zoom > TP_ZOOM_SINC) {
        return tp_fail(error, TP_ERR_ARGUMENT, "%d is not a tp_zoom", (int)s.zoom);
    }
    TP_TRY(tp_check_within("the oversampling", s.oversampling, 1, TP_MAX_OVERSAMPLING, error));
    TP_TRY(tp_check_within("the zoom's side", s.zoom_side, 2, TP_MAX_ZOOM_SIDE, error));
    if (s.zoom_side % (2 * s.oversampling)) {
        return tp_fail(error, TP_ERR_ARGUMENT,
                       "the zoom's side is %d, expected a multiple of %d, twice the oversampling",
                       s.zoom_side, 2 * s.oversampling);
    }
    TP_TRY(tp_check_within("the zoom's factor", s.zoom_factor, 1, TP_MAX_ZOOM_FACTOR, error));
    TP_TRY(tp_check_within("the SNR's radius", s.snr_radius, 1, TP_MAX_WINDOW_SIDE, error));
    TP_TRY(tp_check_within("the least SNR", s.min_snr, 0, INFINITY, error));
    TP_TRY(tp_check_within("the least peak", s.min_peak, -1, 1, error));
    return tp_check_within("the greatest variance", s.max_variance_px2, 0, INFINITY, error);
}

const char *tp_offset_status_name(tp_offset_status status)
{
    static const char *const names[] = {"good", "outside",  "no_data", "flat",
                                        "weak", "at_limit", "ridge",   "uncertain"};
    return (unsigned)status <= TP_OFFSET_UNCERTAIN ? names[status] : "unknown";
}
