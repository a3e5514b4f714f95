/* A histogram of nanoseconds with 128 buckets for each power of two, so that percentiles are
 * within 0.4% and memory does not depend on the count. Zeroed is empty. */
#pragma once

#include <stdint.h>

enum { DURATION_BITS = 7, DURATION_BUCKETS = 1 << DURATION_BITS, DURATION_OCTAVES = 57 };

struct durations {
    uint64_t count, min, max;
    double sum;
    uint64_t *octaves[DURATION_OCTAVES]; /* each allocated on first use */
};

/* A duration must be below 2^63. */
void durations_add(struct durations *durations, uint64_t duration);
/* The least duration that is not exceeded by that share of them, which is above 0 and at most 1. */
uint64_t durations_percentile(const struct durations *durations, double share);
void durations_free(struct durations *durations);
