/* What follows every reader: the scale, the frame size, the sensor and the checks. */
#include <math.h>

#include "io/import/import.h"

/* Between these a baseline makes sense in metres, and in no smaller unit. */
static const double least_plain_baseline = 0.005, most_plain_baseline = 1.5;
/* Past this, a file whose format asks for metres was written in something else. */
static const double most_baseline_m = 10;

static const char scale_options[] = "give --unit (m, cm, mm, in, or the unit's length in metres, "
                                    "such as a chessboard square's) or --baseline";

static double first_baseline(const tp_rig *rig)
{
    const double *a = rig->cameras[0].pose.position_m, *b = rig->cameras[1].pose.position_m;
    return hypot(hypot(a[0] - b[0], a[1] - b[1]), a[2] - b[2]);
}

static tp_status check_untold_scale(tp_import *import, double baseline)
{
    if (import->scale == TP_SCALE_ARBITRARY) {
        tp_import_note(import,
                       "the scale is arbitrary, so depth is not in metres: the first two cameras "
                       "are %.6g units apart; give their distance with --baseline",
                       baseline);
    } else if (import->scale == TP_SCALE_UNSTATED) {
        if (baseline < least_plain_baseline || baseline > most_plain_baseline) {
            return tp_import_fail(import, "the baseline is %.6g, in a unit that is not stated; %s",
                                  baseline, scale_options);
        }
        tp_import_note(import,
                       "no unit is stated, so the baseline of %.6g is taken as metres; if it is "
                       "not, give --unit or --baseline",
                       baseline);
    } else if (import->scale == TP_SCALE_METRES && baseline > most_baseline_m) {
        return tp_import_fail(import, "the baseline is %.6g, too long for metres; %s", baseline,
                              scale_options);
    }
    return TP_OK;
}

static tp_status apply_scale(tp_import *import)
{
    const tp_import_options *options = import->options;
    tp_rig *rig = &import->file->rig;
    const bool has_baseline = rig->camera_count > 1 && tp_rig_is_calibrated(rig);
    const double baseline = has_baseline ? first_baseline(rig) : 0;
    if (has_baseline && !(baseline > 0)) {
        return tp_import_fail(import,
                              "the first two cameras are in one place, expected a baseline");
    }
    if (options->baseline_m > 0 && !has_baseline) {
        return tp_import_fail(import, "--baseline needs two cameras with lenses");
    }
    const double factor =
        options->baseline_m > 0 ? options->baseline_m / baseline : options->unit_m;
    if (factor == 0) {
        return has_baseline ? check_untold_scale(import, baseline) : TP_OK;
    }
    rig->baseline_m *= factor;
    for (int i = 0; i < rig->camera_count; i++) {
        for (int axis = 0; axis < 3; axis++) {
            rig->cameras[i].pose.position_m[axis] *= factor;
        }
    }
    return TP_OK;
}

static tp_status apply_size(tp_import *import)
{
    static const tp_import_options no_size;
    const tp_import_options *options = import->options->has_images ? &no_size : import->options;
    tp_rig *rig = &import->file->rig;
    for (int i = 0; i < rig->camera_count; i++) {
        tp_camera *camera = &rig->cameras[i];
        if (!camera->width) {
            camera->width = rig->width ? rig->width : options->width;
            camera->height = rig->width ? rig->height : options->height;
        }
    }
    const tp_camera *first = &rig->cameras[0];
    if (options->width && (first->width != options->width || first->height != options->height)) {
        tp_import_fail(import, "the calibration is for images of %dx%d, but these are %dx%d",
                       first->width, first->height, options->width, options->height);
        return TP_ERR_ARGUMENT;
    }
    if (!import->has_reference) {
        rig->reference = rig->camera_count <= 2 ? 0 : TP_REFERENCE_CENTRE;
    }
    if (!import->has_reference || !rig->width) {
        rig->width = first->width;
        rig->height = first->height;
    }
    for (int i = 0; i < rig->camera_count; i++) {
        tp_camera *camera = &rig->cameras[i];
        if (camera->width == rig->width && camera->height == rig->height) {
            camera->width = camera->height = 0;
        }
    }
    if (!rig->width && !import->options->has_images) {
        tp_import_note(import,
                       "no frame size is stated, so it is left to the images, which must be "
                       "of the size that was calibrated; --size gives it");
    }
    return TP_OK;
}

static tp_status apply_sensor(tp_import *import)
{
    const tp_import_options *options = import->options;
    tp_rig_file *file = import->file;
    if (options->has_sensor && !file->lacks_sensor &&
        tp_sensor_colours(options->sensor) != tp_sensor_colours(file->rig.sensor)) {
        return tp_import_fail(import, "the sensor is %s, but --sensor is %s",
                              tp_sensor_name(file->rig.sensor), tp_sensor_name(options->sensor));
    }
    if (options->has_sensor) {
        file->rig.sensor = options->sensor;
        file->lacks_sensor = false;
    }
    if (file->lacks_sensor && !options->has_images) {
        tp_import_note(import, "no sensor is stated, so it is left to the images; raw Bayer frames "
                               "that do not name their pattern need --sensor");
    }
    return TP_OK;
}

static tp_status check_rig(tp_import *import)
{
    /* A frame that is not known holds at least the smallest one. */
    tp_rig rig = import->file->rig;
    if (!rig.width) {
        rig.width = rig.height = TP_MIN_SIDE;
        for (int i = 0; i < rig.camera_count; i++) {
            rig.cameras[i].conditioning.defect_count = 0; /* They wait for the real frame. */
        }
    }
    tp_view view;
    tp_error reason;
    return tp_rig_view(&rig, &view, &reason) == TP_OK
               ? TP_OK
               : tp_import_fail(import, "%s", reason.message);
}

static tp_status check_lens_option(tp_import *import)
{
    const tp_lens_model told = import->options->lens;
    const tp_lens_model found = import->file->rig.cameras[0].lens.model;
    return told == TP_LENS_NONE || told == found || import->is_rectified
               ? TP_OK
               : tp_import_fail(import, "the lens is stated to be %s, but --lens is %s",
                                tp_lens_model_name(found), tp_lens_model_name(told));
}

/* Users give a pair's images left first, by habit. */
static void note_right_first(tp_import *import)
{
    const tp_rig *rig = &import->file->rig;
    const tp_pose first_from_rig = tp_pose_inverse(&rig->cameras[0].pose);
    double second[3];
    tp_pose_apply(&first_from_rig, rig->cameras[1].pose.position_m, second);
    if (rig->camera_count == 2 && !import->options->camera_count &&
        import->scale != TP_SCALE_FINAL && -second[0] > fabs(second[1])) {
        tp_import_note(import, "the first camera is the right one, so give its image first");
    }
}

tp_status tp_import_finish(tp_import *import)
{
    if (import->options->rectified && !import->is_rectified) {
        return tp_import_fail(import, "found no rectification, which --rectified needs");
    }
    note_right_first(import);
    tp_status status = check_lens_option(import);
    status = status ? status : apply_scale(import);
    status = status ? status : apply_size(import);
    status = status ? status : apply_sensor(import);
    return status ? status : check_rig(import);
}
