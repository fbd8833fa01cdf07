/* From Elphel's virtual view and correction vector to lenses and poses. */
#include <string.h>

#include "io/import/elphel.h"

/* Of the disparity radius. */
static const double most_unnoted_depth = 0.01;

/* (a, b) to (c a - s b, s a + c b). */
static void turn(double angle_rad, double *a, double *b)
{
    const double c = cos(angle_rad), s = sin(angle_rad), old_a = *a;
    *a = c * old_a - s * *b;
    *b = s * old_a + c * *b;
}

/* Headings of 359 and 1 degrees lie either side of 0. */
static double heading_from(double origin_rad, const tp_elphel_sensor *sensor)
{
    return remainder(sensor->heading_rad - origin_rad, 2 * M_PI);
}

static tp_elphel_sensor mean_sensor(const tp_elphel_sensor *sensors, int count)
{
    tp_elphel_sensor mean = {.heading_rad = sensors[0].heading_rad};
    for (int i = 0; i < count; i++) {
        mean.right_mm += sensors[i].right_mm / count;
        mean.height_mm += sensors[i].height_mm / count;
        mean.forward_mm += sensors[i].forward_mm / count;
        mean.heading_rad += heading_from(sensors[0].heading_rad, &sensors[i]) / count;
        mean.elevation_rad += sensors[i].elevation_rad / count;
        mean.focal_mm += sensors[i].focal_mm / count;
    }
    return mean;
}

void tp_elphel_place_sensors(tp_import *import, const tp_elphel_sensor *sensors, tp_elphel_rig *rig)
{
    const tp_elphel_sensor mean = mean_sensor(sensors, rig->count);
    double squares = 0, depth_mm = 0;
    for (int i = 0; i < rig->count; i++) {
        const tp_elphel_sensor *sensor = &sensors[i];
        double x = sensor->right_mm - mean.right_mm, y = mean.height_mm - sensor->height_mm,
               z = sensor->forward_mm - mean.forward_mm;
        turn(mean.heading_rad, &x, &z);
        turn(mean.elevation_rad, &y, &z);
        squares += x * x + y * y;
        depth_mm = fmax(depth_mm, fabs(z));
        rig->cameras[i] = (tp_elphel_camera){
            .position = {x, y},
            .principal_px = {sensor->principal_px[0], sensor->principal_px[1]},
            .calibrated_roll_rad = sensor->roll_rad,
            .tilt_rad = sensor->elevation_rad - mean.elevation_rad,
            .azimuth_rad = heading_from(mean.heading_rad, sensor),
            .roll_rad = sensor->roll_rad,
            .zoom = sensor->focal_mm / mean.focal_mm - 1,
        };
    }
    rig->optics = sensors[0].optics;
    rig->focal_mm = mean.focal_mm;
    rig->disparity_radius_mm = sqrt(2 * squares / rig->count);
    for (int i = 0; squares > 0 && i < rig->count; i++) {
        rig->cameras[i].position[0] /= rig->disparity_radius_mm;
        rig->cameras[i].position[1] /= rig->disparity_radius_mm;
    }
    if (depth_mm > most_unnoted_depth * rig->disparity_radius_mm) {
        tp_import_note(import,
                       "the lenses are up to %.3g mm off one plane; like Elphel's software, the "
                       "rig takes them to be in it",
                       depth_mm);
    }
}

void tp_elphel_close_vector(tp_elphel_rig *rig)
{
    tp_elphel_camera *last = &rig->cameras[rig->count - 1];
    last->tilt_rad = last->azimuth_rad = last->zoom = 0;
    for (const tp_elphel_camera *camera = rig->cameras; camera < last; camera++) {
        last->tilt_rad -= camera->tilt_rad;
        last->azimuth_rad -= camera->azimuth_rad;
        last->zoom -= camera->zoom;
    }
}

/* Elphel turns a ray from the rig's frame into the sensor's by azimuth, tilt and roll. Doing so to
 * each of the rig's axes gives the rows of the reverse. */
static tp_pose pose_of(const tp_elphel_camera *camera, double baseline_m)
{
    tp_pose pose = tp_pose_identity();
    for (int axis = 0; axis < 3; axis++) {
        double *ray = pose.rotation[axis];
        turn(camera->azimuth_rad, &ray[0], &ray[2]);
        turn(-camera->tilt_rad, &ray[1], &ray[2]);
        turn(-camera->roll_rad, &ray[0], &ray[1]);
    }
    pose.position_m[0] = camera->position[0] * baseline_m;
    pose.position_m[1] = camera->position[1] * baseline_m;
    return pose;
}

static void note_motion(tp_import *import, const double rates[TP_ELPHEL_RATES])
{
    bool moves = false;
    for (int i = 0; i < TP_ELPHEL_RATES; i++) {
        moves = moves || rates[i] != 0;
    }
    if (moves) {
        tp_import_note(import,
                       "the correction vector has rates, which belong to one scene; in its "
                       "scene.json they are \"motion\": {\"velocity_m_s\": [%.7g, %.7g, %.7g], "
                       "\"turn_rad_s\": [%.7g, %.7g, %.7g]}",
                       rates[3], 0 - rates[4], rates[5], rates[0], rates[1], rates[2]);
    }
}

void tp_elphel_fold(tp_import *import, const tp_elphel_rig *rig)
{
    const tp_elphel_optics *optics = &rig->optics;
    const double px_per_mm = 1000 / optics->pixel_um;
    tp_rig *ours = &import->file->rig;
    ours->width = optics->width;
    ours->height = optics->height;
    ours->sensor = optics->is_mono ? TP_SENSOR_MONO : TP_SENSOR_GRBG;
    ours->camera_count = rig->count;
    ours->baseline_m = rig->disparity_radius_mm / 1000;
    import->file->lacks_sensor = false;
    import->scale = TP_SCALE_FINAL;
    for (int i = 0; i < rig->count; i++) {
        const tp_elphel_camera *theirs = &rig->cameras[i];
        tp_camera *camera = &ours->cameras[i];
        const double focal_px = rig->focal_mm * px_per_mm * (1 + theirs->zoom);
        camera->lens = (tp_lens){.model = TP_LENS_ELPHEL,
                                 .focal_px = {focal_px, focal_px},
                                 .principal_px = {theirs->principal_px[0], theirs->principal_px[1]},
                                 .radius_px = optics->radius_mm * px_per_mm};
        memcpy(camera->lens.distortion, optics->terms, sizeof optics->terms);
        camera->pose = pose_of(theirs, ours->baseline_m);
        camera->line_time_s = optics->line_time_s;
        camera->delay_s = -theirs->top_row * optics->line_time_s;
    }
    note_motion(import, rig->rates);
}
