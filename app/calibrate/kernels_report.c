#include "app/calibrate/kernels_report.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { COLUMNS = TP_KERNEL_MAP_COLUMNS, ROWS = TP_KERNEL_MAP_ROWS, CELLS = COLUMNS * ROWS };
enum { COVERAGE, MEASUREMENTS, RED, BLUE, CENTRE_BEFORE, CENTRE_AFTER };
enum { CORNER_BEFORE = CENTRE_AFTER + 1, CORNER_AFTER, NOISE_GAIN, FIGURES };

static const char *const headings[FIGURES + 2] = {"Camera",
                                                  "Covered, %",
                                                  "Measurements",
                                                  "Most red shift, px",
                                                  "Most blue shift, px",
                                                  "Centre MTF50 before",
                                                  "Centre MTF50 after",
                                                  "Corner MTF50 before",
                                                  "Corner MTF50 after",
                                                  "Most noise gain"};
static const char *const colour_names[3] = {"red", "green", "blue"};

static const double least_coverage = 0.75;

static const tp_kernel_cell *cell_of(const tp_kernel_map *map, int index)
{
    return &map->cells[index / COLUMNS][index % COLUMNS];
}

static float mean_mtf50(const tp_kernel_cell *cell, int colour, bool is_after)
{
    const float *both = is_after ? cell->mtf50_after[colour] : cell->mtf50_before[colour];
    return (both[0] + both[1]) / 2;
}

/* Over the four cells that lie so far in from the corners. */
static double ring_mtf50(const tp_kernel_map *map, int colour, bool is_after, int x, int y)
{
    double sum = 0;
    for (int i = 0; i < 4; i++) {
        sum += mean_mtf50(&map->cells[i / 2 ? y : ROWS - 1 - y][i % 2 ? x : COLUMNS - 1 - x],
                          colour, is_after);
    }
    return sum / 4;
}

static void find_figures(const tp_kernel_map *map, int colours, double figures[FIGURES])
{
    figures[COVERAGE] = 100 * map->coverage;
    figures[MEASUREMENTS] = (double)map->measurements;
    figures[NOISE_GAIN] = map->noise_gain;
    for (int k = 0; k < 2; k++) {
        figures[RED + k] = NAN;
        for (int i = 0; colours > 1 && i < CELLS; i++) {
            const float *shift_px = cell_of(map, i)->colour_px[2 * k];
            figures[RED + k] = fmax(figures[RED + k], hypotf(shift_px[0], shift_px[1]));
        }
        figures[CENTRE_BEFORE + k] = ring_mtf50(map, colours / 2, k, COLUMNS / 2, ROWS / 2);
        figures[CORNER_BEFORE + k] = ring_mtf50(map, colours / 2, k, 0, 0);
    }
}

static void print_figures(int camera, const double figures[FIGURES])
{
    printf("camera %d: %.0f%% covered", camera, figures[COVERAGE]);
    if (!isnan(figures[RED])) {
        printf("; red up to %.2f px from green, blue %.2f px", figures[RED], figures[BLUE]);
    }
    if (!isnan(figures[NOISE_GAIN])) {
        printf("; corner MTF50 %.3f to %.3f, noise gain up to %.2f", figures[CORNER_BEFORE],
               figures[CORNER_AFTER], figures[NOISE_GAIN]);
    }
    putchar('\n');
}

static void add_map(tp_report *report, tp_field_map map)
{
    map.columns = COLUMNS;
    map.rows = ROWS;
    tp_report_map(report, &map);
}

static void add_colour_maps(tp_report *report, int camera, const tp_kernel_map *map)
{
    for (int colour = 0; colour < 3; colour += 2) {
        float arrows[CELLS][2];
        for (int i = 0; i < CELLS; i++) {
            memcpy(arrows[i], cell_of(map, i)->colour_px[colour], sizeof arrows[i]);
        }
        add_map(report, (tp_field_map){"lateral_colour", "Lateral colour that the kernels remove",
                                       "px", camera, colour_names[colour], .arrows = arrows[0]});
    }
}

static void add_blur_maps(tp_report *report, int camera, int colours, const tp_kernel_map *map)
{
    float values[CELLS];
    for (int k = 0; k < 2 * colours; k++) {
        char caption[32];
        snprintf(caption, sizeof caption, "%s%s%s", colours > 1 ? colour_names[k / 2] : "",
                 colours > 1 ? ", " : "", k % 2 ? "after" : "before");
        for (int i = 0; i < CELLS; i++) {
            values[i] = mean_mtf50(cell_of(map, i), k / 2, k % 2);
        }
        add_map(report, (tp_field_map){"mtf50", "Sharpness (MTF50)", "cycles/px", camera, caption,
                                       .values = values});
    }
    for (int i = 0; i < CELLS; i++) {
        values[i] = 0;
        for (int colour = 0; colour < colours; colour++) {
            values[i] = fmaxf(values[i], cell_of(map, i)->noise_gain[colour]);
        }
    }
    add_map(report, (tp_field_map){"noise_gain", "Noise gain", "", camera, .values = values});
}

static void add_coverage(calibration *job, const char *source, int camera, const tp_kernel_map *map)
{
    float values[CELLS];
    for (int i = 0; i < CELLS; i++) {
        values[i] = cell_of(map, i)->is_covered ? 1 : NAN;
    }
    add_map(job->report, (tp_field_map){TP_FIGURE_COVERAGE, "Cells that hold a measurement", "",
                                        camera, .values = values});
    if (map->coverage < least_coverage) {
        calibration_warn(job,
                         "camera %d: the %s cover %.0f%% of the frame, and the kernels of the rest "
                         "are extrapolated",
                         camera, source, 100 * map->coverage);
    }
    if (map->is_gamma_coded) {
        calibration_note(job, "camera %d: the images are gamma-coded, which was allowed for",
                         camera);
    }
}

void kernels_report(calibration *job, const char *source, const tp_rig_file *start,
                    const tp_kernel_result *result)
{
    const int cameras = start->rig.camera_count, colours = tp_sensor_colours(start->rig.sensor);
    const bool has_blur = !isnan(result->target_mtf50);
    tp_report_text(job->report, "source", "Made from", source);
    if (has_blur) {
        tp_report_number(job->report, "target_mtf50", "MTF50 that the kernels aim for",
                         result->target_mtf50, "cycles/px");
    }
    tp_report_table(job->report, "kernels", "Kernels", headings);
    for (int i = 0; i < cameras; i++) {
        double figures[FIGURES];
        char number[16];
        snprintf(number, sizeof number, "%d", i);
        find_figures(&result->maps[i], colours, figures);
        tp_report_row(job->report, start->camera_names[i] ? start->camera_names[i] : number,
                      figures);
        print_figures(i, figures);
    }
    for (int i = 0; i < cameras; i++) {
        if (colours > 1) {
            add_colour_maps(job->report, i, &result->maps[i]);
        }
        if (has_blur) {
            add_blur_maps(job->report, i, colours, &result->maps[i]);
        }
        add_coverage(job, source, i, &result->maps[i]);
    }
}
