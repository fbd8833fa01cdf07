/* The chips that tp_find_offsets() takes, and what it gives. docs/offsets.md describes the files.
 */
#ifndef TILEPROC_IO_OFFSET_FILES_H
#define TILEPROC_IO_OFFSET_FILES_H

#include "tileproc/io/folder.h"
#include "tileproc/offsets.h"

enum { TP_BIP_FILE_COUNT = 10 };

/** Reads a CSV file with the columns x and y, and perhaps gross_x and gross_y.
 *  @param chips  For the caller to free().
 *  @return TP_OK, TP_ERR_FILE, TP_ERR_FORMAT or TP_ERR_MEMORY. */
TP_API tp_status tp_read_chip_list(const char *path, tp_chip **chips, size_t *count,
                                   tp_error *error);

/** Adds PyCuAmpcor's file of gross offsets to those of a grid's chips. Returns as
 *  tp_read_chip_list(), and a failure may have changed some of them. */
TP_API tp_status tp_add_gross_offsets(const char *path, int columns, int rows, tp_chip *chips,
                                      tp_error *error);

/** Measured chips. A list is one column. */
typedef struct tp_offset_field {
    int columns, rows;
    int chip_px[2];
    const tp_chip *chips; /**< [row][column] */
    const tp_offset *offsets;
} tp_offset_field;

/* These return as tp_write_bytes(). */

/** A line for each chip, with all that was measured whatever its status. */
TP_API tp_status tp_write_offsets_csv(tp_folder *folder, const char *name,
                                      const tp_offset_field *field, tp_error *error);

/** A named float page for each value. Only good chips have offsets. */
TP_API tp_status tp_write_offsets_tiff(tp_folder *folder, const char *name,
                                       const tp_offset_field *field, tp_error *error);

/** PyCuAmpcor's five files, each with an ENVI header. Only good chips have offsets.
 *  @param merges_gross  Whether offsets.bip includes the gross offsets. */
TP_API tp_status tp_write_offsets_bip(tp_folder *folder, const tp_offset_field *field,
                                      bool merges_gross, tp_error *error);

/** The names that it writes, from 0 to TP_BIP_FILE_COUNT - 1. */
TP_API const char *tp_bip_file_name(int index);

#endif
