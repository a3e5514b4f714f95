/* What readers do with the records that they find. */
#include "base/file.h"
#include "profile/finalize/launch.h"
#include "profile/finalize/publish.h"
#include "profile/load.h"
#include "record/finalizer.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/utsname.h>
#include <unistd.h>

struct found_record {
    char *path;
    struct record_header header;
    bool live;
};
typedef VECTOR(struct found_record) found_records;

static bool ran_on_this_host(const char *path)
{
    struct utsname system;
    uname(&system);
    const char *name = basename(path);
    return starts_with(name, system.nodename) && name[strlen(system.nodename)] == '.';
}

/* When in doubt it is live, so that nothing is removed from under a process. */
static bool is_live(int descriptor, const struct found_record *found)
{
    const struct record_header *header = &found->header;
    bool held = flock(descriptor, LOCK_SH | LOCK_NB) != 0;
    if (header->flags & RECORD_RELEASED)
        return false;
    if (header->flags & RECORD_LOCKED || !*header->magic)
        return held;
    return !ran_on_this_host(found->path) || kill(header->pid, 0) == 0 || errno == EPERM;
}

static bool inspect(struct found_record *found)
{
    int descriptor = open(found->path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    bool readable = read(descriptor, &found->header, sizeof found->header) >= 0;
    found->live = is_live(descriptor, found);
    close(descriptor);
    return readable;
}

/* Its process had not written the header yet: nothing was counted. */
static bool is_blank(const struct found_record *found)
{
    static const char no_magic[sizeof found->header.magic];
    return memcmp(found->header.magic, no_magic, sizeof no_magic) == 0;
}

static void explain_unreadable(const char *path)
{
    char target[PATH_MAX] = "";
    int error = errno;
    if (readlink(path, target, sizeof target - 1) > 0)
        notice("%s stands for %s on the host that it names; read the profile there, or copy that "
               "file over the link",
               path, target);
    else if (error != ENOENT) /* else its process has just finished */
        warning("cannot read %s: %s", path, strerror(error));
}

static int compare_starts(const void *a, const void *b)
{
    uint64_t first = ((const struct found_record *)a)->header.start_micros;
    uint64_t second = ((const struct found_record *)b)->header.start_micros;
    return (first > second) - (first < second);
}

static void find_records(const char *directory, uint64_t only_run, found_records *records)
{
    DIR *listing = opendir(directory);
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        if (!ends_with(entry->d_name, RECORD_SUFFIX))
            continue;
        struct found_record found = {.path = string_format("%s/%s", directory, entry->d_name)};
        bool readable = inspect(&found);
        if (!readable)
            explain_unreadable(found.path);
        if (readable && !is_blank(&found) &&
            (!only_run || (found.header.run == only_run && !found.live)))
            vector_push(records, found);
        else
            free(found.path);
    }
    if (listing)
        closedir(listing);
    vector_sort(records, compare_starts);
}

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
    struct file_origin newest;
    struct index_map last_contexts; /* by rank, among the snapshots */
    VECTOR(int) contexts;
};

/* A run that died must not overwrite one that came after it. */
static bool was_superseded(const struct recovery *recovery, const struct record_header *header)
{
    struct file_origin there;
    if (header->run != recovery->newest.run)
        return true;
    return !(header->flags & RECORD_CHILD) &&
           file_origin_of(recovery->directory, header->rank, 0, &there) &&
           there.run == header->run && there.start_micros > header->start_micros;
}

static bool set_aside(const struct recovery *recovery, struct finalization *work)
{
    AUTO_FREE char *folder = earlier_run_folder(recovery->directory, work->record->header->run);
    if (access(folder, F_OK))
        notice("an earlier run left a record; its profile goes to %s", folder);
    if (!directory_create(folder))
        return fail("cannot create %s: %m", folder);
    return publish(work, folder, PROFILE_PREFIX);
}

static void add_snapshot(struct recovery *recovery, struct finalization *work)
{
    const struct record_header *header = work->record->header;
    if (header->context < 0 && header->flags & RECORD_CHILD) {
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
        launch_join_job((struct record_header *)record.header, recovery->directory);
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

static struct file_origin newest_run(const char *directory, const found_records *records)
{
    struct record_header *last = &records->items[records->count - 1].header;
    launch_join_job(last, directory);
    struct file_origin file;
    if (file_origin_of(directory, 0, 0, &file) && file.start_micros > last->start_micros)
        return file;
    return (struct file_origin){last->run, last->start_micros, last->pid, 0};
}

static bool recover_all(struct recovery *recovery, uint64_t only_run)
{
    found_records records = {0};
    bool done = true;
    bool writable = access(recovery->directory, W_OK) == 0;
    size_t passed = 0;
    int lock = lock_directory(recovery->directory);
    find_records(recovery->directory, only_run, &records);
    recovery->count = records.count;
    if (records.count)
        recovery->newest = newest_run(recovery->directory, &records);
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
    vector_each (found, &records)
        free(found->path);
    vector_free(&records);
    vector_free(&recovery->contexts);
    index_map_free(&recovery->last_contexts);
    return done;
}

bool records_recover(const char *directory, const struct finalize_options *options,
                     struct profile *snapshots)
{
    return recover_all(&(struct recovery){directory, options, .snapshots = snapshots}, 0);
}

void records_recover_run(const char *directory, uint64_t run)
{
    recover_all(
        &(struct recovery){directory, .options = &(struct finalize_options){.progress = NULL}},
        run);
}

bool record_read(struct profile *empty, const char *path, const struct finalize_options *options)
{
    struct found_record found = {.path = (char *)path};
    struct record record;
    inspect(&found);
    struct finalization work = {&record, options, empty, .live = found.live};
    bool done = record_load(&record, path);
    if (done)
        finalization_run(&work);
    finalization_free(&work);
    record_free(&record);
    return done;
}
