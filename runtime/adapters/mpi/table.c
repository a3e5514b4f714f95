#include "runtime/adapters/mpi/table.h"

#include "base/message.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

struct table_entry {
    uint64_t key;
    char value[];
};

static int compare_keys(const void *a, const void *b)
{
    uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;
    return (left > right) - (left < right);
}

static struct table_entry *find(const struct table *table, uint64_t key)
{
    struct table_entry **found = tfind(&key, &table->root, compare_keys);
    return found ? *found : NULL;
}

static struct table_entry *add(struct table *table, uint64_t key)
{
    struct table_entry *entry = malloc(sizeof *entry + table->value_size);
    if (entry) {
        entry->key = key;
        if (tsearch(entry, &table->root, compare_keys))
            return entry;
    }
    free(entry);
    warn_once("out of memory: some MPI messages are not counted");
    return NULL;
}

void table_put(struct table *table, uint64_t key, const void *value)
{
    pthread_mutex_lock(&table->lock);
    struct table_entry *entry = find(table, key);
    if (entry || (entry = add(table, key)))
        memcpy(entry->value, value, table->value_size);
    pthread_mutex_unlock(&table->lock);
}

bool table_get(struct table *table, uint64_t key, void *value)
{
    pthread_mutex_lock(&table->lock);
    const struct table_entry *entry = find(table, key);
    if (entry)
        memcpy(value, entry->value, table->value_size);
    pthread_mutex_unlock(&table->lock);
    return entry != NULL;
}

void table_remove(struct table *table, uint64_t key, const void *expected)
{
    pthread_mutex_lock(&table->lock);
    struct table_entry *entry = find(table, key);
    if (entry && (!expected || memcmp(entry->value, expected, table->value_size) == 0)) {
        tdelete(entry, &table->root, compare_keys);
        free(entry);
    }
    pthread_mutex_unlock(&table->lock);
}

void table_clear(struct table *table)
{
    tdestroy(table->root, free);
    table->root = NULL;
}
