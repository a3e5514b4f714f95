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
    return strtoull(metadata_get(profile, profile->threads.items, "TAUT_LAUNCH") ?: "", NULL, 16);
}

/* The label comes first, since the file may be large and is seldom of this launch. */
static struct run_label label_in_launch(const char *path, uint64_t launch)
{
    struct run_label label;
    struct profile profile = {0};
    bool found = launch && access(path, F_OK) == 0 && native_read_label(path, &label) &&
                 (uint64_t)label.start + CLOCK_SKEW_MICROS >= launch_start_micros(launch) &&
                 native_read(&profile, path) && launch_of(&profile) == launch;
    profile_free(&profile);
    return found ? label : (struct run_label){0};
}

uint64_t launch_run_in(const char *path, uint64_t launch)
{
    return label_in_launch(path, launch).run;
}

void launch_join_job(struct record_header *header, const char *directory)
{
    if (header->ranks)
        return;
    AUTO_FREE char *first_path = native_path(directory, 0, 0);
    AUTO_FREE char *merged_path = string_format("%s/" MERGED_STEM NATIVE_SUFFIX, directory);
    struct run_label first = label_in_launch(first_path, header->run);
    struct run_label merged = label_in_launch(merged_path, header->run);
    if (!merged.run && (!first.run || first.run == header->run))
        return;
    header->run = merged.start > first.start ? merged.run : first.run;
    header->flags |= RECORD_CHILD;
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
static bool clear_rank(const struct finalization *work, const char *directory, int rank)
{
    bool found = false;
    for (int context = 0;; context++) {
        AUTO_FREE char *path = native_path(directory, rank, context);
        uint64_t run = launch_run_in(path, launch_of(work->profile));
        if (run && run != work->record->header->run) {
            move_process(directory, path, run);
            found = true;
        } else if (context) {
            return found;
        }
    }
}

/* The ranks share out those of a larger job. */
void launch_make_room(const struct finalization *work, const char *directory)
{
    const struct record_header *header = work->record->header;
    for (int rank = header->rank; header->ranks && clear_rank(work, directory, rank);)
        rank += header->ranks;
}
