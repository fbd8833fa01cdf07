/* The files of one scene, checked against each other. */
#ifndef APP_INPUT_SCENE_H
#define APP_INPUT_SCENE_H

#include "app/input/request.h"
#include "app/input/warnings.h"
#include "app/input/window.h"
#include "app/paths.h"
#include "tileproc/io.h"
#include "tileproc/tileproc.h"

typedef struct input_scene {
    /** Optional: a scene that was read with the same options, and outlives this one. Its rig is
     *  borrowed in place of being read again. Any number of threads may share it. */
    const struct input_scene *lender;
    bool
        borrows_rig_file; /**< Not if it reaches the rig by another path, which its report tells. */

    const char *scene_path; /**< The scene.json or Middlebury folder; NULL for a list of images. */
    /** The scene as it is run: what the command line says, over what the file says. */
    tp_scene_file scene;
    const char *const *rig_paths; /**< Of the one calibration; none for rectified images. */
    int rig_path_count;
    tp_import_report import;

    tp_rig rig;    /**< With its reference view, and the conditioning from every source. */
    tp_view view;  /**< It has a lens if the rig is metric. */
    int reference; /**< INPUT_DEFAULT_REFERENCE stands for the origin of --positions. */
    tp_estimates estimates;
    tp_image views[TP_MAX_CAMERAS];
    window tiny; /**< A lone image's own pixels, if it was padded to the least frame. */
    input_warnings *warnings; /**< The command's. */

    /* What the fields above borrow from. */
    tp_scene_file scene_file;
    char found_path[PATH_MAX];
    tp_middlebury middlebury;
    tp_rig_file rig_file; /**< Without what was only estimated from this scene. */
    tp_picture pictures[TP_MAX_CAMERAS];
    window windows[TP_MAX_CAMERAS];
    void *window_masks[TP_MAX_CAMERAS];

    /* What is lent: `rig_file` before the images had their say, and `rig` before the estimates. */
    tp_rig_file imported;
    tp_rig placed;
} input_scene;

/** Whether an input is a scene.json or a folder, and not an image. */
bool input_is_scene(const char *path);

/** Fills in the scene and the rig's paths alone. `inputs` starts as all zeros but for `warnings`
 *  and `lender`. */
tp_status input_find_scene(const input_request *request, input_scene *inputs, tp_error *error);

/** Puts what the command line says over what the scene says. */
void input_apply_options(const input_request *request, tp_scene_file *scene);

/** Gives a rig so many rectified cameras: at --positions, or else in a row. */
void input_place_cameras(const input_request *request, int count, tp_rig *rig);

/** Reads the files that were found, and those that the checked request names.
 *  Returns TP_ERR_FIT for a scene that needs another rig than its lender's. */
tp_status input_read_scene(const input_request *request, input_scene *inputs, tp_error *error);

/** NULL for a rig at rest. */
const tp_motion *input_motion(const input_scene *inputs);

/** Keeps the outputs from replacing any file that was read. */
tp_status input_protect(const input_scene *inputs, tp_folder *folder, tp_error *error);

void input_scene_free(input_scene *inputs);

#endif
