/* The id of a launch: one tau_exec, with all that it starts. It tells when the launch began, and
 * is the run id of the serial programs in it. */
#pragma once

#include <stdint.h>

enum { LAUNCH_PID_BITS = 11 };

/* In the id of any other serial run. Read as a launch, that one has not begun yet. */
#define NOT_A_LAUNCH (UINT64_C(1) << 63)

static inline uint64_t launch_id(uint64_t start_micros, int pid)
{
    return start_micros << LAUNCH_PID_BITS | pid % (1 << LAUNCH_PID_BITS);
}

static inline uint64_t launch_start_micros(uint64_t id)
{
    return id >> LAUNCH_PID_BITS;
}
