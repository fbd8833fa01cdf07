/* report.html: its sections, in order. */
#include <math.h>
#include <string.h>

#include "io/c_locale.h"
#include "io/input.h"
#include "io/output.h"
#include "io/report/html.h"

enum { OPEN_ROWS = 20, VALUE_DIGITS = 6 };

static void put_list(FILE *page, const cJSON *lines)
{
    fputs(lines->child ? "<ul>\n" : "", page);
    for (const cJSON *line = lines->child; line; line = line->next) {
        fputs("<li><bdi>", page);
        tp_html_text(page, line);
        fputs("</bdi></li>\n", page);
    }
    fputs(lines->child ? "</ul>\n" : "", page);
}

static void put_head(FILE *page, const cJSON *root)
{
    fputs("<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
          "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
          "<meta http-equiv=\"Content-Security-Policy\" "
          "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n<title>",
          page);
    tp_html_text(page, tp_member(root, "title"));
    fputs("</title>\n<style>\n", page);
    for (const char *const *rule = tp_page_style; *rule; rule++) {
        fprintf(page, "%s\n", *rule);
    }
    const int count = cJSON_GetArraySize(tp_member(root, "cameras"));
    fprintf(page, "</style></head><body>\n<header><p>tileproc %s · %d camera%s</p><h1>",
            tp_version(), count, count == 1 ? "" : "s");
    tp_html_text(page, tp_member(root, "title"));
    fputs("</h1></header>\n", page);
}

static void put_verdict(FILE *page, const cJSON *root)
{
    const cJSON *fit = tp_member(root, "fit"), *warnings = tp_member(root, "warnings");
    const int count = cJSON_GetArraySize(warnings);
    fprintf(page, "<div class=\"verdict%s\"><p><strong>The new rig is ready",
            count ? " warned" : "");
    if (count > 0) {
        fprintf(page, count == 1 ? ", with a warning" : ", with %d warnings", count);
    }
    fputs(".</strong>", page);
    const double before = tp_number_of(fit, "rms_before_px");
    const double after = tp_number_of(fit, "rms_after_px");
    if (!isnan(before + after)) {
        fprintf(page, " The residuals %s from ", after < before ? "fell" : "went");
        tp_html_figure(page, before);
        fputs(" to ", page);
        tp_html_figure(page, after);
        fputs(" px RMS.", page);
    }
    fputs("</p>\n", page);
    put_list(page, warnings);
    fputs("</div>\n", page);
}

/* Nothing for NaN. */
static void put_tile(FILE *page, const char *title, double value, const char *unit,
                     const char *meaning)
{
    if (!isnan(value)) {
        fprintf(page, "<div><dt>%s</dt><dd>", title);
        tp_html_figure(page, value);
        fprintf(page, "%s<small>%s</small></dd></div>\n", unit, meaning);
    }
}

static void put_headlines(FILE *page, const cJSON *root)
{
    const cJSON *fit = tp_member(root, "fit");
    const double count = tp_number_of(fit, "residuals");
    char outliers[64];
    snprintf(outliers, sizeof outliers, "%.0f left out as outliers", tp_number_of(fit, "outliers"));
    fputs("<dl class=\"tiles\">\n", page);
    put_tile(page, "Residual", tp_number_of(fit, "rms_after_px"), " px", "RMS, after the fit");
    put_tile(page, "Disparity error", tp_number_of(fit, "disparity_bias_px"), " px",
             "that the fit leaves open");
    put_tile(page, "Coverage", round(100 * tp_number_of(fit, "least_coverage")), "%",
             "of the least covered frame");
    put_tile(page, "Measurements", count > 0 ? count : NAN, "", outliers);
    fputs("</dl>\n<dl class=\"facts\">\n", page);
    for (const cJSON *fact = tp_member(root, "facts")->child; fact; fact = fact->next) {
        const cJSON *value = tp_member(fact, "value");
        const double number = cJSON_GetNumberValue(value);
        fputs("<div><dt>", page);
        tp_html_text(page, tp_member(fact, "title"));
        fputs(cJSON_IsString(value) ? "</dt><dd><bdi>" : "</dt><dd class=\"number\"><bdi>", page);
        if (cJSON_IsString(value)) {
            tp_html_text(page, value);
        } else {
            tp_html_number(page, number, number == round(number) ? 0 : fmax(fabs(number), 1e-3),
                           fabs(number) < 1 ? 3 : 4);
            fputc(' ', page);
            tp_html_text(page, tp_member(fact, "unit"));
        }
        fputs("</bdi></dd></div>\n", page);
    }
    fputs("</dl>\n", page);
    put_list(page, tp_member(root, "notes"));
}

static void put_residuals(FILE *page, const cJSON *root)
{
    const cJSON *figures = tp_member(root, "figures");
    if (!tp_member(figures, TP_FIGURE_AFTER)) {
        return;
    }
    fputs("<section id=\"residuals\"><h2>Residuals across the field</h2>\n"
          "<p>A residual is where a camera saw something, less where the rig puts it. A cell's "
          "shade is their RMS, and its tail their mean. After a good fit the tails are short and "
          "form no pattern. The two scales differ.</p>\n",
          page);
    const cJSON *after = tp_member(figures, TP_FIGURE_AFTER);
    const bool are_few = cJSON_GetArraySize(tp_member(after, "maps")) <= 2;
    fputs(are_few ? "<div class=\"beside\">\n" : "<div>\n", page);
    tp_html_maps(page, root, tp_member(figures, TP_FIGURE_BEFORE));
    tp_html_maps(page, root, after);
    fputs("</div>\n<h3>Each camera</h3>\n", page);
    tp_html_table(page, tp_member(tp_member(root, "tables"), TP_TABLE_CAMERAS));
    fputs("</section>\n", page);
}

static void put_coverage(FILE *page, const cJSON *root)
{
    const cJSON *figure = tp_member(tp_member(root, "figures"), TP_FIGURE_COVERAGE);
    if (!figure) {
        return;
    }
    fputs("<section id=\"coverage\"><h2>Coverage</h2>\n"
          "<p>Where nothing was measured, the calibration is extrapolated.</p>\n",
          page);
    tp_html_maps(page, root, figure);
    fputs("</section>\n", page);
}

static void put_range_error(FILE *page, const cJSON *root)
{
    const cJSON *fit = tp_member(root, "fit");
    const cJSON *table = tp_member(tp_member(root, "tables"), TP_TABLE_RANGE);
    fputs("<section id=\"range\"><h2>Range error against distance</h2>\n<p>", page);
    if (!table) {
        fputs("This rig measures no range: that takes two cameras with lenses and poses.</p>"
              "</section>\n",
              page);
        return;
    }
    fprintf(page,
            "An error of e pixels in disparity is one of Z² e / (f B) in the distance Z, with "
            "f&nbsp;=&nbsp;%.1f&nbsp;px and B&nbsp;=&nbsp;%.5g&nbsp;m. ",
            tp_number_of(fit, "focal_px"), tp_number_of(fit, "baseline_m"));
    const double noise_px = tp_number_of(fit, "disparity_noise_px");
    const double bias_px = tp_number_of(fit, "disparity_bias_px");
    if (!isnan(noise_px)) {
        fprintf(page, "The noise of one measurement, %.2g px, averages out. ", noise_px);
    }
    if (!isnan(bias_px)) {
        fprintf(page, "The calibration's own uncertainty, %.2g px, is in every measurement.",
                bias_px);
    } else {
        fputs("This fit does not tell what the calibration's own uncertainty adds.", page);
    }
    fputs("</p>\n<div class=\"beside\">\n", page);
    tp_html_chart(page, table, 1, "Range error, mm");
    tp_html_table(page, table);
    fputs("</div></section>\n", page);
}

/* A value and its change are given to the second digit of the deviation. */
static void put_parameter(FILE *page, const cJSON *entry, bool has_changes)
{
    const double value = tp_number_of(entry, "value"), change = tp_number_of(entry, "change");
    const double deviation = tp_number_of(entry, "deviation");
    const double scale = deviation > 0 ? deviation
                         : value == 0  ? 0
                                       : fmax(fabs(value), 1) * pow(10, 2 - VALUE_DIGITS);
    fputs("<tr><th>", page);
    tp_html_text(page, tp_member(entry, "title"));
    fputs(*tp_member(entry, "unit")->valuestring ? ", " : "", page);
    tp_html_text(page, tp_member(entry, "unit"));
    fputs("</th><td>", page);
    tp_html_number(page, value, scale, 2);
    fputs(deviation > 0 ? "</td><td>± " : "</td><td>", page);
    tp_html_number(page, deviation, deviation, 2);
    if (has_changes) {
        fputs(change > 0 ? "</td><td>+" : "</td><td>", page);
        tp_html_number(page, change, change == 0 ? 0 : scale > 0 ? scale : change, 2);
    }
    fputs("</td></tr>\n", page);
}

static void put_camera(FILE *page, const cJSON *root, const cJSON *camera, int index)
{
    const cJSON *parameters = tp_member(camera, "parameters"), *model = tp_member(camera, "model");
    bool has_changes = false;
    for (const cJSON *entry = parameters->child; entry; entry = entry->next) {
        has_changes |= fabs(tp_number_of(entry, "change")) > 0;
    }
    fputs("<div><h3>", page);
    tp_html_camera(page, root, index);
    fprintf(page, "</h3><small>%.0f × %.0f, %s", tp_number_of(camera, "width"),
            tp_number_of(camera, "height"), cJSON_IsString(model) ? "" : "rectified");
    tp_html_text(page, model);
    fputs("</small>\n", page);
    if (parameters->child) {
        fprintf(page,
                "<div class=\"scroll\"><table><thead><tr><th>Parameter</th><th>Value</th>"
                "<th>Deviation</th>%s</tr></thead><tbody>\n",
                has_changes ? "<th>Change</th>" : "");
        for (const cJSON *entry = parameters->child; entry; entry = entry->next) {
            put_parameter(page, entry, has_changes);
        }
        fputs("</tbody></table></div>", page);
    }
    fputs("</div>\n", page);
}

static void put_cameras(FILE *page, const cJSON *root)
{
    fputs("<section id=\"cameras\"><h2>Cameras</h2>\n"
          "<p>A deviation is one standard deviation; a dash marks what no fit has solved. Tilt, "
          "azimuth and roll are turns about X, Y and Z.</p>\n<div class=\"cards\">\n",
          page);
    int index = 0;
    for (const cJSON *camera = tp_member(root, "cameras")->child; camera; camera = camera->next) {
        put_camera(page, root, camera, index++);
    }
    fputs("</div></section>\n", page);
}

static bool is_standard(const cJSON *entry)
{
    static const char *const keys[] = {TP_FIGURE_BEFORE, TP_FIGURE_AFTER, TP_FIGURE_COVERAGE,
                                       TP_TABLE_CAMERAS, TP_TABLE_RANGE};
    bool found = false;
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++) {
        found |= strcmp(entry->string, keys[i]) == 0;
    }
    return found;
}

/* The command's own figures and tables. */
static void put_details(FILE *page, const cJSON *root)
{
    const char *opening = "<section id=\"details\"><h2>Details of this calibration</h2>\n";
    for (const cJSON *figure = tp_member(root, "figures")->child; figure; figure = figure->next) {
        if (!is_standard(figure)) {
            fputs(opening, page);
            opening = "";
            tp_html_maps(page, root, figure);
        }
    }
    for (const cJSON *table = tp_member(root, "tables")->child; table; table = table->next) {
        if (!is_standard(table)) {
            fprintf(page, "%s<details class=\"long\"%s><summary>", opening,
                    cJSON_GetArraySize(tp_member(table, "rows")) <= OPEN_ROWS ? " open" : "");
            opening = "";
            tp_html_text(page, tp_member(table, "title"));
            fputs("</summary>\n", page);
            tp_html_table(page, table);
            fputs("</details>\n", page);
        }
    }
    fputs(*opening ? "" : "</section>\n", page);
}

static void put_inputs(FILE *page, const cJSON *root)
{
    const cJSON *inputs = tp_member(root, "inputs");
    const int count = cJSON_GetArraySize(inputs);
    fprintf(page,
            "<section id=\"inputs\"><h2>Inputs</h2>\n<details class=\"long\"%s><summary>%d "
            "file%s</summary>"
            "<div class=\"files\">\n",
            count <= OPEN_ROWS ? " open" : "", count, count == 1 ? "" : "s");
    put_list(page, inputs);
    fputs("</div></details></section>\n</body></html>\n", page);
}

static tp_status encode_page(FILE *page, const void *content, tp_error *error)
{
    static void (*const parts[])(FILE *, const cJSON *) = {
        put_head,        put_verdict, put_headlines, put_residuals, put_coverage,
        put_range_error, put_details, put_cameras,   put_inputs};
    const tp_report *report = content;
    if (report->failed) {
        return tp_out_of_memory(error);
    }
    if (!tp_member(report->root, "cameras")) {
        return tp_fail(error, TP_ERR_ARGUMENT, "the report holds no calibration");
    }
    const locale_t previous = tp_enter_c_locale();
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
        parts[i](page, report->root);
    }
    tp_leave_c_locale(previous);
    return TP_OK;
}

tp_status tp_write_report_page(tp_folder *folder, const char *name, const tp_report *report,
                               tp_error *error)
{
    return tp_folder_encode(folder, name, encode_page, report, error);
}
