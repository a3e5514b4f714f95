#include "base/vector.h"

void *vector_grown(void *items, size_t *capacity, size_t wanted, size_t size)
{
    size_t doubled = *capacity ? 2 * *capacity : 4;
    size_t grown = wanted > doubled ? wanted : doubled;
    items = reallocate(items, grown, size);
    *capacity = grown;
    return items;
}

void string_vector_free(string_vector *strings)
{
    vector_each (string, strings)
        free(*string);
    vector_free(strings);
}
