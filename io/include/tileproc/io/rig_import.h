/* Other tools' calibrations. docs/import.md describes each format. */
#ifndef TILEPROC_IO_RIG_IMPORT_H
#define TILEPROC_IO_RIG_IMPORT_H

#include "tileproc/depth.h"
#include "tileproc/io/rig_file.h"

enum { TP_IMPORT_MAX_NOTES = 16 };

/** What the files cannot tell. All zeros tells nothing. */
typedef struct tp_import_options {
    int camera_count;            /**< 0 for all the files' cameras, in their order. */
    int cameras[TP_MAX_CAMERAS]; /**< The ones to take, by the files' own numbers. */
    bool rectified;              /**< The images have been rectified with this calibration. */
    double unit_m;               /**< The length of the files' unit, where the format has none. */
    double baseline_m;           /**< Or the distance between the first two cameras taken. */
    int width, height;           /**< Of the first camera's images, and of any with no size. */
    tp_lens_model lens;          /**< What four distortion coefficients belong to. */
    bool has_sensor;
    tp_sensor sensor;
    /** The caller fits the rig to its images: the size above only picks among the files' own, and
     *  no note asks for a size or a sensor. */
    bool has_images;
    const char *elphel_prefix; /**< "main" or "aux", where the files hold both rigs. */
} tp_import_options;

typedef struct tp_import_report {
    const char *format; /**< Static text, such as "Kalibr chain". */
    /** One line each: what the files lack or leave open, and what of them was not used. */
    char notes[TP_IMPORT_MAX_NOTES][512];
    int note_count;
    bool has_range;
    tp_range range; /**< The disparities to search, where the files bound them. */
} tp_import_report;

/** Reads one calibration from its files, or from a folder of them. The content tells the format,
 *  which may be rig.json's own. Files of one camera each keep the order of `paths`.
 *  `options` and `report` may be NULL. Notes and messages name the
 *  options as the command line spells them.
 *  @param file  Receives a rig for tp_rig_file_free().
 *  @return TP_OK, TP_ERR_ARGUMENT, TP_ERR_FILE, TP_ERR_FORMAT or TP_ERR_MEMORY. */
TP_API tp_status tp_import_rig(const char *const *paths, int path_count,
                               const tp_import_options *options, tp_rig_file *file,
                               tp_import_report *report, tp_error *error);

#endif
