/* Everything that one run knows. */
#ifndef APP_RUN_STATE_H
#define APP_RUN_STATE_H

#include "app/run/inputs.h"
#include "app/run/request.h"
#include "app/run/tone.h"

typedef enum run_stage {
    RUN_STAGE_READ,
    RUN_STAGE_SETUP,
    RUN_STAGE_SETTINGS,
    RUN_STAGE_MATCH,
    RUN_STAGE_PROCESS,
    RUN_STAGE_WRITE,
    RUN_STAGE_COUNT
} run_stage;

enum { RUN_MAX_FILES = RUN_OUTPUT_COUNT + TP_MAX_CAMERAS, RUN_MAX_WARNINGS = 2 };

typedef struct run_file {
    run_output output;
    int camera;
    char name[32];
} run_file;

typedef struct run_results {
    tp_settings settings;
    tile_map disparity, strength; /**< Empty if no output needs them. */
    bool has_searched;
    tp_range searched;
    float *arrays[TP_OUTPUT_COUNT]; /**< NULL where no output needs one. */
    tone_map tone;
    tp_range preview_scale;
    const char *warnings[RUN_MAX_WARNINGS];
    int warning_count;
} run_results;

typedef struct run_state {
    run_request request;
    run_inputs inputs;
    tp_folder *folder;
    run_file files[RUN_MAX_FILES]; /**< Besides the report. */
    int file_count;
    tp_context *ctx;
    run_results results;
    double stage_ms[RUN_STAGE_COUNT];
} run_state;

#endif
