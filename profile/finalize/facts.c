/* Metadata and user events, from the record into the model. */
#include "profile/finalize/work.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <time.h>

static void set_number(struct profile *profile, metadata_list *list, const char *key, double value)
{
    AUTO_FREE char *text = string_format("%.0f", value);
    metadata_set(profile, list, key, text);
}

static void set_date(struct profile *profile, const char *key, const struct tm *date,
                     const char *format)
{
    char text[64];
    if (date && strftime(text, sizeof text, format, date))
        metadata_set(profile, &profile->metadata, key, text);
}

static void describe_run(struct finalization *work)
{
    const struct record_header *header = work->record->header;
    struct profile *profile = work->profile;
    metadata_list *list = &profile->metadata;
    AUTO_FREE char *run = string_format("%016" PRIx64, header->run);
    double start = (double)header->start_micros;
    time_t second = header->start_micros / 1000000;
    metadata_set(profile, list, META_RUN, run);
    if (header->ranks)
        set_number(profile, list, META_RANKS, header->ranks);
    set_number(profile, list, "pid", header->pid);
    set_number(profile, list, META_START, start);
    set_number(profile, list, META_END,
               start +
                   (double)(work->end_ticks - header->first_clock.ticks) * work->micros_per_tick);
    set_date(profile, "Local Time", localtime(&second), "%FT%T%z");
    set_date(profile, "UTC Time", gmtime(&second), "%FT%TZ");
}

void finalize_metadata(struct finalization *work)
{
    struct profile *profile = work->profile;
    record_each(struct metadata_block, block, work->record, BLOCK_METADATA)
    {
        struct thread *thread = thread_of(work, block->thread);
        if (thread || block->thread == EVERY_THREAD)
            metadata_set(profile, thread ? &thread->metadata : &profile->metadata, block->text,
                         next_text(block->text));
    }
    describe_run(work);
    for (size_t i = 0; i < work->threads.count; i++)
        set_number(profile, &profile->threads.items[i].metadata, "tid",
                   work->threads.items[i]->tid);
    if (work->record->header->flags & RECORD_EXHAUSTED)
        finalize_notice(work, "memory ran out during the run, and some calls were not counted");
    if (work->record->cut_short)
        finalize_notice(work,
                        "the record could not grow on disk, and the later call paths are lost");
}

const char *run_metadata(const struct finalization *work, const char *key)
{
    const char *value = metadata_get(work->profile, NULL, key);
    return value ? value : "";
}

void finalize_notice(struct finalization *work, const char *format, ...)
{
    char line[1024];
    va_list values;
    va_start(values, format);
    vsnprintf(line, sizeof line, format, values);
    va_end(values);
    const char *earlier = run_metadata(work, META_NOTICE);
    if (strstr(earlier, line))
        return;
    AUTO_FREE char *lines = string_format("%s%s%s", earlier, *earlier ? "\n" : "", line);
    metadata_set(work->profile, &work->profile->metadata, META_NOTICE, lines);
}

/* Several blocks share a row when their call paths come out with one name. */
static void add_to_row(struct event_row *row, const struct event_block *values)
{
    double sum = row->mean * row->count + values->sum;
    if (!row->count || values->min < row->min)
        row->min = values->min;
    if (!row->count || values->max > row->max)
        row->max = values->max;
    row->count += (double)values->count;
    row->mean = sum / row->count;
    row->sum_of_squares += values->sum_of_squares;
}

static uint32_t name_event(struct finalization *work, const char *name, uint64_t node)
{
    if (!node)
        return profile_add_event(work->profile, name);
    struct node_place place = node_place_of(work, node);
    if (place.thread == NO_INDEX || !place.node ||
        equal(run_metadata(work, "TAU_CALLPATH_DEPTH"), "0"))
        return NO_INDEX;
    text_buffer text = {0};
    text_format(&text, "%s : ", name);
    append_call_path(work, place, &text);
    AUTO_FREE char *whole = text_take(&text);
    return profile_add_event(work->profile, whole);
}

void finalize_events(struct finalization *work)
{
    VECTOR(const char *) names = {0};
    struct index_map ids = {0};
    struct index_map rows = {0};
    record_each(struct event_name_block, block, work->record, BLOCK_EVENT_NAME)
    {
        index_map_intern(&ids, block->id, names.count);
        vector_push(&names, block->name);
    }
    record_each(struct event_block, block, work->record, BLOCK_EVENT)
    {
        struct thread *thread = thread_of(work, block->thread);
        uint32_t name = index_map_find(&ids, block->event);
        if (!thread || name >= names.count || !block->count)
            continue;
        uint32_t event = name_event(work, names.items[name], block->node);
        if (event == NO_INDEX)
            continue;
        uint32_t row =
            index_map_intern(&rows, key_pair(block->thread, event), thread->events.count);
        if (row == thread->events.count)
            vector_push(&thread->events, {.event = event});
        add_to_row(&thread->events.items[row], block);
    }
    vector_free(&names);
    index_map_free(&ids);
    index_map_free(&rows);
}
