#include "analysis/trace/pending.h"

#include "base/memory.h"

#include <search.h>

/* The tree holds the oldest entry of each key. */
struct pending_entry {
    struct pending_key key;
    void *thing;
    struct pending_entry *next, *last;
};

static int compare_keys(const void *a, const void *b)
{
    const struct pending_key *left = a, *right = b;
    if (left->high != right->high)
        return left->high > right->high ? 1 : -1;
    return (left->low > right->low) - (left->low < right->low);
}

void pending_add(struct pending *pending, struct pending_key key, void *thing)
{
    struct pending_entry *entry = allocate(1, sizeof *entry);
    *entry = (struct pending_entry){key, thing, NULL, entry};
    struct pending_entry **oldest = tsearch(entry, &pending->tree, compare_keys);
    if (!oldest)
        out_of_memory();
    if (*oldest != entry)
        (*oldest)->last = (*oldest)->last->next = entry;
}

void *pending_find(const struct pending *pending, struct pending_key key)
{
    struct pending_entry **oldest = tfind(&key, &pending->tree, compare_keys);
    return oldest ? (*oldest)->thing : NULL;
}

void *pending_take(struct pending *pending, struct pending_key key)
{
    struct pending_entry **slot = tfind(&key, &pending->tree, compare_keys);
    if (!slot)
        return NULL;
    struct pending_entry *oldest = *slot;
    void *thing = oldest->thing;
    if (oldest->next) {
        oldest->next->last = oldest->last;
        *slot = oldest->next;
    } else {
        tdelete(&key, &pending->tree, compare_keys);
    }
    free(oldest);
    return thing;
}

void *pending_take_any(struct pending *pending)
{
    return pending->tree ? pending_take(pending, (*(struct pending_entry **)pending->tree)->key)
                         : NULL;
}
