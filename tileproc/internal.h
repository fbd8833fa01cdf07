/* The context, as the library's own pipelines see it. */
#ifndef TP_INTERNAL_H
#define TP_INTERNAL_H

#include "kernels/backend.h"
#include "tileproc/depth.h"
#include "tileproc/stages.h"
#include "tileproc/stages/mosaic.h"

/* The back end's memory that a context holds, by purpose. */
typedef enum tp_slot {
    TP_SLOT_KERNELS,
    TP_SLOT_OFFSETS = TP_SLOT_KERNELS + TP_MAX_CAMERAS,
    TP_SLOT_GAINS = TP_SLOT_OFFSETS + TP_MAX_CAMERAS,
    TP_SLOT_DEFECTS = TP_SLOT_GAINS + TP_MAX_CAMERAS,
    TP_SLOT_BLIND_CELLS = TP_SLOT_DEFECTS + TP_MAX_CAMERAS,
    TP_SLOT_RESAMPLING_WARPS = TP_SLOT_BLIND_CELLS + TP_MAX_CAMERAS,
    TP_SLOT_SEARCH_WARPS = TP_SLOT_RESAMPLING_WARPS + TP_MAX_CAMERAS,
    TP_SLOT_VIEWS = TP_SLOT_SEARCH_WARPS + TP_MAX_CAMERAS,
    TP_SLOT_CONDITIONED = TP_SLOT_VIEWS + TP_MAX_CAMERAS,
    TP_SLOT_RESAMPLED = TP_SLOT_CONDITIONED + TP_MAX_CAMERAS,
    TP_SLOT_OUTPUTS = TP_SLOT_RESAMPLED + TP_MAX_CAMERAS,
    TP_SLOT_FILTERS = TP_SLOT_OUTPUTS + TP_OUTPUT_COUNT,
    TP_SLOT_GEOMETRY,
    TP_SLOT_RAYS,
    TP_SLOT_SIGHTS,
    TP_SLOT_SMEARS,
    TP_SLOT_SHARPENED,
    TP_SLOT_VIEW_WARP,
    TP_SLOT_RECTIFIED,
    TP_SLOT_SEARCH,
    TP_SLOT_SCOUT_MAP,
    TP_SLOT_MAP,
    TP_SLOT_LAYERS,
    TP_SLOT_SPECTRA,
    TP_SLOT_TILES,
    TP_SLOT_TILE_MAP,
    TP_SLOT_ESTIMATES,
    TP_SLOT_PROBES,
    TP_SLOT_POSITIONS,
    TP_SLOT_CHIP_IMAGES, /* two; the offsets share no slot, so they may run amid a scene's work */
    TP_SLOT_CHIP_PLACES = TP_SLOT_CHIP_IMAGES + 2,
    TP_SLOT_CHIP_RESULTS,
    TP_SLOT_CHIP_WEIGHTS,
    TP_SLOT_CHIP_WORK,
    TP_SLOT_CHIP_SPECTRA,
    TP_SLOT_TAP_SAMPLES,
    TP_SLOT_TAP_EPOCHS,
    TP_SLOT_TAP_PARTS,
    TP_SLOT_TAP_SUMS,
    TP_SLOT_HOST_SCRATCH, /* from here on they are in pinned host memory */
    TP_SLOT_PINNED_SCENE,
    TP_SLOT_COUNT,
} tp_slot;

typedef struct tp_held_buffer {
    void *data;
    size_t bytes;
} tp_held_buffer;

/* What TP_SLOT_CHIP_WEIGHTS was made for. */
typedef struct tp_chip_weights_key {
    tp_extent sizes[3];
    int oversampling, planes, zoom_factor, zoom;
} tp_chip_weights_key;

struct tp_context {
    tp_device *device;
    tp_backend backend;
    int host_threads;

    const tp_context *lender; /* of the rig's memory, host and device; NULL if that is its own */

    tp_view view;
    bool has_lenses;       /* the rig's own, and not ones that only place its masks */
    tp_geometry *geometry; /* in host memory; NULL if the view's positions say everything */
    bool is_warped;        /* they do not even for a rig at rest: it has real lenses, or masks */
    tp_conditioning conditioning[TP_MAX_CAMERAS]; /* only the numbers are valid */
    float white_balance[3];
    uint64_t *dead_samples[TP_MAX_CAMERAS]; /* a bit for each that its flat kills, if it has one */
    tp_preparation preparation;
    tp_search search;      /* what every search starts from, once it has its cameras */
    tp_range search_gains; /* the least and the most of its `from_view` */

    tp_pass pass;         /* what every pass starts from: the rig, and the settings last used */
    tp_settings settings; /* valid once pass.filters is set */
    tp_alias_coherence alias_coherence; /* of a Bayer sensor */
    tp_chip_weights_key chip_weights;
    tp_held_buffer held[TP_SLOT_COUNT];
    int *tile_map;         /* [tiles_y][tiles_x], in host memory */
    bool uses_host_memory; /* queued work reads or writes the caller's host buffers */
};

/* A context on the rig of one that is never used for work, and outlives it. */
tp_status tp_borrow_context(const tp_context *lender, const tp_options *options, tp_context **ctx,
                            tp_error *error);

bool tp_match_has_output(const tp_match_job *job);

/* For the calls that a plain context cannot serve. */
tp_status tp_check_has_rig(const tp_context *ctx, tp_error *error);

/* Turns a back end's fault, or NULL, into a status. */
tp_status tp_check_device(const tp_context *ctx, const char *fault, tp_error *error);

/* Grows a slot to at least `bytes`, without keeping its content. */
tp_status tp_reserve(tp_context *ctx, tp_slot slot, size_t bytes, void **buffer, tp_error *error);

/* Copies host memory to a slot, and waits. */
tp_status tp_upload(tp_context *ctx, tp_slot slot, const void *from, size_t bytes,
                    const void **uploaded, tp_error *error);

/* A copy to or from host memory, which is complete after tp_wait() or tp_finish(). */
tp_status tp_queue_copy(tp_context *ctx, void *to, const void *from, tp_rows rows, tp_error *error);

/* Queues a step of ctx->preparation, unless its grid is empty. */
tp_status tp_run_preparation(tp_context *ctx, tp_preparation_step step, tp_grid grid,
                             tp_error *error);

/* The same for a changed copy of it. */
tp_status tp_run_work(tp_context *ctx, const tp_preparation *work, tp_preparation_step step,
                      tp_grid grid, tp_error *error);

/* The caller's buffer if the back end can reach it, else a packed copy of it in `slot`. */
tp_status tp_stage_input(tp_context *ctx, tp_slot slot, const void *from, tp_rows rows,
                         const void **staged, tp_error *error);

/* The caller's buffer if the back end can reach it, else `slot`, for tp_collect_output(). */
tp_status tp_stage_output(tp_context *ctx, tp_slot slot, float *to, size_t floats, float **staged,
                          tp_error *error);
tp_status tp_collect_output(tp_context *ctx, float *to, const float *staged, size_t floats,
                            tp_error *error);

/* Ends a public call: waits if the caller's host memory is in use, also after a failure. */
tp_status tp_finish(tp_context *ctx, tp_status status, tp_error *error);

static inline tp_rows tp_one_row(size_t bytes)
{
    return (tp_rows){.bytes = bytes, .count = 1, .from_stride_bytes = bytes};
}

/* Returns from the calling function unless the call gives TP_OK. */
#define TP_TRY(call)                                                                               \
    do {                                                                                           \
        const tp_status tried = (call);                                                            \
        if (tried != TP_OK) {                                                                      \
            return tried;                                                                          \
        }                                                                                          \
    } while (0)

#endif
