/* What readers do with the records that they find. */
#include "base/file.h"
#include "base/launch.h"
#include "profile/finalize/found.h"
#include "profile/finalize/launch.h"
#include "profile/finalize/publish.h"
#include "profile/load.h"
#include "record/finalizer.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

static void remove_record(const char *path)
{
    AUTO_FREE char *target = realpath(path, NULL);
    if (target && equal(basename(target), basename(path)))
        unlink(target);
    unlink(path);
}

#define KEPT_SUFFIX ".kept"

/* It notes the context that its files took, so that the next try replaces them. */
static void keep_record(const char *path, const struct profile *profile)
{
    AUTO_FREE char *kept = string_format("%s" KEPT_SUFFIX, path);
    int32_t context = profile->threads.items[0].id.context;
    int descriptor = open(path, O_WRONLY | O_CLOEXEC);
    if (pwrite(descriptor, &context, sizeof context, offsetof(struct record_header, context)) < 0 ||
        rename(path, kept))
        remove_record(path);
    close(descriptor);
}

void records_take_back(const char *directory)
{
    DIR *listing = opendir(directory);
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        if (!ends_with(entry->d_name, RECORD_SUFFIX KEPT_SUFFIX))
            continue;
        AUTO_FREE char *path =
            string_slice(entry->d_name, strlen(entry->d_name) - strlen(KEPT_SUFFIX));
        renameat(dirfd(listing), entry->d_name, dirfd(listing), path);
    }
    if (listing)
        closedir(listing);
}

struct recovery {
    const char *directory;
    const struct finalize_options *options;
    size_t count; /* of records */
    struct profile *snapshots;
    uint64_t only_run; /* at the end of a program, which prints nothing; else 0 */
    uint64_t newest_run, last_set_aside;
    struct index_map last_contexts; /* by rank, among the snapshots */
    VECTOR(int) contexts;
};

/* A run that died must not overwrite one that came after it, even one with the same id. */
static bool was_superseded(const struct recovery *recovery, const struct record_header *header)
{
    struct file_origin there;
    if (header->run != recovery->newest_run)
        return true;
    return !(header->flags & RECORD_CHILD) &&
           file_origin_of(recovery->directory, header->rank, 0, &there) &&
           there.run == header->run && there.launch != header->run &&
           there.start_micros > header->start_micros;
}

static bool set_aside(struct recovery *recovery, struct finalization *work)
{
    AUTO_FREE char *folder = earlier_run_folder(recovery->directory, work->record->header->run);
    if (access(folder, F_OK) && !recovery->only_run)
        notice("an earlier run left a record; its profile goes to %s", folder);
    if (!directory_create(folder))
        return fail("cannot create %s: %m", folder);
    /* What is left of its run comes along first, so that the contexts are taken in one place. */
    work->later_run = recovery->newest_run;
    work->first_set_aside = recovery->last_set_aside != work->record->header->run;
    recovery->last_set_aside = work->record->header->run;
    launch_make_room(work->profile, recovery->directory, writer_for(work, work->later_run));
    return publish(work, folder, PROFILE_PREFIX);
}

static void add_snapshot(struct recovery *recovery, struct finalization *work)
{
    const struct record_header *header = work->record->header;
    if (needs_free_context(work, recovery->directory)) {
        uint32_t rank =
            index_map_intern(&recovery->last_contexts, header->rank, recovery->contexts.count);
        if (rank >= recovery->contexts.count)
            vector_push(&recovery->contexts, free_context(recovery->directory, header));
        set_context(work->profile, recovery->contexts.items[rank]++);
    }
    if (recovery->options->snapshot)
        recovery->options->snapshot(work, recovery->options->context);
    profile_merge(recovery->snapshots, work->profile);
}

static bool recover(struct recovery *recovery, const struct found_record *found, bool as_files)
{
    struct record record;
    struct profile profile = {0};
    struct finalization work = {&record, recovery->options, &profile, .live = found->live,
                                .one_of_many = recovery->count > 1};
    if (found->live && access(found->path, F_OK))
        return true; /* it has just written its files */
    bool done = record_load(&record, found->path);
    if (done) {
        bool superseded = was_superseded(recovery, record.header);
        finalization_run(&work);
        if (as_files)
            done = superseded ? set_aside(recovery, &work)
                              : publish(&work, recovery->directory, PROFILE_PREFIX);
        if (as_files && done && recovery->options->written)
            recovery->options->written(&profile);
        if (as_files && done && work.lacks_binary && profile.threads.count)
            keep_record(found->path, &profile);
        else if (as_files && done)
            remove_record(found->path);
        else if (recovery->snapshots)
            add_snapshot(recovery, &work);
        done = done || recovery->snapshots;
    }
    finalization_free(&work);
    profile_free(&profile);
    record_free(&record);
    return done;
}

/* The run whose files belong in the directory itself. */
static uint64_t newest_run(const char *directory, const found_records *records)
{
    const struct record_header *last = &records->items[records->count - 1].header;
    struct last_job newest = last_job_read(directory);
    if (last->start_micros > newest.start_micros)
        newest = (struct last_job){.run = last->run, .start_micros = last->start_micros};
    struct file_origin file;
    if (file_origin_of(directory, 0, 0, &file) && file.start_micros > newest.start_micros)
        return file.run;
    return newest.run;
}

static bool recover_all(struct recovery *recovery)
{
    found_records records = {0};
    bool done = true;
    bool writable = access(recovery->directory, W_OK) == 0;
    size_t passed = 0;
    int lock = lock_directory(recovery->directory);
    records_find(&records, recovery->directory, recovery->only_run);
    recovery->count = records.count;
    if (records.count)
        recovery->newest_run = newest_run(recovery->directory, &records);
    /* Files first, so that snapshots take the contexts after theirs. */
    for (int pass = 0; pass < 2; pass++) {
        vector_each (found, &records) {
            bool as_files = writable && !found->live;
            if (as_files != (pass == 0))
                continue;
            done &= recover(recovery, found, as_files);
            if (recovery->options->progress)
                recovery->options->progress("records", ++passed, records.count);
        }
    }
    close(lock);
    records_free(&records);
    vector_free(&recovery->contexts);
    index_map_free(&recovery->last_contexts);
    return done;
}

bool records_recover(const char *directory, const struct finalize_options *options,
                     struct profile *snapshots)
{
    return recover_all(&(struct recovery){directory, options, .snapshots = snapshots});
}

void records_recover_run(const char *directory, uint64_t run)
{
    recover_all(&(struct recovery){directory, &(struct finalize_options){.progress = NULL},
                                   .only_run = run});
}

bool record_read(struct profile *empty, const char *path, const struct finalize_options *options)
{
    struct found_record found = {.path = (char *)path};
    struct record record;
    record_inspect(&found);
    struct finalization work = {&record, options, empty, .live = found.live};
    bool done = record_load(&record, path);
    if (done)
        finalization_run(&work);
    finalization_free(&work);
    record_free(&record);
    return done;
}
