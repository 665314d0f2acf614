// A dictionary numbers distinct keys from 0, in any order. It is a hash table with linear probing, in shared or global
// memory, whose entries hold those numbers.

#include "backends/gpu/kernels/dictionary.h"
#include "backends/gpu/kernels/tile.cuh"

namespace impel_gpu {

constexpr u32 NO_SLOT = ~0U;

template <class T>
IMPEL_DEVICE T load_volatile(const T *from)
{
    return *(const volatile T *)from;
}

IMPEL_DEVICE u32 hash_below(u64 key, u32 limit)
{
    const u32 folded = u32(key) * 0x9E3779B1U + u32(key >> 32) * 0xC2B2AE3DU;
    return u32(u64((folded ^ folded >> 15) * 0x85EBCA77U) * limit >> 32);
}

struct Dictionary {
    // An entry is one of these, or a key's slot plus FIRST_SLOT.
    static constexpr u32 VACANT = 0, CLAIMED = 1, OVERFLOWED = 2, FIRST_SLOT = 3;
    // Keys that collide could make probing slow, so a block gives up on a dictionary in which an aligned window of
    // this many entries is full. Which entries are in use does not depend on the order of insertion, so neither does
    // that. A probe that passes three times as many entries has met such a window.
    static constexpr u32 WINDOW = 16;

    dictionary_header *header;
    u32 *entries;
    KeyType *keys;
    u32 slots; // It is a multiple of 4.

    IMPEL_DEVICE Dictionary(void *memory, u32 slots)
        : header((dictionary_header *)memory), entries((u32 *)(header + 1)),
          keys((KeyType *)(entries + ENTRIES_PER_SLOT * slots)), slots(slots)
    {
    }

    IMPEL_DEVICE void *end() const
    {
        return keys + slots;
    }

    IMPEL_DEVICE bool has_failed() const
    {
        return load_volatile(&header->keys) > slots;
    }

    IMPEL_DEVICE void fail() const
    {
        atomicOr(&header->keys, 1U << 31);
    }

    // The whole block calls these two.
    IMPEL_DEVICE void clear() const
    {
        for (u32 at = thread_index(); at < ENTRIES_PER_SLOT * slots; at += THREADS)
            entries[at] = VACANT;
        if (thread_index() == 0)
            header->keys = 0;
    }

    IMPEL_DEVICE void fail_if_clustered() const
    {
        for (u32 first = thread_index() * WINDOW; first < ENTRIES_PER_SLOT * slots; first += THREADS * WINDOW) {
            u32 used = 0;
            while (used < WINDOW && entries[first + used] != VACANT)
                used++;
            if (used == WINDOW)
                fail();
        }
    }

    // The last entry stays vacant, which ends every quick search.
    IMPEL_DEVICE u32 usable_entries() const
    {
        return ENTRIES_PER_SLOT * slots - 1;
    }

    // Returns the slot of a key that is in shared memory already. It may give NO_SLOT for any key. To save a branch, an
    // entry without a slot is taken for one just before the keys.
    IMPEL_DEVICE u32 quick_slot_of(KeyType key) const
    {
        const u32 *at = entries + hash_below(key, usable_entries());
        int slot;
        do
            slot = int(load_volatile(at++) - FIRST_SLOT);
        while ((load_volatile(keys + slot) != key) & (slot >= 0));
        return slot >= 0 ? slot : NO_SLOT;
    }

    // A key is read only through its entry, which is set after the fence. A race checker knows only barriers, and so
    // reports the key's store.
    template <bool SHARED>
    IMPEL_DEVICE void try_to_insert(u32 at, KeyType key) const
    {
        if (atomicCAS(entries + at, VACANT, CLAIMED) != VACANT)
            return;
        const u32 slot = atomicAdd(&header->keys, 1U);
        if (slot < slots)
            *(volatile KeyType *)(keys + slot) = key;
        SHARED ? block_fence() : device_fence();
        atomicExch(entries + at, slot < slots ? slot + FIRST_SLOT : OVERFLOWED);
    }

    // Finds or inserts the key where it is `wanted`. Returns NO_SLOT elsewhere, and if the dictionary fails. The whole
    // warp calls this, and its lanes advance together, so that none waits for a lane that cannot run.
    template <bool SHARED>
    IMPEL_DEVICE u32 slot_of(KeyType key, bool wanted) const
    {
        u32 at = hash_below(key, usable_entries()), probes = 0, slot = NO_SLOT;
        do {
            if (!wanted)
                continue;
            const u32 entry = load_volatile(entries + at);
            if (entry >= FIRST_SLOT) {
                if (!SHARED)
                    device_fence();
                if (load_volatile(keys + (entry - FIRST_SLOT)) == key) {
                    slot = entry - FIRST_SLOT;
                    wanted = false;
                } else if (SHARED && ++probes == 3 * WINDOW) {
                    fail();
                    wanted = false;
                }
                at = at + 1 < usable_entries() ? at + 1 : 0;
            } else if (entry == OVERFLOWED) {
                wanted = false;
            } else if (entry == CLAIMED) {
                spin_pause();
            } else {
                try_to_insert<SHARED>(at, key);
            }
        } while (ballot(wanted));
        return slot;
    }
};

} // namespace impel_gpu
