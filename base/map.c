#include "base/map.h"

#include <string.h>

struct index_slot {
    uint64_t key;
    uint32_t successor; /* the index plus one, so that a zeroed slot is free */
};

static uint64_t mix(uint64_t value)
{
    __uint128_t product = (__uint128_t)value * 0x9E3779B97F4A7C15U;
    return (uint64_t)(product >> 64) ^ (uint64_t)product;
}

uint64_t hash_bytes(const void *bytes, size_t length)
{
    const char *next = bytes;
    uint64_t hash = mix(length + 1);
    uint64_t word;
    for (; length >= sizeof word; next += sizeof word, length -= sizeof word) {
        memcpy(&word, next, sizeof word);
        hash = mix(hash ^ word);
    }
    word = 0;
    memcpy(&word, next, length);
    return mix(hash ^ word);
}

static struct index_slot *slot_for(const struct index_map *map, uint64_t key)
{
    for (size_t at = mix(key);; at++) {
        struct index_slot *slot = &map->slots[at & (map->capacity - 1)];
        if (!slot->successor || slot->key == key)
            return slot;
    }
}

static void grow(struct index_map *map)
{
    struct index_map grown = {.count = map->count};
    grown.capacity = map->capacity ? 2 * map->capacity : 16;
    grown.slots = allocate(grown.capacity, sizeof *grown.slots);
    for (size_t i = 0; i < map->capacity; i++)
        if (map->slots[i].successor)
            *slot_for(&grown, map->slots[i].key) = map->slots[i];
    free(map->slots);
    *map = grown;
}

uint32_t index_map_find(const struct index_map *map, uint64_t key)
{
    return map->count ? slot_for(map, key)->successor - 1 : NO_INDEX;
}

uint32_t index_map_intern(struct index_map *map, uint64_t key, uint32_t fresh)
{
    if (2 * map->count >= map->capacity)
        grow(map);
    struct index_slot *slot = slot_for(map, key);
    if (!slot->successor) {
        *slot = (struct index_slot){key, fresh + 1};
        map->count++;
    }
    return slot->successor - 1;
}

void index_map_free(struct index_map *map)
{
    free(map->slots);
    *map = (struct index_map){0};
}

/* Strings with one hash take consecutive keys. Leaves *key at the string's, or at a free one. */
static uint32_t search(const struct string_table *table, const char *text, size_t length,
                       uint64_t *key)
{
    for (*key = hash_bytes(text, length);; ++*key) {
        uint32_t index = index_map_find(&table->by_hash, *key);
        if (index == NO_INDEX)
            return index;
        const char *known = table->strings.items[index];
        if (strnlen(known, length + 1) == length && memcmp(known, text, length) == 0)
            return index;
    }
}

uint32_t string_table_find(const struct string_table *table, const char *text, size_t length)
{
    uint64_t key;
    return search(table, text, length, &key);
}

uint32_t string_table_intern(struct string_table *table, const char *text, size_t length)
{
    uint64_t key;
    uint32_t index = search(table, text, length, &key);
    if (index != NO_INDEX)
        return index;
    vector_push(&table->strings, string_slice(text, length));
    return index_map_intern(&table->by_hash, key, table->strings.count - 1);
}

void string_table_free(struct string_table *table)
{
    string_vector_free(&table->strings);
    index_map_free(&table->by_hash);
}
