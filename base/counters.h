/* What can be counted, by name: the table behind TAU_METRICS, TAU_EBS_SOURCE and
 * `taut info counters`. Nothing here uses the heap, except through PAPI. */
#pragma once

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { COUNTER_NAME_SIZE = 128, COUNTER_TERMS = 8 };

enum counter_kind {
    COUNTER_WALL_TIME,
    COUNTER_CPU_TIME,
    COUNTER_KERNEL_TIME,
    COUNTER_PERF,
    /* From getrusage, where perf is forbidden or may not look into the kernel. */
    COUNTER_FAULTS,
    COUNTER_MINOR_FAULTS,
    COUNTER_MAJOR_FAULTS,
    COUNTER_SWITCHES,
};

struct perf_term {
    uint32_t type;
    uint64_t config, config1, config2;
    double factor;
};

/* A perf counter is a sum of events, each times a factor. Most have one. */
struct counter {
    char name[COUNTER_NAME_SIZE];
    enum counter_kind kind;
    unsigned term_count;
    struct perf_term terms[COUNTER_TERMS];
};

/* Fills `counter` and tries it. Returns NULL, or why it cannot be used here. Case does not count,
 * and `counter->name` has the usual spelling. */
const char *counter_find(const char *name, struct counter *counter);

static inline bool term_is_software(const struct perf_term *term, uint64_t config)
{
    return term->type == PERF_TYPE_SOFTWARE && term->config == config;
}

/* Whether sampling it would be sampling time. */
bool counter_is_clock(const struct counter *counter);

/* Whether the table has it, so that PAPI need not be asked. */
bool counter_is_built_in(const char *name);

/* The names in the table, then PAPI's presets for this processor. */
typedef void counter_visitor(const char *name, const char *help, void *context);
void counters_each(counter_visitor *visit, void *context);

/* Opens an event for the calling thread's own code. Returns a descriptor, or -1 with errno. */
int perf_open(const struct perf_term *term, struct perf_event_attr attributes, int group);
const char *perf_refusal(int error);

/* lib/taut/libtaut-papi.so exports this. PAPI only says which perf events a name stands for. */
struct papi_bridge {
    bool (*encode)(const char *name, struct counter *counter);
    void (*each_preset)(counter_visitor *visit, void *context);
};
