#include "kernels/cpu/stages.h"

const tp_cpu_stages TP_FOR_ISA(tp_stages) = {
    .prepare = TP_FOR_ISA(tp_prepare),
    .convert = TP_FOR_ISA(tp_convert),
    .correlate = TP_FOR_ISA(tp_correlate),
    .finish_surface = TP_FOR_ISA(tp_finish_surface),
    .refine = TP_FOR_ISA(tp_refine),
    .track = TP_FOR_ISA(tp_follow),
    .accumulate = TP_FOR_ISA(tp_accumulate),
    .invert = TP_FOR_ISA(tp_invert),
    .fuse = TP_FOR_ISA(tp_fuse),
    .add_to_strip = TP_FOR_ISA(tp_add_to_strip),
    .run_step = TP_FOR_ISA(tp_run_step),
    .run_chips = TP_FOR_ISA(tp_run_chips),
    .sum_taps = TP_FOR_ISA(tp_sum_taps),
    .sum_directly = TP_FOR_ISA(tp_sum_directly),
    .multiply = TP_FOR_ISA(tp_multiply_matrices),
    .sweep = TP_FOR_ISA(tp_run_sweep),
    .integrate = TP_FOR_ISA(tp_run_integration),
    .sum_antennas = TP_FOR_ISA(tp_run_antenna_sum),
    .lanes = TP_LANES,
};
