#include "tileproc/rig.h"

#include <strings.h>

#include "tileproc/rig/check.h"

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

bool tp_rig_is_calibrated(const tp_rig *rig)
{
    return rig->cameras[0].lens.model != TP_LENS_NONE;
}

void tp_camera_frame(const tp_rig *rig, int camera, int *width, int *height)
{
    const tp_camera *own = &rig->cameras[camera];
    const bool has_own = own->width != 0 || own->height != 0;
    *width = has_own ? own->width : rig->width;
    *height = has_own ? own->height : rig->height;
}

static void take_frame(tp_rig *rig, int reference)
{
    int width, height;
    tp_camera_frame(rig, reference == TP_REFERENCE_CENTRE ? 0 : reference, &width, &height);
    for (int i = 0; (width != rig->width || height != rig->height) && i < rig->camera_count; i++) {
        int own_width, own_height;
        tp_camera_frame(rig, i, &own_width, &own_height);
        rig->cameras[i].width = own_width;
        rig->cameras[i].height = own_height;
    }
    rig->width = width;
    rig->height = height;
}

tp_status tp_rig_set_reference(tp_rig *rig, int camera, tp_error *error)
{
    if (tp_check_reference(rig, camera, error) != TP_OK) {
        return TP_ERR_ARGUMENT;
    }
    if (tp_rig_is_calibrated(rig)) {
        rig->reference = camera;
        take_frame(rig, camera);
        return TP_OK;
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
