/* Ranges of addresses, each with something attached, to be searched by address. */
#pragma once

#include "base/vector.h"

#include <stdint.h>

struct code_span {
    uint64_t start, end;
    uint32_t item; /* the owner's index for what lies there */
};
typedef VECTOR(struct code_span) span_vector;

/* By start, then by item. */
void spans_sort(span_vector *spans);

/* The last span that starts at or before `address`, if it holds it. */
const struct code_span *spans_find(const span_vector *sorted, uint64_t address);
