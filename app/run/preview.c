#include "app/run/preview.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "app/run/canvas.h"
#include "app/run/colour_map.h"

/* The legend, in dots of its font. */
enum {
    MARGIN = 5,
    TITLE_TOP = 4,
    SWATCH_SIDE = 7,
    BAR_TOP = TITLE_TOP + CANVAS_TEXT_HEIGHT + 2,
    BAR_HEIGHT = 7,
    TICK_HEIGHT = 3,
    NUMBERS_TOP = BAR_TOP + BAR_HEIGHT + TICK_HEIGHT + 2,
    LEGEND_HEIGHT = NUMBERS_TOP + CANVAS_TEXT_HEIGHT + 2,
    MIN_LEGEND_WIDTH = 160,
    MAX_LEGEND_WIDTH = 400,
    MIN_TICK_SPACING = 20,
};
enum { MIN_DOT_PX = 2, SAMPLES = 1 << 18 };

static const rgb paper = {255, 255, 255};
static const rgb ink = {24, 24, 24};
static const rgb unknown = {128, 128, 128};

/* Of the values at each end, so that a few false matches do not squeeze the rest. */
static const double clipped_share = 0.01;

tp_status preview_measure(const value_map *disparity, tp_range *scale, tp_error *error)
{
    const size_t step = (value_map_count(disparity) / SAMPLES) | 1;
    value_map scratch;
    const tp_status status =
        value_map_create((int)(value_map_count(disparity) / step), 1, 0, &scratch, error);
    if (status != TP_OK) {
        return status;
    }
    for (int i = 0; i < scratch.columns; i++) {
        scratch.values[i] = disparity->values[i * step];
    }
    const float low = tp_quantile(scratch.values, value_map_count(&scratch), clipped_share);
    const float high = tp_quantile(scratch.values, value_map_count(&scratch), 1.0 - clipped_share);
    value_map_free(&scratch);

    /* A flat map still needs a scale, and one whose numbers are short. */
    const float min_span = fmaxf(high > low ? 0.01f : 2.0f, 0.05f * fabsf(low + (high - low) / 2));
    const float margin = fmaxf(0.0f, min_span - (high - low)) / 2;
    *scale = (tp_range){low - margin, high + margin};
    if (!isfinite(scale->max_px - scale->min_px)) {
        *scale = (tp_range){0.0f, 1.0f};
    }
    return TP_OK;
}

static float share_of(tp_range scale, float disparity_px)
{
    return (disparity_px - scale.min_px) / (scale.max_px - scale.min_px);
}

static rgb colour_at(const rgb *colours, float share)
{
    if (isnan(share)) {
        return unknown;
    }
    const float clamped = share < 0.0f ? 0.0f : share > 1.0f ? 1.0f : share;
    return colours[(int)(clamped * (COLOUR_MAP_STEPS - 1) + 0.5f)];
}

static void draw_map(const canvas *picture, const preview *content, const rgb *colours)
{
    const value_map *map = content->map;
    const int cell_px = map->columns == content->width ? 1 : TP_TILE_STEP;
    const int left = (picture->width - content->width) / 2;
#pragma omp parallel for
    for (int y = 0; y < content->height; y++) {
        const float *values = map->values + (size_t)(y / cell_px) * map->columns;
        rgb *row = picture->pixels + (size_t)y * picture->width + left;
        for (int x = 0; x < content->width; x++) {
            row[x] = colour_at(
                colours, share_of(content->scale, values[cell_px == 1 ? x : x / TP_TILE_STEP]));
        }
    }
}

/* The smallest of 1, 2 or 5 times a power of ten that is at least `least`. */
static double round_step(double least)
{
    const double power = pow(10.0, floor(log10(least)));
    const double digits = least / power;
    return power * (digits <= 1 ? 1 : digits <= 2 ? 2 : digits <= 5 ? 5 : 10);
}

static void draw_numbers(const canvas *legend, int dot, tp_range scale)
{
    const int bar_width = legend->width - 2 * MARGIN * dot;
    const double span = scale.max_px - scale.min_px;
    const double step = round_step(span * MIN_TICK_SPACING * dot / bar_width);
    int free_from = 0;
    for (int i = (int)ceil(scale.min_px / step); i * step <= scale.max_px; i++) {
        const int x = MARGIN * dot + (int)lroundf(share_of(scale, i * step) * (bar_width - 1));
        char number[32];
        snprintf(number, sizeof number, "%g", i * step);
        const int width = canvas_text_width(number, dot);
        const int left = (int)fmin(fmax(x - width / 2.0, dot), legend->width - dot - width);
        if (left >= free_from) {
            canvas_fill(legend, x - dot / 2, (BAR_TOP + BAR_HEIGHT) * dot, dot, TICK_HEIGHT * dot,
                        ink);
            canvas_write(legend, left, NUMBERS_TOP * dot, number, dot, ink);
            free_from = left + width + MARGIN * dot;
        }
    }
}

static void draw_legend(const canvas *legend, int dot, const preview *content, const rgb *colours)
{
    const int left = MARGIN * dot;
    const int right = legend->width - left;
    canvas_write(legend, left, TITLE_TOP * dot, content->title, dot, ink);
    const int key = right - canvas_text_width("unknown", dot);
    canvas_write(legend, key, TITLE_TOP * dot, "unknown", dot, ink);
    canvas_fill(legend, key - (SWATCH_SIDE + 3) * dot, TITLE_TOP * dot, SWATCH_SIDE * dot,
                SWATCH_SIDE * dot, unknown);
    for (int x = left; x < right; x++) {
        canvas_fill(legend, x, BAR_TOP * dot, 1, BAR_HEIGHT * dot,
                    colour_at(colours, (float)(x - left) / (right - left - 1)));
    }
    draw_numbers(legend, dot, content->scale);
}

tp_status preview_write(tp_folder *folder, const char *name, const preview *content,
                        tp_error *error)
{
    const int dot = (int)fmax(MIN_DOT_PX, ceil((double)content->width / MAX_LEGEND_WIDTH));
    const int width = (int)fmax(content->width, MIN_LEGEND_WIDTH * dot);
    const int height = content->height + LEGEND_HEIGHT * dot;
    const canvas picture = {width, height, malloc((size_t)width * height * sizeof(rgb))};
    if (!picture.pixels) {
        return tp_fail(error, TP_ERR_MEMORY, "%s: out of memory for %dx%d pixels", name, width,
                       height);
    }
    rgb colours[COLOUR_MAP_STEPS];
    colour_map_make(colours);
    canvas_fill(&picture, 0, 0, width, height, paper);
    draw_map(&picture, content, colours);
    const canvas legend = {width, LEGEND_HEIGHT * dot,
                           picture.pixels + (size_t)width * content->height};
    draw_legend(&legend, dot, content, colours);
    const tp_image image = {picture.pixels, width, height, 3, TP_PIXEL_U8, 0};
    const tp_status status = tp_write_png(folder, name, &image, error);
    free(picture.pixels);
    return status;
}
