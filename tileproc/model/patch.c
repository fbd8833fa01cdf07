#include "tileproc/model/patch.h"

#include <stdlib.h>
#include <string.h>

#include "kernels/math/integers.h"
#include "tileproc/model/vote.h"

/* A patch gives way to a scene that has this many cells for each of its own. */
#define OUTDONE_AREA 2.5
/* One with few cells gives way to any scene that has all of it, about as near. That merges the
 * narrow strips that come into view, scene by scene. */
#define EQUAL_AREA 0.8
enum { FEW_CELLS = 32 };

/* A cell's nodes from its first, clockwise. */
static const int corners[4] = {0, 1, TP_PATCH_SIDE + 1, TP_PATCH_SIDE};

/* The cells that have a node as a corner. */
static uint64_t cells_around(int node)
{
    const int x = node % TP_PATCH_SIDE, y = node / TP_PATCH_SIDE;
    const uint64_t pair = (3U << x >> 1) & 0xFF;
    return (y > 0 ? pair << TP_PATCH_CELLS * (y - 1) : 0) |
           (y < TP_PATCH_CELLS ? pair << TP_PATCH_CELLS * y : 0);
}

/* Of the lowest cell. */
static int first_node(uint64_t cells)
{
    const int cell = __builtin_ctzll(cells);
    return cell + cell / TP_PATCH_CELLS;
}

/* In a full track, the newest scene takes the last place. */
static void note_scene(tp_patch *patch, int index)
{
    patch->scene_count += patch->scene_count < TP_MAX_TRACK;
    patch->scenes[patch->scene_count - 1] = index;
}

/* Twice the area of a triangle; positive if it runs clockwise in the image. */
static double turn(const tp_spot *a, const tp_spot *b, double x, double y)
{
    return (b->x - a->x) * (y - a->y) - (b->y - a->y) * (x - a->x);
}

static double cell_area(const tp_spot *first)
{
    const tp_spot *last = first + corners[2];
    return (turn(first, first + 1, last->x, last->y) + turn(last, last - 1, first->x, first->y)) /
           2;
}

static void widen(double *least, double *most, double value)
{
    *least = value < *least ? value : *least;
    *most = value > *most ? value : *most;
}

static void cover_samples(const tp_fuser *fuser, int serial, const tp_spot *first)
{
    const tp_sampling *grid = &fuser->grid;
    const double area = cell_area(first), slack = 0.02;
    if (!(area > 0)) {
        return;
    }
    tp_spot least = *first, most = *first;
    for (int i = 1; i < 4; i++) {
        const tp_spot *at = first + corners[i];
        widen(&least.x, &most.x, at->x);
        widen(&least.y, &most.y, at->y);
        widen(&least.disparity_px, &most.disparity_px, at->disparity_px);
    }
    if (most.x < 0 || most.y < 0 || least.x > grid->columns || least.y > grid->rows) {
        return;
    }
    const int left = least.x > 0 ? (int)(least.x + 1 - slack) : 0;
    const int top = least.y > 0 ? (int)(least.y + 1 - slack) : 0;
    for (int y = top; y < grid->rows && y <= most.y + slack; y++) {
        for (int x = left; x < grid->columns && x <= most.x + slack; x++) {
            const int at = y * grid->columns + x;
            const tp_sounding *sample = &fuser->maps[fuser->witness_count].samples[at];
            const double tolerance_px = tp_tolerance_px(sample) + TP_LEEWAY_PX;
            bool is_inside = sample->disparity_px >= least.disparity_px - tolerance_px &&
                             sample->disparity_px <= most.disparity_px + tolerance_px;
            for (int i = 0; is_inside && i < 4; i++) {
                is_inside =
                    turn(first + corners[i], first + corners[(i + 1) % 4], x, y) >= -slack * area;
            }
            if (is_inside) {
#pragma omp atomic update
                fuser->marks[at] |= 1U << serial % 32;
            }
        }
    }
}

/* Whether the ball around a patch meets the cone around the frame. */
static bool may_be_seen(const tp_sampling *grid, const tp_depth_map *map, const tp_patch *patch)
{
    const tp_xyz centre = tp_xyz_widen(patch->nodes[first_node(patch->cells)].position_m);
    const tp_xyz apart_m = tp_xyz_less(patch->origin_m, tp_xyz_of(map->world_from_view.position_m));
    const tp_xyz seen = tp_turn(map->view_from_world.rotation, tp_xyz_add(apart_m, 1, centre));
    const double range_m = tp_xyz_length(seen);
    const double outside_rad = acos(seen.z / range_m) - grid->widest_rad;
    if (!(outside_rad > 0)) {
        return true;
    }
    const double clearance_m = range_m * sin(fmin(outside_rad, M_PI / 2));
    for (int i = 0; i < TP_PATCH_NODES; i++) {
        const tp_xyz step = tp_xyz_less(tp_xyz_widen(patch->nodes[i].position_m), centre);
        if (patch->nodes[i].score > 0 && tp_xyz_dot(step, step) > clearance_m * clearance_m) {
            return true;
        }
    }
    return false;
}

void tp_update_patch(const tp_fuser *fuser, tp_patch *patch)
{
    const tp_depth_map *map = &fuser->maps[fuser->witness_count];
    if (!may_be_seen(&fuser->grid, map, patch)) {
        return;
    }
    tp_spot spots[TP_PATCH_NODES] = {{0}};
    uint64_t dead = 0, unmatched = 0;
    bool is_in_view = true;
    for (int i = 0; i < TP_PATCH_NODES; i++) {
        const uint64_t around = cells_around(i) & patch->cells;
        tp_node *node = &patch->nodes[i];
        if (!around) {
            continue;
        }
        const tp_vote vote = tp_judge_node(&fuser->grid, map, patch->origin_m, node, &spots[i]);
        dead |= node->score <= 0 || (vote == TP_VOTE_DOUBT && !node->is_confirmed) ? around : 0;
        is_in_view &= vote != TP_VOTE_NONE;
        unmatched |= vote != TP_VOTE_AGREE ? around : 0;
        if (i == TP_PATCH_MIDDLE && vote == TP_VOTE_AGREE) {
            note_scene(patch, map->index);
        }
    }
    patch->cells &= ~dead;
    const uint64_t matched = patch->cells & ~unmatched;
    double area = 0;
    for (uint64_t rest = matched; rest; rest &= rest - 1) {
        area += cell_area(spots + first_node(rest));
    }
    const bool is_scrap = is_in_view && __builtin_popcountll(patch->cells) <= FEW_CELLS;
    if (area > (is_scrap ? EQUAL_AREA : OUTDONE_AREA) * __builtin_popcountll(matched)) {
        patch->cells &= ~matched;
    }
    for (uint64_t rest = patch->cells; rest; rest &= rest - 1) {
        cover_samples(fuser, patch->serial, spots + first_node(rest));
    }
}

/* A cell is open unless one scene's patches cover all its corners. So it overlaps the old ones
 * beside it, and closes any slit between two of them. */
static void find_open_cells(const tp_fuser *fuser, tp_patch *patch)
{
    const tp_sampling *grid = &fuser->grid;
    const int left = TP_PATCH_CELLS * patch->column, top = TP_PATCH_CELLS * patch->row;
    for (int y = 0; y < TP_PATCH_CELLS && top + y < grid->rows; y++) {
        for (int x = 0; x < TP_PATCH_CELLS && left + x < grid->columns; x++) {
            const int at = (top + y) * grid->columns + left + x;
            if (!fuser->maps[fuser->witness_count].samples[at].is_joined) {
                continue;
            }
            const uint32_t *above = fuser->marks + at, *below = above + grid->columns;
            patch->cells |= above[0] & above[1] & below[0] & below[1] ? 0 : tp_cell_bit(x, y);
            patch->points |= above[0] ? 0 : tp_cell_bit(x, y);
        }
    }
}

/* Returns whether the witnesses let it stand. */
static bool make_node(const tp_fuser *fuser, tp_patch *patch, int index)
{
    const tp_sampling *grid = &fuser->grid;
    const tp_depth_map *map = &fuser->maps[fuser->witness_count];
    const int x = TP_PATCH_CELLS * patch->column + index % TP_PATCH_SIDE;
    const int y = TP_PATCH_CELLS * patch->row + index / TP_PATCH_SIDE;
    const tp_sounding *sample = &map->samples[y * grid->columns + x];
    const tp_xyz point = tp_sample_point(grid, map, x, y);
    const double sigma_m = tp_xyz_length(point) * sample->sigma_px / sample->disparity_px;
    tp_node *node = &patch->nodes[index];
    *node = (tp_node){.weight = (float)(1 / (sigma_m * sigma_m)), .score = 1};
    tp_xyz_store(point, node->position_m);
    bool is_doubted = false;
    for (int i = 0; i < fuser->witness_count; i++) {
        tp_spot spot;
        const tp_vote vote = tp_judge_node(grid, &fuser->maps[i], patch->origin_m, node, &spot);
        is_doubted |= vote == TP_VOTE_DOUBT;
        if (index == TP_PATCH_MIDDLE && vote == TP_VOTE_AGREE) {
            note_scene(patch, fuser->maps[i].index);
        }
    }
    return node->score > 0 && (node->is_confirmed || !is_doubted);
}

static void copy_texels(const tp_sampling *grid, const tp_image *texture, tp_patch *patch)
{
    const int spacing_px = grid->options.spacing_px, side = tp_texel_side(grid);
    const int start = spacing_px / 2 - TP_TEXEL_MARGIN, channels = texture->channels;
    const int left = start + TP_PATCH_CELLS * spacing_px * patch->column;
    const int top = start + TP_PATCH_CELLS * spacing_px * patch->row;
    uint8_t *texel = patch->texels;
    for (int y = 0; y < side; y++) {
        const uint8_t *row = tp_image_row(texture, tp_clamp_index(top + y, texture->height));
        for (int x = 0; x < side; x++) {
            const uint8_t *pixel =
                row + (size_t)channels * tp_clamp_index(left + x, texture->width);
            for (int colour = 0; colour < 3; colour++) {
                *texel++ = pixel[channels == 1 ? 0 : colour];
            }
        }
    }
}

bool tp_make_patch(const tp_fuser *fuser, const tp_image *texture, int row, int column,
                   tp_patch **patch)
{
    const tp_depth_map *map = &fuser->maps[fuser->witness_count];
    tp_patch draft = {map->serial, row, column, tp_xyz_of(map->world_from_view.position_m)};
    find_open_cells(fuser, &draft);
    for (int i = 0; draft.cells && i < TP_PATCH_NODES; i++) {
        if ((cells_around(i) & draft.cells) && !make_node(fuser, &draft, i)) {
            draft.cells &= ~cells_around(i);
        }
    }
    *patch = draft.cells ? malloc(tp_patch_bytes(&fuser->grid)) : NULL;
    if (*patch) {
        note_scene(&draft, map->index);
        memcpy(*patch, &draft, sizeof draft);
        copy_texels(&fuser->grid, texture, *patch);
    }
    return *patch || !draft.cells;
}
