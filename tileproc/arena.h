/* Hands out parts of one buffer. With no `base` it only adds up their sizes. */
#ifndef TP_ARENA_H
#define TP_ARENA_H

#include <stddef.h>

enum { TP_LINE_FLOATS = 32 }; /* a GPU's cache line, and whole vectors on every back end */

typedef struct tp_arena {
    float *base;
    size_t used;
} tp_arena;

/* Each part has whole lines. */
static inline float *tp_take(tp_arena *arena, size_t floats)
{
    float *part = arena->base ? arena->base + arena->used : NULL;
    arena->used += (floats + TP_LINE_FLOATS - 1) / TP_LINE_FLOATS * TP_LINE_FLOATS;
    return part;
}

#endif
