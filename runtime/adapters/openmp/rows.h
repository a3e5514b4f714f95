/* The rows that both OpenMP runtimes give. */
#pragma once

#include "runtime/adapters/interpose.h"
#include "runtime/adapters/sites.h"

#define OPENMP_GROUP "TAU_OPENMP"
#define WAIT_TIMER(what) PRECISE_TIMER("[OpenMP] " what, "TAUT_WAIT")

static inline struct site *parallel_site(const void *code)
{
    return site_of(&(struct region_spec){"[OpenMP] parallel ", OPENMP_GROUP, NULL, code,
                                         REGION_PRECISE | REGION_AT_LINE});
}

static inline struct site *task_site(const void *code)
{
    return site_of(&(struct region_spec){"[OpenMP] task ", OPENMP_GROUP, NULL, code,
                                         REGION_PRECISE | REGION_AT_LINE});
}
