/* Lanes for work that no thread of the process does, such as a GPU stream's, and that is reported
 * afterwards. Like runtime/core/runtime.h, this is for adapters only. Times are on taut_clock(). */
#pragma once

#include "runtime/core/runtime.h"

/* `thread` is the index of the virtual thread that has this work in the profile, and whose
 * "Thread Name" the lane takes. NULL while tracing is off, which the calls below ignore.
 * One caller at a time may use a lane; it lasts as long as the process. */
EXPORT struct lane *taut_trace_device(uint32_t thread);

/* Starts an arrow at this instant on the calling thread. `launch` is not 0, and is unique in the
 * process. */
EXPORT void taut_trace_launch(uint64_t launch);

/* Adds a call, with the head of the arrow from `launch` unless that is 0. Add them in order of
 * their starts; one that overlaps the one before it is shown from where that ends. */
EXPORT void taut_trace_interval(struct lane *lane, uint32_t region, uint64_t start, uint64_t end,
                                uint64_t launch);
