/* Reads a text file line by line, in memory that follows the longest line. */
#pragma once

#include "base/text.h"

enum { LONGEST_LINE = 64 << 20 };

/* Zeroed is closed. One may be opened again and again, which reuses its buffer. */
struct line_reader {
    const char *path;
    long number; /* of the current line */
    char *line;  /* trimmed at both ends, and terminated; may be changed in place */
    size_t length;
    bool unfinished; /* the file ended inside this line */
    bool failed;     /* an error has been printed */

    int descriptor;
    text_buffer buffer;
    size_t consumed;
    size_t read_size;
};

/* These print their own errors. `read_size` is how much to ask of the system at a time. */
bool lines_open(struct line_reader *reader, const char *path, size_t read_size);
/* Steps to the next line that is not blank. False at the end, or if `failed`. */
bool lines_next(struct line_reader *reader);
void lines_close(struct line_reader *reader);
void lines_free(struct line_reader *reader);
