/* What every writer shares. */
#ifndef TILEPROC_IO_OUTPUT_H
#define TILEPROC_IO_OUTPUT_H

#include <stdio.h>

#include "tileproc/io/folder.h"

/** Writes `content` to an empty stream, which can also seek and read. The message gives the cause
 *  alone. The stream is checked for errors afterwards, so fwrite()'s result may be ignored. */
typedef tp_status tp_encoder(FILE *stream, const void *content, tp_error *error);

/** Writes one of the folder's files, and names it in any message. */
tp_status tp_folder_encode(tp_folder *folder, const char *name, tp_encoder *encoder,
                           const void *content, tp_error *error);

/** Fails with "cannot write", and the cause that errno holds. */
tp_status tp_cannot_write(tp_error *error);

#endif
