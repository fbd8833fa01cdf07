#include "tileproc/quantile.h"

#include <math.h>

static void swap(float *a, float *b)
{
    const float kept = *a;
    *a = *b;
    *b = kept;
}

/* Hoare's selection. */
float tp_select_rank(float *values, ptrdiff_t count, ptrdiff_t rank)
{
    ptrdiff_t first = 0;
    ptrdiff_t last = count - 1;
    while (first < last) {
        const float pivot = values[first + (last - first) / 2];
        ptrdiff_t low = first;
        ptrdiff_t high = last;
        while (low <= high) {
            while (values[low] < pivot) {
                low++;
            }
            while (values[high] > pivot) {
                high--;
            }
            if (low <= high) {
                swap(&values[low++], &values[high--]);
            }
        }
        first = high < rank ? low : first;
        last = rank < low ? high : last;
    }
    return values[rank];
}

float tp_quantile(float *values, size_t count, double share)
{
    ptrdiff_t known = 0;
    for (size_t i = 0; i < count; i++) {
        if (!isnan(values[i])) {
            swap(&values[known++], &values[i]);
        }
    }
    return known ? tp_select_rank(values, known, (ptrdiff_t)(share * (known - 1))) : NAN;
}
