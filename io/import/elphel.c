/* Puts one rig together from Elphel's files. */
#include "io/import/elphel.h"

#include <stdio.h>
#include <string.h>

#include "io/import/elphel_files.h"

static tp_status read_sensors(tp_import *import, const tp_elphel_list *list, tp_elphel_rig *rig)
{
    tp_elphel_sensor sensors[TP_MAX_CAMERAS] = {0};
    rig->count = list->count;
    for (int i = 0; i < list->count; i++) {
        tp_source *source = list->sources[i];
        if (tp_elphel_read_sensor(import, source, &sensors[i]) != TP_OK ||
            tp_elphel_compare_sensors(source, &sensors[i], list->sources[0], sensors) != TP_OK) {
            return TP_ERR_FORMAT;
        }
        rig->channels[i] = list->numbers[i];
        if (i > 0 && list->numbers[i] != list->numbers[i - 1] + 1) {
            tp_import_note(import, "there is no calib-tiff for channel %d",
                           list->numbers[i - 1] + 1);
        }
    }
    tp_elphel_place_sensors(import, sensors, rig);
    return TP_OK;
}

/* A dump has the positions that Elphel's software really used, so it goes before any calib-tiffs.
 * They still tell the sensor and the start values. */
static tp_status read_geometry_dump(tp_import *import, const tp_source *source, tp_elphel_rig *rig)
{
    const tp_elphel_rig stacks = *rig;
    const tp_status status = tp_elphel_read_geometry(source, rig, import->error);
    if (status != TP_OK) {
        return status;
    }
    tp_elphel_optics *optics = &rig->optics;
    if (stacks.count == 0) {
        for (int i = 0; i < rig->count; i++) {
            rig->channels[i] = i;
        }
        if (import->options->has_sensor) {
            optics->is_mono = import->options->sensor == TP_SENSOR_MONO;
        } else {
            tp_import_note(import,
                           "dumps do not name the sensor; with pixels of %g um Elphel's is %s, "
                           "and --sensor gives another",
                           optics->pixel_um, optics->is_mono ? "mono" : "GRBG");
        }
        return TP_OK;
    }
    if (stacks.count != rig->count || stacks.optics.width != optics->width ||
        stacks.optics.height != optics->height) {
        return tp_fail(import->error, TP_ERR_FORMAT,
                       "%s: found %d sensors of %dx%d, expected the calib-tiffs' %d of %dx%d",
                       source->path, rig->count, optics->width, optics->height, stacks.count,
                       stacks.optics.width, stacks.optics.height);
    }
    optics->is_mono = stacks.optics.is_mono;
    for (int i = 0; i < rig->count; i++) {
        rig->cameras[i].tilt_rad = stacks.cameras[i].tilt_rad;
        rig->cameras[i].azimuth_rad = stacks.cameras[i].azimuth_rad;
        rig->cameras[i].zoom = stacks.cameras[i].zoom;
    }
    return TP_OK;
}

static tp_status read_geometry(tp_import *import, const tp_elphel_files *files, tp_elphel_rig *rig)
{
    const tp_elphel_list *sensors = &files->of[TP_ELPHEL_SENSOR];
    const tp_source *dump = files->of[TP_ELPHEL_GEOMETRY].sources[0];
    for (tp_elphel_kind kind = TP_ELPHEL_VECTOR; !dump && kind < TP_ELPHEL_KINDS; kind++) {
        if (files->of[kind].count) {
            return tp_fail(import->error, TP_ERR_FORMAT,
                           "%s: expected the dumps' .geometry_correction with it",
                           files->of[kind].sources[0]->path);
        }
    }
    if (!dump && sensors->count == 0) {
        return tp_import_fail(import,
                              "found no lenses, expected each sensor's calib-tiff or the %s%sdump "
                              ".geometry_correction too",
                              files->prefix ? files->prefix : "", files->prefix ? " " : "");
    }
    const tp_status status = sensors->count ? read_sensors(import, sensors, rig) : TP_OK;
    return status == TP_OK && dump ? read_geometry_dump(import, dump, rig) : status;
}

static tp_status read_correction(tp_import *import, const tp_elphel_files *files,
                                 tp_elphel_rig *rig)
{
    tp_source *settings = files->of[TP_ELPHEL_SETTINGS].sources[0];
    const tp_source *dump = files->of[TP_ELPHEL_VECTOR].sources[0];
    bool has_vector = false;
    const tp_status status =
        settings ? tp_elphel_read_settings(import, settings, files->prefix, rig, &has_vector)
                 : TP_OK;
    if (status != TP_OK) {
        return status;
    }
    if (dump && has_vector) {
        return tp_fail(import->error, TP_ERR_FORMAT,
                       "%s: %s has a correction vector too; give one of them", dump->path,
                       settings->path);
    }
    if (dump) {
        return tp_elphel_read_vector(dump, rig, import->error);
    }
    if (!has_vector && files->of[TP_ELPHEL_SENSOR].count == 0) {
        return tp_import_fail(import, "found no directions of the sensors, expected the dump "
                                      ".correction_vector or a corr-xml too");
    }
    if (!has_vector && rig->count > 1) {
        tp_import_note(import, "there is no correction vector, so the sensors point as their "
                               "calib-tiffs say; a corr-xml has the alignment made in the field");
    }
    return TP_OK;
}

/* Stacks are numbered by channel, and dumps from 0. */
static tp_status check_numbers(tp_import *import, const tp_elphel_files *files,
                               const tp_elphel_rig *rig)
{
    const tp_elphel_kind kinds[] = {TP_ELPHEL_CLT, TP_ELPHEL_SPECTRA, TP_ELPHEL_OFFSETS};
    for (size_t k = 0; k < sizeof kinds / sizeof *kinds; k++) {
        const tp_elphel_list *list = &files->of[kinds[k]];
        for (int i = 0; i < list->count; i++) {
            bool is_known = false;
            for (int j = 0; j < rig->count; j++) {
                is_known |= list->numbers[i] == (kinds[k] == TP_ELPHEL_CLT ? rig->channels[j] : j);
            }
            if (!is_known) {
                return tp_fail(import->error, TP_ERR_FORMAT,
                               "%s: it is for sensor %d, which the rig does not have",
                               list->sources[i]->path, list->numbers[i]);
            }
        }
    }
    return TP_OK;
}

static tp_status read_kernels(tp_import *import, const tp_elphel_files *files,
                              const tp_elphel_rig *rig, int index)
{
    tp_kernels *kernels = &import->file->rig.cameras[index].kernels;
    const tp_source *clt = tp_elphel_find(&files->of[TP_ELPHEL_CLT], rig->channels[index]);
    const tp_source *spectra = tp_elphel_find(&files->of[TP_ELPHEL_SPECTRA], index);
    const tp_source *offsets = tp_elphel_find(&files->of[TP_ELPHEL_OFFSETS], index);
    if (!spectra != !offsets) {
        return tp_fail(import->error, TP_ERR_FORMAT, "%s: expected its .%s with it",
                       (spectra ? spectra : offsets)->path, spectra ? "kernel_offsets" : "kernel");
    }
    if (clt && spectra) {
        return tp_fail(import->error, TP_ERR_FORMAT,
                       "%s: %s has this sensor's kernels too; give one of them", clt->path,
                       spectra->path);
    }
    if (clt) {
        return tp_elphel_read_clt(import, clt, kernels);
    }
    return spectra
               ? tp_elphel_read_kernel_dumps(import, spectra, offsets, rig->is_big_endian, kernels)
               : TP_OK;
}

static void note_missing_kernels(tp_import *import, const tp_elphel_rig *rig, bool has_residuals)
{
    char list[TP_MAX_CAMERAS * 8] = "";
    int count = 0;
    for (int i = 0; i < rig->count; i++) {
        if (!import->file->rig.cameras[i].kernels.spectra) {
            const size_t used = strlen(list);
            snprintf(list + used, sizeof list - used, "%s%d", count++ ? ", " : "",
                     rig->channels[i]);
        }
    }
    if (count) {
        tp_import_note(import, "there are no kernels for sensor%s %s, so aberrations %s",
                       count > 1 ? "s" : "", list,
                       has_residuals ? "stay; the residuals of distortion are corrected"
                                     : "and the residuals of distortion stay");
    }
}

/* Elphel's image files are named by these, so they tell which image is which camera's. */
static tp_status name_camera(tp_import *import, tp_source *source, int index, int channel)
{
    static const char *const keys[] = {"subcamera", "sensor_port", "subchannel"};
    char details[128] = "";
    for (size_t i = 0; source && i < sizeof keys / sizeof *keys; i++) {
        tp_json *tree = &source->tree;
        const int number = tp_tree_optional(tree, tree->root, keys[i])
                               ? tp_elphel_integer(tree, keys[i], -1, 9999)
                               : -1;
        const size_t used = strlen(details);
        if (number >= 0) {
            snprintf(details + used, sizeof details - used, ", %s %d", keys[i], number);
        }
    }
    return source && source->tree.status != TP_OK
               ? source->tree.status
               : tp_import_name_camera(import, index, "sensor-%02d%s", channel, details);
}

static tp_status read_camera(tp_import *import, const tp_elphel_files *files,
                             const tp_elphel_rig *rig, int index)
{
    tp_camera *camera = &import->file->rig.cameras[index];
    tp_source *sensor = files->of[TP_ELPHEL_SENSOR].sources[index];
    tp_status status = name_camera(import, sensor, index, rig->channels[index]);
    status = status ? status : read_kernels(import, files, rig, index);
    if (sensor) {
        status = status ? status : tp_elphel_read_defects(sensor, &camera->conditioning);
        status = status ? status : tp_elphel_read_slices(import, sensor, camera);
    }
    return status;
}

static tp_status read_rig(tp_import *import)
{
    tp_elphel_files files;
    tp_elphel_rig rig = {0};
    tp_status status = tp_elphel_sort_files(import, &files);
    status = status ? status : read_geometry(import, &files, &rig);
    status = status ? status : read_correction(import, &files, &rig);
    status = status ? status : check_numbers(import, &files, &rig);
    if (status != TP_OK) {
        return status;
    }
    tp_elphel_fold(import, &rig);
    for (int i = 0; status == TP_OK && i < rig.count; i++) {
        status = read_camera(import, &files, &rig, i);
    }
    note_missing_kernels(import, &rig, files.of[TP_ELPHEL_SENSOR].count > 0);
    return status ? status : tp_import_keep_chosen(import, rig.channels);
}

const tp_importer tp_elphel_importer = {"Elphel", tp_elphel_recognises, read_rig};
