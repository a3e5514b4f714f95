#include "runtime/trace/lane.h"

#include "runtime/core/mapping.h"
#include "runtime/core/runtime.h"
#include "runtime/trace/file.h"

enum { PAUSE_EVENTS = 10000 };

struct lane *lane_open(uint32_t thread, uint32_t flags, uint64_t ticks, const struct lane *parent)
{
    struct lane *lane = pages_allocate(sizeof *lane);
    if (!lane)
        return NULL;
    *lane = (struct lane){
        .ticks = ticks, .number = trace_file_new_lane(), .thread = thread, .flags = flags};
    if (parent)
        lane->stack = parent->stack;
    return lane;
}

void lane_close(struct lane *lane)
{
    if (lane->chunk)
        trace_file_give_back(lane->chunk, CHUNK_CLOSED);
    pages_free(lane, sizeof *lane);
}

static void start_chunk(struct lane *lane, struct trace_chunk *chunk)
{
    chunk->lane = lane->number;
    chunk->lane_flags = lane->flags;
    chunk->thread = lane->thread;
    chunk->depth = lane->stack.depth;
    chunk->sequence = lane->sequence++;
    chunk->ticks = lane->ticks;
    chunk->events_before = lane->events;
    uint8_t *at = (uint8_t *)(chunk + 1);
    for (uint32_t i = 0; i < lane->stack.depth && i < TRACE_NAMED_FRAMES; i++)
        at = trace_put_number(at, lane->stack.regions[i]);
    lane->chunk = chunk;
    lane->room_until = (uintptr_t)chunk + chunk->size - TRACE_LARGEST_EVENT;
    lane_end_event(lane, at);
}

/* Chunks double in size, so that a short thread takes little space. */
bool lane_make_room(struct lane *lane)
{
    if (lane->pause) {
        lane->pause--;
        return false;
    }
    struct own_work work;
    taut_own_work_begin(&work);
    struct trace_chunk *full = lane->chunk;
    struct trace_chunk *chunk = trace_file_take(full ? 2 * full->size : TRACE_UNIT, full);
    if (chunk)
        start_chunk(lane, chunk);
    else
        lane->pause = PAUSE_EVENTS;
    if (chunk && full && full != chunk)
        trace_file_give_back(full, CHUNK_CONTINUED);
    taut_own_work_end(&work);
    return chunk;
}

static bool admits_event(struct lane *lane)
{
    bool fits = lane_has_room(lane) || lane_make_room(lane);
    lane->events += !fits;
    return fits;
}

void lane_enter(struct lane *lane, enum trace_code code, uint32_t region, uint64_t ticks)
{
    if (admits_event(lane))
        lane_put_enter(lane, code, region, ticks);
    else
        lane_push(lane, region);
}

void lane_leave(struct lane *lane, uint64_t ticks)
{
    if (admits_event(lane))
        lane_put_leave(lane, ticks);
    else
        lane->stack.depth--;
}

void lane_add(struct lane *lane, enum trace_kind kind, uint64_t ticks, const uint64_t *numbers,
              unsigned count)
{
    if (!admits_event(lane))
        return;
    uint8_t *at = lane_begin_event(lane, CODE_OTHER, ticks);
    *at++ = kind;
    *at++ = count;
    for (unsigned i = 0; i < count; i++)
        at = trace_put_number(at, numbers[i]);
    lane_end_event(lane, at);
}
