/* taut-merge: turns the records of a job into one tauprofile.xml and one native file. It is apart
 * from taut-finalize so that other runs never load libxml2. See record/bundle.h. */
#include "profile/finalize/history.h"
#include "profile/finalize/launch.h"
#include "profile/finalize/shared_symbols.h"
#include "profile/finalize/work.h"
#include "profile/formats/xml.h"
#include "profile/load.h"
#include "profile/merger/unbundle.h"

#include <unistd.h>

/* Such a serial program writes its own files, and joins the run before it. */
static bool follows_another_run(const struct finalization *work, const char *directory)
{
    if (work->record->header->ranks)
        return false;
    AUTO_FREE char *native =
        merged_path(directory, run_metadata(work, "TAU_PROFILE_PREFIX"), NATIVE_SUFFIX);
    return launch_has_written(native, launch_of(work->profile)) ||
           history_has_job_for(work->record->header, directory);
}

static bool add_record(struct profile *job, struct record *record, const char *directory)
{
    static const struct finalize_options options = {.shared_symbols = shared_symbols};
    struct profile profile = {0};
    struct finalization work = {record, &options, .profile = &profile};
    if (!record_index(record))
        return false;
    finalization_run(&work);
    bool published =
        !follows_another_run(&work, directory) && finalization_publish_parts(&work, directory);
    finalization_free(&work);
    profile_merge(job, &profile);
    return published;
}

static bool add_bundle(struct profile *job, const char *path, const char *directory)
{
    struct unbundler bundle = {.file = fopen(path, "r")};
    struct record record = {.name = path};
    bool done = bundle.file || fail("cannot read %s: %m", path);
    while (done && !unbundler_at_end(&bundle)) {
        record.blocks.count = 0;
        done = (unbundler_next(&bundle, &record.bytes) || fail_at(path, 0, "cut short")) &&
               add_record(job, &record, directory);
    }
    record_free(&record);
    unbundler_close(&bundle);
    return done;
}

static bool add_standard_input(struct profile *job, const char *directory)
{
    struct record record = {.name = "standard input"};
    record_fill(&record, stdin);
    bool done = add_record(job, &record, directory);
    record_free(&record);
    return done;
}

static bool write_job(struct profile *job, const char *directory)
{
    const char *prefix = metadata_get(job, job->threads.items, "TAU_PROFILE_PREFIX");
    AUTO_FREE char *xml = merged_path(directory, prefix, ".xml");
    AUTO_FREE char *native = merged_path(directory, prefix, NATIVE_SUFFIX);
    launch_make_room(job, directory, 0, 1);
    profile_sort_threads(job);
    if (!native_write(job, native))
        return false;
    if (xml_write(job, xml))
        return true;
    unlink(native); /* the ranks will write their own */
    return false;
}

int main(int argc, char **argv)
{
    static struct profile job;
    if (argc != 2 && argc != 3)
        return !fail("this program is for Taut's runtime, with TAU_PROFILE_FORMAT=merged");
    const char *directory = argv[1];
    bool read =
        argc == 3 ? add_bundle(&job, argv[2], directory) : add_standard_input(&job, directory);
    return !(read && (!job.threads.count || write_job(&job, directory)));
}
