/* The probes' clock: the invariant TSC or the Arm virtual counter, else CLOCK_MONOTONIC. Its rate
 * is never calibrated; it follows from two clock pairs in the record. */
#pragma once

#include "record/record.h"

#include <stdbool.h>
#include <time.h>

/* If not, every call takes the general path, which is the only one that asks. */
extern bool clock_is_counter;

static inline uint64_t cycle_counter(void)
{
#ifdef __x86_64__
    return __builtin_ia32_rdtsc();
#else
    uint64_t count;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(count));
    return count;
#endif
}

static inline uint64_t clock_nanoseconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
}

static inline uint64_t clock_ticks(void)
{
    return clock_is_counter ? cycle_counter() : clock_nanoseconds(CLOCK_MONOTONIC);
}

void clock_choose(void);
struct clock_pair clock_pair_now(void);
/* Takes a new `last_clock`. */
void clock_mark(struct record_header *header);
/* The same, but only when that would improve the rate. */
void clock_mark_if_due(struct record_header *header, uint64_t ticks);
/* In integers, since a probe must leave the program's floating-point flags alone. */
uint64_t clock_ticks_in(const struct record_header *header, uint64_t nanoseconds);
