/* Which surface each point of the reference view shows, and who else sees it. */
#include "scenes/layers.h"

static const synth_point reference = {0, 0};

/* Pixels or tiles, from the first up to the end. */
typedef struct block {
    int left, top, right, bottom;
} block;

static block block_at(int left, int top, int side, int width, int height)
{
    return (block){left, top, left + side < width ? left + side : width,
                   top + side < height ? top + side : height};
}

static synth_box block_bounds(block cells, int cell_px)
{
    return (synth_box){{cells.left * cell_px, cells.top * cell_px},
                       {cells.right * cell_px, cells.bottom * cell_px}};
}

static float disparity_of(const synth_layer *layer, synth_point point)
{
    return layer ? (float)synth_disparity(&layer->plane, point) : NAN;
}

/* Clears `visible` where the block shows `layer` and the camera does not see that point of it. */
static void hide_from_camera(const synth_scene *scene, int camera, block pixels,
                             const synth_layer *layer,
                             const synth_layer *shown[SYNTH_BLOCK][SYNTH_BLOCK], uint8_t *visible)
{
    const tp_rig *rig = &scene->description.rig;
    const synth_point position = synth_camera_position(rig, camera);
    const synth_point back = {-position.x, -position.y};
    synth_layers layers;
    synth_find_layers(scene, position,
                      synth_shift_box(block_bounds(pixels, 1), &layer->plane, back), &layers);
    for (int y = pixels.top; y < pixels.bottom; y++) {
        for (int x = pixels.left; x < pixels.right; x++) {
            if (shown[y - pixels.top][x - pixels.left] != layer) {
                continue;
            }
            const synth_point point = {x + 0.5, y + 0.5};
            const synth_point seen = synth_step(point, back, synth_disparity(&layer->plane, point));
            const bool in_frame =
                seen.x >= 0 && seen.y >= 0 && seen.x < rig->width && seen.y < rig->height;
            const synth_layer *nearest = in_frame ? synth_nearest_layer(&layers, seen) : NULL;
            if (!nearest || nearest->sheet != layer->sheet) {
                visible[(size_t)y * rig->width + x] = 0;
            }
        }
    }
}

static void render_block(const synth_scene *scene, block pixels, const synth_truth *truth)
{
    const tp_rig *rig = &scene->description.rig;
    synth_layers layers;
    synth_find_layers(scene, reference, block_bounds(pixels, 1), &layers);
    const synth_layer *shown[SYNTH_BLOCK][SYNTH_BLOCK];
    for (int y = pixels.top; y < pixels.bottom; y++) {
        for (int x = pixels.left; x < pixels.right; x++) {
            const synth_point point = {x + 0.5, y + 0.5};
            const synth_layer *layer = synth_nearest_layer(&layers, point);
            const size_t index = (size_t)y * rig->width + x;
            shown[y - pixels.top][x - pixels.left] = layer;
            truth->disparity_px[index] = disparity_of(layer, point);
            truth->surface[index] = layer ? (uint16_t)(layer->sheet - scene->sheets + 1) : 0;
            truth->visible[index] = layer ? 255 : 0;
        }
    }
    for (int i = 0; i < layers.count; i++) {
        for (int camera = 0; camera < rig->camera_count; camera++) {
            hide_from_camera(scene, camera, pixels, &layers.layers[i], shown, truth->visible);
        }
    }
}

void synth_render_truth(const synth_scene *scene, const synth_truth *truth)
{
    const int width = scene->description.rig.width, height = scene->description.rig.height;
#pragma omp parallel for schedule(dynamic)
    for (int top = 0; top < height; top += SYNTH_BLOCK) {
        for (int left = 0; left < width; left += SYNTH_BLOCK) {
            render_block(scene, block_at(left, top, SYNTH_BLOCK, width, height), truth);
        }
    }
}

void synth_tile_disparities(const synth_scene *scene, float *disparity_px)
{
    const int tiles_x = tp_tiles_along(scene->description.rig.width);
    const int tiles_y = tp_tiles_along(scene->description.rig.height);
    const int side = SYNTH_BLOCK / TP_TILE_STEP;
#pragma omp parallel for schedule(dynamic)
    for (int top = 0; top < tiles_y; top += side) {
        for (int left = 0; left < tiles_x; left += side) {
            const block tiles = block_at(left, top, side, tiles_x, tiles_y);
            synth_layers layers;
            synth_find_layers(scene, reference, block_bounds(tiles, TP_TILE_STEP), &layers);
            for (int y = tiles.top; y < tiles.bottom; y++) {
                for (int x = tiles.left; x < tiles.right; x++) {
                    const synth_point centre = {(x + 0.5) * TP_TILE_STEP, (y + 0.5) * TP_TILE_STEP};
                    disparity_px[(size_t)y * tiles_x + x] =
                        disparity_of(synth_nearest_layer(&layers, centre), centre);
                }
            }
        }
    }
}
