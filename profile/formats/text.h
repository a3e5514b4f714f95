/* TAU's text profiles: profile.N.C.T, one a thread. */
#pragma once

#include "profile/formats/label.h"

#define MULTI_PREFIX "MULTI__"

char *text_name(const char *prefix, struct thread_id id);
char *text_folder(const struct profile *profile, const char *directory, size_t metric);

/* Writes DIRECTORY/PREFIX.N.C.T for each thread; with several metrics, under MULTI__<metric>/. */
bool text_write(struct profile *profile, const char *directory, const char *prefix);

/* Whether a file's name ends in .N.C.T; if so, which, and how long the part before is. */
bool text_name_parse(const char *name, struct thread_id *id, size_t *prefix_length);

/* What reading one file teaches about the next. */
struct text_reader;

struct text_reader *text_reader_new(void);
void text_reader_free(struct text_reader *reader);

/* Reads only the first two lines. The metric's name lasts until the reader is used again. */
bool text_read_label(struct text_reader *reader, const char *path, struct run_label *label,
                     const char **metric);

/* Reads one metric of a thread. Calls, events and metadata come from the thread's first file.
 * A reader serves one profile. */
bool text_read(struct text_reader *reader, const char *path, struct profile *profile,
               struct thread *thread, size_t metric);
