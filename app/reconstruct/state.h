/* Everything that one reconstruction knows, and its steps. No image is kept: the scenes are read
 * once for their poses, and the keys again for the model. */
#ifndef APP_RECONSTRUCT_STATE_H
#define APP_RECONSTRUCT_STATE_H

#include "app/input/sequence.h"
#include "app/progress.h"
#include "app/reconstruct/request.h"

/** One scene's images. It points into itself. */
typedef struct loaded_scene {
    input_request request;
    input_scene inputs;
    input_warnings warnings;
} loaded_scene;

typedef struct scene_record {
    char *failure; /**< Why it was skipped, or NULL. Such a scene's waypoint is lost. */
    bool is_key;
    int tiles_used, tiles_rejected;
    float residual_px;
    /* Of a key. */
    tp_range range;       /**< That the first pass found, unless one is given. */
    uint8_t *tile_states; /**< Until it is fused. */
    float moving_share;   /**< Of the tiles that were tested. */
} scene_record;

typedef enum reconstruct_stage {
    STAGE_START,
    STAGE_READ, /**< Only the wait for images that were not ready. */
    STAGE_MATCH,
    STAGE_TRACK,
    STAGE_KEYS,
    STAGE_ACCUMULATE,
    STAGE_FUSE,
    STAGE_WRITE,
    STAGE_COUNT
} reconstruct_stage;

typedef struct reconstruction {
    reconstruct_request request;
    input_sequence sequence;
    loaded_scene *first; /**< The first that could be read. It lends its rig to the others. */
    tp_folder *folder;
    tp_context *ctx;
    size_t tile_count;

    int scene_count;
    scene_record *scenes;
    tp_waypoint *waypoints;
    char **image_paths;      /**< [scenes][cameras]; NULL where a scene failed. */
    const char *time_source; /**< As the report has it. */
    bool has_seconds;        /**< Else the times only count the scenes. */

    int key_count;
    int accumulated;     /**< Scenes for each key; 0 until the first key has settled it. */
    float sigma_px;      /**< The first key's median. */
    tp_pose_result last; /**< Of the last scene that was tracked. */
    tp_model model;
    char image_folder[PATH_MAX]; /**< Where COLMAP's names start. */

    int failed_count;
    progress progress;
    input_warnings warnings;
    double stage_ms[STAGE_COUNT], lap_start_s;
} reconstruction;

/** Adds the time since the last call to a stage. */
void reconstruct_lap(reconstruction *job, reconstruct_stage stage);

/** Reports a scene as bad, and leaves it out from here on. */
tp_status reconstruct_skip(reconstruction *job, int index, const tp_error *reason, tp_error *error);

/** Without the scenes that failed. */
static inline bool reconstruct_is_lost(const reconstruction *job, int index)
{
    return job->waypoints[index].is_lost && !job->scenes[index].failure;
}

/** Gives each waypoint its time, and with a trajectory its pose. */
tp_status reconstruct_find_times(reconstruction *job, tp_error *error);

/** Reads every scene, finds the poses that are not given, and chooses the keys. */
tp_status reconstruct_track(reconstruction *job, tp_error *error);

/** Measures the keys' depth, and fuses them into the model. */
tp_status reconstruct_fuse(reconstruction *job, tp_error *error);

/** Claims the outputs' names, so that a refusal comes before the work. */
tp_status reconstruct_open_folder(reconstruction *job, tp_error *error);

/** Writes all but the keys and the report. */
tp_status reconstruct_write(reconstruction *job, tp_error *error);

tp_status reconstruct_write_report(reconstruction *job, tp_error *error);

void reconstruct_print_summary(const reconstruction *job);

#endif
