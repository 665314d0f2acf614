/* These peers use Highway's VQSort, which takes one thread for an array. It has no sort of bytes, nor of values beside
 * their keys. */
#include "tests/bench/peers/typed.hpp"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <vector>

template <class T>
static void sort(T *keys, size_t n)
{
    static thread_local const hwy::Sorter sorter;
    sorter(keys, n, hwy::SortAscending());
}

struct vqsort {
    static constexpr unsigned tasks = TASK(SORT);

    template <class T>
    static void run(const typed<T> &t)
    {
        sort(t.out, t.n);
    }
};

/* The threads split the keys at the quantiles of a sample, and then each sorts some of the parts. */
struct split_vqsort {
    static constexpr unsigned tasks = TASK(SORT);
    static constexpr size_t most_parts = 64, parts_per_thread = 4, oversampling = 32, tile = 256;
    static inline std::vector<uint64_t> spare;
    static inline std::vector<uint8_t> part_of;

    static const char *prepare(const problem *p)
    {
        spare.resize(p->n);
        part_of.resize(p->n);
        return nullptr;
    }

    template <class T>
    static std::vector<T> choose_splitters(const typed<T> &t, size_t parts)
    {
        std::vector<T> sample(parts * oversampling), splitters;
        for (size_t i = 0; i < sample.size(); i++)
            sample[i] = t.out[i * t.n / sample.size()];
        sort(sample.data(), sample.size());
        for (size_t part = 1; part < parts; part++)
            splitters.push_back(sample[part * oversampling]);
        return splitters;
    }

    /* Comparing a tile with each splitter in turn vectorises, and so beats a search among so few. */
    template <class T>
    static void classify(const T *keys, const std::vector<T> &splitters, uint8_t *__restrict parts)
    {
        constexpr size_t lanes = 128 / sizeof(T);
        for (size_t first = 0; first < tile; first += lanes) {
            std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t> passed[lanes] = {};
            for (const T splitter : splitters)
#pragma omp simd
                for (size_t i = 0; i < lanes; i++)
                    passed[i] += splitter < keys[first + i];
            std::copy_n(passed, lanes, parts + first);
        }
    }

    template <class T>
    static void run(const typed<T> &t)
    {
        const size_t threads = t.threads, parts = std::min(most_parts, parts_per_thread * threads);
        const std::vector<T> splitters = choose_splitters(t, parts);
        std::vector<size_t> starts(parts * threads + 1);
        T *const keys = t.out, *const split = reinterpret_cast<T *>(spare.data());
        uint8_t *const part_at = part_of.data();
        const auto share_start = [&](size_t share) { return t.n / tile * share / threads * tile; };
#pragma omp parallel num_threads(t.threads)
        {
#pragma omp for schedule(static)
            for (size_t share = 0; share < threads; share++) {
                size_t counts[most_parts] = {};
                for (size_t first = share_start(share), end = share_start(share + 1); first < end; first += tile) {
                    classify(keys + first, splitters, part_at + first);
                    for (size_t i = first; i < first + tile; i++)
                        counts[part_at[i]]++;
                }
                for (size_t part = 0; part < parts; part++)
                    starts[part * threads + share + 1] = counts[part];
            }
#pragma omp single
            for (size_t k = 1; k < starts.size(); k++)
                starts[k] += starts[k - 1];
#pragma omp for schedule(static)
            for (size_t share = 0; share < threads; share++) {
                T *next[most_parts];
                for (size_t part = 0; part < parts; part++)
                    next[part] = split + starts[part * threads + share];
                for (size_t i = share_start(share), end = share_start(share + 1); i < end; i++) {
                    T *const to = next[part_at[i]]++;
                    __builtin_prefetch(reinterpret_cast<char *>(to) + 128, 1);
                    *to = keys[i];
                }
            }
#pragma omp for schedule(dynamic)
            for (size_t part = 0; part < parts; part++) {
                const size_t first = starts[part * threads], n = starts[(part + 1) * threads] - first;
                std::copy_n(split + first, n, keys + first);
                sort(keys + first, n);
            }
        }
    }
};

struct vqsort_segments {
    static constexpr unsigned tasks = TASK(SEGMENTED_SORT);

    static void run(const typed<uint32_t> &t)
    {
#pragma omp parallel for num_threads(t.threads) if (t.threads > 1) schedule(guided)
        for (size_t s = 0; s < t.m; s++)
            sort(t.out + t.aux[s], t.aux[s + 1] - t.aux[s]);
    }
};

constexpr unsigned WIDE_NUMBERS = ONLY_U32 | BIT(ELEMENT_u64) | BIT(ELEMENT_f32) | BIT(ELEMENT_f64);

static const bool entered = enter<vqsort, WIDE_NUMBERS>("vqsort", VENUE_CPU) &&
                            enter<split_vqsort, WIDE_NUMBERS>("split-vqsort", VENUE_THREADS, split_vqsort::prepare) &&
                            enter<vqsort_segments, ONLY_U32>("vqsort", VENUE_CPU);
