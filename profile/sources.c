#include "profile/sources.h"

#include "base/progress.h"
#include "profile/finalize/finalize.h"
#include "profile/finalize/shared_symbols.h"
#include "profile/formats/text.h"
#include "record/finalizer.h"
#include "record/record.h"

#include <dirent.h>
#include <sys/stat.h>

struct search {
    struct source_list *list;
    const struct load_request *request;
    struct text_reader *reader;
    size_t operand;
    const char *prefix;
};

void source_free(struct source *source)
{
    free(source->path);
    if (source->snapshot)
        profile_free(source->snapshot);
    free(source->snapshot);
}

void sources_free(struct source_list *list)
{
    vector_each (source, &list->sources)
        source_free(source);
    vector_free(&list->sources);
    string_table_free(&list->metrics);
}

static struct source *add_source(struct search *search, enum source_kind kind, const char *path)
{
    return vector_push(&search->list->sources,
                       {.kind = kind, .path = string_copy(path), .operand = search->operand});
}

static bool label_text(struct search *search, struct source *source)
{
    const char *metric;
    if (!text_read_label(search->reader, source->path, &source->label, &metric))
        return false;
    source->metric = string_table_intern(&search->list->metrics, metric, strlen(metric));
    return true;
}

static struct source *add_formatted(struct search *search, const struct format *format,
                                    const char *path)
{
    struct source *source =
        add_source(search, format->read == native_read ? SOURCE_NATIVE : SOURCE_OTHER, path);
    source->format = format;
    return source;
}

static const struct finalize_options finalizing = {.progress = progress_show,
                                                   .shared_symbols = shared_symbols};

/* Two jobs may be running in one directory. */
static struct run_label keep_newest_snapshots(struct profile *snapshots)
{
    struct run_label newest = {0};
    vector_each (thread, &snapshots->threads)
        if (thread_label(snapshots, thread).start >= newest.start)
            newest = thread_label(snapshots, thread);
    size_t kept = 0;
    vector_each (thread, &snapshots->threads) {
        if (thread_label(snapshots, thread).run == newest.run)
            snapshots->threads.items[kept++] = *thread;
        else
            thread_free(thread);
    }
    if (kept < snapshots->threads.count)
        notice("ignoring the records of an earlier run");
    snapshots->threads.count = kept;
    return newest;
}

static bool add_records(struct search *search, const char *path, __typeof__(record_read) *take)
{
    struct profile *snapshots = allocate(1, sizeof *snapshots);
    struct source *source = add_source(search, SOURCE_SNAPSHOT, path);
    source->snapshot = snapshots;
    bool whole = take(snapshots, path, &finalizing);
    source->label = keep_newest_snapshots(snapshots);
    if (!snapshots->threads.count) {
        source_free(source);
        search->list->sources.count--;
    }
    return whole;
}

static bool recover_directory(struct profile *snapshots, const char *directory,
                              const struct finalize_options *options)
{
    return records_recover(directory, options, snapshots);
}

static bool add_file(struct search *search, const char *path)
{
    const struct format *format;
    search->list->whole_run = false;
    if (ends_with(path, RECORD_SUFFIX))
        return add_records(search, path, record_read);
    if (!format_of_file(path, &format))
        return false;
    if (format) {
        add_formatted(search, format, path);
        return true;
    }
    struct source *source = add_source(search, SOURCE_TEXT, path);
    if (!text_name_parse(basename(path), &source->id, &(size_t){0}))
        source->id = (struct thread_id){0};
    return label_text(search, source);
}

static char *path_within(const char *directory, const char *name)
{
    if (equal(directory, "."))
        return string_copy(name);
    return string_format("%s%s%s", directory, ends_with(directory, "/") ? "" : "/", name);
}

static bool has_type(const char *path, const struct dirent *entry, unsigned char type)
{
    struct stat status;
    if (entry->d_type != DT_UNKNOWN && entry->d_type != DT_LNK)
        return entry->d_type == type;
    return stat(path, &status) == 0 && IFTODT(status.st_mode) == type;
}

static bool list_directory(struct search *search, const char *directory, bool metric_folder);

static bool add_entry(struct search *search, const char *path, const struct dirent *entry,
                      bool metric_folder)
{
    const char *name = entry->d_name;
    if (!metric_folder && starts_with(name, MULTI_PREFIX) && has_type(path, entry, DT_DIR))
        return list_directory(search, path, true);
    if (*name == '.' || !has_type(path, entry, DT_REG))
        return true;
    struct thread_id id;
    size_t length;
    if (text_name_parse(name, &id, &length) && length == strlen(search->prefix) &&
        starts_with(name, search->prefix)) {
        struct source *source = add_source(search, SOURCE_TEXT, path);
        source->id = id;
        source->in_metric_folder = metric_folder;
    } else if (!metric_folder && equal(search->prefix, PROFILE_PREFIX) &&
               format_left_by_run(name)) {
        add_formatted(search, format_left_by_run(name), path);
    }
    return true;
}

static bool list_directory(struct search *search, const char *directory, bool metric_folder)
{
    struct dirent **entries;
    int count = scandir(directory, &entries, NULL, versionsort);
    if (count < 0)
        return fail_at(directory, 0, "%m");
    bool listed = true;
    for (int i = 0; i < count; i++) {
        AUTO_FREE char *path = path_within(directory, entries[i]->d_name);
        listed = listed && add_entry(search, path, entries[i], metric_folder);
        free(entries[i]);
    }
    free(entries);
    return listed;
}

static bool label_source(struct search *search, struct source *source)
{
    if (source->kind == SOURCE_TEXT && !label_text(search, source))
        return false;
    if (source->format && !source->format->read_label(source->path, &source->label)) {
        notice("to read the directory's other files, move %s away", source->path);
        return false;
    }
    struct stat status;
    if (!source->label.start && stat(source->path, &status) == 0)
        source->label.start = status.st_mtim.tv_sec * 1000000LL + status.st_mtim.tv_nsec / 1000;
    return true;
}

static bool add_directory(struct search *search, const char *directory)
{
    struct source_list *list = search->list;
    size_t first = list->sources.count;
    if (equal(search->prefix, PROFILE_PREFIX) && !add_records(search, directory, recover_directory))
        return false;
    if (!list_directory(search, directory, false))
        return false;
    if (list->sources.count == first)
        return fail("no profile in %s: found no %s.N.C.T files%s",
                    equal(directory, ".") ? "this directory" : directory, search->prefix,
                    equal(search->prefix, PROFILE_PREFIX)
                        ? ", MULTI__ folders, tauprofile.xml or " NATIVE_SUFFIX " files"
                        : "");
    for (size_t i = first; i < list->sources.count; i++) {
        if (!label_source(search, &list->sources.items[i]))
            return false;
        progress_show("finding the run", i + 1 - first, list->sources.count - first);
    }
    sources_keep_newest_run(list, first, search->request->tables_only);
    return true;
}

static bool add_operand(struct search *search, const char *path)
{
    struct stat status;
    if (stat(path, &status))
        return fail_at(path, 0, "%m");
    if (S_ISDIR(status.st_mode))
        return add_directory(search, path);
    if (!S_ISREG(status.st_mode))
        return fail_at(path, 0, "a profile is read from a file or a directory, not from a stream");
    return add_file(search, path);
}

const char *profile_default_directory(void)
{
    const char *directory = getenv("PROFILEDIR");
    return directory && *directory ? directory : ".";
}

bool sources_find(struct source_list *empty, const struct load_request *request)
{
    struct search search = {empty, request, text_reader_new(), 0,
                            request->prefix ? request->prefix : PROFILE_PREFIX};
    empty->whole_run = true;
    bool found = request->path_count || add_operand(&search, profile_default_directory());
    for (; found && search.operand < request->path_count; search.operand++)
        found = add_operand(&search, request->paths[search.operand]);
    text_reader_free(search.reader);
    return found;
}
