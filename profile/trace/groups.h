/* Working out which communicators of different processes are the same one. Making a communicator
 * is collective, so its members agree on how many they made before it with the same groups. */
#pragma once

#include "profile/trace/trace.h"

/* False if the run, or the group with it, is out of bounds. */
bool group_extend(struct rank_group *group, struct rank_run run);
/* Takes the group, and returns its number in the trace. */
uint32_t group_intern(struct trace *trace, struct rank_group *group);

/* How many communicators one process has made so far, by their groups. Zeroed is none. */
struct creation_counts {
    struct index_map by_groups;
    VECTOR(uint32_t) counts;
};

/* `remote` is NO_INDEX but for an intercommunicator. */
struct membership communicator_join(struct trace *trace, const struct trace_process *process,
                                    struct creation_counts *counts, uint32_t own, uint32_t remote);
void creation_counts_free(struct creation_counts *counts);
