/* What the user asked `tileproc run` to do. */
#ifndef APP_RUN_REQUEST_H
#define APP_RUN_REQUEST_H

#include "tileproc/io/rig_import.h"
#include "tileproc/tileproc.h"

typedef enum run_output {
    RUN_DISPARITY,
    RUN_DEPTH,
    RUN_CONFIDENCE,
    RUN_TILES,
    RUN_TEXTURE,
    RUN_CAMERAS,
    RUN_CORRELATION,
    RUN_POINTS,
    RUN_PREVIEW,
    RUN_OUTPUT_COUNT
} run_output;

enum { RUN_DEFAULT_REFERENCE = TP_REFERENCE_CENTRE - 1, RUN_MAX_RIG_PATHS = 4 * TP_MAX_CAMERAS };

typedef struct run_request {
    char **inputs;
    int input_count;
    const char *output_path;
    tp_options backend;

    const char *rig_paths[RUN_MAX_RIG_PATHS];
    int rig_path_count;
    tp_import_options import;
    const char *import_option; /**< The name of one that was given, without its dashes. */
    double positions[TP_MAX_CAMERAS][2];
    int position_count;
    int reference; /**< A camera, TP_REFERENCE_CENTRE or RUN_DEFAULT_REFERENCE. */
    bool no_kernels, no_repair;
    bool no_align;

    const char *sensor_option; /**< "--bayer" or "--sensor", if one gave `sensor`. */
    tp_sensor sensor;
    bool has_black;
    float black[3], white, white_balance[3]; /**< As in tp_scene_file. */

    bool has_range;
    tp_range range;
    bool has_disparity;
    const char *disparity_path; /**< NULL if every tile has `disparity_px`. */
    float disparity_px;

    bool has_outputs;
    bool outputs[RUN_OUTPUT_COUNT];
    int radius;
    tp_pair pairs[TP_MAX_PAIRS];
    int pair_count;
} run_request;

/** Reads the command line. Wrong usage ends the program. */
void run_parse(int argc, char **argv, run_request *request);

/** Checks the options against the number of images, which a scene file may be the first to tell,
 *  and fills in the default radius and pairs. Wrong usage ends the program. */
void run_complete(run_request *request, int image_count, const char *rig_path);

/** Checks the outputs against what the inputs allow, or fills in the default ones. Wrong usage
 *  ends the program. */
void run_complete_outputs(run_request *request, int image_count, bool is_metric);

#endif
