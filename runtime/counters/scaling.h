/* With more events than the processor has counters, the kernel lets groups of them take turns. */
#pragma once

#include <stdint.h>

/* Nanoseconds since the group was opened. */
struct group_times {
    uint64_t enabled, running;
};

/* The events between two readings. Where the group had no turn between them, its rate so far
 * stands in. */
static inline double scaled_events(uint64_t before, uint64_t after, struct group_times then,
                                   struct group_times now)
{
    double enabled = (double)(now.enabled - then.enabled);
    double running = (double)(now.running - then.running);
    if (running == enabled)
        return (double)(after - before);
    if (running > 0)
        return (double)(after - before) * enabled / running;
    return now.running ? (double)after * enabled / (double)now.running : 0;
}
