/* The files that a run reads, checked against each other. */
#ifndef APP_RUN_INPUTS_H
#define APP_RUN_INPUTS_H

#include "app/paths.h"
#include "app/run/request.h"
#include "app/run/stuck.h"
#include "app/run/tile_map.h"
#include "app/run/warnings.h"
#include "app/run/window.h"
#include "tileproc/io.h"

typedef struct run_inputs {
    const char *scene_path; /**< The scene.json or Middlebury folder; NULL for a list of images. */
    /** The scene as it is run: what the command line says, over what the file says. */
    tp_scene_file scene;
    const char *const *rig_paths; /**< Of the one calibration; none for rectified images. */
    int rig_path_count;
    tp_import_report import;

    tp_rig rig;    /**< With its reference view, and the conditioning from every source. */
    tp_view view;  /**< It has a lens if the rig is metric. */
    int reference; /**< RUN_DEFAULT_REFERENCE stands for the origin of --positions. */
    bool is_white_balance_estimated;
    tp_image views[TP_MAX_CAMERAS];
    window tiny; /**< A lone image's own pixels, if it was padded to the least frame. */
    value_map given_disparity; /**< Empty without --disparity. */
    run_warnings *warnings;    /**< The run's. */

    /* What the fields above borrow from. */
    tp_scene_file scene_file;
    char found_path[PATH_MAX];
    tp_middlebury middlebury;
    tp_rig_file rig_file;
    tp_picture pictures[TP_MAX_CAMERAS];
    stuck_list stuck[TP_MAX_CAMERAS];
} run_inputs;

/** Fills in the scene and the rig's paths alone. `inputs` starts as all zeros but for `warnings`.
 */
tp_status run_find_inputs(const run_request *request, run_inputs *inputs, tp_error *error);

/** Reads the files that were found, and those that the completed request names. */
tp_status run_read_inputs(const run_request *request, run_inputs *inputs, tp_error *error);

/** NULL for a rig at rest. */
const tp_motion *run_motion(const run_inputs *inputs);

/** Keeps the outputs from replacing any file that was read. */
tp_status run_protect_inputs(const run_request *request, const run_inputs *inputs,
                             tp_folder *folder, tp_error *error);

void run_inputs_free(run_inputs *inputs);

#endif
