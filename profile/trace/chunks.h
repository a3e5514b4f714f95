/* Finding and fetching the chunks of an events file. No descriptor stays open, so a trace may
 * have any number of files. */
#pragma once

#include "profile/trace/trace.h"

/* Adds the lanes of a process to the trace. Warns of what it cannot read. */
void chunks_find(struct trace *trace, uint32_t process);

/* Reads a chunk into a buffer that it reallocates. Returns the bytes that hold events, which are
 * fewer than `used` where the file ends early; or 0 if the chunk is damaged. */
size_t chunk_load(const struct trace_process *process, uint64_t offset, struct trace_chunk **chunk);
