/* What every calibration command does around its solver:
 *
 *     calibration_open(), calibration_input() for each file, calibration_expect(),
 *     the work, with tp_report_*() on `report`, then calibration_finish() if it succeeded,
 *     and always calibration_close().
 *
 * Nothing appears in the folder before calibration_finish() has written all of it. */
#ifndef APP_CALIBRATE_FINISH_H
#define APP_CALIBRATE_FINISH_H

#include "tileproc/calib.h"
#include "tileproc/io.h"

#define CALIBRATION_OUTPUT_HELP                                                                    \
    "  -o, --output DIR       the folder for rig.json, report.html and report.json\n"

typedef struct calibration {
    const char *output_path;
    tp_folder *folder;
    tp_report *report;            /**< For the command's own facts, tables and maps. */
    const char *const *own_names; /**< Optional: the command's own files, up to a NULL. */
} calibration;

/** Opens the output folder. Without one, NULL, it ends the program as wrong usage.
 *  @param title  Of the report, such as "Field alignment". */
tp_status calibration_open(calibration *job, const char *title, const char *output_path,
                           tp_error *error);

/** Lists a file in the report, and fails if an output would replace it. NULL is ignored. */
tp_status calibration_input(calibration *job, const char *path, tp_error *error);

/** Takes the kernel, flat and mask files of the rig that the work starts from as inputs, and
 *  fails if the new rig's could not be written. Call it after tp_rig_file_complete(). */
tp_status calibration_expect(calibration *job, const tp_rig_file *start, bool makes_kernels,
                             tp_error *error);

/** These print a line on standard error, and add it to the report. */
void calibration_note(calibration *job, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void calibration_warn(calibration *job, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/** Writes the new rig and the reports, and prints the residuals and the files' names. A command
 *  prints its own lines before.
 *  @param start   Gives the cameras' names, and the deviations of what was not solved. If its
 *                 cameras have lenses, the report shows how they changed.
 *  @param solved  Written as it is, with the kernels, flats and masks that it holds in memory. */
tp_status calibration_finish(calibration *job, const tp_rig_file *start, const tp_rig *solved,
                             const tp_outcome *outcome, tp_error *error);

/** Accepts a job that is all zeros. */
void calibration_close(calibration *job);

#endif
