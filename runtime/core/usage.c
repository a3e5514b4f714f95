#include "runtime/core/usage.h"

#include "runtime/core/proc.h"
#include "runtime/core/runtime.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

static void note_number(const char *key, long long number)
{
    char text[24];
    snprintf(text, sizeof text, "%lld", number);
    taut_metadata(key, text);
}

static void note_name(struct record_thread *thread)
{
    char path[64], name[32];
    snprintf(path, sizeof path, "/proc/self/task/%d/comm", thread->tid);
    size_t length = proc_read(path, name, sizeof name);
    if (length) {
        name[length - 1] = '\0';
        taut_metadata_of(thread, KEY_THREAD_NAME, name);
    }
}

static void note_name_if_alive(struct record_thread *thread)
{
    if (!(thread->flags & (THREAD_ENDED | THREAD_VIRTUAL)))
        note_name(thread);
}

/* 0 if /proc/self/status has no such line. */
static long long kilobytes(const char *status, const char *key)
{
    const char *line = strstr(status, key);
    return line ? strtoll(line + strlen(key), NULL, 10) : 0;
}

static long long microseconds(struct timeval time)
{
    return time.tv_sec * 1000000LL + time.tv_usec;
}

/* Probes count nothing any more, so this makes the event's block itself. */
static void note_event(const char *name, double value)
{
    struct event_block *values = taut_block_allocate(sizeof *values);
    if (!values)
        return;
    *values = (struct event_block){values->block, taut_event(name), .count = 1, value, value,
                                   value,         value * value};
    block_publish(&values->block, BLOCK_EVENT);
}

static void note_usage(void)
{
    static char status[8192];
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    proc_read("/proc/self/status", status, sizeof status);
    /* getrusage would give the peak of the launcher, from before the exec, if that was higher. */
    long long peak = kilobytes(status, "\nVmHWM:");
    note_number("Peak Resident Size (KB)", peak ? peak : usage.ru_maxrss);
    note_number("Minor Page Faults", usage.ru_minflt);
    note_number("Major Page Faults", usage.ru_majflt);
    note_number("User Time (usec)", microseconds(usage.ru_utime));
    note_number("System Time (usec)", microseconds(usage.ru_stime));
    if (taut_setting_flag(SETTING_TAU_TRACK_MEMORY_FOOTPRINT)) {
        note_event("Memory Footprint (VmRSS) (KB)", kilobytes(status, "\nVmRSS:"));
        note_event("Peak Memory Usage Resident Set Size (VmHWM) (KB)", peak);
    }
    taut_each_thread(note_name_if_alive);
}

static const struct service usage_service = {.thread_end = note_name, .finish = note_usage};
SERVICE(usage_service)
