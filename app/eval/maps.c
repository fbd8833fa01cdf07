#include "app/eval/maps.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "app/paths.h"
#include "app/run/tile_map.h"
#include "tileproc/io.h"

enum { MASK_SCORED = 255 };

static tp_status find_result(char *path, tp_error *error)
{
    char found[PATH_MAX];
    if (!path_find(path, "disparity.tif", found) && !path_find(path, "tiles.tif", found)) {
        return tp_fail(error, TP_ERR_FILE, "%s: found no disparity.tif or tiles.tif in the folder",
                       path);
    }
    path_copy(path, found);
    return TP_OK;
}

static tp_status find_truth(eval_files *files, tp_error *error)
{
    char *folder = files->truth.path;
    char truth[PATH_MAX] = "", mask[PATH_MAX] = "";
    tp_middlebury middlebury;
    tp_status status = tp_find_middlebury(folder, &middlebury, error);
    if (middlebury.truth_path) {
        path_copy(truth, middlebury.truth_path);
        path_copy(mask, middlebury.mask_path ? middlebury.mask_path : "");
    } else if (path_find(folder, "truth-disparity.tif", truth)) {
        path_find(folder, "truth-visible.png", mask);
    } else if (status == TP_OK) {
        status = tp_fail(error, TP_ERR_FILE,
                         "%s: found no truth in the folder, expected the like of disp0GT.pfm, "
                         "disp2.png or truth-disparity.tif",
                         folder);
    }
    tp_middlebury_free(&middlebury);
    path_copy(files->truth.path, truth);
    if (!files->no_mask && !files->mask_path[0]) {
        path_copy(files->mask_path, mask);
    }
    return status;
}

/* Some tools save grey pictures as RGB. A colour-mapped one holds no disparities. */
static bool is_grey(const tp_image *image)
{
    const size_t bytes = tp_sample_bytes(image->type);
    const size_t count = image->channels == 1 ? 0 : (size_t)image->width * image->height;
    const char *pixel = image->pixels;
    for (size_t i = 0; i < count; i++, pixel += 3 * bytes) {
        if (memcmp(pixel, pixel + bytes, 2 * bytes) != 0) {
            return false;
        }
    }
    return true;
}

static tp_status read_grey(const char *path, value_map *map, tp_pixel_type *type, tp_error *error)
{
    tp_picture picture;
    tp_status status = tp_read_picture(path, &picture, error);
    if (status == TP_OK && !is_grey(&picture.image)) {
        status =
            tp_fail(error, TP_ERR_FORMAT, "%s: found colours, expected one value a pixel", path);
    }
    status = status ? status : value_map_from_image(&picture.image, map, error);
    *type = picture.image.type;
    tp_picture_free(&picture);
    return status;
}

static tp_status read_disparity(const eval_source *source, double scale, value_map *map,
                                tp_error *error)
{
    tp_pixel_type type;
    const tp_status status = read_grey(source->path, map, &type, error);
    if (status != TP_OK) {
        return status;
    }
    const bool is_whole = type != TP_PIXEL_F32;
    if (is_whole && source->counts_per_px == 0) {
        return tp_fail(error, TP_ERR_ARGUMENT,
                       "%s: the values are whole numbers: give their counts per pixel with %s "
                       "(KITTI 256, Middlebury 2001 8, Middlebury 2003 at quarter size 4)",
                       source->path, source->option);
    }
    const double gain = scale / (source->counts_per_px > 0 ? source->counts_per_px : 1);
    for (size_t i = 0; i < value_map_count(map); i++) {
        map->values[i] = is_whole && map->values[i] == 0 ? NAN : (float)(gain * map->values[i]);
    }
    return TP_OK;
}

static tp_status apply_mask(const eval_files *files, value_map *truth, tp_error *error)
{
    value_map mask = {0};
    tp_pixel_type type;
    tp_status status = read_grey(files->mask_path, &mask, &type, error);
    if (status == TP_OK && (mask.columns != truth->columns || mask.rows != truth->rows)) {
        status = tp_fail(error, TP_ERR_ARGUMENT, "%s: the mask is %dx%d, but %s is %dx%d",
                         files->mask_path, mask.columns, mask.rows, files->truth.path,
                         truth->columns, truth->rows);
    }
    for (size_t i = 0; status == TP_OK && i < value_map_count(&mask); i++) {
        truth->values[i] = mask.values[i] == MASK_SCORED ? truth->values[i] : NAN;
    }
    value_map_free(&mask);
    return status;
}

static tp_status match_grids(const eval_files *files, eval_maps *maps, tp_error *error)
{
    const value_map *result = &maps->result;
    maps->width = maps->truth.columns;
    maps->height = maps->truth.rows;
    if (result->columns == maps->width && result->rows == maps->height) {
        return TP_OK;
    }
    if (!tile_map_fits(result, maps->width, maps->height)) {
        return tp_fail(error, TP_ERR_ARGUMENT,
                       "%s: the result is %dx%d, but %s has %dx%d pixels or %dx%d tiles",
                       files->result.path, result->columns, result->rows, files->truth.path,
                       maps->width, maps->height, tp_tiles_along(maps->width),
                       tp_tiles_along(maps->height));
    }
    maps->is_per_tile = true;
    return tile_map_sample(&maps->truth, error);
}

tp_status eval_read_maps(eval_files *files, eval_maps *maps, tp_error *error)
{
    tp_status status =
        path_is_folder(files->result.path) ? find_result(files->result.path, error) : TP_OK;
    if (status == TP_OK && path_is_folder(files->truth.path)) {
        status = find_truth(files, error);
    }
    status = status ? status : read_disparity(&files->result, files->scale, &maps->result, error);
    status = status ? status : read_disparity(&files->truth, files->scale, &maps->truth, error);
    if (status == TP_OK && files->mask_path[0]) {
        status = apply_mask(files, &maps->truth, error);
    }
    status = status ? status : match_grids(files, maps, error);
    if (status == TP_OK && value_map_unknown_share(&maps->truth) == 1) {
        status = tp_fail(error, TP_ERR_ARGUMENT, "%s: nothing to score, as no truth is known%s%s",
                         files->truth.path, files->mask_path[0] ? " where there is 255 in " : "",
                         files->mask_path);
    }
    return status;
}

void eval_maps_free(eval_maps *maps)
{
    value_map_free(&maps->truth);
    value_map_free(&maps->result);
}
