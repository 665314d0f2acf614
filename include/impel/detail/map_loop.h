/* These are the loops that apply a user function to each element. `f` is the prefix of the names that they define. */
#ifndef IMPEL_DETAIL_MAP_LOOP_H
#define IMPEL_DETAIL_MAP_LOOP_H

#include "../backend/definition.h"
#include "each.h"
#include "optimize.h"

/* The general loop reads an array for each parameter. */

#define IMPEL_COLUMN_(f, k, declaration) f##_type_##k const *impel_in_##k = (f##_type_##k const *)impel_in_[k];
#define IMPEL_ELEMENT_(f, k, declaration) \
    impel_in_##k[sizeof(f##_type_##k) > IMPEL_MAX_BROADCAST && (impel_uniform_ >> (k)&1U) ? 0 : impel_i_]
/* gcc cannot vectorise a bool made from a number's lowest bit. It can once that bool is widened back to the number's
 * size and mixed with a zero that it cannot see. */
#define IMPEL_KEEP_(f, call, zero)                                                           \
    f##_result_ const impel_result_ = call;                                                  \
    if (IMPEL_SAME_(f##_result_, bool)) {                                                    \
        typedef IMPEL_CHOOSE_(sizeof(f##_type_0) == 1, uint8_t, uint32_t) impel_narrow_;     \
        typedef IMPEL_CHOOSE_(sizeof(f##_type_0) == 8, uint64_t, impel_narrow_) impel_flag_; \
        const union {                                                                        \
            f##_result_ result;                                                              \
            bool truth;                                                                      \
        } impel_both_ = {impel_result_};                                                     \
        impel_flag_ impel_wide_ = impel_both_.truth;                                         \
        impel_wide_ ^= (impel_flag_)(zero);                                                  \
        ((unsigned char *)impel_out_)[impel_i_] = (unsigned char)impel_wide_;                \
    } else {                                                                                 \
        ((f##_result_ *)impel_out_)[impel_i_] = impel_result_;                               \
    }
#define IMPEL_DROP_(f, call, zero) (void)impel_out_, (void)(zero), call;
#define IMPEL_MAP_LOOP_(loop, f, params, store)                                                                    \
    void loop(size_t impel_n_, void *__restrict impel_out_, const void *const *impel_in_, unsigned impel_uniform_) \
    {                                                                                                              \
        IMPEL_EACH_(IMPEL_COLUMN_, f, params)                                                                      \
        for (size_t impel_i_ = 0; impel_i_ < impel_n_; impel_i_++) {                                               \
            store(f, f##_body_(IMPEL_LIST_(IMPEL_ELEMENT_, f, params)), impel_uniform_ >> 31)                      \
        }                                                                                                          \
    }

/* A compiler cannot vectorise u[i] if it must load both u and i from arrays. So there are three more loops, in which
 * some parameters are known to be uniform and some to be consecutive. Which ones is guessed from their types, and a
 * backend uses such a loop only for a call that bears the guess out.
 *
 * The indexed loop is for a loop of the program's own that has become a function. Its first parameter is an index or
 * the address of an element, and all others are bound.
 *
 * The scaled loop is for columns that are followed by one bound number, as in saxpy.
 *
 * The zipped loop is for columns that are followed by something to look things up in. Such a context is a struct or a
 * pointer, of another type than the first parameter. If the first is the address of an element then so are the next
 * pointers, unless they point to a struct.
 *
 * A grid loop is for a row of an array. Its first two, three or four parameters are coordinates, of which only the last
 * moves, and all others are bound. */

#define IMPEL_IS_ADDRESS_(f, k) (IMPEL_CLASS_(f##_type_##k) == 5)
#define IMPEL_IS_INDEX_(T) (IMPEL_CLASS_(T) == 1 && (sizeof(T) == 4 || sizeof(T) == 8))
#define IMPEL_IS_STRUCT_(T) (IMPEL_CLASS_(T) == 12)
#define IMPEL_ADDRESS_BIT_(f, k, declaration) | IMPEL_IS_ADDRESS_(f, k) << (k)
#define IMPEL_CONTEXT_BIT_(f, k, declaration)                                                    \
    | ((!IMPEL_SAME_(f##_type_##k, f##_type_0)) &                                                \
       (IMPEL_IS_STRUCT_(f##_target_##k) | (IMPEL_IS_ADDRESS_(f, k) > IMPEL_IS_ADDRESS_(f, 0)))) \
            << (k)
#define IMPEL_COORDINATE_BIT_(f, k, declaration) \
    | (IMPEL_IS_INDEX_(f##_type_##k) & IMPEL_SAME_(f##_type_##k, f##_type_0)) << (k)
// clang-format off
#define IMPEL_GUESS_(f, params)                                                                          \
    enum {                                                                                               \
        f##_all_ = (1 << IMPEL_COUNT_ params) - 1,                                                       \
        f##_last_ = (f##_all_ + 1) / 2,                                                                  \
        f##_addresses_ = 0 IMPEL_EACH_(IMPEL_ADDRESS_BIT_, f, params),                                   \
        f##_contexts_ = 0 IMPEL_EACH_(IMPEL_CONTEXT_BIT_, f, params),                                    \
        f##_tail_ = (f##_contexts_ | -f##_contexts_) & f##_all_, /* It starts at the first context. */   \
        f##_elements_ = f##_addresses_ & ~f##_tail_,                                                     \
        f##_has_indexed_ = (f##_addresses_ & 1) | (IMPEL_IS_INDEX_(f##_type_0) & (f##_tail_ != 0)),      \
        f##_has_scaled_ = !(f##_tail_ | (f##_addresses_ & f##_last_) | IMPEL_IS_STRUCT_(f##_type_0)) &   \
                          (f##_last_ > 1 + (f##_addresses_ & 1)),                                        \
        f##_has_zipped_ = ((f##_tail_ | f##_elements_) != 0) &                                           \
                          ((f##_elements_ != 1) | (f##_tail_ != f##_all_ - 1)),                          \
        f##_coordinates_ = (0 IMPEL_EACH_(IMPEL_COORDINATE_BIT_, f, params)) * (f##_tail_ != 0)          \
    };
// clang-format on

/* Moves an integer of `size` bytes on by i, or a pointer by i elements of `target_size` bytes. An int is added as one,
 * which tells the compiler that it does not wrap. */
#define IMPEL_ADD_AS_(T, step)                     \
    {                                              \
        T sum;                                     \
        __builtin_memcpy(&sum, value, sizeof sum); \
        sum += (step);                             \
        __builtin_memcpy(value, &sum, sizeof sum); \
    }
IMPEL_INLINE_ void impel_advance_(void *value, size_t size, bool is_int, size_t target_size, int i)
{
    if (target_size)
        IMPEL_ADD_AS_(char *, (size_t)i *target_size)
    else if (is_int)
        IMPEL_ADD_AS_(int, i)
    else if (size == sizeof(uint32_t))
        IMPEL_ADD_AS_(uint32_t, (uint32_t)i)
    else
        IMPEL_ADD_AS_(uint64_t, (uint64_t)i)
}

/* The first values are copied, so that the compiler knows that the function's stores leave them alone. */
#define IMPEL_FIRST_(f, k, declaration) \
    IMPEL_COLUMN_(f, k, declaration) f##_type_##k const impel_first_##k = *impel_in_##k;
#define IMPEL_CURRENT_(f, k, declaration)                                                           \
    f##_type_##k impel_now_##k =                                                                    \
        (impel_uniform_ | impel_consecutive_) >> (k)&1U ? impel_first_##k : impel_in_##k[impel_i_]; \
    if ((IMPEL_IS_ADDRESS_(f, k) | IMPEL_IS_INDEX_(f##_type_##k)) & impel_consecutive_ >> (k))      \
        impel_advance_(&impel_now_##k, sizeof impel_now_##k, IMPEL_SAME_(f##_type_##k, int),        \
                       IMPEL_IS_ADDRESS_(f, k) * sizeof(f##_target_##k), impel_step_);
#define IMPEL_NOW_(f, k, declaration) impel_now_##k
#define IMPEL_ANY_MAP_LOOP_(f, params, store)                                                                   \
    IMPEL_INLINE_ void f##_any_map_(size_t impel_n_, void *impel_out_, const void *const *impel_in_,            \
                                    unsigned impel_uniform_, unsigned impel_consecutive_, unsigned impel_zero_) \
    {                                                                                                           \
        IMPEL_EACH_(IMPEL_FIRST_, f, params)                                                                    \
        for (int impel_step_ = 0; impel_step_ < (int)impel_n_; impel_step_++) {                                 \
            const size_t impel_i_ = (size_t)impel_step_;                                                        \
            IMPEL_EACH_(IMPEL_CURRENT_, f, params)                                                              \
            store(f, f##_body_(IMPEL_LIST_(IMPEL_NOW_, f, params)), impel_zero_)                                \
        }                                                                                                       \
    }
#define IMPEL_SPECIAL_MAP_LOOP_(loop, f, uniform, consecutive)                                                     \
    void loop(size_t impel_n_, void *__restrict impel_out_, const void *const *impel_in_, unsigned impel_uniform_) \
    {                                                                                                              \
        f##_any_map_(impel_n_, impel_out_, impel_in_, uniform, consecutive, impel_uniform_ >> 31);                 \
    }

#define IMPEL_MAP_LOOPS_(f, params, store)                                             \
    IMPEL_EACH_ISA_(IMPEL_MAP_LOOP_, f##_map_, f, params, store)                       \
    IMPEL_GUESS_(f, params)                                                            \
    IMPEL_ANY_MAP_LOOP_(f, params, store)                                              \
    IMPEL_EACH_ISA_(IMPEL_SPECIAL_MAP_LOOP_, f##_indexed_, f, f##_all_ - 1, 1)         \
    IMPEL_EACH_ISA_(IMPEL_SPECIAL_MAP_LOOP_, f##_scaled_, f, f##_last_, f##_elements_) \
    IMPEL_EACH_ISA_(IMPEL_SPECIAL_MAP_LOOP_, f##_zipped_, f, f##_tail_, f##_elements_) \
    IMPEL_EACH_ISA_(IMPEL_SPECIAL_MAP_LOOP_, f##_grid2_, f, f##_all_ & ~2, 2)          \
    IMPEL_EACH_ISA_(IMPEL_SPECIAL_MAP_LOOP_, f##_grid3_, f, f##_all_ & ~4, 4)          \
    IMPEL_EACH_ISA_(IMPEL_SPECIAL_MAP_LOOP_, f##_grid4_, f, f##_all_ & ~8, 8)

/* These are the values of impel_definition.special_maps and .grid_maps. */
// clang-format off
#define IMPEL_GRID_MAP_(f, last, loop) \
    {f##_all_ & ~(last), last, IMPEL_LOOPS_((~f##_coordinates_ & (2 * (last) - 1)) == 0, loop)}
#define IMPEL_SPECIAL_MAPS_(f)                                                   \
    {{f##_all_ - 1, 1, IMPEL_LOOPS_(f##_has_indexed_ != 0, f##_indexed_)},       \
     {f##_last_, f##_elements_, IMPEL_LOOPS_(f##_has_scaled_ != 0, f##_scaled_)}, \
     {f##_tail_, f##_elements_, IMPEL_LOOPS_(f##_has_zipped_ != 0, f##_zipped_)}}, \
    {IMPEL_GRID_MAP_(f, 2, f##_grid2_), IMPEL_GRID_MAP_(f, 4, f##_grid3_), IMPEL_GRID_MAP_(f, 8, f##_grid4_)}
// clang-format on

#endif
