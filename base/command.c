#include "base/command.h"

#include "base/home.h"
#include "base/text.h"

#include <getopt.h>
#include <stdio.h>

enum { KEY_HELP = 'h', KEY_VERSION = 1 << 16, FLAG_COLUMN = 26 };

static const struct flag common_flags[] = {
    {KEY_HELP, "help", NULL, "Print this help."},
    {KEY_VERSION, "version", NULL, "Print the version."},
    {0},
};

static void print_flags(const struct flag *flags)
{
    for (const struct flag *flag = flags; flag && flag->key; flag++) {
        int width = printf("  ");
        if (flag->key < FLAG_LONG_ONLY)
            width += printf("-%c%s", flag->key, flag->name ? ", " : "");
        if (flag->name)
            width += printf("--%s", flag->name);
        if (flag->value)
            width += printf(" %s", flag->value);
        printf("%*s  %s\n", width < FLAG_COLUMN ? FLAG_COLUMN - width : 0, "", flag->help);
    }
}

static void print_help(const struct command *command)
{
    printf("Usage: %s [OPTION...] %s\n%s\n\nOptions:\n", command->name, command->operands,
           command->summary);
    print_flags(command->flags);
    print_flags(common_flags);
    if (command->details)
        printf("\n%s\n", command->details);
}

struct getopt_tables {
    text_buffer letters;
    VECTOR(struct option) names;
};

static void add_flags(struct getopt_tables *tables, const struct flag *flags)
{
    for (const struct flag *flag = flags; flag && flag->key; flag++) {
        if (flag->key < FLAG_LONG_ONLY)
            text_format(&tables->letters, "%c%s", flag->key, flag->value ? ":" : "");
        if (flag->name)
            vector_push(&tables->names, {flag->name, flag->value != NULL, NULL, flag->key});
    }
}

int command_next_flag(const struct command *command, int argc, char **argv)
{
    struct getopt_tables tables = {0};
    text_append(&tables.letters, "");
    add_flags(&tables, command->flags);
    add_flags(&tables, common_flags);
    vector_push(&tables.names, {0});
    char *typed = argv[0];
    argv[0] = (char *)command->name; /* getopt starts its complaints with this */
    int key = getopt_long(argc, argv, tables.letters.items, tables.names.items, NULL);
    argv[0] = typed;
    vector_free(&tables.letters);
    vector_free(&tables.names);
    switch (key) {
    case KEY_HELP:
        print_help(command);
        exit(EXIT_SUCCESS);
    case KEY_VERSION:
        printf("%s (Taut) %s\n", command->name, TAUT_VERSION);
        exit(EXIT_SUCCESS);
    case '?':
        fprintf(stderr, "Try '%s --help'.\n", command->name);
        exit(EXIT_FAILURE);
    default:
        return key < 0 ? 0 : key;
    }
}

static double number_with_unit(const char *flag, const char *value, double least, double most,
                               const char *unit)
{
    char *end;
    double number = strtod(value, &end);
    if (end != value && (!*end || equal(end, unit)) && number >= least && number <= most)
        return number;
    fail("%s takes a number from %.15g to %.15g, not '%s'", flag, least, most, value);
    exit(EXIT_FAILURE);
}

double flag_number(const char *flag, const char *value, double least, double most)
{
    return number_with_unit(flag, value, least, most, "");
}

double flag_percent(const char *flag, const char *value, double most)
{
    return number_with_unit(flag, value, 0, most, "%");
}
