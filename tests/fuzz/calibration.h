/* What the targets for other tools' calibrations share; they differ in their seeds. */
#ifndef TILEPROC_TESTS_FUZZ_CALIBRATION_H
#define TILEPROC_TESTS_FUZZ_CALIBRATION_H

#include <stddef.h>
#include <stdint.h>

/** Imports up to four files. The input's first byte chooses the options, and '@' gives none. */
void fuzz_calibration(const uint8_t *data, size_t size);

#endif
