/* The probes' fast paths for a thread whose only watcher is the tracer. They call nothing, so that
 * a probe need save no register; whatever is unusual is left to the general path and the hooks. */
#pragma once

#include "runtime/core/calls.h"
#include "runtime/trace/lane.h"

HOT_PATH bool traced_path_begin(struct thread *thread)
{
    if (unlikely(thread->detour != DETOUR_TRACED || tick_moved(thread)))
        return false;
    thread->detour = DETOUR_TRACED | DETOUR_BUSY;
    signal_fence();
    if (likely(lane_has_room(thread->lane)))
        return true;
    thread->detour = DETOUR_TRACED;
    return false;
}

HOT_PATH void traced_path_end(struct thread *thread)
{
    signal_fence();
    thread->detour = DETOUR_TRACED;
}

HOT_PATH taut_guard traced_open(struct thread *thread, struct record_node *node, uintptr_t owner,
                                uintptr_t machine_stack)
{
    uint64_t now = cycle_counter();
    taut_guard guard = open_precise(thread, node, owner, machine_stack, now);
    lane_put_enter(thread->lane, CODE_ENTER, node->region, now);
    return guard;
}

/* Ends the path too. */
HOT_PATH void traced_close(struct thread *thread, const struct frame *frame)
{
    uint64_t now = cycle_counter();
    struct record_node *due = close_precise(thread, frame, now);
    if (likely(thread->lane->stack.depth))
        lane_put_leave(thread->lane, now);
    if (unlikely(due))
        calls_review_and_end(thread, due);
    else
        traced_path_end(thread);
}
