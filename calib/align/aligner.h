/* Everything that one alignment knows, and its steps. */
#ifndef TP_ALIGN_ALIGNER_H
#define TP_ALIGN_ALIGNER_H

#include <omp.h>

#include "calib/align/fit.h"
#include "calib/align/search.h"
#include "tileproc/lap.h"

/* Of one scene. */
typedef struct tp_scene_record {
    int first_tie, tie_count;
    double own_residual_px; /* typical, when it is fitted alone */
} tp_scene_record;

typedef struct tp_aligner {
    const tp_align_job *job;
    tp_align_report *report;
    double clock_s;
    tp_drift_model model;
    tp_drift_fit fit; /* the latest that was accepted */

    tp_context *plain;    /* for the wide search */
    tp_context *ctx;      /* for the tiles; NULL until it is needed */
    tp_drift_model bound; /* the rig that it was made for */

    tp_tie chips[TP_MOST_CHIPS]; /* of the latest scene */
    int chip_count;              /* 0 if they are not to be trusted */

    tp_ties ties; /* of every scene so far */
    int most_scene_ties, rounds;
    tp_scene_record scenes[TP_MAX_ALIGN_SCENES];
    double sigma_squares, sigma_count; /* of the tiles' disparities */
} tp_aligner;

/* Adds the time since the last call to a stage. */
static inline void tp_charge_time(tp_aligner *aligner, tp_align_stage stage)
{
    aligner->report->stage_ms[stage] += tp_lap_ms(&aligner->clock_s);
}

/* For when the drift has moved far from the context's rig. */
static inline void tp_unbind_context(tp_aligner *aligner)
{
    tp_context_destroy(aligner->ctx);
    aligner->ctx = NULL;
}

/* Brings the drift to within a pixel or so, if the wide search finds enough. */
tp_status tp_align_roughly(tp_aligner *aligner, const tp_align_scene *scene, tp_error *error);

/* Adds a scene's ties, and fits the drift to them alone. */
tp_status tp_tie_scene(tp_aligner *aligner, int index, const tp_align_scene *scene,
                       tp_error *error);

/* Fits the drift to every scene and region, judges the fit, and gives the results. */
tp_status tp_conclude_alignment(tp_aligner *aligner, tp_rig *aligned, tp_outcome *outcome,
                                tp_error *error);

#endif
