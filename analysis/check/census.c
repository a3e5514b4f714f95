#include "analysis/check/census.h"

#include "base/file.h"
#include "base/home.h"
#include "instrumentor/contract.h"

#include <errno.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LISTING_LIMIT = 1 << 30 };

/* Returns the wait status, or -1 with errno. */
static int capture(char *const *words, const char *directory, text_buffer *output)
{
    int file = memfd_create("findings", MFD_CLOEXEC), status = -1;
    if (file < 0)
        return -1;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, file, STDOUT_FILENO);
    posix_spawn_file_actions_addchdir_np(&actions, directory ? directory : ".");
    pid_t child;
    errno = posix_spawn(&child, words[0], &actions, NULL, words, environ);
    AUTO_FREE char *path = string_format("/proc/self/fd/%d", file);
    if (errno || waitpid(child, &status, 0) < 0 || !file_read(path, LISTING_LIMIT, output))
        status = -1;
    posix_spawn_file_actions_destroy(&actions);
    close(file);
    text_append(output, "");
    return status;
}

static void add_record(struct census *census, const char *const field[FINDING_FIELDS])
{
    long line = strtol(field[2], NULL, 10);
    if (equal(field[0], FINDING_MATCHED)) {
        index_map_intern(&census->matched_lines, (uint64_t)line, 0);
        return;
    }
    AUTO_FREE char *key = string_format("%s\n%s\n%s\n%s", field[1], field[2], field[3], field[4]);
    if (string_table_intern(&census->seen, key, strlen(key)) == census->findings.count)
        vector_push(&census->findings,
                    {string_copy(field[1]), string_copy(field[3]), string_copy(field[4]), line});
}

static void add_records(struct census *census, const text_buffer *output)
{
    const char *field[FINDING_FIELDS];
    size_t count = 0;
    for (const char *at = output->items; at < output->items + output->count; at += strlen(at) + 1) {
        field[count++ % FINDING_FIELDS] = at;
        if (count % FINDING_FIELDS == 0)
            add_record(census, field);
    }
}

static int run_instrumentor(const struct census *census, const char *program,
                            const char *select_file, const struct compilation *compilation,
                            text_buffer *output)
{
    const char *const front[] = {
        program,    "--list",    "--language",        compilation->language,
        "--select", select_file, compilation->source, "--"};
    string_vector words = {0};
    for (size_t i = 0; i < COUNT_OF(front); i++) {
        vector_push(&words, (char *)front[i]);
        if (i == 0 && (census->all || census->headers))
            vector_push(&words, census->all ? "--all" : "--headers");
    }
    vector_each (word, &compilation->command)
        vector_push(&words, *word);
    vector_push(&words, NULL);
    int status = capture(words.items, compilation->directory, output);
    vector_free(&words);
    return status;
}

bool census_add(struct census *census, const char *select_file,
                const struct compilation *compilation)
{
    char program[PATH_MAX];
    if (!home_path(INSTRUMENT_PROGRAM, program))
        return fail("this Taut was built without libclang, and cannot read sources");
    if (!compilation->language) {
        vector_push(&census->unread,
                    string_format("%s: it is not a C or C++ source", compilation->source));
        return true;
    }
    text_buffer output = {0};
    int status = run_instrumentor(census, program, select_file, compilation, &output);
    if (status == -1)
        fail_at(compilation->source, 0, "cannot run the instrumentor in %s: %m",
                compilation->directory ? compilation->directory : ".");
    else if (status == 0)
        add_records(census, &output);
    else
        vector_push(&census->unread, string_format("%s: %s", compilation->source,
                                                   WEXITSTATUS(status) == INSTRUMENT_FALL_BACK
                                                       ? trim(output.items)
                                                       : "the instrumentor failed"));
    vector_free(&output);
    return status != -1;
}

void census_free(struct census *census)
{
    vector_each (finding, &census->findings) {
        free(finding->file);
        free(finding->name);
        free(finding->reason);
    }
    vector_free(&census->findings);
    string_table_free(&census->seen);
    index_map_free(&census->matched_lines);
    string_vector_free(&census->unread);
}
