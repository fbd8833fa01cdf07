/* A context binds a rig to a back end. It serves one thread at a time. */
#ifndef TILEPROC_CONTEXT_H
#define TILEPROC_CONTEXT_H

#include <stddef.h>

#include "tileproc/rig.h"
#include "tileproc/status.h"

enum { TP_MAX_THREADS = 1024 };

typedef struct tp_context tp_context;

typedef enum tp_backend {
    TP_BACKEND_AUTO, /**< CUDA if there is a usable GPU, else the CPU. */
    TP_BACKEND_CPU,
    TP_BACKEND_CUDA,
} tp_backend;

/** All zeros is the default. */
typedef struct tp_options {
    tp_backend backend;
    int device;      /**< The CUDA device's number. */
    int threads;     /**< Of the CPU back end; 0 for every core. Results do not depend on it. */
    const char *isa; /**< Of the CPU back end: "scalar", "baseline" (SSE2 or NEON), "avx2" or
                          "avx512"; NULL for the widest that the processor has. */
    void *stream;    /**< A cudaStream_t to queue work on; NULL for the default stream. */
} tp_options;

/** The CUDA devices that this process may use; 0 without a driver or a CUDA back end. */
TP_API int tp_device_count(void);

/** Copies the rig, its kernels included, to the back end. `options` may be NULL.
 *  @return TP_OK, TP_ERR_ARGUMENT, TP_ERR_MEMORY or TP_ERR_DEVICE. */
TP_API tp_status tp_context_create(const tp_rig *rig, const tp_options *options, tp_context **ctx,
                                   tp_error *error);

/** A context without a rig, for the calls that need none, such as tp_find_offsets(). */
TP_API tp_status tp_context_create_plain(const tp_options *options, tp_context **ctx,
                                         tp_error *error);

/** Takes new levels, gains, white balance and lists of defects from the context's own rig. Its
 *  kernels, flats, masks and geometry are not read again, so this is quick.
 *  @return TP_OK, TP_ERR_ARGUMENT, TP_ERR_MEMORY or TP_ERR_DEVICE. */
TP_API tp_status tp_context_recondition(tp_context *ctx, const tp_rig *rig, tp_error *error);

/** Queues later work on another cudaStream_t, after the work so far, whose stream must still exist.
 *  It does not wait, and on the CPU it does nothing.
 *  @return TP_OK or TP_ERR_DEVICE. */
TP_API tp_status tp_context_set_stream(tp_context *ctx, void *stream, tp_error *error);

/** Accepts NULL. */
TP_API void tp_context_destroy(tp_context *ctx);

/** TP_BACKEND_CPU or TP_BACKEND_CUDA. */
TP_API tp_backend tp_context_backend(const tp_context *ctx);

/** The GPU's name, or the like of "CPU (avx2, 8 threads)". Lives as long as the context. */
TP_API const char *tp_context_device(const tp_context *ctx);

/** Bytes of back-end memory that the context itself holds: kernels, and copies of host buffers. */
TP_API size_t tp_context_bytes(const tp_context *ctx);

/** Where a buffer lives. On the CPU back end both kinds are ordinary memory. */
typedef enum tp_memory {
    TP_MEMORY_DEVICE,
    TP_MEMORY_PINNED, /**< Host memory that the GPU reads and writes at full speed. */
} tp_memory;

/** Allocates an uninitialised buffer, to be freed before its context is destroyed.
 *  @return TP_OK, TP_ERR_MEMORY or TP_ERR_DEVICE. */
TP_API tp_status tp_buffer_create(tp_context *ctx, tp_memory memory, size_t bytes, void **buffer,
                                  tp_error *error);

/** Accepts NULL. */
TP_API void tp_buffer_destroy(tp_context *ctx, void *buffer);

/** Copies between any two buffers, host or device, after the work queued so far, and waits. */
TP_API tp_status tp_copy(tp_context *ctx, void *to, const void *from, size_t bytes,
                         tp_error *error);

/** Waits for the work queued so far, and reports any failure of it. */
TP_API tp_status tp_wait(tp_context *ctx, tp_error *error);

/** Starts timing on the back end's own clock: CUDA events, or the host's monotonic clock. */
TP_API tp_status tp_timer_start(tp_context *ctx, tp_error *error);

/** Waits for the work queued since tp_timer_start(), and gives the time that it took. */
TP_API tp_status tp_timer_stop(tp_context *ctx, double *elapsed_ms, tp_error *error);

#endif
