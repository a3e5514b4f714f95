/* A user event known at compile time: `static struct named_event read = {.name = "Bytes Read"};` */
#pragma once

#include "runtime/core/runtime.h"

struct named_event {
    const char *name;
    uint32_t id; /* 0 until first used */
};

static inline uint32_t event_id(struct named_event *event)
{
    return event->id ? event->id : (event->id = taut_event(event->name));
}
