#include "app/calibrate/finish.h"

#include <stdarg.h>

#include "app/cli.h"

static const char rig_name[] = "rig.json", page_name[] = "report.html", json_name[] = "report.json";

tp_status calibration_open(calibration *job, const char *title, const char *output_path,
                           tp_error *error)
{
    cli_require_output(output_path);
    *job = (calibration){.output_path = output_path};
    tp_status status = tp_report_create(title, &job->report, error);
    status = status ? status : tp_folder_open(output_path, &job->folder, error);
    status = status ? status : tp_folder_claim(job->folder, rig_name, error);
    status = status ? status : tp_folder_claim(job->folder, page_name, error);
    return status ? status : tp_folder_claim(job->folder, json_name, error);
}

tp_status calibration_input(calibration *job, const char *path, tp_error *error)
{
    if (path) {
        tp_report_input(job->report, path);
    }
    return tp_folder_protect(job->folder, path, error);
}

tp_status calibration_expect(calibration *job, const tp_rig_file *start, bool makes_kernels,
                             tp_error *error)
{
    tp_status status = TP_OK;
    for (int i = 0; status == TP_OK && i < start->rig.camera_count; i++) {
        status = calibration_input(job, start->kernel_paths[i], error);
        status = status ? status : calibration_input(job, start->flat_paths[i], error);
        status = status ? status : calibration_input(job, start->mask_paths[i], error);
    }
    return status ? status
                  : tp_claim_rig_files(job->folder, rig_name, &start->rig, makes_kernels, error);
}

__attribute__((format(printf, 3, 0))) static void remark(calibration *job, bool is_warning,
                                                         const char *format, va_list arguments)
{
    tp_error line;
    vsnprintf(line.message, sizeof line.message, format, arguments);
    (is_warning ? cli_warn : cli_note)(line.message);
    tp_report_remark(job->report, is_warning, line.message);
}

void calibration_note(calibration *job, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    remark(job, false, format, arguments);
    va_end(arguments);
}

void calibration_warn(calibration *job, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    remark(job, true, format, arguments);
    va_end(arguments);
}

static void print_files(const calibration *job, const tp_rig *rig)
{
    bool has_kernels = false, has_flats = false, has_masks = false;
    for (int i = 0; i < rig->camera_count; i++) {
        const tp_camera *camera = &rig->cameras[i];
        has_kernels |= camera->kernels.spectra || camera->kernels.offsets;
        has_flats |= camera->conditioning.flat.pixels != NULL;
        has_masks |= camera->conditioning.mask.pixels != NULL;
    }
    printf("wrote to %s: %s%s%s%s %s %s", job->output_path, rig_name,
           has_kernels ? " rig-kernels-N.tif" : "", has_flats ? " rig-flat-N.tif" : "",
           has_masks ? " rig-mask-N.tif" : "", page_name, json_name);
    for (const char *const *name = job->own_names; name && *name; name++) {
        printf(" %s", *name);
    }
    putchar('\n');
}

static void print_residuals(const tp_outcome *outcome)
{
    size_t outliers = 0;
    for (size_t i = 0; i < outcome->residual_count; i++) {
        outliers += outcome->residuals[i].is_outlier;
    }
    if (outcome->residual_count > 0) {
        printf("%zu residuals, %zu of them outliers: %.3g px RMS before, %.3g px after\n",
               outcome->residual_count, outliers, outcome->rms_before_px, outcome->rms_after_px);
    }
}

static void inherit(const double *old_values, const double *values, int count,
                    const double *old_deviations, double *deviations)
{
    for (int i = 0; i < count; i++) {
        if (deviations[i] == 0 && values[i] == old_values[i]) {
            deviations[i] = old_deviations[i];
        }
    }
}

/* A number that this fit neither solved nor changed is known as well as it was. */
static tp_deviations merge_deviations(const tp_camera *old, const tp_deviations *known,
                                      const tp_camera *camera, tp_deviations solved)
{
    const tp_lens *lens = &camera->lens;
    inherit(old->lens.focal_px, lens->focal_px, 2, known->focal_px, solved.focal_px);
    inherit(old->lens.principal_px, lens->principal_px, 2, known->principal_px,
            solved.principal_px);
    inherit(old->lens.distortion, lens->distortion, TP_LENS_TERMS, known->distortion,
            solved.distortion);
    inherit(old->pose.position_m, camera->pose.position_m, 3, known->position_m, solved.position_m);
    bool is_turned = false;
    for (int i = 0; i < 9; i++) {
        is_turned |= old->pose.rotation[i / 3][i % 3] != camera->pose.rotation[i / 3][i % 3];
    }
    for (int i = 0; !is_turned && i < 3; i++) {
        solved.rotation_rad[i] =
            solved.rotation_rad[i] > 0 ? solved.rotation_rad[i] : known->rotation_rad[i];
    }
    if (old->kernels.spectra == camera->kernels.spectra && solved.blur_px == 0) {
        solved.blur_px = known->blur_px;
    }
    for (int i = 0; old->kernels.offsets == camera->kernels.offsets && i < 2; i++) {
        solved.colour_px[i] = solved.colour_px[i] > 0 ? solved.colour_px[i] : known->colour_px[i];
    }
    return solved;
}

tp_status calibration_finish(calibration *job, const tp_rig_file *start, const tp_rig *solved,
                             const tp_outcome *outcome, tp_error *error)
{
    tp_rig_file file = {.rig = *solved};
    for (int i = 0; i < solved->camera_count; i++) {
        file.camera_names[i] = start->camera_names[i];
        file.deviations[i] = merge_deviations(&start->rig.cameras[i], &start->deviations[i],
                                              &solved->cameras[i], outcome->deviations[i]);
    }
    const tp_rig *before = tp_rig_is_calibrated(&start->rig) ? &start->rig : NULL;
    tp_status status = tp_report_calibration(job->report, before, &file, outcome, error);
    status = status ? status : tp_write_rig_with_files(job->folder, rig_name, &file, error);
    status = status ? status : tp_write_report_page(job->folder, page_name, job->report, error);
    status = status ? status : tp_write_report_json(job->folder, json_name, job->report, error);
    status = status ? status : tp_folder_commit(job->folder, error);
    if (status == TP_OK) {
        print_residuals(outcome);
        print_files(job, solved);
    }
    return status;
}

void calibration_close(calibration *job)
{
    tp_folder_close(job->folder);
    tp_report_destroy(job->report);
    *job = (calibration){0};
}
