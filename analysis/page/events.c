/* User events over all threads, and the communication matrix that some of them make. */
#include "analysis/page/sections.h"

#include <math.h>

#define SENT_TO "Message size sent to node "
/* With more pairs than this, ranks are joined into at most MOST_BLOCKS blocks. */
enum { MOST_PAIRS = 160000, MOST_BLOCKS = 400 };

/* The rank that an event counts the messages to; -1 for any other event. */
static int32_t receiver_of(const char *event)
{
    if (!starts_with(event, SENT_TO))
        return -1;
    char *end;
    long rank = strtol(event + strlen(SENT_TO), &end, 10);
    return end > event + strlen(SENT_TO) && !end[strspn(end, " ")] && rank >= 0 && rank < INT32_MAX
               ? (int32_t)rank
               : -1;
}

json_t *events_section(const struct profile *profile)
{
    size_t count = profile->events.strings.count;
    if (!count)
        return NULL;
    AUTO_FREE struct pooled {
        double threads, count, min, max, sum, squares;
    } *pools = allocate(count, sizeof *pools);
    vector_each (thread, &profile->threads) {
        vector_each (row, &thread->events) {
            struct pooled *pool = &pools[row->event];
            if (row->count <= 0)
                continue;
            pool->min = pool->threads ? fmin(pool->min, row->min) : row->min;
            pool->max = pool->threads ? fmax(pool->max, row->max) : row->max;
            pool->threads++;
            pool->count += row->count;
            pool->sum += row->count * row->mean;
            pool->squares += row->sum_of_squares;
        }
    }
    json_t *table = json_table("name threads count min mean max deviation sum");
    for (size_t event = 0; event < count; event++) {
        const struct pooled *pool = &pools[event];
        double mean = pool->sum / pool->count;
        double deviation = sqrt(fmax(0, pool->squares / pool->count - mean * mean));
        if (pool->threads)
            json_table_add(table, JSON_ROW(json_text(event_name(profile, event)),
                                           json_figure(pool->threads), json_figure(pool->count),
                                           json_figure(pool->min), json_figure(mean),
                                           json_figure(pool->max), json_figure(deviation),
                                           json_figure(pool->sum)));
    }
    return table;
}

struct pair {
    int32_t from, to;
    double count, bytes;
};

static json_t *pairs_json(const struct profile *profile, const int32_t *receivers, int32_t block)
{
    VECTOR(struct pair) pairs = {0};
    struct index_map known = {0};
    vector_each (thread, &profile->threads) {
        vector_each (row, &thread->events) {
            if (receivers[row->event] < 0 || row->count <= 0)
                continue;
            int32_t from = thread->id.rank / block * block;
            int32_t to = receivers[row->event] / block * block;
            uint32_t index = index_map_intern(&known, key_pair(from, to), pairs.count);
            if (index >= pairs.count)
                vector_push(&pairs, {from, to, 0, 0});
            pairs.items[index].count += row->count;
            pairs.items[index].bytes += row->count * row->mean;
        }
    }
    json_t *table = json_table("from to count bytes");
    vector_each (pair, &pairs)
        json_table_add(table, JSON_ROW(json_integer(pair->from), json_integer(pair->to),
                                       json_figure(pair->count), json_figure(pair->bytes)));
    vector_free(&pairs);
    index_map_free(&known);
    return table;
}

json_t *matrix_section(const struct profile *profile)
{
    AUTO_FREE int32_t *receivers = allocate(profile->events.strings.count + 1, sizeof *receivers);
    int32_t last_rank = profile->threads.items[profile->threads.count - 1].id.rank;
    for (size_t event = 0; event < profile->events.strings.count; event++) {
        receivers[event] = receiver_of(event_name(profile, event));
        last_rank = receivers[event] > last_rank ? receivers[event] : last_rank;
    }
    size_t pairs = 0;
    vector_each (thread, &profile->threads)
        vector_each (row, &thread->events)
            pairs += receivers[row->event] >= 0;
    if (!pairs)
        return NULL;
    int32_t block = pairs > MOST_PAIRS ? last_rank / MOST_BLOCKS + 1 : 1;
    return json_pack("{sI si so}", "ranks", (json_int_t)last_rank + 1, "block", block, "pairs",
                     pairs_json(profile, receivers, block));
}
