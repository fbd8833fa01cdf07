/* TUM trajectories: a line of "timestamp tx ty tz qx qy qz qw" for each pose. */
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/c_locale.h"
#include "io/input.h"
#include "io/output.h"
#include "io/text.h"
#include "tileproc/io/model_files.h"
#include "tileproc/quaternion.h"

enum { TIME, POSITION, QUATERNION = POSITION + 3, VALUES = QUATERNION + 4 };
enum { MAX_FIELDS = 64, MAX_FILE_BYTES = 1 << 30 };

#define TUM_COLUMNS "timestamp tx ty tz qx qy qz qw"

typedef struct fields {
    char *text[MAX_FIELDS];
    int count;
} fields;

/* Where the values are, by the last line that named them all. */
typedef struct layout {
    int column_count, columns[VALUES];
    int ranks[VALUES]; /* the same, without the other words of that line */
} layout;

typedef struct trajectory {
    tp_waypoint *waypoints;
    size_t count;
} trajectory;

static tp_status encode_trajectory(FILE *stream, const void *content, tp_error *error)
{
    (void)error;
    const trajectory *all = content;
    const locale_t previous = tp_enter_c_locale();
    fputs("# " TUM_COLUMNS "\n", stream);
    for (size_t i = 0; i < all->count; i++) {
        const tp_waypoint *waypoint = &all->waypoints[i];
        if (waypoint->is_lost) {
            continue;
        }
        const double *at = waypoint->world_from_rig.position_m;
        double q[4];
        tp_pose_quaternion(&waypoint->world_from_rig, q);
        /* A double holds a date to a microsecond. */
        fprintf(stream, "%.*f %.9f %.9f %.9f %.12f %.12f %.12f %.12f\n",
                fabs(waypoint->time_s) < 1e6 ? 9 : 6, waypoint->time_s, at[0], at[1], at[2], q[0],
                q[1], q[2], q[3]);
    }
    tp_leave_c_locale(previous);
    return TP_OK;
}

tp_status tp_write_trajectory(tp_folder *folder, const char *name, const tp_waypoint *waypoints,
                              size_t count, tp_error *error)
{
    return tp_folder_encode(folder, name, encode_trajectory,
                            &(trajectory){(tp_waypoint *)waypoints, count}, error);
}

/* A comma is a decimal one where something else parts a whole line of values. */
static bool has_decimal_commas(const char *line)
{
    int gaps = 0;
    for (const char *at = line; *at; at++) {
        gaps += (isdigit((unsigned char)*at) || *at == '"') && at[1] && strchr(";\t |", at[1]);
        if (*at == ',' &&
            !(at > line && isdigit((unsigned char)at[-1]) && isdigit((unsigned char)at[1]))) {
            return false;
        }
    }
    return gaps >= VALUES - 1;
}

/* Cuts the line up. Quotes, and units in brackets, are left out. */
static fields split(char *line)
{
    const bool is_decimal = has_decimal_commas(line);
    bool is_unit = false;
    char *to = line;
    for (const char *at = line; *at; at++) {
        is_unit |= *at == '[' || *at == '(';
        if (!is_unit && *at != '"') {
            *to++ = (char)(is_decimal && *at == ',' ? '.' : *at);
        }
        is_unit &= *at != ']' && *at != ')';
    }
    *to = '\0';
    fields found = {.count = 0};
    const char *const separators = ",;\t |#";
    for (char *rest = NULL, *text = strtok_r(line, separators, &rest);
         text && found.count < MAX_FIELDS; text = strtok_r(NULL, separators, &rest)) {
        found.text[found.count++] = text;
    }
    return found;
}

/* Of names such as tx, p_RS_R_x, pose.position.x, qw and orientation.w; otherwise -1. */
static int value_named(char *name)
{
    for (char *at = name; *at; at++) {
        *at = (char)tolower((unsigned char)*at);
    }
    if (strstr(name, "time") || strstr(name, "stamp") || strcmp(name, "t") == 0) {
        return TIME;
    }
    static const char axes[] = "xyzw";
    const size_t length = strlen(name);
    const char *axis = strchr(axes, name[length - 1]);
    if (axis && (*name == 'q' || strstr(name, "orientation") || strstr(name, "rot"))) {
        return QUATERNION + (int)(axis - axes);
    }
    const bool is_place = length == 1 || *name == 'p' || *name == 't' || strstr(name, "pos");
    return axis && *axis != 'w' && is_place ? POSITION + (int)(axis - axes) : -1;
}

static void read_names(const fields *names, layout *known)
{
    layout found = {.column_count = names->count};
    unsigned seen = 0;
    for (int column = 0, rank = 0; column < names->count; column++) {
        const int value = value_named(names->text[column]);
        if (value >= 0 && !(seen & 1U << value)) {
            seen |= 1U << value;
            found.columns[value] = column;
            found.ranks[value] = rank++;
        }
    }
    if (seen == (1U << VALUES) - 1) {
        *known = found;
    } else if (seen == (1U << VALUES) - 2) { /* The time has some other name, and comes first. */
        for (int value = POSITION; value < VALUES; value++) {
            found.ranks[value]++;
        }
        *known = found;
    }
}

static bool is_number(const char *text, double *number)
{
    char *end = NULL;
    *number = strtod(text, &end);
    return *end == '\0' && isfinite(*number);
}

/* Whether it is a title or a heading. A damaged pose must not pass for one. */
static bool is_wording(const fields *line)
{
    int with_digits = 0;
    for (int i = 0; i < line->count; i++) {
        with_digits += strpbrk(line->text[i], "0123456789") != NULL;
    }
    double first;
    return line->count == 0 || (!is_number(line->text[0], &first) && with_digits < VALUES - 1);
}

static tp_status read_waypoint(const fields *line, const layout *known, tp_waypoint *waypoint,
                               tp_error *error)
{
    if (line->count != VALUES && line->count != known->column_count) {
        return tp_fail(error, TP_ERR_FORMAT,
                       "found %d value%s, expected the 8 of \"" TUM_COLUMNS
                       "\", or a heading that names each column",
                       line->count, line->count == 1 ? "" : "s");
    }
    const int *columns = line->count == VALUES ? known->ranks : known->columns;
    double values[VALUES];
    for (int i = 0; i < VALUES; i++) {
        if (!is_number(line->text[columns[i]], &values[i])) {
            return tp_fail(error, TP_ERR_FORMAT, "found '%.40s' in column %d, expected a number",
                           line->text[columns[i]], columns[i] + 1);
        }
    }
    const double *q = values + QUATERNION, length = hypot(hypot(q[0], q[1]), hypot(q[2], q[3]));
    if (fabs(length - 1) > 0.01) {
        return tp_fail(error, TP_ERR_FORMAT,
                       "the quaternion has the length %g, expected 1, in \"" TUM_COLUMNS "\"",
                       length);
    }
    *waypoint = (tp_waypoint){.time_s = values[TIME]};
    memcpy(waypoint->world_from_rig.position_m, values + POSITION, 3 * sizeof *values);
    tp_rotation_from_quaternion(q, waypoint->world_from_rig.rotation);
    return tp_pose_normalise(&waypoint->world_from_rig, error) ? TP_ERR_FORMAT : TP_OK;
}

static tp_status read_lines(char *text, trajectory *all, tp_error *error)
{
    layout known = {VALUES, {0, 1, 2, 3, 4, 5, 6, 7}, {0, 1, 2, 3, 4, 5, 6, 7}};
    size_t capacity = 0;
    for (size_t number = 1; *text; number++) {
        char *start = text + strspn(text, " \t"), *end = start + strcspn(start, "\r\n");
        text = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
        *end = '\0';
        const bool is_comment = *start == '#' || *start == '%' || *start == '/';
        start[is_comment ? (size_t)(end - start) : strcspn(start, "#")] = '\0';
        const fields line = split(start);
        if (is_comment || is_wording(&line)) {
            read_names(&line, &known);
            continue;
        }
        if (all->count == capacity) {
            capacity += capacity + 1024;
            tp_waypoint *more = realloc(all->waypoints, capacity * sizeof *more);
            if (!more) {
                return tp_out_of_memory(error);
            }
            all->waypoints = more;
        }
        if (read_waypoint(&line, &known, &all->waypoints[all->count++], error) != TP_OK) {
            return tp_fail(error, TP_ERR_FORMAT, "line %zu: %s", number,
                           error ? error->message : "");
        }
    }
    return TP_OK;
}

static int compare_times(const void *left, const void *right)
{
    const tp_waypoint *a = left, *b = right;
    return (a->time_s > b->time_s) - (a->time_s < b->time_s);
}

/* A date between 1998 and 2096 shows its unit. No recording has a million seconds between poses. */
static double stamps_per_second(const trajectory *all)
{
    static const double units[] = {1e9, 1e6, 1e3};
    const double first = all->waypoints[0].time_s, last = all->waypoints[all->count - 1].time_s;
    const double step = (last - first) / fmax((double)all->count - 1, 1);
    for (int i = 0; i < 3; i++) {
        if (first > 9e8 * units[i] && last < 4e9 * units[i] && step < 1000 * units[i]) {
            return units[i];
        }
    }
    return step >= 1e6 ? 1e9 : 1;
}

static bool is_same_pose(const tp_pose *a, const tp_pose *b)
{
    bool is_same = true;
    for (int i = 0; i < 9; i++) {
        is_same &= a->rotation[i / 3][i % 3] == b->rotation[i / 3][i % 3] &&
                   a->position_m[i / 3] == b->position_m[i / 3];
    }
    return is_same;
}

static tp_status put_in_order(trajectory *all, tp_error *error)
{
    if (all->count == 0) {
        return tp_fail(error, TP_ERR_FORMAT,
                       "found no pose, expected lines of \"" TUM_COLUMNS "\"");
    }
    qsort(all->waypoints, all->count, sizeof *all->waypoints, compare_times);
    const double per_second = stamps_per_second(all);
    size_t kept = 0;
    for (size_t i = 0; i < all->count; i++) {
        tp_waypoint next = all->waypoints[i];
        next.time_s /= per_second;
        if (kept == 0 || next.time_s != all->waypoints[kept - 1].time_s) {
            all->waypoints[kept++] = next;
        } else if (!is_same_pose(&next.world_from_rig, &all->waypoints[kept - 1].world_from_rig)) {
            return tp_fail(error, TP_ERR_FORMAT,
                           "found two poses at %.6f s, expected one; were the timestamps rounded?",
                           next.time_s);
        }
    }
    all->count = kept;
    return TP_OK;
}

tp_status tp_read_trajectory(const char *path, tp_waypoint **waypoints, size_t *count,
                             tp_error *error)
{
    char *text = NULL;
    trajectory all = {NULL, 0};
    tp_status status = tp_read_text(path, MAX_FILE_BYTES, &text, error);
    if (status == TP_OK) {
        const locale_t previous = tp_enter_c_locale();
        status = read_lines(text, &all, error);
        tp_leave_c_locale(previous);
        status = tp_name_file(status ? status : put_in_order(&all, error), path, error);
    }
    free(text);
    if (status != TP_OK) {
        free(all.waypoints);
        all = (trajectory){NULL, 0};
    }
    *waypoints = all.waypoints;
    *count = all.count;
    return status;
}
