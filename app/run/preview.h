/* A map in colour, with its scale. */
#ifndef APP_RUN_PREVIEW_H
#define APP_RUN_PREVIEW_H

#include "app/run/value_map.h"
#include "tileproc/io.h"

typedef struct preview {
    const value_map *map; /**< Per pixel or per tile. */
    int width, height;    /**< Of the frame. */
    tp_range scale;
    const char *title;
} preview;

/** Chooses the disparities at the two ends of the colour map. */
tp_status preview_measure(const value_map *disparity, tp_range *scale, tp_error *error);

/** Writes a PNG of the map at the frame's size, above a legend. */
tp_status preview_write(tp_folder *folder, const char *name, const preview *content,
                        tp_error *error);

#endif
