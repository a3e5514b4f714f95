/* A gathering is one collective operation, as all its members took part in it. Who must wait for
 * whom follows from where the data goes, whatever algorithm the library chose. */
#include "analysis/trace/operations.h"

struct gathering {
    struct pending_key key;
    enum collective operation;
    VECTOR(struct operation *) parts;
    size_t ended;
};

void gatherings_begin(struct matcher *matcher, struct operation *operation,
                      const struct trace_event *event)
{
    struct pending_key key = {event->communicator->communicator, event->ordinal};
    struct gathering *gathering = pending_find(&matcher->gatherings, key);
    if (!gathering) {
        gathering = allocate(1, sizeof *gathering);
        *gathering = (struct gathering){.key = key, .operation = event->operation};
        pending_add(&matcher->gatherings, key, gathering);
    }
    operation->gathering = gathering;
    vector_push(&gathering->parts, operation);
}

static enum wait_kind kind_of(enum collective operation)
{
    switch (operation) {
    case COLLECTIVE_BARRIER:
        return WAIT_BARRIER;
    case COLLECTIVE_BCAST:
    case COLLECTIVE_SCATTER:
    case COLLECTIVE_SCATTERV:
        return WAIT_LATE_ROOT;
    case COLLECTIVE_REDUCE:
    case COLLECTIVE_GATHER:
    case COLLECTIVE_GATHERV:
        return WAIT_EARLY_ROOT;
    case COLLECTIVE_SCAN:
    case COLLECTIVE_EXSCAN:
        return WAIT_SCAN;
    case COLLECTIVE_INIT:
    case COLLECTIVE_FINALIZE:
        return WAIT_START_OR_END;
    default:
        return WAIT_ALL_TO_ALL;
    }
}

static const struct operation *later(const struct operation *a, const struct operation *b)
{
    return a && operation_start(a) >= operation_start(b) ? a : b;
}

static int compare_positions(const void *a, const void *b)
{
    int32_t left = (*(struct operation *const *)a)->communicator->position;
    int32_t right = (*(struct operation *const *)b)->communicator->position;
    return (left > right) - (left < right);
}

static void judge_scan(struct matcher *matcher, struct gathering *gathering)
{
    const struct operation *latest = NULL;
    vector_sort(&gathering->parts, compare_positions);
    vector_each (part, &gathering->parts) {
        latest = later(latest, *part);
        operation_blame(matcher, *part, WAIT_SCAN, latest->began_in);
    }
}

static void judge(struct matcher *matcher, struct gathering *gathering, enum wait_kind kind)
{
    /* On an intercommunicator, only the other group names the root. */
    int32_t root_rank = -1;
    const struct operation *latest = NULL, *root = NULL;
    vector_each (part, &gathering->parts) {
        latest = later(latest, *part);
        if ((*part)->peer >= 0)
            root_rank = (*part)->peer;
    }
    vector_each (part, &gathering->parts)
        if (matcher->trace->processes.items[(*part)->process].rank == root_rank)
            root = *part;

    const struct operation *cause = kind == WAIT_LATE_ROOT ? root : latest;
    vector_each (part, &gathering->parts)
        if (cause && (kind != WAIT_EARLY_ROOT || *part == root))
            operation_blame(matcher, *part, kind, cause->began_in);
}

static void gathering_free(struct matcher *matcher, struct gathering *gathering)
{
    vector_each (part, &gathering->parts)
        operation_free(matcher, *part);
    vector_free(&gathering->parts);
    free(gathering);
}

void gatherings_end(struct matcher *matcher, struct operation *operation)
{
    struct gathering *gathering = operation->gathering;
    if (++gathering->ended < gathering->parts.count)
        return;
    bool is_whole = gathering->ended >= matcher->traced_members[gathering->key.high];
    if (is_whole) {
        enum wait_kind kind = kind_of(gathering->operation);
        if (kind == WAIT_SCAN)
            judge_scan(matcher, gathering);
        else
            judge(matcher, gathering, kind);
        matcher->collectives++;
    }
    if (is_whole || operation->end < matcher->trace->complete_from)
        gathering_free(matcher, pending_take(&matcher->gatherings, gathering->key));
}

void gatherings_finish(struct matcher *matcher)
{
    for (struct gathering *gathering; (gathering = pending_take_any(&matcher->gatherings));)
        gathering_free(matcher, gathering);
}
