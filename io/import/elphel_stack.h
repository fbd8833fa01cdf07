/* ImageJ stacks of floats, in which Elphel keeps its calibrations. Messages give the cause alone.
 */
#ifndef TILEPROC_IO_IMPORT_ELPHEL_STACK_H
#define TILEPROC_IO_IMPORT_ELPHEL_STACK_H

#include <cjson/cJSON.h>

#include "io/tiff_file.h"

/** It must not move while open. */
typedef struct tp_stack {
    tp_input input;
    tp_tiff tiff;
    uint32_t width, height; /**< Of the first slice, and so of all. */
    int slices_read;
} tp_stack;

/** Close it even after a failure. */
tp_status tp_stack_open(const char *path, tp_stack *stack, tp_error *error);

void tp_stack_close(tp_stack *stack);

/** Before any slice is read: the properties in the stack's "info" text, as an object of strings,
 *  which is empty if there are none. The caller frees it even after a failure. */
tp_status tp_stack_properties(const tp_stack *stack, cJSON **properties, tp_error *error);

bool tp_stack_has_more(const tp_stack *stack);

/** The next slice, as [height][width] floats. The caller frees it even after a failure. */
tp_status tp_stack_read(tp_stack *stack, tp_picture *slice, tp_error *error);

#endif
