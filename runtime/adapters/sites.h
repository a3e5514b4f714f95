/* Regions that are named after a place in the program, found by its address without a lock. */
#pragma once

#define SITE_LIMIT 16384

#ifndef __ASSEMBLER__
#include "runtime/core/runtime.h"

struct site {
    const void *code;
    uint32_t region;
    const void *detail; /* the adapter's own */
};

extern struct site sites[SITE_LIMIT];

/* The site of `kind->code`, whose region is made from `kind` when it is new. NULL, with a warning,
 * when there are too many. */
struct site *site_of(const struct region_spec *kind);
#endif
