/* A binary heap of lanes, by the time of each one's next event. */
#include "profile/trace/cursor.h"

struct merged_lane {
    struct trace_cursor cursor;
    struct trace_event event;
};

static bool comes_first(const struct merged_lane *a, const struct merged_lane *b)
{
    return a->event.time < b->event.time || (a->event.time == b->event.time && a < b);
}

static void sift_down(struct trace_merge *merge, size_t at)
{
    struct merged_lane **heap = merge->heap.items, *moving = heap[at];
    for (size_t child; (child = 2 * at + 1) < merge->heap.count; at = child) {
        if (child + 1 < merge->heap.count && comes_first(heap[child + 1], heap[child]))
            child++;
        if (!comes_first(heap[child], moving))
            break;
        heap[at] = heap[child];
    }
    heap[at] = moving;
}

static bool advance(struct merged_lane *lane)
{
    if (cursor_next(&lane->cursor, &lane->event))
        return true;
    cursor_close(&lane->cursor);
    return false;
}

void merge_open(struct trace_merge *merge, struct trace *trace, uint32_t first_lane,
                uint32_t lane_count)
{
    *merge = (struct trace_merge){.lanes = allocate(lane_count, sizeof *merge->lanes),
                                  .lane_count = lane_count};
    for (uint32_t i = 0; i < lane_count; i++) {
        cursor_open(&merge->lanes[i].cursor, trace, first_lane + i);
        if (advance(&merge->lanes[i]))
            vector_push(&merge->heap, &merge->lanes[i]);
    }
    for (size_t at = merge->heap.count / 2; at--;)
        sift_down(merge, at);
}

const struct trace_event *merge_next(struct trace_merge *merge)
{
    if (merge->started && merge->heap.count) {
        if (!advance(merge->heap.items[0]))
            merge->heap.items[0] = merge->heap.items[--merge->heap.count];
        sift_down(merge, 0);
    }
    merge->started = true;
    return merge->heap.count ? &merge->heap.items[0]->event : NULL;
}

void merge_close(struct trace_merge *merge)
{
    for (uint32_t i = 0; i < merge->lane_count; i++)
        cursor_close(&merge->lanes[i].cursor);
    free(merge->lanes);
    vector_free(&merge->heap);
}
