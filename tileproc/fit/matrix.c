#include "tileproc/fit/matrix.h"

#include <float.h>
#include <math.h>
#include <stddef.h>
#include <string.h>

enum { MOST_SWEEPS = 50, BATCH = 8 };

/* Sums that are kept apart need not wait for each other. */
static double dot(const double *a, const double *b, int count)
{
    double sums[BATCH] = {0}, sum = 0;
    int first = 0;
    for (; first + BATCH <= count; first += BATCH) {
        for (int i = 0; i < BATCH; i++) {
            sums[i] += a[first + i] * b[first + i];
        }
    }
    for (int i = 0; i < BATCH; i++) {
        sum += sums[i] + (first + i < count ? a[first + i] * b[first + i] : 0);
    }
    return sum;
}

static double *lower(double *matrix, int count, int i, int j)
{
    return matrix + (i > j ? (size_t)i * count + j : (size_t)j * count + i);
}

bool tp_cholesky(double *matrix, int count)
{
    for (int i = 0; i < count; i++) {
        double *row = matrix + (size_t)i * count;
        for (int j = 0; j < i; j++) {
            const double *above = matrix + (size_t)j * count;
            row[j] = (row[j] - dot(row, above, j)) / above[j];
        }
        const double pivot = row[i] - dot(row, row, i);
        if (!(pivot > 4 * DBL_EPSILON * fabs(row[i]))) {
            return false;
        }
        row[i] = sqrt(pivot);
    }
    return true;
}

void tp_cholesky_forward(const double *factor, int count, double *vector)
{
    for (int i = 0; i < count; i++) {
        const double *row = factor + (size_t)i * count;
        vector[i] = (vector[i] - dot(row, vector, i)) / row[i];
    }
}

void tp_cholesky_solve(const double *factor, int count, double *vector)
{
    tp_cholesky_forward(factor, count, vector);
    for (int i = count - 1; i >= 0; i--) {
        const double *row = factor + (size_t)i * count;
        const double solved = vector[i] /= row[i];
        for (int j = 0; j < i; j++) {
            vector[j] -= row[j] * solved;
        }
    }
}

void tp_isolate(double *matrix, int count, int index)
{
    for (int i = 0; i < count; i++) {
        *lower(matrix, count, index, i) = i == index;
    }
}

bool tp_invert(double *matrix, int count, const bool *is_fixed, double *inverse)
{
    for (int i = 0; is_fixed && i < count; i++) {
        if (is_fixed[i]) {
            tp_isolate(matrix, count, i);
        }
    }
    if (!tp_cholesky(matrix, count)) {
        return false;
    }
    for (int i = 0; i < count; i++) {
        double *row = memset(inverse + (size_t)i * count, 0, count * sizeof *row);
        if (!is_fixed || !is_fixed[i]) {
            row[i] = 1;
            tp_cholesky_solve(matrix, count, row);
        }
    }
    return true;
}

static void turn_pair(double *a, double *b, double cosine, double sine)
{
    const double first = *a;
    *a = cosine * first - sine * *b;
    *b = sine * first + cosine * *b;
}

/* Jacobi's rotation, which clears entry (p, q). False if that is clear already. */
static bool clear_entry(double *matrix, int count, int p, int q, double *vectors)
{
    double *pp = lower(matrix, count, p, p), *qq = lower(matrix, count, q, q);
    double *pq = lower(matrix, count, p, q);
    if (!(fabs(*pq) > DBL_EPSILON * sqrt(fabs(*pp * *qq)))) {
        return false;
    }
    const double ratio = (*qq - *pp) / (2 * *pq);
    const double tangent = copysign(1, ratio) / (fabs(ratio) + hypot(ratio, 1));
    const double cosine = 1 / sqrt(1 + tangent * tangent), sine = tangent * cosine;
    *pp -= tangent * *pq;
    *qq += tangent * *pq;
    *pq = 0;
    for (int i = 0; i < count; i++) {
        if (i != p && i != q) {
            turn_pair(lower(matrix, count, p, i), lower(matrix, count, q, i), cosine, sine);
        }
        turn_pair(vectors + (size_t)p * count + i, vectors + (size_t)q * count + i, cosine, sine);
    }
    return true;
}

void tp_eigen(double *matrix, int count, double *values, double *vectors)
{
    for (int i = 0; i < count * count; i++) {
        vectors[i] = i / count == i % count;
    }
    bool has_turned = true;
    for (int sweep = 0; has_turned && sweep < MOST_SWEEPS; sweep++) {
        has_turned = false;
        for (int p = 0; p < count; p++) {
            for (int q = p + 1; q < count; q++) {
                has_turned |= clear_entry(matrix, count, p, q, vectors);
            }
        }
    }
    for (int p = 0; p < count; p++) {
        values[p] = *lower(matrix, count, p, p);
        for (int q = p; q > 0 && values[q] < values[q - 1]; q--) {
            const double kept = values[q];
            values[q] = values[q - 1];
            values[q - 1] = kept;
            for (int i = 0; i < count; i++) {
                double *entry = vectors + (size_t)q * count + i;
                turn_pair(entry, entry - count, 0, 1);
            }
        }
    }
}
