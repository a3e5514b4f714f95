/* From records to profiles. */
#pragma once

#include "profile/profile.h"

struct module_block;
struct finalization;

struct finalize_options {
    string_vector search_directories; /* where else to look for binaries */
    /* Called as long work goes on; may be NULL. */
    void (*progress)(const char *what, size_t done, size_t total);
    /* Gives symbols that outlive one record, for reading many of one program; may be NULL. */
    struct symbols *(*shared_symbols)(const struct module_block *module,
                                      const string_vector *search);
    /* Called for each record that has become files; may be NULL. */
    void (*written)(const struct profile *profile);
    /* Called for each record that becomes a snapshot, before it is merged; may be NULL. */
    void (*snapshot)(struct finalization *work, void *context);
    void *context;
};

/* Reads one record, live or not, into an empty profile. Writes and removes nothing. */
bool record_read(struct profile *empty, const char *path, const struct finalize_options *options);

/* Turns the record of each dead process in `directory` into its files there, and removes it.
 * What cannot become files is merged into `snapshots`, and replaces any files of the same threads:
 * the records of live processes, and all of them if the directory is read-only. */
bool records_recover(const char *directory, const struct finalize_options *options,
                     struct profile *snapshots);

/* The same for the dead processes of one run only, such as children that ended by exec. */
void records_recover_run(const char *directory, uint64_t run);

/* A record that lacked a binary is not removed but kept, out of the readers' sight. This brings
 * such records back, to be finalized again. */
void records_take_back(const char *directory);
