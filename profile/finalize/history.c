#include "profile/finalize/history.h"

#include "base/launch.h"
#include "profile/finalize/launch.h"
#include "profile/finalize/publish.h"
#include "profile/formats/native.h"

#include <dirent.h>
#include <unistd.h>

void history_add_records(struct history *history, const found_records *records)
{
    struct index_map runs = {0};
    vector_each (found, records) {
        const struct record_header *header = &found->header;
        size_t next = history->evidence.count;
        if (header->ranks && index_map_intern(&runs, header->run, next) == next)
            vector_push(&history->evidence, {header->run, header->start_micros, OF_RECORD,
                                             .path = string_copy(found->path)});
    }
    index_map_free(&runs);
}

/* Takes the path. */
static void add_file(struct history *history, enum evidence_kind kind, char *path)
{
    struct run_label label;
    if (access(path, F_OK) == 0 && native_read_label(path, &label))
        vector_push(&history->evidence, {label.run, label.start, kind, .path = path});
    else
        free(path);
}

/* A job that died has no context 0 yet, but the program that joined it has the next. */
static void add_process_files(struct history *history, const char *directory)
{
    for (int context = 0; context <= 1; context++)
        add_file(history, OF_PROCESS_FILE, native_path(directory, 0, context));
}

/* Without listing the directory. */
static void add_usual_files(struct history *history, const char *directory)
{
    add_process_files(history, directory);
    add_file(history, OF_MERGED_FILE, string_format("%s/" MERGED_STEM NATIVE_SUFFIX, directory));
}

void history_add_files(struct history *history, const char *directory)
{
    add_process_files(history, directory);
    DIR *listing = opendir(directory);
    for (const struct dirent *entry; listing && (entry = readdir(listing));)
        if (ends_with(entry->d_name, MERGED_STEM NATIVE_SUFFIX))
            add_file(history, OF_MERGED_FILE, string_format("%s/%s", directory, entry->d_name));
    if (listing)
        closedir(listing);
}

void history_add_earlier_runs(struct history *history, const char *directory)
{
    DIR *listing = opendir(directory);
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        if (!starts_with(entry->d_name, EARLIER_RUN_PREFIX))
            continue;
        AUTO_FREE char *folder = string_format("%s/%s", directory, entry->d_name);
        history_add_files(history, folder);
    }
    if (listing)
        closedir(listing);
}

void history_free(struct history *history)
{
    vector_each (evidence, &history->evidence)
        free(evidence->path);
    vector_free(&history->evidence);
}

uint64_t history_run_after(const struct history *history, uint64_t micros)
{
    uint64_t run = 0;
    vector_each (evidence, &history->evidence) {
        if (evidence->start_micros > micros) {
            micros = evidence->start_micros;
            run = evidence->run;
        }
    }
    return run;
}

static uint64_t launch_of_record(const char *path)
{
    struct record record;
    uint64_t launch = 0;
    if (access(path, F_OK))
        return 0; /* it has just written its files */
    if (record_load(&record, path)) {
        record_each(struct metadata_block, block, &record, BLOCK_METADATA)
        {
            if (equal(block->text, META_LAUNCH))
                launch = strtoull(next_text(block->text), NULL, 16);
        }
    }
    record_free(&record);
    return launch;
}

static bool is_of_launch(struct run_evidence *evidence, uint64_t launch)
{
    if (!launch_may_include(launch, evidence->start_micros))
        return false;
    if (!evidence->is_read)
        evidence->launch =
            (evidence->kind == OF_RECORD ? launch_of_record : launch_of_file)(evidence->path);
    evidence->is_read = true;
    return evidence->launch == launch;
}

static int latest_first(const void *a, const void *b)
{
    uint64_t first = ((const struct run_evidence *)a)->start_micros;
    uint64_t second = ((const struct run_evidence *)b)->start_micros;
    return (first < second) - (first > second);
}

static bool can_join(const struct record_header *header)
{
    return !header->ranks && !(header->run & NOT_A_LAUNCH);
}

/* A merged file of the launch's serial programs has taken context 0, whenever it was written. */
static const struct run_evidence *find_joined(struct history *history, uint64_t launch,
                                              uint64_t end_micros)
{
    const struct run_evidence *own = NULL;
    vector_sort(&history->evidence, latest_first);
    vector_each (evidence, &history->evidence) {
        if (evidence->run == launch && evidence->kind == OF_MERGED_FILE)
            own = evidence;
        if (evidence->run != launch && evidence->start_micros <= end_micros &&
            is_of_launch(evidence, launch))
            return evidence;
    }
    return own;
}

void history_join(struct history *history, struct record_header *header, uint64_t end_micros)
{
    const struct run_evidence *joined =
        can_join(header) ? find_joined(history, header->run, end_micros) : NULL;
    if (!joined)
        return;
    header->run = joined->run;
    header->flags |= RECORD_CHILD;
}

static void add_directory(struct history *history, const char *directory)
{
    found_records records = {0};
    records_find(&records, directory, true);
    history_add_records(history, &records);
    records_free(&records);
    history_add_files(history, directory);
}

void history_join_now(struct record_header *header, const char *directory)
{
    if (!can_join(header))
        return;
    struct history history = {0};
    if (header->flags & RECORD_CHILD) /* there may be thousands of them */
        add_usual_files(&history, directory);
    else
        add_directory(&history, directory);
    history_join(&history, header, NOT_ENDED);
    history_free(&history);
}

bool history_has_job_for(const struct record_header *header, const char *directory)
{
    if (!can_join(header))
        return false;
    struct history history = {0};
    add_directory(&history, directory);
    const struct run_evidence *joined = find_joined(&history, header->run, NOT_ENDED);
    bool found = joined && joined->kind != OF_MERGED_FILE;
    history_free(&history);
    return found;
}
