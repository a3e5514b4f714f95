/* A map from MPI's handles to fixed-size values, for any number of threads. Values are copied in
 * and out, since another thread may replace them at once. Without memory it forgets. */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct table {
    size_t value_size;
    void *root;
    pthread_mutex_t lock;
};
#define TABLE_OF(type)                                \
    {                                                 \
        sizeof(type), NULL, PTHREAD_MUTEX_INITIALIZER \
    }

void table_put(struct table *table, uint64_t key, const void *value);
bool table_get(struct table *table, uint64_t key, void *value);
/* With `expected`, only if the value still equals it. */
void table_remove(struct table *table, uint64_t key, const void *expected);
/* Empties a table that no other thread uses. */
void table_clear(struct table *table);
