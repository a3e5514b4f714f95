/* Asks the real compiler how it sees the unit. One run of its preprocessor gives the include
 * folders, the macros, the #if branches taken, and the pragmas with their macros expanded. */
#include "base/file.h"
#include "instrumentor/unit.h"

#include <errno.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* Flags that would change the form of the output, or write a file. */
static bool disturbs(const char *flag)
{
    return word_is_among(flag, strlen(flag),
                         "-P -C -CC -H -dM -dN -dU -fdirectives-only -fpch-preprocess") ||
           starts_with(flag, "-Wp,-M") || starts_with(flag, "-ftime-trace");
}

static void make_command(const struct options *options, string_vector *command)
{
    for (char **word = options->command; *word; word++)
        if (!disturbs(*word))
            vector_push(command, *word);
    /* A script that stands in for the compiler must take this for a compile. Spack's adds no flags
     * at all if it sees -v, and only some unless -c comes before -E. */
    const char *language = options->cxx ? "c++" : "c";
    const char *const added[] = {"-c", "-E", "-dD",    "-dI",           "-Wp,-v",
                                 "-w", "-x", language, options->source, NULL};
    for (size_t i = 0; i < COUNT_OF(added); i++)
        vector_push(command, (char *)added[i]);
}

static bool run(struct unit *unit, int output, int messages)
{
    string_vector command = {0};
    make_command(&unit->options, &command);
    setenv("LC_ALL", "C", 1);
    unsetenv("DEPENDENCIES_OUTPUT");
    unsetenv("SUNPRO_DEPENDENCIES");
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, messages, STDERR_FILENO);
    const char *compiler = command.items[0];
    pid_t child;
    errno = posix_spawnp(&child, compiler, &actions, NULL, command.items, environ);
    int status = 0;
    bool ran = (!errno && waitpid(child, &status, 0) == child) ||
               unit_fail(unit, "cannot run %s: %m", compiler);
    posix_spawn_file_actions_destroy(&actions);
    vector_free(&command);
    return ran && (status == 0 || unit_fail(unit, "%s -E failed", compiler));
}

static bool read_back(int descriptor, text_buffer *text)
{
    AUTO_FREE char *path = string_format("/proc/self/fd/%d", descriptor);
    bool read = file_read(path, SOURCE_SIZE_LIMIT, text);
    text_append(text, "");
    close(descriptor);
    return read;
}

/* What -v prints: the search list, and the first error if there is one. */
static void read_messages(struct unit *unit, char *messages)
{
    string_vector *folders = NULL;
    for (char *line; (line = strsep(&messages, "\n"));) {
        if (unit->failure && strstr(line, "error: ")) {
            unit_fail(unit, "%s", line);
            return;
        }
        if (starts_with(line, "#include \""))
            folders = &unit->quote_folders;
        else if (starts_with(line, "#include <"))
            folders = &unit->include_folders;
        else if (folders && *line == ' ')
            vector_push(folders, string_copy(line + 1));
        else
            folders = NULL;
    }
}

bool compiler_preprocess(struct unit *unit)
{
    int output = memfd_create("output", MFD_CLOEXEC);
    int messages = memfd_create("messages", MFD_CLOEXEC);
    if (output < 0 || messages < 0)
        return unit_fail(unit, "cannot keep the preprocessor's output: %m");
    if (!unit_enter_source(unit, unit->options.source, false))
        return unit_fail(unit, "%s is not a file", unit->options.source);
    bool ran = run(unit, output, messages);
    text_buffer text = {0};
    if (read_back(messages, &text))
        read_messages(unit, text.items);
    if (ran && read_back(output, &text))
        preprocessed_read(unit, text.items);
    else if (ran)
        unit_fail(unit, "cannot read the preprocessor's output: %m");
    vector_free(&text);
    return !unit->failure;
}
