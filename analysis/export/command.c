/* taut export: a profile, or a trace, in another tool's format. */
#include "base/command.h"
#include "profile/formats/formats.h"
#include "profile/load.h"

#include <getopt.h>
#include <stdio.h>

extern const struct command export_command;

enum { FLAG_FORMAT = FLAG_LONG_ONLY, FLAG_RANKS };

struct export_request {
    const char *format, *output;
    const char *ranks; /* NULL for all */
    char *const *inputs;
    size_t input_count;
};

static bool load(struct profile *profile, const struct export_request *request)
{
    rank_list ranks = {0};
    struct load_request loading = {request->inputs, request->input_count, .ranks = &ranks};
    bool loaded = (!request->ranks || ranks_parse(&ranks, request->ranks)) &&
                  profile_load_request(profile, &loading);
    vector_free(&ranks);
    return loaded;
}

static bool write_profile(const struct format *format, const struct export_request *request)
{
    struct profile profile = {0};
    bool written = load(&profile, request) && format->write(&profile, request->output);
    profile_free(&profile);
    return written;
}

static bool is_asked_for(const struct export_request *request, const char *name, const char *suffix)
{
    if (request->format)
        return strcasecmp(request->format, name) == 0;
    return suffix && ends_with(request->output, suffix);
}

static bool export(const struct export_request *request)
{
    for (const struct format *format = formats; format->name; format++)
        if (is_asked_for(request, format->name, format->suffix))
            return write_profile(format, request);
    if (request->format)
        fail("no format is named '%s'; these are:", request->format);
    else
        fail("choose a format with --format:");
    for (const struct format *format = formats; format->name; format++)
        fprintf(stderr, "  %-12s%s\n", format->name, format->summary);
    return false;
}

static int run(int argc, char **argv)
{
    struct export_request request = {.output = "-"};
    for (int key; (key = command_next_flag(&export_command, argc, argv));) {
        if (key == FLAG_FORMAT)
            request.format = optarg;
        else if (key == 'o')
            request.output = optarg;
        else if (key == FLAG_RANKS)
            request.ranks = optarg;
    }
    request.inputs = argv + optind;
    request.input_count = argc - optind;
    return export(&request) ? EXIT_SUCCESS : EXIT_FAILURE;
}

static const struct flag flags[] = {
    {FLAG_FORMAT, "format", "FORMAT", "What to write; by default, what OUT's name ends in."},
    {'o', "output", "OUT", "Where to write it; by default, standard output."},
    {FLAG_RANKS, "ranks", "LIST", "Take only ranks such as 0,4,8-10."},
    {0},
};

const struct command export_command = {
    "taut export", "[PROFILE...]", "Writes a profile in another tool's format.", NULL, flags, run,
};
