#include "profile/trace/groups.h"

#include "base/text.h"

static bool is_rank_or_stranger(int64_t rank)
{
    return rank >= -1 && rank < TRACE_MOST_RANKS;
}

bool group_extend(struct rank_group *group, struct rank_run run)
{
    if (run.count < 1 || run.count > TRACE_MOST_RANKS - group->size ||
        !is_rank_or_stranger(run.first) ||
        !is_rank_or_stranger(run.first + (int64_t)run.step * (run.count - 1)))
        return false;
    group->size += run.count;
    vector_push(&group->runs, run);
    vector_push(&group->ends, group->size);
    return true;
}

uint32_t group_intern(struct trace *trace, struct rank_group *group)
{
    text_buffer key = {0};
    text_append(&key, "");
    vector_each (run, &group->runs)
        text_format(&key, "%d %d %d ", run->first, run->step, run->count);
    uint32_t index = string_table_intern(&trace->group_keys, key.items, key.count);
    vector_free(&key);
    if (index == trace->groups.count) {
        vector_push(&trace->groups, *group);
    } else {
        vector_free(&group->runs);
        vector_free(&group->ends);
    }
    return index;
}

int32_t group_rank_at(const struct rank_group *group, int64_t position)
{
    if (position < 0 || position >= group->size)
        return -1;
    size_t low = 0, high = group->runs.count - 1;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (group->ends.items[middle] <= position)
            low = middle + 1;
        else
            high = middle;
    }
    const struct rank_run *run = &group->runs.items[low];
    return (int32_t)(run->first + run->step * (position - (group->ends.items[low] - run->count)));
}

int32_t group_position(const struct rank_group *group, int32_t rank)
{
    int32_t before = 0;
    vector_each (run, &group->runs) {
        int64_t steps = run->step ? (rank - run->first) / run->step : 0;
        if (steps >= 0 && steps < run->count && run->first + steps * run->step == rank)
            return before + (int32_t)steps;
        before += run->count;
    }
    return -1;
}

struct membership communicator_join(struct trace *trace, const struct trace_process *process,
                                    struct creation_counts *counts, uint32_t own, uint32_t remote)
{
    struct trace_communicator communicator = {{own, remote}};
    if (remote < own)
        communicator = (struct trace_communicator){{remote, own}};
    uint64_t groups = key_pair(communicator.groups[0], communicator.groups[1]);
    uint32_t slot = index_map_intern(&counts->by_groups, groups, counts->counts.count);
    if (slot == counts->counts.count)
        vector_push(&counts->counts, 0);

    uint32_t family =
        index_map_intern(&trace->communicator_families, groups, trace->communicator_families.count);
    uint32_t index =
        index_map_intern(&trace->communicator_keys, key_pair(family, counts->counts.items[slot]++),
                         trace->communicators.count);
    if (index == trace->communicators.count)
        vector_push(&trace->communicators, communicator);
    return (struct membership){
        .communicator = index,
        .own = own,
        .peers = remote == NO_INDEX ? own : remote,
        .position = group_position(&trace->groups.items[own], process->rank),
    };
}

void creation_counts_free(struct creation_counts *counts)
{
    index_map_free(&counts->by_groups);
    vector_free(&counts->counts);
}
