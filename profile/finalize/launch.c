#include "profile/finalize/launch.h"

#include "base/file.h"
#include "base/launch.h"
#include "profile/finalize/publish.h"
#include "profile/formats/native.h"
#include "profile/formats/text.h"
#include "record/finalizer.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

enum { CLOCK_SKEW_MICROS = 60000000 }; /* between the hosts of a job, at most */

uint64_t launch_of(const struct profile *profile)
{
    return strtoull(metadata_get(profile, profile->threads.items, META_LAUNCH) ?: "", NULL, 16);
}

uint64_t launch_of_file(const char *path)
{
    struct profile profile = {0};
    uint64_t launch =
        access(path, F_OK) == 0 && native_read(&profile, path) ? launch_of(&profile) : 0;
    profile_free(&profile);
    return launch;
}

bool launch_may_include(uint64_t launch, uint64_t start_micros)
{
    return launch && start_micros + CLOCK_SKEW_MICROS >= launch_start_micros(launch);
}

/* The label comes first, since the file may be large and is seldom of this launch. */
static uint64_t other_run_in(const char *path, uint64_t launch, uint64_t own_run)
{
    struct run_label label;
    bool found = launch && access(path, F_OK) == 0 && native_read_label(path, &label) &&
                 label.run != own_run && launch_may_include(launch, label.start) &&
                 launch_of_file(path) == launch;
    return found ? label.run : 0;
}

char *merged_path(const char *directory, const char *prefix, const char *suffix)
{
    bool has_prefix = prefix && *prefix;
    return string_format("%s/%s%s" MERGED_STEM "%s", directory, has_prefix ? prefix : "",
                         has_prefix ? "-" : "", suffix);
}

bool launch_has_written(const char *path, uint64_t launch)
{
    return other_run_in(path, launch, 0);
}

char *earlier_run_folder(const char *directory, uint64_t run)
{
    return string_format("%s/" EARLIER_RUN_PREFIX "%016" PRIx64, directory, run);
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

static void move_process(const char *directory, const char *native, uint64_t run)
{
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

/* False if the rank has no such files. Only context 0 may be missing among a run's. */
static bool clear_rank(const char *directory, int rank, uint64_t launch, uint64_t own_run)
{
    bool found = false;
    for (int context = 0;; context++) {
        AUTO_FREE char *path = native_path(directory, rank, context);
        uint64_t run = other_run_in(path, launch, own_run);
        if (run) {
            move_process(directory, path, run);
            found = true;
        } else if (context) {
            return found;
        }
    }
}

static void clear_merged(const struct profile *profile, const char *directory, uint64_t own_run)
{
    const char *prefix = metadata_get(profile, profile->threads.items, "TAU_PROFILE_PREFIX");
    AUTO_FREE char *xml = merged_path(directory, prefix, ".xml");
    AUTO_FREE char *native = merged_path(directory, prefix, NATIVE_SUFFIX);
    uint64_t run = other_run_in(native, launch_of(profile), own_run);
    if (!run)
        return;
    AUTO_FREE char *folder = earlier_run_folder_for(directory, run, basename(native));
    move_to_folder(directory, basename(xml), folder);
    move_to_folder(directory, basename(native), folder);
}

void launch_make_room(const struct profile *profile, const char *directory, int rank, int writers)
{
    uint64_t run = thread_label(profile, profile->threads.items).run;
    if (rank == 0)
        clear_merged(profile, directory, run);
    while (clear_rank(directory, rank, launch_of(profile), run))
        rank += writers;
}
