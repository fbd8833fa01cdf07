/* Checks the four stages' outputs: against the scalar CPU back end on a sample of the tiles, and
 * against the rendered truth. */
#ifndef APP_BENCH_STAGE_CHECKS_H
#define APP_BENCH_STAGE_CHECKS_H

#include "app/bench/scene.h"
#include "app/bench/workload.h"

enum { BENCH_SAMPLE_TILES = 64 };

typedef struct bench_reference {
    tp_settings settings; /**< The defaults for the scene. */
    tp_tile samples[BENCH_SAMPLE_TILES];
    tp_tile *tiles; /**< Those of a sparse variant, among them the samples; else NULL. */
    size_t tile_count;
    float *values[TP_OUTPUT_COUNT]; /**< [plane][sample][the tile's part of the plane] */
} bench_reference;

/** Fills in a zeroed reference, which needs bench_reference_free() even after a failure.
 *  @param outputs  Has the bit 1 << output for each that is to be checked. */
tp_status bench_reference_compute(const bench_scene *scene, int outputs, bench_reference *reference,
                                  tp_error *error);

void bench_reference_free(bench_reference *reference);

/** Adds the checks of spectra, images, correlation or texture to `result`.
 *  @param values  That output of a job over the reference's tiles and every pair, in host memory.
 *  @return TP_OK, whether they pass or not, or TP_ERR_MEMORY. */
tp_status bench_check_output(const bench_scene *scene, const bench_reference *reference,
                             tp_output output, const float *values, bench_result *result,
                             tp_error *error);

#endif
