// Folds by index or by key, in privatized tables. Each warp folds a consecutive share of the input into a table of its
// own in shared memory, or into one for each thread if the slots are very few. A block then combines its tables, and a
// last launch combines the blocks' and stores the results. No fold is made by an atomic operation, so the order of the
// operands is fixed: floats repeat, and with vectors of one element the operator need not commute.
//
// For keys, a first launch counts those of a sample, which tells the blocks how many tables they have room for.

#include "backends/gpu/kernels/dictionary.cuh"
#include "backends/gpu/kernels/fold.cuh"
#include "backends/gpu/kernels/tables.h"

namespace impel_gpu {

constexpr bool HASHED = OPTIONS.hashed;
constexpr int ITEMS = ROUNDS * VECTOR;
static_assert(sizeof(Carry) <= OPTIONS.fold_bytes, "the host reserves that much");

// This says which threads of a block have tables.
struct Owners {
    u32 warps;
    bool per_thread;

    IMPEL_DEVICE u32 tables() const
    {
        return per_thread ? warps * WARP : warps;
    }
};

// These are all the tables of a block. A place is one slot of one table. Each word of the folds has a plane of its own,
// so that neighbouring places lie in neighbouring banks.
struct Tables {
    typedef Word<OPTIONS.fold_bytes % 8 ? 4 : 8> Unit;
    static constexpr int UNITS = OPTIONS.fold_bytes / sizeof(Unit);

    Owners owners;
    u32 slots, places;
    Unit *planes;
    u8 *tags; // The tag of a place is 0 until its fold has started.

    IMPEL_DEVICE Tables(void *memory, u32 slots, Owners owners)
        : owners(owners), slots(slots), places(slots * owners.tables()), planes((Unit *)memory),
          tags((u8 *)(planes + places * UNITS))
    {
    }

    IMPEL_DEVICE void clear() const
    {
        for (u32 place = thread_index(); place < places; place += THREADS)
            tags[place] = 0;
    }

    IMPEL_DEVICE u32 place_of(u32 slot, u32 table) const
    {
        return slot * (owners.per_thread ? owners.tables() : 1) + table * (owners.per_thread ? 1 : slots);
    }

    IMPEL_DEVICE Carry fold_at(u32 place) const
    {
        Unit units[UNITS];
        IMPEL_UNROLL_WORDS
        for (int k = 0; k < UNITS; k++)
            units[k] = planes[k * places + place];
        return member_at<Carry>(units, 0);
    }

    IMPEL_DEVICE Total<Carry> total_at(u32 place) const
    {
        return {fold_at(place), tags[place] != 0};
    }

    IMPEL_DEVICE void set_fold(u32 place, const Carry &x) const
    {
        Unit units[UNITS];
        units[UNITS - 1] = 0;
        memcpy(units, &x, sizeof x);
        IMPEL_UNROLL_WORDS
        for (int k = 0; k < UNITS; k++)
            planes[k * places + place] = units[k];
    }
};

IMPEL_DEVICE void add_total(const Args &a, Total<Carry> &total, const Total<Carry> &more)
{
    if (more.started)
        total.add(a, more.value);
}

// Gives lane 0 the fold of the lanes' totals, any of which may be empty.
IMPEL_DEVICE Total<Carry> fold_totals(const Args &a, Total<Carry> total)
{
    IMPEL_ROLLED
    for (int distance = 1; distance < WARP; distance *= 2) {
        const Total<Carry> later = shuffle(total, lane_index() + distance);
        if (lane_index() % (2 * distance) == 0)
            add_total(a, total, later);
    }
    return total;
}

// Returns the lanes that name the same lane as this one. It does not use match_byte, which takes all the predicate
// registers that NVIDIA's assembler has, and so fails to compile where another is in use.
IMPEL_DEVICE lane_mask lanes_naming(int lane)
{
    lane_mask peers = ~lane_mask(0);
    IMPEL_UNROLL
    for (int bit = 1; bit < WARP; bit *= 2) {
        const lane_mask set = ballot(lane & bit);
        peers &= lane & bit ? set : ~set;
    }
    return peers;
}

// Folds the elements of each set of peers in a tree. Returns true in the first of them, which has the result.
IMPEL_DEVICE bool fold_peers(const Args &a, lane_mask peers, Element &x)
{
    const lane_mask earlier = peers & lanes_below(lane_index());
    lane_mask later = peers & ~earlier & ~(lane_mask(1) << lane_index());
    int rank = count_ones(earlier);
    do {
        const Element next = shuffle(x, count_ones(lane_mask(~later & (later - 1))));
        if (later && rank % 2 == 0)
            x = combine(a, x, next);
        const lane_mask absorbed = ballot(rank % 2);
        later = rank % 2 ? 0 : later & ~absorbed;
        rank /= 2;
    } while (ballot(later != 0));
    return !earlier;
}

// Does the same if only one lane names another, which is the usual clash in a table of many slots.
IMPEL_DEVICE bool fold_pair(const Args &a, lane_mask loser, int named, Element &x)
{
    const int one = count_ones(loser - 1), other = shuffle(named, one), later = one < other ? other : one;
    const Element next = shuffle(x, later);
    if (named == other && lane_index() != later)
        x = combine(a, x, next);
    return lane_index() != later;
}

// Adds an element from each lane that is `kept`. In a warp's table, each lane tags its place with its own number. Lanes
// with the same place then read the same number, whichever that is, and so find each other. A race checker reports
// those stores.
IMPEL_DEVICE void add_items(const Args &a, const Tables &tables, bool kept, u32 slot, Element x)
{
    const bool per_thread = tables.owners.per_thread;
    const u32 place = tables.place_of(slot, per_thread ? thread_index() : warp_index());
    const bool started = kept && tables.tags[place];
    if (!per_thread)
        warp_barrier();
    if (kept && !(per_thread && started))
        tables.tags[place] = u8(lane_index() + 1);
    if (!per_thread) {
        warp_barrier();
        const int named = kept ? tables.tags[place] - 1 : lane_index();
        const lane_mask losers = ballot(named != lane_index());
        if (losers & (losers - 1))
            kept &= fold_peers(a, lanes_naming(named), x);
        else if (losers)
            kept &= fold_pair(a, losers, named, x);
    }
    if (!kept)
        return;
    Carry fold = widen(x);
    if (started)
        fold = combine(a, tables.fold_at(place), fold);
    tables.set_fold(place, fold);
}

// The whole warp calls this. It returns NO_SLOT unless the element is `kept` and has a slot.
IMPEL_DEVICE u32 slot_of(const Args &a, const Dictionary &dictionary, bool kept, KeyType word)
{
    if (!HASHED)
        return kept && in_range(a.launch, word, a.params.slots, kept) ? u32(word) : NO_SLOT;
    u32 slot = dictionary.quick_slot_of(word);
    if (ballot(slot == NO_SLOT))
        slot = dictionary.slot_of<true>(word, true);
    return kept ? slot : NO_SLOT;
}

IMPEL_DEVICE int offset_of_item(int item)
{
    return offset_in_span(item / VECTOR) + item % VECTOR;
}

// A partial span repeats its last element, and all keys are evaluated before any is checked or added. They then have
// neither branches nor stores between them, so that a function loads its bound memory once for all.
IMPEL_DEVICE void add_span(const Args &a, const Tables &tables, const Dictionary &dictionary, u64 first, int left)
{
    Span span;
    if (left == WARP_SPAN) {
        fetch_span<true>(a, first, left, span);
    } else {
        IMPEL_UNROLL
        for (int item = 0; item < ITEMS; item++)
            span.cells[item / VECTOR][item % VECTOR] =
                fetch_one(a, first + (offset_of_item(item) < left ? offset_of_item(item) : left - 1));
    }
    KeyType words[ITEMS];
    ItemMask chosen = first_items(items_within(left));
    IMPEL_UNROLL
    for (int item = 0; item < ITEMS; item++) {
        const u64 i = first + (offset_of_item(item) < left ? offset_of_item(item) : left - 1);
        const Cell &cell = span.cells[item / VECTOR][item % VECTOR];
        const bool passes = !MASKED || flag(a, i, cell);
        words[item] = passes ? key(a, i, cell).c0 : 0;
        chosen &= ~(ItemMask(!passes) << item);
    }
    IMPEL_UNROLL
    for (int item = 0; item < ITEMS; item++) {
        const u32 slot = slot_of(a, dictionary, chosen >> item & 1, words[item]);
        Element x = {};
        if (slot != NO_SLOT)
            x = input(a, first + offset_of_item(item), span.cells[item / VECTOR][item % VECTOR]);
        add_items(a, tables, slot != NO_SLOT, slot, x);
    }
}

IMPEL_DEVICE u64 length_of(const Args &a)
{
    return HAS_LENGTH ? *a.launch.length : a.launch.n;
}

IMPEL_DEVICE void add_share(const Args &a, const Tables &tables, const Dictionary &dictionary)
{
    const u64 n = length_of(a);
    const u32 warps = tables.owners.warps;
    const u64 spans = n ? (n - 1) / WARP_SPAN / block_count() + 1 : 0;
    const u64 first_span = block_index() * spans + spans * warp_index() / warps;
    const u64 share_end = (block_index() * spans + spans * (warp_index() + 1) / warps) * WARP_SPAN;
    const u64 end = share_end < n ? share_end : n;
    for (u64 first = first_span * WARP_SPAN; first < end; first += WARP_SPAN) {
        if (HASHED && ballot(dictionary.has_failed()))
            return;
        if (lane_index() == 0 && first + 2 * WARP_SPAN <= end)
            prefetch_cells(a, first + WARP_SPAN, WARP_SPAN);
        add_span(a, tables, dictionary, first, end - first < WARP_SPAN ? int(end - first) : WARP_SPAN);
    }
}

// These keep the blocks' folds for a slot side by side in global memory. They only cast its addresses, since NVRTC 13.0
// may never finish if global_address is applied to one in several branches.
IMPEL_DEVICE void publish_total(const Args &a, u32 slot, const Total<Carry> &total)
{
    const u64 at = slot * a.params.blocks + block_index();
    ((u8 *)a.params.started)[at] = total.started;
    if (total.started)
        ((Carry *)a.params.folds)[at] = total.value;
}

IMPEL_DEVICE Total<Carry> published_total(const Args &a, u32 slot)
{
    Total<Carry> total = {};
    const u32 blocks = u32(a.params.blocks), each = (blocks + WARP - 1) / WARP;
    for (u32 block = lane_index() * each; block < (lane_index() + 1) * each && block < blocks; block++)
        if (((const u8 *)a.params.started)[slot * blocks + block])
            add_total(a, total, {((const Carry *)a.params.folds)[slot * blocks + block], true});
    return fold_totals(a, total);
}

IMPEL_DEVICE Dictionary global_dictionary(const Args &a)
{
    return Dictionary((void *)a.params.dictionary, u32(a.params.slots));
}

// Folds the tables of all threads into the first.
IMPEL_DEVICE void gather_threads_tables(const Args &a, const Tables &tables)
{
    for (u32 slot = warp_index(); slot < tables.slots; slot += WARPS) {
        Total<Carry> total = {};
        for (u32 table = lane_index(); table < tables.owners.tables(); table += WARP)
            add_total(a, total, tables.total_at(tables.place_of(slot, table)));
        total = fold_totals(a, total);
        if (lane_index() == 0 && total.started) {
            tables.set_fold(tables.place_of(slot, 0), total.value);
            tables.tags[tables.place_of(slot, 0)] = 1;
        }
    }
    block_barrier();
}

IMPEL_DEVICE void publish_tables(const Args &a, const Tables &tables, const Dictionary &dictionary)
{
    if (tables.owners.per_thread)
        gather_threads_tables(a, tables);
    const u32 count = tables.owners.per_thread ? 1 : tables.owners.warps;
    const u32 used = HASHED ? dictionary.header->keys : tables.slots;
    for (u32 slot = thread_index(); slot - lane_index() < used; slot += THREADS) {
        Total<Carry> total = {};
        for (u32 table = 0; table < count && slot < used; table++)
            add_total(a, total, tables.total_at(tables.place_of(slot, table)));
        u32 target = slot < used ? slot : NO_SLOT;
        if (HASHED)
            target = global_dictionary(a).slot_of<false>(slot < used ? dictionary.keys[slot] : 0, slot < used);
        if (target != NO_SLOT)
            publish_total(a, target, total);
    }
}

// Folds the block's share. Returns false if it has too many keys for so many tables.
IMPEL_DEVICE bool fold_share_with(const Args &a, void *shared, Owners owners)
{
    const u64 fitting = FITTING_SLOTS(u32(a.params.shared_bytes), owners.tables(), OPTIONS.fold_bytes, sizeof(KeyType));
    const Dictionary dictionary(shared, u32(HASHED && fitting < a.params.slots ? fitting : a.params.slots));
    const Tables tables(HASHED ? dictionary.end() : shared, dictionary.slots, owners);
    if (HASHED)
        dictionary.clear();
    tables.clear();
    block_barrier();
    if (warp_index() < owners.warps)
        add_share(a, tables, dictionary);
    block_barrier();
    if (HASHED) {
        dictionary.fail_if_clustered();
        block_barrier();
        if (dictionary.has_failed())
            return false;
    }
    publish_tables(a, tables, dictionary);
    return true;
}

// Starts with as many tables as have room for the sample's keys and a few more, and tries again with fewer.
IMPEL_DEVICE void fold_share_by_key(const Args &a, void *shared)
{
    dictionary_header *header = global_dictionary(a).header;
    const u32 sampled = header->marked + header->marked * header->marked / (2 * SAMPLE_BYTES);
    const u32 slot_bytes = u32(a.params.shared_bytes - TABLE_SLACK) / ((sampled + sampled / 32 + 4) / 4 * 4);
    const u32 key_bytes = u32(DICTIONARY_SLOT_BYTES(sizeof(KeyType)));
    const u32 room = slot_bytes > key_bytes ? (slot_bytes - key_bytes) / PLACE_BYTES(OPTIONS.fold_bytes) : 0;
    bool per_thread = OPTIONS.per_thread && room >= a.params.least_threads;
    u32 warps = per_thread ? room / WARP : room > LEAST_HASHED_WARPS ? room : LEAST_HASHED_WARPS;
    for (bool fits = sampled <= a.params.slots || length_of(a) <= a.params.slots; fits; per_thread = false) {
        warps = warps < WARPS ? warps : WARPS;
        const Owners owners = {warps, OPTIONS.per_thread && per_thread};
        if (block_index() == 0 && thread_index() == 0)
            header->tables = owners.tables();
        if (fold_share_with(a, shared, owners))
            return;
        fits = per_thread || warps > LEAST_HASHED_WARPS;
        warps = per_thread ? WARPS : warps / 2 > LEAST_HASHED_WARPS ? warps / 2 : LEAST_HASHED_WARPS;
        block_barrier();
    }
    if (thread_index() == 0)
        global_dictionary(a).fail();
}

// One block estimates how many keys a sample has, by linear counting: each key marks the byte that it hashes to.
IMPEL_DEVICE void count_sampled_keys(const Args &a, u32 *marks)
{
    for (u32 word = thread_index(); word < SAMPLE_BYTES / 4; word += THREADS)
        marks[word] = 0;
    if (thread_index() == 0)
        *global_dictionary(a).header = {};
    block_barrier();
    const u64 n = length_of(a), step = n / SAMPLED_KEYS;
    IMPEL_PRAGMA(unroll 4)
    for (u32 k = thread_index(); k < (step ? SAMPLED_KEYS : n); k += THREADS) {
        const u64 i = step ? k * step + hash_below(k, u32(step)) : k;
        ((u8 *)marks)[hash_below(key(a, i, fetch_one(a, i)).c0, SAMPLE_BYTES)] = 1;
    }
    block_barrier();
    u32 marked = 0;
    for (u32 word = thread_index(); word < SAMPLE_BYTES / 4; word += THREADS)
        marked += count_ones(marks[word]);
    marked = sum_through_lane(marked);
    if (lane_index() == WARP - 1)
        atomicAdd(&global_dictionary(a).header->marked, marked);
}

IMPEL_DEVICE void clear_scratch(const Args &a)
{
    const u32 first = block_index() * THREADS + thread_index(), step = block_count() * THREADS;
    for (u32 word = first; word < a.params.slots * a.params.blocks / 4; word += step)
        ((u32 *)a.params.started)[word] = 0;
    for (u32 at = first; at < ENTRIES_PER_SLOT * a.params.slots; at += step)
        global_dictionary(a).entries[at] = Dictionary::VACANT;
}

// A warp stores one bin.
IMPEL_DEVICE void store_bin(const Args &a, u32 bin)
{
    const Total<Carry> total = published_total(a, bin);
    if (lane_index() != 0)
        return;
    Element result = member_at<Element>(read_Start(a, bin), 0);
    if (total.started)
        result = narrow(combine(a, widen(result), total.value));
    put_one(a, bin, result);
}

// A warp stores one key and its fold. Its position is the number of keys that are less.
IMPEL_DEVICE void store_group(const Args &a, u32 slot)
{
    const Dictionary dictionary = global_dictionary(a);
    const u32 count = dictionary.header->keys;
    if (count > dictionary.slots || slot >= count)
        return;
    const Key own = {dictionary.keys[slot]};
    u32 less = 0;
    for (u32 other = lane_index(); other < count; other += WARP)
        less += dictionary.keys[other] < own.c0;
    const u32 rank = shuffle(sum_through_lane(less), WARP - 1);
    const Total<Carry> total = published_total(a, slot);
    if (lane_index() == 0 && rank < a.params.capacity) {
        second::put_one(a, rank, own);
        put_one(a, rank, narrow(total.value));
    }
    if (lane_index() == 0 && rank == 0) {
        report_count(a, count, a.params.capacity);
        dictionary.header->finished = 1;
    }
}

IMPEL_KERNEL(THREADS, BLOCKS) void impel_kernel(const Args a)
{
    IMPEL_LAUNCH_SHARED(u128, shared);
    if (a.params.stage == STORING_STAGE) {
        for (u32 slot = block_index() * WARPS + warp_index(); slot < a.params.slots; slot += block_count() * WARPS) {
            if constexpr (HASHED)
                store_group(a, slot);
            else
                store_bin(a, slot);
        }
    } else if constexpr (!HASHED) {
        if (!is_outside_window(a))
            fold_share_with(a, &shared, {u32(a.params.warps), OPTIONS.per_thread != 0});
    } else if (a.params.stage == FOLDING_STAGE) {
        fold_share_by_key(a, &shared);
    } else {
        clear_scratch(a);
        if (block_index() == 0)
            count_sampled_keys(a, (u32 *)&shared);
    }
}

} // namespace impel_gpu
