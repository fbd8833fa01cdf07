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

/** Starts a file that is written piece by piece, beside others. Its stream goes to tp_folder_end(),
 *  or to fclose() if the file is not to be committed. */
tp_status tp_folder_begin(tp_folder *folder, const char *name, FILE **stream, tp_error *error);

/** Closes the stream. `status` and `error` are those of the writing, as from a tp_encoder. */
tp_status tp_folder_end(tp_folder *folder, const char *name, FILE *stream, tp_status status,
                        tp_error *error);

/** Puts the path of the folder's file `name` in front of a failure's message. */
tp_status tp_folder_name_file(const tp_folder *folder, tp_status status, const char *name,
                              tp_error *error);

/** Fails with "cannot write", and the cause that errno holds. */
tp_status tp_cannot_write(tp_error *error);

#endif
