/* For steps that a crew works on together: a block of threads on the GPU, one thread on the CPU.
 *
 * TP_CREW_EACH shares out a loop, and TP_CREW_GRID two nested ones. The turns of TP_CREW_GRID and
 * TP_CREW_EACH_ALIKE are independent, and become lanes on the CPU. The sums that TP_CREW_SUM_GRID
 * names are each member's part until tp_crew_total(). The whole crew must reach
 * each tp_crew_*() call, after which every member sees what the others wrote before it.
 *
 * Where a turn has loops of its own, a member takes a run of TP_CREW_RUN neighbours through them,
 * or tp_run_length() at the end. */
#ifndef TP_MATH_CREW_H
#define TP_MATH_CREW_H

#include "kernels/math/integers.h"

typedef struct tp_best {
    float value;
    int index;
} tp_best;

/* The earlier index wins a tie. */
TP_INLINE tp_best tp_better(tp_best a, tp_best b)
{
    return b.value > a.value || (b.value == a.value && b.index < a.index) ? b : a;
}

#ifdef __CUDACC__
#include "kernels/cuda/crew.cuh"
#else
#include "kernels/cpu/crew.h"
#endif

#endif
