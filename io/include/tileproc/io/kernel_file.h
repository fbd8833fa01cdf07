/* One camera's aberration kernels, as a TIFF. */
#ifndef TILEPROC_IO_KERNEL_FILE_H
#define TILEPROC_IO_KERNEL_FILE_H

#include "tileproc/io/folder.h"
#include "tileproc/rig.h"

/** Kernels as the file holds them: tp_kernels, with the taps that tp_kernel_spectrum() takes. */
typedef struct tp_kernel_taps {
    int columns, rows;
    float pitch_px;
    int colours;                     /**< 1 for mono; 3 for red, green, blue. */
    int side;                        /**< Odd, at most TP_MAX_KERNEL_SIDE. */
    const float *taps;               /**< [rows][columns][colours][side][side] */
    const tp_kernel_offset *offsets; /**< [rows][columns][colours]; NULL for none. */
} tp_kernel_taps;

/** Returns as tp_write_bytes(). */
TP_API tp_status tp_write_kernels(tp_folder *folder, const char *name, const tp_kernel_taps *taps,
                                  tp_error *error);

/** The same for kernels that are spectra, or offsets alone.
 *  @param colours  1 or 3. */
TP_API tp_status tp_write_kernel_spectra(tp_folder *folder, const char *name,
                                         const tp_kernels *kernels, int colours, tp_error *error);

/** Reads a kernel file, and checks it against the frame size and the sensor of `rig`.
 *  @param kernels  Receives arrays for tp_kernels_free().
 *  @return TP_OK, TP_ERR_FILE, TP_ERR_FORMAT or TP_ERR_MEMORY. */
TP_API tp_status tp_read_kernels(const char *path, const tp_rig *rig, tp_kernels *kernels,
                                 tp_error *error);

/** Turns taps in memory into what tp_read_kernels() would give for their file. Where every
 *  kernel is a single tap of 1, that is offsets alone.
 *  @return TP_OK, TP_ERR_ARGUMENT or TP_ERR_MEMORY. */
TP_API tp_status tp_kernels_from_taps(const tp_kernel_taps *taps, tp_kernels *kernels,
                                      tp_error *error);

/** Frees the arrays and zeroes the struct. Accepts one that is all zeros. */
TP_API void tp_kernels_free(tp_kernels *kernels);

#endif
