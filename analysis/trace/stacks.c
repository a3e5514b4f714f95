#include "analysis/trace/stacks.h"

void stacks_init(struct call_stacks *stacks, const struct trace *trace)
{
    *stacks = (struct call_stacks){.lanes = allocate(trace->lanes.count, sizeof *stacks->lanes),
                                   .lane_count = trace->lanes.count};
}

void stacks_follow(struct call_stacks *stacks, const struct trace_event *event)
{
    if (event->kind == TRACE_ENTER)
        vector_push(&stacks->lanes[event->lane], {event->time, event->frame.region, NO_PATH});
    else if (event->kind == TRACE_LEAVE)
        stacks->lanes[event->lane].count--;
}

uint32_t stacks_path(struct call_stacks *stacks, uint32_t lane)
{
    struct open_call *calls = stacks->lanes[lane].items;
    size_t depth = stacks->lanes[lane].count, known = depth;
    while (known && calls[known - 1].path == NO_PATH)
        known--;
    uint32_t path = known ? calls[known - 1].path : NO_PATH;
    for (; known < depth; known++) {
        struct call_path step = {path, calls[known].region};
        path = index_map_intern(&stacks->path_numbers, key_pair(step.parent, step.region),
                                stacks->paths.count);
        if (path == stacks->paths.count)
            vector_push(&stacks->paths, step);
        calls[known].path = path;
    }
    return path;
}

void stacks_free(struct call_stacks *stacks)
{
    for (size_t i = 0; i < stacks->lane_count; i++)
        vector_free(&stacks->lanes[i]);
    free(stacks->lanes);
    vector_free(&stacks->paths);
    index_map_free(&stacks->path_numbers);
}
