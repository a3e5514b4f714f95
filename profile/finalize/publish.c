#include "profile/finalize/publish.h"

#include "profile/finalize/launch.h"
#include "profile/formats/native.h"
#include "profile/formats/text.h"
#include "record/finalizer.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

char *native_path(const char *directory, int rank, int context)
{
    return string_format("%s/" NATIVE_PROCESS_NAME, directory, rank, context);
}

static uint64_t number_in(const struct profile *profile, const char *key, int base)
{
    const char *text = metadata_get(profile, profile->threads.items, key);
    return text ? strtoull(text, NULL, base) : 0;
}

bool file_origin_of(const char *directory, int rank, int context, struct file_origin *origin)
{
    AUTO_FREE char *path = native_path(directory, rank, context);
    struct profile profile = {0};
    bool found = access(path, F_OK) == 0 && native_read(&profile, path);
    if (found)
        *origin = (struct file_origin){number_in(&profile, META_RUN, 16),
                                       number_in(&profile, META_START, 10),
                                       number_in(&profile, "pid", 10), launch_of(&profile)};
    profile_free(&profile);
    return found;
}

static bool is_taken(const char *directory, const struct record_header *header, int context)
{
    struct file_origin origin;
    return file_origin_of(directory, header->rank, context, &origin) && origin.run == header->run;
}

/* A run's contexts have no gaps, so thousands of children need only a few reads each. */
int free_context(const char *directory, const struct record_header *header)
{
    int taken = 0;
    int vacant = 1;
    for (; is_taken(directory, header, vacant); vacant *= 2)
        taken = vacant;
    while (vacant - taken > 1) {
        int middle = taken + (vacant - taken) / 2;
        *(is_taken(directory, header, middle) ? &taken : &vacant) = middle;
    }
    return vacant;
}

void set_context(struct profile *profile, int context)
{
    vector_each (thread, &profile->threads)
        thread->id.context = context;
}

int lock_directory(const char *directory)
{
    int descriptor = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    flock(descriptor, LOCK_EX); /* a file system without locks leaves a small race */
    return descriptor;
}

/* An earlier process in this place may have had more threads. Its first ones are overwritten. */
static void remove_further_threads(const char *directory, struct thread_id last)
{
    for (int thread = last.thread + 1;; thread++) {
        AUTO_FREE char *path = string_format("%s/" PROFILE_PREFIX ".%d.%d.%d", directory, last.rank,
                                             last.context, thread);
        if (unlink(path))
            return;
    }
}

static bool write_profile(struct finalization *work, const char *directory)
{
    struct profile *profile = work->profile;
    struct thread_id last = profile->threads.items[profile->threads.count - 1].id;
    AUTO_FREE char *native = native_path(directory, last.rank, last.context);
    if (!equal(run_metadata(work, "TAU_PROFILE_FORMAT"), "none")) {
        if (!text_write(profile, directory, PROFILE_PREFIX))
            return false;
        remove_further_threads(directory, last);
    }
    return native_write(profile, native);
}

/* The programs that one launch script starts are not each other's children. */
bool follows_sibling(const struct finalization *work, const char *directory)
{
    const struct record_header *header = work->record->header;
    uint64_t launch = launch_of(work->profile);
    struct file_origin first;
    return launch &&
           ((file_origin_of(directory, header->rank, 0, &first) && first.run == header->run &&
             first.launch == launch && first.pid != header->pid) ||
            (header->run == launch && merged_run_in(work->profile, directory) == launch));
}

bool needs_free_context(const struct finalization *work, const char *directory)
{
    const struct record_header *header = work->record->header;
    return header->context < 0 &&
           (header->flags & RECORD_CHILD || follows_sibling(work, directory));
}

bool publish(struct finalization *work, const char *directory, const char *prefix)
{
    const struct record_header *header = work->record->header;
    if (!work->profile->threads.count)
        return true;
    if (equal(prefix, PROFILE_PREFIX))
        launch_make_room(work->profile, directory, writer_for(work, 0));
    if (needs_free_context(work, directory))
        set_context(work->profile, free_context(directory, header));
    if (!equal(prefix, PROFILE_PREFIX))
        return text_write(work->profile, directory, prefix);
    if (!equal(run_metadata(work, "TAU_PROFILE"), "off") && !write_profile(work, directory))
        return false;
    return finalization_publish_parts(work, directory);
}
