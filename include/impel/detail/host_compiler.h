/* Asks the program's compiler what it makes of C where compilers and their options differ. A GPU backend follows the
 * answers when it translates a function. */
#ifndef IMPEL_DETAIL_HOST_COMPILER_H
#define IMPEL_DETAIL_HOST_COMPILER_H

#include "base.h"

/* All members are zero for a function from a C++ file. */
typedef struct impel_host_compiler {
    int gcc, clang;        /* One is the compiler's major version, and the other 0. */
    int packing;           /* It is the limit that #pragma pack sets where the function is defined, or 0. */
    bool c23;              /* The words bool, true, nullptr and the like are keywords. */
    bool unsigned_char;    /* The file has -funsigned-char. */
    bool short_enums;      /* The file has -fshort-enums. */
    bool short_wchar;      /* The file has -fshort-wchar. */
    bool other_bit_fields; /* The file has -funsigned-bitfields or -mms-bitfields. */
    bool float_constants;  /* The file has -fsingle-precision-constant. */
    bool wrapping;         /* The file has -fwrapv, which clang does not reveal. */
    bool half_arithmetic;  /* Each operation on _Float16 is rounded to it, and not only the last. */
} impel_host_compiler;

#ifdef __cplusplus
#define IMPEL_PACKING_ 0
#define IMPEL_HOST_COMPILER_ impel_host_compiler()
#else

/* #pragma pack limits even an alignment that a member asks for, and never to as much as 64. */
#define IMPEL_PACKING_ ((int)__alignof__(struct { char impel_member_ __attribute__((aligned(64))); }) % 64)

#ifdef __clang__
#define IMPEL_GCC_ 0
#define IMPEL_CLANG_ __clang_major__
#define IMPEL_WRAPPING_ 0
#else
#define IMPEL_GCC_ __GNUC__
#define IMPEL_CLANG_ 0
/* At any level of optimisation, gcc knows the answer unless the sum may wrap. The variable is never defined. */
extern int impel_any_number_;
#define IMPEL_WRAPPING_ !__builtin_constant_p(impel_any_number_ + 1 > impel_any_number_)
#endif

#if defined(__AVX512FP16__) || defined(__ARM_FEATURE_FP16_SCALAR_ARITHMETIC) || IMPEL_CLANG_ == 15
#define IMPEL_HALF_ARITHMETIC_ 1
#else
#define IMPEL_HALF_ARITHMETIC_ 0
#endif

/* gcc knows the keywords of C23 from version 13, and clang from 15. */
#if __STDC_VERSION__ > 201710L && (IMPEL_GCC_ >= 13 || IMPEL_CLANG_ >= 15)
#define IMPEL_C23_ 1
#else
#define IMPEL_C23_ 0
#endif

/* The options that change bit-fields make the first of these unsigned, or the second struct longer. */
// clang-format off
#define IMPEL_PLAIN_BIT_FIELDS_                                                                        \
    (__builtin_types_compatible_p(                                                                     \
         __typeof__(((struct { long impel_bits_ : 32; } *)0)->impel_bits_ + 0), int) &&                \
     sizeof(struct { char impel_first_; int impel_bits_ : 1; }) <= 4)

enum impel_small_enum_ { IMPEL_SMALL_ENUM_ };

#define IMPEL_HOST_COMPILER_                                                                           \
    {IMPEL_GCC_, IMPEL_CLANG_, IMPEL_PACKING_, IMPEL_C23_, (char)-1 > 0,                               \
     sizeof(enum impel_small_enum_) == 1, sizeof(L'a') == 2, !IMPEL_PLAIN_BIT_FIELDS_,                 \
     sizeof(1.0) == sizeof(float), IMPEL_WRAPPING_, IMPEL_HALF_ARITHMETIC_}
// clang-format on

#endif

#endif
