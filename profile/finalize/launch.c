#include "profile/finalize/launch.h"

#include "base/file.h"
#include "base/launch.h"
#include "profile/finalize/publish.h"
#include "profile/formats/native.h"
#include "profile/formats/text.h"
#include "record/finalizer.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

enum { CLOCK_SKEW_MICROS = 60000000 }; /* between the hosts of a job, at most */

uint64_t launch_of(const struct profile *profile)
{
    return strtoull(metadata_get(profile, profile->threads.items, "TAUT_LAUNCH") ?: "", NULL, 16);
}

/* The label comes first, since the file may be large and is seldom of this launch. */
static uint64_t other_run_in(const char *path, uint64_t launch, uint64_t own_run)
{
    struct run_label label;
    struct profile profile = {0};
    bool found = launch && access(path, F_OK) == 0 && native_read_label(path, &label) &&
                 label.run != own_run &&
                 (uint64_t)label.start + CLOCK_SKEW_MICROS >= launch_start_micros(launch) &&
                 native_read(&profile, path) && launch_of(&profile) == launch;
    profile_free(&profile);
    return found ? label.run : 0;
}

char *merged_path(const struct profile *profile, const char *directory, const char *suffix)
{
    const char *prefix = metadata_get(profile, profile->threads.items, "TAU_PROFILE_PREFIX");
    return string_format("%s/%s%stauprofile%s", directory, prefix ?: "", prefix ? "-" : "", suffix);
}

uint64_t merged_run_in(const struct profile *profile, const char *directory)
{
    AUTO_FREE char *path = merged_path(profile, directory, NATIVE_SUFFIX);
    return other_run_in(path, launch_of(profile), 0);
}

char *earlier_run_folder(const char *directory, uint64_t run)
{
    return string_format("%s/earlier-run-%016" PRIx64, directory, run);
}

char *earlier_run_folder_for(const char *directory, uint64_t run, const char *name)
{
    AUTO_FREE char *plain = earlier_run_folder(directory, run);
    for (int number = 1;; number++) {
        char *folder = number == 1 ? string_copy(plain) : string_format("%s-%d", plain, number);
        AUTO_FREE char *path = string_format("%s/%s", folder, name);
        if (access(path, F_OK))
            return folder;
        free(folder);
    }
}

void move_to_folder(const char *directory, const char *name, const char *folder)
{
    AUTO_FREE char *from = string_format("%s/%s", directory, name);
    AUTO_FREE char *to = string_format("%s/%s", folder, name);
    if (access(from, F_OK) == 0 && (!directory_create(folder) || rename(from, to)))
        warning("cannot move %s to %s: %m", from, folder);
}

struct writer writer_for(const struct finalization *work, uint64_t later_run)
{
    const struct record_header *header = work->record->header;
    if (later_run && work->first_set_aside)
        return (struct writer){later_run, .gaps_below = header->ranks};
    return (struct writer){later_run ?: header->run, header->rank, header->ranks, header->ranks};
}

typedef VECTOR(struct thread_id) leftovers;

/* False if the rank has none. Only context 0 may be missing among a run's. */
static bool find_in_rank(const struct launch_files *files, int rank, uint64_t own_run,
                         leftovers *found)
{
    size_t before = found->count;
    for (struct thread_id id = {.rank = rank};; id.context++) {
        AUTO_FREE char *path = files->path(files->directory, rank, id.context);
        if (files->other_run(path, files->launch, own_run))
            vector_push(found, id);
        else if (id.context)
            return found->count > before;
    }
}

/* A rank and its child may both be at it, and one may have put its own file there by now. */
static void move_if_still_there(const struct launch_files *files, struct thread_id id,
                                uint64_t own_run)
{
    AUTO_FREE char *path = files->path(files->directory, id.rank, id.context);
    int lock = open(path, O_RDWR | O_CLOEXEC);
    flock(lock, LOCK_EX);
    uint64_t run = files->other_run(path, files->launch, own_run);
    if (run)
        files->move(files, id, run);
    close(lock);
}

/* The last goes first: if this is killed, it leaves no gap that would hide the rest. */
void launch_clear(const struct launch_files *files, struct writer writer)
{
    leftovers found = {0};
    for (int rank = writer.rank; files->launch; rank += writer.ranks ?: 1)
        if (!find_in_rank(files, rank, writer.run, &found) && rank >= writer.gaps_below)
            break;
    for (size_t i = found.count; i--;)
        move_if_still_there(files, found.items[i], writer.run);
    vector_free(&found);
}

static void move_process(const struct launch_files *files, struct thread_id id, uint64_t run)
{
    const char *directory = files->directory;
    AUTO_FREE char *native = native_path(directory, id.rank, id.context);
    AUTO_FREE char *folder = earlier_run_folder_for(directory, run, basename(native));
    struct profile profile = {0};
    native_read(&profile, native);
    for (size_t metric = 0; metric < metric_count(&profile); metric++) {
        AUTO_FREE char *from = text_folder(&profile, directory, metric);
        AUTO_FREE char *to = text_folder(&profile, folder, metric);
        vector_each (thread, &profile.threads) {
            AUTO_FREE char *name = text_name(PROFILE_PREFIX, thread->id);
            move_to_folder(from, name, to);
        }
    }
    move_to_folder(directory, basename(native), folder);
    profile_free(&profile);
}

void launch_clear_merged(const struct profile *profile, const char *directory, uint64_t own_run)
{
    AUTO_FREE char *xml = merged_path(profile, directory, ".xml");
    AUTO_FREE char *native = merged_path(profile, directory, NATIVE_SUFFIX);
    uint64_t run = other_run_in(native, launch_of(profile), own_run);
    if (!run)
        return;
    AUTO_FREE char *folder = earlier_run_folder_for(directory, run, basename(native));
    move_to_folder(directory, basename(xml), folder);
    move_to_folder(directory, basename(native), folder);
}

void launch_make_room(const struct profile *profile, const char *directory, struct writer writer)
{
    if (writer.rank == 0)
        launch_clear_merged(profile, directory, writer.run);
    launch_clear(&(struct launch_files){directory, launch_of(profile), native_path, other_run_in,
                                        move_process},
                 writer);
}
