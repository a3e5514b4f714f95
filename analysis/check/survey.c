#include "analysis/check/survey.h"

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

static void add_record(struct survey *survey, const char *const field[FINDING_FIELDS])
{
    long line = strtol(field[2], NULL, 10);
    if (equal(field[0], FINDING_MATCHED)) {
        index_map_intern(&survey->matched_lines, (uint64_t)line, 0);
        return;
    }
    AUTO_FREE char *key = string_format("%s\n%s\n%s\n%s", field[1], field[2], field[3], field[4]);
    if (string_table_intern(&survey->seen, key, strlen(key)) == survey->findings.count)
        vector_push(&survey->findings,
                    {string_copy(field[1]), string_copy(field[3]), string_copy(field[4]), line});
}

static void add_records(struct survey *survey, const text_buffer *output)
{
    const char *field[FINDING_FIELDS];
    size_t count = 0;
    for (const char *at = output->items; at < output->items + output->count; at += strlen(at) + 1) {
        field[count++ % FINDING_FIELDS] = at;
        if (count % FINDING_FIELDS == 0)
            add_record(survey, field);
    }
}

static int run_instrumentor(const struct survey *survey, const char *program,
                            const char *select_file, const struct compilation *compilation,
                            text_buffer *output)
{
    const char *const front[] = {
        program,    "--list",    "--language",        compilation->language,
        "--select", select_file, compilation->source, "--"};
    string_vector words = {0};
    for (size_t i = 0; i < COUNT_OF(front); i++) {
        vector_push(&words, (char *)front[i]);
        if (i == 0 && (survey->all || survey->headers))
            vector_push(&words, survey->all ? "--all" : "--headers");
    }
    vector_each (word, &compilation->command)
        vector_push(&words, *word);
    vector_push(&words, NULL);
    int status = capture(words.items, compilation->directory, output);
    vector_free(&words);
    return status;
}

bool survey_add(struct survey *survey, const char *select_file,
                const struct compilation *compilation)
{
    char program[PATH_MAX];
    if (!home_path(INSTRUMENT_PROGRAM, program))
        return fail("this Taut was built without libclang, and cannot read sources");
    if (!compilation->language) {
        vector_push(&survey->unread,
                    string_format("%s: it is not a C or C++ source", compilation->source));
        return true;
    }
    text_buffer output = {0};
    int status = run_instrumentor(survey, program, select_file, compilation, &output);
    if (status == -1)
        fail_at(compilation->source, 0, "cannot run the instrumentor in %s: %m",
                compilation->directory ? compilation->directory : ".");
    else if (status == 0)
        add_records(survey, &output);
    else
        vector_push(&survey->unread, string_format("%s: %s", compilation->source,
                                                   WEXITSTATUS(status) == INSTRUMENT_FALL_BACK
                                                       ? trim(output.items)
                                                       : "the instrumentor failed"));
    vector_free(&output);
    return status != -1;
}

void survey_free(struct survey *survey)
{
    vector_each (finding, &survey->findings) {
        free(finding->file);
        free(finding->name);
        free(finding->reason);
    }
    vector_free(&survey->findings);
    string_table_free(&survey->seen);
    index_map_free(&survey->matched_lines);
    string_vector_free(&survey->unread);
}
