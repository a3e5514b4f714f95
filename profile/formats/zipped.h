/* Reads a file that may be gzipped, and refuses one that inflates beyond reason. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <zlib.h>

struct zipped_file {
    const char *path;
    gzFile stream;
    uint64_t size;     /* on disk */
    uint64_t position; /* in the unzipped bytes */
    bool failed;       /* an error has been printed */
};

/* These print their own errors. A read gives less than `size` only at the end, or if `failed`. */
bool zipped_open(struct zipped_file *file, const char *path);
size_t zipped_read(struct zipped_file *file, void *bytes, size_t size);
void zipped_close(struct zipped_file *file);
