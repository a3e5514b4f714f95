/* Finds record blocks by their text. Reading takes no lock; adding needs the store's. */
#pragma once

#include "runtime/core/lookup.h"

struct name_query {
    const char *text;
    uint64_t variant;   /* whatever else tells equal texts apart */
    size_t text_offset; /* of the text within a block */
    uint64_t key;       /* after a search: the block's key, or the one to add it under */
};

void *names_find(struct lookup *const *table, struct name_query *query);
