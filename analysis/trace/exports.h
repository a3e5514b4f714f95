/* Traces for other tools. Each writes its output whole or not at all, and prints its own errors. */
#pragma once

#include "analysis/trace/scope.h"

/* Chrome's trace event format, which Perfetto reads. */
bool trace_export_chrome(struct scope *scope, const char *path);
/* The same as tau_trace2json writes it: full names, strings for numbers, and no arrows. */
bool trace_export_tau_json(struct scope *scope, const char *path, bool calls, bool values);

/* Writes traces.otf2, traces.def and traces/ in a directory, in place of any that are there. */
bool trace_export_otf2(struct scope *scope, const char *directory);
