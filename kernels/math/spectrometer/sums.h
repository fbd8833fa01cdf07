/* The spectrometer's sums over groups and over antennas, for a run of neighbouring values. */
#ifndef TP_MATH_SPECTROMETER_SUMS_H
#define TP_MATH_SPECTROMETER_SUMS_H

#include "kernels/math/lanes.h"
#include "kernels/spectrometer.h"

#ifdef __CUDACC__
enum { TP_LONGEST_RUN = 1 };
#else
enum { TP_LONGEST_RUN = 256 };
#endif

/* A row is one plane of a spectrum. */
TP_HOST_INLINE size_t tp_integration_rows(const tp_integration *job)
{
    const size_t finished = tp_finished_spectra(&job->groups);
    return (finished ? finished : 1) * job->planes;
}

TP_INLINE void tp_integrate_spectrum(const tp_integration *job, size_t spectrum, size_t plane,
                                     size_t bin, int run)
{
    const tp_groups *groups = &job->groups;
    const size_t start = spectrum ? spectrum * groups->per_spectrum - groups->first : 0;
    const size_t end = (spectrum + 1) * groups->per_spectrum - groups->first;
    const bool is_finished = end <= groups->count;
    const size_t stop = is_finished ? end : groups->count;
    double *carried = job->carried + plane * job->bins + bin;
    double sums[TP_LONGEST_RUN];
    for (int i = 0; i < run; i++) {
        sums[i] = !spectrum && groups->first ? carried[i] : 0;
    }
    const float *parts = job->parts.first + plane * job->parts.plane + bin;
    for (size_t group = start; group < stop; group++) {
        for (int i = 0; i < run; i++) {
            sums[i] += parts[group * job->parts.spectrum + i];
        }
    }
    const tp_spectra_layout to = job->spectra;
    for (int i = 0; i < run && is_finished; i++) {
        to.first[spectrum * to.spectrum + plane * to.plane + (bin + i) * to.bin] = (float)sums[i];
    }
    for (int i = 0; i < run && !is_finished && start < stop; i++) {
        carried[i] = sums[i];
    }
}

/* Whoever has read what was carried in also does the unfinished spectrum, which replaces it. */
TP_INLINE void tp_integrate(const tp_integration *job, size_t row, size_t bin, int run)
{
    const size_t spectrum = row / job->planes, plane = row % job->planes;
    const size_t finished = tp_finished_spectra(&job->groups);
    tp_integrate_spectrum(job, spectrum, plane, bin, run);
    if (spectrum == 0 && finished) {
        tp_integrate_spectrum(job, finished, plane, bin, run);
    }
}

TP_INLINE void tp_sum_antennas(const tp_antenna_sum *job, size_t row, size_t value, int run)
{
    float sums[TP_LONGEST_RUN] = {0};
    for (int antenna = 0; antenna < job->antennas; antenna++) {
        const float *from = job->spectra + (row * job->antennas + antenna) * job->values + value;
        for (int i = 0; i < run; i++) {
            sums[i] += job->weights[antenna] * from[i];
        }
    }
    for (int i = 0; i < run; i++) {
        job->sum[row * job->values + value + i] = sums[i];
    }
}

#endif
