/* Moments from times that differ between the cameras by jitter. */
#include <stdlib.h>

#include "io/series_entry.h"

typedef tp_series_entry entry;

/* Images of one moment lie within so small a part of the period that a camera's next one cannot
 * stand in for one that it dropped, even if the period is taken for thrice what it is. */
enum { PARTS_OF_PERIOD = 3 };

/* Shorter steps are those of a counter. */
enum { LEAST_PERIOD_NS = 1000001, LEAST_PERIOD_TICKS = 1000 };

static int compare_times(const void *a, const void *b)
{
    const entry *first = a, *second = b;
    return (first->time > second->time) - (first->time < second->time);
}

static int compare_gaps(const void *a, const void *b)
{
    const entry *first = a, *second = b;
    return (first->gap > second->gap) - (first->gap < second->gap);
}

static int compare_places(const void *a, const void *b)
{
    const entry *first = a, *second = b;
    return first->moment != second->moment ? first->moment - second->moment
                                           : first->camera - second->camera;
}

/* Returns false unless each of a camera's files has a time of its own. */
static bool read_times(const tp_name_list *list, int camera, tp_time_form form, entry *own)
{
    const int64_t unit = form == TP_TIME_TICKS ? 1 : TP_NS_A_SECOND;
    for (size_t i = 0; i < list->count; i++) {
        own[i] = (entry){&list->files[i], camera, .time = tp_name_time(list->files[i].name, form),
                         .gap = INT64_MAX};
        /* A number that falls as the names go on is only a part of their time, or none. */
        const bool falls = i > 0 && own[i].time / unit < own[i - 1].time / unit;
        if (own[i].time < 0 || (falls && form >= TP_TIME_SECONDS)) {
            return false;
        }
    }
    qsort(own, list->count, sizeof *own, compare_times);
    for (size_t i = 1; i < list->count; i++) {
        own[i].gap = own[i].time - own[i - 1].time;
        own[i - 1].gap = tp_least(own[i - 1].gap, own[i].gap);
        if (own[i].gap == 0) {
            return false;
        }
    }
    return true;
}

int tp_sort_by_time(const tp_name_list *lists, int camera_count, tp_time_form form, entry *entries)
{
    size_t count = 0;
    for (int camera = 0; camera < camera_count; count += lists[camera++].count) {
        if (!read_times(&lists[camera], camera, form, entries + count)) {
            return 0;
        }
    }
    qsort(entries, count, sizeof *entries, compare_gaps);
    const int64_t period = entries[(count - 1) / 2].gap;
    if (period == INT64_MAX ||
        period < (form == TP_TIME_TICKS ? LEAST_PERIOD_TICKS : LEAST_PERIOD_NS)) {
        return 0;
    }
    qsort(entries, count, sizeof *entries, compare_times);
    int moments = 0;
    int64_t start = 0, gap = 0; /* of the moment in hand; a burst has less than the period */
    for (entry *at = entries; at < entries + count; at++) {
        gap = tp_least(gap, at->gap);
        if (at == entries || at->time - start > (gap - 1) / PARTS_OF_PERIOD) {
            start = at->time;
            gap = tp_least(period, at->gap);
            moments++;
        }
        at->moment = moments - 1;
    }
    qsort(entries, count, sizeof *entries, compare_places);
    return moments;
}
