/* What the tracer's service shares with the calls that adapters make. */
#pragma once

#include "record/trace.h"

/* Adds an event, at this instant, to the calling thread's lane. */
void tracer_add(enum trace_kind kind, const uint64_t *numbers, unsigned count);
