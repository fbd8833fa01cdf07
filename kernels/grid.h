/* Plain data that the steps of the preparation and of the search share. */
#ifndef TP_KERNELS_GRID_H
#define TP_KERNELS_GRID_H

typedef struct tp_grid {
    int columns, rows, layers;
} tp_grid;

static inline int tp_cells_along(int length, int cell_length)
{
    return (length + cell_length - 1) / cell_length;
}

enum { TP_WARPED_ROWS = 4 }; /* that a step takes at once: they lie in one cell of any warp */

enum { TP_WARP_X, TP_WARP_Y, TP_WARP_EXTRA, TP_WARP_PLANES };

/* Where each point of one frame lies in another, with one value more that its user defines. Node
 * (i, j) is at (i, j) `pitch_px`, and the nodes reach beyond the frame. */
typedef struct tp_warp {
    const float *nodes; /* [TP_WARP_PLANES][rows][columns] */
    int columns, rows;
    float per_px; /* one over the pitch, which is a power of two */
} tp_warp;

#endif
