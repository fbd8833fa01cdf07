/* scene.json: the images of one moment. */
#ifndef TILEPROC_IO_SCENE_FILE_H
#define TILEPROC_IO_SCENE_FILE_H

#include <stdbool.h>

#include "tileproc/depth.h"
#include "tileproc/io/folder.h"
#include "tileproc/io/picture.h"
#include "tileproc/rig.h"

typedef struct tp_scene_file {
    int image_count;
    tp_frame_source images[TP_MAX_CAMERAS]; /**< In camera order. */
    const char *rig_path;                   /**< NULL for rectified images. */
    bool has_range;
    tp_range range; /**< Of the scene's disparities. */

    /* What the scene says about all its images. It overrides what their files say. */
    bool has_sensor;
    tp_sensor sensor;
    bool has_black;
    float black[3], white;  /**< As in tp_conditioning; `white` is 0 if it is not given. */
    float white_balance[3]; /**< As in tp_rig; all zeros if it is not given. */

    bool has_motion;
    tp_motion motion;
} tp_scene_file;

/** Reads the JSON alone. The paths come back ready to open.
 *  @return TP_OK, TP_ERR_FILE, TP_ERR_FORMAT or TP_ERR_MEMORY. */
TP_API tp_status tp_read_scene(const char *path, tp_scene_file *file, tp_error *error);

/** Frees what tp_read_scene() gave and zeroes the struct. Accepts one that is all zeros. */
TP_API void tp_scene_file_free(tp_scene_file *file);

/** Writes the JSON alone, with the paths as given: they are relative to `folder`.
 *  Returns as tp_write_bytes(). */
TP_API tp_status tp_write_scene(tp_folder *folder, const char *name, const tp_scene_file *file,
                                tp_error *error);

#endif
