/* Open addressing, with the values in the slots: a request then costs no allocation. */
#include "runtime/adapters/mpi/table.h"

#include "base/message.h"
#include "runtime/core/lookup.h"

#include <stdlib.h>
#include <string.h>

enum { FIRST_CAPACITY = 8 };

struct slot {
    uint64_t key;
    bool used;
    uint64_t value[];
};

bool tables_are_shared = true;

static void unlock(struct table **table)
{
    if (*table)
        pthread_mutex_unlock(&(*table)->lock);
}

/* Until the end of the block. */
#define LOCK(table)                                               \
    __attribute__((cleanup(unlock), unused)) struct table *held = \
        tables_are_shared && pthread_mutex_lock(&(table)->lock) == 0 ? (table) : NULL

static size_t slot_size(const struct table *table)
{
    return sizeof(struct slot) + (table->value_size + 7) / 8 * 8;
}

static struct slot *slot_at(const struct table *table, size_t index)
{
    return (struct slot *)(table->slots + (index & (table->capacity - 1)) * slot_size(table));
}

static size_t home_of(uint64_t key)
{
    return key * HASH_FACTOR >> 32;
}

/* Where the key is, or would go. The table must have slots. */
static size_t index_of(const struct table *table, uint64_t key)
{
    size_t index = home_of(key);
    while (slot_at(table, index)->used && slot_at(table, index)->key != key)
        index++;
    return index;
}

static bool grow(struct table *table)
{
    struct table larger = {.value_size = table->value_size,
                           .capacity = table->capacity ? 2 * table->capacity : FIRST_CAPACITY};
    if (!(larger.slots = calloc(larger.capacity, slot_size(table)))) {
        warn_once("out of memory: some MPI messages are not counted");
        return false;
    }
    for (size_t index = 0; index < table->capacity; index++) {
        const struct slot *slot = slot_at(table, index);
        if (slot->used)
            memcpy(slot_at(&larger, index_of(&larger, slot->key)), slot, slot_size(table));
    }
    free(table->slots);
    table->slots = larger.slots;
    table->capacity = larger.capacity;
    return true;
}

void table_put(struct table *table, uint64_t key, const void *value)
{
    LOCK(table);
    if (2 * table->count >= table->capacity && !grow(table))
        return;
    struct slot *slot = slot_at(table, index_of(table, key));
    table->count += !slot->used;
    slot->key = key;
    slot->used = true;
    memcpy(slot->value, value, table->value_size);
}

bool table_get(struct table *table, uint64_t key, void *value)
{
    LOCK(table);
    const struct slot *slot = table->count ? slot_at(table, index_of(table, key)) : NULL;
    if (!slot || !slot->used)
        return false;
    memcpy(value, slot->value, table->value_size);
    return true;
}

/* Later slots move up, so that no search stops short at the hole. */
static void vacate(struct table *table, size_t hole)
{
    size_t mask = table->capacity - 1;
    for (size_t index = hole + 1; slot_at(table, index)->used; index++) {
        if (((index - home_of(slot_at(table, index)->key)) & mask) >= index - hole) {
            memcpy(slot_at(table, hole), slot_at(table, index), slot_size(table));
            hole = index;
        }
    }
    slot_at(table, hole)->used = false;
    table->count--;
}

void table_remove(struct table *table, uint64_t key, const uint64_t *first_word)
{
    LOCK(table);
    if (!table->count)
        return;
    size_t index = index_of(table, key);
    const struct slot *slot = slot_at(table, index);
    if (slot->used && (!first_word || *slot->value == *first_word))
        vacate(table, index);
}

void table_free(struct table *table)
{
    free(table->slots);
}
