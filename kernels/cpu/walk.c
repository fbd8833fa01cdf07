#include "kernels/cpu/walk.h"

#include <omp.h>

#include "kernels/math/basis.h"
#include "kernels/math/correlation.h"
#include "kernels/math/integers.h"
#include "kernels/math/slant.h"
#include "kernels/math/texture.h"

enum {
    MAX_PLANES = 3 * TP_CAMERA_LIMIT + 4 + TP_CAMERA_LIMIT,
    MIN_SHARED_TILES = 16,  /* fewer are not worth waking threads for */
    BLOCKS_PER_THREAD = 12, /* enough to even out the load */
    MIN_BLOCK_ROWS = 8,
    LEAST_BLOCK_SIDE = 3, /* where there would else be idle threads */
};

/* An overlap-added plane: where a tile has it, and where the caller wants it. */
typedef struct plane {
    const tp_matrix *from;
    float *to;
} plane;

/* A rectangle of tiles. Its thread also repeats the tiles above and to the left of it, so that it
 * can finish every pixel that it owns in cache and write each of them once. */
typedef struct block {
    int first_x, end_x, first_y, end_y;
} block;

static tp_cpu_worker *join(const tp_cpu_team *team, const tp_pass *pass)
{
    tp_cpu_worker *worker = &team->workers[omp_get_thread_num()];
    worker->tile.pass = pass;
    worker->tile.tables = &team->tables;
    worker->tile.is_repeat = false;
    return worker;
}

static void run_stages(const tp_cpu_stages *stages, tp_cpu_tile *tile)
{
    const tp_pass *pass = tile->pass;
    stages->convert(tile);
    if (tp_wants_pairs(pass) && !tile->is_repeat) {
        stages->correlate(tile);
    }
    if (pass->images || tp_wants_fusion(pass)) {
        stages->invert(tile);
    }
    if (tp_wants_fusion(pass)) {
        stages->fuse(tile);
    }
}

static int list_planes(const tp_pass *pass, const tp_cpu_tile *tile, plane *planes)
{
    const size_t size = (size_t)pass->width * pass->height;
    int count = 0;
    for (int i = 0; pass->images && i < pass->cameras * pass->colours; i++) {
        planes[count++] =
            (plane){&tile->pixels[i / pass->colours][i % pass->colours], pass->images + i * size};
    }
    for (int i = 0; pass->texture && i <= pass->colours; i++) {
        planes[count++] = (plane){&tile->texture[i], pass->texture + i * size};
    }
    for (int i = 0; pass->weights && i < pass->cameras; i++) {
        planes[count++] = (plane){&tile->shares[i], pass->weights + i * size};
    }
    return count;
}

static void find_blend(const tp_cpu_tile *tile, int tile_x, int tile_y, tp_matrix *blend)
{
    float along_x[16];
    for (int x = 0; x < 16; x++) {
        along_x[x] = tp_is_unshared(x, tile_x, tile->pass->tiles_x) ? 1.0f : tile->tables->blend[x];
    }
    for (int y = 0; y < 16; y++) {
        const float along_y =
            tp_is_unshared(y, tile_y, tile->pass->tiles_y) ? 1.0f : tile->tables->blend[y];
        for (int x = 0; x < 16; x++) {
            blend->at[16 * y + x] = along_x[x] * along_y;
        }
    }
}

/* A plane's strip starts with the tile left of the block, and its two halves take turns on top. */
static tp_strip_rows find_strip(tp_cpu_worker *worker, block area, int plane_index, int tile_y)
{
    /* An odd number of cache lines, so that rows do not share cache sets. */
    const int stride = 16 * (((area.end_x - area.first_x + 3) / 2) | 1);
    float *strip = worker->strips + (ptrdiff_t)plane_index * 16 * stride;
    const ptrdiff_t half = (ptrdiff_t)8 * stride;
    return (tp_strip_rows){strip + (tile_y & 1) * half, strip + (~tile_y & 1) * half, stride};
}

/* Writes the eight rows that the tiles of row `tile_y` have completed. */
static void write_rows(const tp_pass *pass, block area, int tile_y, tp_strip_rows rows, float *to)
{
    const int strip_x = 8 * (area.first_x - 1) - 4, first_x = tp_max_int(strip_x + 8, 0);
    const int end_x = area.end_x == pass->tiles_x ? pass->width : 8 * area.end_x - 4;
    const int top = 8 * tile_y - 4;
    for (int y = tp_max_int(top, 0); y < tp_min_int(top + 8, pass->height); y++) {
        memcpy(to + (size_t)y * pass->width + first_x,
               rows.upper + (ptrdiff_t)(y - top) * rows.stride + (first_x - strip_x),
               sizeof(float) * (end_x - first_x));
    }
}

static void add_tile_row(const tp_cpu_stages *stages, tp_cpu_worker *worker, block area, int tile_y,
                         const plane *planes, int plane_count)
{
    tp_cpu_tile *tile = &worker->tile;
    const tp_pass *pass = tile->pass;
    const int first_x = tp_max_int(area.first_x - 1, 0);
    tp_strip_rows strips[MAX_PLANES];
    for (int i = 0; i < plane_count; i++) {
        strips[i] = find_strip(worker, area, i, tile_y);
    }
    tp_matrix blend;
    for (int tile_x = first_x; tile_x < area.end_x; tile_x++) {
        if (tile_x <= first_x + 1 || tile_x == pass->tiles_x - 1) {
            find_blend(tile, tile_x, tile_y, &blend);
        }
        const int cell = tile_y * pass->tiles_x + tile_x;
        tile->index = pass->tile_at ? pass->tile_at[cell] : cell;
        tile->is_repeat = tile_x < area.first_x || tile_y < area.first_y;
        if (tile->index < 0) {
            continue;
        }
        run_stages(stages, tile);
        for (int i = 0; i < plane_count; i++) {
            stages->add_to_strip(planes[i].from, &blend, &strips[i],
                                 8 * (tile_x - area.first_x + 1));
        }
    }
}

static void walk_block(const tp_cpu_stages *stages, tp_cpu_worker *worker, block area)
{
    const tp_pass *pass = worker->tile.pass;
    plane planes[MAX_PLANES];
    const int plane_count = list_planes(pass, &worker->tile, planes);
    const size_t half_bytes = sizeof(float) * 8 * find_strip(worker, area, 0, 0).stride;
    memset(worker->strips, 0, 2 * half_bytes * plane_count);

    /* One turn past the last row of the frame writes that row's lower half. */
    const int end_y = area.end_y + (area.end_y == pass->tiles_y);
    for (int tile_y = tp_max_int(area.first_y - 1, 0); tile_y < end_y; tile_y++) {
        if (tile_y < area.end_y) {
            add_tile_row(stages, worker, area, tile_y, planes, plane_count);
        }
        for (int i = 0; i < plane_count; i++) {
            const tp_strip_rows rows = find_strip(worker, area, i, tile_y);
            if (tile_y >= area.first_y) {
                write_rows(pass, area, tile_y, rows, planes[i].to);
            }
            memset(rows.upper, 0, half_bytes);
        }
    }
}

static void walk_grid(const tp_cpu_team *team, const tp_pass *pass)
{
    plane planes[MAX_PLANES];
    const int plane_count = tp_max_int(list_planes(pass, &team->workers[0].tile, planes), 1);
    const int widest = TP_STRIP_FLOATS / (plane_count * 16 * 8) - 5; /* less the margins */
    int columns = tp_cells_along(pass->tiles_x, widest);
    const int wanted_rows = tp_cells_along(BLOCKS_PER_THREAD * team->threads, columns);
    int rows = team->threads == 1
                   ? 1
                   : tp_min_int(wanted_rows, tp_cells_along(pass->tiles_y, MIN_BLOCK_ROWS));
    while (rows * columns < team->threads) {
        const int width = pass->tiles_x / (columns + 1), height = pass->tiles_y / (rows + 1);
        if (tp_max_int(width, height) < LEAST_BLOCK_SIDE) {
            break;
        }
        ++*(width > height ? &columns : &rows);
    }

#pragma omp parallel for schedule(dynamic) num_threads(team->threads) if (rows * columns > 1)
    for (int i = 0; i < rows * columns; i++) {
        const int x = i % columns, y = i / columns;
        const block area = {pass->tiles_x * x / columns, pass->tiles_x * (x + 1) / columns,
                            pass->tiles_y * y / rows, pass->tiles_y * (y + 1) / rows};
        walk_block(team->stages, join(team, pass), area);
    }
}

static void finish_surface(const tp_cpu_stages *stages, tp_cpu_tile *tile)
{
    stages->finish_surface(tile);
}

static void refine(const tp_cpu_stages *stages, tp_cpu_tile *tile)
{
    stages->refine(tile);
}

static void accumulate(const tp_cpu_stages *stages, tp_cpu_tile *tile)
{
    stages->accumulate(tile);
}

static void track(const tp_cpu_stages *stages, tp_cpu_tile *tile)
{
    stages->track(tile);
}

/* A row of tiles reads the same pixels and kernels as the next, so long chunks pay. */
static int chunk_length(const tp_cpu_team *team, const tp_pass *pass)
{
    return tp_max_int(pass->tile_count / (4 * BLOCKS_PER_THREAD * team->threads), 1);
}

static void walk_list(const tp_cpu_team *team, const tp_pass *pass,
                      void (*visit)(const tp_cpu_stages *, tp_cpu_tile *))
{
#pragma omp parallel num_threads(team->threads) if (pass->tile_count >= MIN_SHARED_TILES)
    {
        tp_cpu_tile *tile = &join(team, pass)->tile;
#pragma omp for schedule(dynamic, chunk_length(team, pass))
        for (int i = 0; i < pass->tile_count; i++) {
            tile->index = i;
            visit(team->stages, tile);
        }
    }
}

void tp_walk_pass(const tp_cpu_team *team, const tp_pass *pass)
{
    if (tp_wants_overlap_add(pass)) {
        walk_grid(team, pass);
    } else {
        walk_list(team, pass, run_stages);
    }
}

void tp_walk_surfaces(const tp_cpu_team *team, const tp_pass *pass)
{
    walk_list(team, pass, finish_surface);
}

static void centre_estimates(const tp_cpu_team *team, const tp_pass *pass)
{
#pragma omp parallel for num_threads(team->threads) if (pass->tile_count >= MIN_SHARED_TILES)
    for (int tile = 0; tile < pass->tile_count; tile++) {
        tp_centre_estimate(pass, tile);
    }
}

void tp_walk_refinement(const tp_cpu_team *team, const tp_pass *pass)
{
    walk_list(team, pass, refine);
    centre_estimates(team, pass);
}

void tp_walk_accumulation(const tp_cpu_team *team, const tp_pass *pass)
{
    walk_list(team, pass, accumulate);
    if (pass->accumulation.phase == TP_CONCLUDE_SUMS) {
        centre_estimates(team, pass);
    }
}

void tp_walk_tracking(const tp_cpu_team *team, const tp_pass *pass)
{
    walk_list(team, pass, track);
}
