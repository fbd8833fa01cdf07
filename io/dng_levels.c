/* A DNG's linearisation table, and its black and white levels. */
#include <math.h>
#include <stdlib.h>

#include "io/dng.h"
#include "io/picture_codec.h"

enum { MAX_BLACK_REPEAT = 16, MAX_TABLE = UINT16_MAX + 1 };

/* A pixel's black level is the sum of a repeating pattern, its column's and its row's. */
typedef struct dng_levels {
    int repeat_rows, repeat_columns;
    double pattern[MAX_BLACK_REPEAT * MAX_BLACK_REPEAT * 3]; /* [row][column][channel] */
    double by_column[TP_MAX_SIDE], by_row[TP_MAX_SIDE];
    double table[MAX_TABLE];
} dng_levels;

static tp_status linearise(const tp_tiff *tiff, double *table, tp_picture *picture, tp_error *error)
{
    size_t entries = tp_tiff_numbers(tiff, TIFFTAG_LINEARIZATIONTABLE, table, MAX_TABLE);
    if (entries == 0) {
        return TP_OK;
    }
    if (picture->image.type == TP_PIXEL_F32) {
        return tp_fail(error, TP_ERR_FORMAT,
                       "found a LinearizationTable, which needs unsigned samples of up to 16 bits");
    }
    const tp_status status = tp_picture_widen(picture, TP_PIXEL_U16, error);
    uint16_t *samples = picture->pixels;
    const size_t count = status == TP_OK ? tp_sample_count(&picture->image) : 0;
    for (size_t i = 0; i < count; i++) {
        samples[i] = (uint16_t)table[samples[i] < entries ? samples[i] : entries - 1];
    }
    return status;
}

/* A tag that is absent leaves zeros. A single number stands for all, as some cameras write it. */
static tp_status read_list(const tp_tiff *tiff, uint32_t tag, const char *name, double *numbers,
                           size_t count, tp_error *error)
{
    const size_t found = tp_tiff_numbers(tiff, tag, numbers, count);
    if (found > 1 && found != count) {
        return tp_fail(error, TP_ERR_FORMAT, "the DNG's %s has %zu entries, expected %zu", name,
                       found, count);
    }
    for (size_t i = 1; found == 1 && i < count; i++) {
        numbers[i] = numbers[0];
    }
    return TP_OK;
}

static tp_status read_black(const tp_tiff *tiff, const tp_image *image, dng_levels *levels,
                            tp_error *error)
{
    double repeat[2] = {1, 1};
    tp_tiff_numbers(tiff, TIFFTAG_BLACKLEVELREPEATDIM, repeat, 2);
    if (fmin(repeat[0], repeat[1]) < 1 || fmax(repeat[0], repeat[1]) > MAX_BLACK_REPEAT) {
        return tp_fail(error, TP_ERR_FORMAT,
                       "the DNG's black level repeats every %gx%g pixels, expected 1 to %d a side",
                       repeat[1], repeat[0], MAX_BLACK_REPEAT);
    }
    levels->repeat_rows = (int)repeat[0];
    levels->repeat_columns = (int)repeat[1];
    const size_t count = (size_t)levels->repeat_rows * levels->repeat_columns * image->channels;
    tp_status status =
        read_list(tiff, TIFFTAG_BLACKLEVEL, "BlackLevel", levels->pattern, count, error);
    status = status ? status
                    : read_list(tiff, TIFFTAG_BLACKLEVELDELTAH, "BlackLevelDeltaH",
                                levels->by_column, image->width, error);
    return status ? status
                  : read_list(tiff, TIFFTAG_BLACKLEVELDELTAV, "BlackLevelDeltaV", levels->by_row,
                              image->height, error);
}

static tp_status read_white(const tp_tiff *tiff, tp_sample_coding coding, tp_picture *picture,
                            tp_error *error)
{
    const double usual = coding.kind == TP_FLOAT ? 1 : ldexp(1, coding.bits) - 1;
    const bool has_table = tp_tiff_numbers(tiff, TIFFTAG_LINEARIZATIONTABLE, NULL, 0) > 0;
    const double unstated = has_table ? UINT16_MAX : usual;
    double white[3] = {unstated, unstated, unstated};
    const int channels = picture->image.channels;
    const tp_status status =
        read_list(tiff, TIFFTAG_WHITELEVEL, "WhiteLevel", white, channels, error);
    picture->raw.white =
        (float)(channels == 1 ? white[0] : fmin(white[0], fmin(white[1], white[2])));
    return status;
}

static double pattern_at(const dng_levels *levels, int channels, int x, int y, int channel)
{
    const int cell = y % levels->repeat_rows * levels->repeat_columns + x % levels->repeat_columns;
    return levels->pattern[cell * channels + channel];
}

static int colour_at(const tp_picture *picture, int x, int y, int channel)
{
    if (picture->raw.mosaic == TP_SENSOR_MONO) {
        return channel;
    }
    const char letter = tp_sensor_name(picture->raw.mosaic)[y % 2 * 2 + x % 2];
    return letter == 'R' ? 0 : letter == 'G' ? 1 : 2;
}

/* Adds the mean of `count` numbers to `sum`, and returns whether they are all equal. */
static bool add_mean(const double *numbers, int count, double *sum)
{
    double departures = 0;
    bool is_even = true;
    for (int i = 0; i < count; i++) {
        departures += numbers[i] - numbers[0];
        is_even &= numbers[i] == numbers[0];
    }
    *sum += numbers[0] + departures / count;
    return is_even;
}

/* Sets each colour's mean black level, and returns whether all its pixels have just that. */
static bool average_black(const dng_levels *levels, tp_picture *picture)
{
    const int channels = picture->image.channels;
    const int colours = picture->raw.mosaic == TP_SENSOR_MONO ? channels : 3;
    double common = 0;
    bool is_even = add_mean(levels->by_column, picture->image.width, &common);
    is_even &= add_mean(levels->by_row, picture->image.height, &common);
    for (int colour = 0; colour < 3; colour++) {
        double cells[4 * MAX_BLACK_REPEAT * MAX_BLACK_REPEAT], black = common;
        int count = 0;
        for (int y = 0; y < 2 * levels->repeat_rows; y++) {
            for (int i = 0; i < 2 * levels->repeat_columns * channels; i++) {
                if (colour_at(picture, i / channels, y, i % channels) == colour % colours) {
                    cells[count++] = pattern_at(levels, channels, i / channels, y, i % channels);
                }
            }
        }
        is_even &= count == 0 || add_mean(cells, count, &black);
        picture->raw.black[colour] = (float)black;
    }
    return is_even;
}

/* Moves each pixel's own black level to its colour's mean. Saturated pixels stay so. */
static void level_black(const dng_levels *levels, tp_picture *picture)
{
    const int channels = picture->image.channels;
    const int period = 2 * levels->repeat_columns;
    for (int y = 0; y < picture->image.height; y++) {
        double excess[2 * MAX_BLACK_REPEAT * 3] = {0};
        for (int i = 0; i < period * channels; i++) {
            excess[i] = pattern_at(levels, channels, i / channels, y, i % channels) +
                        levels->by_row[y] -
                        picture->raw.black[colour_at(picture, i / channels, y, i % channels)];
        }
        float *sample = tp_picture_row(picture, y);
        for (int x = 0, phase = 0; x < picture->image.width; x++) {
            for (int c = 0; c < channels; c++, sample++) {
                if (*sample < picture->raw.white) {
                    *sample =
                        (float)(*sample - excess[phase * channels + c] - levels->by_column[x]);
                }
            }
            phase = phase + 1 == period ? 0 : phase + 1;
        }
    }
}

static tp_status check_levels(const tp_raw_info *raw, tp_error *error)
{
    for (int c = 0; c < 3; c++) {
        if (!(isfinite(raw->black[c]) && raw->black[c] < raw->white && raw->white > 0)) {
            return tp_fail(error, TP_ERR_FORMAT,
                           "the DNG's white level is %g, expected more than 0 and than its black "
                           "level of %g",
                           raw->white, raw->black[c]);
        }
    }
    return TP_OK;
}

tp_status tp_dng_apply_levels(const tp_tiff *tiff, tp_sample_coding coding, tp_picture *picture,
                              tp_error *error)
{
    dng_levels *levels = calloc(1, sizeof *levels);
    if (!levels) {
        return tp_out_of_memory(error);
    }
    tp_status status = linearise(tiff, levels->table, picture, error);
    status = status ? status : read_white(tiff, coding, picture, error);
    status = status ? status : read_black(tiff, &picture->image, levels, error);
    if (status == TP_OK && !average_black(levels, picture)) {
        status = tp_picture_widen(picture, TP_PIXEL_F32, error);
        if (status == TP_OK) {
            level_black(levels, picture);
        }
    }
    free(levels);
    return status ? status : check_levels(&picture->raw, error);
}
