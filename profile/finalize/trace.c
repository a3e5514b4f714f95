/* Gives a process's trace its place among the files of its run. */
#include "profile/finalize/trace.h"

#include "base/file.h"
#include "base/home.h"
#include "base/launch.h"
#include "profile/finalize/launch.h"
#include "profile/trace/index.h"

#include <fcntl.h>
#include <inttypes.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static bool text_ends_within(const struct block *block, const char *text)
{
    return memchr(text, '\0', (const char *)block + block->size - text);
}

static const struct trace_file_block *file_block(const struct finalization *work)
{
    const struct trace_file_block *block =
        record_next(work->record, BLOCK_TRACE_FILE, sizeof *block, &(size_t){0});
    return block && text_ends_within(&block->block, block->path) && *block->path == '/' ? block
                                                                                        : NULL;
}

const char *trace_live_path(const struct finalization *work)
{
    return file_block(work) ? file_block(work)->path : NULL;
}

static char *final_path(const char *directory, int rank, int context, const char *suffix)
{
    return string_format("%s/" TRACE_PREFIX "%d.%d%s", directory, rank, context, suffix);
}

static char *index_path_of(const char *directory, int rank, int context)
{
    return final_path(directory, rank, context, TRACE_INDEX_SUFFIX);
}

static bool peek(const char *directory, int rank, int context, struct index_header *header)
{
    AUTO_FREE char *path = index_path_of(directory, rank, context);
    return index_peek(path, header);
}

static bool all_ranks_are_in(const char *directory, const struct record_header *own)
{
    struct index_header other;
    for (int step = 1; step < own->ranks; step++)
        if (!peek(directory, (int)(((int64_t)own->rank + step) % own->ranks), 0, &other) ||
            other.run != own->run)
            return false;
    return true;
}

static bool run_quietly(char *const *arguments, int log)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, log, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, log, STDERR_FILENO);
    pid_t child;
    int status;
    bool ran = posix_spawn(&child, arguments[0], &actions, NULL, arguments, environ) == 0 &&
               waitpid(child, &status, 0) == child;
    posix_spawn_file_actions_destroy(&actions);
    return ran && status == 0;
}

/* The last rank to get here does it; its log keeps any other out, and stays if the export fails. */
static void export_run(const struct finalization *work, const char *directory, char *index_path)
{
    const struct record_header *header = work->record->header;
    enum trace_export wish = file_block(work)->export;
    char taut[PATH_MAX];
    if (wish == EXPORT_NOTHING || header->flags & RECORD_CHILD ||
        !all_ranks_are_in(directory, header) || !home_path("bin/taut", taut))
        return;
    AUTO_FREE char *log_path =
        string_format("%s/" TRACE_PREFIX "export-%016" PRIx64 ".log", directory, header->run);
    int log = open(log_path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (log < 0)
        return;
    AUTO_FREE char *output =
        string_format("%s%s", directory, wish == EXPORT_OTF2 ? "" : "/" TRACE_PREFIX "json");
    char *format = wish == EXPORT_OTF2 ? "otf2" : "chrome";
    if (run_quietly((char *[]){taut, "export", "--format", format, "-o", output, index_path, NULL},
                    log))
        unlink(log_path);
    else
        warning("the trace could not be exported; %s says why", log_path);
    close(log);
}

/* An index names no launch, so its time has to tell. */
static bool is_of_launch(uint64_t launch, const struct index_header *other)
{
    return launch && other->start_micros >= launch_start_micros(launch);
}

static uint64_t other_run_of_trace(const char *path, uint64_t launch, uint64_t own_run)
{
    struct index_header other;
    bool found = index_peek(path, &other) && other.run != own_run && is_of_launch(launch, &other);
    return found ? other.run : 0;
}

struct trace_files {
    struct launch_files files;
    enum trace_export wish; /* only the export that this would overwrite is moved */
};

static void move_export(enum trace_export wish, const char *directory, const char *folder)
{
    AUTO_FREE char *anchor = string_format("%s/" OTF2_ARCHIVE_NAME ".otf2", directory);
    if (wish == EXPORT_PERFETTO)
        move_to_folder(directory, TRACE_PREFIX "json", folder);
    if (wish != EXPORT_OTF2 || access(anchor, F_OK))
        return; /* without the anchor, a folder of that name is the user's */
    move_to_folder(directory, OTF2_ARCHIVE_NAME, folder);
    move_to_folder(directory, OTF2_ARCHIVE_NAME ".def", folder);
    move_to_folder(directory, basename(anchor), folder);
}

static void move_trace(const struct launch_files *files, struct thread_id id, uint64_t run)
{
    const char *directory = files->directory;
    AUTO_FREE char *index = index_path_of(directory, id.rank, id.context);
    AUTO_FREE char *events = final_path(directory, id.rank, id.context, TRACE_EVENTS_SUFFIX);
    AUTO_FREE char *folder = earlier_run_folder_for(directory, run, basename(index));
    if (id.rank == 0 && id.context == 0)
        move_export(((const struct trace_files *)files)->wish, directory, folder);
    move_to_folder(directory, basename(events), folder);
    move_to_folder(directory, basename(index), folder);
}

/* A run that died must not overwrite one that came after it, which may have left only traces. */
static uint64_t later_run_in(const char *directory, const struct finalization *work)
{
    const struct record_header *header = work->record->header;
    struct index_header first;
    if (work->later_run || !peek(directory, 0, 0, &first) || first.run == header->run ||
        first.start_micros < header->start_micros)
        return work->later_run;
    return first.run;
}

/* Returns the directory that the trace goes to. */
static char *make_room(const struct finalization *work, const char *live)
{
    AUTO_FREE char *directory = string_slice(live, strrchr(live, '/') - live);
    uint64_t later = later_run_in(directory, work);
    struct trace_files traces = {
        {directory, launch_of(work->profile), index_path_of, other_run_of_trace, move_trace},
        file_block(work)->export};
    launch_clear(&traces.files, writer_for(work, later));
    if (!later)
        return string_copy(directory);
    char *aside = earlier_run_folder(directory, work->record->header->run);
    directory_create(aside);
    return aside;
}

/* That of its profile, unless no profiles are written to tell the processes of a run apart. */
static int choose_context(const struct finalization *work, const char *directory)
{
    const struct record_header *header = work->record->header;
    int context = work->profile->threads.items->id.context;
    struct index_header other;
    while (peek(directory, header->rank, context, &other) && other.run == header->run &&
           other.first_clock.ticks != header->first_clock.ticks &&
           (header->flags & RECORD_CHILD || is_of_launch(launch_of(work->profile), &other)))
        context++;
    return context;
}

static bool write_index(const struct finalization *work, int context, uint64_t events_size,
                        const char *path)
{
    struct output_file file;
    if (!output_open(&file, path))
        return false;
    text_buffer index = {0};
    trace_build_index(work, context, events_size, &index);
    fwrite(index.items, 1, index.count, file.stream);
    vector_free(&index);
    return output_commit(&file);
}

static bool publish_trace(struct finalization *work, const char *profile_directory)
{
    const char *written = trace_live_path(work);
    if (!written || work->live)
        return true;
    /* The folder may have been moved since the run. */
    AUTO_FREE char *beside = string_format("%s/%s", profile_directory, basename(written));
    const char *live = access(beside, F_OK) == 0 ? beside : written;
    struct stat status;
    if (stat(live, &status)) {
        warning("the trace of process %d is gone: %s: %m", work->record->header->pid, live);
        return true;
    }
    AUTO_FREE char *directory = make_room(work, live);
    int rank = work->record->header->rank;
    int context = choose_context(work, directory);
    AUTO_FREE char *index = index_path_of(directory, rank, context);
    AUTO_FREE char *events = final_path(directory, rank, context, TRACE_EVENTS_SUFFIX);
    /* The index comes last, so that whoever sees it finds the events too. */
    if (rename(live, events))
        return fail("cannot write %s: %m", events);
    if (!write_index(work, context, status.st_size, index)) {
        rename(events, live);
        return false;
    }
    export_run(work, directory, index);
    return true;
}

const struct finalize_part trace_part = {.publish = publish_trace};
