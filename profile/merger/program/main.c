/* taut-merge: turns the records of a job into one tauprofile.xml and one native file. It is apart
 * from taut-finalize so that other runs never load libxml2. See record/bundle.h. */
#include "profile/finalize/launch.h"
#include "profile/finalize/publish.h"
#include "profile/finalize/shared_symbols.h"
#include "profile/finalize/work.h"
#include "profile/formats/xml.h"
#include "profile/load.h"
#include "profile/merger/unbundle.h"

#include <unistd.h>

static bool add_record(struct profile *job, struct record *record, const char *directory)
{
    static const struct finalize_options options = {.shared_symbols = shared_symbols};
    struct profile profile = {0};
    struct finalization work = {record, &options, .profile = &profile};
    if (!record_index(record))
        return false;
    finalization_run(&work);
    /* A script's second serial program writes its own files, as a child does. */
    bool published = (record->header->ranks || !follows_sibling(&work, directory)) &&
                     finalization_publish_parts(&work, directory);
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
    AUTO_FREE char *xml = merged_path(job, directory, ".xml");
    AUTO_FREE char *native = merged_path(job, directory, NATIVE_SUFFIX);
    launch_clear_merged(job, directory, 0); /* they are never ours, even with our id */
    launch_make_room(job, directory,
                     (struct writer){.run = thread_label(job, job->threads.items).run});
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
