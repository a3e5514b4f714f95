/* User events over all threads, and the communication matrix that some of them make. */
#include "analysis/page/sections.h"
#include "profile/formats/rows.h"

#include <math.h>

/* With more pairs than this, ranks are joined into at most MOST_BLOCKS blocks. */
enum { MOST_PAIRS = 160000, MOST_BLOCKS = 400 };

/* Those of one call path repeat the messages of the plain event, so they count as -1 too. */
static int32_t receiver_of(const char *event)
{
    const char *rest;
    int32_t rank = event_receiver(event, &rest);
    return rank >= 0 && !rest[strspn(rest, " ")] ? rank : -1;
}

json_t *events_section(const struct profile *profile)
{
    size_t count = profile->events.strings.count;
    if (!count)
        return NULL;
    AUTO_FREE struct event_row *sums = allocate(count, sizeof *sums);
    AUTO_FREE double *threads = allocate(count, sizeof *threads);
    vector_each (thread, &profile->threads) {
        vector_each (row, &thread->events) {
            event_combine(&sums[row->event], row);
            threads[row->event] += row->count > 0;
        }
    }
    json_t *table = json_table("name threads count min mean max deviation sum");
    for (size_t event = 0; event < count; event++) {
        const struct event_row *sum = &sums[event];
        if (threads[event])
            json_table_add(table, JSON_ROW(json_text(event_name(profile, event)),
                                           json_figure(threads[event]), json_figure(sum->count),
                                           json_figure(sum->min), json_figure(sum->mean),
                                           json_figure(sum->max), json_figure(event_deviation(sum)),
                                           json_figure(sum->count * sum->mean)));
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
