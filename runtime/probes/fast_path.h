/* The probes' fast paths, for a thread that nothing watches or only the tracer. They call nothing,
 * so that a probe need save no register; whatever is unusual is left to the general path.
 * `traced` is always a constant. */
#pragma once

#include "runtime/core/calls.h"
#include "runtime/trace/lane.h"

HOT_PATH void path_end(struct thread *thread, bool traced)
{
    signal_fence();
    thread->detour = traced ? DETOUR_TRACED : 0;
}

HOT_PATH bool path_begin(struct thread *thread, bool traced)
{
    if (!traced)
        return fast_path_begin(thread);
    if (unlikely(thread->detour != DETOUR_TRACED || tick_moved(thread)))
        return false;
    thread->detour = DETOUR_TRACED | DETOUR_BUSY;
    signal_fence();
    if (likely(lane_has_room(thread->lane)))
        return true;
    path_end(thread, traced);
    return false;
}

/* These two end the path. */
HOT_PATH taut_guard path_open(struct thread *thread, bool traced, struct record_node *node,
                              uintptr_t owner, uintptr_t machine_stack)
{
    uint64_t now = cycle_counter();
    taut_guard guard = open_precise(thread, node, owner, machine_stack, now);
    if (traced)
        lane_put_enter(thread->lane, CODE_ENTER, node->region, now);
    path_end(thread, traced);
    return guard;
}

HOT_PATH void path_close(struct thread *thread, bool traced, const struct frame *frame)
{
    uint64_t now = cycle_counter();
    struct record_node *due = close_precise(thread, frame, now);
    if (traced && likely(thread->lane->stack.depth))
        lane_put_leave(thread->lane, now);
    if (unlikely(due))
        calls_review_and_end(thread, due);
    else
        path_end(thread, traced);
}
