/* The records that lie in a directory, known by their headers alone. */
#pragma once

#include "base/text.h"
#include "record/record.h"

struct found_record {
    char *path;
    struct record_header header;
    bool live;
};
typedef VECTOR(struct found_record) found_records;

/* Fills in the rest from `path`. */
bool record_inspect(struct found_record *found);

/* In the order in which their processes started. With `only_run`, just that run's dead ones, and
 * without a word about any that cannot be read. */
void records_find(found_records *empty, const char *directory, uint64_t only_run);
void records_free(found_records *records);
