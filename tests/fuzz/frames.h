/* What the targets of the picture formats share. */
#ifndef TILEPROC_TESTS_FUZZ_FRAMES_H
#define TILEPROC_TESTS_FUZZ_FRAMES_H

#include "tests/fuzz/fuzz.h"
#include "tileproc/io/picture.h"

/** Reads a frame, and aborts if the result breaks a promise of picture.h. */
void fuzz_frame(const tp_frame_source *source);

#endif
