#include "runtime/core/lookup.h"

#include "runtime/core/mapping.h"

enum { FIRST_SLOTS = 128 };

static size_t table_size(size_t slots)
{
    return sizeof(struct lookup) + slots * sizeof(struct lookup_slot);
}

static void put(struct lookup *table, uint64_t key, uint64_t value)
{
    struct lookup_slot *slot = lookup_slot(table, key);
    table->count += !slot->key;
    __atomic_store_n(&slot->value, value, __ATOMIC_RELEASE);
    __atomic_store_n(&slot->key, key, __ATOMIC_RELEASE);
}

static struct lookup *grown(struct lookup *old)
{
    size_t slots = old ? 2 * (old->mask + 1) : FIRST_SLOTS;
    struct lookup *table = pages_allocate(table_size(slots));
    if (!table)
        return NULL;
    table->mask = slots - 1;
    table->outgrown = old;
    for (size_t i = 0; old && i <= old->mask; i++)
        if (old->slots[i].key)
            put(table, old->slots[i].key, old->slots[i].value);
    return table;
}

bool lookup_set(struct lookup **home, uint64_t key, uint64_t value)
{
    struct lookup *table = *home;
    if ((!table || 4 * table->count > table->mask) && !(table = grown(table)))
        return false;
    put(table, key, value);
    __atomic_store_n(home, table, __ATOMIC_RELEASE);
    return true;
}

void lookup_forget(struct lookup *table, uint64_t first, uint64_t end)
{
    for (size_t i = 0; table && i <= table->mask; i++)
        if (table->slots[i].key >= first && table->slots[i].key < end)
            __atomic_store_n(&table->slots[i].value, 0, __ATOMIC_RELAXED);
}

void lookup_free(struct lookup **home)
{
    for (struct lookup *table; (table = *home);) {
        *home = table->outgrown;
        pages_free(table, table_size(table->mask + 1));
    }
}
