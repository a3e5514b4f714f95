/* What finalize does for a trace. Its part gives the events file its final name, and an index. */
#pragma once

#include "profile/finalize/work.h"

/* Where the process began to write its events; NULL if it was not traced. */
const char *trace_live_path(const struct finalization *work);

/* Builds the index of a finalized record whose events file has that size. */
void trace_build_index(const struct finalization *work, int context, uint64_t events_size,
                       text_buffer *index);
