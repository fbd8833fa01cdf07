/* What the readers of other tools' calibrations implement, and what they share. All of them run in
 * the C locale. */
#ifndef TILEPROC_IO_IMPORT_IMPORT_H
#define TILEPROC_IO_IMPORT_IMPORT_H

#include "io/import/source.h"
#include "tileproc/io/rig_import.h"

typedef enum tp_import_scale {
    TP_SCALE_METRES,    /**< The format has a unit, and the reader has turned it into metres. */
    TP_SCALE_UNSTATED,  /**< The unit is whichever the target was measured in. */
    TP_SCALE_ARBITRARY, /**< No length was measured at all. */
    TP_SCALE_FINAL,     /**< In metres, and any baseline is to be believed. */
} tp_import_scale;

typedef struct tp_import {
    tp_source *sources; /**< All of one importer, in the user's order. */
    int source_count;
    bool is_one_path; /**< If there are several sources, they are a folder's, in no order. */
    const tp_import_options *options; /**< Never NULL. */
    tp_import_report *report;         /**< Never NULL. */
    tp_error *error;                  /**< Never NULL. */

    /** Starts as zeros but for `lacks_sensor`. The reader gives each camera a lens, a pose, a name
     *  and, if it knows it, a frame size (or gives that to the rig). It is freed after a failure.
     */
    tp_rig_file *file;
    tp_import_scale scale;
    bool has_reference; /**< The reader has set the rig's `reference`. */
    bool is_rectified;  /**< The lenses are those of rectified images, as --rectified asks. */
} tp_import;

typedef struct tp_importer {
    const char *format;
    bool (*recognises)(const tp_source *source);
    /** TP_OK, or a failure whose message starts with a file's name. */
    tp_status (*read)(tp_import *import);
} tp_importer;

/* import.c lists these in the order in which they are asked, and listing.c has the names under
 * which their files are looked for in a folder. */
extern const tp_importer tp_elphel_importer;
extern const tp_importer tp_kalibr_importer, tp_euroc_importer, tp_ros_importer, tp_kitti_importer,
    tp_middlebury_importer, tp_colmap_importer, tp_opencv_importer;
extern const tp_importer tp_rig_json_importer;

/** Adds a line to the report, unless it is there already. */
void tp_import_note(tp_import *import, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/** Fails with TP_ERR_FORMAT, and the first file's name in front of the message. */
tp_status tp_import_fail(tp_import *import, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/** For a format that has a whole rig in one file. */
tp_status tp_import_check_one_file(tp_import *import);

/** Sorts a folder's files of one camera each, and their cameras' numbers, by those. Files that the
 *  user has listed keep that order, as it is the order in which the images will be listed. */
void tp_import_sort(const tp_import *import, tp_source **sources, int *numbers, int count);

/** Applies --cameras, and sets the rig's `camera_count`. Each reader calls this or the next.
 *  @param numbers  The files' own numbers of their `count` cameras; NULL for 0, 1, 2...
 *  @param chosen   Receives, for each camera of the rig, an index into `numbers`. */
tp_status tp_import_choose(tp_import *import, const int *numbers, int count,
                           int chosen[TP_MAX_CAMERAS]);

/** The same for a rig that has been read whole: it reorders its cameras and frees the others. */
tp_status tp_import_keep_chosen(tp_import *import, const int *numbers);

tp_status tp_import_name_camera(tp_import *import, int camera, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/** Applies the options that are the same for every format, and checks the rig. */
tp_status tp_import_finish(tp_import *import);

#endif
