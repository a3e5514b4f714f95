/* Virtual threads, for work that no thread of the process does and that is reported afterwards,
 * such as a GPU stream's. For adapters only. Call these as own work, one caller at a time. */
#pragma once

#include "runtime/core/runtime.h"

struct device {
    struct record_thread *thread;
    struct lookup *mirrors; /* its own node for each that launched something */
};

/* `device` starts zeroed. False if the record has no room. */
EXPORT bool taut_device_create(struct device *device, const char *name);

/* Counts one call of `region`, under a copy of the call path that ends in `launcher`: a thread's
 * `current` when it asked for the work, or 0. The copy has no calls and no time of its own. */
EXPORT void taut_device_add(struct device *device, uint64_t launcher, uint32_t region,
                            uint64_t ticks);
EXPORT void taut_device_event(struct device *device, uint32_t event, double value);

/* What taut_clock() was at a past instant on CLOCK_MONOTONIC. */
EXPORT uint64_t taut_clock_at(uint64_t nanoseconds);
