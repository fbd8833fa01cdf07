#include "app/run/value_map.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static tp_status allocate(int columns, int rows, value_map *map, tp_error *error)
{
    *map = (value_map){columns, rows, malloc((size_t)columns * rows * sizeof *map->values)};
    if (!map->values) {
        tp_fail(error, TP_ERR_MEMORY, "out of memory for a map of %dx%d values", columns, rows);
        return TP_ERR_MEMORY;
    }
    return TP_OK;
}

tp_status value_map_create(int columns, int rows, float value, value_map *map, tp_error *error)
{
    const tp_status status = allocate(columns, rows, map, error);
    const size_t count = status == TP_OK ? value_map_count(map) : 0;
#pragma omp parallel for if (count > 1 << 20) /* for the page faults */
    for (size_t i = 0; i < count; i++) {
        map->values[i] = value;
    }
    return status;
}

tp_status value_map_copy(const value_map *original, value_map *copy, tp_error *error)
{
    const tp_status status = allocate(original->columns, original->rows, copy, error);
    if (status == TP_OK) {
        memcpy(copy->values, original->values, value_map_count(copy) * sizeof *copy->values);
    }
    return status;
}

tp_status value_map_from_image(const tp_image *image, value_map *map, tp_error *error)
{
    value_map row = {0};
    tp_status status = allocate(image->width, image->height, map, error);
    status = status ? status : allocate(image->width, image->channels, &row, error);
    for (int y = 0; status == TP_OK && y < image->height; y++) {
        tp_image_read_row(image, y, row.values);
        for (int x = 0; x < image->width; x++) {
            const float value = row.values[x * image->channels];
            map->values[(size_t)y * image->width + x] =
                fabsf(value) <= VALUE_MAP_MAX_DISPARITY ? value : NAN;
        }
    }
    value_map_free(&row);
    return status;
}

void value_map_free(value_map *map)
{
    free(map->values);
    *map = (value_map){0};
}

size_t value_map_count(const value_map *map)
{
    return (size_t)map->columns * map->rows;
}

double value_map_unknown_share(const value_map *map)
{
    size_t unknown = 0;
    for (size_t i = 0; i < value_map_count(map); i++) {
        unknown += isnan(map->values[i]) != 0;
    }
    return (double)unknown / value_map_count(map);
}

void fill_with_background(float *disparity_px, int count)
{
    float before = NAN;
    int hole = 0;
    for (int i = 0; i <= count; i++) {
        const float after = i < count ? disparity_px[i] : NAN;
        if (i == count || !isnan(after)) {
            for (; hole < i; hole++) {
                disparity_px[hole] = fminf(before, after);
            }
            hole = i + 1;
            before = after;
        }
    }
}
