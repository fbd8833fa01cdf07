/* The settings of a dump folder. */
#ifndef TILEPROC_IO_ELPHEL_CASE_H
#define TILEPROC_IO_ELPHEL_CASE_H

#include "tileproc/io/elphel.h"

/** Elphel's colours run red, blue, green, so this maps an index either way. Alpha stays last. */
static inline int tp_elphel_colour(int colour, int colours)
{
    return colours == 3 && (colour == 1 || colour == 2) ? 3 - colour : colour;
}

/** Fills in all that is not in the dump files: the rig less its kernel arrays, the settings, the
 *  pairs and the radius.
 *  @param path  Of a case.json; NULL for the settings of the original program. */
tp_status tp_read_elphel_case(const char *path, tp_elphel_dump *dump, tp_error *error);

#endif
