/* The program's StarPU. The adapter is not linked with it, and it may have been loaded RTLD_LOCAL,
 * so its functions are looked up when it starts: all at once, because its workers must not wait
 * for the loader's lock. */
#pragma once

#include "runtime/adapters/interpose.h"

#include <starpu.h>

/* Declares `real_starpu_NAME`, a pointer to StarPU's own starpu_NAME, for this file. */
#define IMPORT(name)                                                            \
    static __typeof__(name) *real_##name;                                       \
    static const struct import import_##name                                    \
        __attribute__((section("starpu_imports"), aligned(16), used)) = {#name, \
                                                                         (void **)&real_##name}

struct import {
    const char *name;
    void **pointer;
};

/* Fills in the imports. False, with one warning, if this StarPU is not the release whose headers
 * the adapter was built with: then its structures are unknown, and calls are only passed on. */
bool library_bind(void);
/* What library_bind returned; false before it. */
extern bool library_known;
