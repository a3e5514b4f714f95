/* System calls are made directly: the usual functions are cancellation points, and the I/O adapter
 * would time them. */
#include "runtime/counters/meter.h"

#include "base/message.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
    /* A larger group may never get its turn, as on a core whose watchdog holds a counter. */
    HARDWARE_GROUP_EVENTS = 4,
    /* Descriptors go up here, so that the program's own get the numbers that they would have. */
    HIGH_DESCRIPTOR = 512,
};

static int open_high(const struct perf_term *term, int leader)
{
    /* An event that joins a running group may not count until the thread's next switch. */
    struct perf_event_attr attributes = {.disabled = leader < 0,
                                         .read_format = PERF_FORMAT_GROUP |
                                                        PERF_FORMAT_TOTAL_TIME_ENABLED |
                                                        PERF_FORMAT_TOTAL_TIME_RUNNING};
    int low = perf_open(term, attributes, leader);
    if (low < 0)
        return low;
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    long floor = limit.rlim_cur / 2 < HIGH_DESCRIPTOR ? (long)limit.rlim_cur / 2 : HIGH_DESCRIPTOR;
    int high = syscall(SYS_fcntl, low, F_DUPFD_CLOEXEC, floor);
    int error = errno;
    syscall(SYS_close, low);
    errno = error;
    return high;
}

static bool join(struct event_group *group, unsigned counter, const struct perf_term *term)
{
    int descriptor = open_high(term, group->count ? group->members[0].descriptor : -1);
    if (descriptor < 0)
        return false;
    struct group_member *member = &group->members[group->count++];
    *member = (struct group_member){descriptor, counter, term, 0, 0};
    syscall(SYS_ioctl, descriptor, PERF_EVENT_IOC_ID, &member->id);
    return true;
}

static bool add_event(struct meter *meter, unsigned counter, const struct perf_term *term)
{
    bool software = term->type == PERF_TYPE_SOFTWARE;
    unsigned room = software ? GROUP_EVENTS : HARDWARE_GROUP_EVENTS;
    struct event_group *group = meter->groups;
    for (; group < meter->groups + meter->group_count; group++)
        if (group->software == software && group->count < room && join(group, counter, term))
            return true;
    if (meter->group_count == MOST_COUNTERS)
        return false;
    *group = (struct event_group){.software = software};
    bool opened = join(group, counter, term);
    meter->group_count += opened;
    return opened;
}

static void open_events(struct meter *meter)
{
    const struct counter_list *list = counters_chosen();
    for (unsigned i = 0; i < list->count; i++)
        for (unsigned term = 0; term < list->items[i].term_count; term++)
            if (!add_event(meter, i, &list->items[i].terms[term]))
                warn_once("cannot count %s on every thread: %s", list->items[i].name,
                          perf_refusal(errno));
    for (unsigned i = 0; i < meter->group_count; i++)
        syscall(SYS_ioctl, meter->groups[i].members[0].descriptor, PERF_EVENT_IOC_ENABLE, 0);
}

void meter_open(struct meter *meter)
{
    double ignored[MOST_COUNTERS] = {0};
    meter->tid = syscall(SYS_gettid);
    open_events(meter);
    meter_read(meter, true, ignored);
}

/* The program may have closed the descriptor, and opened a file of its own under that number. */
static bool is_still_ours(const struct group_member *member)
{
    uint64_t id;
    return syscall(SYS_ioctl, member->descriptor, PERF_EVENT_IOC_ID, &id) == 0 && id == member->id;
}

void meter_close(struct meter *meter)
{
    for (; meter->group_count; meter->group_count--) {
        const struct event_group *group = &meter->groups[meter->group_count - 1];
        for (unsigned i = 0; i < group->count; i++)
            if (is_still_ours(&group->members[i]))
                syscall(SYS_close, group->members[i].descriptor);
    }
}

static bool read_group(struct meter *meter, struct event_group *group, double values[])
{
    struct {
        uint64_t count;
        struct group_times times;
        uint64_t totals[GROUP_EVENTS];
    } reading;
    if (!is_still_ours(&group->members[0]) ||
        syscall(SYS_read, group->members[0].descriptor, &reading, sizeof reading) <= 0 ||
        reading.count != group->count)
        return false;
    for (unsigned i = 0; i < group->count; i++) {
        struct group_member *member = &group->members[i];
        values[member->counter] +=
            member->term->factor *
            scaled_events(member->total, reading.totals[i], group->times, reading.times);
        member->total = reading.totals[i];
    }
    meter->multiplexed |= reading.times.running != reading.times.enabled;
    group->times = reading.times;
    return true;
}

/* The kernel's three clocks of a thread, which any thread of the process may read. */
enum thread_clock { TICKS_IN_ALL, TICKS_IN_USER_MODE, EXACT_CPU_TIME };

static bool read_clock(int tid, enum thread_clock which, double *microseconds)
{
    struct timespec time;
    bool alive = clock_gettime((clockid_t)(~(unsigned)tid << 3 | 4 | which), &time) == 0;
    *microseconds = alive ? (double)time.tv_sec * 1e6 + (double)time.tv_nsec / 1e3 : 0;
    return alive;
}

bool kernel_microseconds(int tid, double *total)
{
    /* In this order, a tick between the two can only make the total too small for now. */
    double user;
    if (!read_clock(tid, TICKS_IN_ALL, total) || !read_clock(tid, TICKS_IN_USER_MODE, &user))
        return false;
    *total -= user;
    return true;
}

static bool read_total(const struct meter *meter, enum counter_kind kind, bool own, double *total)
{
    if (kind == COUNTER_CPU_TIME)
        return read_clock(meter->tid, EXACT_CPU_TIME, total);
    if (kind == COUNTER_KERNEL_TIME)
        return kernel_microseconds(meter->tid, total);
    struct rusage usage;
    if (kind == COUNTER_PERF || !own || getrusage(RUSAGE_THREAD, &usage) != 0)
        return false;
    *total = (double)(kind == COUNTER_SWITCHES       ? usage.ru_nvcsw + usage.ru_nivcsw
                      : kind == COUNTER_MINOR_FAULTS ? usage.ru_minflt
                      : kind == COUNTER_MAJOR_FAULTS ? usage.ru_majflt
                                                     : usage.ru_minflt + usage.ru_majflt);
    return true;
}

void meter_read(struct meter *meter, bool own, double values[MOST_COUNTERS])
{
    bool intact = true;
    for (unsigned i = 0; i < meter->group_count; i++)
        intact &= read_group(meter, &meter->groups[i], values);
    if (!intact && own) {
        warn_once("the program closed the counters' descriptors; they start again, and what they "
                  "had counted since the last call is lost");
        meter_close(meter);
        open_events(meter);
    }
    const struct counter_list *list = counters_chosen();
    for (unsigned i = 0; i < list->count; i++) {
        double total;
        if (read_total(meter, list->items[i].kind, own, &total) && total > meter->totals[i]) {
            values[i] += total - meter->totals[i];
            meter->totals[i] = total;
        }
    }
}
