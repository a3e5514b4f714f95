#include "runtime/core/names.h"

#include "base/map.h"
#include "base/text.h"

/* Texts whose hashes collide take consecutive keys. */
void *names_find(struct lookup *const *table, struct name_query *query)
{
    query->key = (hash_bytes(query->text, strlen(query->text)) + query->variant * HASH_FACTOR) | 1;
    for (char *block; (block = (char *)lookup_get(table, query->key)); query->key += 2)
        if (equal(block + query->text_offset, query->text))
            return block;
    return NULL;
}
