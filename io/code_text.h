/* A code that is written as text. */
#ifndef TILEPROC_IO_CODE_TEXT_H
#define TILEPROC_IO_CODE_TEXT_H

#include <stdbool.h>

#include "tileproc/io/code_file.h"

typedef struct tp_chip_values {
    float (*at)[2];
    size_t count, capacity;
} tp_chip_values;

tp_status tp_add_chip_value(tp_chip_values *values, double re, double im, tp_error *error);

static inline bool tp_is_unit_or_zero(double value)
{
    return value == 0 || value == 1 || value == -1;
}

/** Overwrites the text. Free `values->at` even after a failure. */
tp_status tp_parse_code(char *text, tp_code_type type, tp_chip_values *values, tp_error *error);

#endif
