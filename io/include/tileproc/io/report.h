/* A calibration's report, as a page for people and as JSON. docs/formats.md describes both. */
#ifndef TILEPROC_IO_REPORT_H
#define TILEPROC_IO_REPORT_H

#include "tileproc/calib/outcome.h"
#include "tileproc/io/rig_file.h"

enum { TP_REPORT_MAX_COLUMNS = 32 }; /**< Of numbers in a table; further ones are left out. */

/** The calls that add to a report copy what they are given, and cannot fail: if memory runs out,
 *  writing fails. All text is plain text, in any encoding. A `key` names the thing in the JSON, as
 *  "baseline_m" does. NaN is shown as unknown. A report serves one thread at a time. */
typedef struct tp_report tp_report;

/** The key of the maps that are NaN where nothing was measured. Unless they are added before
 *  tp_report_calibration(), it makes them from the residuals. */
#define TP_FIGURE_COVERAGE "coverage"

/** One picture of a camera's frame, cut into equal cells. Maps with the same key make one figure,
 *  with one scale, under the first one's title. */
typedef struct tp_field_map {
    const char *key, *title, *unit;
    int camera;
    const char *caption; /**< Optional: what tells a camera's maps apart, such as "red". */
    int columns, rows;   /**< Above 0. About 12 x 9 looks best. */
    const float *values; /**< [rows][columns], as colours; NULL for the arrows' lengths. */
    const float *arrows; /**< Optional: [rows][columns][x, y]. */
} tp_field_map;

/** @param title  Such as "Field alignment".
 *  @return TP_OK or TP_ERR_MEMORY. */
TP_API tp_status tp_report_create(const char *title, tp_report **report, tp_error *error);

/** Accepts NULL. */
TP_API void tp_report_destroy(tp_report *report);

/** `unit` may be "". */
TP_API void tp_report_number(tp_report *report, const char *key, const char *label, double value,
                             const char *unit);

TP_API void tp_report_text(tp_report *report, const char *key, const char *label, const char *text);

/** A warning tells what may have spoilt the result, and shows in the verdict. */
TP_API void tp_report_remark(tp_report *report, bool is_warning, const char *text);

/** Starts a table.
 *  @param headings  Of the rows' names, and then of each column of numbers; ends with NULL. */
TP_API void tp_report_table(tp_report *report, const char *key, const char *title,
                            const char *const *headings);

/** Adds to the last table. `values` has a number for each heading but the first. */
TP_API void tp_report_row(tp_report *report, const char *name, const double *values);

TP_API void tp_report_map(tp_report *report, const tp_field_map *map);

/** Lists a file that was read. */
TP_API void tp_report_input(tp_report *report, const char *path);

/** Adds what every calibration has, once: the cameras, the residuals and the range error.
 *  @param before  The rig that it started from, or NULL.
 *  @param after   With the cameras' names and deviations.
 *  @return TP_OK, or TP_ERR_ARGUMENT if `after` is no valid rig. */
TP_API tp_status tp_report_calibration(tp_report *report, const tp_rig *before,
                                       const tp_rig_file *after, const tp_outcome *outcome,
                                       tp_error *error);

/** These follow tp_report_calibration(), and return as tp_write_bytes(). */
TP_API tp_status tp_write_report_json(tp_folder *folder, const char *name, const tp_report *report,
                                      tp_error *error);
TP_API tp_status tp_write_report_page(tp_folder *folder, const char *name, const tp_report *report,
                                      tp_error *error);

#endif
