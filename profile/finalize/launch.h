/* A script under tau_exec may run several MPI jobs, each a run of its own, and serial programs
 * between them. None may overwrite another: a serial program joins the job before it (history.h),
 * and a job moves the files of what came before it to a folder. */
#pragma once

#include "profile/finalize/work.h"

#define MERGED_STEM "tauprofile"
#define EARLIER_RUN_PREFIX "earlier-run-"
#define META_LAUNCH "TAUT_LAUNCH"

/* The id of the launch that a finalized process was in, or 0. */
uint64_t launch_of(const struct profile *profile);
uint64_t launch_of_file(const char *path);
/* False if a process that started then is too old for it. */
bool launch_may_include(uint64_t launch, uint64_t start_micros);
bool launch_has_written(const char *path, uint64_t launch);

/* `prefix` is TAU_PROFILE_PREFIX, and may be NULL. */
char *merged_path(const char *directory, const char *prefix, const char *suffix);

/* Moves away what the launch's other runs have written where this profile's run will. The run's
 * writers, of which this is number `rank`, share out the ranks. */
void launch_make_room(const struct profile *profile, const char *directory, int rank, int writers);

char *earlier_run_folder(const char *directory, uint64_t run);
/* The same, numbered if it already has a file of this name. */
char *earlier_run_folder_for(const char *directory, uint64_t run, const char *name);
/* Moves DIRECTORY/NAME, if it exists, to FOLDER/NAME. */
void move_to_folder(const char *directory, const char *name, const char *folder);
