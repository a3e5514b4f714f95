/* A map from MPI's handles to fixed-size values, for any number of threads. Values are copied in
 * and out, since another thread may replace them at once. Without memory it forgets. */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct table {
    size_t value_size, count, capacity;
    char *slots;
    pthread_mutex_t lock;
};
#define TABLE_OF(type)                                                \
    {                                                                 \
        .value_size = sizeof(type), .lock = PTHREAD_MUTEX_INITIALIZER \
    }

/* Clear it when only one thread at a time can be in MPI; then no table is locked. */
extern bool tables_are_shared;

void table_put(struct table *table, uint64_t key, const void *value);
bool table_get(struct table *table, uint64_t key, void *value);
/* With `first_word`, only if the value still begins with it. */
void table_remove(struct table *table, uint64_t key, const uint64_t *first_word);
/* For a table that no thread will use again. */
void table_free(struct table *table);
