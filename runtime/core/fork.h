/* A child process must not count into its parent's record, which it finds mapped. */
#pragma once

#include "runtime/core/thread.h"

void fork_watch(void);

/* For a thread that stands at `thread_spawning`: finds out which process this is, and returns the
 * state to go on with. The second never starts a child's record. */
struct thread *fork_settle(void);
struct thread *fork_settle_parent(void);

/* What a block of the parent's becomes in the child's record. */
void fork_reset_block(struct block *block);
