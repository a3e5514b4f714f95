/* taut-instrument: see contract.h for its use, and unit.h for its steps. */
#include "base/command.h"
#include "instrumentor/output.h"
#include "instrumentor/plan.h"

#include <stdio.h>
#include <unistd.h>

enum { LANGUAGE = FLAG_LONG_ONLY, OUTPUT, LIST, SELECT, HEADERS, ALL };

static const struct command command = {
    .name = "taut-instrument",
    .operands = "SOURCE -- COMPILER [FLAG...]",
    .summary = "Writes copies of a source and its headers with probes in them, for the wrappers.",
    .flags =
        (const struct flag[]){
            {LANGUAGE, "language", "NAME", "c or c++"},
            {OUTPUT, "output", "DIR", "where the copies and their manifest go"},
            {LIST, "list", NULL, "write no copies, and print what would be timed"},
            {SELECT, "select", "FILE", "the select file"},
            {HEADERS, "headers", NULL, "time functions in the project's headers too"},
            {ALL, "all", NULL, "time those, and small inline functions too"},
            {0},
        },
};

static bool read_options(struct options *options, int argc, char **argv)
{
    const char *language = "";
    options->selection.quiet = true;
    for (int key; (key = command_next_flag(&command, argc, argv));) {
        if (key == LANGUAGE && optarg)
            language = optarg;
        else if (key == OUTPUT)
            options->output = optarg;
        else if (key == SELECT && !selection_read(&options->selection, optarg))
            return false;
        options->list |= key == LIST;
        options->all |= key == ALL;
        options->headers |= key == ALL || key == HEADERS;
    }
    int compiler = optind + 1 + (optind + 1 < argc && equal(argv[optind + 1], "--"));
    if (compiler >= argc || options->list == (options->output != NULL))
        return fail("needs --output or --list, a source, and a compiler");
    options->source = argv[optind];
    options->command = argv + compiler;
    options->cxx = equal(language, "c++");
    return options->cxx || equal(language, "c") || fail("--language must be c or c++");
}

static void warn_of_unsupported(const struct selection *selection)
{
    vector_each (directive, &selection->directives)
        if (directive->kind == DIRECTIVE_UNSUPPORTED)
            warning_at(selection->path, directive->origin_line,
                       "'%s' is not supported, and is ignored", directive->keyword);
}

static enum instrument_status instrument(struct unit *unit)
{
    CXTranslationUnit parsed = compiler_preprocess(unit) ? unit_parse(unit) : NULL;
    if (!parsed)
        return INSTRUMENT_FALL_BACK;
    static routine_vector routines;
    routines_collect(unit, parsed, &routines);
    plan_unit(unit, &routines);
    return unit->options.list ? INSTRUMENT_REWRITTEN : output_write(unit);
}

int main(int argc, char **argv)
{
    static struct unit unit;
    if (!read_options(&unit.options, argc, argv))
        return INSTRUMENT_STOP;
    if (!unit.options.list)
        warn_of_unsupported(&unit.options.selection);
    enum instrument_status status = instrument(&unit);
    if (status == INSTRUMENT_FALL_BACK)
        printf("%.*s\n", (int)strcspn(unit.failure, "\n"), unit.failure);
    /* LLVM's destructors would only cost time. */
    _exit(fflush(stdout) ? INSTRUMENT_FALL_BACK : (int)status);
}
