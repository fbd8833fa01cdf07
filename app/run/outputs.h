/* The table of outputs, and the writing of their files. */
#ifndef APP_RUN_OUTPUTS_H
#define APP_RUN_OUTPUTS_H

#include "app/run/state.h"

typedef struct run_output_kind {
    const char *name; /**< As in --outputs. */
    const char *stem, *extension;
    tp_status (*write)(const run_state *run, const run_file *file, tp_error *error);
    bool is_default;
    bool is_per_camera;
    bool needs_two_images;
    bool needs_disparity;
    bool is_measured_per_pixel; /**< A given disparity cannot stand in. */
    bool uses_pixels;           /**< If there is a search. */
    bool needs_metric;
} run_output_kind;

extern const run_output_kind run_output_kinds[RUN_OUTPUT_COUNT];

/** Lists the files of the requested outputs in `run->files`, and claims their names. */
tp_status run_claim_outputs(run_state *run, tp_error *error);

tp_status run_write_outputs(run_state *run, tp_error *error);

#endif
