/* Which of an Elphel calibration's files is which. */
#ifndef TILEPROC_IO_IMPORT_ELPHEL_FILES_H
#define TILEPROC_IO_IMPORT_ELPHEL_FILES_H

#include "io/import/import.h"

typedef enum tp_elphel_kind {
    TP_ELPHEL_SENSOR,   /**< sensor-NN.calib-tiff */
    TP_ELPHEL_CLT,      /**< clt-NN.clt-tiff */
    TP_ELPHEL_SETTINGS, /**< *.corr-xml */
    TP_ELPHEL_GEOMETRY, /**< This and the rest are dumps. */
    TP_ELPHEL_VECTOR,
    TP_ELPHEL_SPECTRA,
    TP_ELPHEL_OFFSETS,
    TP_ELPHEL_UNUSED,
    TP_ELPHEL_KINDS,
} tp_elphel_kind;

/** The files of one kind, by rising number: a stack's channel, or a dump's sensor. */
typedef struct tp_elphel_list {
    int count;
    tp_source *sources[TP_MAX_CAMERAS];
    int numbers[TP_MAX_CAMERAS];
} tp_elphel_list;

typedef struct tp_elphel_files {
    tp_elphel_list of[TP_ELPHEL_KINDS];
    const char *prefix; /**< "main" or "aux", by the options or the dumps; else NULL. */
} tp_elphel_files;

bool tp_elphel_recognises(const tp_source *source);

/** Also reads each stack's properties into its source's tree. */
tp_status tp_elphel_sort_files(tp_import *import, tp_elphel_files *files);

/** NULL if there is none of that number. */
tp_source *tp_elphel_find(const tp_elphel_list *list, int number);

#endif
