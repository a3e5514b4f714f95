/* Hash tables that give things dense numbers. A zeroed table is empty. */
#pragma once

#include "base/vector.h"

#include <stdint.h>

#define NO_INDEX UINT32_MAX

uint64_t hash_bytes(const void *bytes, size_t length);

/* From 64-bit keys to indices. */
struct index_map {
    struct index_slot *slots;
    size_t count, capacity;
};

static inline uint64_t key_pair(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

uint32_t index_map_find(const struct index_map *map, uint64_t key); /* or NO_INDEX */
/* Returns the key's index, which becomes `fresh` if it had none. */
uint32_t index_map_intern(struct index_map *map, uint64_t key, uint32_t fresh);
void index_map_free(struct index_map *map);

/* Distinct strings, numbered from 0 in order of arrival. The table owns its copies. */
struct string_table {
    string_vector strings;
    struct index_map by_hash;
};

uint32_t string_table_find(const struct string_table *table, const char *text, size_t length);
uint32_t string_table_intern(struct string_table *table, const char *text, size_t length);
void string_table_free(struct string_table *table);
