/* A script under tau_exec may run several MPI jobs, each a run of its own, and serial programs
 * between them. None may overwrite another: a serial program joins the job before it
 * (runtime/core/identity.c), and a job moves the files of what came before it to a folder. */
#pragma once

#include "profile/finalize/work.h"

/* The id of the launch that a finalized process was in, or 0. */
uint64_t launch_of(const struct profile *profile);

/* Where this profile's merged file goes, and the run of the one that is there, or 0. */
char *merged_path(const struct profile *profile, const char *directory, const char *suffix);
uint64_t merged_run_in(const struct profile *profile, const char *directory);

/* One process of a run. `ranks` is 0 if it must do the work of all. */
struct writer {
    uint64_t run;
    int rank, ranks;
    int gaps_below; /* these ranks may have died, or been moved, and do not end the search */
};
/* Who makes room for this record: its own process, or else `later_run`. */
struct writer writer_for(const struct finalization *work, uint64_t later_run);

/* The files of one kind that processes of a launch have left in a directory. */
struct launch_files {
    const char *directory;
    uint64_t launch;
    /* Of the file that tells a process's run, and is moved last. */
    char *(*path)(const char *directory, int rank, int context);
    /* That run, if it is of the launch but not `own_run`; else 0. */
    uint64_t (*other_run)(const char *path, uint64_t launch, uint64_t own_run);
    void (*move)(const struct launch_files *files, struct thread_id id, uint64_t run);
};

/* Moves away those of other runs. A run's ranks share out the ranks of a larger job. */
void launch_clear(const struct launch_files *files, struct writer writer);
/* The same for the profiles of this one's launch, merged or not. */
void launch_make_room(const struct profile *profile, const char *directory, struct writer writer);
/* Only the merged files. With `own_run` 0, whichever run of the launch wrote them. */
void launch_clear_merged(const struct profile *profile, const char *directory, uint64_t own_run);

char *earlier_run_folder(const char *directory, uint64_t run);
/* The same, numbered if it already has a file of this name. */
char *earlier_run_folder_for(const char *directory, uint64_t run, const char *name);
/* Moves DIRECTORY/NAME, if it exists, to FOLDER/NAME. */
void move_to_folder(const char *directory, const char *name, const char *folder);
