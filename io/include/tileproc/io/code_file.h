/* A period of a spreading code, for tp_correlator_create(). docs/taps.md describes the files. */
#ifndef TILEPROC_IO_CODE_FILE_H
#define TILEPROC_IO_CODE_FILE_H

#include "tileproc/taps.h"

typedef enum tp_code_type {
    TP_CODE_AUTO,  /**< Told by the name and the content, and refused if they leave a doubt. */
    TP_CODE_LIST,  /**< Text in which every number is a chip. */
    TP_CODE_PAIRS, /**< Text in which real and imaginary parts take turns. */
    TP_CODE_I8,    /**< This and the rest are flat and little-endian. */
    TP_CODE_I16,
    TP_CODE_F32,
    TP_CODE_F64,
    TP_CODE_CF32,
    TP_CODE_CF64,
} tp_code_type;

/** A code of zeros and ones is taken as bits: 0 becomes +1, and 1 becomes -1.
 *  @param chips  [length][re, im], for the caller to free().
 *  @return TP_OK, TP_ERR_ARGUMENT, TP_ERR_FILE, TP_ERR_FORMAT or TP_ERR_MEMORY. */
TP_API tp_status tp_read_code(const char *path, tp_code_type type, float **chips, int *length,
                              tp_error *error);

#endif
