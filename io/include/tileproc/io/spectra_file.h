/* A spectrometer's product as a .npy file, written as it is delivered. */
#ifndef TILEPROC_IO_SPECTRA_FILE_H
#define TILEPROC_IO_SPECTRA_FILE_H

#include "tileproc/io/folder.h"
#include "tileproc/spectrometer.h"

typedef struct tp_spectra_file tp_spectra_file;

/** Powers are float32 [spectrum][plane][channel][bin], and voltages are complex64
 *  [channel][bin][spectrum][polarisation]. */
typedef struct tp_spectra_shape {
    bool is_voltage;
    int planes; /**< From tp_spectrum_planes(). */
    int channels, bins;
    size_t spectra;
} tp_spectra_shape;

/** The array's four sides. */
TP_API void tp_spectra_sides(const tp_spectra_shape *shape, size_t sides[4]);

/** Reserves the disk space for all of the spectra, and for voltages as much again until it is
 *  finished. Destroy it before its folder is closed.
 *  @return TP_OK, TP_ERR_ARGUMENT, TP_ERR_FILE or TP_ERR_MEMORY. */
TP_API tp_status tp_spectra_file_create(tp_folder *folder, const char *name,
                                        const tp_spectra_shape *shape, tp_spectra_file **file,
                                        tp_error *error);

/** Adds `count` spectra, laid out as in a tp_delivery. A failure leaves the earlier ones intact.
 *  @return TP_OK, TP_ERR_ARGUMENT, TP_ERR_FILE or TP_ERR_MEMORY. */
TP_API tp_status tp_spectra_file_add(tp_spectra_file *file, const float *spectra, size_t count,
                                     tp_error *error);

/** Makes the file ready for the commit, with the spectra that it has, even if they are fewer than
 *  planned. @return TP_OK, TP_ERR_ARGUMENT, TP_ERR_FILE or TP_ERR_MEMORY. */
TP_API tp_status tp_spectra_file_finish(tp_spectra_file *file, tp_error *error);

/** With the spectra added so far. */
TP_API tp_spectra_shape tp_spectra_file_shape(const tp_spectra_file *file);

/** Accepts NULL. One that was not finished is not committed. */
TP_API void tp_spectra_file_destroy(tp_spectra_file *file);

#endif
