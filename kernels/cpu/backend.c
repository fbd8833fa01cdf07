/* The CPU back end's table. */
#define _DEFAULT_SOURCE // NOLINT(bugprone-reserved-identifier): for madvise()
#include "kernels/backend.h"

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "kernels/cpu/fft.h"
#include "kernels/cpu/walk.h"
#include "kernels/math/basis.h"

enum { CACHE_LINE_BYTES = 64, BATCH_BYTES_A_THREAD = 4 << 20, FFT_PRODUCTS_A_LANE = 125 };
enum { SHARED_COPY_BYTES = 1 << 20, HUGE_PAGE_BYTES = 2 << 20 };

typedef struct cpu_device {
    tp_device base;
    double timer_start_s;
    tp_cpu_team team;
} cpu_device;

typedef struct instruction_set {
    const char *name;
    const tp_cpu_stages *stages;
    bool usable;
} instruction_set;

/* The named set, or the widest usable one; its stages are NULL if there is none. */
static instruction_set choose_instruction_set(const char *name)
{
    const instruction_set sets[] = {
#ifdef __x86_64__
        {"avx512", &tp_stages_avx512,
         __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
             __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl")},
        {"avx2", &tp_stages_avx2, __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")},
#endif
        {"baseline", &tp_stages_baseline, true},
        {"scalar", &tp_stages_scalar, true},
    };
    for (size_t i = 0; i < sizeof sets / sizeof *sets; i++) {
        if (sets[i].usable && (!name || strcmp(name, sets[i].name) == 0)) {
            return sets[i];
        }
    }
    return (instruction_set){0};
}

static void set_element(tp_basis *basis, int row, int column, double value)
{
    basis->matrix.at[16 * row + column] = basis->transposed.at[16 * column + row] = (float)value;
}

static void fill_tables(tp_cpu_tables *tables)
{
    for (int row = 0; row < 16; row++) {
        for (int column = 0; column < 16; column++) {
            set_element(&tables->forward, row, column, tp_forward_basis(row, column));
            set_element(&tables->inverse, row, column, tp_inverse_basis(row, column));
            for (int radius = 1; radius <= TP_RADIUS_LIMIT; radius++) {
                set_element(&tables->surface[radius - 1], row, column,
                            tp_surface_basis(row - radius, column));
            }
        }
        tables->index[row] = (float)row;
        tables->blend[row] = tp_blend((float)row);
    }
    for (int bin = 0; bin < TP_BINS; bin++) {
        tables->frequency_x[bin] = tp_frequency(tables->index[bin % 8]);
        tables->frequency_y[bin] = tp_frequency(tables->index[bin / 8]);
    }
}

static void *allocate_aligned(size_t bytes)
{
    void *buffer = NULL;
    const bool is_huge = bytes >= HUGE_PAGE_BYTES;
    if (posix_memalign(&buffer, is_huge ? HUGE_PAGE_BYTES : CACHE_LINE_BYTES, bytes) != 0) {
        return NULL;
    }
    if (is_huge) {
        madvise(buffer, bytes, MADV_HUGEPAGE); /* walks down columns then stay in the TLB */
    }
    return buffer;
}

static void close_device(tp_device *device)
{
    free(((cpu_device *)device)->team.workers);
    free(device);
}

static const char *allocate(tp_device *device, size_t bytes, bool pinned_host, void **buffer)
{
    (void)device, (void)pinned_host;
    *buffer = allocate_aligned(bytes);
    return *buffer ? NULL : tp_out_of_memory;
}

static void release(tp_device *device, void *buffer)
{
    (void)device;
    free(buffer);
}

static bool can_reach(tp_device *device, const void *buffer)
{
    (void)device, (void)buffer;
    return true;
}

static bool is_pageable(tp_device *device, const void *buffer)
{
    (void)device, (void)buffer;
    return false;
}

static const char *copy(tp_device *device, void *to, const void *from, tp_rows rows)
{
    const size_t to_stride = rows.to_stride_bytes ? rows.to_stride_bytes : rows.bytes;
    /* NOLINTNEXTLINE(clang-analyzer-deadcode.DeadStores): it overlooks the clause */
    const int threads = ((cpu_device *)device)->team.threads;
#pragma omp parallel for num_threads(threads) if (rows.bytes * rows.count > SHARED_COPY_BYTES)
    for (size_t row = 0; row < rows.count; row++) {
        char *first = (char *)to + row * to_stride;
        if (from) {
            memcpy(first, (const char *)from + row * rows.from_stride_bytes, rows.bytes);
        } else {
            memset(first, 0, rows.bytes);
        }
    }
    return NULL;
}

static const char *prepare(tp_device *device, const tp_preparation *work, tp_preparation_step step,
                           tp_grid grid)
{
    const tp_cpu_team *team = &((cpu_device *)device)->team;
    team->stages->prepare(work, step, grid, team->threads);
    return NULL;
}

static const char *run_pass(tp_device *device, const tp_pass *pass)
{
    tp_walk_pass(&((cpu_device *)device)->team, pass);
    return NULL;
}

static const char *run_surfaces(tp_device *device, const tp_pass *pass)
{
    tp_walk_surfaces(&((cpu_device *)device)->team, pass);
    return NULL;
}

static const char *run_refinement(tp_device *device, const tp_pass *pass)
{
    tp_walk_refinement(&((cpu_device *)device)->team, pass);
    return NULL;
}

static const char *run_tracking(tp_device *device, const tp_pass *pass)
{
    tp_walk_tracking(&((cpu_device *)device)->team, pass);
    return NULL;
}

static const char *run_accumulation(tp_device *device, const tp_pass *pass)
{
    tp_walk_accumulation(&((cpu_device *)device)->team, pass);
    return NULL;
}

static const char *run_step(tp_device *device, const tp_search *search, tp_step step, tp_grid grid)
{
    const tp_cpu_team *team = &((cpu_device *)device)->team;
    team->stages->run_step(search, step, grid, team->threads);
    return NULL;
}

static const char *run_chips(tp_device *device, const tp_chip_work *work, tp_chip_step step,
                             int crews)
{
    const tp_cpu_team *team = &((cpu_device *)device)->team;
    team->stages->run_chips(work, step, crews, team->threads);
    return NULL;
}

static const char *sum_taps(tp_device *device, const tp_tap_work *work)
{
    const tp_cpu_team *team = &((cpu_device *)device)->team;
    team->stages->sum_taps(work, team->threads);
    return NULL;
}

static const char *sum_directly(tp_device *device, const tp_sums *job)
{
    const tp_cpu_team *team = &((cpu_device *)device)->team;
    team->stages->sum_directly(job, team->threads);
    return NULL;
}

static const char *multiply(tp_device *device, const tp_products *job)
{
    const tp_cpu_team *team = &((cpu_device *)device)->team;
    team->stages->multiply(job, team->threads);
    return NULL;
}

static const char *transform(tp_device *device, const tp_transforms *job)
{
    return tp_transform_on_cpu(job, ((cpu_device *)device)->team.threads) ? NULL : tp_out_of_memory;
}

static const char *sweep(tp_device *device, const tp_sweep *job)
{
    const tp_cpu_team *team = &((cpu_device *)device)->team;
    return team->stages->sweep(job, team->threads) ? NULL : tp_out_of_memory;
}

static const char *integrate(tp_device *device, const tp_integration *job)
{
    const tp_cpu_team *team = &((cpu_device *)device)->team;
    team->stages->integrate(job, team->threads);
    return NULL;
}

static const char *sum_antennas(tp_device *device, const tp_antenna_sum *job)
{
    const tp_cpu_team *team = &((cpu_device *)device)->team;
    team->stages->sum_antennas(job, team->threads);
    return NULL;
}

static const char *wait_for_nothing(tp_device *device)
{
    (void)device;
    return NULL;
}

static const char *start_timer(tp_device *device)
{
    ((cpu_device *)device)->timer_start_s = omp_get_wtime();
    return NULL;
}

static const char *stop_timer(tp_device *device, double *elapsed_ms)
{
    *elapsed_ms = 1000 * (omp_get_wtime() - ((cpu_device *)device)->timer_start_s);
    return NULL;
}

static const tp_device_ops cpu_ops = {
    .close = close_device,
    .allocate = allocate,
    .release = release,
    .can_reach = can_reach,
    .is_pageable = is_pageable,
    .copy = copy,
    .prepare = prepare,
    .run_pass = run_pass,
    .run_surfaces = run_surfaces,
    .run_refinement = run_refinement,
    .run_tracking = run_tracking,
    .run_accumulation = run_accumulation,
    .run_step = run_step,
    .run_chips = run_chips,
    .sum_taps = sum_taps,
    .sum_directly = sum_directly,
    .multiply = multiply,
    .transform = transform,
    .sweep = sweep,
    .integrate = integrate,
    .sum_antennas = sum_antennas,
    .wait = wait_for_nothing,
    .start_timer = start_timer,
    .stop_timer = stop_timer,
};

const char tp_out_of_memory[] = "out of memory";

const char *tp_open_cpu(const char *isa, int threads, tp_device **device)
{
    const instruction_set set = choose_instruction_set(isa);
    if (!set.stages) {
        return "this processor has no such instruction set";
    }
    threads = threads ? threads : omp_get_max_threads();
    cpu_device *cpu = allocate_aligned(sizeof *cpu);
    tp_cpu_worker *workers = allocate_aligned(threads * sizeof *workers);
    if (!cpu || !workers) {
        free(cpu);
        free(workers);
        return tp_out_of_memory;
    }
    *cpu = (cpu_device){.base = {.ops = &cpu_ops,
                                 .batch_bytes = (size_t)BATCH_BYTES_A_THREAD * threads,
                                 .least_batch = threads,
                                 .fft_products = FFT_PRODUCTS_A_LANE * set.stages->lanes,
                                 .filters_columns = true},
                        .team = {.stages = set.stages, .workers = workers, .threads = threads}};
    fill_tables(&cpu->team.tables);
    snprintf(cpu->base.name, sizeof cpu->base.name, "CPU (%s, %d thread%s)", set.name, threads,
             threads == 1 ? "" : "s");
    *device = &cpu->base;
    return NULL;
}
