#include "instrumentor/unit.h"

#include <stdarg.h>
#include <stdio.h>

bool unit_fail(struct unit *unit, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *failure = string_vformat(format, arguments);
    va_end(arguments);
    free(unit->failure);
    unit->failure = failure;
    return false;
}

bool unit_rewrites_headers(const struct unit *unit)
{
    return unit->options.headers || unit->options.selection.include.count;
}

/* MPI and Eigen are found through -I, so the compiler takes them for the user's own. */
static bool is_installed(const char *path)
{
    static const char *const folders[] = {"/usr/include/", "/usr/lib/", "/usr/lib64/",
                                          "/usr/local/include/"};
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        if (starts_with(path, folders[i]))
            return true;
    return false;
}

/* A unity build includes whole sources. */
static bool is_header(const char *name)
{
    const char *dot = strrchr(name, '.');
    return !dot || !word_is_among(dot + 1, strlen(dot + 1), "c cc cp cpp cxx c++ C CPP");
}

static struct source *same_file(const struct unit *unit, const struct stat *status)
{
    vector_each (source, &unit->sources)
        if ((*source)->status.st_ino == status->st_ino &&
            (*source)->status.st_dev == status->st_dev)
            return *source;
    return NULL;
}

static struct source *look_up(struct unit *unit, const char *name, bool add)
{
    bool is_main = unit->sources.count == 0;
    struct stat status;
    if ((!is_main && is_installed(name)) || stat(name, &status) || !S_ISREG(status.st_mode))
        return NULL;
    struct source *source = same_file(unit, &status);
    char *path = !source && add ? realpath(name, NULL) : NULL;
    if (path) {
        source = *vector_push(&unit->sources, allocate(1, sizeof *source));
        *source = (struct source){
            .path = path, .status = status, .is_header = !is_main && is_header(name)};
    }
    if (source && add)
        vector_push(&source->spellings, string_copy(name));
    return source;
}

static struct source *source_named(struct unit *unit, const char *name, bool add)
{
    uint32_t index = string_table_intern(&unit->file_names, name, strlen(name));
    if (index == unit->source_by_name.count)
        vector_push(&unit->source_by_name, look_up(unit, name, add));
    return unit->source_by_name.items[index];
}

struct source *unit_find_source(struct unit *unit, const char *name)
{
    return source_named(unit, name, false);
}

struct source *unit_enter_source(struct unit *unit, const char *name, bool system)
{
    struct source *source = system ? NULL : source_named(unit, name, true);
    if (source)
        source->entries++;
    return source;
}
