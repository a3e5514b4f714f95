/* Puts a finalized process's files into a directory, beside those of its run's other processes. */
#pragma once

#include "profile/finalize/work.h"

char *native_path(const char *directory, int rank, int context);

/* Which process a native file is of. */
struct file_origin {
    uint64_t run, start_micros;
    int pid;
    uint64_t launch; /* the tau_exec that started it; else 0 */
};
bool file_origin_of(const char *directory, int rank, int context, struct file_origin *origin);

/* Whether another program of the same launch and run has taken context 0. */
bool follows_sibling(const struct finalization *work, const char *directory);
bool needs_free_context(const struct finalization *work, const char *directory);
/* The lowest context from 1 up that no file of this run and rank has yet. */
int free_context(const char *directory, const struct record_header *header);
void set_context(struct profile *profile, int context);

/* Keeps two processes from taking one context. Returns a descriptor to close. */
int lock_directory(const char *directory);

/* Writes PREFIX.N.C.T, and for PROFILE_PREFIX also the native file and what the parts add.
 * The directory must be locked if the record is a child's. */
bool publish(struct finalization *work, const char *directory, const char *prefix);
