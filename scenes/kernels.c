/* Designs the kernels that undo a lens. */
#include <stdlib.h>

#include "scenes/lens.h"
#include "scenes/scene.h"

enum { RADIUS = 3, SIDE = 2 * RADIUS + 1, FREQUENCIES = 12, MAX_NEWTON_STEPS = 20 };

/* The price of amplifying noise, per unit of 1 - cos(frequency). */
static const double regularisation = 0.005;

/* What is the same for every kernel. Taps h[k] = h[-k] that sum to 1 have the gain
 * H = 1 + sum of h[k] basis[k], so neither the level nor the centroid can move. */
typedef struct spectrum_table {
    double cosine[FREQUENCIES], target_gain[FREQUENCIES], basis[FREQUENCIES][RADIUS];
} spectrum_table;

static spectrum_table tabulate(double target_blur_px)
{
    spectrum_table table;
    for (int f = 0; f < FREQUENCIES; f++) {
        const double frequency = M_PI * (f + 0.5) / FREQUENCIES;
        table.cosine[f] = cos(frequency);
        table.target_gain[f] = synth_blur_gain(target_blur_px * target_blur_px, table.cosine[f]);
        for (int k = 1; k <= RADIUS; k++) {
            table.basis[f][k - 1] = 2 * (cos(k * frequency) - 1);
        }
    }
    return table;
}

/* Gauss-Jordan elimination of a positive definite system; the last column becomes the solution. */
static void solve(double system[RADIUS][RADIUS + 1])
{
    for (int pivot = 0; pivot < RADIUS; pivot++) {
        const double scale = 1 / system[pivot][pivot];
        for (int column = RADIUS; column >= pivot; column--) {
            system[pivot][column] *= scale;
            for (int row = 0; row < RADIUS; row++) {
                system[row][column] -=
                    row == pivot ? 0 : system[row][pivot] * system[pivot][column];
            }
        }
    }
}

/* Minimises the sum over frequencies of (H blur - target)^2 + price (H - 1)^2. */
static void design_taps(const spectrum_table *table, double variance, double taps[SIDE])
{
    double system[RADIUS][RADIUS + 1] = {{0}};
    for (int f = 0; f < FREQUENCIES; f++) {
        const double blur = synth_blur_gain(variance, table->cosine[f]);
        const double weight = blur * blur + regularisation * (1 - table->cosine[f]);
        for (int row = 0; row < RADIUS; row++) {
            for (int column = 0; column < RADIUS; column++) {
                system[row][column] += weight * table->basis[f][row] * table->basis[f][column];
            }
            system[row][RADIUS] += blur * (table->target_gain[f] - blur) * table->basis[f][row];
        }
    }
    solve(system);
    taps[RADIUS] = 1;
    for (int k = 1; k <= RADIUS; k++) {
        taps[RADIUS - k] = taps[RADIUS + k] = system[k - 1][RADIUS];
        taps[RADIUS] -= 2 * system[k - 1][RADIUS];
    }
}

static void design_kernel(const spectrum_table *table, const synth_lens *lens, synth_point node,
                          float *kernel)
{
    const float x = (float)(node.x - lens->axis.x), y = (float)(node.y - lens->axis.y);
    double across[SIDE], down[SIDE];
    design_taps(table, synth_blur_variance(lens, x, y), across);
    design_taps(table, synth_blur_variance(lens, y, x), down);
    for (int i = 0; i < SIDE * SIDE; i++) {
        kernel[i] = (float)(down[i / SIDE] * across[i % SIDE]);
    }
}

/* What a perfect camera shows at the node lies on the sensor at the node less the offset. */
static tp_kernel_offset design_offset(const synth_lens *lens, synth_point node)
{
    const double step = 1e-3;
    synth_point sensor = node, per_x = {1, 0}, per_y = {0, 1};
    for (int i = 0; i < MAX_NEWTON_STEPS; i++) {
        /* per_x and per_y are the columns of the inverse of synth_undisplace()'s Jacobian. */
        const synth_point here = synth_undisplace(lens, sensor);
        const synth_point right =
            synth_step(synth_undisplace(lens, (synth_point){sensor.x + step, sensor.y}), here, -1);
        const synth_point below =
            synth_step(synth_undisplace(lens, (synth_point){sensor.x, sensor.y + step}), here, -1);
        const double scale = step / (right.x * below.y - below.x * right.y);
        per_x = (synth_point){scale * below.y, -scale * right.y};
        per_y = (synth_point){-scale * below.x, scale * right.x};
        const synth_point miss = synth_step(node, here, -1);
        sensor = synth_step(synth_step(sensor, per_x, miss.x), per_y, miss.y);
        if (synth_dot(miss, miss) < 1e-6) {
            break;
        }
    }
    return (tp_kernel_offset){.x = (float)(node.x - sensor.x),
                              .y = (float)(node.y - sensor.y),
                              .dx_dx = (float)(1 - per_x.x),
                              .dx_dy = (float)-per_y.x,
                              .dy_dx = (float)-per_x.y,
                              .dy_dy = (float)(1 - per_y.y)};
}

tp_status synth_design_kernels(const synth_scene *scene, int camera, tp_kernel_taps *kernels,
                               tp_error *error)
{
    const synth_description *description = &scene->description;
    const tp_camera *frame = &description->rig.cameras[camera];
    const float pitch = (float)description->lens.kernel_pitch_px;
    const int columns = (int)ceilf(frame->width / pitch) + 2,
              rows = (int)ceilf(frame->height / pitch) + 2;
    const int colours = tp_sensor_colours(description->rig.sensor);
    const size_t count = (size_t)rows * columns * colours;
    float *taps = malloc(count * SIDE * SIDE * sizeof *taps);
    tp_kernel_offset *offsets = malloc(count * sizeof *offsets);
    *kernels = (tp_kernel_taps){.columns = columns,
                                .rows = rows,
                                .pitch_px = pitch,
                                .colours = colours,
                                .side = SIDE,
                                .taps = taps,
                                .offsets = offsets};
    if (!taps || !offsets) {
        synth_kernels_free(kernels);
        return tp_fail(error, TP_ERR_MEMORY, "out of memory for %dx%d kernels", columns, rows);
    }
    const spectrum_table table = tabulate(description->lens.target_blur_px);
    for (int colour = 0; colour < colours; colour++) {
        const synth_lens lens = synth_camera_lens(description, camera, colour);
#pragma omp parallel for
        for (int row = 0; row < rows; row++) {
            for (int column = 0; column < columns; column++) {
                /* The outer nodes take the kernel and the slopes of the frame's edge: the lens's
                 * polynomials mean nothing far beyond it. */
                const synth_point node = {(column - 0.5) * pitch, (row - 0.5) * pitch};
                const synth_point near = {
                    synth_clamp(node.x, -TP_TILE_STEP, frame->width + TP_TILE_STEP),
                    synth_clamp(node.y, -TP_TILE_STEP, frame->height + TP_TILE_STEP)};
                const size_t index = ((size_t)row * columns + column) * colours + colour;
                design_kernel(&table, &lens, near, taps + index * SIDE * SIDE);
                tp_kernel_offset offset = design_offset(&lens, near);
                offset.x += offset.dx_dx * (node.x - near.x) + offset.dx_dy * (node.y - near.y);
                offset.y += offset.dy_dx * (node.x - near.x) + offset.dy_dy * (node.y - near.y);
                offsets[index] = offset;
            }
        }
    }
    return TP_OK;
}

void synth_kernels_free(tp_kernel_taps *kernels)
{
    free((void *)kernels->taps);
    free((void *)kernels->offsets);
    *kernels = (tp_kernel_taps){0};
}
