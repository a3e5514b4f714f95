/* A command's flags, declared once: parsing, --help and the man pages all come from the table.
 * Every command exits 0 on success and 1 on any error, bad usage included. */
#pragma once

#include <stdbool.h>

/* Keys from here up belong to flags that have no one-letter form. */
enum { FLAG_LONG_ONLY = 256 };

struct flag {
    int key;           /* its letter, or a number from FLAG_LONG_ONLY up; 0 ends a table */
    const char *name;  /* without the dashes; may be NULL */
    const char *value; /* the value's name in the help; NULL if it takes none */
    const char *help;
};

struct command {
    const char *name;     /* as typed: "pprof", "taut select check" */
    const char *operands; /* for the usage line: "[PROFILE...]" */
    const char *summary;  /* one sentence */
    const char *details;  /* paragraphs after the flags; may be NULL */
    const struct flag *flags;
    int (*run)(int argc, char **argv); /* argv[0] is the last word of the name */
};

/* Returns the next flag's key, with its value in `optarg`; or 0, with the operands from
 * `argv[optind]` on. Answers --help and --version and refuses unknown flags itself, by exiting. */
int command_next_flag(const struct command *command, int argc, char **argv);

/* A flag's value as a number within bounds; anything else exits with a message. */
double flag_number(const char *flag, const char *value, double least, double most);
/* Likewise from 0 up, with or without a percent sign. */
double flag_percent(const char *flag, const char *value, double most);
