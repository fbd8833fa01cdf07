/* The table that each back end fills. A call returns NULL, or a static text that names a fault. */
#ifndef TP_KERNELS_BACKEND_H
#define TP_KERNELS_BACKEND_H

#include "kernels/chips.h"
#include "kernels/pass.h"
#include "kernels/preparation.h"
#include "kernels/search.h"
#include "kernels/spectrometer.h"
#include "kernels/taps.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The one fault that callers tell from the others, by its address. */
extern const char tp_out_of_memory[];

typedef struct tp_device tp_device;

typedef struct tp_rows {
    size_t bytes, count;
    size_t from_stride_bytes;
    size_t to_stride_bytes; /* 0 to pack them */
} tp_rows;

/* Work is done in the order of the calls, and is complete after wait(). */
typedef struct tp_device_ops {
    void (*close)(tp_device *device);
    const char *(*allocate)(tp_device *device, size_t bytes, bool pinned_host, void **buffer);
    void (*release)(tp_device *device, void *buffer);
    bool (*can_reach)(tp_device *device, const void *buffer);
    bool (*is_pageable)(tp_device *device, const void *buffer); /* so copies of it block */
    /* From NULL, it writes zeros. */
    const char *(*copy)(tp_device *device, void *to, const void *from, tp_rows rows);
    const char *(*prepare)(tp_device *device, const tp_preparation *work, tp_preparation_step step,
                           tp_grid grid);
    const char *(*run_pass)(tp_device *device, const tp_pass *pass);
    /* Turns pass->tile_count cross-spectra in pass->stored_spectra into pass->correlation. */
    const char *(*run_surfaces)(tp_device *device, const tp_pass *pass);
    /* These fill pass->refinement and pass->tracking, for one plane and at least one tile. */
    const char *(*run_refinement)(tp_device *device, const tp_pass *pass);
    const char *(*run_tracking)(tp_device *device, const tp_pass *pass);
    const char *(*run_accumulation)(tp_device *device, const tp_pass *pass); /* for one plane */
    const char *(*run_step)(tp_device *device, const tp_search *search, tp_step step, tp_grid grid);
    const char *(*run_chips)(tp_device *device, const tp_chip_work *work, tp_chip_step step,
                             int crews);
    const char *(*sum_taps)(tp_device *device, const tp_tap_work *work);
    const char *(*sum_directly)(tp_device *device, const tp_sums *job);
    const char *(*multiply)(tp_device *device, const tp_products *job);
    const char *(*transform)(tp_device *device, const tp_transforms *job);
    const char *(*sweep)(tp_device *device, const tp_sweep *sweep);
    const char *(*integrate)(tp_device *device, const tp_integration *job);
    const char *(*sum_antennas)(tp_device *device, const tp_antenna_sum *job);
    const char *(*wait)(tp_device *device);
    const char *(*set_stream)(tp_device *device, void *stream); /* of CUDA alone */
    const char *(*start_timer)(tp_device *device);
    const char *(*stop_timer)(tp_device *device, double *elapsed_ms);
} tp_device_ops;

/* The first member of each back end's own state. */
struct tp_device {
    const tp_device_ops *ops;
    char name[256];
    /* A batch works in about this much memory, unless that holds fewer items than the least. */
    size_t batch_bytes, least_batch;
    int fft_products; /* of direct sums, in the time that transforms take for a window's pixel */
    bool filters_columns; /* its sweeps can apply a plan's filter */
};

/* The CUDA stream of whichever thread calls. */
extern void *const tp_thread_stream;

const char *tp_open_cpu(const char *isa, int threads, tp_device **device);
const char *tp_open_cuda(int index, void *stream, tp_device **device);
int tp_count_cuda(void);

#ifdef __cplusplus
}
#endif

#endif
