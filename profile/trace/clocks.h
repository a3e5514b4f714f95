#pragma once

#include "profile/trace/trace.h"

/* Gives each process its clock map, and the trace its end. Processes must be in order. */
void clocks_align(struct trace *trace);
