/* The multi-tap correlator. A vector's lanes are neighbouring samples. */
#include "kernels/math/taps.h"

#include "kernels/cpu/stages.h"
#include "kernels/cpu/vectors.h"

/* The carrier is a product of two sines: one for the row, and one for the place in the row. */
enum { ROW = 64, ROWS = TP_PIECE_SAMPLES / ROW };

/* Of a piece and a tap, about 0.1 ms in all. On a busy machine a thread can take 8 ms to join. */
enum { LEAST_SHARED_SUMS = 100 };

/* Filled to the end of a row, with samples of zero. */
typedef struct tap_piece {
    alignas(64) float re[TP_PIECE_SAMPLES], im[TP_PIECE_SAMPLES];
    double travel[TP_PIECE_SAMPLES];
    int length;
} tap_piece;

typedef struct wipers {
    alignas(64) float re[ROW], im[ROW];
} wipers;

static void fill_wipers(uint64_t phase, uint64_t step, int count, wipers *table)
{
    float angles[ROW];
    for (int i = 0; i < count; i++) {
        angles[i] = tp_wiping_angle(phase + i * step);
    }
    for (int i = 0; i < count; i += TP_LANES) {
        const tp_complex wiper = tp_phasor(tp_load(angles + i));
        tp_store(table->re + i, wiper.re);
        tp_store(table->im + i, wiper.im);
    }
}

TP_INLINE void unpack(const void *restrict samples, tp_tap_format format, int64_t first, int count,
                      tap_piece *restrict piece)
{
    for (int i = 0; i < count; i++) {
        piece->re[i] = tp_read_iq(samples, format, 2 * (first + i));
        piece->im[i] = tp_read_iq(samples, format, 2 * (first + i) + 1);
    }
}

static void load_piece(const tp_tap_work *work, const tp_tap_epoch *epoch, int64_t start, int count,
                       tap_piece *piece)
{
    const int64_t first = epoch->first_sample + start;
    switch (work->format) { /* so that each loop is compiled for its own */
    case TP_TAP_F32:
        unpack(work->samples, TP_TAP_F32, first, count, piece);
        break;
    case TP_TAP_I16:
        unpack(work->samples, TP_TAP_I16, first, count, piece);
        break;
    case TP_TAP_I8:
        unpack(work->samples, TP_TAP_I8, first, count, piece);
        break;
    default:
        unpack(work->samples, TP_TAP_U8, first, count, piece);
    }
    const double code_step = epoch->code_step;
    const int origin = (int)start, length = (count + ROW - 1) / ROW * ROW;
    for (int i = 0; i < length; i++) {
        piece->travel[i] = tp_code_travel(code_step, origin + (i < count ? i : count - 1));
    }
    for (int i = count; i < length; i++) {
        piece->re[i] = piece->im[i] = 0;
    }
    piece->length = length;
}

static void wipe_off(const tp_tap_epoch *epoch, int64_t start, const wipers *places,
                     tap_piece *piece)
{
    wipers rows;
    fill_wipers(epoch->carrier_phase + start * epoch->carrier_step, ROW * epoch->carrier_step, ROWS,
                &rows);
    for (int row = 0; row < piece->length / ROW; row++) {
        const tp_complex of_row = {tp_splat(rows.re[row]), tp_splat(rows.im[row])};
        for (int i = 0; i < ROW; i += TP_LANES) {
            const int at = row * ROW + i;
            const tp_complex of_place = {tp_load(places->re + i), tp_load(places->im + i)};
            const tp_complex sample = {tp_load(piece->re + at), tp_load(piece->im + at)};
            const tp_complex wiped = tp_multiply(sample, tp_multiply(of_row, of_place));
            tp_store(piece->re + at, wiped.re);
            tp_store(piece->im + at, wiped.im);
        }
    }
}

static void sum_tap(const tp_tap_epoch *epoch, const tap_piece *piece, double shift, double passed,
                    float sum[2])
{
    alignas(64) int32_t indices[TP_PIECE_SAMPLES];
    const int length = piece->length;
    for (int i = 0; i < length; i++) {
        indices[i] =
            tp_chip_index(tp_code_position(piece->travel[i], shift, epoch->code_phase), passed);
    }
    /* The margin is for the rounding of the largest positions. */
    const bool are_near = epoch->code_step >= 0 && epoch->code_step < 0.99;
    for (int plane = 0; plane < epoch->code.planes; plane++) {
        const float *code =
            epoch->code.chips + (size_t)plane * (epoch->code.length + TP_CODE_OVERRUN);
        tp_vf re = tp_splat(0), im = tp_splat(0);
        for (int i = 0; i < length; i += 2 * TP_LANES) { /* so that fewer additions wait */
            const int next = i + TP_LANES;
            const tp_vf chips = tp_look_up(code, indices + i, are_near);
            const tp_vf next_chips = tp_look_up(code, indices + next, are_near);
            re += tp_load(piece->re + i) * chips + tp_load(piece->re + next) * next_chips;
            im += tp_load(piece->im + i) * chips + tp_load(piece->im + next) * next_chips;
        }
        tp_add_plane(plane, tp_lane_sum(re), tp_lane_sum(im), sum);
    }
}

static void sum_part(const tp_tap_work *work, int index, int part, int first_tap)
{
    const tp_tap_epoch *epoch = tp_epoch_of(work, index);
    if (part >= tp_count_parts(epoch)) {
        return;
    }
    const int left = work->tap_count - first_tap, taps = left < TP_TAP_GROUP ? left : TP_TAP_GROUP;
    double totals[TP_TAP_GROUP][2] = {{0}};
    wipers places;
    fill_wipers(0, epoch->carrier_step, ROW, &places);
    for (int64_t start = (int64_t)part * epoch->piece_samples; start < epoch->sample_count;
         start += (int64_t)TP_PART_LIMIT * epoch->piece_samples) {
        const int count = tp_piece_length(epoch, start);
        tap_piece piece;
        load_piece(work, epoch, start, count, &piece);
        wipe_off(epoch, start, &places, &piece);
        for (int tap = 0; tap < taps; tap++) {
            const double shift = work->shifts[first_tap + tap];
            float sum[2] = {0};
            sum_tap(epoch, &piece, shift, tp_chips_passed(epoch, shift, start, count), sum);
            totals[tap][0] += sum[0];
            totals[tap][1] += sum[1];
        }
    }
    memcpy(tp_part_of(work, index, part) + (size_t)2 * first_tap, totals, taps * sizeof *totals);
}

void TP_FOR_ISA(tp_sum_taps)(const tp_tap_work *work, int threads)
{
    const int groups = (work->tap_count + TP_TAP_GROUP - 1) / TP_TAP_GROUP;
    const int parts = work->part_count, tasks = work->epoch_count * parts * groups;
    const bool is_shared = work->epoch_count * parts * work->tap_count >= LEAST_SHARED_SUMS;
#pragma omp parallel num_threads(threads) if (is_shared)
    {
#pragma omp for schedule(guided)
        for (int task = 0; task < tasks; task++) {
            sum_part(work, task / groups / parts, task / groups % parts,
                     task % groups * TP_TAP_GROUP);
        }
#pragma omp for schedule(static) nowait
        for (int index = 0; index < 2 * work->epoch_count * work->tap_count; index++) {
            tp_add_parts(work, index);
        }
    }
}
