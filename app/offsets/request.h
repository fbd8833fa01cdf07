/* The command line of tileproc offsets. */
#ifndef APP_OFFSETS_REQUEST_H
#define APP_OFFSETS_REQUEST_H

#include "tileproc/io.h"
#include "tileproc/offsets.h"

enum { OFFSETS_TIFF, OFFSETS_CSV, OFFSETS_BIP, OFFSETS_OUTPUT_COUNT };

typedef enum mosaic_choice { MOSAIC_AUTO, MOSAIC_YES, MOSAIC_NO } mosaic_choice;

typedef struct offsets_request {
    const char *paths[2];     /**< The reference's and the secondary's. */
    tp_raw_layout layouts[2]; /**< The width is 0 unless it was given. */
    mosaic_choice mosaic;
    float no_data; /**< NaN unless it was given. */

    const char *list_path, *gross_path;
    tp_chip_grid grid; /**< Its gross offset is for a list too. */

    tp_offset_settings settings;
    tp_options backend;

    const char *output_path;
    bool outputs[OFFSETS_OUTPUT_COUNT];
    bool merges_gross;
} offsets_request;

/* By tp_sum_method, tp_deramp and tp_zoom. */
extern const char *const offsets_method_names[], *const offsets_deramp_names[],
                                                     *const offsets_zoom_names[];

/** Wrong usage ends the program. */
void offsets_parse(int argc, char **argv, offsets_request *request);

#endif
