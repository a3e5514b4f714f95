/* The id of a launch: one tau_exec, with all that it starts. It tells when the launch began, and
 * is the run id of the serial programs before its first job. */
#pragma once

#include <stdint.h>

enum { LAUNCH_PID_BITS = 11 };

/* What follows the id in TAUT_LAUNCH: tau_exec began the launch, or was called within it. */
enum { LAUNCH_BEGUN = '.', LAUNCH_NESTED = '+' };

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

/* Rank 0 of each job in a launch notes it in the output directory when it starts. Nothing
 * else would tell the programs after it of a job that died, or that writes no profile. */
struct last_job {
    uint64_t launch, run, start_micros;
};

/* All zero if there is none. */
struct last_job last_job_read(const char *directory);
void last_job_write(const char *directory, struct last_job job);
