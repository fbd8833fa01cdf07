/* The files that a run reads, checked against each other. */
#ifndef APP_RUN_INPUTS_H
#define APP_RUN_INPUTS_H

#include "app/paths.h"
#include "app/run/metric.h"
#include "app/run/request.h"
#include "app/run/tile_map.h"
#include "tileproc/io.h"

typedef struct run_inputs {
    const char *scene_path; /**< The scene.json or Middlebury folder; NULL for a list of images. */
    /** The scene as it is run: the command line's images, rig and range over those of the file. */
    tp_scene_file scene;
    tp_rig rig;         /**< Its positions are seen from the reference view. */
    int reference;      /**< RUN_DEFAULT_REFERENCE stands for the origin of --positions. */
    metric_view metric; /**< All zeros unless the rig is metric. */
    tp_image views[TP_MAX_CAMERAS];
    value_map given_disparity; /**< Empty without --disparity. */

    /* What the fields above borrow from. */
    tp_scene_file scene_file;
    char found_path[PATH_MAX];
    tp_middlebury middlebury;
    tp_middlebury_calibration calibration;
    tp_rig_file rig_file;
    tp_picture pictures[TP_MAX_CAMERAS];
} run_inputs;

/** Fills in `inputs->scene` alone. `inputs` starts as all zeros. */
tp_status run_find_inputs(const run_request *request, run_inputs *inputs, tp_error *error);

/** Reads the files that `inputs->scene` and the completed request name. */
tp_status run_read_inputs(const run_request *request, run_inputs *inputs, tp_error *error);

bool run_is_metric(const run_inputs *inputs);

/** Keeps the outputs from replacing any file that was read. */
tp_status run_protect_inputs(const run_request *request, const run_inputs *inputs,
                             tp_folder *folder, tp_error *error);

/** "8-bit", "16-bit" or "float". */
const char *run_pixel_type_name(tp_pixel_type type);

void run_inputs_free(run_inputs *inputs);

#endif
