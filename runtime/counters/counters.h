/* The counters of this run, which TAU_METRICS and TAUT_COLLECT choose. */
#pragma once

#include "base/counters.h"
#include "record/counters.h"

struct counter_list {
    struct counter items[MOST_COUNTERS];
    unsigned count;
    char missing[1024]; /* the names of those that cannot be had, with ", " between */
};

/* The first call, which must be own work, reads the settings and warns of what is missing. */
const struct counter_list *counters_chosen(void);

bool sampling_wanted(void);
/* Whether a value of TAU_EBS_SOURCE is anything but the two names for CPU time. */
bool sampling_names_counter(const char *source);

/* Charges what the calling thread has counted since its last call or return, so that a killed run
 * loses little. For signal handlers too. */
void counters_catch_up(void);
