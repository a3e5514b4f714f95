/* Growable arrays. A zeroed vector is empty; pushing may move the items. */
#pragma once

#include "base/memory.h"

#define VECTOR(type)     \
    struct {             \
        type *items;     \
        size_t count;    \
        size_t capacity; \
    }

typedef VECTOR(char *) string_vector;

void *vector_grown(void *items, size_t *capacity, size_t wanted, size_t size) NEVER_NULL;

#define vector_reserve(v, wanted)                         \
    ((v)->items = (v)->items && (wanted) <= (v)->capacity \
                      ? (v)->items                        \
                      : vector_grown((v)->items, &(v)->capacity, wanted, sizeof *(v)->items))

/* Appends a value, and evaluates to its address. */
#define vector_push(v, ...)                            \
    ({                                                 \
        __typeof__(*(v)->items) pushed_ = __VA_ARGS__; \
        vector_reserve(v, (v)->count + 1);             \
        (v)->items[(v)->count] = pushed_;              \
        &(v)->items[(v)->count++];                     \
    })

/* `item` points to each element in turn. */
// NOLINTBEGIN(bugprone-macro-parentheses): `item` is being declared
#define vector_each(item, v) \
    for (__typeof__(*(v)->items) *item = (v)->items; item && item < (v)->items + (v)->count; item++)
// NOLINTEND(bugprone-macro-parentheses)

#define vector_sort(v, compare) \
    ((v)->count ? qsort((v)->items, (v)->count, sizeof *(v)->items, compare) : (void)0)

#define vector_free(v) (free((v)->items), (v)->items = NULL, (v)->count = (v)->capacity = 0)

/* Frees the strings too. */
void string_vector_free(string_vector *strings);
