#include "analysis/trace/window.h"

static void follow(struct window *window)
{
    if (window->next.kind == TRACE_ENTER)
        vector_push(&window->open, window->next.frame);
    else if (window->next.kind == TRACE_LEAVE)
        window->open.count--;
    window->has_next = cursor_next(&window->cursor, &window->next);
}

void window_open(struct window *window, struct scope *scope, uint32_t lane)
{
    *window = (struct window){.scope = scope};
    cursor_open(&window->cursor, &scope->trace, lane);
    window->has_next = cursor_next(&window->cursor, &window->next);
    while (window->has_next && window->next.time < scope->from)
        follow(window);
}

static struct trace_event cut(const struct window *window, enum trace_kind kind, int64_t time,
                              struct trace_frame frame)
{
    if (frame.start < window->scope->from)
        frame.start = window->scope->from;
    return (struct trace_event){
        .kind = kind, .lane = window->cursor.lane, .time = time, .implied = true, .frame = frame};
}

bool window_next(struct window *window, struct trace_event *event)
{
    const struct scope *scope = window->scope;
    if (window->shown < window->open.count) {
        *event = cut(window, TRACE_ENTER, scope->from, window->open.items[window->shown]);
        window->shown++;
        return true;
    }
    if (window->has_next && window->next.time <= scope->to) {
        *event = window->next;
        follow(window);
    } else if (window->open.count) {
        *event = cut(window, TRACE_LEAVE, scope->to, window->open.items[--window->open.count]);
    } else {
        return false;
    }
    window->shown = window->open.count;
    return true;
}

void window_close(struct window *window)
{
    cursor_close(&window->cursor);
    vector_free(&window->open);
}
