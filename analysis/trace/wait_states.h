/* Adds up the waits of a trace by kind, call path, rank and cause. */
#pragma once

#include "analysis/trace/critical_path.h"

struct wait_row {
    enum wait_kind kind;
    uint32_t process, path;
    uint32_t cause_process, cause_path; /* the call that came late */
    int64_t time;
    uint64_t calls;
    /* Where the cause spent most of that time, and what share of it; NO_PATH if the waits were too
     * short to tell. */
    uint32_t busy_path;
    double busy_share;
    uint32_t votes, busy_votes;
};

struct wait_states {
    struct matcher matcher; /* its counts, and the paths in its stacks */
    struct critical_path critical;
    VECTOR(struct wait_row) rows;
    int64_t rank_time; /* the sum of the lengths of the ranks' runs */
};

/* Prints its own errors. Free the result either way. */
bool wait_states_find(struct wait_states *states, struct trace *trace);
void wait_states_free(struct wait_states *states);
