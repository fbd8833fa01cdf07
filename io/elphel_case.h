/* The settings of a dump folder. */
#ifndef TILEPROC_IO_ELPHEL_CASE_H
#define TILEPROC_IO_ELPHEL_CASE_H

#include "io/elphel_arrays.h"
#include "tileproc/io/elphel.h"

/** Fills in all that is not in the dump files: the rig less its kernel arrays, the settings, the
 *  pairs and the radius.
 *  @param path  Of a case.json; NULL for the settings of the original program. */
tp_status tp_read_elphel_case(const char *path, tp_elphel_dump *dump, tp_error *error);

#endif
