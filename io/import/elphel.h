/* What the readers of Elphel's calibration files share. docs/elphel.md describes the files. */
#ifndef TILEPROC_IO_IMPORT_ELPHEL_H
#define TILEPROC_IO_IMPORT_ELPHEL_H

#include <math.h>

#include "io/import/import.h"

enum { TP_ELPHEL_TERMS = 7, TP_ELPHEL_RATES = 6 };

#define TP_RAD_PER_DEGREE (M_PI / 180)

/** What all the sensors of a rig have in common. */
typedef struct tp_elphel_optics {
    int width, height;
    double pixel_um, radius_mm, terms[TP_ELPHEL_TERMS], line_time_s;
    bool is_mono;
} tp_elphel_optics;

/** A sensor as its calib-tiff has it. */
typedef struct tp_elphel_sensor {
    tp_elphel_optics optics;
    double right_mm, height_mm, forward_mm;
    double heading_rad, elevation_rad, roll_rad;
    double focal_mm, principal_px[2];
} tp_elphel_sensor;

/** A sensor against the rig's virtual view. Positive angles turn it up, right and clockwise. */
typedef struct tp_elphel_camera {
    double position[2]; /**< rXY, in disparity radii. */
    double principal_px[2], top_row;
    double calibrated_roll_rad;
    double tilt_rad, azimuth_rad, roll_rad, zoom;
} tp_elphel_camera;

typedef struct tp_elphel_rig {
    tp_elphel_optics optics;
    double focal_mm, disparity_radius_mm;
    int count;
    int channels[TP_MAX_CAMERAS]; /**< Rising. */
    tp_elphel_camera cameras[TP_MAX_CAMERAS];
    double rates[TP_ELPHEL_RATES]; /**< Tilt, azimuth, roll; right, up, forward. */
    bool is_big_endian;            /**< Of the dumps. */
} tp_elphel_rig;

/** Whether a sensor with such pixels is thermal, unless a file says otherwise. */
static inline bool tp_elphel_is_thermal(double pixel_um)
{
    return pixel_um >= 5;
}

/* elphel_geometry.c */

/** Finds the positions and the start values of the correction vector, for `rig->count` sensors. */
void tp_elphel_place_sensors(tp_import *import, const tp_elphel_sensor *sensors,
                             tp_elphel_rig *rig);

/** Gives the last sensor the tilt, azimuth and zoom that make each sum to 0. */
void tp_elphel_close_vector(tp_elphel_rig *rig);

/** Gives the imported rig its frame, sensor, lenses, poses and timing. */
void tp_elphel_fold(tp_import *import, const tp_elphel_rig *rig);

/* elphel_sensor.c and elphel_slices.c. The source's tree holds the stack's properties. */

/** A property that must be there. The default is `min`. */
int tp_elphel_integer(tp_json *tree, const char *key, int min, int max);

tp_status tp_elphel_read_sensor(tp_import *import, tp_source *source, tp_elphel_sensor *sensor);

/** Fails unless both are of one rig. */
tp_status tp_elphel_compare_sensors(tp_source *source, const tp_elphel_sensor *sensor,
                                    const tp_source *first_source, const tp_elphel_sensor *first);

tp_status tp_elphel_read_defects(tp_source *source, tp_conditioning *conditioning);

/** The mask, the flat field and, unless the camera has kernels, the residuals as offsets. */
tp_status tp_elphel_read_slices(tp_import *import, tp_source *source, tp_camera *camera);

/* elphel_settings.c */

/** Reads a corr-xml into `rig`, and thermal levels into the imported cameras.
 *  @param prefix  "main", "aux", or NULL for whichever has the rig's number of sensors. */
tp_status tp_elphel_read_settings(tp_import *import, tp_source *source, const char *prefix,
                                  tp_elphel_rig *rig, bool *has_vector);

/* elphel_dumps.c */

tp_status tp_elphel_read_geometry(const tp_source *source, tp_elphel_rig *rig, tp_error *error);
tp_status tp_elphel_read_vector(const tp_source *source, tp_elphel_rig *rig, tp_error *error);

/* elphel_kernels.c. The imported rig has its frame and sensor, and frees `kernels`. */

tp_status tp_elphel_read_clt(tp_import *import, const tp_source *source, tp_kernels *kernels);
tp_status tp_elphel_read_kernel_dumps(tp_import *import, const tp_source *spectra,
                                      const tp_source *offsets, bool is_big_endian,
                                      tp_kernels *kernels);

#endif
