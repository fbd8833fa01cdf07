/* The dumps .geometry_correction and .correction_vector: floats, with a slot for each sensor. */
#include <stdlib.h>

#include "io/elphel_arrays.h"
#include "io/import/elphel.h"

enum { SLOTS = 16, OLD_SLOTS = 4 };

/* A dump has `fixed` + `per_slot` slots floats. The caller frees `values`, even after a failure. */
static tp_status load(const tp_source *source, int fixed, int per_slot, bool is_big_endian,
                      float **values, int *slots, tp_error *error)
{
    const size_t bytes = (fixed + per_slot * SLOTS) * sizeof(float);
    const size_t old_bytes = (fixed + per_slot * OLD_SLOTS) * sizeof(float);
    tp_input input;
    tp_status status = tp_input_open(source->path, &input, error);
    if (status == TP_OK && input.bytes != bytes && input.bytes != old_bytes) {
        tp_fail(error, TP_ERR_FORMAT, "found %zu bytes, expected %zu, or %zu for %d sensors",
                input.bytes, bytes, old_bytes, OLD_SLOTS);
        status = TP_ERR_FORMAT;
    }
    *slots = input.bytes == bytes ? SLOTS : OLD_SLOTS;
    status = status ? status : tp_elphel_read_floats(&input, is_big_endian, values, error);
    tp_input_close(&input);
    return status;
}

static bool is_side(float pixels)
{
    return pixels >= TP_MIN_SIDE && pixels <= TP_MAX_SIDE && pixels == floorf(pixels);
}

/* Slots that are not used hold zeros or NaN. */
static bool is_set(float value)
{
    return fabsf(value) > 0;
}

enum { WIDTH, HEIGHT, LINE_TIME, FOCAL, PIXEL, RADIUS, TERMS, HEADER_FLOATS = 15 };

static tp_status parse_geometry(const float *values, int slots, tp_elphel_rig *rig, tp_error *error)
{
    const float *rolls = values + HEADER_FLOATS + 3 * slots, *principals = rolls + slots;
    const float *positions = principals + 2 * slots + 4, *radii = positions + 2 * slots;
    const float *top_rows = radii + 2;
    if (!is_side(values[WIDTH]) || !is_side(values[HEIGHT])) {
        return tp_fail(error, TP_ERR_FORMAT,
                       "expected a width and a height of %d to %d first, in either byte order",
                       TP_MIN_SIDE, TP_MAX_SIDE);
    }
    if (!(values[FOCAL] > 0 && values[PIXEL] > 0 && values[RADIUS] > 0 && radii[1] >= 0)) {
        return tp_fail(error, TP_ERR_FORMAT,
                       "focalLength, pixelSize, distortionRadius and disparityRadius are %g, %g, "
                       "%g and %g, expected lengths",
                       values[FOCAL], values[PIXEL], values[RADIUS], radii[1]);
    }
    rig->optics = (tp_elphel_optics){.width = (int)values[WIDTH],
                                     .height = (int)values[HEIGHT],
                                     .pixel_um = values[PIXEL],
                                     .radius_mm = values[RADIUS],
                                     .line_time_s = values[LINE_TIME],
                                     .is_mono = tp_elphel_is_thermal(values[PIXEL])};
    for (int i = 0; i < TP_ELPHEL_TERMS; i++) {
        rig->optics.terms[i] = values[TERMS + i];
    }
    rig->focal_mm = values[FOCAL];
    rig->disparity_radius_mm = radii[1];
    rig->count = 0;
    for (int i = 0; i < slots; i++) {
        if (!is_set(principals[2 * i]) && !is_set(principals[2 * i + 1])) {
            continue;
        }
        if (rig->count != i) {
            return tp_fail(error, TP_ERR_FORMAT, "sensor %d has a centre, but sensor %d has none",
                           i, rig->count);
        }
        rig->cameras[rig->count++] =
            (tp_elphel_camera){.position = {positions[2 * i], positions[2 * i + 1]},
                               .principal_px = {principals[2 * i], principals[2 * i + 1]},
                               .top_row = top_rows[i],
                               .calibrated_roll_rad = rolls[i] * TP_RAD_PER_DEGREE,
                               .roll_rad = rolls[i] * TP_RAD_PER_DEGREE};
    }
    return rig->count ? TP_OK : tp_fail(error, TP_ERR_FORMAT, "found no sensor with a centre");
}

tp_status tp_elphel_read_geometry(const tp_source *source, tp_elphel_rig *rig, tp_error *error)
{
    const int fixed = HEADER_FLOATS + 6, per_slot = 9;
    float *values = NULL;
    int slots = 0;
    tp_status status = load(source, fixed, per_slot, false, &values, &slots, error);
    if (status == TP_OK) {
        rig->is_big_endian = !is_side(values[WIDTH]);
        if (rig->is_big_endian) {
            tp_elphel_swap_bytes(values, fixed + per_slot * slots);
        }
        status = parse_geometry(values, slots, rig, error);
    }
    free(values);
    return tp_name_file(status, source->path, error);
}

static tp_status parse_vector(const float *values, int slots, tp_elphel_rig *rig, tp_error *error)
{
    const float *tilts = values, *azimuths = tilts + slots - 1, *rolls = azimuths + slots - 1;
    const float *zooms = rolls + slots, *rates = zooms + slots - 1;
    if (slots < rig->count) {
        return tp_fail(error, TP_ERR_FORMAT, "found %d slots, expected the geometry's %d sensors",
                       slots, rig->count);
    }
    for (int i = 0; i < slots; i++) {
        const bool has_all = i + 1 < slots;
        tp_elphel_camera *camera = &rig->cameras[i];
        camera->roll_rad = rolls[i];
        camera->tilt_rad = has_all ? tilts[i] : 0;
        camera->azimuth_rad = has_all ? azimuths[i] : 0;
        camera->zoom = has_all ? zooms[i] : 0;
        if (i >= rig->count && (is_set(rolls[i]) || (has_all && is_set(tilts[i])))) {
            return tp_fail(error, TP_ERR_FORMAT,
                           "found values for sensor %d, expected the geometry's %d sensors", i,
                           rig->count);
        }
    }
    tp_elphel_close_vector(rig);
    for (int i = 0; i < rig->count; i++) {
        const tp_elphel_camera *camera = &rig->cameras[i];
        if (!isfinite(camera->tilt_rad + camera->azimuth_rad + camera->roll_rad + camera->zoom)) {
            return tp_fail(error, TP_ERR_FORMAT, "sensor %d has NaN or infinity", i);
        }
    }
    for (int i = 0; i < TP_ELPHEL_RATES; i++) {
        rig->rates[i] = rates[i];
        if (!isfinite(rates[i])) {
            return tp_fail(error, TP_ERR_FORMAT, "a rate is NaN or infinite");
        }
    }
    return TP_OK;
}

tp_status tp_elphel_read_vector(const tp_source *source, tp_elphel_rig *rig, tp_error *error)
{
    float *values = NULL;
    int slots = 0;
    tp_status status =
        load(source, TP_ELPHEL_RATES - 3, 4, rig->is_big_endian, &values, &slots, error);
    status = status ? status : parse_vector(values, slots, rig, error);
    free(values);
    return tp_name_file(status, source->path, error);
}
