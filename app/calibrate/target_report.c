#include "app/calibrate/target_report.h"

#include <math.h>
#include <stdlib.h>

static const char corners_name[] = "corners.csv", board_name[] = "board.csv";

/* Beyond these the rig is written, but the user should know. */
static const double least_reach = 0.6, most_focal_deviation = 0.005, most_outliers = 0.05;
static const double most_rms_px = 1;

tp_status target_claim_files(calibration *job, tp_error *error)
{
    static const char *const names[] = {corners_name, board_name, NULL};
    job->own_names = names;
    const tp_status status = tp_folder_claim(job->folder, corners_name, error);
    return status ? status : tp_folder_claim(job->folder, board_name, error);
}

static const char *camera_source(const target_images *images, int camera)
{
    return images->scenes ? images->first.scene.images[camera].path
                          : images->series.sources[camera];
}

typedef struct tally {
    int images, found, corners, outliers;
    double rms_px;
} tally;

static tally count_camera(const target_result *result, int camera)
{
    const target_images *images = result->images;
    tally sum = {0};
    for (int i = camera; i < images->shot_count * images->camera_count; i += images->camera_count) {
        const tp_sighting_fit *fit = &result->details.sightings[i];
        const int corners = images->sightings[i].corner_count;
        sum.images += images->frames[i].path != NULL;
        sum.found += fit->use != TP_SIGHTING_NONE;
        if (isfinite(fit->rms_px)) {
            sum.corners += corners;
            sum.outliers += fit->outliers;
            sum.rms_px += fit->rms_px * fit->rms_px * (corners - fit->outliers);
        }
    }
    sum.rms_px = sqrt(sum.rms_px / (sum.corners - sum.outliers));
    return sum;
}

static double distance_m(const tp_rig *rig, int camera)
{
    const double *a = rig->cameras[0].pose.position_m, *b = rig->cameras[camera].pose.position_m;
    return hypot(hypot(a[0] - b[0], a[1] - b[1]), a[2] - b[2]);
}

static void report_cameras(calibration *job, const target_result *result)
{
    static const char *const headings[] = {"Camera",
                                           "Images",
                                           "Boards found",
                                           "RMS, px",
                                           "Reach, % of the way to the corners",
                                           "From camera 0, mm",
                                           NULL};
    tp_report_table(job->report, "boards", "Boards", headings);
    printf("camera  boards  lens     focal length, px  RMS, px  from camera 0  images\n");
    for (int i = 0; i < result->rig.camera_count; i++) {
        const tally sum = count_camera(result, i);
        const tp_lens *lens = &result->rig.cameras[i].lens;
        const double distance_mm = 1000 * distance_m(&result->rig, i);
        const char *source = camera_source(result->images, i);
        tp_report_row(job->report, source,
                      (const double[]){sum.images, sum.found, sum.rms_px,
                                       100 * result->details.reach[i], distance_mm});
        printf("%6d %3d/%-3d  %-7s %8.2f +- %-5.2f  %7.3f  %10.2f mm  ", i, sum.found, sum.images,
               tp_lens_model_name(lens->model), lens->focal_px[0],
               result->outcome.deviations[i].focal_px[0], sum.rms_px, distance_mm);
        cli_print_plain(stdout, source);
        putchar('\n');
    }
}

static void remark_on_camera(calibration *job, const target_result *result, int camera)
{
    const tally sum = count_camera(result, camera);
    const double reach = result->details.reach[camera];
    const double focal = result->outcome.deviations[camera].focal_px[0] /
                         result->rig.cameras[camera].lens.focal_px[0];
    if (result->details.is_unfolded[camera] ||
        (reach < least_reach && !result->options->keeps_lenses)) {
        calibration_warn(job,
                         "camera %d's boards reach %.0f%% of the way to the frame's corners, and "
                         "beyond that its lens is a guess%s: add shots with the board there",
                         camera, 100 * reach,
                         result->details.is_unfolded[camera] ? ", held from folding over" : "");
    }
    if (focal > most_focal_deviation) {
        calibration_warn(job,
                         "camera %d's focal length is known only to %.1f%%: add shots with the "
                         "board near and tilted",
                         camera, 100 * focal);
    }
    if (sum.rms_px > most_rms_px || sum.outliers > most_outliers * sum.corners) {
        calibration_warn(
            job,
            "camera %d fits with %.2f px RMS and %.0f%% of outliers: unless its images "
            "are blurred, try --terms 8 or another --lens",
            camera, sum.rms_px, 100.0 * sum.outliers / sum.corners);
    }
}

/* One line for each kind, with its first image. The report's table has them all. */
static void report_images(calibration *job, const target_result *result)
{
    static const char *const fates[] = {
        [TP_SIGHTING_NONE] = "no board found",
        [TP_SIGHTING_APART] = "used for the lens alone, as the board or the rig had moved",
        [TP_SIGHTING_WRONG] = "left out, as the corners fit no pose of the board"};
    static const char *const headings[] = {"Image",    "Shot",    "Camera", "Corners",
                                           "Outliers", "RMS, px", NULL};
    const target_images *images = result->images;
    const char *firsts[TP_SIGHTING_WRONG + 1] = {0};
    int counts[TP_SIGHTING_WRONG + 1] = {0};
    tp_report_table(job->report, "images", "Images", headings);
    for (int i = 0; i < images->shot_count * images->camera_count; i++) {
        const tp_sighting_fit *fit = &result->details.sightings[i];
        const char *path = images->frames[i].path, *fate = fates[fit->use];
        if (path) {
            const int shot = i / images->camera_count, camera = i % images->camera_count;
            char name[PATH_MAX + 80];
            snprintf(name, sizeof name, "%s%s%s", path, fate ? ": " : "", fate ? fate : "");
            tp_report_row(job->report, name,
                          (const double[]){shot, camera, images->sightings[i].corner_count,
                                           fit->outliers, fit->rms_px});
            firsts[fit->use] = counts[fit->use]++ ? firsts[fit->use] : path;
        }
    }
    for (int use = 0; use <= TP_SIGHTING_WRONG; use++) {
        if (fates[use] && counts[use] == 1) {
            calibration_note(job, "%s: %s", firsts[use], fates[use]);
        } else if (fates[use] && counts[use] > 1) {
            calibration_note(job, "%s and %d more: %s", firsts[use], counts[use] - 1, fates[use]);
        }
    }
}

static void report_board(calibration *job, const target_result *result)
{
    const tp_board *board = result->board;
    const tp_target_details *shape = &result->details;
    char text[80];
    snprintf(text, sizeof text, "%s, %dx%d corners, %g mm",
             board->is_charuco ? "ChArUco" : "chessboard", board->columns, board->rows,
             1000 * board->square_m);
    tp_report_text(job->report, "board", "Board", text);
    if (result->options->is_board_exact) {
        return;
    }
    tp_report_number(job->report, "bow_x_mm", "Its bow along the rows", 1000 * shape->bow_m[0],
                     "mm");
    tp_report_number(job->report, "bow_y_mm", "Its bow along the columns", 1000 * shape->bow_m[1],
                     "mm");
    tp_report_number(job->report, "twist_mm", "Its twist", 1000 * shape->twist_m, "mm");
    tp_report_number(job->report, "stretch_percent", "Its stretch in height",
                     100 * (shape->aspect - 1), "%");
    tp_report_number(job->report, "displacement_mm", "Its corners' scatter",
                     1000 * shape->displacement_m, "mm");
}

static void print_corners(FILE *stream, const target_result *result)
{
    const target_images *images = result->images;
    fputs("shot,camera,column,row,x_px,y_px\n", stream);
    for (int i = 0; i < images->shot_count * images->camera_count; i++) {
        for (int j = 0; j < images->sightings[i].corner_count; j++) {
            const tp_corner *at = &images->sightings[i].corners[j];
            fprintf(stream, "%d,%d,%d,%d,%.4f,%.4f\n", i / images->camera_count,
                    i % images->camera_count, at->column, at->row, at->at_px[0], at->at_px[1]);
        }
    }
}

static void print_board(FILE *stream, const target_result *result)
{
    const int columns = result->board->columns;
    fputs("column,row,x_m,y_m,z_m\n", stream);
    for (int i = 0; i < columns * result->board->rows; i++) {
        const double *at = result->details.corners_m[i];
        fprintf(stream, "%d,%d,%.7g,%.7g,%.7g\n", i % columns, i / columns, at[0], at[1], at[2]);
    }
}

static tp_status write_table(calibration *job, const char *name,
                             void (*print)(FILE *, const target_result *),
                             const target_result *result, tp_error *error)
{
    char *text = NULL;
    size_t bytes = 0;
    FILE *stream = open_memstream(&text, &bytes);
    if (stream) {
        print(stream, result);
    }
    const tp_status status = stream && fclose(stream) == 0
                                 ? tp_write_bytes(job->folder, name, text, bytes, error)
                                 : tp_fail(error, TP_ERR_MEMORY, "out of memory for %s", name);
    free(text);
    return status;
}

tp_status target_report(calibration *job, const target_result *result, tp_error *error)
{
    report_board(job, result);
    report_cameras(job, result);
    fflush(stdout);
    report_images(job, result);
    if (result->rig.camera_count == 1) {
        calibration_note(
            job,
            "all images are taken as one camera's; for a rig, give a folder or a pattern for each");
    }
    for (int i = 0; i < result->rig.camera_count; i++) {
        remark_on_camera(job, result, i);
    }
    const tp_status status = write_table(job, corners_name, print_corners, result, error);
    return status ? status : write_table(job, board_name, print_board, result, error);
}
