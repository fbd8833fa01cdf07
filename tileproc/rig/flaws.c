#include "tileproc/rig/flaws.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/math/preparation/condition.h"

enum { FURTHEST_NEIGHBOUR = 8 }; /* in pixels of one colour */

#define LEAST_RESPONSE 1e-3f

/* Each sample's gain, which is 0 for a defect, or else a bit for each that is one. */
typedef struct gain_map {
    const tp_preparation *rig;
    int width, height, channels;
    float *at;
    uint64_t *defects;
} gain_map;

static int colour_at(const gain_map *map, int x, int y, int channel)
{
    const tp_preparation *rig = map->rig;
    return rig->layout == TP_LAYOUT_BAYER ? TP_BAYER_COLOUR(rig, x, y) : channel;
}

static int index_of(const gain_map *map, int x, int y, int channel)
{
    return (y * map->width + x) * map->channels + channel;
}

static size_t count_words(const gain_map *map)
{
    return (size_t)map->width * map->height * map->channels / 64 + 1;
}

static void mark_defect(const gain_map *map, int index)
{
    map->defects[index / 64] |= UINT64_C(1) << index % 64;
}

static bool is_defect(const gain_map *map, int index)
{
    return map->defects[index / 64] >> index % 64 & 1;
}

/* A place between two pixels of a picture that is stretched over a side. */
typedef struct between {
    int before, after;
    float share;
} between;

static between stretch(int pixel, int side_px, int picture_px)
{
    const float at = (float)((pixel + 0.5) * picture_px / side_px - 0.5);
    const int before = at > 0 ? (int)at : 0;
    const bool is_between = at > (float)before && before + 1 < picture_px;
    return (between){before, before + is_between, at - (float)before};
}

static float mix(const float *values, between place, ptrdiff_t stride)
{
    const float before = values[place.before * stride];
    return before + place.share * (values[place.after * stride] - before);
}

static void invert_row(const tp_image *flat, int y, const between *columns, float *rows,
                       const gain_map *map)
{
    const ptrdiff_t length = (ptrdiff_t)flat->width * flat->channels;
    const between down = stretch(y, map->height, flat->height);
    tp_image_read_row(flat, down.before, rows);
    tp_image_read_row(flat, down.after, rows + length);
    for (ptrdiff_t i = 0; i < length; i++) {
        rows[i] = mix(rows + i, (between){0, 1, down.share}, length);
    }
    for (int x = 0; x < map->width; x++) {
        for (int channel = 0; channel < map->channels; channel++) {
            const int own = flat->channels == 3 ? colour_at(map, x, y, channel) : 0;
            const float response = mix(rows + own, columns[x], flat->channels);
            map->at[index_of(map, x, y, channel)] = response > LEAST_RESPONSE ? 1 / response : 0;
        }
    }
}

static bool invert_flat(const tp_image *flat, const gain_map *map, int threads)
{
    const size_t row_floats = (size_t)flat->width * flat->channels;
    float *rows = malloc(2 * row_floats * threads * sizeof *rows);
    between *columns = malloc(map->width * sizeof *columns);
    const bool has_memory = rows && columns;
    if (has_memory) {
        for (int x = 0; x < map->width; x++) {
            columns[x] = stretch(x, map->width, flat->width);
        }
#pragma omp parallel for num_threads(threads)
        for (int part = 0; part < threads; part++) {
            for (int y = part * map->height / threads; y < (part + 1) * map->height / threads;
                 y++) {
                invert_row(flat, y, columns, rows + 2 * row_floats * part, map);
            }
        }
    }
    free(rows);
    free(columns);
    return has_memory;
}

/* The nearest good sample of its own colour in each of four directions, by inverse distance. */
static tp_defect find_neighbours(const gain_map *map, int x, int y, int channel)
{
    const bool is_mosaic = map->rig->layout == TP_LAYOUT_BAYER;
    const bool is_diagonal = is_mosaic && colour_at(map, x, y, channel) == TP_GREEN;
    int dx = is_mosaic && !is_diagonal ? 2 : 1, dy = is_diagonal;
    tp_defect defect = {.at = index_of(map, x, y, channel)};
    for (int i = 0; i < 4; i++) {
        for (int away = 1; away <= FURTHEST_NEIGHBOUR && defect.weights[i] == 0; away++) {
            const int column = x + away * dx, row = y + away * dy;
            if (column >= 0 && column < map->width && row >= 0 && row < map->height &&
                !is_defect(map, index_of(map, column, row, channel))) {
                defect.neighbours[i] = index_of(map, column, row, channel);
                defect.weights[i] = 1 / (float)away;
            }
        }
        const int turned = -dy;
        dy = dx;
        dx = turned;
    }
    float total = 0;
    for (int i = 0; i < 4; i++) {
        /* Without its opposite, a neighbour would carry the picture's slope into the defect. */
        defect.weights[i] *= defect.weights[i ^ 2] > 0 ? 1 : 1e-3f;
        total += defect.weights[i];
    }
    for (int i = 0; i < 4 && total > 0; i++) {
        defect.weights[i] /= total;
    }
    return defect;
}

static tp_status upload_defects(tp_context *ctx, int camera, const gain_map *map, tp_error *error)
{
    int count = 0;
    for (size_t word = 0; word < count_words(map); word++) {
        count += map->defects[word] ? __builtin_popcountll(map->defects[word]) : 0;
    }
    tp_frame_work *frame = &ctx->preparation.frames[camera];
    frame->defect_count = 0;
    if (count == 0) {
        return TP_OK;
    }
    tp_defect *defects = malloc(count * sizeof *defects), *next = defects;
    if (!defects) {
        return tp_fail(error, TP_ERR_MEMORY, "out of memory for %d defective pixels", count);
    }
    for (size_t word = 0; word < count_words(map); word++) {
        for (uint64_t bits = map->defects[word]; bits; bits &= bits - 1) {
            const int i = (int)word * 64 + __builtin_ctzll(bits), pixel = i / map->channels;
            *next++ =
                find_neighbours(map, pixel % map->width, pixel / map->width, i % map->channels);
        }
    }
    const void *uploaded = NULL;
    const tp_status status = tp_upload(ctx, TP_SLOT_DEFECTS + camera, defects,
                                       count * sizeof *defects, &uploaded, error);
    frame->defects = uploaded;
    frame->defect_count = status == TP_OK ? count : 0;
    free(defects);
    return status;
}

static gain_map empty_map(const tp_context *ctx, int camera)
{
    const tp_frame_work *frame = &ctx->preparation.frames[camera];
    return (gain_map){&ctx->preparation, frame->width, frame->height, ctx->preparation.channels};
}

tp_status tp_upload_defects(tp_context *ctx, int camera, const tp_conditioning *given,
                            tp_error *error)
{
    gain_map map = empty_map(ctx, camera);
    map.defects = calloc(count_words(&map), sizeof *map.defects);
    if (!map.defects) {
        return tp_fail(error, TP_ERR_MEMORY, "out of memory for a map of defective pixels");
    }
    if (ctx->dead_samples[camera]) {
        memcpy(map.defects, ctx->dead_samples[camera], count_words(&map) * sizeof *map.defects);
    }
    for (size_t i = 0; i < given->defect_count; i++) {
        for (int channel = 0; channel < map.channels; channel++) {
            mark_defect(&map, index_of(&map, given->defects[i].x, given->defects[i].y, channel));
        }
    }
    const tp_status status = upload_defects(ctx, camera, &map, error);
    free(map.defects);
    return status;
}

tp_status tp_upload_flat(tp_context *ctx, int camera, const tp_image *flat, tp_error *error)
{
    gain_map map = empty_map(ctx, camera);
    const int samples = map.width * map.height * map.channels;
    map.at = calloc(samples, sizeof *map.at);
    map.defects = ctx->dead_samples[camera] = calloc(count_words(&map), sizeof *map.defects);
    if (!map.at || !map.defects || !invert_flat(flat, &map, ctx->host_threads)) {
        free(map.at);
        return tp_fail(error, TP_ERR_MEMORY, "out of memory for a flat field");
    }
    for (int i = 0; i < samples; i++) {
        if (map.at[i] == 0) {
            mark_defect(&map, i);
        }
    }
    const void *uploaded = NULL;
    const tp_status status =
        tp_upload(ctx, TP_SLOT_GAINS + camera, map.at, samples * sizeof *map.at, &uploaded, error);
    ctx->preparation.frames[camera].gains = uploaded;
    free(map.at);
    return status;
}
