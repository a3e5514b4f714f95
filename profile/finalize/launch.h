/* A script under tau_exec may run several MPI jobs, each a run of its own, and serial programs
 * between them. None may overwrite another: a serial program joins the job before it, and a job
 * moves the files of what came before it to a folder. */
#pragma once

#include "profile/finalize/work.h"

#define MERGED_STEM "tauprofile"

/* The id of the launch that a finalized process was in, or 0. */
uint64_t launch_of(const struct profile *profile);
/* The run that wrote this native file, if it was in that launch; else 0. */
uint64_t launch_run_in(const char *path, uint64_t launch);

/* Makes a serial program a child in the latest job of its launch, if there is one. */
void launch_join_job(struct record_header *header, const char *directory);
/* Moves away what the launch's other runs have written where this job's process will. */
void launch_make_room(const struct finalization *work, const char *directory);

char *earlier_run_folder(const char *directory, uint64_t run);
/* The same, numbered if it already has a file of this name. */
char *earlier_run_folder_for(const char *directory, uint64_t run, const char *name);
/* Moves DIRECTORY/NAME, if it exists, to FOLDER/NAME. */
void move_to_folder(const char *directory, const char *name, const char *folder);
