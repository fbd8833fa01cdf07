/* What the writers of NumPy's .npy share. */
#ifndef TILEPROC_IO_NPY_H
#define TILEPROC_IO_NPY_H

#include <stdio.h>

/** Writes the header of an array of at most 32 dimensions.
 *  @param type  "<f4" or "<c8". */
void tp_put_npy_header(FILE *stream, const char *type, const size_t *shape, int rank);

#endif
