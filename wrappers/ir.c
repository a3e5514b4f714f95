/* The lines that matter:
 *
 *     define i32 @f(i32 %0) #2 !dbg !40 {
 *     attributes #2 = { nounwind "instrument-function-entry"="..." ... }
 *     !40 = distinct !DISubprogram(name: "f", file: !41, ...)
 *     !41 = !DIFile(filename: "f.h", directory: "/src")
 *
 * Each attribute group gets a twin without the marks, and an unhooked function uses the twin. */
#include "wrappers/ir.h"

#include "base/file.h"
#include "base/map.h"
#include "wrappers/landings.h"

#include <ctype.h>

enum { TWIN_OFFSET = 1000000 };

struct module {
    word_list lines;
    struct index_map node_lines; /* by the number of a metadata node */
    const word_list *unhooked;
    struct landings landings;
};

/* The line of the node that is named after `label`, or an empty one. */
static const char *node_after(const struct module *module, const char *line, const char *label)
{
    const char *at = strstr(line, label);
    if (!at)
        return "";
    uint32_t index = index_map_find(&module->node_lines, strtoul(at + strlen(label), NULL, 10));
    return index == NO_INDEX ? "" : module->lines.items[index];
}

/* Appends the string after `label`, in which \XX is a byte. */
static void append_field(text_buffer *text, const char *line, const char *label)
{
    const char *at = strstr(line, label);
    for (at = at ? at + strlen(label) : ""; *at && *at != '"'; at++) {
        char byte = *at;
        if (byte == '\\' && isxdigit((unsigned char)at[1]) && at[2]) {
            byte = (char)strtol((char[]){at[1], at[2], '\0'}, NULL, 16);
            at += 2;
        }
        text_append_bytes(text, &byte, 1);
    }
}

static bool is_unhooked_file(const struct module *module, const char *file)
{
    text_buffer path = {0};
    if (!strstr(file, "filename: \"/"))
        append_field(&path, file, "directory: \"");
    text_append(&path, path.count ? "/" : "");
    append_field(&path, file, "filename: \"");
    bool unhooked = false;
    vector_each (pattern, module->unhooked)
        unhooked |= strstr(path.items, *pattern) != NULL;
    vector_free(&path);
    return unhooked;
}

static bool is_unhooked(const struct module *module, const char *definition)
{
    const char *subprogram = node_after(module, definition, " !dbg !");
    /* A hook would take the address of a body that is only here to be inlined. */
    return !*subprogram || starts_with(definition, "define available_externally ") ||
           strstr(subprogram, "DIFlagArtificial") ||
           is_unhooked_file(module, node_after(module, subprogram, " file: !"));
}

/* The number of the line's attribute group; NULL if it has none. */
static const char *group_number(const char *line)
{
    bool quoted = false;
    for (const char *at = line; *at; at++) {
        quoted ^= *at == '"';
        if (!quoted && *at == '#')
            return at + 1;
    }
    return NULL;
}

/* Writes the line with the twin's number, and without marks. */
static void write_twin(FILE *stream, const char *line, const char *number)
{
    char *rest;
    unsigned long group = strtoul(number, &rest, 10);
    fprintf(stream, "%.*s%lu", (int)(number - line), line, group + TWIN_OFFSET);
    for (const char *mark; (mark = strstr(rest, " \"instrument-function-"));) {
        fwrite(rest, 1, mark - rest, stream);
        rest = strchrnul(mark + 1, ' ');
    }
    fprintf(stream, "%s\n", rest);
}

static void write_line(FILE *stream, struct module *module, const char *line)
{
    bool defines = starts_with(line, "define "), is_group = starts_with(line, "attributes #");
    const char *number = defines || is_group ? group_number(line) : NULL;
    bool twin = number && (is_group || is_unhooked(module, line));
    landings_before(&module->landings, stream, line, !twin);
    if (twin)
        write_twin(stream, line, number);
    if (!twin || is_group)
        fprintf(stream, "%s\n", line);
}

static void write_assembly(FILE *stream, const char *assembly)
{
    fputs("module asm \"", stream);
    for (const char *at = assembly; *at; at++)
        fprintf(stream, strchr("\"\\\n", *at) ? "\\%02X" : "%c", *at);
    fputs("\"\n", stream);
}

bool ir_edit(const char *input, const char *output, const word_list *unhooked, const char *assembly)
{
    struct module module = {.unhooked = unhooked};
    text_buffer text = {0};
    if (!file_read(input, UINT32_MAX, &text))
        return false;
    for (char *rest = text.items, *line; (line = strsep(&rest, "\n"));) {
        if (*line == '!' &&
            (strstr(line, " = distinct !DISubprogram(") || strstr(line, " = !DIFile(")))
            index_map_intern(&module.node_lines, strtoul(line + 1, NULL, 10), module.lines.count);
        vector_push(&module.lines, line);
    }
    FILE *stream = fopen(output, "we");
    bool written = false;
    if (stream) {
        vector_each (line, &module.lines)
            write_line(stream, &module, *line);
        landings_finish(&module.landings, stream);
        if (assembly)
            write_assembly(stream, assembly);
        written = !ferror(stream);
        written &= fclose(stream) == 0;
    }
    vector_free(&text);
    vector_free(&module.lines);
    index_map_free(&module.node_lines);
    return written;
}
