/* A report is kept as the tree of its JSON, and the page is drawn from that alone. */
#ifndef TILEPROC_IO_REPORT_TREE_H
#define TILEPROC_IO_REPORT_TREE_H

#include <cjson/cJSON.h>

#include "tileproc/io/report.h"

/* The keys of what every report holds. */
#define TP_FIGURE_BEFORE "residuals_before"
#define TP_FIGURE_AFTER "residuals_after"
#define TP_TABLE_CAMERAS "camera_residuals"
#define TP_TABLE_RANGE "range_error"

struct tp_report {
    cJSON *root;
    cJSON *table; /**< The last one. */
    bool failed;  /**< Memory ran out. */
};

/** Adds to an object, or with a NULL key to an array. Returns `value`, or NULL, which is accepted
 *  as a parent, if memory has run out. */
cJSON *tp_report_add(tp_report *report, cJSON *parent, const char *key, cJSON *value);

/** NaN becomes null. */
void tp_report_add_number(tp_report *report, cJSON *parent, const char *key, double number);

/** NULL becomes null. */
void tp_report_add_text(tp_report *report, cJSON *parent, const char *key, const char *text);

void tp_report_cameras(tp_report *report, const tp_rig *before, const tp_rig_file *after);

static inline cJSON *tp_member(const cJSON *object, const char *key)
{
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

#endif
