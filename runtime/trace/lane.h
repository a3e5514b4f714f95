/* A lane writes one stream of events straight into its mapped chunk, so that each event is in the
 * file as soon as it has happened. It takes no lock: one writer uses it at a time. */
#pragma once

#include "record/trace.h"

#include <stdbool.h>

/* The calls that are open. */
struct lane_stack {
    uint32_t depth;
    uint32_t regions[TRACE_NAMED_FRAMES];
};

struct lane {
    uint8_t *at;
    uintptr_t room_until; /* an event fits if `at` is below this; 0 without a chunk */
    struct trace_chunk *chunk;
    uint64_t ticks; /* of the latest event */
    uint64_t events;

    uint32_t number, thread, flags;
    uint32_t pause; /* events to drop before asking for a chunk again */
    uint64_t sequence;
    struct lane_stack stack;
};

/* NULL without memory. A lane of a forked child takes over the open calls of its `parent`. */
struct lane *lane_open(uint32_t thread, uint32_t flags, uint64_t ticks, const struct lane *parent);
void lane_close(struct lane *lane);

/* False if the next event must be dropped. */
bool lane_make_room(struct lane *lane);

/* Returns where the event's further numbers go; NULL if it is dropped. */
static inline uint8_t *lane_begin_event(struct lane *lane, enum trace_code code, uint64_t ticks)
{
    bool fits = __builtin_expect((uintptr_t)lane->at < lane->room_until, 1) || lane_make_room(lane);
    uint64_t elapsed = ticks > lane->ticks ? ticks - lane->ticks : 0;
    lane->ticks += elapsed;
    lane->events++;
    return fits ? trace_put_number(lane->at, elapsed << CODE_BITS | code) : NULL;
}

static inline void lane_end_event(struct lane *lane, uint8_t *end)
{
    lane->at = end;
    __atomic_store_n(&lane->chunk->used, end - (uint8_t *)lane->chunk, __ATOMIC_RELEASE);
}

/* `code` is CODE_ENTER or CODE_RESUME. */
static inline void lane_enter(struct lane *lane, enum trace_code code, uint32_t region,
                              uint64_t ticks)
{
    uint8_t *at = lane_begin_event(lane, code, ticks);
    if (at)
        lane_end_event(lane, trace_put_number(at, region));
    if (lane->stack.depth < TRACE_NAMED_FRAMES)
        lane->stack.regions[lane->stack.depth] = region;
    lane->stack.depth++;
}

static inline void lane_leave(struct lane *lane, uint64_t ticks)
{
    uint8_t *at = lane_begin_event(lane, CODE_LEAVE, ticks);
    if (at)
        lane_end_event(lane, at);
    lane->stack.depth--;
}

void lane_add(struct lane *lane, enum trace_kind kind, uint64_t ticks, const uint64_t *numbers,
              unsigned count);
