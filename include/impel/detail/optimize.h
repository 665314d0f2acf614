/* This header tells the compiler how to optimise a user function and its loops.
 *
 * A function follows its file's floating-point flags, with one exception. Compilers fuse a * b + c unasked, each in its
 * own places, so that is turned off unless the file relaxes its arithmetic or defines IMPEL_CONTRACT. */
#ifndef IMPEL_DETAIL_OPTIMIZE_H
#define IMPEL_DETAIL_OPTIMIZE_H

#if defined(__FAST_MATH__)
#define IMPEL_MATH_ IMPEL_MATH_FAST
#elif defined(IMPEL_CONTRACT) || defined(__ASSOCIATIVE_MATH__)
#define IMPEL_MATH_ IMPEL_MATH_CONTRACT
#else
#define IMPEL_MATH_ IMPEL_MATH_EXACT
#define IMPEL_UNFUSED_
#endif

/* IMPEL_TUNED_ is an attribute of each function. IMPEL_MATH_BLOCK_ starts a body, and IMPEL_MATH_BEGIN_ and _END_
 * enclose shared text. */
#ifdef __clang__

#ifdef IMPEL_UNFUSED_
#define IMPEL_MATH_BLOCK_ _Pragma("clang fp contract(off)")
#else
#define IMPEL_MATH_BLOCK_ _Pragma("clang fp contract(fast)")
#endif
#define IMPEL_MATH_BEGIN_          \
    _Pragma("float_control(push)") \
    IMPEL_MATH_BLOCK_
#define IMPEL_MATH_END_ _Pragma("float_control(pop)")
/* clang flattens only the calls that a function itself makes, so the body needs the attribute as well as its loop. */
#ifdef __OPTIMIZE__
#define IMPEL_TUNED_ __attribute__((flatten))
#else
#define IMPEL_TUNED_
#endif

#else

#define IMPEL_MATH_BLOCK_
#ifdef IMPEL_UNFUSED_
#define IMPEL_CONTRACTION_ "fp-contract=off"
#else
#define IMPEL_CONTRACTION_ "fp-contract=fast"
#endif

/* gcc needs more than -O2 to vectorise a loop of unknown length. Naming a level would cancel what -Ofast has relaxed,
 * so where that may be in force the passes are named instead. A short loop that straddles a cache line is slower. */
#if !defined(__OPTIMIZE__)
#define IMPEL_TUNED_
#elif defined(__ASSOCIATIVE_MATH__) || defined(__NO_MATH_ERRNO__) || __FINITE_MATH_ONLY__
#define IMPEL_TUNED_                                                                                     \
    __attribute__((optimize("tree-vectorize", "vect-cost-model=dynamic", "unswitch-loops", "peel-loops", \
                            "align-loops=32", IMPEL_CONTRACTION_)))
#else
#define IMPEL_TUNED_ __attribute__((optimize("O3", "align-loops=32", IMPEL_CONTRACTION_)))
#endif

/* A helper that is inlined takes the options of its loop, so the pragma is only for one that cannot be, such as a
 * recursive one. It keeps gcc from inlining helpers in the program's other code, and so is left out where gcc would
 * fuse nothing anyway. */
#if defined(IMPEL_UNFUSED_) && defined(__FP_FAST_FMA) && !defined(__CUDACC__)
#define IMPEL_MATH_BEGIN_       \
    _Pragma("GCC push_options") \
    _Pragma("GCC optimize(\"fp-contract=off\")")
#define IMPEL_MATH_END_ _Pragma("GCC pop_options")
#else
#define IMPEL_MATH_BEGIN_
#define IMPEL_MATH_END_
#endif

#endif

#if defined(__x86_64__) && defined(__OPTIMIZE__) && !defined(__CUDA_ARCH__)
#define IMPEL_HAS_VARIANTS_
#endif

/* On x86-64 a loop is also compiled for AVX2, unless its file is already. */
#if defined(IMPEL_HAS_VARIANTS_) && !defined(__AVX2__)
#ifdef IMPEL_UNFUSED_
#define IMPEL_FOR_AVX2_(...) IMPEL_LOOP_ __attribute__((target("avx2"))) __VA_ARGS__
#else
#define IMPEL_FOR_AVX2_(...) IMPEL_LOOP_ __attribute__((target("avx2,fma"))) __VA_ARGS__
#endif
#define IMPEL_AVX2_(loop) loop##avx2_
#else
#define IMPEL_FOR_AVX2_(...)
#define IMPEL_AVX2_(loop) loop
#endif

/* AVX-512 always has fused multiply-adds. gcc 12 would use them for complex products whatever it is told, and clang for
 * a helper outside the shared text. */
#if defined(IMPEL_HAS_VARIANTS_) && !defined(__clang__) && (__GNUC__ >= 13 || !defined(IMPEL_UNFUSED_))
#define IMPEL_FOR_AVX512_(...) \
    IMPEL_LOOP_ __attribute__((target("fma,avx512vl,avx512bw,avx512dq,prefer-vector-width=512"))) __VA_ARGS__
#define IMPEL_AVX512_(loop) loop##avx512_
#else
#define IMPEL_FOR_AVX512_(...)
#define IMPEL_AVX512_ IMPEL_AVX2_
#endif

/* The first defines a loop for each instruction set, and the second lists them, or NULLs if they are not `wanted`. */
// clang-format off
#define IMPEL_EACH_ISA_(define, loop, ...)            \
    IMPEL_LOOP_ define(loop, __VA_ARGS__)             \
    IMPEL_FOR_AVX2_(define(loop##avx2_, __VA_ARGS__)) \
    IMPEL_FOR_AVX512_(define(loop##avx512_, __VA_ARGS__))
#define IMPEL_LOOPS_(wanted, loop) \
    {(wanted) ? loop : NULL, (wanted) ? IMPEL_AVX2_(loop) : NULL, (wanted) ? IMPEL_AVX512_(loop) : NULL}
// clang-format on

/* Without optimisation nothing is inlined, so that a debugger finds the body as an ordinary function. */
#ifdef __OPTIMIZE__
#define IMPEL_INLINE_ static inline __attribute__((always_inline, unused)) IMPEL_TUNED_
#define IMPEL_LOOP_ static __attribute__((unused, flatten)) IMPEL_TUNED_
#else
#define IMPEL_INLINE_ static inline __attribute__((unused))
#define IMPEL_LOOP_ static inline __attribute__((unused))
#endif

#endif
