#include "tileproc/io/middlebury.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "io/c_locale.h"
#include "io/input.h"

typedef struct search {
    const char *folder;
    bool is_out_of_memory;
} search;

/* The path of the first of `names`, which end with NULL, that the folder has; or NULL. */
static const char *find(search *place, const char *const *names)
{
    for (; *names; names++) {
        char *path = tp_format("%s%s%s", place->folder, tp_separator(place->folder), *names);
        place->is_out_of_memory |= !path;
        if (path && access(path, F_OK) == 0) {
            return path;
        }
        free(path);
    }
    return NULL;
}

#define FIND(place, ...) find(place, (const char *const[]){__VA_ARGS__, NULL})

/* The sets of 2001 and 2003 have an im0 and an im1 too, but their truth is for im2 and im6. */
static void find_pair(search *place, const char **paths)
{
    static const char *const pairs[][2] = {
        {"im2.png", "im6.png"},
        {"im2.ppm", "im6.ppm"},
        {"view1.png", "view5.png"},
        {"im0.png", "im1.png"},
    };
    for (size_t i = 0; !paths[0] && i < sizeof pairs / sizeof *pairs; i++) {
        const char *left = FIND(place, pairs[i][0]), *right = FIND(place, pairs[i][1]);
        if (left && right) {
            paths[0] = left;
            paths[1] = right;
        } else {
            free((void *)left);
            free((void *)right);
        }
    }
}

tp_status tp_find_middlebury(const char *folder, tp_middlebury *files, tp_error *error)
{
    search place = {.folder = folder};
    *files = (tp_middlebury){
        .calibration_path = FIND(&place, "calib.txt"),
        .truth_path =
            FIND(&place, "disp0GT.pfm", "disp0.pfm", "disp2.png", "disp2.pgm", "disp1.png"),
        .mask_path = FIND(&place, "mask0nocc.png"),
    };
    find_pair(&place, files->image_paths);
    if (place.is_out_of_memory) {
        tp_middlebury_free(files);
        return tp_name_file(tp_out_of_memory(error), folder, error);
    }
    return TP_OK;
}

void tp_middlebury_free(tp_middlebury *files)
{
    free((void *)files->image_paths[0]);
    free((void *)files->image_paths[1]);
    free((void *)files->calibration_path);
    free((void *)files->truth_path);
    free((void *)files->mask_path);
    *files = (tp_middlebury){0};
}

enum { MAX_CALIBRATION_BYTES = 16384, MATRIX_NUMBERS = 9 };
enum { CAM0, DOFFS, BASELINE, WIDTH, HEIGHT, NDISP, KEY_COUNT };

/* The limits are those of a key's first number. */
static const struct key {
    const char *name;
    double min, max;
    int count;
    bool is_required;
} keys[KEY_COUNT] = {
    [CAM0] = {"cam0", 1e-3, TP_METRIC_MAX, MATRIX_NUMBERS, true},
    [DOFFS] = {"doffs", -TP_METRIC_MAX, TP_METRIC_MAX, 1, true},
    [BASELINE] = {"baseline", 1e-3, TP_METRIC_MAX, 1, true},
    [WIDTH] = {"width", 1, TP_MAX_SIDE, 1, false},
    [HEIGHT] = {"height", 1, TP_MAX_SIDE, 1, false},
    [NDISP] = {"ndisp", 1, TP_MAX_SIDE, 1, false},
};

typedef struct entry {
    bool is_given;
    double numbers[MATRIX_NUMBERS];
} entry;

static tp_status parse_value(const struct key *key, const char *text, entry *value, tp_error *error)
{
    static const char filler[] = " \t[];";
    if (value->is_given) {
        return tp_fail(error, TP_ERR_FORMAT, "%s is given twice", key->name);
    }
    value->is_given = true;
    const char *rest = text;
    bool is_valid = true;
    for (int i = 0; is_valid && i < key->count; i++) {
        const char *start = rest + strspn(rest, filler);
        char *end = NULL;
        value->numbers[i] = strtod(start, &end);
        is_valid = end != start && fabs(value->numbers[i]) <= TP_METRIC_MAX;
        rest = end;
    }
    if (!is_valid || rest[strspn(rest, filler)] || value->numbers[0] < key->min ||
        value->numbers[0] > key->max) {
        return tp_fail(error, TP_ERR_FORMAT, "%s is '%.120s', expected %s from %g to %g", key->name,
                       text, key->count == 1 ? "a number" : "[f 0 cx; 0 f cy; 0 0 1], with f",
                       key->min, key->max);
    }
    return TP_OK;
}

/* Lines with other keys, such as vmin and dyavg, are skipped. */
static tp_status parse_line(const char *line, entry *entries, tp_error *error)
{
    line += strspn(line, " \t");
    const size_t length = strcspn(line, " \t=");
    const char *sign = line + length + strspn(line + length, " \t");
    for (int i = 0; *sign == '=' && i < KEY_COUNT; i++) {
        if (strlen(keys[i].name) == length && strncmp(line, keys[i].name, length) == 0) {
            return parse_value(&keys[i], sign + 1, &entries[i], error);
        }
    }
    return TP_OK;
}

static tp_status parse_lines(char *text, entry *entries, tp_error *error)
{
    const locale_t previous = tp_enter_c_locale();
    tp_status status = TP_OK;
    char *rest = NULL;
    text += strncmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    for (const char *line = strtok_r(text, "\r\n", &rest); line && status == TP_OK;
         line = strtok_r(NULL, "\r\n", &rest)) {
        status = parse_line(line, entries, error);
    }
    tp_leave_c_locale(previous);
    for (int i = 0; status == TP_OK && i < KEY_COUNT; i++) {
        if (keys[i].is_required && !entries[i].is_given) {
            status = tp_fail(error, TP_ERR_FORMAT, "found no line '%s=...'", keys[i].name);
        }
    }
    return status;
}

tp_status tp_read_middlebury_calibration(const char *path, tp_middlebury_calibration *calibration,
                                         tp_error *error)
{
    char text[MAX_CALIBRATION_BYTES + 1] = "";
    entry entries[KEY_COUNT] = {0};
    tp_input input;
    tp_status status = tp_input_open(path, &input, error);
    if (status == TP_OK && input.bytes > MAX_CALIBRATION_BYTES) {
        status = tp_fail(error, TP_ERR_FORMAT, "the file has %zu bytes, expected at most %d",
                         input.bytes, MAX_CALIBRATION_BYTES);
    }
    status = status ? status : tp_input_read(&input, text, input.bytes, error);
    tp_input_close(&input);
    status = status ? status : parse_lines(text, entries, error);

    /* The file has millimetres, and pixel centres at whole numbers. */
    const double *matrix = entries[CAM0].numbers;
    *calibration = (tp_middlebury_calibration){
        .metric = {.focal_length_px = matrix[0],
                   .baseline_m = entries[BASELINE].numbers[0] / 1000,
                   .principal_point_px = {matrix[2] + 0.5, matrix[5] + 0.5},
                   .disparity_offset_px = entries[DOFFS].numbers[0]},
        .width = status ? 0 : (int)entries[WIDTH].numbers[0],
        .height = status ? 0 : (int)entries[HEIGHT].numbers[0],
        .has_range = entries[NDISP].is_given,
        .range = {0.0f, (float)entries[NDISP].numbers[0]},
    };
    return tp_name_file(status, path, error);
}
