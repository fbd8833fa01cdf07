/* An edge is a bent line between two levels, blurred in linear light, lit unevenly, and perhaps
 * gamma-coded. Nothing is interpolated or binned, so a mosaic adds no blur of its own. */
#include "calib/kernels/edges.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/math/lanes.h"
#include "tileproc/fit/fit.h"

/* The parameters: a camera's, and then one edge's. */
enum { BEND, HALO, SHARED };
enum { DARK = SHARED, HEIGHT, FADE_ACROSS, FADE_ALONG, OFFSET, BLUR, TILT, CURVE, MARKER, TERMS };
enum { OWN = TERMS - SHARED, MOST = TP_MAX_STRIP_PIXELS, SHAPE_EDGES = 96, DOT_STEP = 16 };
static_assert(MOST % DOT_STEP == 0, "rows can be filled up");

static const double least_blur_px = 0.1, most_noise = 0.12, most_offset_px = 4;
static const double most_blur_doubt = 0.2; /* its standard deviation, as a share */
static const float most_overexposure = 1.2f;

/* One colour of a strip, scaled to a height of about 1. */
typedef struct trace {
    int count;
    float across[MOST], along[MOST], light[MOST];
    int is_clipped[MOST]; /* as wide as the rest, for vectors */
    bool is_held[TERMS];
} trace;

/* The normal distribution's integral and density (Abramowitz and Stegun, 26.2.16). */
static inline float gaussian_step(float u, float *density)
{
    const float t = 1 / (1 + 0.33267f * fabsf(u));
    const float bell = 0.39894228f * tp_exp2((float)(-0.5 * M_LOG2E) * u * u);
    *density = fabsf(u) > 4.5f ? 0 : bell;
    const float tail = *density * t * (0.4361836f + t * (-0.1201676f + t * 0.9372980f));
    return u > 0 ? 1 - tail : tail;
}

typedef struct step {
    float value, per_px, per_blur, per_halo;
} step;

static inline step blurred_step(float distance_px, float per_blur_px, float halo)
{
    const float u = distance_px * per_blur_px;
    float core_density, halo_density;
    const float core = gaussian_step(u, &core_density);
    const float wide = gaussian_step(u / TP_HALO_WIDTH, &halo_density);
    const float slope =
        per_blur_px * (core_density + halo * (halo_density / TP_HALO_WIDTH - core_density));
    return (step){core + halo * (wide - core), slope, -u * slope, wide - core};
}

/* Fills `slopes[term][sample]`, with the residuals as the last term. The tone curve is the square
 * root between the two levels, which is near enough to any camera's gamma. */
static void find_slopes(const trace *t, const double *shared, const double *own,
                        float slopes[TERMS + 1][MOST])
{
    float p[TERMS];
    for (int i = 0; i < TERMS; i++) {
        p[i] = (float)(i < SHARED ? shared[i] : own[i - SHARED]);
    }
    const float ratio = expf(p[BEND]), top = sqrtf(ratio), per_blur_px = 1 / p[BLUR];
#pragma omp simd
    for (int i = 0; i < t->count; i++) {
        const float along = t->along[i], across = t->across[i];
        const float distance = across - p[OFFSET] - along * (p[TILT] + along * p[CURVE]);
        const step up = blurred_step(distance, per_blur_px, p[HALO]);
        const step down = blurred_step(distance - p[MARKER], per_blur_px, p[HALO]);
        const float linear = up.value - down.value;
        const float root = sqrtf(tp_max(1 + (ratio - 1) * linear, 0.05f));
        const float coded = linear * (top + 1) / (root + 1);
        const float level = p[DARK] + p[HEIGHT] * coded;
        const float lit = 1 + p[FADE_ACROSS] * across + p[FADE_ALONG] * along;
        /* A saturated pixel tells only that there was at least so much light. */
        const float counts = t->is_clipped[i] & (lit * level > t->light[i]) ? 0.0f : 1.0f;
        const float height = counts * lit * p[HEIGHT], per_linear = height * (top + 1) / (2 * root);
        const float per_offset = per_linear * (down.per_px - up.per_px);
        slopes[BEND][i] =
            height * coded * (top / (top + 1) - ratio * linear / (root * (root + 1))) / 2;
        slopes[HALO][i] = per_linear * (up.per_halo - down.per_halo);
        slopes[DARK][i] = counts * lit;
        slopes[HEIGHT][i] = counts * lit * coded;
        slopes[FADE_ACROSS][i] = counts * level * across;
        slopes[FADE_ALONG][i] = counts * level * along;
        slopes[OFFSET][i] = per_offset;
        slopes[BLUR][i] = per_linear * (up.per_blur - down.per_blur);
        slopes[TILT][i] = per_offset * along;
        slopes[CURVE][i] = per_offset * along * along;
        slopes[MARKER][i] = per_linear * down.per_px;
        slopes[TERMS][i] = counts * (lit * level - t->light[i]);
    }
    for (int term = 0; term <= TERMS; term++) {
        memset(slopes[term] + t->count, 0, (-t->count & (DOT_STEP - 1)) * sizeof(float));
    }
}

/* Of rows that are filled up with zeros. With several vectors of sums, no addition waits. */
static float dot(const float *a, const float *b, int count)
{
    float sums[DOT_STEP] = {0}, sum = 0;
    for (int first = 0; first < count; first += DOT_STEP) {
#pragma omp simd
        for (int i = 0; i < DOT_STEP; i++) {
            sums[i] += a[first + i] * b[first + i];
        }
    }
#pragma omp simd reduction(+ : sum)
    for (int i = 0; i < DOT_STEP; i++) {
        sum += sums[i];
    }
    return sum;
}

typedef struct traces {
    const trace *each;
    int count;
} traces;

static double evaluate(void *data, const double *parameters, tp_normals *normals)
{
    const traces *all = data;
    if (!(parameters[BEND] > -1.5 && parameters[BEND] < 7 && fabs(parameters[HALO]) < 0.7)) {
        return NAN;
    }
    double cost = 0;
    for (int edge = 0; edge < all->count; edge++) {
        const trace *t = &all->each[edge];
        const int skip = edge * OWN;
        if (!(parameters[skip + BLUR] > least_blur_px)) {
            return NAN;
        }
        float slopes[TERMS + 1][MOST];
        find_slopes(t, parameters, parameters + SHARED + skip, slopes);
        cost += dot(slopes[TERMS], slopes[TERMS], t->count);
        for (int i = 0; normals && i < TERMS; i++) {
            const int row = i < SHARED ? i : skip + i;
            for (int j = 0; !t->is_held[i] && j <= i; j++) {
                *tp_normal_entry(normals, row, j < SHARED ? j : skip + j) +=
                    t->is_held[j] ? 0 : dot(slopes[i], slopes[j], t->count);
            }
            normals->gradient[row] += t->is_held[i] ? 0 : dot(slopes[i], slopes[TERMS], t->count);
        }
    }
    return cost;
}

/* Takes a colour's samples, and guesses the levels and the offset. False if there is no edge. */
static bool start_trace(const tp_strip *strip, int colour, trace *t, double p[TERMS])
{
    float least = INFINITY, most = -INFINITY, first_px = 0, last_px = 0, sum = 0;
    t->count = 0;
    for (int i = 0; i < strip->count && t->count < MOST; i++) {
        const tp_strip_sample *sample = &strip->samples[i];
        const int n = t->count;
        if (sample->colour == colour) {
            tp_strip_place(strip, sample->x, sample->y, &t->across[n], &t->along[n]);
            t->light[n] = sample->light;
            t->is_clipped[n] = sample->is_clipped;
            least = fminf(least, sample->light);
            most = fmaxf(most, sample->light);
            first_px = fminf(first_px, t->across[n]);
            last_px = fmaxf(last_px, t->across[n]);
            t->count++;
        }
    }
    for (int i = 0; i < t->count; i++) {
        t->light[i] /= most - least;
        sum += t->light[i];
    }
    p[DARK] = least / (most - least);
    p[HEIGHT] = 1;
    p[FADE_ACROSS] = p[FADE_ALONG] = 0;
    if (isinf(strip->marker_px)) {
        p[OFFSET] = last_px - (last_px - first_px) * (sum / t->count - p[DARK]);
    }
    t->is_held[MARKER] |= strip->marker_px > last_px + 1;
    return t->count >= 3 * OWN && most > least;
}

static bool is_overexposed(const trace *t, const double p[TERMS])
{
    for (int i = 0; i < t->count; i++) {
        if (t->is_clipped[i]) {
            return p[HEIGHT] > most_overexposure * (t->light[i] - p[DARK]);
        }
    }
    return false;
}

static tp_edge fit_trace(const tp_strip *strip, int colour, trace *t, double p[TERMS])
{
    const tp_problem problem = {TERMS,
                                .is_fixed = t->is_held,
                                .evaluate = evaluate,
                                .data = &(traces){t, 1},
                                .most_iterations = 20,
                                .tolerance = 1e-3};
    tp_fit_result fit;
    double information[TERMS * TERMS], covariance[TERMS][TERMS];
    if (!start_trace(strip, colour, t, p) || tp_fit(&problem, p, &fit, NULL) != TP_OK ||
        !fit.has_converged || tp_fit_information(&problem, p, information, NULL) != TP_OK ||
        !tp_invert(information, TERMS, t->is_held, covariance[0])) {
        return (tp_edge){0};
    }
    const double variance = fit.cost / (t->count - OWN);
    tp_edge edge = {false,
                    p[OFFSET],
                    variance * covariance[OFFSET][OFFSET],
                    p[BLUR],
                    variance * covariance[BLUR][BLUR],
                    sqrt(variance) / p[HEIGHT]};
    edge.is_measured = p[HEIGHT] > 0 && edge.noise < most_noise && p[BLUR] < strip->most_blur_px &&
                       sqrt(edge.blur_variance) < most_blur_doubt * p[BLUR] &&
                       fabs(p[OFFSET]) < most_offset_px && !is_overexposed(t, p);
    return edge;
}

static tp_edge fit_green(const tp_strip *strip, const tp_frame *frame, const tp_edge_shape *shape,
                         trace *t, double p[TERMS])
{
    const double start[TERMS] = {
        shape->bend, shape->halo, [BLUR] = 1, [MARKER] = fminf(strip->marker_px, TP_MAX_SIDE)};
    memcpy(p, start, sizeof start);
    for (int i = 0; i < TERMS; i++) {
        t->is_held[i] = i < SHARED;
    }
    return fit_trace(strip, frame->green, t, p);
}

/* Red and blue take the line's form from green, which a mosaic samples best. */
void tp_fit_edges(const tp_strip *strip, const tp_frame *frame, const tp_edge_shape *shape,
                  tp_edge *edges)
{
    trace t;
    double green[TERMS], p[TERMS];
    const tp_edge found = fit_green(strip, frame, shape, &t, green);
    t.is_held[TILT] = t.is_held[CURVE] = t.is_held[MARKER] = true;
    for (int colour = 0; colour < frame->colours; colour++) {
        memcpy(p, green, sizeof p);
        edges[colour] =
            colour == frame->green || !found.is_measured ? found : fit_trace(strip, colour, &t, p);
    }
}

tp_status tp_fit_edge_shape(const tp_pool *strips, const tp_frame *frame, tp_edge_shape *shape,
                            tp_error *error)
{
    *shape = (tp_edge_shape){0};
    trace *each = malloc(SHAPE_EDGES * sizeof *each);
    if (!each) {
        return tp_kernels_lack_memory(error);
    }
    double parameters[SHARED + SHAPE_EDGES * OWN] = {0}, p[TERMS];
    traces all = {each};
    for (size_t i = 0; i < strips->count && all.count < SHAPE_EDGES; i++) {
        trace *t = &each[all.count];
        if (fit_green(tp_pool_record(strips, i), frame, shape, t, p).is_measured) {
            t->is_held[BEND] = t->is_held[HALO] = false;
            memcpy(parameters + SHARED + all.count++ * OWN, p + SHARED, OWN * sizeof *p);
        }
    }
    const tp_problem problem = {
        SHARED,           all.count, OWN, .evaluate = evaluate, .data = &all, .most_iterations = 30,
        .tolerance = 1e-4};
    tp_fit_result fit;
    const tp_status status = all.count ? tp_fit(&problem, parameters, &fit, error) : TP_OK;
    *shape = (tp_edge_shape){parameters[BEND], parameters[HALO]};
    free(each);
    return status;
}
