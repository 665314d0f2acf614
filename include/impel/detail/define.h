/* This is the expansion of IMPEL_FUNCTION and IMPEL_ACTION. `f` is the prefix of the names that they define. */
#ifndef IMPEL_DETAIL_DEFINE_H
#define IMPEL_DETAIL_DEFINE_H

#include "../backend/definition.h"
#include "bucket_loop.h"
#include "each.h"
#include "least_loop.h"
#include "map_loop.h"
#include "merge_loop.h"
#include "scan_loop.h"
#include "segment_loop.h"
#include "shared.h"
#include "table_loop.h"

/* The fold, scan and table loops are emitted for any signature, and the compiler drops them where it does not fit. */

#define IMPEL_OPERAND_(f, k, declaration) *(f##_type_##k const *)((k) < 2 ? impel_pair_[(k)&1] : impel_bound_[k])
#define IMPEL_MATCHES_(f, k, declaration) +((k) < 2) * IMPEL_SAME_(f##_type_##k, f##_result_)
#define IMPEL_COMBINE_(f, params)                                                      \
    enum { f##_folds_ = (0 IMPEL_EACH_(IMPEL_MATCHES_, f, params)) == 2 };             \
    IMPEL_INLINE_ f##_result_ f##_combine_(f##_result_ impel_a_, f##_result_ impel_b_, \
                                           const void *const *impel_bound_)            \
    {                                                                                  \
        const void *const impel_pair_[2] = {&impel_a_, &impel_b_};                     \
        if (!f##_folds_)                                                               \
            return impel_a_;                                                           \
        return f##_body_(IMPEL_LIST_(IMPEL_OPERAND_, f, params));                      \
    }

/* Eight contiguous chunks advance together: operand order is kept, and the operator's latency is hidden. */
#define IMPEL_FOLD_LOOP_(loop, T, combine)                                                                          \
    void loop(size_t impel_n_, const void *impel_in_, void *impel_out_, const void *const *impel_bound_)            \
    {                                                                                                               \
        T const *impel_x_ = (T const *)impel_in_;                                                                   \
        T impel_sum_ = impel_x_[0];                                                                                 \
        size_t impel_i_ = 1;                                                                                        \
        if (sizeof(T) <= 16 && impel_n_ >= 128) {                                                                   \
            const size_t impel_chunk_ = impel_n_ / 8;                                                               \
            T impel_part_[8];                                                                                       \
            for (size_t impel_k_ = 0; impel_k_ < 8; impel_k_++)                                                     \
                impel_part_[impel_k_] = impel_x_[impel_k_ * impel_chunk_];                                          \
            for (; impel_i_ < impel_chunk_; impel_i_++)                                                             \
                for (size_t impel_k_ = 0; impel_k_ < 8; impel_k_++)                                                 \
                    impel_part_[impel_k_] =                                                                         \
                        combine(impel_part_[impel_k_], impel_x_[impel_k_ * impel_chunk_ + impel_i_], impel_bound_); \
            impel_sum_ = impel_part_[0];                                                                            \
            for (size_t impel_k_ = 1; impel_k_ < 8; impel_k_++)                                                     \
                impel_sum_ = combine(impel_sum_, impel_part_[impel_k_], impel_bound_);                              \
            impel_i_ = 8 * impel_chunk_;                                                                            \
        }                                                                                                           \
        for (; impel_i_ < impel_n_; impel_i_++)                                                                     \
            impel_sum_ = combine(impel_sum_, impel_x_[impel_i_], impel_bound_);                                     \
        *(T *)impel_out_ = impel_sum_;                                                                              \
    }

/* The merge, least, bucket and octet loops too are emitted for any signature. */

#define IMPEL_ALIKE_(f, k, declaration) +((k) < 2) * IMPEL_SAME_(f##_type_##k, f##_type_0)
#define IMPEL_COMPARE_(f, params)                                                                             \
    enum { f##_orders_ = (0 IMPEL_EACH_(IMPEL_ALIKE_, f, params)) * IMPEL_SAME_(f##_result_, bool) == 2 };    \
    IMPEL_INLINE_ bool f##_less_(const void *impel_a_, const void *impel_b_, const void *const *impel_bound_) \
    {                                                                                                         \
        const void *const impel_pair_[2] = {impel_a_, impel_b_};                                              \
        if (!f##_orders_)                                                                                     \
            return false;                                                                                     \
        const union {                                                                                         \
            f##_result_ result;                                                                               \
            bool truth;                                                                                       \
        } impel_both_ = {f##_body_(IMPEL_LIST_(IMPEL_OPERAND_, f, params))};                                  \
        return impel_both_.truth;                                                                             \
    }                                                                                                         \
    IMPEL_LOOP_ IMPEL_LEAST_LOOP_(f##_least_, f##_type_0, f##_less_) IMPEL_LOOP_ IMPEL_MERGE_LOOP_(           \
        f##_merge_, f##_type_0, f##_less_) IMPEL_LOOP_                                                        \
    IMPEL_BUCKET_LOOP_(f##_buckets_, f##_type_0, f##_less_) IMPEL_LOOP_                                       \
    IMPEL_OCTET_LOOP_(f##_octets_, f##_type_0, f##_less_)

/* The definition */

// clang-format off
#define IMPEL_CONSTANT_TYPE_(T) IMPEL_TYPE_INIT_(T, IMPEL_KIND_(T), IMPEL_QUIETLY_(IMPEL_POINTEE_KIND_(T)))
#define IMPEL_PARAMETER_(f, k, declaration)                                                               \
    {IMPEL_CONSTANT_TYPE_(f##_type_##k),                                                                  \
     IMPEL_TYPE_INIT_(f##_target_##k, !IMPEL_SAME_(f##_base_##k, void) * IMPEL_KIND_(f##_target_##k), 0), \
     IMPEL_QUIETLY_(IMPEL_IMAGE_(f##_target_##k, IMPEL_SAME_(f##_type_##k, f##_target_##k)                \
                                 ? IMPEL_FULL_REACH_ : IMPEL_SAFE_REACH_(f##_target_##k))),               \
     IMPEL_WRITABLE_((f##_base_##k *)0)}
#define IMPEL_RESULT_(R) (IMPEL_CONSTANT_TYPE_(R), IMPEL_QUIETLY_(IMPEL_IMAGE_(R, IMPEL_FULL_REACH_)))

#define IMPEL_BODY_(R, f, params, store, ...)                        \
    IMPEL_INLINE_ R f##_body_ params {IMPEL_MATH_BLOCK_ __VA_ARGS__} \
    IMPEL_EACH_(IMPEL_RECOVER_, f, params)                           \
    IMPEL_CHECK_SIGNATURE_(R, f, params);                            \
    IMPEL_MAP_LOOPS_(f, params, store)

/* The last arguments are the fold, scan, table, merge, least, bucket and octet loops. */
#define IMPEL_DESCRIBE_(R, name, f, params, body, result, ...)                                      \
    static uint64_t f##_identity_;                                                                  \
    static const impel_parameter f##_parameters_[] = {IMPEL_LIST_(IMPEL_PARAMETER_, f, params)};    \
    static const impel_definition f##_definition_ = {                                               \
        #name, __FILE__, __LINE__, IMPEL_NEXT_ORDER_, IMPEL_CPLUSPLUS_, IMPEL_MATH_,                \
        IMPEL_HOST_COMPILER_, &impel_shared_texts_, #R, #params, body, &f##_identity_,              \
        IMPEL_OPEN_ result, IMPEL_COUNT_ params, f##_parameters_, IMPEL_LOOPS_(1, f##_map_),        \
        IMPEL_SPECIAL_MAPS_(f), __VA_ARGS__};                                                       \
    static const impel_fn name __attribute__((unused)) = {&f##_definition_, IMPEL_CLEARED_}

#ifdef IMPEL_SHARE_SCANS_

/* impel-share only needs to know which names a function mentions. The order advances as it will in the compilation. */
#define IMPEL_DEFINE_FUNCTION_(...) impel_share_function_(IMPEL_NEXT_ORDER_, __VA_ARGS__)
#define IMPEL_DEFINE_ACTION_(...) impel_share_function_(IMPEL_NEXT_ORDER_, __VA_ARGS__)

#else

#define IMPEL_DEFINE_FUNCTION_(R, name, f, params, ...)                                            \
    IMPEL_ASSERT_(!IMPEL_SAME_(R, void), "a function without a result is an IMPEL_ACTION");        \
    typedef R f##_result_;                                                                         \
    IMPEL_BODY_(R, f, params, IMPEL_KEEP_, __VA_ARGS__)                                            \
    IMPEL_COMPARE_(f, params)                                                                      \
    IMPEL_COMBINE_(f, params)                                                                      \
    IMPEL_EACH_ISA_(IMPEL_FOLD_LOOP_, f##_fold_, f##_result_, f##_combine_)                        \
    IMPEL_LOOP_ IMPEL_SEGMENT_LOOP_(f##_segments_, f##_result_, f##_combine_)                      \
    IMPEL_LOOP_ IMPEL_SCANNING_LOOP_(f##_scan_, f##_result_, f##_combine_)                         \
    IMPEL_LOOP_ IMPEL_TABLE_LOOP_(f##_table_, f##_result_, f##_result_, f##_combine_)              \
    IMPEL_DESCRIBE_(R, name, f, params, IMPEL_TEXT_(__VA_ARGS__), IMPEL_RESULT_(f##_result_),      \
                    IMPEL_LOOPS_(f##_folds_, f##_fold_), f##_folds_ ? f##_segments_ : NULL,        \
                    f##_folds_ ? f##_scan_ : NULL,                                                 \
                    f##_folds_ ? f##_table_ : NULL, f##_orders_ ? f##_merge_ : NULL,             \
                    f##_orders_ ? f##_least_ : NULL, f##_orders_ ? f##_buckets_ : NULL,          \
                    f##_orders_ ? f##_octets_ : NULL)

#define IMPEL_DEFINE_ACTION_(name, f, params, ...)         \
    IMPEL_BODY_(void, f, params, IMPEL_DROP_, __VA_ARGS__) \
    IMPEL_DESCRIBE_(void, name, f, params, IMPEL_TEXT_(__VA_ARGS__), ({0, 0, IMPEL_VOID, 0}, NULL), \
                    {NULL}, NULL, NULL, NULL, NULL, NULL, NULL, NULL)

#endif
// clang-format on

#endif
