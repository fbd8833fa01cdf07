/* The dump files of Elphel's test program. docs/elphel.md describes them. */
#ifndef TILEPROC_IO_ELPHEL_H
#define TILEPROC_IO_ELPHEL_H

#include <stdbool.h>

#include "tileproc/io/folder.h"
#include "tileproc/rig.h"
#include "tileproc/stages.h"

enum { TP_ELPHEL_MAX_INPUTS = 4 * TP_MAX_CAMERAS + 1 };

/** A dump folder, in this library's conventions. */
typedef struct tp_elphel_dump {
    const char *prefix; /**< "main" or "aux". */
    bool has_case_file; /**< Without case.json the settings are the original program's. */
    tp_rig rig;
    tp_settings settings;
    tp_image views[TP_MAX_CAMERAS];

    tp_tile *tiles; /**< The original's grid, in which a partial tile does not count. */
    size_t tile_count;
    float *centres_px; /**< [camera][tile][x, y] */
    tp_pair pairs[TP_MAX_PAIRS];
    int pair_count; /**< May be 0. */
    int radius;

    char *input_paths[TP_ELPHEL_MAX_INPUTS]; /**< The files that were read. */
    int input_count;
} tp_elphel_dump;

/** Reads a dump folder.
 *  @param prefix  "main" or "aux"; NULL for "main" unless the folder has only "aux".
 *  @return TP_OK, TP_ERR_ARGUMENT, TP_ERR_FILE, TP_ERR_FORMAT or TP_ERR_MEMORY. */
TP_API tp_status tp_read_elphel(const char *path, const char *prefix, tp_elphel_dump *dump,
                                tp_error *error);

/** Frees what tp_read_elphel() gave and zeroes the struct. Accepts one that is all zeros. */
TP_API void tp_elphel_dump_free(tp_elphel_dump *dump);

/** The dump's job, which points into `dump`. The caller adds the outputs. */
TP_API tp_job tp_elphel_job(const tp_elphel_dump *dump);

/** Whether tp_write_elphel() needs this output of the job. */
TP_API bool tp_elphel_needs(const tp_elphel_dump *dump, tp_output output);

/** Protects the dump's files and claims the names of its results. Returns as tp_folder_claim(). */
TP_API tp_status tp_claim_elphel(tp_folder *folder, const tp_elphel_dump *dump, tp_error *error);

/** Writes the original's four kinds of result from the job's outputs, which are in host memory.
 *  Returns as tp_write_bytes(). */
TP_API tp_status tp_write_elphel(tp_folder *folder, const tp_elphel_dump *dump, const tp_job *job,
                                 tp_error *error);

#endif
