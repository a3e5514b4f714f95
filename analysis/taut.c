/* The `taut` command: finds the verb. Installed as `pprof` or `paraprof`, it is that verb. */
#include "base/command.h"
#include "base/home.h"
#include "base/text.h"

#include <stdio.h>

#define VERB(command_name) extern const struct command command_name;
#include "analysis/verbs.def"
#undef VERB

static const struct command *const verbs[] = {
#define VERB(command_name) &(command_name),
#include "analysis/verbs.def"
    NULL,
};

static const char *words_of(const struct command *verb)
{
    return verb->name + (starts_with(verb->name, "taut ") ? strlen("taut ") : 0);
}

/* How many arguments spell out the verb; 0 if they do not. */
static int spelled_by(const struct command *verb, int argc, char **argv)
{
    const char *rest = words_of(verb);
    for (int used = 0; used < argc;) {
        size_t length = strcspn(rest, " ");
        if (strlen(argv[used]) != length || strncmp(argv[used], rest, length) != 0)
            break;
        used++;
        if (!rest[length])
            return used;
        rest += length + 1;
    }
    return 0;
}

static bool in_family(const struct command *verb, const char *family)
{
    return starts_with(words_of(verb), family) && words_of(verb)[strlen(family)] == ' ';
}

static bool is_family(const char *word)
{
    for (const struct command *const *verb = verbs; *verb; verb++)
        if (in_family(*verb, word))
            return true;
    return false;
}

static void print_verbs(FILE *stream, const char *family)
{
    fprintf(stream, "Usage: taut COMMAND [OPTION...] [OPERAND...]\n"
                    "Reads and explains the profiles and traces of C, C++, Fortran and MPI "
                    "programs.\n\nCommands:\n");
    for (const struct command *const *verb = verbs; *verb; verb++)
        if (!family || in_family(*verb, family))
            fprintf(stream, "  %-16s  %s\n", words_of(*verb), (*verb)->summary);
    fprintf(stream, "\n`taut COMMAND --help` describes one.\n");
}

static int run(const struct command *verb, int argc, char **argv)
{
    message_speaker = verb->name;
    int status = verb->run(argc, argv);
    if (fflush(stdout) || ferror(stdout))
        return !fail("cannot write the output: %m");
    return status;
}

static int answer_without_verb(int argc, char **argv)
{
    const char *family = argc > 1 && is_family(argv[1]) ? argv[1] : NULL;
    const char *word = argv[family ? 2 : 1];
    if (word && equal(word, "--version")) {
        puts("taut (Taut) " TAUT_VERSION);
        return EXIT_SUCCESS;
    }
    if (word && (equal(word, "--help") || equal(word, "-h") || equal(word, "help"))) {
        print_verbs(stdout, family);
        return EXIT_SUCCESS;
    }
    if (word)
        fail("no command is named '%s'", word);
    print_verbs(stderr, family);
    return EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    for (const struct command *const *verb = verbs; *verb; verb++)
        if (equal((*verb)->name, basename(argv[0])))
            return run(*verb, argc, argv);
    /* `taut help VERB...` is `taut VERB... --help`. */
    if (argc > 2 && equal(argv[1], "help")) {
        memmove(argv + 1, argv + 2, (argc - 2) * sizeof *argv);
        argv[argc - 1] = (char *)"--help";
    }
    const struct command *longest = NULL; /* "info settings" wins over "info" */
    int used = 0;
    for (const struct command *const *verb = verbs; *verb; verb++) {
        int words = spelled_by(*verb, argc - 1, argv + 1);
        if (words > used) {
            used = words;
            longest = *verb;
        }
    }
    if (longest)
        return run(longest, argc - used, argv + used);
    return answer_without_verb(argc, argv);
}
