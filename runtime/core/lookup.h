/* A hash table from nonzero words to words, in private pages. One thread at a time may write;
 * any thread or signal handler may read meanwhile. NULL is an empty table. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define HASH_FACTOR UINT64_C(0x9E3779B97F4A7C15)

struct lookup {
    size_t mask, count;
    struct lookup *outgrown; /* kept, since a reader may still be in it */
    struct lookup_slot {
        uint64_t key, value;
    } slots[] __attribute__((aligned(16)));
};

static inline size_t lookup_hash(uint64_t key)
{
    return key * HASH_FACTOR >> 40;
}

/* The key's slot, or the free one where it would go. */
static inline struct lookup_slot *lookup_slot(struct lookup *table, uint64_t key)
{
    for (size_t at = lookup_hash(key);; at++) {
        struct lookup_slot *slot = &table->slots[at & table->mask];
        uint64_t held = __atomic_load_n(&slot->key, __ATOMIC_ACQUIRE);
        if (__builtin_expect(held == key, 1) || !held)
            return slot;
    }
}

/* 0 if absent. */
static inline uint64_t lookup_get(struct lookup *const *home, uint64_t key)
{
    struct lookup *table = __atomic_load_n(home, __ATOMIC_ACQUIRE);
    if (!table)
        return 0;
    const struct lookup_slot *slot = lookup_slot(table, key);
    return slot->key == key ? __atomic_load_n(&slot->value, __ATOMIC_ACQUIRE) : 0;
}

/* The same for hot paths: also 0 if the key is not in the first slot that it would try. */
static inline uint64_t lookup_guess(struct lookup *const *home, uint64_t key)
{
    struct lookup *table = __atomic_load_n(home, __ATOMIC_ACQUIRE);
    if (__builtin_expect(!table, 0))
        return 0;
    const struct lookup_slot *slot = &table->slots[lookup_hash(key) & table->mask];
    bool found = __atomic_load_n(&slot->key, __ATOMIC_ACQUIRE) == key;
    return __builtin_expect(found, 1) ? __atomic_load_n(&slot->value, __ATOMIC_ACQUIRE) : 0;
}

/* False if memory ran out. */
bool lookup_set(struct lookup **home, uint64_t key, uint64_t value);
/* Makes the keys in [first, end) absent. */
void lookup_forget(struct lookup *table, uint64_t first, uint64_t end);
void lookup_free(struct lookup **home);
