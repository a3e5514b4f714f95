/* A wait is found only after it ends, when the stream has passed whatever the late rank was doing
 * meanwhile. So each lane notes its call path at evenly spaced instants, and the instants within a
 * wait vote on its cause. */
#include "analysis/trace/wait_states.h"

#include <sys/param.h>

enum { ALL_INSTANTS = 1 << 22, MOST_INSTANTS = 1 << 16, FEWEST_INSTANTS = 1 << 8 };
enum { INSTANTS_A_CHUNK = 1024 }; /* so that a small trace is quick to read */

struct lane_history {
    VECTOR(uint32_t) paths; /* at each instant so far */
    int64_t first, last;    /* events' times */
};

struct tally {
    struct wait_states *states;
    const struct trace *trace;
    struct lane_history *lanes;
    int64_t origin, spacing; /* of the instants */
    struct index_map sites, rows, ballots;
    VECTOR(uint32_t) votes; /* by ballot */
};

static uint32_t number(struct index_map *map, uint32_t high, uint32_t low)
{
    return index_map_intern(map, key_pair(high, low), map->count);
}

static uint32_t row_for(struct tally *tally, const struct wait *wait)
{
    uint32_t process = tally->trace->lanes.items[wait->lane].process;
    uint32_t cause = tally->trace->lanes.items[wait->cause_lane].process;
    uint32_t waiter = number(&tally->sites, process, wait->path);
    uint32_t row = number(&tally->rows, waiter * WAIT_KIND_COUNT + wait->kind,
                          number(&tally->sites, cause, wait->cause_path));
    if (row == tally->states->rows.count)
        vector_push(&tally->states->rows, {.kind = wait->kind,
                                           .process = process,
                                           .path = wait->path,
                                           .cause_process = cause,
                                           .cause_path = wait->cause_path,
                                           .busy_path = NO_PATH});
    return row;
}

static void vote(struct tally *tally, uint32_t row_index, uint32_t path)
{
    struct wait_row *row = &tally->states->rows.items[row_index];
    uint32_t ballot = number(&tally->ballots, row_index, path);
    if (ballot == tally->votes.count)
        vector_push(&tally->votes, 0);
    row->votes++;
    if (++tally->votes.items[ballot] > row->busy_votes) {
        row->busy_votes = tally->votes.items[ballot];
        row->busy_path = path;
    }
    row->busy_share = (double)row->busy_votes / row->votes;
}

static size_t instants_before(const struct tally *tally, int64_t time)
{
    return time <= tally->origin ? 0 : (time - tally->origin - 1) / tally->spacing + 1;
}

static void add_wait(void *context, const struct wait *wait)
{
    struct tally *tally = context;
    uint32_t row = row_for(tally, wait);
    tally->states->rows.items[row].time += wait->to - wait->from;
    tally->states->rows.items[row].calls++;
    const struct lane_history *cause = &tally->lanes[wait->cause_lane];
    size_t end = instants_before(tally, wait->to);
    for (size_t at = instants_before(tally, wait->from); at < end && at < cause->paths.count; at++)
        vote(tally, row, cause->paths.items[at]);
    critical_path_add(&tally->states->critical, wait);
}

static void note_history(struct tally *tally, const struct trace_event *event)
{
    struct lane_history *lane = &tally->lanes[event->lane];
    while (tally->origin + (int64_t)lane->paths.count * tally->spacing < event->time)
        vector_push(&lane->paths, stacks_path(&tally->states->matcher.stacks, event->lane));
    if (!lane->last)
        lane->first = event->time > tally->origin ? event->time : tally->origin;
    lane->last = event->time;
}

static int64_t spacing_for(const struct trace *trace)
{
    size_t instants = 0;
    vector_each (lane, &trace->lanes)
        instants += INSTANTS_A_CHUNK * lane->chunks.count;
    instants = MIN(instants, ALL_INSTANTS / (trace->lanes.count + 1));
    instants = MAX(MIN(instants, MOST_INSTANTS), FEWEST_INSTANTS);
    return (trace->end - trace->complete_from) / (int64_t)instants + 1;
}

/* Each rank's first thread stands for it. */
static bool finish(struct tally *tally)
{
    uint32_t last = 0;
    vector_each (process, &tally->trace->processes) {
        if (!process->lane_count || process->context)
            continue;
        const struct lane_history *lane = &tally->lanes[process->first_lane];
        if (lane->last > lane->first)
            tally->states->rank_time += lane->last - lane->first;
        if (lane->last > tally->lanes[last].last)
            last = process->first_lane;
    }
    return critical_path_find(&tally->states->critical, last, tally->lanes[last].last);
}

bool wait_states_find(struct wait_states *states, struct trace *trace)
{
    struct tally tally = {.states = states,
                          .trace = trace,
                          .lanes = allocate(trace->lanes.count, sizeof *tally.lanes),
                          .origin = trace->complete_from,
                          .spacing = spacing_for(trace)};
    *states = (struct wait_states){
        .matcher = {.trace = trace, .found_wait = add_wait, .context = &tally}};
    matcher_begin(&states->matcher);
    critical_path_begin(&states->critical, trace);

    struct trace_merge merge;
    merge_open(&merge, trace, 0, trace->lanes.count);
    for (const struct trace_event *event; (event = merge_next(&merge));) {
        note_history(&tally, event);
        matcher_feed(&states->matcher, event);
    }
    merge_close(&merge);
    matcher_end(&states->matcher);
    states->matcher.context = NULL;
    bool found = finish(&tally);

    for (size_t lane = 0; lane < trace->lanes.count; lane++)
        vector_free(&tally.lanes[lane].paths);
    free(tally.lanes);
    index_map_free(&tally.sites);
    index_map_free(&tally.rows);
    index_map_free(&tally.ballots);
    vector_free(&tally.votes);
    return found;
}

void wait_states_free(struct wait_states *states)
{
    stacks_free(&states->matcher.stacks);
    critical_path_free(&states->critical);
    vector_free(&states->rows);
}
