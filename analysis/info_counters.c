/* `taut info counters`: tries each counter on this machine. */
#include "base/command.h"
#include "base/counters.h"
#include "base/map.h"
#include "base/text.h"

#include <stdio.h>
#include <unistd.h>

extern const struct command info_counters_command;
enum { LINE_WIDTH = 80 };

/* The counters that do not work, by reason. */
struct refusals {
    struct string_table reasons;
    VECTOR(string_vector) names;
};

static void try_counter(const char *name, const char *help, void *context)
{
    struct refusals *refusals = context;
    struct counter counter;
    const char *reason = counter_find(name, &counter);
    if (!reason) {
        printf(*help ? "  %-24s %s\n" : "  %s\n", name, help);
        return;
    }
    uint32_t index = string_table_intern(&refusals->reasons, reason, strlen(reason));
    if (index == refusals->names.count)
        vector_push(&refusals->names, {0});
    vector_push(&refusals->names.items[index], string_copy(name));
}

static void print_wrapped(const string_vector *names)
{
    int column = LINE_WIDTH;
    vector_each (name, names) {
        if (column + strlen(*name) >= LINE_WIDTH)
            column = printf("\n ") - 1;
        column += printf(" %s", *name);
    }
    putchar('\n');
}

static void list_all(void)
{
    struct refusals refusals = {0};
    puts("These work here:");
    counters_each(try_counter, &refusals);
    for (size_t i = 0; i < refusals.names.count; i++) {
        printf("\nThese do not (%s):", refusals.reasons.strings.items[i]);
        print_wrapped(&refusals.names.items[i]);
        string_vector_free(&refusals.names.items[i]);
    }
    puts("\nName a raw event (r01c7) or a native one (see papi_native_avail) to try it.");
    string_table_free(&refusals.reasons);
    vector_free(&refusals.names);
}

static int run(int argc, char **argv)
{
    command_next_flag(&info_counters_command, argc, argv);
    if (optind == argc)
        list_all();
    bool all_work = true;
    for (int i = optind; i < argc; i++) {
        struct counter counter;
        const char *reason = counter_find(argv[i], &counter);
        if (reason)
            all_work = fail("cannot count %s: %s", argv[i], reason);
        else
            printf("%s works here\n", counter.name);
    }
    return !all_work;
}

const struct command info_counters_command = {
    .name = "taut info counters",
    .operands = "[NAME...]",
    .summary = "Lists the counters that work on this machine, or tries those named.",
    .flags = (const struct flag[]){{0}},
    .run = run,
};
