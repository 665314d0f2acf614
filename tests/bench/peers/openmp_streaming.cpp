/* These are the streaming rows as a good programmer writes them in OpenMP. Each thread takes one share. Where a share
 * depends on those before it, a first pass sums or counts, and a second one writes. */
#include "tests/bench/peers/typed.hpp"

#include <algorithm>
#include <atomic>
#include <utility>
#include <vector>

/* Calls body(share, first, end) for each thread's share. */
template <class Body>
static void for_shares(const problem &p, Body body)
{
    if (p.threads == 1)
        return body(0, 0, p.n);
#pragma omp parallel for num_threads(p.threads) schedule(static)
    for (int share = 0; share < p.threads; share++)
        body(share, p.n * share / p.threads, p.n * (share + 1) / p.threads);
}

/* Returns what body(first, end) gives for each share. */
template <class Body>
static auto from_shares(const problem &p, Body body)
{
    std::vector<decltype(body(0, 0))> results(p.threads);
    for_shares(p, [&](int share, size_t first, size_t end) { results[share] = body(first, end); });
    return results;
}

template <class Term>
static auto sum_of(size_t first, size_t end, Term term)
{
    decltype(term(0)) sum{};
    if constexpr (std::is_arithmetic_v<decltype(sum)>) {
#pragma omp simd reduction(+ : sum)
        for (size_t i = first; i < end; i++)
            sum += term(i);
    } else {
        for (size_t i = first; i < end; i++)
            sum = sum + term(i);
    }
    return sum;
}

template <class Term>
static auto parallel_sum(const problem &p, Term term)
{
    const auto sums = from_shares(p, [=](size_t first, size_t end) { return sum_of(first, end, term); });
    return sum_of(0, sums.size(), [&](size_t share) { return sums[share]; });
}

/* Returns the sum of the terms from `start` on that lie before each share. One thread needs no first pass. */
template <class Term>
static auto sums_before(const problem &p, Term term, size_t start = 0)
{
    auto sums = from_shares(
        p, [&](size_t first, size_t end) { return sum_of(std::max(first, start), end < p.n ? end : first, term); });
    decltype(term(0)) total{};
    for (auto &sum : sums)
        total = total + std::exchange(sum, total);
    return sums;
}

/* Returns how many runs of equal keys start before each share. */
static std::vector<uint32_t> runs_before(const problem &p, const uint32_t *keys)
{
    const auto differs = [=](size_t i) { return uint32_t(keys[i] != keys[i - 1]); };
    auto runs = sums_before(p, differs, 1);
    for (int share = 1; share < p.threads; share++)
        runs[share] += p.n * share >= size_t(p.threads);
    return runs;
}

/* Calls body(share, first, end) with each share's ends moved on to where a run of keys starts. */
template <class Body>
static void for_whole_runs(const problem &p, const uint32_t *keys, Body body)
{
    const auto run_start = [&](size_t i) {
        while (i && i < p.n && keys[i] == keys[i - 1])
            i++;
        return i;
    };
    for_shares(p, [&](int share, size_t first, size_t end) { body(share, run_start(first), run_start(end)); });
}

struct typed_loops {
    static constexpr unsigned tasks = STREAMING_TASKS;

    template <class T>
    static void transform(const problem &p, const T *in, T *out)
    {
        for_shares(p, [=](int, size_t first, size_t end) {
            std::transform(in + first, in + end, out + first, [](T x) { return T(-x); });
        });
    }

    template <class T>
    static void scan(const problem &p, const T *in, T *out)
    {
        const auto before = sums_before(p, [=](size_t i) { return in[i]; });
        for_shares(p, [=, &before](int share, size_t first, size_t end) {
            T sum = before[share], *to = out + first;
            for (const T *from = in + first, *stop = in + end; from < stop; from++)
                *to++ = sum = sum + *from;
        });
    }

    template <class T>
    static void scan_by_key(const problem &p, const uint32_t *keys, const T *in, T *out)
    {
        for_whole_runs(p, keys, [=](int, size_t first, size_t end) {
            T sum{};
            for (size_t i = first; i < end; i++)
                out[i] = sum = i > first && keys[i] == keys[i - 1] ? T(sum + in[i]) : in[i];
        });
    }

    template <class T>
    static size_t reduce_by_key(const problem &p, const uint32_t *keys, const T *in, T *out)
    {
        auto next = runs_before(p, keys);
        for_whole_runs(p, keys, [=, &next](int share, size_t first, size_t end) {
            size_t position = next[share];
            for (size_t i = first; i < end; position++) {
                const uint32_t key = keys[i];
                T sum = in[i];
                while (++i < end && keys[i] == key)
                    sum = sum + in[i];
                p.aux_out[position] = key;
                out[position] = sum;
            }
            next[share] = position;
        });
        return next.back();
    }

    /* To need no branch it stores every element, where the next one that its share keeps overwrites it. */
    template <class T>
    static size_t copy_if(const problem &p, const T *in, T *out, below<T> keep)
    {
        auto next = sums_before(p, [=](size_t i) { return uint32_t(keep(in[i])); });
        for_shares(p, [=, &next](int share, size_t first, size_t end) {
            const below<T> keeps = keep;
            while (end > first && !keeps(in[end - 1]))
                end--;
            T *to = out + next[share];
            for (const T *from = in + first, *stop = in + end; from < stop; from++) {
                const T x = *from;
                *to = x;
                to += keeps(x);
            }
            next[share] = to - out;
        });
        return next.back();
    }

    template <class T>
    static void run(const typed<T> &t)
    {
        const T *in = t.in;
        T *out = t.out;
        if (t.what == TASK_TRANSFORM)
            transform(t, in, out);
        else if (t.what == TASK_REDUCE)
            t.sum = parallel_sum(t, [=](size_t i) { return in[i]; });
        else if (t.what == TASK_SCAN)
            scan(t, in, out);
        else if (t.what == TASK_SCAN_BY_KEY)
            scan_by_key(t, t.aux, in, out);
        else if (t.what == TASK_REDUCE_BY_KEY)
            t.index = reduce_by_key(t, t.aux, in, out);
        else
            t.index = copy_if(t, in, out, t.keep);
    }
};

struct integer_loops {
    static constexpr unsigned tasks =
        TASK(CHAIN) | TASK(MIN_ELEMENT) | TASK(FIND) | TASK(PARTITION) | TASK(UNIQUE) | TASK(SCATTER);

    /* The searches test a block at a time, which vectorises. Every length is a multiple of it. */
    static constexpr size_t block = 256;

    static size_t min_element(const problem &p, const uint32_t *in)
    {
        const auto best = from_shares(p, [=](size_t first, size_t end) {
            std::pair<uint32_t, size_t> found(UINT32_MAX, first / block * block);
            for (size_t at = found.second; at < end; at += block) {
                uint32_t least = UINT32_MAX;
                for (size_t i = 0; i < block; i++)
                    least = std::min(least, in[at + i]);
                found = std::min(found, {least, at});
            }
            return found;
        });
        const auto [least, at] = *std::min_element(best.begin(), best.end());
        return std::find(in + at, in + p.n, least) - in;
    }

    /* The threads take chunks in turn, so that all of them work before the match. */
    static size_t find(const problem &p, const uint32_t *in, uint32_t needle)
    {
        const size_t chunk = std::min(p.n, 64 * block);
        std::atomic<size_t> found = p.n;
        for_shares(p, [=, &found](int share, size_t, size_t) {
            for (size_t first = share * chunk; first < found; first += p.threads * chunk)
                for (size_t at = first; at < first + chunk; at += block)
                    if (sum_of(0, block, [=](size_t i) { return uint32_t(in[at + i] == needle); })) {
                        const size_t match = std::find(in + at, in + at + block, needle) - in;
                        for (size_t known = found; match < known && !found.compare_exchange_weak(known, match);)
                            continue;
                        return;
                    }
        });
        return found;
    }

    static size_t unique(const problem &p, const uint32_t *in, uint32_t *out)
    {
        auto next = runs_before(p, in);
        for_whole_runs(p, in, [=, &next](int share, size_t first, size_t end) {
            next[share] = std::unique_copy(in + first, in + end, out + next[share]) - out;
        });
        return next.back();
    }

    static size_t partition(const typed<uint32_t> &t)
    {
        auto next = sums_before(t, [in = t.in, keep = t.keep](size_t i) { return uint32_t(keep(in[i])); });
        for_shares(
            t, [&next, in = t.in, keep = t.keep, out = t.out, rest = t.aux_out](int share, size_t first, size_t end) {
                uint32_t *const sides[2] = {rest, out};
                size_t kept = next[share];
                for (size_t i = first; i < end; i++) {
                    const size_t side = keep(in[i]), rejected = i - kept;
                    sides[side][rejected + side * (kept - rejected)] = in[i];
                    kept += side;
                }
                next[share] = kept;
            });
        return next.back();
    }

    static void run(const typed<uint32_t> &t)
    {
        const uint32_t *in = t.in, *aux = t.aux;
        uint32_t *out = t.out;
        if (t.what == TASK_CHAIN)
            t.sum = parallel_sum(t, [=](size_t i) { return chain_term()(in[i], aux[i]); });
        else if (t.what == TASK_MIN_ELEMENT)
            t.index = min_element(t, in);
        else if (t.what == TASK_FIND)
            t.index = find(t, in, t.needle);
        else if (t.what == TASK_PARTITION)
            t.index = partition(t);
        else if (t.what == TASK_UNIQUE)
            t.index = unique(t, in, out);
        else
            for_shares(t, [=](int, size_t first, size_t end) {
                for (size_t i = first; i < end; i++)
                    out[aux[i]] = in[i];
            });
    }
};

static const bool entered =
    enter<typed_loops, EVERY>("by-hand", VENUE_CPU) && enter<integer_loops, ONLY_U32>("by-hand", VENUE_CPU);
