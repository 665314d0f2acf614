/* A comparator is inlined in this impel_bucket_loop and this impel_octet_loop, which serve sorts. */
#ifndef IMPEL_DETAIL_BUCKET_LOOP_H
#define IMPEL_DETAIL_BUCKET_LOOP_H

#include "merge_loop.h"
#include "scan_loop.h"

/* Takes each search k to its left child, or to the right one. */
#define IMPEL_DESCEND_(right)                                            \
    IMPEL_EIGHTFOLD_                                                     \
    for (size_t impel_k_ = 0; impel_k_ < 8; impel_k_++) {                \
        size_t impel_child_ = 2 * impel_at_[impel_k_] + (size_t)(right); \
        IMPEL_HIDE_(impel_child_);                                       \
        impel_at_[impel_k_] = impel_child_;                              \
    }

/* Eight searches descend the tree together without a branch, which hides the comparison's latency. The last eight may
 * overlap those before them. `less` takes two addresses and the bound parameters. */
#define IMPEL_BUCKET_LOOP_(loop, T, less)                                                                   \
    void loop(size_t impel_n_, const void *impel_in_, const void *impel_splitters_, size_t impel_leaves_,   \
              bool impel_ties_, uint16_t *__restrict impel_buckets_, const void *const *impel_bound_)       \
    {                                                                                                       \
        T const *impel_tree_ = (T const *)impel_splitters_;                                                 \
        for (size_t impel_next_ = 0; impel_next_ < impel_n_; impel_next_ += 8) {                            \
            const size_t impel_i_ = impel_next_ + 8 < impel_n_ ? impel_next_ : impel_n_ - 8;                \
            T const *impel_x_ = (T const *)impel_in_ + impel_i_;                                            \
            size_t impel_at_[8] = {1, 1, 1, 1, 1, 1, 1, 1};                                                 \
            __builtin_prefetch((const void *)((uintptr_t)impel_x_ + 2048));                                 \
            __builtin_prefetch((const void *)((uintptr_t)(impel_x_ + 4) + 2048));                           \
            for (size_t impel_nodes_ = 1; impel_nodes_ < impel_leaves_; impel_nodes_ *= 2)                  \
                IMPEL_DESCEND_(less(impel_tree_ + impel_at_[impel_k_], impel_x_ + impel_k_, impel_bound_))  \
            if (impel_ties_)                                                                                \
                IMPEL_DESCEND_(!less(impel_x_ + impel_k_, impel_tree_ + impel_at_[impel_k_], impel_bound_)) \
            IMPEL_EIGHTFOLD_                                                                                \
            for (size_t impel_k_ = 0; impel_k_ < 8; impel_k_++)                                             \
                impel_buckets_[impel_i_ + impel_k_] =                                                       \
                    (uint16_t)(impel_at_[impel_k_] - (impel_leaves_ << impel_ties_));                       \
        }                                                                                                   \
    }

/* No comparison of two elements waits for another, as the steps of a merge do. Each four bits of a word count the
 * elements that go before one. If `less` is no order they may be no permutation, and the octet is copied as it is. */
#define IMPEL_OCTET_LOOP_(loop, T, less)                                                                               \
    void loop(size_t impel_n_, const void *impel_in_, void *__restrict impel_out_,                                     \
              unsigned char *__restrict impel_ranks_, const void *const *impel_bound_)                                 \
    {                                                                                                                  \
        for (size_t impel_at_ = 0; impel_at_ < impel_n_; impel_at_ += 8) {                                             \
            T const *impel_x_ = (T const *)impel_in_ + impel_at_;                                                      \
            uint32_t impel_word_ = 0x76543210, impel_taken_ = 0;                                                       \
            IMPEL_EIGHTFOLD_                                                                                           \
            for (unsigned impel_j_ = 1; impel_j_ < 8; impel_j_++) {                                                    \
                IMPEL_EIGHTFOLD_                                                                                       \
                for (unsigned impel_i_ = 0; impel_i_ < impel_j_; impel_i_++) {                                         \
                    uint32_t impel_swap_ = 0 - (uint32_t)less(impel_x_ + impel_j_, impel_x_ + impel_i_, impel_bound_); \
                    IMPEL_HIDE_(impel_swap_);                                                                          \
                    impel_word_ += impel_swap_ & ((1U << 4 * impel_i_) - (1U << 4 * impel_j_));                        \
                    IMPEL_HIDE_(impel_word_);                                                                          \
                }                                                                                                      \
            }                                                                                                          \
            IMPEL_EIGHTFOLD_                                                                                           \
            for (unsigned impel_i_ = 0; impel_i_ < 8; impel_i_++)                                                      \
                impel_taken_ |= 1U << (impel_word_ >> 4 * impel_i_ & 7);                                               \
            impel_word_ = impel_taken_ == 0xFF ? impel_word_ : 0x76543210;                                             \
            IMPEL_EIGHTFOLD_                                                                                           \
            for (unsigned impel_i_ = 0; impel_i_ < 8; impel_i_++, impel_word_ >>= 4) {                                 \
                __builtin_memcpy((char *)impel_out_ + (impel_at_ + (impel_word_ & 7)) * sizeof(T),                     \
                                 impel_x_ + impel_i_, sizeof(T));                                                      \
                impel_ranks_[impel_at_ + impel_i_] = (unsigned char)(impel_word_ & 7);                                 \
            }                                                                                                          \
        }                                                                                                              \
    }

#endif
