/* The lines that matter:
 *
 *     define dso_local noundef i32 @f(i8* noundef %0, ...) #2 personality i8* bitcast (...) {
 *       %7 = landingpad { i8*, i32 }
 *               cleanup, !dbg !12
 *
 * Before Clang 15 pointers have types, and the function's must be spelled out to take its address.
 */
#include "wrappers/landings.h"

#include "base/text.h"

/* The first of `stops` outside quotes and brackets. */
static const char *find_outside(const char *at, const char *stops)
{
    bool quoted = false;
    for (int depth = 0; *at && (quoted || depth || !strchr(stops, *at)); at++) {
        quoted ^= *at == '"';
        if (!quoted)
            depth += !!strchr("([{<", *at) - !!strchr(")]}>", *at);
    }
    return at;
}

/* A type is one word, and the parameter lists that follow it. */
static const char *end_of_type(const char *at)
{
    while (at = find_outside(at, " ,)"), starts_with(at, " (") || starts_with(at, " addrspace("))
        at++;
    return at;
}

static void write_function_type(FILE *stream, const char *definition, const char *name)
{
    const char *result = definition;
    for (const char *word = definition; word < name; word = end_of_type(word) + 1)
        result = word;
    fprintf(stream, "%.*s(", (int)(name - result), result);
    for (const char *at = find_outside(name, "(") + 1; *at && *at != ')';) {
        fprintf(stream, "%.*s", (int)(end_of_type(at) - at), at);
        at = find_outside(at, ",)");
        if (starts_with(at, ", "))
            at += fprintf(stream, ", ");
    }
    fputs(")*", stream);
}

static void write_call(struct landings *landings, FILE *stream)
{
    const char *name = find_outside(landings->definition, "@");
    int length = find_outside(name, "(") - name;
    if (strstr(name, " personality ptr ")) {
        landings->pointer_type = "ptr";
        fprintf(stream, "  call void @taut.landed(ptr %.*s)\n", length, name);
    } else {
        landings->pointer_type = "i8*";
        fputs("  call void @taut.landed(i8* bitcast (", stream);
        write_function_type(stream, landings->definition, name);
        fprintf(stream, " %.*s to i8*))\n", length, name);
    }
}

void landings_before(struct landings *landings, FILE *stream, const char *line, bool hooked)
{
    if (landings->in_pad && !starts_with(line, "    ")) {
        landings->in_pad = false;
        write_call(landings, stream);
    }
    if (starts_with(line, "define "))
        landings->definition = hooked ? line : NULL;
    else if (landings->definition && starts_with(line, "  %") && strstr(line, " = landingpad "))
        landings->in_pad = true;
}

/* Weak, so that the object still links without the runtime, as one with mere hooks does. */
void landings_finish(const struct landings *landings, FILE *stream)
{
    const char *pointer = landings->pointer_type;
    if (!pointer)
        return;
    fprintf(stream,
            "declare extern_weak void @taut_landed_in_v1(%1$s) cold nounwind\n"
            "define internal void @taut.landed(%1$s %%function) alwaysinline nounwind {\n"
            "  %%linked = icmp ne %2$s @taut_landed_in_v1, null\n"
            "  br i1 %%linked, label %%tell, label %%done\n"
            "tell:\n"
            "  call void @taut_landed_in_v1(%1$s %%function)\n"
            "  br label %%done\n"
            "done:\n"
            "  ret void\n"
            "}\n",
            pointer, equal(pointer, "ptr") ? pointer : "void (i8*)*");
}
