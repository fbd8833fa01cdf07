#include "tileproc/rig.h"

#include <math.h>
#include <strings.h>

/* Far above any real rig, and low enough that tile positions cannot overflow. */
enum { MAX_POSITION = 1000000 };

static const char *const sensor_names[] = {"mono", "RGB", "RGGB", "GRBG", "GBRG", "BGGR"};
enum { SENSOR_COUNT = sizeof sensor_names / sizeof *sensor_names };

int tp_sensor_colours(tp_sensor sensor)
{
    return sensor == TP_SENSOR_MONO ? 1 : 3;
}

int tp_sensor_channels(tp_sensor sensor)
{
    return sensor == TP_SENSOR_RGB ? 3 : 1;
}

const char *tp_sensor_name(tp_sensor sensor)
{
    return (unsigned)sensor < SENSOR_COUNT ? sensor_names[sensor] : "unknown";
}

bool tp_sensor_from_name(const char *name, tp_sensor *sensor)
{
    for (int i = 0; i < SENSOR_COUNT; i++) {
        if (strcasecmp(name, sensor_names[i]) == 0) {
            *sensor = (tp_sensor)i;
            return true;
        }
    }
    return false;
}

int tp_tiles_along(int side_px)
{
    return (side_px + TP_TILE_STEP - 1) / TP_TILE_STEP;
}

static bool all_finite(const float *values, size_t count)
{
    int finite = 1;
    for (size_t i = 0; i < count; i++) {
        finite &= fabsf(values[i]) < INFINITY;
    }
    return finite;
}

static tp_status check_kernels(const tp_kernels *kernels, int colours, tp_error *error)
{
    if (!kernels->spectra && !kernels->offsets) {
        return TP_OK;
    }
    if (kernels->columns < 1 || kernels->columns > TP_MAX_NODES_ALONG || kernels->rows < 1 ||
        kernels->rows > TP_MAX_NODES_ALONG) {
        return tp_fail(error, TP_ERR_ARGUMENT, "the kernel grid is %dx%d, expected 1 to %d a side",
                       kernels->columns, kernels->rows, TP_MAX_NODES_ALONG);
    }
    if (!(kernels->pitch_px >= 1 && isfinite(kernels->pitch_px))) {
        return tp_fail(error, TP_ERR_ARGUMENT, "the kernel pitch is %g px, expected 1 or more",
                       kernels->pitch_px);
    }
    const size_t count = (size_t)kernels->columns * kernels->rows * colours;
    if (kernels->spectra && !all_finite(kernels->spectra, count * TP_TILE_FLOATS)) {
        return tp_fail(error, TP_ERR_ARGUMENT, "a kernel holds NaN or infinity");
    }
    const size_t offset_floats = count * (sizeof(tp_kernel_offset) / sizeof(float));
    if (kernels->offsets && !all_finite((const float *)kernels->offsets, offset_floats)) {
        return tp_fail(error, TP_ERR_ARGUMENT, "a kernel offset is NaN or infinite");
    }
    return TP_OK;
}

static tp_status check_camera_count(const tp_rig *rig, tp_error *error)
{
    if (rig->camera_count < 1 || rig->camera_count > TP_MAX_CAMERAS) {
        return tp_fail(error, TP_ERR_ARGUMENT, "the rig has %d cameras, expected 1 to %d",
                       rig->camera_count, TP_MAX_CAMERAS);
    }
    return TP_OK;
}

tp_status tp_rig_check(const tp_rig *rig, tp_error *error)
{
    if (rig->width < TP_MIN_SIDE || rig->width > TP_MAX_SIDE || rig->height < TP_MIN_SIDE ||
        rig->height > TP_MAX_SIDE) {
        return tp_fail(error, TP_ERR_ARGUMENT, "the frame is %dx%d, expected %d to %d a side",
                       rig->width, rig->height, TP_MIN_SIDE, TP_MAX_SIDE);
    }
    if ((unsigned)rig->sensor >= SENSOR_COUNT) {
        return tp_fail(error, TP_ERR_ARGUMENT, "%d is not a tp_sensor", (int)rig->sensor);
    }
    if (check_camera_count(rig, error) != TP_OK) {
        return TP_ERR_ARGUMENT;
    }
    for (int i = 0; i < rig->camera_count; i++) {
        const tp_camera *camera = &rig->cameras[i];
        if (!(fabsf(camera->u) <= MAX_POSITION && fabsf(camera->v) <= MAX_POSITION)) {
            return tp_fail(error, TP_ERR_ARGUMENT,
                           "camera %d: the position is (%g, %g), expected numbers within +-%d", i,
                           camera->u, camera->v, MAX_POSITION);
        }
        tp_error reason;
        if (check_kernels(&camera->kernels, tp_sensor_colours(rig->sensor), &reason) != TP_OK) {
            return tp_fail(error, TP_ERR_ARGUMENT, "camera %d: %s", i, reason.message);
        }
    }
    return TP_OK;
}

tp_status tp_rig_set_reference(tp_rig *rig, int camera, tp_error *error)
{
    if (check_camera_count(rig, error) != TP_OK) {
        return TP_ERR_ARGUMENT;
    }
    if (camera < TP_REFERENCE_CENTRE || camera >= rig->camera_count) {
        return tp_fail(error, TP_ERR_ARGUMENT, "the reference is camera %d, expected 0 to %d",
                       camera, rig->camera_count - 1);
    }
    const int first = camera == TP_REFERENCE_CENTRE ? 0 : camera;
    const int count = camera == TP_REFERENCE_CENTRE ? rig->camera_count : 1;
    double u = 0, v = 0;
    for (int i = first; i < first + count; i++) {
        u += rig->cameras[i].u;
        v += rig->cameras[i].v;
    }
    for (int i = 0; i < rig->camera_count; i++) {
        rig->cameras[i].u -= (float)(u / count);
        rig->cameras[i].v -= (float)(v / count);
    }
    return TP_OK;
}
