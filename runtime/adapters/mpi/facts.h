/* The two things that a collective's size depends on, kept so that MPI is seldom asked. A handle
 * is C's or Fortran's, widened. These change neither errno nor what other adapters count. */
#pragma once

#include "runtime/core/lookup.h"
#include "runtime/core/runtime.h"

/* An entry is one word, for threads to share: the handle, then the value, or 0 if it is not kept.
 */
enum { FACT_BITS = 16, LARGEST_FACT = (1 << FACT_BITS) - 1, FACTS_KEPT_BITS = 8 };
extern __attribute__((visibility("hidden"))) uint64_t type_sizes[1 << FACTS_KEPT_BITS],
    peer_counts[1 << FACTS_KEPT_BITS];

static inline uint64_t *fact_entry(uint64_t *facts, uint64_t handle)
{
    return &facts[handle * HASH_FACTOR >> (64 - FACTS_KEPT_BITS)];
}

static inline uint64_t fact_or(uint64_t *facts, uint64_t handle, bool fortran,
                               uint64_t (*ask)(uint64_t handle, bool fortran))
{
    uint64_t fact = __atomic_load_n(fact_entry(facts, handle), __ATOMIC_RELAXED) ^ handle
                                                                                       << FACT_BITS;
    return likely(fact - 1 < LARGEST_FACT) ? fact : ask(handle, fortran);
}

uint64_t ask_type_size(uint64_t type, bool fortran);
uint64_t ask_peer_count(uint64_t communicator, bool fortran);

static inline uint64_t type_size(uint64_t type, bool fortran)
{
    return fact_or(type_sizes, type, fortran, ask_type_size);
}

/* The size of the communicator, or of the other group of an intercommunicator. */
static inline uint64_t peer_count(uint64_t communicator, bool fortran)
{
    return fact_or(peer_counts, communicator, fortran, ask_peer_count);
}
