#include "profile/symbols/spans.h"

static int compare_spans(const void *left, const void *right)
{
    const struct code_span *a = left;
    const struct code_span *b = right;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    return (a->item > b->item) - (a->item < b->item);
}

void spans_sort(span_vector *spans)
{
    vector_sort(spans, compare_spans);
}

const struct code_span *spans_find(const span_vector *sorted, uint64_t address)
{
    size_t low = 0;
    for (size_t high = sorted->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (sorted->items[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low && address < sorted->items[low - 1].end ? &sorted->items[low - 1] : NULL;
}
