/* A crew of one thread, whose shared loops are vectorised. */
#ifndef TP_CPU_CREW_H
#define TP_CPU_CREW_H

#define TP_PRAGMA(text) _Pragma(#text)

/* NOLINTNEXTLINE(bugprone-macro-parentheses): `i` is being declared */
#define TP_CREW_EACH(i, count) for (int i = 0; i < (count); i++)
#define TP_CREW_EACH_ALIKE(i, count) TP_PRAGMA(omp simd) TP_CREW_EACH (i, count)
#define TP_CREW_GRID(x, y, width, height)                                                          \
    TP_CREW_EACH (y, height)                                                                       \
        TP_CREW_EACH_ALIKE (x, width)
#define TP_CREW_SUM_GRID(x, y, width, height, ...)                                                 \
    TP_CREW_EACH (y, height)                                                                       \
    TP_PRAGMA(omp simd reduction(+ : __VA_ARGS__)) TP_CREW_EACH (x, width)
#define TP_READ_AHEAD
/* GCC would leave the copies of a summing loop scalar. */
#define TP_UNROLL_AROUND_SUMS TP_PRAGMA(GCC unroll 1)

enum { TP_CREW_RUN = 256 };

TP_INLINE int tp_run_length(int left)
{
    return tp_min_int(left, TP_CREW_RUN);
}

TP_INLINE float tp_input(const float *from)
{
    return *from;
}

TP_INLINE void tp_crew_sync(void)
{
}

TP_INLINE bool tp_crew_leads(void)
{
    return true;
}

TP_INLINE float tp_crew_total(float part)
{
    return part;
}

TP_INLINE tp_best tp_crew_best(tp_best own)
{
    return own;
}

#endif
