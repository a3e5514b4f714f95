/* Whole files in and out. Functions that return bool and print nothing leave errno set. */
#pragma once

#include "base/text.h"

#include <stdio.h>

/* Replaces `contents` with the file's bytes. Fails with EFBIG past `limit` of them. */
bool file_read(const char *path, size_t limit, text_buffer *contents);

/* Not atomic: for a file that nobody reads before it is whole. */
bool file_write(const char *path, const void *bytes, size_t length);

/* The program that execvp would run, leaving out those that `unfit` names; that may be NULL.
 * The caller frees the path. NULL if there is none. */
char *program_find(const char *name, bool (*unfit)(const char *path));

/* Like `mkdir -p`. Uses no heap. */
bool directory_create(const char *path);

/* A file that appears whole or not at all: it is written beside its place, then renamed.
 * "-" is standard output; that, devices and pipes are written directly. */
struct output_file {
    FILE *stream;
    char *path;
    char *draft; /* NULL when written directly */
};

/* These print their own errors. Commit and abandon both release the file. */
bool output_open(struct output_file *file, const char *path);
bool output_commit(struct output_file *file);
void output_abandon(struct output_file *file);
