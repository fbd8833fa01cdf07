#include "tileproc/io/series.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "io/camera_names.h"
#include "io/input.h"
#include "io/series_entry.h"

/* How many words at each end of a name tell the camera, and not the moment. */
typedef struct label {
    int before, after;
} label;

typedef tp_series_entry entry;

typedef struct matching {
    tp_name_list lists[TP_MAX_CAMERAS];
    entry *entries;
    size_t entry_count;
} matching;

static int count_words(const char *words, size_t length)
{
    int count = 0;
    for (size_t i = 0; i < length; i++) {
        count += words[i] == ' ';
    }
    return count;
}

static const char *skip_words(const char *words, int count)
{
    for (; count > 0 && *words; words++) {
        count -= *words == ' ';
    }
    return words;
}

static bool has_number(const tp_named_file *file)
{
    return strpbrk(file->words, "0123456789") != NULL;
}

/* The first name with a number if most have one, and otherwise NULL. */
static const tp_named_file *find_numbered(const tp_name_list *list)
{
    const tp_named_file *first = NULL;
    size_t count = 0;
    for (size_t i = 0; i < list->count; i++) {
        if (has_number(&list->files[i]) && count++ == 0) {
            first = &list->files[i];
        }
    }
    return 2 * count > list->count ? first : NULL;
}

/* The words that all of a camera's names begin and end with. Among numbered names, a stray such as
 * board.png does not count. */
static label find_label(const tp_name_list *list)
{
    const tp_named_file *numbered = find_numbered(list);
    const char *first = (numbered ? numbered : list->files)->words;
    const size_t length = strlen(first);
    label common = {INT_MAX, INT_MAX};
    for (size_t i = 0; i < list->count; i++) {
        if (numbered && !has_number(&list->files[i])) {
            continue;
        }
        const char *own = list->files[i].words;
        const size_t own_length = strlen(own), shorter = length < own_length ? length : own_length;
        size_t head = 0, tail = 0;
        while (head < shorter && first[head] == own[head]) {
            head++;
        }
        while (tail < shorter && first[length - 1 - tail] == own[own_length - 1 - tail]) {
            tail++;
        }
        /* The first space of a common tail ends a word that differs. */
        const int after = count_words(own + own_length - tail, tail) - (tail > 0 && tail < shorter);
        common =
            (label){tp_least(common.before, count_words(own, head)), tp_least(common.after, after)};
    }
    return common;
}

static int compare_keys(const entry *a, const entry *b)
{
    const int order = memcmp(a->key, b->key, tp_least(a->key_length, b->key_length));
    return order ? order : a->key_length - b->key_length;
}

static int compare_entries(const void *a, const void *b)
{
    const entry *first = a, *second = b;
    const int order = compare_keys(first, second);
    return order ? order : first->camera - second->camera;
}

/* Sorts the files into moments, with no label longer than `most`. Returns how many there are. */
static int sort_into_moments(matching *match, int camera_count, label most)
{
    entry *next = match->entries;
    for (int camera = 0; camera < camera_count; camera++) {
        const tp_name_list *list = &match->lists[camera];
        const label common = find_label(list);
        const bool is_numbered = find_numbered(list) != NULL;
        for (size_t i = 0; i < list->count; i++) {
            const label own = is_numbered && !has_number(&list->files[i]) ? (label){0, 0} : common;
            const char *key = skip_words(list->files[i].words, tp_least(own.before, most.before));
            const int kept = count_words(key, strlen(key)) - tp_least(own.after, most.after);
            *next++ = (entry){&list->files[i], camera, 0, key, (int)(skip_words(key, kept) - key)};
        }
    }
    qsort(match->entries, match->entry_count, sizeof *next, compare_entries);
    for (entry *at = match->entries + 1; at < next; at++) {
        at->moment = at[-1].moment + (compare_keys(at - 1, at) != 0);
    }
    return next[-1].moment + 1;
}

/* Labels may differ in length, as "left" and "right rear" do. But a camera that lacks some files
 * may also seem to have a longer one than it has. The reading that matches more files is taken. */
static int find_moments(matching *match, int camera_count)
{
    const label whole = {INT_MAX, INT_MAX};
    label shortest = whole;
    for (int camera = 0; camera < camera_count; camera++) {
        const label own = find_label(&match->lists[camera]);
        shortest =
            (label){tp_least(shortest.before, own.before), tp_least(shortest.after, own.after)};
    }
    const int by_whole = sort_into_moments(match, camera_count, whole);
    const int by_shortest = sort_into_moments(match, camera_count, shortest);
    return by_shortest <= by_whole ? by_shortest : sort_into_moments(match, camera_count, whole);
}

static tp_status check_moments(const matching *match, int camera_count, tp_error *error)
{
    bool is_matched[TP_MAX_CAMERAS] = {camera_count == 1};
    for (size_t i = 1; i < match->entry_count; i++) {
        const entry *a = &match->entries[i - 1], *b = a + 1;
        if (a->moment != b->moment) {
            continue;
        }
        if (a->camera == b->camera) {
            return tp_fail(error, TP_ERR_FILE,
                           "%s and %s are both camera %d's image of one moment, expected one: "
                           "choose with a pattern, such as '*.png'",
                           a->file->path, b->file->path, a->camera);
        }
        if (strcmp(a->file->path, b->file->path) == 0) {
            return tp_fail(error, TP_ERR_FILE, "%s is given for cameras %d and %d, expected one",
                           a->file->path, a->camera, b->camera);
        }
        is_matched[a->camera] = is_matched[b->camera] = true;
    }
    for (int camera = 0; camera < camera_count; camera++) {
        if (!is_matched[camera]) {
            return tp_fail(error, TP_ERR_FILE,
                           "no image of camera %d, such as %s, matches another camera's, such as "
                           "%s: expected the same number or name for the same moment, or times "
                           "within a third of the frame period",
                           camera, match->lists[camera].files[0].path,
                           match->lists[camera == 0].files[0].path);
        }
    }
    return TP_OK;
}

/* Returns the number of moments by the first form of time that matches every camera, or else 0. */
static int find_moments_by_time(matching *match, int camera_count, bool *are_seconds)
{
    for (tp_time_form form = 0; form < TP_TIME_FORM_COUNT; form++) {
        const int moments = tp_sort_by_time(match->lists, camera_count, form, match->entries);
        if (moments > 0 && check_moments(match, camera_count, NULL) == TP_OK) {
            *are_seconds = form != TP_TIME_TICKS;
            return moments;
        }
    }
    return 0;
}

static tp_status match_files(matching *match, tp_series *series, tp_error *error)
{
    match->entries = calloc(match->entry_count + 1, sizeof *match->entries);
    if (!match->entries) {
        return tp_out_of_memory(error);
    }
    bool has_times = false;
    int moments = find_moments_by_time(match, series->camera_count, &has_times);
    moments = moments ? moments : find_moments(match, series->camera_count);
    if (check_moments(match, series->camera_count, error) != TP_OK) {
        return TP_ERR_FILE;
    }
    series->paths = calloc((size_t)moments * series->camera_count, sizeof *series->paths);
    series->times_s = has_times ? calloc(moments, sizeof *series->times_s) : NULL;
    if (!series->paths || (has_times && !series->times_s)) {
        return tp_out_of_memory(error);
    }
    series->moment_count = moments;
    for (size_t i = match->entry_count; i-- > 0;) {
        const entry *at = &match->entries[i];
        if (has_times) {
            series->times_s[at->moment] = (double)at->time / TP_NS_A_SECOND;
        }
        series->paths[(size_t)at->moment * series->camera_count + at->camera] = at->file->path;
        at->file->path = NULL;
    }
    return TP_OK;
}

/* A source without images adds no camera. */
static tp_status add_camera(const char *source, matching *match, tp_series *series, tp_error *error)
{
    tp_name_list list;
    tp_status status = tp_list_images(source, &list, error);
    if (status == TP_OK && list.count > 0 && series->camera_count == TP_MAX_CAMERAS) {
        status = tp_fail(error, TP_ERR_ARGUMENT, "%s: expected at most %d cameras", source,
                         TP_MAX_CAMERAS);
    }
    if (status != TP_OK || list.count == 0) {
        tp_name_list_free(&list);
        return status;
    }
    match->entry_count += list.count;
    match->lists[series->camera_count] = list;
    series->sources[series->camera_count] = strdup(source);
    return series->sources[series->camera_count++] ? TP_OK : tp_out_of_memory(error);
}

static void free_lists(matching *match)
{
    for (int i = 0; i < TP_MAX_CAMERAS; i++) {
        tp_name_list_free(&match->lists[i]);
    }
    match->entry_count = 0;
}

/* Makes cameras of the first list's files, if their names tell of several. */
static tp_status split_cameras(matching *match, tp_series *series, tp_error *error)
{
    int count;
    tp_status status = tp_split_by_camera(match->lists, &count, error);
    match->entry_count = 0;
    for (int i = 0; i < count; i++) {
        match->entry_count += match->lists[i].count;
    }
    series->camera_count = count;
    for (int i = 0; status == TP_OK && count > 1 && i < count; i++) {
        free(series->sources[i]);
        series->sources[i] = strdup(match->lists[i].files[0].path);
        status = series->sources[i] ? TP_OK : tp_out_of_memory(error);
    }
    return status;
}

/* It is one camera's, unless its folders hold more images than it does itself, or the images'
 * names tell of several. */
static tp_status add_lone_source(const char *source, matching *match, tp_series *series,
                                 tp_error *error)
{
    tp_name_list folders = {0}, own = {0};
    tp_status status = tp_list_images(source, &own, error);
    status = status ? status : tp_list_folders(source, &folders, error);
    for (size_t i = 0; status == TP_OK && i < folders.count; i++) {
        status = add_camera(folders.files[i].path, match, series, error);
    }
    if (status == TP_OK && match->entry_count <= own.count) {
        free_lists(match);
        tp_series_free(series);
        status = add_camera(source, match, series, error);
        status = status || own.count == 0 ? status : split_cameras(match, series, error);
    }
    tp_name_list_free(&folders);
    tp_name_list_free(&own);
    return status;
}

tp_status tp_find_series(const char *const *sources, int source_count, tp_series *series,
                         tp_error *error)
{
    if (!series || !sources || source_count < 1) {
        return tp_fail(error, TP_ERR_ARGUMENT, "the series is NULL, or there are no sources");
    }
    *series = (tp_series){0};
    for (int i = 0; i < source_count; i++) {
        if (!sources[i] || !sources[i][0]) {
            return tp_fail(error, TP_ERR_ARGUMENT, "camera %d's source has no name", i);
        }
    }
    matching match = {0};
    tp_status status = TP_OK;
    for (int i = 0; status == TP_OK && i < source_count; i++) {
        status = source_count == 1 ? add_lone_source(sources[i], &match, series, error)
                                   : add_camera(sources[i], &match, series, error);
        if (status == TP_OK && series->camera_count <= i) {
            status = TP_ERR_FILE;
            const bool is_absent = !strpbrk(sources[i], "*?[") && access(sources[i], F_OK) != 0;
            tp_fail(error, status, "%s: found no images, %s", sources[i],
                    is_absent ? "as there is no such file or folder"
                              : "expected a folder or a pattern with PNG, JPEG, JP4, TIFF, DNG, "
                                "PNM or PFM files");
        }
    }
    status = status ? status : match_files(&match, series, error);
    free_lists(&match);
    free(match.entries);
    if (status != TP_OK) {
        tp_series_free(series);
    }
    return status;
}

void tp_series_free(tp_series *series)
{
    for (size_t i = 0; i < (size_t)series->moment_count * series->camera_count; i++) {
        free(series->paths[i]);
    }
    for (int i = 0; i < series->camera_count; i++) {
        free(series->sources[i]);
    }
    free(series->paths);
    free(series->times_s);
    *series = (tp_series){0};
}
