/* Which runs a directory holds, and since when: a serial program of a launch script joins the job
 * before it, whether that one wrote files, was moved to a folder, or died and left records. */
#pragma once

#include "profile/finalize/found.h"

#define NOT_ENDED UINT64_MAX

enum evidence_kind { OF_RECORD, OF_PROCESS_FILE, OF_MERGED_FILE };

struct run_evidence {
    uint64_t run, start_micros;
    enum evidence_kind kind;
    char *path;
    bool is_read; /* and so `launch` is known */
    uint64_t launch;
};

struct history {
    VECTOR(struct run_evidence) evidence;
};

void history_add_records(struct history *history, const found_records *records);
void history_add_files(struct history *history, const char *directory);
void history_add_earlier_runs(struct history *history, const char *directory);
void history_free(struct history *history);

/* The last run to start, if it did so after this time; else 0. */
uint64_t history_run_after(const struct history *history, uint64_t micros);

/* Makes a serial program a child in the last job of its launch that began before it ended. */
void history_join(struct history *history, struct record_header *header, uint64_t end_micros);

/* The same for a process that is writing its own files. */
void history_join_now(struct record_header *header, const char *directory);
/* Whether this process would join a job that has no merged file, such as one that died. */
bool history_has_job_for(const struct record_header *header, const char *directory);
