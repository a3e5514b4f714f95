#include "runtime/core/clock.h"

#include "runtime/core/runtime.h"

#ifdef __x86_64__
#include <cpuid.h>
#endif

bool clock_is_counter;

void clock_choose(void)
{
#ifdef __x86_64__
    enum { POWER_LEAF = 0x80000007, INVARIANT_TSC = 1 << 8 };
    unsigned eax, ebx, ecx, edx;
    __cpuid(POWER_LEAF, eax, ebx, ecx, edx);
    clock_is_counter = edx & INVARIANT_TSC;
#else
    clock_is_counter = true;
#endif
}

/* The tightest of a few tries, so that an interruption cannot spoil the rate. */
struct clock_pair clock_pair_now(void)
{
    struct clock_pair best = {0};
    uint64_t narrowest = UINT64_MAX;
    for (int attempt = 0; attempt < 3; attempt++) {
        uint64_t before = clock_ticks();
        uint64_t nanoseconds = clock_nanoseconds(CLOCK_MONOTONIC);
        uint64_t width = clock_ticks() - before;
        if (width <= narrowest) {
            narrowest = width;
            best = (struct clock_pair){before + width / 2, nanoseconds};
        }
    }
    return best;
}

void clock_mark(struct record_header *header)
{
    /* One store, so that neither another thread nor SIGKILL finds half a pair. */
    typedef uint64_t both __attribute__((vector_size(16), aligned(8), may_alias));
    struct clock_pair now = clock_pair_now();
    *(volatile both *)&header->last_clock = (both){now.ticks, now.nanoseconds};
}

void clock_mark_if_due(struct record_header *header, uint64_t ticks)
{
    uint64_t span = header->last_clock.ticks - header->first_clock.ticks;
    if (ticks > header->last_clock.ticks + span / 4)
        clock_mark(header);
}

uint64_t clock_ticks_in(const struct record_header *header, uint64_t nanoseconds)
{
    struct clock_pair first = header->first_clock;
    struct clock_pair last = header->last_clock;
    return (unsigned __int128)nanoseconds * (last.ticks - first.ticks) /
           (last.nanoseconds - first.nanoseconds ?: 1);
}

uint64_t taut_clock(void)
{
    taut_measuring();
    return clock_ticks();
}
