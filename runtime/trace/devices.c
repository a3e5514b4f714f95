#include "runtime/trace/devices.h"

#include "runtime/core/store.h"
#include "runtime/trace/lane.h"
#include "runtime/trace/messages.h"
#include "runtime/trace/tracer.h"

struct lane *taut_trace_device(uint32_t thread)
{
    if (!taut_tracing())
        return NULL;
    struct own_work work;
    taut_own_work_begin(&work);
    struct lane *lane = lane_open(thread, LANE_VIRTUAL, store_header->first_clock.ticks, NULL);
    taut_own_work_end(&work);
    return lane;
}

void taut_trace_launch(uint64_t launch)
{
    tracer_add(TRACE_ARROW_TAIL, &launch, 1);
}

void taut_trace_interval(struct lane *lane, uint32_t region, uint64_t start, uint64_t end,
                         uint64_t launch)
{
    if (!lane || !region)
        return;
    lane_enter(lane, CODE_ENTER, region, start);
    if (launch)
        lane_add(lane, TRACE_ARROW_HEAD, start, &launch, 1);
    lane_leave(lane, end);
}
