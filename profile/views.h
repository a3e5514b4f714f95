/* A thread's table from its tree, and its tree from its table. */
#pragma once

#include "profile/profile.h"

/* Fills `table`, a zeroed thread, with the rows that TAU's files hold for `thread`; free it with
 * thread_free. For a measured tree those are the flat rows, the call-path rows that the metadata
 * TAU_CALLPATH and TAU_CALLPATH_DEPTH ask for, and the sample rows, with values rounded as the
 * files have them. Adds timers to the profile. */
void thread_table(struct profile *profile, const struct thread *thread, struct thread *table);

/* Gives each thread read from TAU's files the best tree that its rows allow. A call-path row
 * becomes one node, below the costliest node that fits the rest of its path; a timer with no such
 * row hangs from the root. A node's inclusive value is the sum of what lies below it, so it equals
 * the row's only where paths are complete. Sample rows are left out. */
void profile_derive_trees(struct profile *profile);
