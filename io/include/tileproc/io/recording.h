/* Recorded voltages, which may be larger than memory: the input of a tp_spectrometer.
 * docs/spectra.md describes the files. */
#ifndef TILEPROC_IO_RECORDING_H
#define TILEPROC_IO_RECORDING_H

#include "tileproc/spectrometer.h"

/** More missing blocks in a row are taken for a damaged PKTIDX. */
enum { TP_MAX_GAP_BLOCKS = 10000 };

typedef struct tp_recording tp_recording;

/** Of blocks of [channel][time][polarisation][re, im]. */
typedef struct tp_block_layout {
    int channels, polarisations, bits; /**< As in tp_spectrometer_settings. */
    int64_t samples;                   /**< Of each channel. For a flat file, 0 is all of it. */
} tp_block_layout;

/** All zeros is the default. */
typedef struct tp_recording_options {
    tp_block_layout flat; /**< With no channels, the files are GUPPI RAW. */
    bool is_one_file;     /**< Do not go on from STEM.0000.raw to STEM.0001.raw. */
    bool ignores_pktidx;  /**< Take the blocks as consecutive. */
} tp_recording_options;

/** Missing blocks, numbered from 0 as if they were there. */
typedef struct tp_gap {
    int64_t first, count;
} tp_gap;

typedef struct tp_recording_info {
    const char *const *paths;
    int path_count;
    tp_block_layout layout;
    size_t time_bytes; /**< Of one sample of every channel. */
    int antennas;
    bool is_conjugated;
    int64_t overlap; /**< Samples that each block is said to repeat. They are read like the rest. */

    int64_t samples; /**< Of each channel, up to any fault, those of missing blocks included. */
    int64_t missing_blocks;
    const tp_gap *gaps;
    size_t gap_count;

    /** NaN where the header does not give them. */
    double first_channel_mhz, channel_step_mhz; /**< Of each antenna's channels' centres. */
    double sample_s;
    double scan_start_mjd, first_sample_s; /**< The second counts from the first. */

    /** TP_OK, or why the recording ends before its files do. What comes before can be read. */
    tp_status fault;
    tp_error fault_reason;
} tp_recording_info;

/** Reads the headers of files that follow each other in time. A lone STEM.NNNN.raw stands for the
 *  files from that number on, and a lone STEM for all of them. `options` may be NULL.
 *  @return TP_OK if there is a sample to read; else TP_ERR_ARGUMENT, TP_ERR_FILE, TP_ERR_FORMAT or
 *          TP_ERR_MEMORY. */
TP_API tp_status tp_recording_open(const char *const *paths, int path_count,
                                   const tp_recording_options *options, tp_recording **recording,
                                   tp_error *error);

/** Lives as long as the recording. */
TP_API const tp_recording_info *tp_recording_describe(const tp_recording *recording);

/** Reads the next block, or as much of it as fits, for tp_spectrometer_push().
 *  @param buffer   Of `capacity` times `time_bytes` bytes.
 *  @param block    Receives `buffer`, or NULL for missing samples.
 *  @param samples  Receives their number in each channel, which is 0 at the end.
 *  @return TP_OK, TP_ERR_ARGUMENT, TP_ERR_FILE or TP_ERR_FORMAT. */
TP_API tp_status tp_recording_read(tp_recording *recording, void *buffer, size_t capacity,
                                   const void **block, size_t *samples, tp_error *error);

/** Accepts NULL. */
TP_API void tp_recording_close(tp_recording *recording);

#endif
