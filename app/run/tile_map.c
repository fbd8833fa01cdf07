#include "app/run/tile_map.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "app/run/quantile.h"
#include "tileproc/io.h"

static void set_all(tile_map *map, float value)
{
    for (size_t i = 0; i < tile_map_count(map); i++) {
        map->values[i] = value;
    }
}

static tp_status out_of_memory(const tile_map *map, tp_error *error)
{
    return tp_fail(error, TP_ERR_MEMORY, "out of memory for a map of %dx%d tiles", map->columns,
                   map->rows);
}

tp_status tile_map_create(const tp_rig *rig, float value, tile_map *map, tp_error *error)
{
    *map = (tile_map){.columns = tp_tiles_along(rig->width), .rows = tp_tiles_along(rig->height)};
    map->values = malloc(tile_map_count(map) * sizeof *map->values);
    if (!map->values) {
        return out_of_memory(map, error);
    }
    set_all(map, value);
    return TP_OK;
}

tp_status tile_map_copy(const tile_map *original, tile_map *copy, tp_error *error)
{
    const size_t bytes = tile_map_count(original) * sizeof *original->values;
    *copy = (tile_map){original->columns, original->rows, malloc(bytes)};
    if (!copy->values) {
        return out_of_memory(copy, error);
    }
    memcpy(copy->values, original->values, bytes);
    return TP_OK;
}

void tile_map_free(tile_map *map)
{
    free(map->values);
    *map = (tile_map){0};
}

size_t tile_map_count(const tile_map *map)
{
    return (size_t)map->columns * map->rows;
}

double tile_map_unknown_share(const tile_map *map)
{
    size_t unknown = 0;
    for (size_t i = 0; i < tile_map_count(map); i++) {
        unknown += isnan(map->values[i]) != 0;
    }
    return (double)unknown / tile_map_count(map);
}

/* Files mark unknown values with infinity or the like of -FLT_MAX too. */
static float pixel_at(const tp_image *image, int x, int y)
{
    const float *row = tp_image_row(image, y < image->height ? y : image->height - 1);
    const float value = row[x < image->width ? x : image->width - 1];
    return fabsf(value) <= TILE_MAP_MAX_DISPARITY ? value : NAN;
}

/* A tile's centre is the corner between two pixels. Across a depth edge their mean would belong to
 * neither surface. */
static float disparity_at_centre(const tp_image *image, int tx, int ty)
{
    const int x = TP_TILE_STEP * tx + TP_TILE_STEP / 2;
    const int y = TP_TILE_STEP * ty + TP_TILE_STEP / 2;
    const float before = pixel_at(image, x - 1, y - 1);
    const float after = pixel_at(image, x, y);
    if (fabsf(after - before) <= 1.0f) {
        return before + (after - before) / 2;
    }
    return isnan(after) ? before : after;
}

tp_status tile_map_read(const char *path, const tp_rig *rig, tile_map *map, tp_error *error)
{
    tp_picture picture;
    tp_status status = tp_read_float_page(path, NULL, &picture, error);
    if (status != TP_OK) {
        return status;
    }
    const tp_image *image = &picture.image;
    const bool per_tile = image->width == map->columns && image->height == map->rows;
    if (!per_tile && (image->width != rig->width || image->height != rig->height)) {
        status =
            tp_fail(error, TP_ERR_FORMAT,
                    "%s: the disparity is %dx%d, expected %dx%d tiles or %dx%d pixels", path,
                    image->width, image->height, map->columns, map->rows, rig->width, rig->height);
        goto cleanup;
    }
    for (int ty = 0; ty < map->rows; ty++) {
        for (int tx = 0; tx < map->columns; tx++) {
            map->values[ty * map->columns + tx] =
                per_tile ? pixel_at(image, tx, ty) : disparity_at_centre(image, tx, ty);
        }
    }
cleanup:
    tp_picture_free(&picture);
    return status;
}

/* The tile itself and those that touch it. Returns their number. */
static int list_neighbours(const tile_map *map, int tile, int neighbours[9])
{
    int count = 0;
    for (int y = tile / map->columns - 1; y <= tile / map->columns + 1; y++) {
        for (int x = tile % map->columns - 1; x <= tile % map->columns + 1; x++) {
            if (x >= 0 && x < map->columns && y >= 0 && y < map->rows) {
                neighbours[count++] = y * map->columns + x;
            }
        }
    }
    return count;
}

/* A breadth-first walk out from the known tiles. Each unknown one takes its neighbours' median,
 * which unlike their mean lies on one of their surfaces. */
static void grow(tile_map *map, int *queue, bool *queued)
{
    int length = 0;
    for (int tile = 0; tile < (int)tile_map_count(map); tile++) {
        queued[tile] = !isnan(map->values[tile]);
        if (queued[tile]) {
            queue[length++] = tile;
        }
    }
    for (int next = 0; next < length; next++) {
        const int tile = queue[next];
        int neighbours[9];
        float around[9];
        const int count = list_neighbours(map, tile, neighbours);
        for (int i = 0; i < count; i++) {
            around[i] = map->values[neighbours[i]];
            if (!queued[neighbours[i]]) {
                queued[neighbours[i]] = true;
                queue[length++] = neighbours[i];
            }
        }
        if (isnan(map->values[tile])) {
            map->values[tile] = quantile(around, count, 0.5);
        }
    }
}

tp_status tile_map_fill(tile_map *map, float fallback, tp_error *error)
{
    const size_t count = tile_map_count(map);
    if (tile_map_unknown_share(map) == 1.0) {
        set_all(map, fallback);
        return TP_OK;
    }
    tp_status status = TP_OK;
    int *queue = malloc(count * sizeof *queue);
    bool *queued = malloc(count * sizeof *queued);
    if (queue && queued) {
        grow(map, queue, queued);
    } else {
        status = out_of_memory(map, error);
    }
    free(queued);
    free(queue);
    return status;
}
