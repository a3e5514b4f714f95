#include "profile/formats/lines.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

bool lines_open(struct line_reader *reader, const char *path, size_t read_size)
{
    *reader = (struct line_reader){.path = path, .buffer = reader->buffer, .read_size = read_size};
    reader->buffer.count = 0;
    text_append(&reader->buffer, "");
    reader->descriptor = open(path, O_RDONLY | O_CLOEXEC);
    return reader->descriptor >= 0 || fail_at(path, 0, "%m");
}

void lines_close(struct line_reader *reader)
{
    close(reader->descriptor);
}

void lines_free(struct line_reader *reader)
{
    vector_free(&reader->buffer);
}

static bool refuse(struct line_reader *reader, const char *why)
{
    reader->failed = true;
    return fail_at(reader->path, reader->number + 1, "%s", why);
}

/* Drops the lines that are done, and reads on. */
static bool refill(struct line_reader *reader)
{
    text_buffer *buffer = &reader->buffer;
    buffer->count -= reader->consumed;
    if (reader->consumed)
        memmove(buffer->items, buffer->items + reader->consumed, buffer->count);
    reader->consumed = 0;
    if (buffer->count > LONGEST_LINE)
        return refuse(reader, "the line is longer than the limit of 64 MiB");
    vector_reserve(buffer, buffer->count + reader->read_size + 1);
    ssize_t got = TEMP_FAILURE_RETRY(
        read(reader->descriptor, buffer->items + buffer->count, reader->read_size));
    if (got < 0)
        return refuse(reader, strerror(errno));
    buffer->count += got;
    buffer->items[buffer->count] = '\0';
    return got > 0;
}

/* The length of the next line, with its newline if it has one; 0 if there is none. */
static size_t find_line(struct line_reader *reader)
{
    for (size_t length = 0;;) {
        const char *start = reader->buffer.items + reader->consumed;
        length = strchrnul(start + length, '\n') - start;
        if (start[length])
            return length + 1;
        if (reader->consumed + length < reader->buffer.count)
            return refuse(reader,
                          starts_with(start, "\177ELF")
                              ? "this is a program; name the folder that holds its profile"
                              : "a zero byte: the file is damaged, or is not plain UTF-8 text");
        if (!refill(reader))
            return reader->failed ? 0 : length;
    }
}

static bool is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\r' || c == '\n';
}

bool lines_next(struct line_reader *reader)
{
    for (size_t length; !reader->failed && (length = find_line(reader));) {
        char *start = reader->buffer.items + reader->consumed;
        char *end = start + length;
        reader->consumed += length;
        reader->unfinished = !is_blank(end[-1]);
        if (++reader->number == 1)
            start = skip_bom(start);
        while (end > start && is_blank(end[-1]))
            end--;
        if (end == start)
            continue;
        *end = '\0';
        while (is_blank(*start))
            start++;
        reader->line = start;
        reader->length = end - start;
        return true;
    }
    return false;
}
