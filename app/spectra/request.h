/* What the command line of `tileproc spectra` asks for. */
#ifndef APP_SPECTRA_REQUEST_H
#define APP_SPECTRA_REQUEST_H

#include "tileproc/io.h"
#include "tileproc/tileproc.h"

enum { SPECTRA_MAX_WEIGHTS = 4096 };

typedef enum spectra_conjugation {
    CONJUGATED_AUTO,
    CONJUGATED_YES,
    CONJUGATED_NO,
} spectra_conjugation;

typedef struct spectra_request {
    const char *const *paths;
    int path_count;
    const char *output_path;
    tp_recording_options recording;
    spectra_conjugation conjugation;
    tp_spectrometer_settings settings; /**< Less what the recording gives. */
    float weights[SPECTRA_MAX_WEIGHTS];
    tp_options backend;
} spectra_request;

extern const char *const spectra_mode_names[];

/** Wrong usage ends the program. */
void spectra_parse(int argc, char **argv, spectra_request *request);

#endif
