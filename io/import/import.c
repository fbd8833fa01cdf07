/* Tells the format of a calibration's files, and hands them to its reader. */
#include "io/import/import.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "io/c_locale.h"
#include "io/input.h"

static const tp_importer *const importers[] = {
    &tp_elphel_importer, &tp_kalibr_importer, &tp_euroc_importer,
    &tp_ros_importer,    &tp_kitti_importer,  &tp_middlebury_importer,
    &tp_colmap_importer, &tp_opencv_importer, &tp_rig_json_importer,
};

void tp_import_note(tp_import *import, const char *format, ...)
{
    tp_import_report *report = import->report;
    char note[sizeof *report->notes];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(note, sizeof note, format, arguments);
    va_end(arguments);
    for (int i = 0; i < report->note_count; i++) {
        if (strcmp(report->notes[i], note) == 0) {
            return;
        }
    }
    if (report->note_count < TP_IMPORT_MAX_NOTES) {
        memcpy(report->notes[report->note_count++], note, strlen(note) + 1);
    }
}

tp_status tp_import_fail(tp_import *import, const char *format, ...)
{
    tp_error cause;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause.message, sizeof cause.message, format, arguments);
    va_end(arguments);
    tp_fail(import->error, TP_ERR_FORMAT, "%s: %s", import->sources[0].path, cause.message);
    return TP_ERR_FORMAT;
}

static const tp_importer *recognise(const tp_source *source)
{
    for (size_t i = 0; i < sizeof importers / sizeof(const tp_importer *); i++) {
        if (importers[i]->recognises(source)) {
            return importers[i];
        }
    }
    return NULL;
}

static tp_status refuse_unknown(const tp_source *source, tp_error *error)
{
    tp_fail(error, TP_ERR_FORMAT, "%s: %s", source->path,
            source->tree.root ? "found no calibration, expected one by OpenCV, ROS, Kalibr, EuRoC, "
                                "KITTI, Middlebury, COLMAP or Elphel, or a rig.json"
                              : source->fault.message);
    return TP_ERR_FORMAT;
}

/* Moves the calibration's files to the front. Those of a folder may be sound files of other
 * things, which are left out; a damaged one might be a camera's, so it is not. */
static tp_status open_sources(tp_import *import, int listed_count, const tp_importer **importer)
{
    tp_source *sources = import->sources;
    for (int i = 0; i < listed_count; i++) {
        const tp_status status = tp_source_open(&sources[i], import->error);
        if (status != TP_OK) {
            return status;
        }
        const tp_importer *found = recognise(&sources[i]);
        if (!found && sources[i].is_from_folder && sources[i].tree.root) {
            tp_json_close(&sources[i].tree);
            continue;
        }
        if (!found) {
            return refuse_unknown(&sources[i], import->error);
        }
        if (*importer && found != *importer) {
            return tp_import_fail(import,
                                  "its format is %s, but that of %s is %s; give one of them",
                                  (*importer)->format, sources[i].path, found->format);
        }
        *importer = found;
        const tp_source kept = sources[i];
        sources[i] = sources[import->source_count];
        sources[import->source_count++] = kept;
    }
    return TP_OK;
}

static tp_status check_options(const tp_import_options *options, int path_count, tp_error *error)
{
    if (path_count < 1) {
        return tp_fail(error, TP_ERR_ARGUMENT, "found no file, expected those of a calibration");
    }
    if (options->camera_count < 0 || options->camera_count > TP_MAX_CAMERAS) {
        return tp_fail(error, TP_ERR_ARGUMENT, "--cameras names %d, expected at most %d",
                       options->camera_count, TP_MAX_CAMERAS);
    }
    if (!(options->unit_m >= 0 && options->baseline_m >= 0) ||
        (options->unit_m > 0 && options->baseline_m > 0)) {
        return tp_fail(error, TP_ERR_ARGUMENT,
                       "--unit is %g m and --baseline %g m, expected at most one of them, above 0",
                       options->unit_m, options->baseline_m);
    }
    return TP_OK;
}

static tp_status import_paths(tp_import *import, const char *const *paths, int path_count)
{
    int listed_count = 0;
    const tp_importer *importer = NULL;
    tp_status status =
        tp_list_sources(paths, path_count, import->sources, &listed_count, import->error);
    status = status ? status : open_sources(import, listed_count, &importer);
    if (status == TP_OK && importer) {
        import->report->format = importer->format;
        status = importer->read(import);
        status = status ? status : tp_import_finish(import);
    } else if (status == TP_OK) {
        status = tp_fail(import->error, TP_ERR_FORMAT, "%s: found no calibration in the folder",
                         paths[0]);
    }
    for (int i = 0; i < listed_count; i++) {
        tp_source_close(&import->sources[i]);
    }
    return status;
}

tp_status tp_import_rig(const char *const *paths, int path_count, const tp_import_options *options,
                        tp_rig_file *file, tp_import_report *report, tp_error *error)
{
    static const tp_import_options no_options;
    tp_import_report unused_report;
    tp_error unused_error;
    tp_import import = {.sources = calloc(TP_MAX_SOURCES, sizeof(tp_source)),
                        .is_one_path = path_count == 1,
                        .options = options ? options : &no_options,
                        .report = report ? report : &unused_report,
                        .error = error ? error : &unused_error,
                        .file = file};
    *import.report = (tp_import_report){0};
    *file = (tp_rig_file){.lacks_sensor = true};

    const locale_t previous = tp_enter_c_locale();
    tp_status status =
        import.sources ? check_options(import.options, path_count, error) : tp_out_of_memory(error);
    status = status ? status : import_paths(&import, paths, path_count);
    tp_leave_c_locale(previous);
    free(import.sources);
    if (status != TP_OK) {
        tp_rig_file_free(file);
    }
    return status;
}
