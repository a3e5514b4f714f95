/* `taut finalize`: turns the records that runs left behind into profiles. */
#include "profile/finalize/finalize.h"

#include "base/command.h"
#include "base/progress.h"
#include "base/text.h"
#include "profile/finalize/shared_symbols.h"
#include "profile/load.h"
#include "profile/notices.h"

#include <dirent.h>
#include <unistd.h>

extern const struct command finalize_command;
enum { FLAG_SEARCH_DIR = FLAG_LONG_ONLY };

static bool is_directory(const char *path)
{
    DIR *listing = opendir(path);
    return listing ? closedir(listing) == 0 : fail_at(path, 0, "%m");
}

struct tally {
    size_t written;
    struct string_table notices;
};
static struct tally tally;

/* A thousand ranks lack the same binary; that is said once. */
static void note_written(const struct profile *profile)
{
    tally.written++;
    notices_collect(&tally.notices, profile, NULL);
}

static bool finalize_folder(const char *folder, const struct finalize_options *options)
{
    struct profile left = {0};
    tally = (struct tally){0};
    if (!is_directory(folder))
        return false;
    records_take_back(folder);
    bool done = records_recover(folder, options, &left);
    progress_end();
    vector_each (line, &tally.notices.strings)
        warning("%s", *line);
    if (left.threads.count && access(folder, W_OK) != 0)
        done = fail("cannot write in %s: %m; copy its records to a folder of your own", folder);
    else if (left.threads.count)
        done = fail("some records in %s are not finalized: their processes still run, or their "
                    "files could not be written",
                    folder);
    else if (done && !tally.written)
        notice("%s holds no record; there is nothing to do", folder);
    if (tally.written)
        notice("wrote the profile of %zu process%s in %s", tally.written,
               tally.written == 1 ? "" : "es", folder);
    string_table_free(&tally.notices);
    profile_free(&left);
    return done;
}

static int run(int argc, char **argv)
{
    struct finalize_options options = {
        .progress = progress_show, .shared_symbols = shared_symbols, .written = note_written};
    bool done = true;
    while (command_next_flag(&finalize_command, argc, argv) == FLAG_SEARCH_DIR) {
        done &= is_directory(optarg);
        vector_push(&options.search_directories, optarg);
    }
    if (done && optind == argc)
        done = finalize_folder(profile_default_directory(), &options);
    else if (done)
        for (int i = optind; i < argc; i++)
            done &= finalize_folder(argv[i], &options);
    vector_free(&options.search_directories);
    return !done;
}

const struct command finalize_command = {
    .name = "taut finalize",
    .operands = "[FOLDER...]",
    .summary = "Turns the records of deferred or killed runs into profiles.",
    .details =
        "FOLDER is by default $PROFILEDIR or the working directory. Names come from the very\n"
        "binaries that ran; one that was rebuilt is refused, and its addresses stay offsets. The\n"
        "record is then kept, so that another try with --search-dir can name them.",
    .flags =
        (const struct flag[]){
            {FLAG_SEARCH_DIR, "search-dir", "DIR",
             "Also look for binaries and debug files below DIR. May be repeated."},
            {0}},
    .run = run,
};
