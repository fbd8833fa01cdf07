/* What the reader and the writer of scene.json share. */
#ifndef TILEPROC_IO_SCENE_FORMAT_H
#define TILEPROC_IO_SCENE_FORMAT_H

#define TP_SCENE_FORMAT "tileproc-scene"

enum {
    TP_SCENE_VERSION = 1,
    TP_SCENE_MAX_DISPARITY_PX = 1000000,
    TP_SCENE_MAX_LEVEL = 1000000000, /**< Of the size of the black and the white level. */
    TP_SCENE_MAX_GAIN = 1000,        /**< Of the white balance, and of its reciprocal. */
    TP_SCENE_MAX_SPEED = 100000,     /**< In m/s or rad/s. */
};

#endif
