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

static inline bool lane_has_room(const struct lane *lane)
{
    return (uintptr_t)lane->at < lane->room_until;
}

/* False if there is none to be had. */
bool lane_make_room(struct lane *lane);

/* Each of these three makes room, or else counts its event as dropped. `code` is CODE_ENTER or
 * CODE_RESUME. */
void lane_enter(struct lane *lane, enum trace_code code, uint32_t region, uint64_t ticks);
void lane_leave(struct lane *lane, uint64_t ticks);
void lane_add(struct lane *lane, enum trace_kind kind, uint64_t ticks, const uint64_t *numbers,
              unsigned count);

/* The rest need room. This returns where the event's further numbers go. A short time takes two
 * bytes even where one would do, because no processor could predict which. */
static inline uint8_t *lane_begin_event(struct lane *lane, enum trace_code code, uint64_t ticks)
{
    enum { TWO_BYTES = 1 << 14, HIGH_SEVEN = 0x3F80, MORE = 0x80 };
    uint8_t *at = lane->at;
    uint64_t elapsed = ticks - lane->ticks, head = elapsed << CODE_BITS | code;
    lane->events++;
    if (__builtin_expect(elapsed < TWO_BYTES >> CODE_BITS, 1)) {
        lane->ticks = ticks;
        memcpy(at, &(uint16_t){head + (head & HIGH_SEVEN) + MORE}, sizeof(uint16_t));
        return at + sizeof(uint16_t);
    }
    if (ticks < lane->ticks)
        return trace_put_number(at, code);
    lane->ticks = ticks;
    return trace_put_number(at, head);
}

static inline void lane_end_event(struct lane *lane, uint8_t *end)
{
    lane->at = end;
    __atomic_store_n(&lane->chunk->used, end - (uint8_t *)lane->chunk, __ATOMIC_RELEASE);
}

static inline void lane_push(struct lane *lane, uint32_t region)
{
    uint32_t depth = lane->stack.depth++;
    if (__builtin_expect(depth < TRACE_NAMED_FRAMES, 1))
        lane->stack.regions[depth] = region;
}

static inline void lane_put_enter(struct lane *lane, enum trace_code code, uint32_t region,
                                  uint64_t ticks)
{
    lane_push(lane, region);
    lane_end_event(lane, trace_put_number(lane_begin_event(lane, code, ticks), region));
}

static inline void lane_put_leave(struct lane *lane, uint64_t ticks)
{
    lane->stack.depth--;
    lane_end_event(lane, lane_begin_event(lane, CODE_LEAVE, ticks));
}
