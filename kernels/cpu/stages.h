/* The stages of one tile on the CPU. Each _tmpl.c file is compiled once per instruction set, with
 * TP_ISA and TP_LANES set, and a vector's lanes are neighbouring pixels or bins of one tile. */
#ifndef TP_CPU_STAGES_H
#define TP_CPU_STAGES_H

#include <stdalign.h>

#include "kernels/chips.h"
#include "kernels/math/placement.h"
#include "kernels/preparation.h"
#include "kernels/search.h"
#include "kernels/spectrometer.h"
#include "kernels/taps.h"

typedef struct tp_matrix {
    alignas(64) float at[TP_TILE_SIZE]; /* [16][16] */
} tp_matrix;

typedef struct tp_spectrum {
    alignas(64) float at[TP_TILE_SIZE]; /* [Z+ re, Z+ im, Z- re, Z- im][bin] */
} tp_spectrum;

typedef struct tp_basis {
    tp_matrix matrix, transposed;
} tp_basis;

typedef struct tp_cpu_tables {
    tp_basis forward, inverse;
    tp_basis surface[TP_RADIUS_LIMIT]; /* by radius - 1 */
    float frequency_x[TP_BINS], frequency_y[TP_BINS];
    float index[16], blend[16]; /* of a pixel along one axis */
} tp_cpu_tables;

/* One thread's tile, as it goes through the stages. */
typedef struct tp_cpu_tile {
    tp_spectrum spectra[TP_CAMERA_LIMIT][3];
    tp_spectrum correlated[TP_CAMERA_LIMIT][3];
    tp_matrix pixels[TP_CAMERA_LIMIT][3]; /* not windowed, nor are the next three */
    tp_matrix signatures[TP_CAMERA_LIMIT][3];
    tp_matrix texture[4];
    tp_matrix shares[TP_CAMERA_LIMIT];
    tp_placement placements[TP_CAMERA_LIMIT]; /* of green, or of mono */
    const tp_pass *pass;
    const tp_cpu_tables *tables;
    int index;
    bool is_repeat; /* made again only for its overlap: its own outputs are another thread's */
} tp_cpu_tile;

/* Sixteen rows of one plane that tiles are being added to. */
typedef struct tp_strip_rows {
    float *upper, *lower; /* eight rows each */
    int stride;
} tp_strip_rows;

typedef struct tp_cpu_stages {
    void (*prepare)(const tp_preparation *work, tp_preparation_step step, tp_grid grid,
                    int threads);
    void (*convert)(tp_cpu_tile *tile);
    void (*correlate)(tp_cpu_tile *tile);
    void (*finish_surface)(tp_cpu_tile *tile);
    void (*refine)(tp_cpu_tile *tile);
    void (*track)(tp_cpu_tile *tile);
    void (*accumulate)(tp_cpu_tile *tile);
    void (*invert)(tp_cpu_tile *tile);
    void (*fuse)(tp_cpu_tile *tile);
    void (*add_to_strip)(const tp_matrix *pixels, const tp_matrix *blend, const tp_strip_rows *rows,
                         int left);
    void (*run_step)(const tp_search *search, tp_step step, tp_grid grid, int threads);
    void (*run_chips)(const tp_chip_work *work, tp_chip_step step, int crews, int threads);
    void (*sum_taps)(const tp_tap_work *work, int threads);
    void (*sum_directly)(const tp_sums *job, int threads);
    void (*multiply)(const tp_products *job, int threads);
    bool (*sweep)(const tp_sweep *sweep, int threads); /* false if memory runs out */
    void (*integrate)(const tp_integration *job, int threads);
    void (*sum_antennas)(const tp_antenna_sum *job, int threads);
    int lanes;
} tp_cpu_stages;

extern const tp_cpu_stages tp_stages_scalar, tp_stages_baseline, tp_stages_avx2, tp_stages_avx512;

#ifdef TP_ISA
#define TP_JOIN_EXPANDED(name, isa) name##_##isa
#define TP_JOIN(name, isa) TP_JOIN_EXPANDED(name, isa)
#define TP_FOR_ISA(name) TP_JOIN(name, TP_ISA)

void TP_FOR_ISA(tp_prepare)(const tp_preparation *work, tp_preparation_step step, tp_grid grid,
                            int threads);
void TP_FOR_ISA(tp_convert_camera)(tp_cpu_tile *tile, int camera);
void TP_FOR_ISA(tp_convert)(tp_cpu_tile *tile);
void TP_FOR_ISA(tp_prepare_planes)(tp_cpu_tile *tile);
void TP_FOR_ISA(tp_correlate)(tp_cpu_tile *tile);
void TP_FOR_ISA(tp_finish_surface)(tp_cpu_tile *tile);
void TP_FOR_ISA(tp_refine)(tp_cpu_tile *tile);
void TP_FOR_ISA(tp_follow)(tp_cpu_tile *tile);
void TP_FOR_ISA(tp_accumulate)(tp_cpu_tile *tile);
void TP_FOR_ISA(tp_invert)(tp_cpu_tile *tile);
void TP_FOR_ISA(tp_fuse)(tp_cpu_tile *tile);
void TP_FOR_ISA(tp_run_step)(const tp_search *search, tp_step step, tp_grid grid, int threads);
void TP_FOR_ISA(tp_run_chips)(const tp_chip_work *work, tp_chip_step step, int crews, int threads);
void TP_FOR_ISA(tp_sum_taps)(const tp_tap_work *work, int threads);
void TP_FOR_ISA(tp_sum_directly)(const tp_sums *job, int threads);
void TP_FOR_ISA(tp_multiply_matrices)(const tp_products *job, int threads);
bool TP_FOR_ISA(tp_run_sweep)(const tp_sweep *sweep, int threads);
void TP_FOR_ISA(tp_run_integration)(const tp_integration *job, int threads);
void TP_FOR_ISA(tp_run_antenna_sum)(const tp_antenna_sum *job, int threads);
void TP_FOR_ISA(tp_add_to_strip)(const tp_matrix *pixels, const tp_matrix *blend,
                                 const tp_strip_rows *rows, int left);
#endif

#endif
