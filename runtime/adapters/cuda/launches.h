/* Who asked for each piece of the GPU's work, by CUPTI's correlation id. Any thread may call. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* A launcher is the address of a call-tree node, or one of these. */
enum { LAUNCHER_UNKNOWN = 0, LAUNCHER_UNMEASURED = 2 };

struct launch {
    uint64_t launcher;
    uint32_t arrow; /* in the trace; of all that a graph's launch starts, only the first has it */
};

/* Also starts the arrow. */
void launches_add(uint32_t correlation, uint64_t launcher);
struct launch launches_find(uint32_t correlation);

/* Keeps memory bounded. If launches must be forgotten, `collect` is called first. */
void launches_forget_old(void (*collect)(void));
