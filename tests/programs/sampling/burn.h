/* Work that lasts a given CPU time, so that shares are known on any machine under any load. */
#pragma once

#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <sys/resource.h>

/* Good to a tick. Reading the exact clock lets the scheduler in, and on a busy machine the thread
 * then runs between the ticks that CPU timers depend on. */
static inline double cpu_milliseconds(void)
{
    struct rusage used;
    getrusage(RUSAGE_THREAD, &used);
    return (double)(used.ru_utime.tv_sec + used.ru_stime.tv_sec) * 1e3 +
           (double)(used.ru_utime.tv_usec + used.ru_stime.tv_usec) / 1e3;
}

/* A macro, so that all of it is on the line that uses it. */
#define BURN(milliseconds)                                                            \
    for (double end = cpu_milliseconds() + (milliseconds); cpu_milliseconds() < end;) \
        for (int step = 0; step < 200000; step++)                                     \
    __asm__ volatile("")

#define APART __attribute__((noinline))
