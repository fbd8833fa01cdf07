/* What every calibration's report holds: the fit, its residuals across the field, and the range
 * error that follows. */
#include <math.h>
#include <stdio.h>

#include "io/c_locale.h"
#include "io/report/tree.h"

enum { CELLS_ALONG = 12, MAX_CELLS = CELLS_ALONG * CELLS_ALONG, BEFORE = 0, AFTER = 1 };
enum { MOST_DISTANCES = 10 };

typedef struct pool {
    double count, sums[2][2], squares[2]; /* [BEFORE, AFTER] */
} pool;

typedef struct field {
    int columns, rows;
    pool cells[MAX_CELLS], all;
    double outliers;
} field;

static void add_to_pool(pool *pooled, const tp_residual *residual)
{
    pooled->count++;
    for (int when = BEFORE; when <= AFTER; when++) {
        const float *miss_px = when == BEFORE ? residual->before_px : residual->after_px;
        for (int axis = 0; axis < 2; axis++) {
            pooled->sums[when][axis] += miss_px[axis];
            pooled->squares[when] += (double)miss_px[axis] * miss_px[axis];
        }
    }
}

static double rms_px(const pool *pooled, int when)
{
    return pooled->count > 0 ? sqrt(pooled->squares[when] / pooled->count) : NAN;
}

static int cell_of(double at_px, int side_px, int cells)
{
    return (int)fmin(fmax(at_px * cells / side_px, 0), cells - 1);
}

static void bin_residuals(const tp_rig *rig, int camera, const tp_outcome *outcome, field *binned)
{
    int width, height;
    tp_camera_frame(rig, camera, &width, &height);
    const double cell_px = fmax(width, height) / CELLS_ALONG;
    *binned = (field){.columns = (int)fmax(1, round(width / cell_px)),
                      .rows = (int)fmax(1, round(height / cell_px))};
    for (size_t i = 0; i < outcome->residual_count; i++) {
        const tp_residual *residual = &outcome->residuals[i];
        if (residual->camera != camera) {
            continue;
        }
        if (residual->is_outlier) {
            binned->outliers++;
            continue;
        }
        const int column = cell_of(residual->at_px[0], width, binned->columns);
        const int row = cell_of(residual->at_px[1], height, binned->rows);
        add_to_pool(&binned->cells[row * binned->columns + column], residual);
        add_to_pool(&binned->all, residual);
    }
}

static void add_residual_map(tp_report *report, int camera, const field *binned, int when)
{
    float values[MAX_CELLS], arrows[MAX_CELLS][2];
    for (int i = 0; i < binned->columns * binned->rows; i++) {
        const pool *cell = &binned->cells[i];
        values[i] = (float)rms_px(cell, when);
        for (int axis = 0; axis < 2; axis++) {
            arrows[i][axis] = cell->count > 0 ? (float)(cell->sums[when][axis] / cell->count) : NAN;
        }
    }
    const tp_field_map map = {.key = when == BEFORE ? TP_FIGURE_BEFORE : TP_FIGURE_AFTER,
                              .title = when == BEFORE ? "Before" : "After",
                              .unit = "px",
                              .camera = camera,
                              .columns = binned->columns,
                              .rows = binned->rows,
                              .values = values,
                              .arrows = arrows[0]};
    tp_report_map(report, &map);
}

static void add_coverage_map(tp_report *report, int camera, const field *binned)
{
    const int cell_count = binned->columns * binned->rows;
    float counts[MAX_CELLS];
    for (int i = 0; i < cell_count; i++) {
        counts[i] = binned->cells[i].count > 0 ? (float)binned->cells[i].count : NAN;
    }
    const tp_field_map map = {.key = TP_FIGURE_COVERAGE,
                              .title = "Measurements in each cell",
                              .unit = "",
                              .camera = camera,
                              .columns = binned->columns,
                              .rows = binned->rows,
                              .values = counts};
    tp_report_map(report, &map);
}

static const cJSON *coverage_figure(const tp_report *report)
{
    return tp_member(tp_member(report->root, "figures"), TP_FIGURE_COVERAGE);
}

/* The share of a camera's cells that are covered; NaN if it has no map. */
static double coverage_of(const tp_report *report, int camera)
{
    double covered = 0, cells = 0;
    const cJSON *maps = tp_member(coverage_figure(report), "maps");
    for (const cJSON *map = maps ? maps->child : NULL; map; map = map->next) {
        const bool is_own = cJSON_GetNumberValue(tp_member(map, "camera")) == camera;
        const cJSON *values = is_own ? tp_member(map, "values") : NULL;
        for (const cJSON *cell = values ? values->child : NULL; cell; cell = cell->next) {
            covered += !isnan(cJSON_GetNumberValue(cell));
            cells++;
        }
    }
    return cells > 0 ? covered / cells : NAN;
}

/* A camera without any residual, as the one that the others are measured against, has no maps. */
static void add_residuals(tp_report *report, cJSON *fit, const tp_rig *rig,
                          const tp_outcome *outcome)
{
    static const char *const headings[] = {"Camera",    "Residuals",   "Outliers", "Before, px",
                                           "After, px", "Coverage, %", NULL};
    tp_report_table(report, TP_TABLE_CAMERAS, "Each camera", headings);
    const bool has_coverage = coverage_figure(report) != NULL;
    double outliers = 0;
    for (int i = 0; i < rig->camera_count; i++) {
        field binned;
        bin_residuals(rig, i, outcome, &binned);
        const double count = binned.all.count + binned.outliers;
        if (count > 0) {
            add_residual_map(report, i, &binned, BEFORE);
            add_residual_map(report, i, &binned, AFTER);
            if (!has_coverage) {
                add_coverage_map(report, i, &binned);
            }
        }
        char name[16];
        snprintf(name, sizeof name, "%d", i);
        tp_report_row(report, name,
                      (const double[]){count, binned.outliers, rms_px(&binned.all, BEFORE),
                                       rms_px(&binned.all, AFTER),
                                       round(100 * coverage_of(report, i))});
        outliers += binned.outliers;
    }
    tp_report_add_number(report, fit, "outliers", outliers);
    tp_report_add_number(report, fit, "rms_before_px", outcome->rms_before_px);
    tp_report_add_number(report, fit, "rms_after_px", outcome->rms_after_px);
}

/* Z = f B / d, so an error in d of e is one in Z of Z^2 e / (f B). The distances go 1, 3, 10...
 * from 3 baselines to about where the disparity is half a pixel. */
static void add_range_error(tp_report *report, const tp_view *view, const tp_outcome *outcome)
{
    static const char *const headings[] = {"Distance, m",     "Disparity, px", "Noise, mm",
                                           "Calibration, mm", "0.1 px, mm",    NULL};
    const double product = view->lens.focal_px[0] * view->baseline_m;
    tp_report_table(report, TP_TABLE_RANGE, "Range error", headings);
    const int first = (int)ceil(2 * log10(3 * view->baseline_m));
    for (int step = first; step < first + MOST_DISTANCES; step++) {
        const double distance_m = (step % 2 ? 3 : 1) * pow(10, floor(step / 2.0));
        const double mm_a_px = 1e3 * distance_m * distance_m / product;
        if (product / distance_m < 0.5 && step > first + 1) {
            break;
        }
        char name[32];
        snprintf(name, sizeof name, "%g", distance_m);
        tp_report_row(report, name,
                      (const double[]){product / distance_m - view->disparity_offset_px,
                                       mm_a_px * outcome->disparity_noise_px,
                                       mm_a_px * outcome->disparity_bias_px, mm_a_px * 0.1});
    }
}

tp_status tp_report_calibration(tp_report *report, const tp_rig *before, const tp_rig_file *after,
                                const tp_outcome *outcome, tp_error *error)
{
    const tp_rig *rig = &after->rig;
    tp_view view;
    const tp_status status = tp_rig_view(rig, &view, error);
    if (status != TP_OK) {
        return status;
    }
    cJSON *fit = tp_report_add(report, report->root, "fit", cJSON_CreateObject());
    tp_report_add_number(report, fit, "iterations", outcome->iterations);
    tp_report_add_number(report, fit, "residuals", (double)outcome->residual_count);
    if (outcome->residual_count > 0) {
        add_residuals(report, fit, rig, outcome);
    }
    double least_coverage = NAN;
    for (int i = 0; i < rig->camera_count; i++) {
        least_coverage = fmin(least_coverage, coverage_of(report, i));
    }
    tp_report_add_number(report, fit, "least_coverage", least_coverage);
    tp_report_add_number(report, fit, "disparity_noise_px", outcome->disparity_noise_px);
    tp_report_add_number(report, fit, "disparity_bias_px", outcome->disparity_bias_px);
    if (tp_rig_is_calibrated(rig) && rig->camera_count > 1) {
        tp_report_add_number(report, fit, "focal_px", view.lens.focal_px[0]);
        tp_report_add_number(report, fit, "baseline_m", view.baseline_m);
        const locale_t previous = tp_enter_c_locale();
        add_range_error(report, &view, outcome);
        tp_leave_c_locale(previous);
    }
    tp_report_cameras(report, before, after);
    return TP_OK;
}
