/* This file gathers the loops of the instruction set that it is built for. */
#include "backends/cpu/loops/table.h"

const loop_table FOR_THIS_ISA(loops) = {
#if defined(AVX512_LOOPS)
    .name = "avx512",
    .function_variant = 2,
#elif defined(AVX2_LOOPS)
    .name = "avx2",
    .function_variant = 1,
#else
    .name = "generic",
#endif
#ifdef AVX512_LOOPS
    .simd_insertion[1] = avx512_simd_insertion,
#endif
#ifdef AVX2_LOOPS
    .simd_insertion[0] = avx2_simd_insertion,
    .quicksort = &FOR_THIS_ISA(quicksort),
#endif
    .narrow = &AT_MOST_AVX2(loops),
    .moves = &AT_MOST_AVX2(moves),
    .rectangle = AT_MOST_AVX2(rectangle),
    .flags = &FOR_THIS_ISA(flags),
    .slots = &AT_MOST_AVX2(slots),
    .casts = &FOR_THIS_ISA(casts),
    .maps = &FOR_THIS_ISA(maps),
    .fused = &FOR_THIS_ISA(fused),
    .folds = &AT_MOST_AVX2(folds),
    .widening_sums = &FOR_THIS_ISA(widening_sums),
    .scans = &generic_scans,
    .vector_scans = &AT_MOST_AVX2(vector_scans),
    .table_loops = &generic_table_loops,
    .run_sums = &AT_MOST_AVX2(run_sums),
    .segments = &AT_MOST_AVX2(segments),
    .vector_segments = &AT_MOST_AVX2(vector_segments),
    .segment_folds = &generic_segment_folds,
    .dots = &AT_MOST_AVX2(dots),
    .float_sums = &AT_MOST_AVX2(float_sums),
    .reproducible = &FOR_THIS_ISA(reproducible),
    .locates = &AT_MOST_AVX2(locates),
    .keys = &FOR_THIS_ISA(keys),
    .scatters = &AT_MOST_AVX2(scatters),
    .sets = &AT_MOST_AVX2(sets)};
