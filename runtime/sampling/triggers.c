/* A perf event is opened, mapped and closed: the mapping keeps it alive, out of the program's
 * reach. System calls are made directly, since close and fcntl are cancellation points. */
#include "runtime/sampling/sources.h"

#include "runtime/core/clock.h"
#include "runtime/core/lookup.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* An event stops by itself after this many signals, so they cannot pile up without bound on a
 * thread that blocks them by a raw system call. It is replaced when half are taken. */
enum { SIGNALS_PER_EVENT = 2048 };

static int open_sampling(const struct perf_term *term, uint64_t period)
{
    struct perf_event_attr attributes = {
        .disabled = true, .sample_period = period, .wakeup_events = 1};
#ifdef PERF_ATTR_SIZE_VER7
    /* Another thread's fork may inherit the descriptor in the moment that it is open. */
    attributes.remove_on_exec = true;
    int event = perf_open(term, attributes, -1);
    if (event >= 0 || errno != EINVAL)
        return event;
    attributes.remove_on_exec = false;
#endif
    return perf_open(term, attributes, -1);
}

static struct event_trigger *tagged(struct triggers *triggers, int tag)
{
    for (unsigned i = 0; i < triggers->sources->count; i++)
        if (triggers->events[i].mapping && triggers->events[i].tag == tag)
            return &triggers->events[i];
    return NULL;
}

/* Signals tell their events apart by the numbers that the descriptors had. */
static int with_unused_number(struct triggers *triggers, const struct event_trigger *own, int event)
{
    for (const struct event_trigger *other;
         event >= 0 && (other = tagged(triggers, event)) && other != own;) {
        int moved = syscall(SYS_fcntl, event, F_DUPFD_CLOEXEC, event + 1);
        syscall(SYS_close, event);
        event = moved;
    }
    return event;
}

static void release(struct event_trigger *trigger)
{
    if (trigger->mapping)
        munmap(trigger->mapping, getpagesize());
    trigger->mapping = NULL;
}

static bool arm_event(struct triggers *triggers, unsigned index, uint64_t period, int signals)
{
    const struct source *source = &triggers->sources->items[index];
    struct event_trigger *trigger = &triggers->events[index];
    int event = with_unused_number(triggers, trigger, open_sampling(&source->term, period));
    if (event < 0)
        return false;
    struct f_owner_ex owner = {F_OWNER_TID, syscall(SYS_gettid)};
    void *mapping = mmap(NULL, getpagesize(), PROT_READ, MAP_SHARED, event, 0);
    bool armed = mapping != MAP_FAILED && syscall(SYS_fcntl, event, F_SETOWN_EX, &owner) == 0 &&
                 syscall(SYS_fcntl, event, F_SETSIG, SAMPLE_SIGNAL) == 0 &&
                 syscall(SYS_fcntl, event, F_SETFL, O_ASYNC) == 0;
    if (mapping != MAP_FAILED) {
        release(trigger);
        *trigger = (struct event_trigger){mapping, event, 0};
    }
    if (source->cpu_time)
        triggers->due = clock_nanoseconds(CLOCK_THREAD_CPUTIME_ID) + period;
    armed = armed && syscall(SYS_ioctl, event, PERF_EVENT_IOC_REFRESH, signals) == 0;
    syscall(SYS_close, event);
    return armed;
}

static struct timespec timespec_of(uint64_t nanoseconds)
{
    return (struct timespec){nanoseconds / 1000000000, nanoseconds % 1000000000};
}

static bool arm_timer(struct triggers *triggers, uint64_t first, uint64_t period)
{
    struct sigevent how = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SAMPLE_SIGNAL};
    how._sigev_un._tid = syscall(SYS_gettid);
    struct itimerspec when = {timespec_of(period), timespec_of(first)};
    triggers->due = 0;
    triggers->has_timer =
        syscall(SYS_timer_create, CLOCK_THREAD_CPUTIME_ID, &how, &triggers->timer) == 0;
    return triggers->has_timer && syscall(SYS_timer_settime, triggers->timer, 0, &when, NULL) == 0;
}

/* A thread that lives for a tenth of the period should have one chance in ten of a sample. */
static uint64_t first_period(uint64_t period)
{
    return 1 + (clock_ticks() * HASH_FACTOR >> 8) % period;
}

bool triggers_start(struct triggers *triggers, const struct source_list *sources)
{
    triggers->sources = sources;
    bool started = true;
    for (unsigned i = 0; i < sources->count; i++) {
        const struct source *source = &sources->items[i];
        uint64_t first = first_period(source->period);
        if ((source->cpu_time && sources->by_timer) || !arm_event(triggers, i, first, 1))
            started &= source->cpu_time && arm_timer(triggers, first, source->period);
    }
    return started;
}

void triggers_wake_once(struct triggers *triggers, uint64_t nanoseconds)
{
    arm_timer(triggers, nanoseconds, 0);
}

void triggers_stop(struct triggers *triggers)
{
    for (unsigned i = 0; i < MOST_SOURCES; i++)
        release(&triggers->events[i]);
    if (triggers->has_timer)
        syscall(SYS_timer_delete, triggers->timer);
    *triggers = (struct triggers){0};
}

static void renew(struct triggers *triggers, unsigned index, bool exhausted)
{
    const struct source *source = &triggers->sources->items[index];
    if (arm_event(triggers, index, source->period, SIGNALS_PER_EVENT) || !exhausted)
        return;
    release(&triggers->events[index]);
    if (source->cpu_time)
        arm_timer(triggers, source->period, source->period);
}

static uint64_t missed_periods(struct triggers *triggers, uint64_t margin)
{
    if (!triggers->due)
        return 0;
    uint64_t period = triggers->sources->items[0].period;
    uint64_t now = clock_nanoseconds(CLOCK_THREAD_CPUTIME_ID);
    uint64_t missed = now + margin > triggers->due ? (now + margin - triggers->due) / period : 0;
    triggers->due = now + period;
    return missed;
}

struct firing triggers_accept(struct triggers *triggers, const siginfo_t *info)
{
    if (!triggers->sources)
        return (struct firing){0};
    const struct source *sources = triggers->sources->items;
    /* A timer fires on the kernel's tick, which may be longer than the period. */
    if (info->si_code == SI_TIMER && triggers->has_timer)
        return (struct firing){sources, 1 + info->si_overrun, 0};
    bool exhausted = info->si_code == POLL_HUP;
    struct event_trigger *trigger =
        exhausted || info->si_code == POLL_IN ? tagged(triggers, info->si_fd) : NULL;
    if (!trigger)
        return (struct firing){0};
    unsigned index = trigger - triggers->events;
    struct firing firing = {&sources[index], 1, 0};
    if (firing.source->cpu_time)
        firing.missed = missed_periods(triggers, firing.source->period / 2);
    if (exhausted || ++trigger->taken >= SIGNALS_PER_EVENT / 2)
        renew(triggers, index, exhausted);
    return firing;
}

uint64_t triggers_missed_at_end(struct triggers *triggers)
{
    return triggers->due ? missed_periods(triggers, triggers->sources->items[0].period) : 0;
}
