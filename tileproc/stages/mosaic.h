/* Undoing a Bayer mosaic, bin by bin. Each colour's spectrum holds the scene's at that frequency,
 * and three aliases: the scene's at the frequency mirrored in x, in y and in both. */
#ifndef TP_STAGES_MOSAIC_H
#define TP_STAGES_MOSAIC_H

#include "kernels/pass.h"
#include "tileproc/rig.h"

/* How alike two colours' aliases are, by mirror (x, y, both). Shifting a colour to correct lateral
 * colour turns its aliases, so that they no longer cancel another colour's. */
typedef struct tp_alias_coherence {
    double at[3][3][3];
} tp_alias_coherence;

/* The mean over all cameras and the whole frame. `frame` has the rig's geometry. */
/* Adds one camera's share, from its kernel offsets in host memory. */
void tp_add_alias_coherence(const tp_pass *frame, int camera, const tp_kernel_offset *offsets,
                            tp_alias_coherence *coherence);

/* The least-squares estimate of each colour from the three spectra, for a typical photograph. */
void tp_demosaic_gains(const tp_alias_coherence *coherence, int bin, double gains[3][3]);

/* The mix of the three spectra with the most luma for its aliasing and noise, scaled so that those
 * are equally strong in every bin. */
void tp_mosaic_luma_gains(const tp_alias_coherence *coherence, int bin, double gains[3]);

#endif
