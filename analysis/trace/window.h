/* The events of one lane within a scope's time. Calls that cross its ends are cut there. */
#pragma once

#include "analysis/trace/scope.h"
#include "profile/trace/cursor.h"

struct window {
    const struct scope *scope;
    struct trace_cursor cursor;
    struct trace_event next;
    bool has_next;
    VECTOR(struct trace_frame) open;
    size_t shown; /* of `open` */
};

void window_open(struct window *window, struct scope *scope, uint32_t lane);
bool window_next(struct window *window, struct trace_event *event);
void window_close(struct window *window);
