/* Every camera's files in one list, while they are sorted into moments. */
#ifndef TILEPROC_IO_SERIES_ENTRY_H
#define TILEPROC_IO_SERIES_ENTRY_H

#include "io/name_list.h"
#include "io/name_time.h"

typedef struct tp_series_entry {
    tp_named_file *file;
    int camera, moment;
    const char *key; /* the name's words that tell the moment */
    int key_length;
    int64_t time, gap; /* the latter to its camera's nearest other image */
} tp_series_entry;

static inline int64_t tp_least(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

/* Fills `entries` with the lists' files, in the order of their moments and then of their cameras.
 * Returns the number of moments, or 0 if the names are not all times of this form. */
int tp_sort_by_time(const tp_name_list *lists, int camera_count, tp_time_form form,
                    tp_series_entry *entries);

#endif
