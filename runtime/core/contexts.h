/* Coroutines made with makecontext. Each machine stack has its own frames, and a coroutine's calls
 * hang under the call that first switched to it. A suspended one is charged no time. */
#pragma once

#include "runtime/core/thread.h"

/* Where a jump can go back to. */
struct place {
    struct record_node *node; /* NULL for the start of a coroutine */
    struct context *context;  /* NULL for the thread's own stack */
    size_t top;
};

/* Makes `thread` the caller's state again, standing there. On that stack the calls in between are
 * closed; those on another stay open, since a jump may come back to them. */
void context_go_to(struct thread *thread, struct place place);
